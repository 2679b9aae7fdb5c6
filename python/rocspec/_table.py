"""Lists of rows that know their columns, and turn into pandas frames."""

from __future__ import annotations

import fnmatch
import typing
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from rocspec._errors import Error, warn_of_simulated_time
from rocspec._rows import Kernel, Row, Time

if TYPE_CHECKING:
    import pandas

R = TypeVar("R", bound=Row)

# The types that can lack a value. With NumPy's, one gap would round a column's integers to floats.
DTYPES: dict[type, str] = {int: "Int64", float: "Float64", bool: "boolean", str: "string"}


class Table(list[dict[str, Any]]):
    """The result of a query: a dictionary for each row."""

    def __init__(
        self, rows: Iterable[dict[str, Any]], columns: Sequence[str], *, simulated: bool
    ) -> None:
        super().__init__(rows)
        self.columns = tuple(columns)
        self.simulated = simulated

    def to_pandas(self) -> pandas.DataFrame:
        """A frame, whose `attrs["simulated"]` tells whether the trace is."""

        def dtype(column: str) -> str:
            found = {type(row[column]) for row in self} - {type(None)}
            return DTYPES[found.pop()] if len(found) == 1 else "object"

        return _frame(self, {column: dtype(column) for column in self.columns}, self.simulated)


class Rows(list[R]):
    """Rows of one kind, in launch order."""

    def __init__(
        self, rows: Iterable[R], kind: type[R], columns: Sequence[str], *, simulated: bool
    ) -> None:
        super().__init__(rows)
        self._kind = kind
        self.columns = tuple(columns)
        self.simulated = simulated

    def named(self, glob: str) -> Rows[R]:
        """The rows that a manifest's selector would pick: only `*` and `?` are special."""
        pattern = glob.replace("[", "[[]")

        def fits(row: R) -> bool:
            names = [row.name, row.short_name] if isinstance(row, Kernel) else [row.name]
            return any(fnmatch.fnmatchcase(name, pattern) for name in names)

        return self._with(filter(fits, self))

    def copy(self) -> Rows[R]:
        """Another list of the same rows."""
        return self._with(self)

    def to_pandas(self, *columns: str) -> pandas.DataFrame:
        """A frame of these columns, or of all. Its `attrs["simulated"]` tells whether they are."""
        columns = columns or self.columns
        if unknown := [column for column in columns if column not in self.columns]:
            known = ", ".join(self.columns)
            raise Error(f"a `{self._kind.kind}` has no `{unknown[0]}`; its fields are {known}")
        is_time = (isinstance(getattr(self._kind, column, None), Time) for column in columns)
        if self.simulated and any(is_time):
            warn_of_simulated_time()
        types = field_types(self._kind)
        dtypes = {column: DTYPES.get(types.get(column, object), "object") for column in columns}
        return _frame([vars(row) for row in self], dtypes, self.simulated)

    def _with(self, rows: Iterable[R]) -> Rows[R]:
        return Rows(rows, self._kind, self.columns, simulated=self.simulated)


def field_types(kind: type[Row]) -> dict[str, type]:
    """The type of each field, where it has a value."""

    def bare(hint: type) -> type:
        inner = typing.get_args(hint)
        return bare(inner[0]) if inner else hint

    hints = typing.get_type_hints(kind)
    return {name: bare(hint) for name, hint in hints.items() if name != "kind"}


def _frame(
    rows: Sequence[Mapping[str, Any]], dtypes: Mapping[str, str], simulated: bool
) -> pandas.DataFrame:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("`to_pandas` needs pandas: pip install pandas") from error
    columns = {
        name: pandas.Series([row[name] for row in rows], dtype=dtype)
        for name, dtype in dtypes.items()
    }
    frame: pandas.DataFrame = pandas.DataFrame(columns)
    frame.attrs["simulated"] = simulated
    return frame
