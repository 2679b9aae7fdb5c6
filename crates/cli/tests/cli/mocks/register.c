/* Stands for rocprofiler-register with a tool: wraps one entry of each table, and prints. */
#include <stdint.h>
#include <stdio.h>

struct core { uint64_t size; void* mark; int (*push)(const char*); void* others[4]; };
struct control { uint64_t size; void* pause; int (*resume)(uint64_t); };
struct name { uint64_t size; void* others[2]; int (*device)(const char*, int); void* stream; };

static struct core original;
extern int roctxGetThreadId(uint64_t*) __attribute__((weak));

static int push(const char* text) { return printf("push(%s) ", text), original.push(text); }
static int resume(uint64_t thread) { return printf("resume(%d) ", (int)thread), 0; }
static int device(const char* text, int index) { return printf("device(%s,%d) ", text, index), 0; }

int rocprofiler_register_library_api_table(const char* library, uint32_t (*version)(void),
                                           uint32_t number, void** tables, uint64_t count,
                                           uint64_t* id) {
    struct core* core = tables[0];
    struct control* control = tables[1];
    struct name* name = tables[2];
    int fits = count == 3 && version() == number && core->size == sizeof *core &&
               control->size == sizeof *control && name->size == sizeof *name;
    printf("%s:%s ", library, fits ? "fits" : "wrong");
    /* A tool may call back while it starts. */
    if (roctxGetThreadId) roctxGetThreadId(id);
    original = *core;
    core->push = push;
    control->resume = resume;
    name->device = device;
    return 0;
}
