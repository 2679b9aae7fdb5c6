// A HIP library whose calls are DATA_BYTES long, on an HSA runtime of an unknown version.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

static int (*report)(uint32_t domain, uint32_t operation, void* data);

void hipRegisterTracerCallback(void* callback) { report = callback; }
const char* hipApiName(uint32_t operation) { return "hipRuntimeGetVersion"; }

int hipRuntimeGetVersion(int* version) {
    struct {
        uint64_t id, phase;
        int* argument;
        char rest[DATA_BYTES - 24];
        uint64_t user[2];
        void (*enter)(uint32_t, void*), (*exit)(uint32_t, void*);
    } data;
    uint32_t table[16] = {99, sizeof table};
    // The software GPU has an OnLoad too.
    Dl_info tool;
    dladdr(dlsym(RTLD_DEFAULT, "ROCSPEC_TOOL_LOG_FORMAT"), &tool);
    void (*on_load)(void*, uint64_t, uint64_t, void*) =
        dlsym(dlopen(tool.dli_fname, RTLD_LAZY), "OnLoad");
    if (!report) on_load(table, 99, 0, 0);

    memset(&data, 0xee, sizeof data);
    report(2, 0, (void*)1);
    if (report(3, 1, &data) == 0) {
        data.argument = version;
        if (data.enter) data.enter(1, &data);
        if (data.exit) data.exit(1, &data);
    }
    return 0;
}
