-- The views of rocpd's schema 3, under AMD's names and with AMD's columns.
-- One file holds one process, and we give each process and thread its own number as its id, so
-- few joins are needed. The totals leave out what never ended, or ended before it began.

CREATE VIEW processes AS
SELECT nid, machine_id, system_name, hostname, "release" AS system_release,
    version AS system_version, process.guid, ppid, pid, init, start, "end", fini, command
FROM rocpd_info_process process JOIN rocpd_info_node node ON node.id = nid;

CREATE VIEW threads AS
SELECT nid, machine_id, system_name, hostname, "release" AS system_release,
    version AS system_version, thread.guid, ppid, pid, tid, start, "end", name
FROM rocpd_info_thread thread JOIN rocpd_info_node node ON node.id = nid;

CREATE VIEW code_objects AS
SELECT id, guid, nid, pid, agent_id AS agent_abs_index, uri, load_base, load_size, load_delta,
    storage_type AS storage_type_str,
    json_extract(extdata, '$.size') AS code_object_size,
    json_extract(extdata, '$.storage_type') AS storage_type,
    json_extract(extdata, '$.memory_base') AS memory_base,
    json_extract(extdata, '$.memory_size') AS memory_size
FROM rocpd_info_code_object WHERE agent_id IS NOT NULL;

CREATE VIEW kernel_symbols AS
SELECT id, guid, nid, pid, code_object_id, kernel_name, display_name, kernel_object,
    kernarg_segment_size, kernarg_segment_alignment, group_segment_size, private_segment_size,
    sgpr_count, arch_vgpr_count, accum_vgpr_count,
    json_extract(extdata, '$.size') AS kernel_symbol_size,
    id AS kernel_id,
    json_extract(extdata, '$.kernel_code_entry_byte_offset') AS kernel_code_entry_byte_offset,
    display_name AS formatted_kernel_name,
    json_extract(extdata, '$.demangled_kernel_name') AS demangled_kernel_name,
    json_extract(extdata, '$.truncated_kernel_name') AS truncated_kernel_name,
    json_extract(extdata, '$.kernel_address.handle') AS kernel_address
FROM rocpd_info_kernel_symbol;

CREATE VIEW regions AS
SELECT region.id, region.guid, category.string AS category, name.string AS name, nid, pid, tid,
    start, "end", "end" - start AS duration, event_id, stack_id, parent_stack_id,
    correlation_id AS corr_id, event.extdata, call_stack, line_info
FROM rocpd_region region
JOIN rocpd_event event ON event.id = event_id
JOIN rocpd_string category ON category.id = category_id
JOIN rocpd_string name ON name.id = name_id;

CREATE VIEW samples AS
SELECT sample.id, sample.guid, category.string AS category, name.string AS name, nid, pid, tid,
    timestamp, event_id, stack_id, parent_stack_id, correlation_id AS corr_id, event.extdata,
    call_stack, line_info
FROM rocpd_sample sample
JOIN rocpd_track track ON track.id = track_id
JOIN rocpd_event event ON event.id = event_id
JOIN rocpd_string category ON category.id = category_id
JOIN rocpd_string name ON name.id = name_id;

CREATE VIEW sample_regions AS
SELECT id, guid, category, name, nid, pid, tid, timestamp AS start, timestamp AS "END",
    0 AS duration, event_id, stack_id, parent_stack_id, corr_id, extdata, call_stack, line_info
FROM samples;

CREATE VIEW regions_and_samples AS SELECT * FROM regions UNION ALL SELECT * FROM sample_regions;

CREATE VIEW region_args AS
SELECT region.id, region.guid, nid, pid, type, name, value
FROM rocpd_region region JOIN rocpd_arg USING (event_id);

CREATE VIEW events_args AS
SELECT event_id, string AS category, stack_id, parent_stack_id, correlation_id,
    position AS arg_position, type AS arg_type, name AS arg_name, value AS arg_value, call_stack,
    line_info, argument.extdata
FROM rocpd_arg argument
JOIN rocpd_event event ON event.id = event_id
JOIN rocpd_string category ON category.id = category_id;

CREATE VIEW stream_args AS
SELECT argument.id AS argument_id, event_id, position AS arg_position, type AS arg_type,
    value AS arg_value, stream.id AS stream_id, nid, pid, stream.name AS stream_name, stream.extdata
FROM rocpd_arg argument
JOIN rocpd_info_stream stream ON stream.id = json_extract(argument.extdata, '$.stream_id');

CREATE VIEW kernels AS
SELECT run.id, run.guid, tid, category.string AS category, region.string AS region,
    display_name AS name, run.nid, run.pid, absolute_index AS agent_abs_index,
    logical_index AS agent_log_index, type_index AS agent_type_index, type AS agent_type,
    code_object_id, kernel_id, dispatch_id, stream_id, queue_id, queue.name AS queue,
    stream.name AS stream, start, "end", "end" - start AS duration,
    grid_size_x AS grid_x, grid_size_y AS grid_y, grid_size_z AS grid_z,
    workgroup_size_x AS workgroup_x, workgroup_size_y AS workgroup_y,
    workgroup_size_z AS workgroup_z,
    run.group_segment_size AS lds_size, run.private_segment_size AS scratch_size,
    arch_vgpr_count AS vgpr_count, accum_vgpr_count, sgpr_count,
    symbol.group_segment_size AS static_lds_size,
    symbol.private_segment_size AS static_scratch_size,
    stack_id, parent_stack_id, correlation_id AS corr_id
FROM rocpd_kernel_dispatch run
JOIN rocpd_event event ON event.id = event_id
JOIN rocpd_string category ON category.id = category_id
JOIN rocpd_string region ON region.id = region_name_id
JOIN rocpd_info_kernel_symbol symbol ON symbol.id = kernel_id
JOIN rocpd_info_agent agent ON agent.id = agent_id
JOIN rocpd_info_queue queue ON queue.id = queue_id
JOIN rocpd_info_stream stream ON stream.id = stream_id;

CREATE VIEW memory_copies AS
SELECT copy.id, copy.guid, category.string AS category, copy.nid, copy.pid, tid, start, "end",
    "end" - start AS duration, direction.string AS name, region.string AS region_name, stream_id,
    queue_id, stream.name AS stream_name, queue.name AS queue_name, size,
    target.name AS dst_device, target.absolute_index AS dst_agent_abs_index,
    target.logical_index AS dst_agent_log_index, target.type_index AS dst_agent_type_index,
    target.type AS dst_agent_type, dst_address,
    source.name AS src_device, source.absolute_index AS src_agent_abs_index,
    source.logical_index AS src_agent_log_index, source.type_index AS src_agent_type_index,
    source.type AS src_agent_type, src_address,
    stack_id, parent_stack_id, correlation_id AS corr_id
FROM rocpd_memory_copy copy
JOIN rocpd_event event ON event.id = event_id
JOIN rocpd_string category ON category.id = category_id
JOIN rocpd_string direction ON direction.id = name_id
JOIN rocpd_info_agent target ON target.id = dst_agent_id
JOIN rocpd_info_agent source ON source.id = src_agent_id
LEFT JOIN rocpd_string region ON region.id = region_name_id
LEFT JOIN rocpd_info_queue queue ON queue.id = queue_id
LEFT JOIN rocpd_info_stream stream ON stream.id = stream_id;

CREATE VIEW memory_allocations AS
SELECT memory.id, memory.guid, string AS category, memory.nid, memory.pid, tid, start, "end",
    "end" - start AS duration, memory.type, level, agent.name AS agent_name,
    absolute_index AS agent_abs_index, logical_index AS agent_log_index,
    type_index AS agent_type_index, agent.type AS agent_type, address, size, queue_id,
    queue.name AS queue_name, stream_id, stream.name AS stream_name, stack_id, parent_stack_id,
    correlation_id AS corr_id
FROM rocpd_memory_allocate memory
JOIN rocpd_event event ON event.id = event_id
JOIN rocpd_string category ON category.id = category_id
LEFT JOIN rocpd_info_agent agent ON agent.id = agent_id
LEFT JOIN rocpd_info_queue queue ON queue.id = queue_id
LEFT JOIN rocpd_info_stream stream ON stream.id = stream_id;

CREATE VIEW scratch_memory AS
SELECT id, guid, nid, pid, type AS operation, agent_name, agent_abs_index, agent_log_index,
    agent_type_index, agent_type, queue_id, tid, 0 AS alloc_flags, start, "end", duration, size,
    address, corr_id AS correlation_id, stack_id, parent_stack_id, corr_id, category,
    '{}' AS event_extdata
FROM memory_allocations WHERE level = 'SCRATCH' ORDER BY start;

CREATE VIEW pmc_info AS
SELECT id, guid, nid, pid, agent_id AS agent_abs_index, is_constant, is_derived, name, description,
    block, expression
FROM rocpd_info_pmc;

CREATE VIEW counters_collection AS
SELECT reading.id, reading.guid, kernel.dispatch_id, kernel.kernel_id, reading.event_id,
    corr_id AS correlation_id, stack_id, parent_stack_id, kernel.pid, kernel.tid, run.agent_id,
    agent_abs_index, agent_log_index, agent_type_index, agent_type, kernel.queue_id,
    grid_size_x, grid_size_y, grid_size_z, grid_x * grid_y * grid_z AS grid_size,
    kernel.name AS kernel_name, region AS kernel_region,
    workgroup_size_x, workgroup_size_y, workgroup_size_z,
    workgroup_x * workgroup_y * workgroup_z AS workgroup_size,
    lds_size AS lds_block_size, scratch_size, vgpr_count, accum_vgpr_count, sgpr_count,
    counter.name AS counter_name, symbol AS counter_symbol, component, description, block,
    expression, value_type, pmc_id AS counter_id, value, kernel.start, kernel."end", is_constant,
    is_derived, duration, category, kernel.nid, reading.extdata, code_object_id
FROM rocpd_pmc_event reading
JOIN rocpd_info_pmc counter ON counter.id = pmc_id
JOIN rocpd_kernel_dispatch run ON run.event_id = reading.event_id
JOIN kernels kernel ON kernel.id = run.id;

CREATE VIEW pmc_events AS
SELECT id, guid, counter_id AS pmc_id, event_id, category, kernel_name AS name, nid, pid,
    dispatch_id, start, "end", duration, counter_name, value AS counter_value
FROM counters_collection;

CREATE VIEW top_kernels AS
SELECT display_name AS name, count(*) AS total_calls, total("end" - start) / 1000 AS total_duration,
    avg("end" - start) / 1000 AS average,
    100 * total("end" - start) / sum(total("end" - start)) OVER () AS percentage
FROM (SELECT * FROM rocpd_kernel_dispatch WHERE {timed})
JOIN rocpd_info_kernel_symbol symbol ON symbol.id = kernel_id
GROUP BY 1 ORDER BY 3 DESC;

CREATE VIEW top AS
WITH work (name, time) AS (
    SELECT (SELECT display_name FROM rocpd_info_kernel_symbol WHERE id = run.kernel_id), "end" - start
    FROM rocpd_kernel_dispatch run WHERE {timed}
    UNION ALL
    SELECT (SELECT string FROM rocpd_string WHERE id = name_id), "end" - start
    FROM rocpd_memory_copy WHERE {timed}
    UNION ALL
    SELECT (SELECT string FROM rocpd_string WHERE id = name_id), "end" - start
    FROM rocpd_region WHERE {timed}
)
SELECT name, count(*) AS total_calls, total(time) / 1000 AS total_duration,
    avg(time) / 1000 AS average, 100 * total(time) / sum(total(time)) OVER () AS percentage
FROM work GROUP BY 1 ORDER BY 3 DESC;

CREATE VIEW busy AS
WITH work AS (
    SELECT agent_id, start, "end" FROM rocpd_kernel_dispatch WHERE {timed}
    UNION ALL
    SELECT dst_agent_id, start, "end" FROM rocpd_memory_copy WHERE {timed}
), whole AS (SELECT max("end") - min(start) AS time FROM work)
SELECT agent_id, type, sum("end" - start) AS GpuTime, time AS WallTime,
    total("end" - start) / time AS Busy
FROM work JOIN rocpd_info_agent agent ON agent.id = agent_id, whole
GROUP BY agent_id;
