"""Prints the seconds of one `with RoctxRange(...)`, and of an empty `with` on a Python class."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from roctx.context_decorators import RoctxRange

COUNT = 300_000


class Empty:
    def __init__(self, name: str) -> None:
        pass

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, value: object, traceback: object) -> None:
        pass


def seconds(context: Callable[[str], AbstractContextManager[object]]) -> float:
    start = time.perf_counter()
    for _ in range(COUNT):
        with context("a range"):
            pass
    return (time.perf_counter() - start) / COUNT


print(seconds(RoctxRange), seconds(Empty))
