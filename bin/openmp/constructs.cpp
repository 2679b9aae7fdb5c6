// Uses OpenMP's main constructs on the host and on the GPU, each kind inside a range of its own.
#include "../common/check.h"

#include <omp.h>

constexpr int THREADS = 3, TASKS = 5, COUNT = 1000;

long shared_loop() {
    Range range("loop");
    long sum = 0;
#pragma omp parallel num_threads(THREADS)
    {
        long mine = 0;
#pragma omp for schedule(dynamic, 250) nowait
        for (int i = 1; i <= COUNT; ++i) mine += i;
#pragma omp barrier
#pragma omp critical
        sum += mine;
    }
    return sum;
}

// Every task makes a second one, and waits for it.
int tasks() {
    Range range("tasks");
    int done = 0;
#pragma omp parallel num_threads(THREADS)
#pragma omp single
    for (int i = 0; i < TASKS; ++i) {
#pragma omp task shared(done)
        {
#pragma omp task shared(done)
            {
                Range inner("child");
#pragma omp atomic
                ++done;
            }
#pragma omp taskwait
        }
    }
    return done;
}

// An untied task runs in parts, which may move between threads.
int untied_task() {
    Range range("untied");
    int parts = 0;
#pragma omp parallel num_threads(THREADS)
#pragma omp single
#pragma omp task untied shared(parts)
    {
        ++parts;
#pragma omp taskyield
        ++parts;
    }
    return parts;
}

int nested_regions() {
    Range range("nested");
    omp_set_max_active_levels(2);
    int threads = 0;
#pragma omp parallel num_threads(2)
#pragma omp parallel num_threads(2)
#pragma omp atomic
    ++threads;
    return threads;
}

// Adds 1 on a GPU, and nothing if OpenMP falls back to the host.
void increment(int* values) {
#pragma omp target teams distribute parallel for map(tofrom : values[0 : COUNT])
    for (int i = 0; i < COUNT; ++i) values[i] += !omp_is_initial_device();
}

int main() {
    Check check;
    check.that("the loop covers every number", shared_loop() == COUNT * (COUNT + 1) / 2);
    check.that("every task runs", tasks() == TASKS);
    check.that("both parts of the untied task run", untied_task() == 2);
    check.that("regions nest", nested_regions() == 4);

    auto values = generate(COUNT, [](size_t i) { return int(i); });
    {
        Range range("offload");
        increment(values.data());
        increment(values.data());
    }
    {
        Range range("paused");
        Pause pause;
        shared_loop();
        increment(values.data());
    }
    check.each("values", values, [](size_t i) { return int(i) + 3; });
    return check.verdict();
}
