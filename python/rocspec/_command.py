"""Finds the `rocspec` command and runs it, never through a shell."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO, TypeVar

from rocspec._errors import CommandError, Error, describe

StrPath = str | os.PathLike[str]
Word = StrPath | int | float
T = TypeVar("T")

VARIABLE = "ROCSPEC_EXECUTABLE"
GRACE_SECONDS = 2


def executable() -> Path:
    """The command: `$ROCSPEC_EXECUTABLE`, or else the one beside the interpreter, or on `PATH`."""
    if named := os.environ.get(VARIABLE):
        found = shutil.which(named)
        problem = f"{VARIABLE} is `{named}`, which is no program that can be run"
    else:
        # A wheel brings its own, and a virtual environment need not be activated.
        beside = [sysconfig.get_path("scripts"), os.path.dirname(sys.executable)]
        found = shutil.which("rocspec", path=os.pathsep.join([*beside, *os.get_exec_path()]))
        problem = (
            f"there is no `rocspec` command beside {sys.executable} or on PATH: "
            f"install it, or set {VARIABLE} to its path"
        )
    if found is None:
        raise Error(problem)
    return Path(found).absolute()


def listed(name: str, values: Sequence[T]) -> list[T]:
    """Refuse a lone string, which would be taken letter by letter."""
    if isinstance(values, str | bytes | os.PathLike):
        raise TypeError(f"`{name}` must be a list, such as [{values!r}]")
    return list(values)


def options(**values: Word | None) -> list[str]:
    """A flag for each value that is given."""
    return [f"--{name}={_text(value)}" for name, value in values.items() if value is not None]


def run(
    arguments: Sequence[Word],
    *,
    env: Mapping[str, StrPath] | None = None,
    cwd: StrPath | None = None,
    timeout: float | None = None,
) -> subprocess.CompletedProcess[str]:
    """Run the command to its end, whatever its status."""
    words = [_text(word) for word in (executable(), *arguments)]
    # Files, not pipes, so that a descendant that lives on cannot hold the caller up.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            process = subprocess.Popen(
                words,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                env={**os.environ, **(env or {})},
                cwd=cwd,
                start_new_session=timeout is not None,
            )
        except OSError as error:
            raise Error(f"cannot run {words[0]}: {error}") from error
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(timeout)
        finally:
            if is_late := process.poll() is None:
                _stop(process, has_own_group=timeout is not None)
        finished = subprocess.CompletedProcess(
            words, process.returncode, _read(stdout), _read(stderr)
        )
    if is_late:
        raise Error(describe(finished, f"was stopped at its timeout of {timeout} s"))
    return finished


def succeed(arguments: Sequence[Word]) -> subprocess.CompletedProcess[str]:
    """Run the command, and raise its own message if it fails."""
    finished = run(arguments)
    if finished.returncode != 0:
        raise CommandError(finished)
    return finished


def _stop(process: subprocess.Popen[bytes], *, has_own_group: bool) -> None:
    # The command hands SIGTERM on to the program, and then removes its log.
    process.terminate()
    with contextlib.suppress(subprocess.TimeoutExpired):
        process.wait(GRACE_SECONDS)
    if has_own_group:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


def _text(word: Word) -> str:
    return os.fsdecode(word) if isinstance(word, str | bytes | os.PathLike) else str(word)


def _read(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode(errors="replace")
