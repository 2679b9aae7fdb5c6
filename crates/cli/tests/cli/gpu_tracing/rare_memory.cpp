// A mock HSA runtime, for the memory that the software GPU does not have: virtual and scratch.
#define AMD_INTERNAL_BUILD
#include <dlfcn.h>
#include <hsa/hsa_api_trace.h>

#include <algorithm>

static hsa_status_t succeed() { return HSA_STATUS_SUCCESS; }

template <class Table> void fill(Table& table) {
    auto* first = reinterpret_cast<hsa_status_t (**)()>(&table.version + 1);
    std::fill(first, reinterpret_cast<decltype(first)>(&table + 1), &succeed);
}

static HsaApiTableContainer tables;

int main() {
    fill(tables.core);
    fill(tables.amd_ext);
    // The software GPU has an OnLoad too.
    Dl_info tool;
    dladdr(dlsym(RTLD_DEFAULT, "ROCSPEC_TOOL_LOG_FORMAT"), &tool);
    void* on_load = dlsym(dlopen(tool.dli_fname, RTLD_LAZY), "OnLoad");
    reinterpret_cast<bool (*)(HsaApiTable*, uint64_t, uint64_t, void*)>(on_load)(&tables.root, 3, 0, nullptr);

    hsa_amd_vmem_alloc_handle_t handle{0x70};
    tables.amd_ext.hsa_amd_vmem_handle_create_fn({1}, 8192, MEMORY_TYPE_PINNED, 0, &handle);
    tables.amd_ext.hsa_amd_vmem_handle_release_fn(handle);

    hsa_queue_t queue{};
    const hsa_amd_event_scratch_alloc_start_t taking{.queue = &queue};
    const hsa_amd_event_scratch_alloc_end_t taken{.queue = &queue, .dispatch_id = 9, .size = 4096};
    const hsa_amd_event_scratch_free_start_t freeing{.queue = &queue};
    const hsa_amd_event_scratch_free_end_t freed{.queue = &queue};
    tables.tools.hsa_amd_tool_scratch_event_alloc_start_fn({.scratch_alloc_start = &taking});
    tables.tools.hsa_amd_tool_scratch_event_alloc_end_fn({.scratch_alloc_end = &taken});
    // The second time there is nothing to free.
    for (int round = 0; round < 2; round++) {
        tables.tools.hsa_amd_tool_scratch_event_free_start_fn({.scratch_free_start = &freeing});
        tables.tools.hsa_amd_tool_scratch_event_free_end_fn({.scratch_free_end = &freed});
    }
}
