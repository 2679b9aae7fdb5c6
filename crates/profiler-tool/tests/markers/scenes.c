/* Plays the scene that its argument names. What each must leave in the log is in main.rs. */
#define _GNU_SOURCE
#include <rocprofiler-sdk-roctx/roctx.h>
#include <roctracer/roctx.h>

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MANY = 50000 };

static void* many_ranges(void* unused) {
    for (int i = 0; i < MANY; i++) {
        roctxRangePush("many");
        roctxRangePop();
    }
    return unused;
}

static void* stop_range(void* id) {
    roctxRangeStop(*(roctx_range_id_t*)id);
    return NULL;
}

static void run_thread(void* (*work)(void*), void* argument) {
    pthread_t thread;
    assert(pthread_create(&thread, NULL, work, argument) == 0);
    pthread_join(thread, NULL);
}

static void api(void) {
    char reused[] = "one";
    assert(roctxRangePop() == -1);
    assert(roctxRangePush(reused) == 0);
    strcpy(reused, "two");
    assert(roctxRangePush(reused) == 1);
    roctxMark(NULL);
    assert(roctxRangePop() == 1);
    roctx_range_id_t id = roctxRangeStart("across");
    assert(id == 1);
    run_thread(stop_range, &id);
    roctxRangeStop(99);
    roctx_thread_id_t thread;
    assert(roctxGetThreadId(&thread) == 0 && thread == (roctx_thread_id_t)getpid());
    assert(roctxNameHipDevice("left", 3) == 0);
}

static void pauses(void) {
    roctxRangePush("ends in the pause");
    roctxProfilerPause(0);
    roctxProfilerPause(0);
    roctxMark("hidden");
    assert(roctxRangePop() == 0);
    roctxRangePush("begins in the pause");
    roctxProfilerResume(0);
    assert(roctxRangePush("seen") == 1);
    roctxRangePop();
    assert(roctxRangePop() == 0);
}

static void forks(void) {
    roctxRangePush("parent");
    for (int records = 0; records < 2; records++) {
        if (fork() == 0) {
            if (records) roctxMark("child");
            assert(roctxRangePop() == 0);
            exit(0);
        }
        int status;
        assert(wait(&status) > 0 && status == 0);
    }
    roctxRangePop();
}

static pthread_key_t key;

static void mark_late(void* text) { roctxMark(text); }

static void* short_thread(void* unused) {
    roctxMark("short");
    pthread_setspecific(key, "late");
    return unused;
}

static void threads(void) {
    pthread_t busy;
    roctxMark("main");
    pthread_key_create(&key, mark_late);
    pthread_create(&busy, NULL, many_ranges, NULL);
    many_ranges(NULL);
    pthread_join(busy, NULL);
    for (int i = 0; i < 1000; i++) run_thread(short_thread, NULL);
}

static void closes_descriptors(void) {
    roctxMark("before");
    for (int descriptor = 3; descriptor < 256; descriptor++) close(descriptor);
    FILE* own = tmpfile();
    many_ranges(NULL);
    assert(lseek(fileno(own), 0, SEEK_END) == 0);
}

static void outgrows_its_files(void) {
    struct rlimit limit = {300000, 300000};
    setrlimit(RLIMIT_FSIZE, &limit);
    errno = EDOM;
    many_ranges(NULL);
    assert(errno == EDOM);
}

static volatile sig_atomic_t interruptions;

static void mark_interruption(int number) {
    (void)number;
    roctxMark("interruption");
    interruptions++;
}

static void is_interrupted(void) {
    struct itimerval often = {{0, 200}, {0, 200}}, never = {{0, 0}, {0, 0}};
    signal(SIGALRM, mark_interruption);
    roctxMark("before");
    setitimer(ITIMER_REAL, &often, NULL);
    many_ranges(NULL);
    setitimer(ITIMER_REAL, &never, NULL);
    printf("%d", (int)interruptions);
}

int main(int count, char** arguments) {
    assert(count == 2);
#define SCENE(name) (strcmp(arguments[1], name) == 0)
    if (SCENE("api")) api();
    else if (SCENE("pauses")) pauses();
    else if (SCENE("forks")) forks();
    else if (SCENE("threads")) threads();
    else if (SCENE("descriptors")) closes_descriptors();
    else if (SCENE("full")) outgrows_its_files();
    else if (SCENE("signals")) is_interrupted();
    else if (!SCENE("nothing")) {
        many_ranges(NULL);
        if (SCENE("_exit")) _exit(0);
        if (SCENE("kill")) raise(SIGKILL);
        if (SCENE("exec")) execl(arguments[0], arguments[0], "return", NULL);
    }
    return 0;
}
