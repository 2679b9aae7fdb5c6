// A loop whose iterations are handed out at run time among several waves, and a barrier after it.
#include "../common/check.h"

#include <omp.h>

int main() {
    constexpr int COUNT = 1000, THREADS = 256;
    std::vector<int> counts(COUNT), neighbours(THREADS);
    int *visits = counts.data(), *seen = neighbours.data(), posted[THREADS] = {}, on_host = 0;
#pragma omp target parallel num_threads(THREADS) reduction(+ : on_host) \
    map(visits[0 : COUNT], seen[0 : THREADS], posted)
    {
#pragma omp for schedule(dynamic, 3)
        for (int i = 0; i < COUNT; ++i) ++visits[i];
        const int thread = omp_get_thread_num();
        // Longer than a wave's turn, so that the order of the turns cannot stand in for the barrier.
        for (volatile int delay = thread < 32 ? 2000 : 0; delay > 0;) delay = delay - 1;
        posted[thread] = thread + 1;
#pragma omp barrier
        seen[thread] = posted[THREADS - 1 - thread];
        on_host += omp_is_initial_device();
    }

    Check check;
    check.that("the loop runs on a GPU", on_host == 0);
    check.each("visits", counts, [](size_t) { return 1; });
    check.each("neighbours", neighbours, [](size_t i) { return THREADS - i; });
    return check.verdict();
}
