"""What the files of `sample.rs` must hold. The caller appends COUNT and a call."""

import collections
import csv
import json
import sqlite3
import struct
from pathlib import Path
from typing import NamedTuple

AWKWARD = "a \"b\", 'c'); DROP TABLE x; --\\\n\0\ufffdé"
MARKERS = [AWKWARD, "inner", "first", "second", "never popped"]
KERNELS = ["saxpy(float*)", "renamed", "saxpy(float*)"]
LARGEST = 2**64 - 1
ARGUMENTS = {"size": str(LARGEST), "device": "-1", "ptr": "0xff00", "name": '\ufffd"'}
COUNT = 0


def same(found, expected):
    assert found == expected, f"found {found!r}, expected {expected!r}"


def check_info(info):
    same([info[key] for key in ("schema", "simulated", "rank", "lost")], [1, True, 0, 5])
    same((info["incomplete"], info["losses"]), (True, [AWKWARD]))
    same(info["thread_names"], {"8": "worker"})


def check_csv():
    def column(sheet, name):
        with open(f"o_{sheet}.csv", encoding="utf-8", newline="") as file:
            # Before 3.11, Python's reader refuses NUL.
            lines = (line.replace("\0", "<NUL>") for line in file)
            return [row[name].replace("<NUL>", "\0") for row in csv.DictReader(lines, strict=True)]

    same(column("marker_api_trace", "Function"), MARKERS)
    same(column("kernel_trace", "Kernel_Name"), KERNELS)
    same(column("hsa_api_trace", "Domain"), ["HSA_CORE_API"])
    same(column("ompt_trace", "Function"), ["omp_target_emi"])
    same(column("memory_allocation_trace", "Agent_Id"), ["Agent 1", ""])
    same(column("scratch_memory_trace", "Allocation_Size"), [str(LARGEST)])
    same([float(value) for value in column("counter_collection", "Counter_Value")], [32, 0.5])
    info = Path("o_trace_info.toml").read_text(encoding="utf-8")
    assert "\nstarted = [23, 24]\n" in info
    assert "\ncopies = [{ thread = 8, launch = 131, bytes = 4096, internal = true }]\n" in info
    assert info.endswith("[open]\nmarker = [20]\n")


def load_json():
    [process] = json.loads(Path("o_results.json").read_bytes())["rocprofiler-sdk-tool"]
    return process


def check_json():
    process = load_json()
    strings, records = process["strings"], process["buffer_records"]
    kinds = strings["buffer_records"]

    def names(array):
        return [kinds[r["kind"]]["operations"][r["operation"]] for r in records[array]]

    check_info(process["metadata"]["rocspec"])
    texts = {entry["key"]: entry["value"] for entry in strings["marker_api"]}
    same([texts[r["correlation_id"]["internal"]] for r in records["marker_api"]], MARKERS)
    same(names("marker_api")[:3], ["roctxMarkA", "roctxThreadRangeA", "roctxProcessRangeA"])
    same(records["marker_api"][-1]["rocspec"], {"open": True})
    same(names("hip_api") + names("ompt"), ["hipLaunchKernel", "omp_target_emi"])
    same(kinds[records["hsa_api"][0]["kind"]]["kind"], "HSA_CORE_API")
    same({a["name"]: a["value"] for a in records["hip_api"][0]["args"]}, ARGUMENTS)

    agents = {agent["id"]["handle"]: agent for agent in process["agents"]}
    runs = [record["dispatch_info"] for record in records["kernel_dispatch"]]
    symbols = [process["kernel_symbols"][run["kernel_id"]] for run in runs]
    same([symbol["formatted_kernel_name"] for symbol in symbols], KERNELS)
    gpu = agents[runs[0]["agent_id"]["handle"]]
    same((gpu["name"], gpu["grid_max_dim"]["y"], gpu["hive_id"]), ("gfx942", 65535, LARGEST))
    same(runs[0]["grid_size"], {"x": 1024, "y": 2, "z": 1})
    [copy] = records["memory_copy"]
    same((agents[copy["src_agent_id"]["handle"]]["name"], copy["bytes"]), ("cpu", 4096))
    same(names("memory_allocation"), ["MEMORY_ALLOCATION_ALLOCATE", "MEMORY_ALLOCATION_FREE"])
    same(records["scratch_memory"][0]["allocation_size"], LARGEST)

    counters = {counter["id"]["handle"]: counter["name"] for counter in process["counters"]}
    [collection] = process["callback_records"]["counter_collection"]
    values = {counters[r["counter_id"]["handle"]]: r["value"] for r in collection["records"]}
    same(values, {"SQ_WAVES": 32, "GRBM_COUNT": 0.5})
    summary = {entry["domain"]: entry["stats"] for entry in process["summary"]}
    same(summary["KERNEL_DISPATCH"]["sum"], 151)


def check_summary():
    process = load_json()
    [summary] = process["summary"]
    same(len({entry["value"] for entry in process["strings"]["marker_api"]}), COUNT)
    same(summary["stats"]["count"], COUNT)
    same(summary["stats"]["operations"][0]["key"], "(other markers)")


def check_rocpd():
    database = sqlite3.connect("o_results.db")

    def rows(query):
        return database.execute(query).fetchall()

    same(rows("PRAGMA integrity_check") + rows("PRAGMA foreign_key_check"), [("ok",)])
    views = [name for (name,) in rows("SELECT name FROM sqlite_master WHERE type = 'view'")]
    empty = [view for view in views if not rows(f"SELECT * FROM {view}")]
    same(empty, ["code_objects", "stream_args"])
    check_info(json.loads(rows("SELECT extdata FROM rocpd_info_process")[0][0])["rocspec"])
    markers = "regions_and_samples WHERE category LIKE 'MARKER%' ORDER BY event_id"
    same([json.loads(row[0])["message"] for row in rows(f"SELECT extdata FROM {markers}")], MARKERS)
    same(rows("SELECT extdata FROM rocpd_region WHERE end = 700"), [('{"open":true}',)])
    same(dict(rows("SELECT name, value FROM region_args")), ARGUMENTS)
    same(rows("SELECT name FROM kernels ORDER BY id"), [(name,) for name in KERNELS])
    same(
        rows("SELECT stream, grid_y, lds_size, vgpr_count, stack_id FROM kernels WHERE id = 1"),
        [("upload", 2, 512, 8, 1)],
    )
    same(rows("SELECT extdata FROM rocpd_kernel_dispatch WHERE id = 1"), [('{"launch":115}',)])
    same(
        rows("SELECT counter_name, value, grid_size FROM counters_collection ORDER BY id"),
        [("SQ_WAVES", 32, 2048), ("GRBM_COUNT", 0.5, 2048)],
    )
    same(rows("SELECT src_device, dst_device, size FROM memory_copies"), [("cpu", "gfx942", 4096)])
    same(rows("SELECT size FROM scratch_memory"), [(float(LARGEST),)])
    same(
        rows("SELECT name, total_calls, total_duration FROM top_kernels"),
        [("saxpy(float*)", 1, 0.1), ("renamed", 1, 0.051)],
    )
    same(rows("SELECT total_calls FROM top WHERE name = 'roctxThreadRangeA'"), [(1,)])
    same(rows("SELECT type, GpuTime, WallTime FROM busy"), [("GPU", 166, 215)])


def decode(data):
    """A protobuf message, as the list of values of each field."""
    fields, at = collections.defaultdict(list), 0

    def varint():
        nonlocal at
        number = shift = 0
        while True:
            byte, at = data[at], at + 1
            number, shift = number | (byte & 127) << shift, shift + 7
            if byte < 128:
                return number

    while at < len(data):
        field, wire_type = divmod(varint(), 8)
        value = 8 if wire_type == 1 else varint()
        if wire_type != 0:
            value, at = data[at : at + value], at + value
        fields[field].append(value)
    return fields


class Slice(NamedTuple):
    name: str
    track: str
    depth: int
    span: list
    flows: list
    arguments: dict


def load_timeline():
    """Slices and counters as Perfetto builds them: in time order, an end closing the last begin."""
    packets = [decode(packet) for packet in decode(Path("o_results.pftrace").read_bytes())[1]]
    interned = decode(packets[0][12][0])
    names, keys = ({e[1][0]: e[2][0].decode() for e in map(decode, interned[n])} for n in (2, 3))
    descriptors = [decode(packet[60][0]) for packet in packets if packet[60]]
    tracks = {track[1][0]: b"".join(track[2]).decode() for track in descriptors}
    slices, counters, stacks = [], collections.defaultdict(list), collections.defaultdict(list)
    for packet in sorted((p for p in packets if p[11]), key=lambda packet: packet[8]):
        [time], event = packet[8], decode(packet[11][0])
        [kind], [track] = event[9], event[11]
        if kind == 4:
            counters[tracks[track]].append((time, *struct.unpack("<d", event[44][0])))
        elif kind == 2:
            stacks[track].pop().span[1] = time
        else:
            name = names[event[10][0]] if event[10] else event[23][0].decode()
            arguments = {keys[a.pop(1)[0]]: a.popitem()[1][0] for a in map(decode, event[4])}
            depth = len(stacks[track])
            slices.append(Slice(name, tracks[track], depth, [time, time], event[47], arguments))
            stacks[track] += slices[-1:] if kind == 1 else []
    assert not any(stacks.values())
    check_info(json.loads(slices.pop(0).arguments["info"]))
    return slices, counters


def check_perfetto():
    slices, counters = load_timeline()
    main, started = "THREAD 0 (7)", "RANGES of THREAD 0 (7)"
    same(
        [found[:4] for found in slices],
        [
            ("never popped", main, 0, [100, 700]),
            (AWKWARD, main, 1, [100, 100]),
            ("inner", main, 1, [110, 125]),
            ("hipLaunchKernel", main, 2, [110, 120]),
            ("first", started, 0, [111, 500]),
            ("hsa_signal_store_screlease", main, 3, [112, 114]),
            ("omp_target_emi", "worker", 0, [130, 140]),
            ("MEMORY_COPY_HOST_TO_DEVICE", "STREAM [0]", 0, [135, 150]),
            ("MEMORY_ALLOCATION_ALLOCATE", "worker", 0, [160, 170]),
            ("MEMORY_ALLOCATION_FREE", "worker", 0, [180, 190]),
            ("SCRATCH_MEMORY_ALLOC", "worker", 0, [191, 192]),
            ("saxpy(float*)", "STREAM [2] upload", 0, [200, 300]),
            ("renamed", "STREAM [2] upload", 0, [299, 350]),
            ("saxpy(float*)", "STREAM [2] upload", 0, [400, 400]),
            ("second", started, 0, [450, 600]),
        ],
    )
    launch, target, copy, kernel = (slices[index] for index in (3, 6, 7, 11))
    assert [] != launch.flows == kernel.flows != target.flows == copy.flows != []
    same((launch.arguments["ptr"], launch.arguments["name"].decode()), (0xFF00, '\ufffd"'))
    same(("open" in slices[0].arguments, "delta_ns" in slices[13].arguments), (True, False))
    same(counters["ALLOCATE BYTES on Agent [1]"], [(170, 64), (190, 0)])
    same(counters["COPY BYTES to Agent [1]"], [(135, 4096), (150, 0)])
    same(counters["Agent [1] PMC SQ_WAVES"], [(200, 32), (300, 0)])


def check_queues():
    tracks = {found.name: found.track for found in load_timeline()[0]}
    same(tracks["renamed"], "COMPUTE Agent [1] QUEUE [1]")
    same(tracks["MEMORY_COPY_HOST_TO_DEVICE"], "COPY to Agent [1]")


def check_spans():
    slices, _ = load_timeline()
    same(len(slices), COUNT)
    for found in slices:
        same(str(found.span), found.name)
        assert found.depth < 255
