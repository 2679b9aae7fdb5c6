"""Sets rocspec's timings beside CUPTI's timestamps and triton's do_bench, as a Markdown table.

Usage: python3 accuracy.py STUDY, where STUDY is the built example beside this file.
It needs an NVIDIA card, PyTorch, CuPy and triton.
"""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy  # type: ignore[import-not-found]
from torch.profiler import ProfilerActivity, profile  # type: ignore[import-not-found]
from triton.testing import do_bench  # type: ignore[import-not-found]

# About 10 us, 100 us and 1 ms of each at 1980 MHz, and a GEMM.
CASES = [
    ("spin", 19_800),
    ("spin", 198_000),
    ("spin", 1_980_000),
    ("triad", 1 << 20),
    ("triad", 1 << 23),
    ("triad", 80 << 20),
    ("gemm", 3200),
]
LAUNCHES = 300

Launch = Callable[[], None]


def by_rocspec(study: str, kernel: str, amount: int) -> dict[str, Any]:
    """Both of rocspec's methods, in a process into which CUPTI is never loaded."""
    return dict(json.loads(subprocess.check_output([study, "time", kernel, str(amount)])))


def launcher(module: cupy.RawModule, kernel: str, amount: int, blocks: int, floats: int) -> Launch:
    data = cupy.empty(floats, dtype=cupy.float32)
    module.get_function("fill")((-(-floats // 256),), (256,), (data, cupy.int64(floats)))
    function, arguments = module.get_function(kernel), (data, cupy.int64(amount))

    def launch() -> None:
        function((blocks,), (256,), arguments)

    launch()
    cupy.cuda.runtime.deviceSynchronize()
    return launch


def by_triton(launch: Launch) -> tuple[float, float]:
    began = time.perf_counter()
    return do_bench(launch, return_mode="median") * 1000, time.perf_counter() - began


def by_cupti(launch: Launch, kernel: str) -> float:
    with profile(activities=[ProfilerActivity.CUDA]) as trace:
        for _ in range(LAUNCHES):
            launch()
        cupy.cuda.runtime.deviceSynchronize()
    times = [event.device_time for event in trace.events() if event.name == kernel]
    return float(statistics.median(times))


def main(study: str) -> None:
    ours = [by_rocspec(study, *case) for case in CASES]
    module = cupy.RawModule(code=Path(__file__).with_name("kernels.hip").read_text())
    launches = [
        launcher(module, *case, it["blocks"], it["floats"])
        for case, it in zip(CASES, ours, strict=True)
    ]
    # The first call loads PyTorch's own kernels, which is not do_bench's cost.
    by_triton(launches[0])
    # Before CUPTI is attached, since it slows launches for the rest of the process.
    tritons = [by_triton(launch) for launch in launches]
    print("| kernel | CUPTI, us | default | plain events | `do_bench` | method |")
    print("|---|---|---|---|---|---|")
    for (kernel, amount), result, launch, triton in zip(
        CASES, ours, launches, tritons, strict=True
    ):
        truth = by_cupti(launch, kernel)
        timings = [(it["result"]["median_us"], it["seconds"]) for it in result["timings"]]
        cells = [
            f"{time_us:.2f} ({time_us / truth - 1:+.2%}) in {seconds:.2f} s"
            for time_us, seconds in [*timings, triton]
        ]
        default = result["timings"][0]["result"]
        method = default["method"] + (f" of {default['batch']}" if default["batch"] else "")
        print(f"| {kernel} {amount} | {truth:.2f} | {' | '.join(cells)} | {method} |")
    print(*(json.dumps(default[key]) for key in ("device", "clocks", "versions")))


if __name__ == "__main__":
    main(sys.argv[1])
