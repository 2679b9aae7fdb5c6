"""The tests of the package `rocspec` use the command that it finds, on the software GPU."""

from pathlib import Path

import pytest
import rocspec

# The command's own tests run this one, under `rocspec run` and `rocspec trace`.
collect_ignore = ["test_roctx.py"]


@pytest.fixture(scope="session", autouse=True)
def software_gpu():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROCSPEC_BACKEND", "sim")
        patch.setenv("ROCSPEC_EXECUTABLE", str(rocspec.executable()))
        yield


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def program(repository, tmp_path_factory):
    output = tmp_path_factory.mktemp("build") / "my saxpy"
    return rocspec.build([repository / "bin/hip/saxpy.hip"], output)


@pytest.fixture(scope="session")
def saxpy(program):
    """Three launches over 1024 floats, with every kind but counters."""
    kinds = ["marker", "kernel", "copy", "alloc", "hip", "hsa", "omp"]
    return rocspec.trace([program, 1024, 3], kinds=kinds)
