"""A class for each kind of traced row. A test holds their fields to the command's."""

from collections.abc import Iterable
from typing import ClassVar, Generic, NoReturn, TypeVar, cast

from rocspec._errors import warn_of_simulated_time

T = TypeVar("T")


class Time(Generic[T]):
    """A field in nanoseconds, which warns when it is read from a simulated row."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, row: "Row | None", owner: type) -> T:
        if row is None:
            return cast(T, self)
        if row._simulated:
            warn_of_simulated_time()
        return cast(T, vars(row)[self._name])

    # Without this, Python would find the row's own value first and never call `__get__`.
    def __set__(self, row: "Row", value: T) -> NoReturn:
        raise AttributeError(f"`{self._name}` cannot be set")


class Row:
    """What every row has. A field that the trace does not know is `None`.

    `vars(row)` gives all fields as a dictionary.
    """

    __slots__ = ("__dict__", "_simulated")

    kind: ClassVar[str]

    name: str
    id: int
    process: int | None
    rank: int | None
    thread: int | None
    start: Time[int] = Time()
    end: Time[int | None] = Time()
    duration: Time[int | None] = Time()
    closed: bool
    parent: int | None
    internal: bool

    def __init__(self, fields: Iterable[tuple[str, object]], *, simulated: bool) -> None:
        vars(self).update(fields)
        self._simulated = simulated

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash(self.id)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"


class Marker(Row):
    """A ROCTx mark or range, named by its text."""

    kind = "marker"

    type: str | None
    depth: int | None


class _Launched(Row):
    launch: Time[int | None] = Time()
    call: int | None
    device: int | None
    stream: int | None


class _Dispatch(_Launched):
    short_name: str
    queue: int | None
    iteration: int
    grid_x: int | None
    grid_y: int | None
    grid_z: int | None
    workgroup_x: int | None
    workgroup_y: int | None
    workgroup_z: int | None
    lds: int | None
    scratch: int | None
    vgprs: int | None
    sgprs: int | None


class Kernel(_Dispatch):
    """A launch of a kernel. `short_name` lacks the return type and the parameters."""

    kind = "kernel"


class Counter(_Dispatch):
    """The value of one counter for one launch. `short_name` is the kernel's."""

    kind = "counter"

    kernel: str
    value: float


class Copy(_Launched):
    """A memory copy, named by its direction."""

    kind = "copy"

    bytes: int | None


class Alloc(Row):
    """An allocation or a release, named by what it did."""

    kind = "alloc"

    device: int | None
    bytes: int | None
    address: int | None


class HipCall(Row):
    """A call of the HIP API. It is `blocking` if it may wait for the GPU."""

    kind = "hip"

    blocking: bool


class HsaCall(Row):
    """A call of the HSA API."""

    kind = "hsa"


class OmpEvent(Row):
    """A region or an event of OpenMP, named after OMPT's callback."""

    kind = "omp"

    type: str | None
    bytes: int | None
