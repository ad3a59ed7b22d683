"""Waiting for the C++ client's jobs, by blocking or on an event loop.

Each operation is written once, as a coroutine that is given the kind of Call to make. With BlockingCall it
never suspends, and block() runs it without a loop.
"""

import asyncio
import itertools
import os
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from . import _greenlets, _log, _native

T = TypeVar("T")
Start = Callable[[_native.Job], None]

# A signal that another thread takes, or that comes just before the poll, does not end the poll.
SIGNAL_CHECK_SECONDS = 0.1
LONGEST_POLL_SECONDS = 3600.0


class Call(ABC):
    job: _native.Job

    @abstractmethod
    async def finish(self, timeout: float | None = None) -> None:
        """Returns once the job is done, or after the timeout."""


class BlockingCall(Call):
    def __init__(self) -> None:
        self.job = _native.Job(None, 0)

    async def finish(self, timeout: float | None = None) -> None:
        _log.listen()  # While the broker works.
        descriptor = self.job.descriptor_to_await()
        if descriptor < 0:
            return
        # Most answers come within the first step, so that one spends nothing on clocks.
        if timeout is None:
            _greenlets.wait_until_readable(descriptor, SIGNAL_CHECK_SECONDS)
            if self.job.look():
                return
        # Not current_thread(), which leaks an object for each thread that `threading` did not start.
        handles_signals = threading.get_native_id() == os.getpid()
        step = SIGNAL_CHECK_SECONDS if handles_signals else LONGEST_POLL_SECONDS
        deadline = float("inf") if timeout is None else time.monotonic() + timeout
        while not self.job.look() and (left := deadline - time.monotonic()) > 0:
            _greenlets.wait_until_readable(descriptor, min(step, left))


class Dispatcher:
    """Wakes one event loop's tasks through one descriptor. The loop owns it."""

    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self.mailbox = _native.Mailbox()
        self.numbers = itertools.count()
        self.waiting: dict[int, asyncio.Future[None]] = {}
        loop.add_reader(self.mailbox.fileno(), self._deliver)

    def wake(self, number: int) -> None:
        future = self.waiting.get(number)
        if future is not None and not future.done():
            future.set_result(None)

    def _deliver(self) -> None:
        for number in self.mailbox.take():
            self.wake(number)


# By the loop's id, which cannot be used again while its dispatcher keeps it alive.
_dispatchers: WeakValueDictionary[int, Dispatcher] = WeakValueDictionary()
os.register_at_fork(after_in_child=_dispatchers.clear)


class LoopCall(Call):
    def __init__(self) -> None:
        loop = asyncio.get_running_loop()
        self._dispatcher = _dispatchers.get(id(loop)) or _dispatchers.setdefault(id(loop), Dispatcher(loop))
        self._number = next(self._dispatcher.numbers)
        self.job = _native.Job(self._dispatcher.mailbox, self._number)

    async def finish(self, timeout: float | None = None) -> None:
        _log.listen()
        if self.job.done():
            return
        dispatcher, loop = self._dispatcher, self._dispatcher.loop
        future = dispatcher.waiting[self._number] = loop.create_future()
        timer = None if timeout is None else loop.call_later(timeout, dispatcher.wake, self._number)
        try:
            await future
        finally:
            del dispatcher.waiting[self._number]
            if timer is not None:
                timer.cancel()


def block(operation: Coroutine[Any, Any, T]) -> T:
    try:
        operation.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    raise AssertionError("a blocking call was suspended")


async def complete(call: Call, start: Start) -> Any:
    """Starts the job and returns its result. If this is interrupted, the job goes on unheard."""
    try:
        start(call.job)
        await call.finish()
        return call.job.take()
    finally:
        call.job.abandon()


def ask(start: Start) -> Any:
    return block(complete(BlockingCall(), start))


async def see_through(
    call: Call, start: Start, unless: tuple[type[BaseException], ...] = (GeneratorExit,)
) -> None:
    """For a wait. If this is interrupted, it cancels the job and lets it end before passing that on.

    The caller must take the result if it matters, and abandon the job.
    """
    start(call.job)
    try:
        await call.finish()
    except unless:
        raise
    except BaseException:
        call.job.cancel()
        await call.finish()
        raise
