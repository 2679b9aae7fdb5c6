-- The tables of rocpd's schema 3. Each is renamed to end in the database's uuid once it is full.
-- `{key}` stands for the two columns that all but the first begin with, `{owner}` for the node and
-- the process, and `{extdata}` for a last column of JSON.

CREATE TABLE rocpd_metadata (id INTEGER NOT NULL PRIMARY KEY, tag TEXT NOT NULL, value TEXT NOT NULL);

CREATE TABLE rocpd_string ({key}, string TEXT NOT NULL UNIQUE);

CREATE TABLE rocpd_info_node (
    {key}, hash BIGINT NOT NULL UNIQUE, machine_id TEXT NOT NULL UNIQUE, system_name TEXT,
    hostname TEXT, "release" TEXT, version TEXT, hardware_name TEXT, domain_name TEXT
);

CREATE TABLE rocpd_info_process (
    {key}, nid INTEGER NOT NULL REFERENCES rocpd_info_node, ppid INTEGER, pid INTEGER NOT NULL,
    init BIGINT, fini BIGINT, start BIGINT, "end" BIGINT, command TEXT,
    environment JSONB NOT NULL DEFAULT '{}', {extdata}
);

CREATE TABLE rocpd_info_thread (
    {key}, nid INTEGER NOT NULL REFERENCES rocpd_info_node, ppid INTEGER,
    pid INTEGER NOT NULL REFERENCES rocpd_info_process, tid INTEGER NOT NULL, name TEXT,
    start BIGINT, "end" BIGINT, {extdata}
);

CREATE TABLE rocpd_info_agent (
    {key}, {owner}, type TEXT, absolute_index INTEGER, logical_index INTEGER, type_index INTEGER,
    uuid INTEGER, name TEXT, model_name TEXT, vendor_name TEXT, product_name TEXT, user_name TEXT,
    {extdata}
);

CREATE TABLE rocpd_info_queue ({key}, {owner}, name TEXT, {extdata});

CREATE TABLE rocpd_info_stream ({key}, {owner}, name TEXT, {extdata});

CREATE TABLE rocpd_info_pmc (
    {key}, {owner}, agent_id INTEGER REFERENCES rocpd_info_agent, target_arch TEXT, event_code INT,
    instance_id INTEGER, name TEXT NOT NULL, symbol TEXT NOT NULL, description TEXT,
    long_description TEXT DEFAULT '', component TEXT, units TEXT DEFAULT '', value_type TEXT,
    block TEXT, expression TEXT, is_constant INTEGER, is_derived INTEGER, {extdata}
);

CREATE TABLE rocpd_info_code_object (
    {key}, {owner}, agent_id INTEGER REFERENCES rocpd_info_agent, uri TEXT, load_base BIGINT,
    load_size BIGINT, load_delta BIGINT, storage_type TEXT, {extdata}
);

CREATE TABLE rocpd_info_kernel_symbol (
    {key}, {owner}, code_object_id INTEGER NOT NULL REFERENCES rocpd_info_code_object,
    kernel_name TEXT, display_name TEXT, kernel_object INTEGER, kernarg_segment_size INTEGER,
    kernarg_segment_alignment INTEGER, group_segment_size INTEGER, private_segment_size INTEGER,
    sgpr_count INTEGER, arch_vgpr_count INTEGER, accum_vgpr_count INTEGER, {extdata}
);

CREATE TABLE rocpd_track (
    {key}, nid INTEGER NOT NULL REFERENCES rocpd_info_node,
    pid INTEGER REFERENCES rocpd_info_process, tid INTEGER REFERENCES rocpd_info_thread,
    name_id INTEGER REFERENCES rocpd_string, {extdata}
);

CREATE TABLE rocpd_event (
    {key}, category_id INTEGER REFERENCES rocpd_string, stack_id INTEGER, parent_stack_id INTEGER,
    correlation_id INTEGER, call_stack JSONB NOT NULL DEFAULT '{}',
    line_info JSONB NOT NULL DEFAULT '{}', {extdata}
);

CREATE TABLE rocpd_arg (
    {key}, event_id INTEGER NOT NULL REFERENCES rocpd_event, position INTEGER NOT NULL,
    type TEXT NOT NULL, name TEXT NOT NULL, value TEXT, {extdata}
);

CREATE TABLE rocpd_pmc_event (
    {key}, event_id INTEGER REFERENCES rocpd_event,
    pmc_id INTEGER NOT NULL REFERENCES rocpd_info_pmc, value REAL DEFAULT 0.0, {extdata}
);

CREATE TABLE rocpd_region (
    {key}, {owner}, tid INTEGER NOT NULL REFERENCES rocpd_info_thread,
    start BIGINT NOT NULL, "end" BIGINT NOT NULL, name_id INTEGER NOT NULL REFERENCES rocpd_string,
    event_id INTEGER REFERENCES rocpd_event, {extdata}
);

CREATE TABLE rocpd_sample (
    {key}, track_id INTEGER NOT NULL REFERENCES rocpd_track, timestamp BIGINT NOT NULL,
    event_id INTEGER REFERENCES rocpd_event, {extdata}
);

CREATE TABLE rocpd_kernel_dispatch (
    {key}, {owner}, tid INTEGER REFERENCES rocpd_info_thread,
    agent_id INTEGER NOT NULL REFERENCES rocpd_info_agent,
    kernel_id INTEGER NOT NULL REFERENCES rocpd_info_kernel_symbol, dispatch_id INTEGER NOT NULL,
    queue_id INTEGER NOT NULL REFERENCES rocpd_info_queue,
    stream_id INTEGER NOT NULL REFERENCES rocpd_info_stream,
    start BIGINT NOT NULL, "end" BIGINT NOT NULL,
    private_segment_size INTEGER, group_segment_size INTEGER,
    workgroup_size_x INTEGER NOT NULL, workgroup_size_y INTEGER NOT NULL,
    workgroup_size_z INTEGER NOT NULL,
    grid_size_x INTEGER NOT NULL, grid_size_y INTEGER NOT NULL, grid_size_z INTEGER NOT NULL,
    region_name_id INTEGER REFERENCES rocpd_string, event_id INTEGER REFERENCES rocpd_event,
    {extdata}
);

CREATE TABLE rocpd_memory_copy (
    {key}, {owner}, tid INTEGER REFERENCES rocpd_info_thread,
    start BIGINT NOT NULL, "end" BIGINT NOT NULL, name_id INTEGER NOT NULL REFERENCES rocpd_string,
    dst_agent_id INTEGER REFERENCES rocpd_info_agent, dst_address INTEGER,
    src_agent_id INTEGER REFERENCES rocpd_info_agent, src_address INTEGER, size INTEGER NOT NULL,
    queue_id INTEGER REFERENCES rocpd_info_queue, stream_id INTEGER REFERENCES rocpd_info_stream,
    region_name_id INTEGER REFERENCES rocpd_string, event_id INTEGER REFERENCES rocpd_event,
    {extdata}
);

CREATE TABLE rocpd_memory_allocate (
    {key}, {owner}, tid INTEGER REFERENCES rocpd_info_thread,
    agent_id INTEGER REFERENCES rocpd_info_agent, type TEXT, level TEXT,
    start BIGINT NOT NULL, "end" BIGINT NOT NULL, address INTEGER, size INTEGER NOT NULL,
    queue_id INTEGER REFERENCES rocpd_info_queue, stream_id INTEGER REFERENCES rocpd_info_stream,
    event_id INTEGER REFERENCES rocpd_event, {extdata}
);
