// What the lanes of a wave pass to each other: shuffles, DPP and ballots, at the device's wave width.
#pragma once

#include "features.h"

// The value that DPP's `CONTROL` brings from another lane, or 7 where it brings none.
template <int CONTROL, int ROWS = 0xf, int BANKS = 0xf>
struct Dpp {
    __device__ unsigned operator()(unsigned i) const {
        return __builtin_amdgcn_update_dpp(7u, noise(i), CONTROL, ROWS, BANKS, false);
    }
};

inline void shuffles(Check& check, unsigned wave) {
    compare(
        check, "shfl", [] __device__(unsigned i) { return __shfl(noise(i), i * 5 % warpSize); },
        [=](unsigned i) { return noise(i - i % wave + i * 5 % wave); });
    compare(
        check, "shfl_up", [] __device__(unsigned i) { return __shfl_up(noise(i), 3); },
        [=](unsigned i) { return noise(i % wave < 3 ? i : i - 3); });
    compare(
        check, "shfl_down in parts of 16",
        [] __device__(unsigned i) { return __shfl_down(noise(i) * 0.5, 5, 16); },
        [](unsigned i) { return noise(i % 16 + 5 < 16 ? i + 5 : i) * 0.5; });
    compare(
        check, "sum by shfl_xor",
        [] __device__(unsigned i) {
            unsigned sum = noise(i);
            for (int step = warpSize / 2; step > 0; step /= 2) sum += __shfl_xor(sum, step);
            return sum;
        },
        [=](unsigned i) {
            unsigned sum = 0;
            for (unsigned lane = 0; lane < wave; ++lane) sum += noise(i - i % wave + lane);
            return sum;
        });
    compare(
        check, "readlane and swizzle",
        [] __device__(unsigned i) {
            constexpr int SWAP_NEIGHBOURS = 1 << 10 | 0x1f;
            return __builtin_amdgcn_readlane(noise(i), 9) ^
                   __builtin_amdgcn_ds_swizzle(noise(i), SWAP_NEIGHBOURS);
        },
        [=](unsigned i) { return noise(i - i % wave + 9) ^ noise(i ^ 1); });
}

inline void dpp(Check& check) {
    compare(check, "quad_perm", Dpp<0b00'01'10'11>(), [](unsigned i) { return noise(i ^ 3); });
    compare(check, "row_shl", Dpp<0x102>(), [](unsigned i) { return i % 16 < 14 ? noise(i + 2) : 7; });
    compare(check, "row_shr", Dpp<0x113>(), [](unsigned i) { return i % 16 < 3 ? 7 : noise(i - 3); });
    compare(check, "row_ror", Dpp<0x121>(), [](unsigned i) { return noise(i % 16 ? i - 1 : i + 15); });
    compare(check, "row_mirror under masks", Dpp<0x140, 0b0101, 0b0011>(),
            [](unsigned i) { return i % 32 < 8 ? noise(i ^ 15) : 7; });
}

inline void ballots(Check& check, unsigned wave) {
    auto ballot = [=](unsigned i, unsigned divisor) {
        unsigned long long mask = 0;
        for (unsigned lane = 0; lane < wave; ++lane)
            mask |= (noise(i - i % wave + lane) % divisor == 0 ? 1ull : 0) << lane;
        return mask;
    };
    compare(
        check, "ballot", [] __device__(unsigned i) { return __ballot(noise(i) % 3 == 0); },
        [=](unsigned i) { return ballot(i, 3); });
    compare(
        check, "rank among the active lanes",
        [] __device__(unsigned i) {
            return noise(i) % 5 ? -1 : int(__popcll(__ballot(true) & ((1ull << __lane_id()) - 1)));
        },
        [=](unsigned i) {
            return noise(i) % 5 ? -1 : __builtin_popcountll(ballot(i, 5) & ((1ull << i % wave) - 1));
        });
    compare(
        check, "any and all", [] __device__(unsigned i) { return 2 * __any(i == 70) + __all(i != 5); },
        [=](unsigned i) { return 2 * (i / wave == 70 / wave) + (i >= wave); });
    // Without optimisation, LLVM 19 cannot compile this for RDNA.
#ifdef __OPTIMIZE__
    compare(
        check, "syncthreads_count", [] __device__(unsigned i) { return __syncthreads_count(i < 150); },
        [](unsigned i) { return int(i < GROUP ? GROUP : 150 - GROUP); });
#endif
}

inline void lanes(Check& check) {
    int wave;
    HIP_CHECK(hipDeviceGetAttribute(&wave, hipDeviceAttributeWarpSize, 0));
    std::printf("waves of %d\n", wave);
    shuffles(check, wave);
    dpp(check);
    ballots(check, wave);
}
