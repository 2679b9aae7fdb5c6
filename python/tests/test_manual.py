"""Runs the examples of docs/python.md, which together are one file of tests."""

import os
import re
import subprocess
import sys


def test_the_examples_pass(repository, tmp_path):
    page = (repository / "docs/python.md").read_text()
    code = "\n".join(re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE))
    (tmp_path / "test_page.py").write_text(code)
    (tmp_path / "bin").symlink_to(repository / "bin")
    finished = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-W",
            "error::rocspec.SimulatedTimeWarning",
            "test_page.py",
        ],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(repository / "python")},
        capture_output=True,
        text=True,
    )
    assert finished.returncode == 0, finished.stdout + finished.stderr
