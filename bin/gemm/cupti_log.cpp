// Loaded into a sweep through CUDA_INJECTION64_PATH, this prints CUPTI's time for each launch of
// `gemm`, and a line where a trial starts, to standard error.

#include <cupti.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

static void give_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  *size = 1 << 20;
  *buffer = static_cast<uint8_t*>(std::malloc(*size));
  *most_records = 0;
}

static void take_buffer(CUcontext, uint32_t, uint8_t* buffer, size_t, size_t used) {
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS) {
    const auto* kernel = reinterpret_cast<CUpti_ActivityKernel9*>(record);
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && !std::strcmp(kernel->name, "gemm")) {
      std::fprintf(stderr, "cupti-us %.3f\n", (kernel->end - kernel->start) / 1e3);
    }
  }
  std::free(buffer);
}

// A trial starts by filling D, and ends by copying it back.
static void on_call(void*, CUpti_CallbackDomain, CUpti_CallbackId call, const void* data) {
  if (static_cast<const CUpti_CallbackData*>(data)->callbackSite != CUPTI_API_EXIT) return;
  if (call == CUPTI_DRIVER_TRACE_CBID_cuMemcpy) cuptiActivityFlushAll(0);
  else std::fputs("cupti-trial\n", stderr);
}

extern "C" int InitializeInjection() {
  CUpti_SubscriberHandle subscriber;
  cuptiSubscribe(&subscriber, on_call, nullptr);
  for (auto call : {CUPTI_DRIVER_TRACE_CBID_cuMemcpy, CUPTI_DRIVER_TRACE_CBID_cuMemsetD32Async}) {
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, call);
  }
  cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
  return cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS;
}
