"""Starts other processes in several ways, between the marks `before` and `after`."""

import argparse
import os
import pty
import signal
import subprocess
import sys
from collections.abc import Callable

import roctx
from roctx.context_decorators import RoctxRange

CHILD = [sys.executable, "-c", "import roctx; roctx.mark('child')"]


def fork(end_child: Callable[[], object], status: int) -> bool:
    with RoctxRange("forking"):
        child = os.fork()
        if child == 0:
            roctx.mark("child")
            end_child()
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == status


def spawn() -> bool:
    return subprocess.call(["sh", "-c", "ls / >/dev/null"]) == 0 and subprocess.call(CHILD) == 0


def ranks() -> bool:
    environments = [{**os.environ, "OMPI_COMM_WORLD_RANK": str(rank)} for rank in range(3)]
    children = [subprocess.Popen(CHILD, env=environment) for environment in environments]
    return all(child.wait() == 0 for child in children)


def replace() -> bool:
    program = "import roctx; roctx.mark('child'); roctx.mark('after'); print('PASS')"
    os.execv(sys.executable, [sys.executable, "-c", program])


WAYS: dict[str, Callable[[], bool]] = {
    "fork-exit": lambda: fork(lambda: sys.exit(0), 0),
    "fork-kill": lambda: fork(lambda: os.kill(os.getpid(), signal.SIGKILL), -signal.SIGKILL),
    "spawn": spawn,
    "terminal": lambda: pty.spawn(CHILD) == 0,
    "exec": replace,
    "ranks": ranks,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("way", choices=WAYS)
    way = WAYS[parser.parse_args().way]
    roctx.mark("before")
    passed = way()
    roctx.mark("after")
    print("PASS" if passed else "FAIL: a child did not end as it should")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
