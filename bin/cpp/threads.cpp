// Threads that make pairs of nested ranges as fast as they can, and sum what they did.
// Usage: threads [THREADS [PAIRS]]
#include "../common/check.h"

#include <thread>

int main(int argc, char** argv) {
    const int count = argument(argc, argv, 1, 4, 1024), pairs = argument(argc, argv, 2, 1000);
    std::vector<long> levels(count);
    std::vector<std::thread> threads;
    for (long& sum : levels)
        threads.emplace_back([&sum, pairs] {
            long own = 0;
            for (int i = 0; i < pairs; ++i) {
                Range outer("outer");
                own += roctxRangePush("inner");
                roctxRangePop();
            }
            sum = own;
        });
    for (auto& thread : threads) thread.join();

    Check check;
    check.each("sum of levels", levels, [&](size_t) { return pairs; });
    return check.verdict();
}
