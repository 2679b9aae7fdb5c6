"""Sets the time of each winner of a sweep beside CUPTI's, as a Markdown table.

Usage: python3 against_cupti.py ROCSPEC SWEEP.toml. It exits with 1 if two times are over 2% apart.
It needs an NVIDIA card, Python 3.11, PyTorch and CuPy.
"""

import importlib
import json
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy  # type: ignore[import-not-found]
from torch.profiler import ProfilerActivity, profile  # type: ignore[import-not-found]

LAUNCHES = 200
TYPES = {"f32": ("float", cupy.float32), "f64": ("double", cupy.float64)}

Table = dict[str, Any]


def launcher(folder: Path, problem: Table, solution: Table) -> Callable[[], None]:
    """Compiles the solution as a sweep does, and gives it inputs of the same kind."""
    m, n, k, batch = problem["m"], problem["n"], problem["k"], problem.get("batch", 1)
    element, scalar = TYPES[problem.get("type", "f32")]
    (rows, columns), (x, y) = solution["macro_tile"], solution["workgroup"]
    trans_a, trans_b = (int(letter == "T") for letter in problem.get("transposes", "NN"))
    defines = {"ELEMENT": element, "TRANS_A": trans_a, "TRANS_B": trans_b}
    defines |= {"MT0": rows, "MT1": columns, "WG0": x, "WG1": y, **solution.get("defines", {})}
    source = "".join(f"#define {name} {value}\n" for name, value in defines.items())
    kernel = cupy.RawKernel(source + (folder / solution["source"]).read_text(), "gemm")
    values = cupy.array([-4, -3, -2, -1, 1, 2, 3, 4], dtype=scalar)
    matrices = [cupy.random.choice(values, size * batch) for size in (m * n, m * k, k * n, m * n)]
    scales = scalar(problem.get("alpha", 1)), scalar(problem.get("beta", 0))
    arguments = (*matrices, *map(cupy.int32, (m, n, k)), *scales)
    return lambda: kernel((-(-m // rows), -(-n // columns), batch), (x, y), arguments)


def median_us(launch: Callable[[], None]) -> float:
    with profile(activities=[ProfilerActivity.CUDA]) as trace:
        for _ in range(LAUNCHES):
            launch()
        cupy.cuda.runtime.deviceSynchronize()
    return float(statistics.median(it.device_time for it in trace.events() if it.name == "gemm"))


def main(rocspec: str, path: Path) -> bool:
    command = [rocspec, "perf", str(path), "--backend=nvidia", "--format=json"]
    report = json.loads(subprocess.check_output(command))
    sweep = importlib.import_module("tomllib").loads(path.read_text())
    print("| problem | winner | sweep, us | CUPTI, us | difference |\n|---|---|---|---|---|")
    differences = []
    for listed, found in zip(sweep["problem"], report["problems"], strict=True):
        name = found["winner"]
        ours = next(it["time_us"] for it in found["results"] if it["solution"] == name)
        solution = next(it for it in sweep["solution"] if it["name"] == name)
        truth = median_us(launcher(path.parent, listed, solution))
        differences.append(ours / truth - 1)
        print(
            f"| {found['problem']} | {name} | {ours:.2f} | {truth:.2f} | {differences[-1]:+.2%} |"
        )
    return all(abs(difference) <= 0.02 for difference in differences)


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1], Path(sys.argv[2])))
