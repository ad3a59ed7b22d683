"""A lock as a decorator, above other decorators."""

import asyncio
import contextlib
import functools
import itertools

import pytest

from support import is_free


def body():
    pytest.fail("it ran")
    yield


async def async_body():
    pytest.fail("it ran")
    yield


def bare(function, then=lambda result: result):
    return lambda: then(function())


def wrapped(function, then=lambda result: result):
    return functools.wraps(function)(bare(function, then))


class Wrapper:
    def __init__(self, function):
        self.function = function

    def __call__(self):
        return self.function()


class Service:
    @contextlib.contextmanager
    def method(self):
        pytest.fail("it ran")
        yield

    def __call__(self):
        yield pytest.fail("it ran")


LATE = {
    "contextmanager": contextlib.contextmanager(body),
    "asynccontextmanager": contextlib.asynccontextmanager(async_body),
    "wraps": wrapped(body),
    "wraps, async": wrapped(async_body),
    "no wraps": bare(body),
    "three deep": wrapped(bare(contextlib.contextmanager(body))),
    "a class": Wrapper(body),
    "a method": Service().method,
    "a callable object": Service(),
    "partial": functools.partial(wrapped(body)),
    "an expression over it": wrapped(body, lambda items: (item for item in items)),
    "map": wrapped(body, lambda items: map(str, items)),
    "islice": wrapped(body, lambda items: itertools.islice(items, 2)),
}


@pytest.mark.parametrize("kind", LATE)
def test_a_generator_under_any_wrapper_is_refused(client, rival, kind):
    with pytest.raises(TypeError, match=r"write `with client.lock\(...\):` inside the generator"):
        client.lock("a")(LATE[kind])()
    assert is_free(rival, "a")


def test_a_wrapper_that_only_schedules_its_coroutine_is_refused(client):
    async def work():
        pytest.fail("it ran")

    async def main():
        with pytest.raises(TypeError, match="without the lock"):
            client.lock("a")(wrapped(work, asyncio.ensure_future))()
        await asyncio.sleep(0)

    asyncio.run(main())


def test_what_does_its_work_before_it_returns_is_allowed(client, rival):
    lock = client.lock("a")

    def observe():
        yield is_free(rival, "a")

    def snapshot():
        return (seen for seen in [is_free(rival, "a")])

    @contextlib.contextmanager
    def transaction():
        yield

    for function in (wrapped(observe, list), bare(observe, lambda items: iter(list(items))), snapshot,
                     transaction()(snapshot), wrapped(snapshot)):
        assert list(lock(function)()) == [False]
