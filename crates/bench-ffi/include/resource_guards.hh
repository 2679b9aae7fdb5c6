// Owners of HIP memory, streams and events, with hip-tests' names.
#pragma once

#include <cstdlib>
#include <memory>
#include <string>
#include <vector>

#include "hip_test_common.hh"

enum class LinearAllocs {
  malloc,
  mallocAndRegister,
  hipHostMalloc,
  hipMalloc,
  hipMallocManaged,
  noAlloc,
};

enum class Streams { nullstream, perThread, created, withFlags, withPriority };

namespace rocspec {

// A release has nobody to report to, so its status is dropped.
template <typename T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

inline Owned<void> own_device_memory(void* memory) {
  return {memory, [](void* it) { static_cast<void>(hipFree(it)); }};
}

// What the guards of two and three dimensions share. `width()` is in bytes.
template <typename T>
class PitchedMemory {
 public:
  T* ptr() const { return static_cast<T*>(pitched_.ptr); }
  hipPitchedPtr pitched_ptr() const { return pitched_; }
  hipExtent extent() const { return extent_; }
  size_t pitch() const { return pitched_.pitch; }
  size_t width() const { return extent_.width; }
  size_t width_logical() const { return extent_.width / sizeof(T); }
  size_t height() const { return extent_.height; }
  size_t depth() const { return extent_.depth; }

 protected:
  explicit PitchedMemory(hipExtent extent) : extent_(extent) {
    HIP_CHECK(hipMalloc3D(&pitched_, extent));
    memory_ = own_device_memory(pitched_.ptr);
  }

 private:
  hipExtent extent_;
  hipPitchedPtr pitched_{};
  Owned<void> memory_{nullptr, nullptr};
};

}  // namespace rocspec

// `size` is in bytes. `flags` go to hipHostRegister, hipHostMalloc or hipMallocManaged.
template <typename T>
class LinearAllocGuard {
 public:
  LinearAllocGuard() = default;

  LinearAllocGuard(LinearAllocs type, size_t size, unsigned flags = 0) : size_(size) {
    void* memory = nullptr;
    switch (type) {
      case LinearAllocs::malloc:
        host_ = device_ = allocate_pageable();
        break;
      case LinearAllocs::mallocAndRegister:
        host_ = allocate_pageable();
        HIP_CHECK(hipHostRegister(host_, size, flags));
        from_hip_ = {host_, [](void* it) { static_cast<void>(hipHostUnregister(it)); }};
        HIP_CHECK(hipHostGetDevicePointer(&device_, host_, 0));
        break;
      case LinearAllocs::hipHostMalloc:
        HIP_CHECK(hipHostMalloc(&memory, size, flags));
        from_hip_ = {memory, [](void* it) { static_cast<void>(hipHostFree(it)); }};
        host_ = device_ = memory;
        break;
      case LinearAllocs::hipMalloc:
        HIP_CHECK(hipMalloc(&device_, size));
        from_hip_ = rocspec::own_device_memory(device_);
        break;
      case LinearAllocs::hipMallocManaged:
        HIP_CHECK(hipMallocManaged(&memory, size, flags != 0 ? flags : hipMemAttachGlobal));
        from_hip_ = rocspec::own_device_memory(memory);
        host_ = device_ = memory;
        break;
      case LinearAllocs::noAlloc:
        break;
    }
  }

  LinearAllocGuard(LinearAllocGuard&&) = default;

  // By exchange, so that the old memory is unregistered before it is freed.
  LinearAllocGuard& operator=(LinearAllocGuard&& other) noexcept {
    std::swap(size_, other.size_);
    std::swap(host_, other.host_);
    std::swap(device_, other.device_);
    std::swap(pageable_, other.pageable_);
    std::swap(from_hip_, other.from_hip_);
    return *this;
  }

  T* ptr() const { return static_cast<T*>(device_); }
  // Null for memory that only the device can address.
  T* host_ptr() const { return static_cast<T*>(host_); }
  size_t size_bytes() const { return size_; }

 private:
  void* allocate_pageable() {
    pageable_ = {std::malloc(size_), [](void* it) { std::free(it); }};
    if (!pageable_ && size_ != 0) FAIL("malloc cannot give " << size_ << " bytes");
    return pageable_.get();
  }

  size_t size_ = 0;
  void* host_ = nullptr;
  void* device_ = nullptr;
  rocspec::Owned<void> pageable_{nullptr, nullptr};
  rocspec::Owned<void> from_hip_{nullptr, nullptr};
};

// `width` is in elements.
template <typename T>
struct LinearAllocGuard2D : rocspec::PitchedMemory<T> {
  LinearAllocGuard2D(size_t width, size_t height)
      : rocspec::PitchedMemory<T>(make_hipExtent(width * sizeof(T), height, 1)) {}
};

// `width` is in elements, but that of an extent is in bytes.
template <typename T>
struct LinearAllocGuard3D : rocspec::PitchedMemory<T> {
  explicit LinearAllocGuard3D(hipExtent extent) : rocspec::PitchedMemory<T>(extent) {}
  LinearAllocGuard3D(size_t width, size_t height, size_t depth)
      : LinearAllocGuard3D(make_hipExtent(width * sizeof(T), height, depth)) {}
};

class StreamGuard {
 public:
  explicit StreamGuard(Streams type = Streams::nullstream, unsigned flags = hipStreamDefault,
                       int priority = 0) {
    switch (type) {
      case Streams::nullstream: return;
      case Streams::perThread: stream_ = hipStreamPerThread; return;
      case Streams::created: HIP_CHECK(hipStreamCreate(&stream_)); break;
      case Streams::withFlags: HIP_CHECK(hipStreamCreateWithFlags(&stream_, flags)); break;
      case Streams::withPriority:
        HIP_CHECK(hipStreamCreateWithPriority(&stream_, flags, priority));
        break;
    }
    owned_ = {stream_, [](hipStream_t it) { static_cast<void>(hipStreamDestroy(it)); }};
  }

  hipStream_t stream() const { return stream_; }

 private:
  hipStream_t stream_ = nullptr;
  rocspec::Owned<ihipStream_t> owned_{nullptr, nullptr};
};

class EventsGuard {
 public:
  explicit EventsGuard(size_t count) : events_(count) {
    for (hipEvent_t& event : events_) {
      HIP_CHECK(hipEventCreate(&event));
      owned_.emplace_back(event, [](hipEvent_t it) { static_cast<void>(hipEventDestroy(it)); });
    }
  }

  hipEvent_t& operator[](size_t index) { return events_.at(index); }
  std::vector<hipEvent_t>& event_list() { return events_; }

 private:
  std::vector<hipEvent_t> events_;
  std::vector<rocspec::Owned<ihipEvent_t>> owned_;
};
