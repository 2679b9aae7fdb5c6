"""A stored trace, read through `rocspec query`."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from rocspec import _command
from rocspec._command import StrPath
from rocspec._errors import Error, TraceWarning, warn, warn_of_simulated_time
from rocspec._rows import Alloc, Copy, Counter, HipCall, HsaCall, Kernel, Marker, OmpEvent
from rocspec._sql import Parameter, bind
from rocspec._table import R, Rows, Table, field_types

SCHEMA = 1
WARNING = re.compile(r"^(?:rocspec: )?warning: (.*)", re.MULTILINE)
UNTRACED = re.compile(r"`(\w+)` is empty, and may not have been traced")
SIMULATED = "these times are simulated"


class _Answer(NamedTuple):
    simulated: bool
    lost: int
    columns: list[str]
    rows: list[list[Any]]
    reads_simulated_time: bool


class Trace:
    """The rows of a trace. Each kind is read when it is first asked for."""

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).absolute()
        self._kinds: dict[str, Rows[Any]] = {}
        self._first_answer: _Answer | None = None

    def __repr__(self) -> str:
        return f"<rocspec.{type(self).__name__} in {self.path}>"

    @property
    def simulated(self) -> bool:
        """Whether it comes from the software GPU, whose times say nothing about a card."""
        return self._any_answer().simulated

    @property
    def lost(self) -> int:
        """How many records are known to be missing."""
        return self._any_answer().lost

    @property
    def markers(self) -> Rows[Marker]:
        """ROCTx marks and ranges."""
        return self._rows(Marker)

    @property
    def kernels(self) -> Rows[Kernel]:
        """Launches of kernels."""
        return self._rows(Kernel)

    @property
    def copies(self) -> Rows[Copy]:
        """Memory copies."""
        return self._rows(Copy)

    @property
    def allocations(self) -> Rows[Alloc]:
        """Allocations and releases."""
        return self._rows(Alloc)

    @property
    def hip_calls(self) -> Rows[HipCall]:
        """Calls of the HIP API."""
        return self._rows(HipCall)

    @property
    def hsa_calls(self) -> Rows[HsaCall]:
        """Calls of the HSA API."""
        return self._rows(HsaCall)

    @property
    def omp_events(self) -> Rows[OmpEvent]:
        """OpenMP's regions and events."""
        return self._rows(OmpEvent)

    @property
    def counters(self) -> Rows[Counter]:
        """A row for each counter and launch."""
        return self._rows(Counter)

    def sql(
        self,
        query: str,
        parameters: dict[str, Parameter] | None = None,
        *,
        time_limit: int | None = None,
    ) -> Table:
        """Run one SQLite `SELECT`, in which each `:word` stands for its value in `parameters`."""
        answer = self._ask(bind(query, parameters or {}), time_limit)
        columns = answer.columns
        if twice := [column for column in columns if columns.count(column) > 1]:
            raise Error(f"the query gives two columns named `{twice[0]}`: rename one with AS")
        if answer.reads_simulated_time:
            warn_of_simulated_time()
        rows = (dict(zip(columns, row, strict=True)) for row in answer.rows)
        return Table(rows, columns, simulated=answer.simulated)

    def _rows(self, kind: type[R]) -> Rows[R]:
        if kind.kind not in self._kinds:
            answer = self._ask(f'SELECT * FROM "{kind.kind}" ORDER BY id')
            columns, simulated = answer.columns, answer.simulated
            # SQLite has no truth values.
            types = field_types(kind)
            truths = [at for at, name in enumerate(columns) if types.get(name) is bool]
            for row in answer.rows:
                for at in truths:
                    row[at] = None if row[at] is None else bool(row[at])
            rows = (kind(zip(columns, r, strict=True), simulated=simulated) for r in answer.rows)
            self._kinds[kind.kind] = Rows(rows, kind, columns, simulated=simulated)
        return self._kinds[kind.kind].copy()

    def _any_answer(self) -> _Answer:
        return self._first_answer or self._ask("SELECT 1")

    def _ask(self, query: str, time_limit: int | None = None) -> _Answer:
        limit = _command.options(**{"time-limit": time_limit})
        finished = _command.succeed(["query", "--format=json", *limit, "--", self.path, query])
        body = json.loads(finished.stdout)
        if body["schema"] != SCHEMA:
            raise Error(
                f"{finished.args[0]} answers in schema {body['schema']}, and this package reads "
                f"{SCHEMA}: install the two from the same version"
            )
        warnings = WARNING.findall(finished.stderr)
        for warning in warnings:
            if untraced := UNTRACED.fullmatch(warning):
                self._untraced(untraced[1], warning)
            elif not warning.startswith(SIMULATED) and self._first_answer is None:
                warn(TraceWarning(warning))
        reads_time = any(warning.startswith(SIMULATED) for warning in warnings)
        answer = _Answer(body["simulated"], body["lost"], body["columns"], body["rows"], reads_time)
        self._first_answer = self._first_answer or answer._replace(rows=[])
        return answer

    def _untraced(self, kind: str, warning: str) -> None:
        # In rocprofv3's files, a kind that was not traced looks like one that had no records.
        warn(TraceWarning(warning))


def open_trace(path: StrPath) -> Trace:
    """Open a trace, ours or rocprofv3's: a file, a folder, or the start of some files' names."""
    trace = Trace(path)
    # A wrong path should fail here, and not where the rows are first used.
    trace._any_answer()
    return trace
