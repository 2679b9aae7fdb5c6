/* Stands in for rocprofiler-sdk, and plays a script of what a runtime would tell it.
 *
 * It has a CPU, a gfx942 and a gfx90a that lacks TCC_HIT. Two counters fit a pass. Each has three
 * parts, which come interleaved and sum to `6 * counter * dispatch + 1.5`. */
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef ROCPROFILER_VERSION_MAJOR
#include "declarations.h"
#else
#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>
#if ROCPROFILER_VERSION_MAJOR == 0
typedef rocprofiler_profile_config_id_t config_id;
typedef rocprofiler_record_counter_t value_record;
#else
typedef rocprofiler_counter_config_id_t config_id;
typedef rocprofiler_counter_record_t value_record;
#endif
#endif

#if ROCPROFILER_VERSION_MAJOR == 0
#define rocprofiler_create_counter_config rocprofiler_create_profile_config
#endif

typedef rocprofiler_status_t status;
typedef rocprofiler_user_data_t user_data;
typedef rocprofiler_dispatch_counting_service_data_t dispatch;
typedef void (*on_trace)(rocprofiler_callback_tracing_record_t, user_data*, void*);
typedef void (*on_dispatch)(dispatch, config_id*, user_data*, void*);
typedef void (*on_values)(dispatch, value_record*, size_t, user_data, void*);

static const char* const COUNTERS[] = {0, "SQ_WAVES", "GRBM_COUNT", "TCC_HIT"};
static on_trace tracers[32];
static on_dispatch choose;
static on_values take;
static int started, refuses;
static rocprofiler_tool_configure_result_t* tool;

const char* rocprofiler_get_status_string(status code) { return "mock failure"; }
status rocprofiler_create_context(rocprofiler_context_id_t* context) { return context->handle = 7, 0; }
status rocprofiler_start_context(rocprofiler_context_id_t context) { return started = context.handle == 7, 0; }

status rocprofiler_query_available_agents(
    rocprofiler_agent_version_t version,
    status (*visit)(rocprofiler_agent_version_t, const void**, size_t, void*), size_t size, void* data) {
    rocprofiler_agent_v0_t agents[] = {
        {.id = {50}, .type = ROCPROFILER_AGENT_TYPE_CPU, .name = "cpu"},
        {.id = {51}, .type = ROCPROFILER_AGENT_TYPE_GPU, .name = "gfx942", .logical_node_id = 1, .cu_count = 304},
        {.id = {52}, .type = ROCPROFILER_AGENT_TYPE_GPU, .name = "gfx90a", .logical_node_id = 2},
    };
    assert(version == 1 && size <= sizeof agents[0]);
    return visit(version, (const void*[]){&agents[0], &agents[1], &agents[2]}, 3, data);
}

status rocprofiler_iterate_agent_supported_counters(
    rocprofiler_agent_id_t agent,
    status (*visit)(rocprofiler_agent_id_t, rocprofiler_counter_id_t*, size_t, void*), void* data) {
    return visit(agent, (rocprofiler_counter_id_t[]){{1}, {2}, {3}}, agent.handle == 51 ? 3 : 2, data);
}

status rocprofiler_query_counter_info(
    rocprofiler_counter_id_t counter, rocprofiler_counter_info_version_id_t version, void* info) {
    assert(version == 1);
    *(rocprofiler_counter_info_v0_t*) info =
        (rocprofiler_counter_info_v0_t){.id = counter, .name = COUNTERS[counter.handle]};
    return 0;
}

status rocprofiler_query_record_counter_id(uint64_t record, rocprofiler_counter_id_t* counter) {
    return counter->handle = record >> 48, 0;
}

#ifndef INCOMPLETE
/* A config is the set of its counters, as bits. */
status rocprofiler_create_counter_config(
    rocprofiler_agent_id_t agent, rocprofiler_counter_id_t* counters, size_t count, config_id* config) {
    if (count > 2) return ROCPROFILER_STATUS_ERROR_EXCEEDS_HW_LIMIT;
    while (count--) config->handle |= 1 << counters[count].handle;
    return 0;
}
#endif

status rocprofiler_configure_callback_tracing_service(
    rocprofiler_context_id_t context, rocprofiler_callback_tracing_kind_t kind, const int32_t* operations,
    size_t count, on_trace tracer, void* data) {
    return tracers[kind] = tracer, 0;
}

status rocprofiler_configure_callback_dispatch_counting_service(
    rocprofiler_context_id_t context, on_dispatch chooser, void* a, on_values taker, void* b) {
    if (refuses) return ROCPROFILER_STATUS_ERROR;
    return choose = chooser, take = taker, 0;
}

static void trace(int kind, int operation, void* payload) {
    rocprofiler_callback_tracing_record_t record = {
        .kind = kind, .operation = operation, .phase = ROCPROFILER_CALLBACK_PHASE_ENTER, .payload = payload};
    if (started && tracers[kind]) tracers[kind](record, &(user_data){0}, 0);
}

static void finalize(void) { tool->finalize(tool->tool_data); }

static void start(uint32_t version) {
    if (getenv("ROCPROFILER_REGISTER_ENABLED") || getenv("HSA_TOOLS_DISABLE_REGISTER")) return;
    void* library = dlopen(getenv("ROCP_TOOL_LIBRARIES"), RTLD_LAZY);
    rocprofiler_tool_configure_result_t* (*configure)(uint32_t, const char*, uint32_t, rocprofiler_client_id_t*) =
        dlsym(library, "rocprofiler_configure");
    tool = configure(version, "mock", 0, &(rocprofiler_client_id_t){0});
    if (!tool) return;
    assert(tool->size == sizeof *tool);
    tool->initialize(0, tool->tool_data);
    atexit(finalize);
}

static void load(void) {
    rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t symbol = {
        .kernel_id = 9, .kernel_name = "_Z5saxpyPf.kd", .sgpr_count = 16, .arch_vgpr_count = 8, .accum_vgpr_count = 4};
    trace(ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT, ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER, &symbol);
}

/* `delivered` has a bit for each counter whose values arrive. */
static void launch(uint64_t agent, size_t size, unsigned delivered) {
    static uint64_t number;
    number++;
    dispatch data = {
        .size = size,
        .correlation_id.internal = 100 + number,
        .dispatch_info = {
            .agent_id = {agent}, .queue_id = {5}, .kernel_id = 9, .dispatch_id = number,
            .private_segment_size = 32, .group_segment_size = 512,
            .workgroup_size = {64, 2, 1}, .grid_size = {1024, 4, 3}}};
    config_id config = {0};
    if (started) choose(data, &config, &(user_data){0}, 0);

    value_record parts[9];
    size_t count = 0;
    for (uint64_t part = 1; part <= 3; part++)
        for (uint64_t counter = 1; counter <= 3; counter++)
            if (config.handle & delivered & 1 << counter)
                parts[count++] = (value_record){.id = counter << 48 | part, .counter_value = part * counter * number + 0.5};
    data.start_timestamp = 1000 * number, data.end_timestamp = 1000 * number + 70;
    if (count) take(data, parts, count, (user_data){0}, 0);
}

static void control(int operation) { trace(ROCPROFILER_CALLBACK_TRACING_MARKER_CONTROL_API, operation, 0); }
static void roctx(const char* name) { ((int (*)(uint64_t)) dlsym(RTLD_DEFAULT, name))(0); }

/* Plays MOCK_SCRIPT in place of the program that this library was preloaded into. */
__attribute__((constructor)) static void play(void) {
    for (char* word = strtok(strdup(getenv("MOCK_SCRIPT")), " "); word; word = strtok(0, " ")) {
#define ON(text) if (!strcmp(word, text))
        ON("refuse") refuses = 1;
        else ON("start") start(ROCPROFILER_VERSION_MAJOR == 0 ? 600 : 10000), load();
        else ON("start-old") start(400), load();
        else ON("start-new") start(20100), load();
        else ON("load") load();
        else ON("launch") launch(51, sizeof(dispatch), ~0);
        else ON("launch-other") launch(52, sizeof(dispatch), ~0);
        else ON("launch-short") launch(51, sizeof(dispatch) - 16, ~0);
        else ON("launch-half") launch(51, sizeof(dispatch), 1 << 1);
        else ON("hang") launch(51, sizeof(dispatch), 0);
        else ON("pause") roctx("roctxProfilerPause");
        else ON("resume") roctx("roctxProfilerResume");
        else ON("sdk-pause") control(ROCPROFILER_MARKER_CONTROL_API_ID_roctxProfilerPause);
        else ON("sdk-resume") control(ROCPROFILER_MARKER_CONTROL_API_ID_roctxProfilerResume);
        else ON("fork") { if (fork()) wait(0), exit(0); }
        else ON("kill") raise(SIGKILL);
        else abort();
    }
    exit(0);
}
