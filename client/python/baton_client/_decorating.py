"""Makes a function hold a lock while it runs, and refuses one whose body would run after the release."""

import asyncio
import functools
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from types import AsyncGeneratorType, GeneratorType, TracebackType
from typing import Any, Protocol


class Guard(Protocol):
    def __enter__(self) -> object:
        ...

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        ...

    async def __aenter__(self) -> object:
        ...

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        ...


def decorate(lock: Guard, function: Callable[..., Any]) -> Callable[..., Any]:
    if _makes_generators(function):
        raise _generator_error(function)

    async def locked_coroutine(*arguments: Any, **keywords: Any) -> Any:
        async with lock:
            return _checked(function, await function(*arguments, **keywords))

    def locked_function(*arguments: Any, **keywords: Any) -> Any:
        with lock:
            result = function(*arguments, **keywords)
            if inspect.iscoroutine(result):
                result.close()
                raise _coroutine_error()
            return _checked(function, result)

    locked = locked_coroutine if inspect.iscoroutinefunction(function) else locked_function
    return functools.wraps(function)(locked)


def _checked(function: Callable[..., Any], result: object) -> object:
    """Only the result tells a wrapper that runs its generator from one that hands it on.

    A function that wraps none may return a generator: its own body has run by then.
    """
    if _has_work_left(result) and any(map(_makes_generators, _layers(function))):
        raise _generator_error(function)
    if isinstance(result, asyncio.Future) and not result.done() and not inspect.iscoroutinefunction(function):
        if inspect.iscoroutinefunction(inspect.unwrap(function)):
            result.cancel()
            raise _coroutine_error()
    return result


def _makes_generators(function: object) -> bool:
    return inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function)


def _attributes(thing: object) -> list[Any]:
    """It runs none of the object's own code, which could load a lazy value."""
    try:
        return list(object.__getattribute__(thing, "__dict__").values())
    except AttributeError:
        return []


def _has_work_left(result: Any) -> bool:
    """Whether it is a generator, or could be drawing on one as map() and a @contextmanager's result do."""
    if type(result) in (map, filter, zip, enumerate) or type(result).__module__ == "itertools":
        return True
    return any(
        (thing.gi_frame if isinstance(thing, GeneratorType) else thing.ag_frame) is not None
        for thing in (result, *_attributes(result)) if type(thing) in (GeneratorType, AsyncGeneratorType)
    )


def _layers(function: object) -> Iterator[object]:
    """The function and all that it may wrap, whether or not its decorators use functools.wraps."""
    seen: dict[int, object] = {}
    pending = [function]
    while pending:
        layer = pending.pop()
        if id(layer) in seen or not callable(layer) or isinstance(layer, type):
            continue
        seen[id(layer)] = layer
        yield layer
        if isinstance(layer, functools.partial):
            pending.append(layer.func)
        elif inspect.ismethod(layer):
            pending.append(layer.__func__)
        elif hasattr(layer, "__wrapped__"):
            pending.append(layer.__wrapped__)
        elif inspect.isfunction(layer):
            for cell in layer.__closure__ or ():
                with suppress(ValueError):  # The variable has no value.
                    pending.append(cell.cell_contents)
        elif inspect.isfunction(call := type(layer).__call__):
            pending += [call, *_attributes(layer)]


def _generator_error(function: object) -> TypeError:
    return TypeError(
        f"{getattr(function, '__qualname__', type(function).__name__)} is or wraps a generator, whose body "
        "would run after the lock's release: remove this decorator, and write `with client.lock(...):` "
        "inside the generator"
    )


def _coroutine_error() -> TypeError:
    return TypeError("the coroutine would run without the lock: decorate the `async def` itself")
