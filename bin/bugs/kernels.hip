// Kernels with one planted bug each, which a card would usually hide. The argument names one.
// manifests/checking.toml expects each report at its line.
#include <string>

#include "../common/check.h"

constexpr int GROUP = 256, COUNT = 1000;

__global__ void past_the_end(int* out) {
    if (thread_index() <= COUNT) out[thread_index()] = 1;
}

__global__ void before_the_start(const int* in, int* out) {
    int i = thread_index();
    if (i < COUNT) out[i] = in[i - 1];
}

__global__ void one_byte_past(char* text, int length) {
    text[length] = 0;
}

// Every lane reads the same four values, which the scalar unit loads at once.
__global__ void uniform_overrun(const int* __restrict__ in, int* __restrict__ out) {
    *out = in[COUNT - 3] + in[COUNT - 2] + in[COUNT - 1] + in[COUNT];
}

__global__ void past_the_lds(int* out) {
    extern __shared__ int dynamic[];
    dynamic[threadIdx.x] = out[threadIdx.x];
}

__global__ void after_free(const int* in, int* out) {
    out[threadIdx.x] = in[threadIdx.x];
}

__global__ void lds_race(int* out) {
    __shared__ int tile[GROUP];
    tile[threadIdx.x] = out[threadIdx.x];
    out[threadIdx.x] = tile[GROUP - 1 - threadIdx.x];
}

// A barrier follows each write, but none comes before the next.
__global__ void reused_tile(int* out, int rounds) {
    __shared__ int tile[GROUP];
    for (int round = 0; round < rounds; ++round) {
        tile[threadIdx.x] = 1;
        __syncthreads();
        out[threadIdx.x] += tile[GROUP - 1 - threadIdx.x];
    }
}

__global__ void lanes_collide(int* out) {
    __shared__ int last;
    last = threadIdx.x;
    __syncthreads();
    *out = last;
}

// The counter is cleared with no barrier before the other waves count.
__global__ void atomic_race(int* out) {
    __shared__ int next;
    if (threadIdx.x == 0) next = 0;
    out[threadIdx.x] = atomicAdd(&next, 1);
}

__global__ void unwritten_lds(int* out) {
    __shared__ int tile[GROUP];
    if (threadIdx.x < GROUP - 1) tile[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = tile[GROUP - 1 - threadIdx.x];
}

__global__ void uncleared_counter(int* out) {
    __shared__ int count;
    out[threadIdx.x] = atomicAdd(&count, 1);
}

// Whole waves skip the barrier where `limit` is 128, and some lanes of the last where it is 250.
__global__ void skipped_barrier(int* out, unsigned limit) {
    if (threadIdx.x < limit) __syncthreads();
    out[threadIdx.x] = 1;
}

__global__ void two_barriers(int* out) {
    if (threadIdx.x < GROUP / 2) {
        out[threadIdx.x] = 1;
        __syncthreads();
    } else {
        __syncthreads();
        atomicAdd(&out[threadIdx.x], 2);
    }
}

__global__ void barrier_in_a_reduction(int* out) {
    __shared__ int sums[GROUP];
    sums[threadIdx.x] = out[threadIdx.x];
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x >= half) continue;
        sums[threadIdx.x] += sums[threadIdx.x + half];
        __syncthreads();
    }
    if (threadIdx.x == 0) out[0] = sums[0];
}

// The compiler does not know that this is a load, and so does not wait for it.
__global__ void missing_wait(const int* in, int* out) {
    int value;
    asm volatile("global_load_dword %0, %1, off" : "=v"(value) : "v"(in + threadIdx.x));
    out[threadIdx.x] = value;
}

#if defined(__GFX12__)
#define WAIT_FOR_ALL_BUT_ONE_LOAD "s_wait_loadcnt 1"
#define WAIT_FOR_ALL_BUT_ONE_SCALAR "s_wait_kmcnt 1"
#else
#define WAIT_FOR_ALL_BUT_ONE_LOAD "s_waitcnt vmcnt(1)"
#define WAIT_FOR_ALL_BUT_ONE_SCALAR "s_waitcnt lgkmcnt(1)"
#endif

// The wait covers the first load, whose use is sound, and not the second.
__global__ void short_wait(const int* in, int* out) {
    int first, second;
    asm volatile("global_load_dword %0, %2, off\n global_load_dword %1, %2, off offset:4\n"
                 WAIT_FOR_ALL_BUT_ONE_LOAD : "=&v"(first), "=&v"(second) : "v"(in + threadIdx.x));
    asm volatile("v_mov_b32 %0, %0" : "+v"(first));
    asm volatile("v_xor_b32 %0, %0, %1" : "+v"(first) : "v"(second));
    out[threadIdx.x] = first;
}

__global__ void wrong_counter(int* out) {
    extern __shared__ int dynamic[];
    int value;
    dynamic[threadIdx.x] = 1;
    __syncthreads();
    asm volatile("ds_read_b32 %0, %1\n" WAIT_FOR_ALL_BUT_ONE_LOAD "\n v_mov_b32 %0, %0" : "=v"(value) : "v"(0));
    out[threadIdx.x] = value;
}

// Scalar loads finish in any order, so the wait covers neither.
__global__ void scalar_wait(int* out) {
    int first, second;
    asm volatile("s_load_dword %0, %2, 0\n s_load_dword %1, %2, 4\n" WAIT_FOR_ALL_BUT_ONE_SCALAR
                 "\n s_mov_b32 %0, %0" : "=&s"(first), "=&s"(second) : "s"(__builtin_amdgcn_dispatch_ptr()));
    *out = first;
}

char* text_in(const std::string& memory, int length) {
    alignas(64) static char own[64];
    void* text = nullptr;
    if (memory == "pinned") {
        HIP_CHECK(hipHostMalloc(&text, length));
    } else if (memory == "managed") {
        HIP_CHECK(hipMallocManaged(&text, length));
    } else if (memory == "registered") {
        HIP_CHECK(hipHostRegister(own, length, hipHostRegisterMapped));
        HIP_CHECK(hipHostGetDevicePointer(&text, own, 0));
    } else {
        HIP_CHECK(hipMalloc(&text, length));
    }
    return static_cast<char*>(text);
}

int main(int argc, char** argv) {
    DeviceArray<int> first(std::vector<int>(COUNT, 1)), second(std::vector<int>(COUNT, 2));
    int *in = first.data, *out = second.data;
    std::string bug = argc > 1 ? argv[1] : "";
    if (bug == "past_the_end") {
        past_the_end<<<blocks(COUNT, GROUP), GROUP>>>(out);
    } else if (bug == "before_the_start") {
        before_the_start<<<blocks(COUNT, GROUP), GROUP>>>(in, out);
    } else if (bug == "one_byte_past") {
        one_byte_past<<<1, 1>>>(text_in(argc > 2 ? argv[2] : "", 13), 13);
    } else if (bug == "uniform_overrun") {
        uniform_overrun<<<1, 1>>>(in, out);
    } else if (bug == "past_the_lds") {
        past_the_lds<<<1, GROUP, (GROUP - 1) * sizeof(int)>>>(out);
    } else if (bug == "after_free") {
        int* freed = DeviceArray<int>(COUNT).data;
        DeviceArray<int> of_the_same_size(COUNT);
        after_free<<<1, GROUP>>>(freed, out);
    } else if (bug == "lds_race") {
        lds_race<<<1, GROUP>>>(out);
    } else if (bug == "reused_tile") {
        reused_tile<<<1, GROUP>>>(out, 2);
    } else if (bug == "lanes_collide") {
        lanes_collide<<<1, 32>>>(out);
    } else if (bug == "uncleared_counter") {
        uncleared_counter<<<1, GROUP>>>(out);
    } else if (bug == "atomic_race") {
        atomic_race<<<1, GROUP>>>(out);
    } else if (bug == "unwritten_lds") {
        unwritten_lds<<<1, GROUP>>>(out);
    } else if (bug == "waves_skip_a_barrier" || bug == "lanes_skip_a_barrier") {
        skipped_barrier<<<1, GROUP>>>(out, bug[0] == 'w' ? 128 : 250);
    } else if (bug == "two_barriers") {
        two_barriers<<<1, GROUP>>>(out);
    } else if (bug == "barrier_in_a_reduction") {
        barrier_in_a_reduction<<<1, GROUP>>>(out);
    } else if (bug == "missing_wait") {
        missing_wait<<<1, GROUP>>>(in, out);
    } else if (bug == "short_wait") {
        short_wait<<<1, GROUP>>>(in, out);
    } else if (bug == "wrong_counter") {
        wrong_counter<<<1, GROUP, GROUP * sizeof(int)>>>(out);
    } else if (bug == "scalar_wait") {
        scalar_wait<<<1, 1>>>(out);
    } else {
        std::fprintf(stderr, "no planted bug is named `%s`\n", bug.c_str());
        return 2;
    }
    finish_kernels();
}
