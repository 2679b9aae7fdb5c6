"""Rows, queries and frames."""

import pickle
import subprocess
import sys

import pandas
import pytest
import rocspec
from rocspec._table import field_types

KINDS = [getattr(rocspec, name) for name in rocspec.__all__]
KINDS = [it for it in KINDS if isinstance(it, type) and rocspec.Row in it.__mro__[1:]]
# A float holds none of its odd neighbours.
LATE = 2**62 + 1


@pytest.fixture
def card(tmp_path):
    """A trace as rocprofv3 writes it, which is not simulated."""
    (tmp_path / "run_marker_api_trace.csv").write_text(
        "Domain,Function,Process_Id,Thread_Id,Correlation_Id,Start_Timestamp,End_Timestamp\n"
        f"MARKER_CORE_API,a[0],7,7,1,{LATE},{LATE + 10}\n"
        f"MARKER_CORE_API,a0,7,7,2,{LATE + 2},{LATE + 4}\n"
    )
    return rocspec.open_trace(tmp_path / "run")


@pytest.mark.filterwarnings("ignore::rocspec.TraceWarning")
@pytest.mark.parametrize("kind", KINDS)
def test_a_class_has_the_fields_of_its_kind(card, kind):
    assert set(field_types(kind)) == set(card.sql(f"SELECT * FROM {kind.kind}").columns)


def test_rows_say_what_the_program_did(saxpy):
    [compute] = saxpy.markers.named("compute")
    launches = saxpy.kernels.named("saxpy")
    assert [(it.iteration, it.grid_x, it.parent) for it in launches] == [
        (number, 1024, compute.id) for number in (1, 2, 3)
    ]
    assert [it.call for it in launches] == [it.id for it in saxpy.hip_calls.named("hipLaunchK*")]
    assert [it.bytes for it in saxpy.copies.named("HOST_TO_DEVICE")] == [4096, 4096]
    assert saxpy.allocations.named("ALLOCATE") and saxpy.hsa_calls.named("hsa_queue_create")
    assert saxpy.omp_events == []
    assert (saxpy.stdout, saxpy.returncode, saxpy.lost) == ("PASS\n", 0, 0)


def test_values_have_their_declared_types(saxpy):
    for row in [*saxpy.markers, *saxpy.kernels, *saxpy.copies, *saxpy.hip_calls]:
        for name, value in vars(row).items():
            assert value is None or type(value) is field_types(type(row))[name], (row, name)


def test_counters(program):
    run = rocspec.trace([program, 1024], counters=["SQ_WAVES", "SIM_GLOBAL_BYTES_*"])
    assert {it.name: it.value for it in run.counters} == {
        "SQ_WAVES": 1024 / 64,
        "SIM_GLOBAL_BYTES_READ": 8192,
        "SIM_GLOBAL_BYTES_WRITTEN": 4096,
    }
    assert run.counters.named("saxpy") == []


def test_only_star_and_question_mark_are_special(card):
    assert [it.name for it in card.markers.named("a[0]")] == ["a[0]"]
    assert [it.name for it in card.markers.named("a?")] == ["a0"]
    assert card.markers.named("A*") == card.markers.named("a") == []


def test_a_list_can_be_changed_and_pickled(card):
    card.markers.clear()
    assert len(card.markers) == 2
    assert pickle.loads(pickle.dumps(card.markers)) == card.markers


@pytest.mark.parametrize(
    "read",
    [
        lambda run: run.kernels[0].duration,
        lambda run: run.copies[0].launch,
        lambda run: run.kernels.to_pandas(),
        lambda run: run.sql("SELECT max(duration) FROM kernel"),
    ],
)
def test_reading_a_simulated_time_warns_at_the_callers_line(saxpy, read):
    assert saxpy.simulated
    with pytest.warns(rocspec.SimulatedTimeWarning) as caught:
        read(saxpy)
    assert [warning.filename for warning in caught] == [__file__]


def test_integers_are_exact(card):
    assert not card.simulated
    assert [(it.start, it.duration) for it in card.markers] == [(LATE, 10), (LATE + 2, 2)]
    assert card.markers.to_pandas()["end"].tolist() == [LATE + 10, LATE + 4]
    with_gap = card.sql("SELECT start FROM marker UNION ALL SELECT NULL").to_pandas()
    assert with_gap["start"].dropna().tolist() == [LATE, LATE + 2]
    mixed = card.sql("SELECT start FROM marker UNION ALL SELECT 0.5").to_pandas()
    assert mixed["start"].tolist() == [LATE, LATE + 2, 0.5]


def test_frames(saxpy):
    frame = saxpy.kernels.named("saxpy").to_pandas("short_name", "rank", "closed")
    assert frame.attrs == {"simulated": True}
    assert frame.iloc[0].tolist() == ["saxpy", pandas.NA, True]
    empty = saxpy.kernels.named("none").to_pandas("short_name", "rank", "closed")
    assert list(map(str, empty.dtypes)) == ["string", "Int64", "boolean"]
    with pytest.raises(rocspec.Error, match=r"no `gird_x`.*grid_x"):
        saxpy.kernels.to_pandas("gird_x")


def test_pandas_is_optional(card, repository):
    code = "import sys; sys.modules['pandas'] = None; import rocspec; "
    code += "rows = rocspec.open_trace(sys.argv[1]).markers; print(len(rows)); rows.to_pandas()"
    command = [sys.executable, "-c", code, card.path]
    finished = subprocess.run(command, cwd=repository / "python", capture_output=True, text=True)
    assert finished.stdout == "2\n"
    assert "pip install pandas" in finished.stderr


@pytest.mark.parametrize("value", ["it's", "' OR 1 --", ":v", "é\n\\", -(2**63), LATE, -0.1, None])
def test_a_parameter_stays_a_value(card, value):
    query = "-- it's :v\nSELECT :v AS v, ':v' AS \"q:v\" /* ' */, 0-:one AS m"
    assert card.sql(query, {"v": value, "one": -1}) == [{"v": value, "q:v": ":v", "m": 1}]


@pytest.mark.parametrize("value", [2**63, float("nan"), [1]])
def test_a_parameter_that_sqlite_would_change_is_refused(card, value):
    with pytest.raises(ValueError, match="`:v`"):
        card.sql("SELECT :v", {"v": value})


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT gird_x FROM kernel", "no such column: gird_x"),
        ("DELETE FROM kernel", "only reads"),
        ("SELECT :v", "`:v` has no value"),
        ("SELECT name, name FROM marker", "two columns named `name`"),
    ],
)
def test_a_wrong_query_says_why(card, query, message):
    with pytest.raises(rocspec.Error, match=message):
        card.sql(query)


def test_a_stored_trace_warns_of_a_kind_that_it_may_lack(card):
    with pytest.warns(rocspec.TraceWarning, match="`kernel` is empty"):
        assert card.kernels == []


def test_a_wrong_path_fails_at_once(tmp_path):
    with pytest.raises(rocspec.CommandError, match="holds no CSV"):
        rocspec.open_trace(tmp_path)
