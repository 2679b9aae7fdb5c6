"""Finding the command, and running programs under it."""

import os
import select
import signal
import sys
import sysconfig
from pathlib import Path

import pytest
import rocspec


def python(code, *arguments, **options):
    command = [sys.executable, "-c", f"import os, roctx, sys\n{code}", *arguments]
    return rocspec.trace(command, kinds=["marker"], **options)


def test_arguments_reach_the_program_as_they_are(tmp_path):
    words = ["two words", "$(echo x)", "; true", "*", "--help", "'", "%pid%", "é"]
    code = "for text in [*sys.argv[1:], os.environ['WORD'], os.getcwd()]: roctx.mark(text)"
    run = python(code, *words, env={"WORD": "set"}, cwd=tmp_path)
    assert [it.name for it in run.markers] == [*words, "set", str(tmp_path.resolve())]


def test_options_reach_the_command(tmp_path, repository):
    other = rocspec.build([repository / "bin/hip/saxpy.hip"], tmp_path / "a", arch="gfx1100")
    run = rocspec.trace([other, 256, 3], arch="gfx1100", flags=["--kernel-iteration-range", 2])
    assert len(run.kernels.named("saxpy")) == 1


def test_openmp(tmp_path, repository):
    source = repository / "bin/openmp/vector-scale.cpp"
    run = rocspec.trace([rocspec.build([source], tmp_path / "a", openmp=True)], kinds=["omp"])
    assert "transfer_to_device" in {it.type for it in run.omp_events}


def test_a_failure_raises_with_the_output_and_keeps_the_trace():
    code = "roctx.mark('before'); print('FAIL'); sys.exit('no luck')"
    with pytest.raises(rocspec.RunError, match=r"(?s)exited with 1\nFAIL\n.*no luck\n") as caught:
        python(code)
    assert [it.name for it in caught.value.run.markers] == ["before"]
    assert python(code, check=False).returncode == 1


def test_a_killed_program_leaves_an_open_range_and_a_warning():
    run = python("roctx.rangePush('open'); os.kill(os.getpid(), 9)", check=False)
    assert run.returncode == -signal.SIGKILL
    with pytest.warns(rocspec.TraceWarning, match="signal 9"):
        assert [it.closed for it in run.markers] == [False]


def test_a_timeout_ends_a_program_that_ignores_sigterm(tmp_path):
    code = "import signal, time; signal.signal(15, signal.SIG_IGN)\n"
    code += "print(os.getpid(), flush=True); time.sleep(60)"
    with pytest.raises(rocspec.Error, match="timeout of 3 s") as caught:
        python(code, timeout=3, env={"TMPDIR": tmp_path})
    [pid] = [line for line in str(caught.value).splitlines() if line.isdigit()]
    assert has_ended(int(pid))


def has_ended(pid):
    try:
        handle = os.pidfd_open(pid)
    except ProcessLookupError:
        return True
    with open(handle, "rb", buffering=0) as process:
        return bool(select.select([process], [], [], 20)[0])


def test_what_was_not_traced_is_never_an_empty_list():
    run = python("roctx.mark('a')")
    for read in (lambda: run.copies, lambda: run.sql("SELECT count(*) FROM copy")):
        with pytest.raises(rocspec.Error, match="`copy` rows were not traced"):
            read()
    with pytest.raises(rocspec.Error, match="recorded nothing"):
        _ = rocspec.trace(["true"]).kernels


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: rocspec.trace(["no-such-program"]), rocspec.RunError, "cannot run no-such"),
        (lambda: rocspec.trace(["true"], counters=["SQ_WAVS"]), rocspec.RunError, "SQ_WAVES"),
        (lambda: rocspec.trace(["true"], cwd="/no/folder"), rocspec.Error, "/no/folder"),
        (lambda: rocspec.trace(["true"], kinds=["kernels"]), ValueError, "marker, kernel"),
        (lambda: rocspec.trace("true && false"), TypeError, "must be a list"),
        (lambda: rocspec.build(["none.hip"], "a"), rocspec.CommandError, r"\n.*none\.hip"),
    ],
)
def test_a_mistake_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_files_go_with_the_run_unless_they_are_saved(tmp_path):
    run = python("roctx.mark('a')")
    folder, markers = run.path, run.markers
    run.save(tmp_path)
    with pytest.raises(rocspec.Error, match="not an empty folder"):
        run.save(tmp_path)
    del run
    assert not folder.exists()
    saved = rocspec.open_trace(tmp_path)
    assert saved.simulated and saved.markers == markers


def test_the_command_is_sought_in_order(tmp_path, monkeypatch):
    real = rocspec.executable()
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("ROCSPEC_EXECUTABLE")
    monkeypatch.setenv("PATH", str(tmp_path / "path"))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "venv/python"))
    monkeypatch.setattr(sysconfig, "get_path", lambda name: str(tmp_path / "scripts"))
    with pytest.raises(rocspec.Error, match="install it, or set ROCSPEC_EXECUTABLE"):
        rocspec.executable()
    for folder in ["path", "venv", "scripts", "named"]:
        Path(folder).mkdir()
        Path(folder, "rocspec").symlink_to(real)
        if folder == "named":
            monkeypatch.setenv("ROCSPEC_EXECUTABLE", "named/rocspec")
        assert rocspec.executable().parent.samefile(tmp_path / folder)
    monkeypatch.setenv("ROCSPEC_EXECUTABLE", "gone/rocspec")
    with pytest.raises(rocspec.Error, match="`gone/rocspec`"):
        rocspec.executable()
