"""ROCTx marks and ranges, shown by whichever profiler runs the program."""

from roctx import context_decorators
from roctx._native import (
    getThreadId,
    mark,
    nameHipDevice,
    nameOsThread,
    profilerPause,
    profilerResume,
    rangePop,
    rangePush,
    rangeStart,
    rangeStop,
    version_info,
)

__all__ = [
    "context_decorators",
    "getThreadId",
    "mark",
    "nameHipDevice",
    "nameOsThread",
    "profilerPause",
    "profilerResume",
    "rangePop",
    "rangePush",
    "rangeStart",
    "rangeStop",
    "version_info",
]
