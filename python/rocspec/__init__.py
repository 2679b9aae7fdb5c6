"""Traces a GPU program with the `rocspec` command, and gives its rows to pytest and pandas.

Rows have the fields that manifests select and assert on. The command does all the reading of
traces, so this package knows no format but that of `rocspec query --format json`.
"""

from rocspec._command import executable
from rocspec._errors import CommandError, Error, SimulatedTimeWarning, TraceWarning
from rocspec._rows import Alloc, Copy, Counter, HipCall, HsaCall, Kernel, Marker, OmpEvent, Row
from rocspec._run import Kind, Run, RunError, build, trace
from rocspec._table import Rows, Table
from rocspec._trace import Trace, open_trace

__all__ = [
    "Alloc",
    "CommandError",
    "Copy",
    "Counter",
    "Error",
    "HipCall",
    "HsaCall",
    "Kernel",
    "Kind",
    "Marker",
    "OmpEvent",
    "Row",
    "Rows",
    "Run",
    "RunError",
    "SimulatedTimeWarning",
    "Table",
    "Trace",
    "TraceWarning",
    "build",
    "executable",
    "open_trace",
    "trace",
]
