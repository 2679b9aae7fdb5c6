"""Sets each time of a sweep beside CUPTI's for the very same launches, as a Markdown table.

Usage: python3 same_launches.py ROCSPEC SWEEP.toml LIBRARY, which is built from cupti_log.cpp.
It exits with 1 if a winner's two times are over 2% apart.
"""

import json
import os
import re
import statistics
import subprocess
import sys


def main(rocspec: str, sweep: str, library: str) -> bool:
    command = [rocspec, "perf", sweep, "--backend=nvidia", "--format=json"]
    variables = {**os.environ, "CUDA_INJECTION64_PATH": os.path.abspath(library)}
    run = subprocess.run(command, env=variables, capture_output=True, text=True, check=True)
    trials = [
        (problem["problem"], result)
        for problem in json.loads(run.stdout)["problems"]
        for result in sorted(problem["results"], key=lambda it: it["index"])
    ]
    print("| problem | winner | sweep, us | CUPTI, us | difference |\n|---|---|---|---|---|")
    differences, holds = [], True
    for (problem, result), log in zip(trials, run.stderr.split("cupti-trial")[1:], strict=True):
        truth = statistics.median(map(float, re.findall(r"cupti-us (\S+)", log)))
        name, ours = result["solution"], result["time_us"]
        differences.append(ours / truth - 1)
        if result["winner"]:
            holds &= abs(differences[-1]) <= 0.02
            print(f"| {problem} | {name} | {ours:.2f} | {truth:.2f} | {differences[-1]:+.2%} |")
    print(f"\nAll {len(trials)} results: {min(differences):+.2%} to {max(differences):+.2%}")
    return holds


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
