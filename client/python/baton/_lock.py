"""Lock objects, which any number of threads and tasks may acquire at once."""

import functools
import inspect
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from types import TracebackType
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from . import _native
from ._arguments import Duration, Terms, Text, encoded, longest_wait
from ._calls import BlockingCall, Call, LoopCall, block, see_through
from ._errors import LockLost, NotHeld, Timeout
from ._hold import Hold, HoldMethods, drop, release
from ._owners import caller

if TYPE_CHECKING:
    from ._client import Client

Held = TypeVar("Held")
Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(eq=False)
class Entry:
    """One acquire of a lock object."""

    caller: bytes
    site: Hashable = None
    grants: Sequence[_native.Grant] = ()  # In reach even if Ctrl-C comes before their Holds are made.
    holds: tuple[Hold, ...] = ()


def site_of_with() -> Hashable:
    """The frame that has the `with`. It pairs an exit with its entry even if another thread or task, or the
    garbage collector, resumes a generator.
    """
    frame = sys._getframe(1).f_back
    return frame and (id(frame), id(frame.f_code))


def remove(stacks: dict[Hashable, list[Entry]], key: Hashable, entry: Entry, keep_key: bool = False) -> None:
    stack = stacks.get(key, [])
    with suppress(ValueError):
        stack.remove(entry)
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
        self, client: "Client", names: tuple[Text, ...], terms: Terms, timeout: float | None,
        owner: Text | None,
    ) -> None:
        self._client = client
        self._names = names
        self._encoded_names = [encoded(name, "a lock's name") for name in names]
        self._terms = terms
        self._timeout = timeout
        self._given_owner = owner
        owner_name = b"" if owner is None else encoded(owner, "owner")
        self._owner = b"=" + owner_name if owner_name else None
        self._entries: dict[Hashable, list[Entry]] = {}  # By owner, the innermost last.
        self._blocks: dict[Hashable, list[Entry]] = {}  # Those of a `with`, by site.

    def __repr__(self) -> str:
        return f"<baton.{type(self).__name__} {', '.join(map(repr, self._names))}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._client, self._names, self._terms, self._timeout, self._given_owner)

    def acquire(self, blocking: bool | None = None, timeout: Duration | None = None) -> bool:
        """Like threading.Lock's. Without arguments, it waits as the lock was made to."""
        entry = Entry(caller())
        try:
            return block(self._try(BlockingCall, entry, self._wait_of(blocking, timeout)))
        except BaseException:
            self._abandon(entry)
            raise

    def acquire_async(
        self, blocking: bool | None = None, timeout: Duration | None = None
    ) -> Coroutine[Any, Any, bool]:
        """The hold belongs to the task that calls this, even if another, such as wait_for's, awaits it."""
        return self._try(LoopCall, Entry(caller()), self._wait_of(blocking, timeout))

    def release(self) -> None:
        """Undoes the caller's last acquire. Raises NotHeld if there is none, or LockLost if it was lost."""
        entry = self._own_entry()
        try:
            block(self._release(BlockingCall, entry))
        finally:
            self._abandon(entry)

    def release_async(self) -> Coroutine[Any, Any, None]:
        return self._release(LoopCall, self._own_entry())

    @property
    def held(self) -> bool:
        """Whether the caller holds it now. This asks no broker."""
        entry = self._find_entry()
        return entry is not None and all(hold.held for hold in entry.holds)

    def __enter__(self) -> Held:
        entry = Entry(caller(), site_of_with())
        try:
            return block(self._enter(BlockingCall, entry))
        except BaseException:
            self._abandon(entry)
            raise

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        entry = self._entry_at(site_of_with())
        try:
            block(self._exit(BlockingCall, entry, error))
        finally:
            self._abandon(entry)

    def __aenter__(self) -> Coroutine[Any, Any, Held]:
        return self._enter(LoopCall, Entry(caller(), site_of_with()))

    def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> Coroutine[Any, Any, None]:
        return self._exit(LoopCall, self._entry_at(site_of_with()), error)

    def __call__(self, function: Function) -> Function:
        """Makes a function or coroutine function hold the lock while it runs."""
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("a generator runs after its call returns: use `with` inside it")

        async def locked_coroutine(*arguments: Any, **keywords: Any) -> Any:
            async with self:
                return await function(*arguments, **keywords)

        def locked_function(*arguments: Any, **keywords: Any) -> Any:
            with self:
                result = function(*arguments, **keywords)
            if inspect.iscoroutine(result):
                result.close()
                raise TypeError("the coroutine would run without the lock: decorate the `async def` itself")
            return result

        locked = locked_coroutine if inspect.iscoroutinefunction(function) else locked_function
        return cast(Function, functools.wraps(function)(locked))

    @abstractmethod
    def _start(self, job: _native.Job, terms: _native.Terms) -> None:
        ...

    @abstractmethod
    def _shown(self, holds: tuple[Hold, ...]) -> Held:
        ...

    def _wait_of(self, blocking: bool | None, timeout: Duration | None) -> float | None:
        if blocking is None and timeout is None:
            return self._timeout
        return longest_wait(blocking is None or blocking, timeout)

    async def _take(self, kind: type[Call], entry: Entry, timeout: float | None) -> None:
        owner = self._owner or entry.caller
        terms = self._terms.native(timeout, owner)
        call = kind()
        try:
            await see_through(call, lambda job: self._start(job, terms))
            entry.grants = call.job.take()
            entry.holds = tuple(Hold(self._client._session, *pair) for pair in zip(self._names, entry.grants))
            self._entries.setdefault(owner, []).append(entry)
        except BaseException:
            self._abandon(entry)
            raise
        finally:
            call.job.abandon()

    async def _try(self, kind: type[Call], entry: Entry, timeout: float | None) -> bool:
        try:
            await self._take(kind, entry, timeout)
        except Timeout:
            return False
        for hold in entry.holds:
            hold._on_end = functools.partial(self._forget_if_ended, entry)
        _pins.add(entry)
        return True

    async def _enter(self, kind: type[Call], entry: Entry) -> Held:
        await self._take(kind, entry, self._timeout)
        if entry.site is not None:
            self._blocks.setdefault(entry.site, []).append(entry)
        return self._shown(entry.holds)

    async def _exit(self, kind: type[Call], entry: Entry, error: BaseException | None) -> None:
        # Ctrl-C and cancellation must not wait for a broker, and no exception is hidden by a loss.
        if error is not None and not isinstance(error, Exception):
            return self._abandon(entry)
        try:
            await self._release(kind, entry)
        except LockLost:
            if error is None:
                raise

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
        # Other threads may be adding to a given owner's stack.
        remove(self._entries, self._owner or entry.caller, entry, keep_key=self._owner is not None)
        if entry.site is not None:
            remove(self._blocks, entry.site, entry)

    def _find_entry(self) -> Entry | None:
        me = caller()
        entries = self._entries.get(self._owner or me, [])[::-1]
        return next((entry for entry in entries if entry.caller == me), entries[0] if entries else None)

    def _own_entry(self) -> Entry:
        entry = self._find_entry()
        if entry is None:
            raise NotHeld(f"this thread or task has not acquired {self!r}. To share it, give it an owner")
        return entry

    def _entry_at(self, site: Hashable) -> Entry:
        entries = self._blocks.get(site)
        return entries[-1] if entries else self._own_entry()  # An ExitStack leaves from another frame.


class Lock(BaseLock[Hold], HoldMethods):
    """From Client.lock. Like a threading.RLock, it belongs to the thread or task that acquired it.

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

    def _start(self, job: _native.Job, terms: _native.Terms) -> None:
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

    def _start(self, job: _native.Job, terms: _native.Terms) -> None:
        self._client._session.acquire_all(job, self._encoded_names, terms)

    def _shown(self, holds: tuple[Hold, ...]) -> tuple[Hold, ...]:
        return holds
