"""Who is calling, and which holds they may re-enter.

The C++ client re-enters a hold when an acquire names the same owner, so this module chooses the owner's name.
The thread alone cannot decide that, since greenlets and the jobs of a pool share threads. An acquire gets the
owner of an earlier one only if it comes from the same thread, task or greenlet, and its `contextvars` context
has a record of that acquire. The context records acquires and not an owner, because copies of a context would
all inherit the owner, and so re-enter each other's holds.
"""

import asyncio
import itertools
import os
import threading
from collections.abc import Hashable, Iterator, Sequence
from contextvars import ContextVar
from typing import Any
from weakref import WeakKeyDictionary, ref

from . import _greenlets, _native
from ._hold import Hold

Group = dict["ref[Entry]", int]  # The entries for one name, with the name's position in each.


class Claims:
    """What one caller, or one thread, holds or waits for.

    It has no mutex, which a fork or a signal handler could find locked. Only one thread adds to it, and the
    others only take entries out of groups.
    """

    __slots__ = ("_groups", "_sweep_at")

    def __init__(self) -> None:
        self._groups: dict[tuple[int, bytes], Group] = {}  # The session's id does not keep it alive.
        self._sweep_at = 64

    def add(self, session: _native.Session, name: bytes, entry: "ref[Entry]", position: int) -> Group:
        if len(self._groups) >= self._sweep_at:
            self._groups = {key: group for key, group in self._groups.copy().items() if any(_living(group))}
            self._sweep_at = 2 * len(self._groups) + 64
        key = id(session), name
        group = self._groups.get(key) or {}
        group[entry] = position
        self._groups[key] = group
        return group

    def on(self, session: _native.Session, names: Sequence[bytes]) -> Iterator[tuple["Entry", bytes]]:
        for name in names:
            for entry in _living(self._groups.get((id(session), name), {})):
                yield entry, name


def _living(group: Group) -> Iterator["Entry"]:
    for reference, position in group.copy().items():
        entry = reference()
        if entry is None or entry.is_over(position):
            group.pop(reference, None)
        else:
            yield entry


class Caller:
    """A thread, task or greenlet. Its number is our own, since a later one can have the same id again."""

    __slots__ = ("task_or_thread", "claims")

    def __init__(self, task_or_thread: int) -> None:
        self.task_or_thread = task_or_thread
        self.claims = Claims()


class _Thread(threading.local):
    def __init__(self) -> None:
        # Its claims include those of the thread's tasks and greenlets.
        self.caller: Caller = Caller(next(_numbers))


_numbers = itertools.count(1)
_thread = _Thread()
_tasks_and_greenlets: WeakKeyDictionary[Any, Caller] = WeakKeyDictionary()
os.register_at_fork(after_in_child=lambda: setattr(_thread.caller, "claims", Claims()))


def caller() -> Caller:
    loop = asyncio._get_running_loop()
    if loop is not None and (task := asyncio.current_task(loop)) is not None:
        return _tasks_and_greenlets.get(task) or _tasks_and_greenlets.setdefault(task, Caller(next(_numbers)))
    thread = _thread.caller
    if not _greenlets.may_be_in_use() or (greenlet := _greenlets.current()) is None:
        return thread
    known = _tasks_and_greenlets.get(greenlet)
    return known or _tasks_and_greenlets.setdefault(greenlet, Caller(thread.task_or_thread))


# A context's entries, as a list that its copies share, with the newest first. Each link has an entry, the
# earlier links, and how many more may be added before those that have ended are swept out.
Record = tuple["ref[Entry]", Any, int]

_records: ContextVar[Record | None] = ContextVar("baton_holds", default=None)


def _recorded() -> Iterator["Entry"]:
    record = _records.get()
    while record is not None:
        reference, record, _ = record
        if (entry := reference()) is not None and not entry.ended:
            yield entry


def _newest_record() -> Record | None:
    newest = _records.get()
    while newest is not None and ((last := newest[0]()) is None or last.ended):
        newest = newest[1]
    return newest


def _record(entry: "Entry", newest: Record | None) -> None:
    room = 16 if newest is None else newest[2]
    if room > 0:
        _records.set((ref(entry), newest, room - 1))
        return
    entries = [entry, *_recorded()]
    newest = None
    for kept in reversed(entries):
        link: Record = ref(kept), newest, len(entries) + 16  # Untyped, it sends mypy 1.0 round for ever.
        newest = link
    _records.set(newest)


class Entry:
    """One acquire of a lock object, from its call to its release."""

    owner = b""
    grants: Sequence[_native.Grant] = ()  # In reach even if Ctrl-C comes before their Holds are made.
    holds: tuple[Hold, ...] = ()
    groups: Sequence[Group] = ()
    ended = False

    def __init__(self, by: Caller, shared: bool, site: Hashable = None) -> None:
        self.caller = by
        self.shared = shared
        self.site = site

    def begin(self, session: _native.Session, names: Sequence[bytes], owner: bytes | None) -> None:
        """Call it in the caller's own context. Without an owner, it chooses one."""
        newest = _newest_record()
        if owner is None and newest is not None:
            owner = self._earlier_owner(session, names)
        self.owner = b"%d" % next(_numbers) if owner is None else owner
        reference, thread = ref(self), _thread.caller
        self.groups = groups = []
        for position, name in enumerate(names):
            groups.append(thread.claims.add(session, name, reference, position))
            if self.caller is not thread:
                groups.append(self.caller.claims.add(session, name, reference, position))
        _record(self, newest)

    def _earlier_owner(self, session: _native.Session, names: Sequence[bytes]) -> bytes | None:
        """One flow of control keeps one owner for all its names, which is how the broker finds deadlocks."""
        earlier = [claim for claim in self.caller.claims.on(session, names) if self._is_like(claim[0])]
        own = recorded_among([entry for entry, _ in earlier])
        model = next((entry for entry, _ in earlier if entry in own), None)
        if (model := model or next((entry for entry in _recorded() if self._is_like(entry)), None)) is None:
            return None
        # A copy of this context may have taken one of the names since, under the same owner.
        owned = [(entry, name) for entry, name in earlier if entry.owner == model.owner]
        is_all_own = {name for _, name in owned} == {name for entry, name in owned if entry in own}
        return model.owner if is_all_own else None

    def _is_like(self, other: "Entry") -> bool:
        """Whether it has the same caller, and an owner that was chosen here and not given."""
        return other.caller is self.caller and other.owner.isdigit()

    def end(self) -> None:
        self.ended = True
        groups, self.groups = self.groups, ()
        for group in groups:
            group.pop(ref(self), None)

    def is_over(self, position: int) -> bool:
        """Whether it neither holds nor waits for one of its names. Ctrl-C can leave it in a group even so."""
        return self.ended or bool(self.holds) and (self.holds[position]._ended or self.holds[position].lost)

    def name_that_it_would_block(self, session: _native.Session, names: Sequence[bytes]) -> bytes | None:
        """A name that it must wait for, whose holder cannot run during a blocking wait."""
        if sum(map(len, self.groups)) == len(self.groups):
            return None
        is_whole_thread = _greenlets.waits_block_the_thread()
        blocked = _thread.caller if is_whole_thread else self.caller
        for other, name in blocked.claims.on(session, names):
            is_blocked = other is not self and (is_whole_thread or other.caller is self.caller)
            reenters = bool(self.owner) and self.owner == other.owner
            if is_blocked and not reenters and not (self.shared and other.shared):
                return name
        return None


def recorded_among(entries: Sequence[Entry]) -> set[Entry]:
    """Those that the current context has a record of."""
    wanted = set(entries)
    return set(itertools.islice((entry for entry in _recorded() if entry in wanted), len(wanted)))
