// What each architecture addresses in its own way: the ids of a grid in three dimensions, narrow
// arguments and constants, buffer descriptors, and boxes that the copy engine moves.
#include "../common/check.h"

constexpr dim3 GRID(3, 4, 5), GROUP(7, 3, 5);
constexpr unsigned GROUP_ITEMS = GROUP.x * GROUP.y * GROUP.z;
constexpr unsigned COUNT = GRID.x * GRID.y * GRID.z * GROUP_ITEMS;

// Each work-item adds its number at its own place, so that a wrong id shows twice.
__global__ void number_items(unsigned* out) {
    unsigned group = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    unsigned item = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    atomicAdd(&out[group * GROUP_ITEMS + item], group * GROUP_ITEMS + item);
}

// Reads y without z, which gfx12 packs into one register. The number of the compute unit comes from
// a hardware register, and may be any.
__global__ void count_rows(unsigned* out) {
    [[maybe_unused]] volatile unsigned unit = __smid();
    atomicAdd(&out[blockIdx.y], 1);
}

void ids(Check& check) {
    DeviceArray items{std::vector<unsigned>(COUNT)}, rows{std::vector<unsigned>(GRID.y)};
    number_items<<<GRID, GROUP>>>(items.data);
    count_rows<<<GRID, GROUP>>>(rows.data);
    finish_kernels();
    check.each("ids", items.download(), [](size_t i) { return i; });
    check.each("rows", rows.download(), [](size_t) { return COUNT / GRID.y; });
}

__constant__ signed char BYTES[] = {1, -2, 3, -4, 5};
__constant__ unsigned short HALVES[] = {60'000, 7, 50'000, 9, 40'000};

__global__ void add_narrow(int* out, signed char a, short b, unsigned char c, int3 d) {
    out[blockIdx.x] = BYTES[blockIdx.x] + HALVES[blockIdx.x] + a + b + c + d.x * d.y - d.z;
}

void narrow(Check& check) {
    DeviceArray<int> sums(5);
    add_narrow<<<sums.count, 1>>>(sums.data, -100, -30'000, 200, int3{2, 3, 4});
    finish_kernels();
    const int tables[] = {60'001, 5, 50'003, 5, 40'005};
    check.each("narrow", sums.download(), [&](size_t i) { return tables[i] - 29'898; });
}

// Loads past the end of the buffer give zero.
__global__ void read_buffer(unsigned* out, unsigned* in, int bytes) {
#if defined(__GFX9__)
    constexpr int RAW_DWORDS = 0x0002'0000;
#else
    constexpr int RAW_DWORDS = 0x3100'4000;
#endif
    auto buffer = __builtin_amdgcn_make_buffer_rsrc(in, 0, bytes, RAW_DWORDS);
    auto pair = __builtin_amdgcn_raw_buffer_load_b64(buffer, 8 * threadIdx.x, 0, 0);
    out[threadIdx.x] = pair[0] ^ pair[1];
}

void buffer(Check& check) {
    constexpr size_t PAIRS = 40;
    DeviceArray<unsigned> in(generate(2 * PAIRS + 8, scramble)), out(100);
    read_buffer<<<1, out.count>>>(out.data, in.data, 8 * PAIRS);
    finish_kernels();
    check.each("buffer", out.download(),
               [](size_t i) { return i < PAIRS ? scramble(2 * i) ^ scramble(2 * i + 1) : 0; });
}

// Sends a box from inside a cube of pinned memory to the device.
void box(Check& check) {
    constexpr size_t SIDE = 16, WORD = sizeof(unsigned), WIDTH = 5, HEIGHT = 6, DEPTH = 7;
    unsigned* cube;
    HIP_CHECK(hipHostMalloc(&cube, SIDE * SIDE * SIDE * WORD));
    for (size_t i = 0; i < SIDE * SIDE * SIDE; ++i) cube[i] = scramble(i);
    DeviceArray<unsigned> packed(WIDTH * HEIGHT * DEPTH);
    hipMemcpy3DParms copy = {};
    copy.srcPtr = make_hipPitchedPtr(cube, SIDE * WORD, SIDE, SIDE);
    copy.srcPos = make_hipPos(1 * WORD, 2, 3);
    copy.dstPtr = make_hipPitchedPtr(packed.data, WIDTH * WORD, WIDTH, HEIGHT);
    copy.extent = make_hipExtent(WIDTH * WORD, HEIGHT, DEPTH);
    copy.kind = hipMemcpyHostToDevice;
    HIP_CHECK(hipMemcpy3D(&copy));
    check.each("box", packed.download(), [](size_t i) {
        return scramble(((i / WIDTH / HEIGHT + 3) * SIDE + i / WIDTH % HEIGHT + 2) * SIDE + i % WIDTH + 1);
    });
    HIP_CHECK(hipHostFree(cube));
}

int main() {
    Check check;
    ids(check);
    narrow(check);
    buffer(check);
    box(check);
    return check.verdict();
}
