"""Builds and traces programs."""

import os
import shutil
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import CompletedProcess
from typing import Literal

from rocspec import _command
from rocspec._command import StrPath, Word, listed, options
from rocspec._errors import CommandError, Error, describe
from rocspec._trace import Trace, _Answer

Kind = Literal["marker", "kernel", "copy", "alloc", "hip", "hsa", "omp"]
Backend = Literal["auto", "amd", "sim"]

FLAGS: dict[Kind, list[str]] = {
    "marker": ["--marker-trace"],
    "kernel": ["--kernel-trace"],
    "copy": ["--memory-copy-trace"],
    "alloc": ["--memory-allocation-trace", "--scratch-memory-trace"],
    "hip": ["--hip-trace"],
    "hsa": ["--hsa-trace"],
    "omp": ["--ompt-trace"],
}


class Run(Trace):
    """A program that has ended, and its trace, whose files go when this object does."""

    def __init__(self, folder: str, finished: CompletedProcess[str]) -> None:
        super().__init__(folder)
        weakref.finalize(self, _remove, folder, os.getpid())
        self._finished = finished
        self.returncode = finished.returncode
        self.stdout = finished.stdout
        self.stderr = finished.stderr

    def save(self, folder: StrPath) -> Path:
        """Keep the trace in a new or empty folder, for `open_trace` and the command."""
        folder = Path(folder)
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise Error(f"{folder} is not an empty folder, and two traces there would read as one")
        shutil.copytree(self.path, folder, dirs_exist_ok=True)
        return folder

    def _ask(self, query: str, time_limit: int | None = None) -> _Answer:
        # This cannot be told from a program that never loaded the profiler.
        if not any(path.is_file() for path in self.path.rglob("*")):
            raise Error(describe(self._finished, "recorded nothing"))
        return super()._ask(query, time_limit)

    def _untraced(self, kind: str, warning: str) -> None:
        # An empty list would let `assert not run.copies` pass.
        argument = "counters" if kind == "counter" else "kinds"
        raise Error(f"`{kind}` rows were not traced: ask for them in `{argument}`")


class RunError(CommandError):
    """A traced program failed, or could not be started. `run` has what was recorded."""

    run: Run


def trace(
    command: Sequence[Word],
    *,
    kinds: Sequence[Kind] = (),
    counters: Sequence[str] = (),
    arch: str | None = None,
    backend: Backend | None = None,
    gpus: int | None = None,
    flags: Sequence[Word] = (),
    env: Mapping[str, StrPath] | None = None,
    cwd: StrPath | None = None,
    timeout: float | None = None,
    check: bool = True,
) -> Run:
    """Run a program and its arguments under `rocspec trace`.

    With no `kinds` and no `counters`, all but HSA's calls is traced. With both, the program runs
    twice. `flags` are more flags of the command, and `env` adds to this process's variables.
    Unless `check` is false, a status other than 0 raises `RunError`.
    """
    words: list[Word] = [*options(arch=arch, backend=backend, gpus=gpus)]
    for kind in listed("kinds", kinds):
        if kind not in FLAGS:
            raise ValueError(f"`{kind}` is not one of the kinds {', '.join(FLAGS)}")
        words += FLAGS[kind]
    if listed("counters", counters):
        words += ["--pmc", *counters]
    words += ["--output-format=rocpd", *listed("flags", flags), "--", *listed("command", command)]

    folder = os.path.abspath(tempfile.mkdtemp(prefix="rocspec-trace-"))
    try:
        finished = _command.run(["trace", "-d", folder, *words], env=env, cwd=cwd, timeout=timeout)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    run = Run(folder, finished)
    if check and run.returncode != 0:
        error = RunError(finished)
        error.run = run
        raise error
    return run


def build(
    sources: Sequence[StrPath],
    output: StrPath,
    *,
    arch: str | None = None,
    backend: Backend | None = None,
    openmp: bool = False,
    flags: Sequence[Word] = (),
) -> Path:
    """Compile a program with `rocspec build`, and return its full path. `flags` are clang's."""
    program = Path(output).absolute()
    files = [Path(source).absolute() for source in listed("sources", sources)]
    words = options(output=program, arch=arch, backend=backend) + ["--openmp"] * openmp
    _command.succeed(["build", *words, *files, "--", *listed("flags", flags)])
    return program


def _remove(folder: str, owner: int) -> None:
    # A forked child that exits must leave its parent's trace.
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
