// A grey image that stays on the GPU while it is worked on. Each function returns a hipError_t.
#include <hip/hip_runtime.h>

#include <vector>

constexpr int BLOCK = 256;

struct Image {
  float* pixels = nullptr;
  int width = 0;
  int height = 0;

  __host__ __device__ int size() const { return width * height; }
  size_t bytes() const { return size() * sizeof(float); }
  int blocks() const { return (size() + BLOCK - 1) / BLOCK; }
};

static Image image;

__device__ int work_item() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void brighten(Image image, float gain, float limit) {
  int i = work_item();
  if (i >= image.size()) return;
#ifdef FAULT_LOST_FUSION
  image.pixels[i] *= gain;
#else
  image.pixels[i] = fminf(image.pixels[i] * gain, limit);
#endif
}

#ifdef FAULT_LOST_FUSION
__global__ void clip(Image image, float limit) {
  int i = work_item();
  if (i < image.size()) image.pixels[i] = fminf(image.pixels[i], limit);
}
#endif

__global__ void invert(Image image) {
  int i = work_item();
  if (i >= image.size()) return;
#ifdef FAULT_UNCOALESCED
  // Neighbouring lanes go down a column, and no longer along a row.
  i = i % image.height * image.width + i / image.height;
#endif
  image.pixels[i] = 1 - image.pixels[i];
}

extern "C" int image_upload(const float* pixels, int width, int height) {
  image = {nullptr, width, height};
  if (hipError_t error = hipMalloc(&image.pixels, image.bytes())) return error;
  return hipMemcpy(image.pixels, pixels, image.bytes(), hipMemcpyHostToDevice);
}

extern "C" int image_brighten(float gain) {
  brighten<<<image.blocks(), BLOCK>>>(image, gain, 1);
#ifdef FAULT_LOST_FUSION
  clip<<<image.blocks(), BLOCK>>>(image, 1);
#endif
  return hipGetLastError();
}

extern "C" int image_invert() {
#ifdef FAULT_EXTRA_COPY
  // As if left over from debugging.
  std::vector<float> seen(image.size());
  if (hipError_t error = hipMemcpy(seen.data(), image.pixels, image.bytes(), hipMemcpyDeviceToHost)) return error;
#endif
  invert<<<image.blocks(), BLOCK>>>(image);
  return hipGetLastError();
}

// Also frees the image.
extern "C" int image_download(float* pixels) {
  if (hipError_t error = hipMemcpy(pixels, image.pixels, image.bytes(), hipMemcpyDeviceToHost)) return error;
  return hipFree(image.pixels);
}
