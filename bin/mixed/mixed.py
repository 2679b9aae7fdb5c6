"""Python, Rust and HIP in one process.

The range `python compute` holds `rust repeat`, which holds three `c double` ranges with a
`double_values` kernel each. Then Python pauses, so that `c increment` and its kernel
`increment_values` run unrecorded, and resumes for the mark `python resumed`.
"""

import argparse
import ctypes
import sys
from pathlib import Path

import roctx
from roctx.context_decorators import RoctxRange

COUNT = 1000
DOUBLINGS = 3


def check(status: int) -> None:
    if status != 0:
        sys.exit(f"FAIL: HIP error {status}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hip_library", type=Path, help="kernels.hip, built with -shared -fPIC")
    parser.add_argument("rust_library", type=Path, help="the package mixed-workload, built")
    options = parser.parse_args()
    hip = ctypes.CDLL(str(options.hip_library.resolve()))
    rust = ctypes.CDLL(str(options.rust_library.resolve()))

    values = (ctypes.c_int * COUNT)(*range(COUNT))
    check(hip.upload(values, COUNT))
    with RoctxRange("python compute"):
        check(rust.repeat(hip.double_all, DOUBLINGS))

    roctx.profilerPause()
    check(hip.increment_all())
    roctx.profilerResume()
    roctx.mark("python resumed")

    check(hip.download(values))
    wrong = sum(value != (index << DOUBLINGS) + 1 for index, value in enumerate(values))
    print(f"FAIL: {wrong} of {COUNT} values are wrong" if wrong else "PASS")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
