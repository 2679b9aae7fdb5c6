"""Makes a decorator of a context manager that can be entered many times at once."""

import functools
import inspect
import sys
from collections.abc import AsyncGenerator, Callable, Generator
from contextlib import AbstractContextManager
from typing import Any, ParamSpec, TypeVar, cast

_P = ParamSpec("_P")
_R = TypeVar("_R")
_Context = AbstractContextManager[object]
_Function = Callable[..., Any]


def decorate(context: _Context, func: Callable[_P, _R]) -> Callable[_P, _R]:
    """Return `func`, changed to do its work inside `context`, and still of the same kind."""
    if inspect.iscoroutinefunction(func):
        wrapper = _around_coroutine(context, func)
    elif inspect.isasyncgenfunction(func):
        wrapper = _around_async_steps(context, func)
    elif inspect.isgeneratorfunction(func):
        wrapper = _around_steps(context, func)
    else:
        wrapper = _around_call(context, func)
    return cast("Callable[_P, _R]", functools.wraps(func)(wrapper))


def _around_call(context: _Context, func: _Function) -> _Function:
    def wrapper(*args: object, **kwargs: object) -> object:
        with context:
            return func(*args, **kwargs)

    return wrapper


def _around_coroutine(context: _Context, func: _Function) -> _Function:
    async def wrapper(*args: object, **kwargs: object) -> object:
        with context:
            return await func(*args, **kwargs)

    return wrapper


def _around_steps(context: _Context, func: _Function) -> _Function:
    # A plain function, so that each step nests in the ranges of whoever asks for it.
    step = _around_call(context, lambda resume, *given: resume(*given))

    def wrapper(*args: object, **kwargs: object) -> Generator[object, object, object]:
        generator = func(*args, **kwargs)
        resume, given = generator.send, cast("object", None)
        while True:
            try:
                item = step(resume, given)
            except StopIteration as stop:
                return stop.value
            try:
                resume, given = generator.send, (yield item)
            except GeneratorExit:
                step(generator.close)
                raise
            except BaseException as error:
                resume, given = generator.throw, error

    return wrapper


def _around_async_steps(context: _Context, func: _Function) -> _Function:
    async def wrapper(*args: object, **kwargs: object) -> AsyncGenerator[object, object]:
        generator = func(*args, **kwargs)
        # Its first step would show it to the event loop, which would then close it beside this one.
        hooks = sys.get_asyncgen_hooks()
        sys.set_asyncgen_hooks(firstiter=None, finalizer=lambda _: None)
        step = generator.asend(None)
        sys.set_asyncgen_hooks(*hooks)
        while True:
            try:
                with context:
                    item = await step
            except StopAsyncIteration:
                return
            try:
                step = generator.asend((yield item))
            except GeneratorExit:
                with context:
                    await generator.aclose()
                raise
            except BaseException as error:
                step = generator.athrow(error)

    return wrapper
