"""Traces a program with the wheel's package, which must find the wheel's command by itself."""

import sys
from pathlib import Path

import rocspec

assert rocspec.executable() == Path(sys.executable).with_name("rocspec")
run = rocspec.trace([sys.executable, "marks.py"])
assert [marker.name for marker in run.markers] == ["outer", "inner"]
