"""Integrates 4 / (1 + x * x) from 0 to 1 on several threads, which gives pi.

Inside `integrate`, each thread has one `worker` range with eight `slice` ranges in it.
"""

import argparse
import math
import sys
import threading

import roctx
from roctx.context_decorators import RoctxRange

SLICES_PER_THREAD = 8
STEPS_PER_SLICE = 500


class Integral:
    """The midpoint rule, with the slices dealt out to `threads` workers."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self.areas = [0.0] * (threads * SLICES_PER_THREAD)
        # Has all the workers' ranges open at one time.
        self.all_started = threading.Barrier(threads)

    @RoctxRange("slice")
    def area(self, index: int) -> float:
        width = 1 / (len(self.areas) * STEPS_PER_SLICE)
        steps = range(index * STEPS_PER_SLICE, (index + 1) * STEPS_PER_SLICE)
        return width * math.fsum(4 / (1 + ((step + 0.5) * width) ** 2) for step in steps)

    @RoctxRange("worker")
    def work(self, worker: int) -> None:
        roctx.nameOsThread(f"worker {worker}")
        self.all_started.wait()
        for index in range(worker, len(self.areas), self.threads):
            self.areas[index] = self.area(index)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-t", "--threads", type=int, default=4)
    threads = parser.parse_args().threads
    if threads < 1:
        parser.error("there must be at least 1 thread")

    integral = Integral(threads)
    workers = [threading.Thread(target=integral.work, args=(n,)) for n in range(threads)]
    with RoctxRange("integrate"):
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join()

    total = math.fsum(integral.areas)
    passed = math.isclose(total, math.pi, abs_tol=1e-7)
    print(f"{'PASS' if passed else 'FAIL'}: {total:.7f}")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
