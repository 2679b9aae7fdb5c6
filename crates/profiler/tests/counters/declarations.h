/* What the mock needs of the sdk's types, for machines without AMD's headers. */
#include <stddef.h>
#include <stdint.h>

typedef struct { uint64_t handle; } id;
typedef struct { uint32_t x, y, z; } extent;
typedef id rocprofiler_context_id_t, rocprofiler_agent_id_t, rocprofiler_counter_id_t, config_id;
typedef uint32_t rocprofiler_status_t, rocprofiler_agent_version_t;
typedef uint32_t rocprofiler_callback_tracing_kind_t, rocprofiler_counter_info_version_id_t;
typedef struct { uint64_t value; } rocprofiler_user_data_t;
typedef struct { uint64_t unused[3]; } rocprofiler_client_id_t;

enum {
    ROCPROFILER_STATUS_ERROR = 1,
    ROCPROFILER_STATUS_ERROR_EXCEEDS_HW_LIMIT = 38,
    ROCPROFILER_AGENT_TYPE_CPU = 1,
    ROCPROFILER_AGENT_TYPE_GPU = 2,
    ROCPROFILER_CALLBACK_PHASE_ENTER = 1,
    ROCPROFILER_CALLBACK_TRACING_MARKER_CONTROL_API = 8,
    ROCPROFILER_CALLBACK_TRACING_CODE_OBJECT = 10,
    ROCPROFILER_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER = 2,
    ROCPROFILER_MARKER_CONTROL_API_ID_roctxProfilerPause = 0,
    ROCPROFILER_MARKER_CONTROL_API_ID_roctxProfilerResume = 1,
};

typedef struct {
    size_t size;
    int (*initialize)(void*, void*);
    void (*finalize)(void*);
    void* tool_data;
} rocprofiler_tool_configure_result_t;

typedef struct {
    uint64_t size;
    id id;
    uint32_t type, before[13], cu_count, after[43];
    const char *name, *other_names[3];
    uint32_t node_id, logical_node_id, last[2];
} rocprofiler_agent_v0_t;

typedef struct { id id; const char *name, *rest[4]; } rocprofiler_counter_info_v0_t;
typedef struct { uint64_t id; double counter_value; uint64_t rest[3]; } value_record;

typedef struct {
    uint64_t size;
    struct { uint64_t internal, external; } correlation_id;
    uint64_t start_timestamp, end_timestamp;
    struct {
        uint64_t size;
        id agent_id, queue_id;
        uint64_t kernel_id, dispatch_id;
        uint32_t private_segment_size, group_segment_size;
        extent workgroup_size, grid_size;
        char rest[56];
    } dispatch_info;
} rocprofiler_dispatch_counting_service_data_t;

typedef struct {
    uint64_t size, kernel_id, code_object;
    const char* kernel_name;
    uint64_t segments[3];
    uint32_t sgpr_count, arch_vgpr_count, accum_vgpr_count;
} rocprofiler_callback_tracing_code_object_kernel_symbol_register_data_t;

typedef struct {
    uint64_t ids[ROCPROFILER_VERSION_MAJOR == 0 ? 4 : 5];
    uint32_t kind, operation, phase;
    void* payload;
} rocprofiler_callback_tracing_record_t;
