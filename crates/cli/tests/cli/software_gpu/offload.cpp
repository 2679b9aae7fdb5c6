// With an argument, it enters a target region: one that is `endless`, one that is `wild`, or a sound one.
#include <omp.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

int main(int argc, char **argv) {
    int on_host = 1;
    if (argc > 1) {
        bool endless = !strcmp(argv[1], "endless"), wild = !strcmp(argv[1], "wild");
        // The runtime makes this file as it starts.
        char file[64];
        snprintf(file, sizeof file, "/dev/shm/__KMP_REGISTERED_LIB_%d_%d", getpid(), getuid());
        if ((endless || wild) && omp_get_max_threads() > 0 && access(file, F_OK) == 0)
            fprintf(stderr, "made %s\n", file);
#pragma omp target map(from : on_host)
        {
            for (volatile bool again = endless; again;) {}
            if (wild) *(volatile int *)0x7000 = 1;
            on_host = omp_is_initial_device();
        }
    }
    printf("ran on the %s\n", on_host ? "host" : "GPU");
}
