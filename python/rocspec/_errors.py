"""What the package raises and warns of."""

import inspect
import shlex
import warnings
from subprocess import CompletedProcess


class Error(Exception):
    """The base of the package's errors."""


class CommandError(Error):
    """The `rocspec` command failed. The message ends with what it wrote to standard error."""

    def __init__(self, finished: CompletedProcess[str]) -> None:
        super().__init__(finished)
        self.command: list[str] = finished.args
        self.returncode = finished.returncode
        self.stdout = finished.stdout
        self.stderr = finished.stderr

    def __str__(self) -> str:
        code = self.returncode
        ending = f"was ended by signal {-code}" if code < 0 else f"exited with {code}"
        return describe(self.args[0], ending)


class TraceWarning(UserWarning):
    """A trace may fall short of what happened."""


class SimulatedTimeWarning(UserWarning):
    """A time from the software GPU was read. It says nothing about a card."""


def describe(finished: CompletedProcess[str], ending: str) -> str:
    """The command, how it ended, and the last lines of what it wrote."""
    lines = [f"`{shlex.join(finished.args)}` {ending}"]
    for output in (finished.stdout, finished.stderr):
        lines += output.rstrip().splitlines()[-50:]
    return "\n".join(lines)


def warn(warning: Warning) -> None:
    """Warn at the user's line, since Python shows a warning only once for each line."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(warning, stacklevel=level)


def warn_of_simulated_time() -> None:
    warn(SimulatedTimeWarning("these times are simulated, and say nothing about a card"))
