"""Makes a decorator of a context manager that can be entered many times at once."""

import functools
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import ParamSpec, TypeVar

_P = ParamSpec("_P")
_R = TypeVar("_R")


def decorate(
    context: "AbstractContextManager[object, None]", func: Callable[_P, _R]
) -> Callable[_P, _R]:
    """Return `func`, changed to run inside `context`."""

    @functools.wraps(func)
    def wrapper(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        with context:
            return func(*args, **kwargs)

    return wrapper
