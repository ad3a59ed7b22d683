"""Lock objects, which any number of threads, tasks and greenlets may acquire at once."""

import functools
import itertools
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Hashable
from types import TracebackType
from typing import Any, Generic, Protocol, TypeVar, cast

from . import _native
from ._arguments import Duration, NativeTerms, Terms, Text, decoded, encoded, longest_wait
from ._calls import BlockingCall, Call, LoopCall, block, see_through
from ._decorating import decorate
from ._errors import InvalidArgument, NotHeld, Timeout
from ._hold import Hold, HoldMethods, drop, release, release_after
from ._info import LockInfo
from ._log import logger
from ._owners import Caller, Entry, caller, recorded_among

Held = TypeVar("Held")
Function = TypeVar("Function", bound=Callable[..., Any])


class LockClient(Protocol):
    """What a lock object needs of its Client."""

    _session: _native.Session

    def inspect(self, name: Text) -> LockInfo:
        ...


def site_of_with() -> Hashable:
    """The frame that has the `with`. It pairs an exit with its entry even if another thread or task, or the
    garbage collector, resumes a generator.
    """
    frame = sys._getframe(1).f_back
    return frame and (id(frame), id(frame.f_code))


def remove(stacks: dict[Hashable, list[Entry]], key: Hashable, entry: Entry, keep_key: bool = False) -> None:
    stack = stacks.get(key, [])
    try:
        stack.remove(entry)
    except ValueError:
        pass
    if not stack and not keep_key:
        stacks.pop(key, None)


class Pins:
    """Keeps what acquire() took until it is released or lost, even if its Lock and Client are dropped."""

    def __init__(self) -> None:
        self._entries: set[Entry] = set()
        self._sweep_at = 0

    def add(self, entry: Entry) -> None:
        if len(self._entries) >= self._sweep_at:
            self._entries -= {old for old in list(self._entries) if all(hold.lost for hold in old.holds)}
            self._sweep_at = 2 * len(self._entries) + 64
        self._entries.add(entry)

    def discard(self, entry: Entry) -> None:
        self._entries.discard(entry)


_pins = Pins()


class BaseLock(ABC, Generic[Held]):
    # It has no mutex, which a fork or a signal handler could find locked. Each change is one atomic step.

    def __init__(
        self, client: LockClient, names: tuple[Text, ...], terms: Terms, timeout: float | None,
        owner: Text | None,
    ) -> None:
        self._client = client
        self._names = names
        self._encoded_names = [encoded(name, "a lock's name") for name in names]
        self._terms = terms
        self._timeout = timeout
        self._given_owner = owner
        owner_name = b"" if owner is None else encoded(owner, "owner")
        if owner_name and not terms.reentrant:
            raise InvalidArgument("a lock with reentrant=False has no owner: give only one of the two")
        # None stands for one that each acquire chooses.
        self._owner = b"=" + owner_name if owner_name else None if terms.reentrant else b""
        self._anyone_may_release = self._owner is not None
        self._entries: dict[Hashable, list[Entry]] = {}  # By who may release them, the innermost last.
        self._blocks: dict[Hashable, list[Entry]] = {}  # Those of a `with`, by site.

    def __repr__(self) -> str:
        return f"<baton.{type(self).__name__} {', '.join(map(repr, self._names))}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._client, self._names, self._terms, self._timeout, self._given_owner)

    def acquire(self, blocking: bool | None = None, timeout: Duration | None = None) -> bool:
        """Like threading.Lock's. Without arguments, it waits as the lock was made to."""
        entry = Entry(caller(), self._terms.shared)
        try:
            wait = self._wait_of(blocking, timeout)
            return block(self._try(BlockingCall, self._begin(entry), wait))
        except BaseException:
            self._abandon(entry)
            raise

    def acquire_async(
        self, blocking: bool | None = None, timeout: Duration | None = None
    ) -> Coroutine[Any, Any, bool]:
        """The hold belongs to the task that calls this, even if another, such as wait_for's, awaits it."""
        wait = self._wait_of(blocking, timeout)
        return self._try(LoopCall, self._begin(Entry(caller(), self._terms.shared)), wait)

    def release(self) -> None:
        """Undoes the caller's last acquire. Raises NotHeld if there is none, or LockLost if it was lost."""
        entry = self._entry_to_release()
        try:
            block(self._release(BlockingCall, entry))
        except BaseException:
            self._abandon(entry)
            raise

    def release_async(self) -> Coroutine[Any, Any, None]:
        return self._release(LoopCall, self._entry_to_release())

    @property
    def held(self) -> bool:
        """Whether the caller holds it now. This asks no broker."""
        entries = self._releasable()
        entries = self._made_by_caller(entries) or (entries if self._anyone_may_release else [])
        return bool(entries) and all(hold.held for hold in entries[-1].holds)

    def __enter__(self) -> Held:
        entry = Entry(caller(), self._terms.shared, site_of_with())
        try:
            return block(self._enter(BlockingCall, self._begin(entry)))
        except BaseException:
            self._abandon(entry)
            raise

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        entry = self._entry_at(site_of_with())
        try:
            block(self._exit(BlockingCall, entry, error))
        except BaseException:
            self._abandon(entry)
            raise

    def __aenter__(self) -> Coroutine[Any, Any, Held]:
        return self._enter(LoopCall, self._begin(Entry(caller(), self._terms.shared, site_of_with())))

    def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> Coroutine[Any, Any, None]:
        return self._exit(LoopCall, self._entry_at(site_of_with()), error)

    def __call__(self, function: Function) -> Function:
        """Makes a function or coroutine function hold the lock while it runs."""
        return cast(Function, decorate(self, function))

    @abstractmethod
    def _start(self, job: _native.Job, terms: NativeTerms) -> None:
        ...

    @abstractmethod
    def _shown(self, holds: tuple[Hold, ...]) -> Held:
        ...

    def _wait_of(self, blocking: bool | None, timeout: Duration | None) -> float | None:
        if blocking is None and timeout is None:
            return self._timeout
        return longest_wait(blocking is None or blocking, timeout)

    def _begin(self, entry: Entry) -> Entry:
        """It is no coroutine, because that could run in another task's context."""
        entry.begin(self._client._session, self._encoded_names, self._owner)
        return entry

    def _warn_if_it_blocks_the_holder(self, entry: Entry) -> None:
        name = entry.name_that_it_would_block(self._client._session, self._encoded_names)
        if name is not None:
            logger.warning(
                "waiting for %r blocks the thread that took it, so the wait may never end. In a task, use "
                "`async with` or acquire_async(). To re-enter the hold, give both locks the same `owner`",
                decoded(name),
            )

    async def _take(self, kind: type[Call], entry: Entry, timeout: float | None) -> None:
        if kind is BlockingCall and timeout != 0 and not self._terms.is_permit:
            self._warn_if_it_blocks_the_holder(entry)
        terms = self._terms.native(timeout, entry.owner)
        call = kind()
        try:
            await see_through(call, lambda job: self._start(job, terms))
            entry.grants = call.job.take()
            entry.holds = tuple(map(Hold, itertools.repeat(self._client._session), self._names, entry.grants))
            self._entries.setdefault(self._releaser(entry.caller), []).append(entry)
        except BaseException:
            self._abandon(entry)
            raise
        finally:
            call.job.abandon()

    async def _try(self, kind: type[Call], entry: Entry, timeout: float | None) -> bool:
        try:
            await self._take(kind, entry, timeout)
        except Timeout:
            if timeout is None:
                raise  # The queue is full, and a caller who would wait for ever does not look at the result.
            return False
        self._pin(entry)
        return True

    def _pin(self, entry: Entry) -> None:
        for hold in entry.holds:
            hold._on_end = functools.partial(self._forget_if_ended, entry)
        _pins.add(entry)

    async def _enter(self, kind: type[Call], entry: Entry) -> Held:
        await self._take(kind, entry, self._timeout)
        if entry.site is not None:
            self._blocks.setdefault(entry.site, []).append(entry)
        return self._shown(entry.holds)

    async def _exit(self, kind: type[Call], entry: Entry, error: BaseException | None) -> None:
        self._forget(entry)
        await release_after(kind, entry.holds, error)

    async def _release(self, kind: type[Call], entry: Entry) -> None:
        self._forget(entry)
        await release(kind, entry.holds)

    def _abandon(self, entry: Entry) -> None:
        drop([hold for hold in entry.holds if not hold._ended])
        for grant in entry.grants:
            grant.drop()
        self._forget(entry)

    def _forget_if_ended(self, entry: Entry) -> None:
        if all(hold._ended for hold in entry.holds):
            self._forget(entry)

    def _forget(self, entry: Entry) -> None:
        _pins.discard(entry)
        entry.end()
        # Other threads may be adding to a stack that they all share.
        remove(self._entries, self._releaser(entry.caller), entry, keep_key=self._anyone_may_release)
        if entry.site is not None:
            remove(self._blocks, entry.site, entry)

    def _releaser(self, who: Caller) -> int | None:
        """Releasing asks less than re-entering does: any context of the task or thread may do it."""
        return None if self._anyone_may_release else who.task_or_thread

    def _releasable(self) -> list[Entry]:
        return list(self._entries.get(self._releaser(caller()), ()))

    def _made_by_caller(self, entries: list[Entry]) -> list[Entry]:
        me = caller()
        own = recorded_among([entry for entry in entries if entry.caller is me])
        return [entry for entry in entries if entry in own]

    def _own_entry(self) -> Entry:
        entries, me = self._releasable(), caller()
        if not entries:
            raise NotHeld(
                f"{self!r} has not been acquired" if self._anyone_may_release else
                f"this thread or task has not acquired {self!r}. To share it, give it an owner, or "
                "reentrant=False"
            )
        if len(entries) > 1:
            entries = self._made_by_caller(entries) or [old for old in entries if old.caller is me] or entries
        return entries[-1]

    def _entry_to_release(self) -> Entry:
        entries = self._releasable()
        if not self._terms.reentrant and len(entries) > 1 and not self._made_by_caller(entries):
            # If one job's hold was lost and the next job has the lock, the first must not release that.
            return entries[0]
        return self._own_entry()

    def _entry_at(self, site: Hashable) -> Entry:
        entries = self._blocks.get(site)
        return entries[-1] if entries else self._entry_to_release()  # An ExitStack leaves from another frame.


class Lock(BaseLock[Hold], HoldMethods):
    """From Client.lock. Like a threading.RLock, it belongs to the thread, task or greenlet that acquired it.

    It has a Hold's methods too, which act on the caller's hold, and raise NotHeld if there is none.
    """

    @property
    def name(self) -> Text:
        return self._names[0]

    @property
    def hold(self) -> Hold:
        """The caller's hold, for handing to another thread or task."""
        return self._hold()

    def locked(self) -> bool:
        """Asks the broker whether anyone holds it."""
        return bool(self._client.inspect(self.name).holders)

    def _hold(self) -> Hold:
        return self._own_entry().holds[0]

    async def _take_hold(self, kind: type[Call]) -> Hold:
        """Raises as `with` does, but the caller releases the Hold."""
        entry = self._begin(Entry(caller(), self._terms.shared))
        await self._take(kind, entry, self._timeout)
        self._pin(entry)
        return entry.holds[0]

    def _start(self, job: _native.Job, terms: NativeTerms) -> None:
        self._client._session.acquire(job, self._encoded_names[0], terms)

    def _shown(self, holds: tuple[Hold, ...]) -> Hold:
        return holds[0]


class MultiLock(BaseLock[tuple[Hold, ...]]):
    """From Client.lock_all. It takes all its names or none, and `with` gives a Hold for each."""

    @property
    def names(self) -> tuple[Text, ...]:
        return self._names

    @property
    def holds(self) -> tuple[Hold, ...]:
        """The caller's holds, in the order of the names."""
        return self._own_entry().holds

    def _start(self, job: _native.Job, terms: NativeTerms) -> None:
        if not self._names:
            raise InvalidArgument("lock_all needs at least one name")
        self._client._session.acquire_all(job, self._encoded_names, terms)

    def _shown(self, holds: tuple[Hold, ...]) -> tuple[Hold, ...]:
        return holds
