// Makes 20,000 ranges inside an open one, with another open on a second thread, and then ends badly.
// Usage: endings _exit | quick_exit | exit | crash | interrupt | kill | orphan
#include "../common/check.h"

#include <signal.h>
#include <unistd.h>

#include <future>
#include <string_view>
#include <thread>

int main(int argc, char** argv) {
    const std::string_view how = argc > 1 ? argv[1] : "";
    std::promise<void> begun;
    std::thread([&] {
        Range range("waiting");
        begun.set_value();
        for (;;) pause();
    }).detach();
    begun.get_future().wait();

    Range range("main");
    for (int i = 0; i < 20'000; ++i) Range step("step");

    // A shell starts background jobs with this signal ignored.
    signal(SIGINT, SIG_DFL);
    if (how == "_exit") _exit(0);
    if (how == "quick_exit") quick_exit(0);
    if (how == "exit") exit(3);
    if (how == "crash") raise(SIGSEGV);
    if (how == "interrupt") raise(SIGINT);
    if (how == "kill") raise(SIGKILL);
    if (how != "orphan") return 2;
    // The child keeps our output open, in a session of its own.
    if (fork() == 0) setsid(), sleep(600);
    _exit(0);
}
