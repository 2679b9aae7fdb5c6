// Work that waits for other work: across a grid, streams, devices and processes.
#pragma once

#include "features.h"
#include "memory.h"

#include <hip/hip_cooperative_groups.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr unsigned ROUNDS = 6;

// In each round every work-item reads what one of the next work-group wrote in the round before.
__global__ void rotate(unsigned* from, unsigned* to) {
    auto grid = cooperative_groups::this_grid();
    unsigned i = grid.thread_rank();
    for (unsigned round = 0; round < ROUNDS; ++round) {
        to[i] = from[(i + GROUP) % grid.size()] + 1;
        // Without optimisation, LLVM 19 cannot compile this for RDNA 4.
#if defined(__OPTIMIZE__) || !defined(__GFX12__)
        grid.sync();
#endif
        unsigned* written = to;
        to = from, from = written;
    }
}

inline void rotate_over(Check& check, unsigned groups) {
    // HIP 6.3 overwrites the grid's barrier if this launch is the one that sets up the device's heap,
    // as the first unoptimised kernel does.
    launch(check);
    unsigned count = groups * GROUP;
    DeviceArray a(generate(count, scramble));
    DeviceArray<unsigned> b(count);
    void* arguments[] = {&a.data, &b.data};
    HIP_CHECK(hipLaunchCooperativeKernel(rotate, groups, GROUP, arguments, 0, nullptr));
    finish_kernels();
    check.each("rotated", a.download(),
               [=](unsigned i) { return scramble((i + ROUNDS * GROUP) % count) + ROUNDS; });
}

inline void small_grid(Check& check) { rotate_over(check, 7); }

// As many work-groups as HIP says that the device holds at once.
inline void full_grid(Check& check) {
    int units, per_unit;
    HIP_CHECK(hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, 0));
    HIP_CHECK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&per_unit, rotate, GROUP, 0));
    rotate_over(check, units * per_unit);
}

// The players take turns, so neither can end unless the other runs beside it.
__global__ void rally(unsigned player, unsigned* turn, unsigned* ball) {
    for (unsigned own = player; own < 2 * ROUNDS; own += 2) {
        while (__atomic_load_n(turn, __ATOMIC_ACQUIRE) != own) {}
        *ball = *ball * 3 + player;
        __atomic_store_n(turn, own + 1, __ATOMIC_RELEASE);
    }
}

// Plays on a stream of each of the two devices, which may be the same.
inline void play(Check& check, std::initializer_list<int> devices) {
    unsigned *words, player = 0, ball = 1;
    HIP_CHECK(hipHostMalloc(&words, 2 * sizeof *words, hipHostMallocCoherent | hipHostMallocPortable));
    words[0] = 0, words[1] = ball;
    std::vector<hipStream_t> streams;
    for (int device : devices) {
        HIP_CHECK(hipSetDevice(device));
        HIP_CHECK(hipStreamCreateWithFlags(&streams.emplace_back(), hipStreamNonBlocking));
        rally<<<1, 1, 0, streams.back()>>>(player++, &words[0], &words[1]);
        HIP_CHECK(hipGetLastError());
    }
    for (auto stream : streams) HIP_CHECK(hipStreamSynchronize(stream));
    for (auto stream : streams) HIP_CHECK(hipStreamDestroy(stream));
    for (unsigned turn = 0; turn < 2 * ROUNDS; ++turn) ball = ball * 3 + turn % 2;
    check.that("the kernels took turns", words[1] == ball);
    HIP_CHECK(hipHostFree(words));
}

inline void streams(Check& check) { play(check, {0, 0}); }

__global__ void add(const unsigned* from, unsigned amount, unsigned* to) {
    to[thread_index()] = from[thread_index()] + amount;
}

// Data goes from the first device to the second and back, by copies and by kernels.
inline void peers(Check& check) {
    // HIP copies up to 1 MiB with a kernel, and more with a copy engine.
    constexpr unsigned WORDS = 1 << 19;
    DeviceArray first(generate(WORDS, scramble));
    size_t before = free_memory(1);
    DeviceArray<unsigned> second(WORDS), large(1 << 28);
    check.that("the second device has given the memory", free_memory(1) <= before - large.bytes());
    {
        Range range("copy there");
        HIP_CHECK(hipMemcpyPeer(second.data, 1, first.data, 0, first.bytes()));
        add<<<WORDS / GROUP, GROUP>>>(second.data, 1, second.data);
        finish_kernels();
    }
    {
        Range range("copy back");
        HIP_CHECK(hipMemcpyPeerAsync(first.data, 0, second.data, 1, first.bytes(), nullptr));
        finish_kernels();
    }
    for (int device : {0, 1}) {
        int can = 0;
        HIP_CHECK(hipSetDevice(device));
        HIP_CHECK(hipDeviceCanAccessPeer(&can, device, 1 - device));
        check.that("each device can reach the other", can);
        HIP_CHECK(hipDeviceEnablePeerAccess(1 - device, 0));
    }
    HIP_CHECK(hipSetDevice(0));
    hipEvent_t done;
    HIP_CHECK(hipEventCreate(&done));
    {
        Range range("first writes to second");
        add<<<WORDS / GROUP, GROUP>>>(first.data, 10, second.data);
        HIP_CHECK(hipEventRecord(done, nullptr));
    }
    HIP_CHECK(hipSetDevice(1));
    {
        Range range("second writes to first");
        HIP_CHECK(hipStreamWaitEvent(nullptr, done, 0));
        add<<<WORDS / GROUP, GROUP>>>(second.data, 100, first.data);
        finish_kernels();
    }
    HIP_CHECK(hipEventDestroy(done));
    check.each("second", second.download(), [](size_t i) { return scramble(i) + 11; });
    check.each("first", first.download(), [](size_t i) { return scramble(i) + 111; });
    play(check, {0, 1});
}

// A child that is forked before the first use of the GPU has its own. Later ones only exit, while
// the parent has a kernel in flight.
inline void forks(Check& check) {
    auto fork_child = [](auto act) {
        std::fflush(stdout);
        if (fork() == 0) std::exit(act());
    };
    fork_child([] {
        Check own;
        launch(own);
        return own.verdict();
    });
    DeviceArray values(generate(COUNT, scramble));
    for (unsigned round = 0; round < ROUNDS; ++round) {
        add<<<COUNT / GROUP, GROUP>>>(values.data, 1, values.data);
        fork_child([] { return 0; });
    }
    finish_kernels();
    unsigned succeeded = 0;
    for (int status; wait(&status) > 0;) succeeded += status == 0;
    check.that("every child succeeds", succeeded == 1 + ROUNDS);
    check.each("values", values.download(), [](size_t i) { return scramble(i) + ROUNDS; });
}
