"""Following who holds a name."""

from contextlib import suppress

from . import _native
from ._arguments import Duration, optional_seconds
from ._calls import BlockingCall, Call, LoopCall, block, complete, see_through
from ._errors import Closed, Error, InvalidArgument
from ._info import HolderInfo, Row, holders_of


class Watch:
    """From Client.watch. It gives the holders when it is first read, and then those after each change.

    Read it with `for`, `async for` or next(), from one thread or task at a time.
    """

    def __init__(self, session: _native.Session, name: bytes) -> None:
        self._session = session
        self._name = name
        self._watch: _native.Watch | None = None
        self._unread: list[Row] | None = None  # Arrived just as its read was interrupted.
        self._reading: _native.Job | None = None
        self._closed = False

    def next(self, timeout: Duration | None = None) -> list[HolderInfo] | None:
        """An empty list means that the lock is free, and None that the timeout passed."""
        return block(self._next(BlockingCall, timeout))

    async def next_async(self, timeout: Duration | None = None) -> list[HolderInfo] | None:
        return await self._next(LoopCall, timeout)

    def close(self) -> None:
        """Ends a loop over it, from any thread or task. Dropping it closes it too."""
        self._closed = True
        self._watch = None
        if (job := self._reading) is not None:
            job.cancel()

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> "Watch":
        return self

    def __next__(self) -> list[HolderInfo]:
        if self._closed or (holders := self.next()) is None:
            raise StopIteration
        return holders

    def __aiter__(self) -> "Watch":
        return self

    async def __anext__(self) -> list[HolderInfo]:
        if self._closed or (holders := await self.next_async()) is None:
            raise StopAsyncIteration
        return holders

    async def _next(self, kind: type[Call], timeout: Duration | None) -> list[HolderInfo] | None:
        limit = optional_seconds(timeout, "timeout")
        if self._closed:
            raise Closed("the watch is closed: make a new one")
        if self._reading is not None:
            raise InvalidArgument("another thread or task is reading this watch: give each its own")
        call = kind()
        try:
            self._reading = call.job
            if self._unread is None:
                await self._read(kind, call, limit)
            rows, self._unread = self._unread, None
            return None if rows is None else holders_of(rows)
        finally:
            self._reading = None
            call.job.abandon()
            if self._closed:
                self._watch = None

    async def _read(self, kind: type[Call], call: Call, limit: float | None) -> None:
        session = self._session
        watch = self._watch or await complete(kind(), lambda job: session.watch(job, self._name))
        self._watch = watch
        if self._closed:
            return
        try:
            await see_through(call, lambda job: watch.next(job, limit))
        except BaseException:
            with suppress(Error):
                self._unread = call.job.take() if call.job.done() else None
            raise
        self._unread = call.job.take()
