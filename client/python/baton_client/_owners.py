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
from dataclasses import dataclass
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary, WeakValueDictionary, ref

from . import _greenlets, _native
from ._hold import Hold


class Caller(NamedTuple):
    """These are numbers of our own, since a later thread, task or greenlet can have the same id again."""

    task_or_thread: int
    greenlet: int = 0


_numbers = itertools.count(1)
_thread = threading.local()
_tasks_and_greenlets: WeakKeyDictionary[Any, int] = WeakKeyDictionary()


def _number_of(runner: object) -> int:
    return _tasks_and_greenlets.get(runner) or _tasks_and_greenlets.setdefault(runner, next(_numbers))


def caller() -> Caller:
    try:
        task = asyncio.current_task()
    except RuntimeError:
        task = None
    if task is not None:
        return Caller(_number_of(task))
    if not hasattr(_thread, "number"):
        _thread.number = next(_numbers)
    greenlet = _greenlets.current()
    return Caller(_thread.number, 0 if greenlet is None else _number_of(greenlet))


class Group:
    """The entries of one caller, or one thread, for one name. It lasts as long as any of them."""

    def __init__(self) -> None:
        self.entries: dict[ref[Entry], int] = {}  # With the name's position in each.


# There is no mutex, which a fork or a signal handler could find locked. Only one thread adds to each group.
_groups: WeakValueDictionary[tuple[Hashable, _native.Session, bytes], Group] = WeakValueDictionary()
os.register_at_fork(after_in_child=_groups.clear)


class Record(NamedTuple):
    """A context's entries, as a list that its copies share. The newest is first."""

    entry: "ref[Entry]"
    earlier: "Record | None"
    room: int  # How many more may be added before those that have ended are swept out.


_records: ContextVar[Record | None] = ContextVar("baton_holds", default=None)


def _recorded() -> Iterator["Entry"]:
    record = _records.get()
    while record is not None:
        if (entry := record.entry()) is not None and not entry.ended:
            yield entry
        record = record.earlier


def _record(entry: "Entry") -> None:
    newest = _records.get()
    while newest is not None and ((last := newest.entry()) is None or last.ended):
        newest = newest.earlier
    if newest is not None and newest.room > 0:
        _records.set(Record(ref(entry), newest, newest.room - 1))
        return
    entries = [entry, *_recorded()]
    newest = None
    for kept in reversed(entries):
        newest = Record(ref(kept), newest, len(entries) + 16)
    _records.set(newest)


@dataclass(eq=False)
class Entry:
    """One acquire of a lock object, from its call to its release."""

    caller: Caller
    shared: bool
    site: Hashable = None
    owner: bytes = b""
    grants: Sequence[_native.Grant] = ()  # In reach even if Ctrl-C comes before their Holds are made.
    holds: tuple[Hold, ...] = ()
    groups: Sequence[Group] = ()
    ended: bool = False

    def choose_owner(self, session: _native.Session, names: Sequence[bytes]) -> None:
        """One flow of control keeps one owner for all its names, which is how the broker finds deadlocks."""
        earlier = [claim for claim in _claims(self.caller, session, names) if claim[0].has_chosen_owner()]
        own = recorded_among([entry for entry, _ in earlier])
        model = next((entry for entry, _ in earlier if entry in own), None)
        models = (entry for entry in _recorded() if entry.caller == self.caller and entry.has_chosen_owner())
        if (model := model or next(models, None)) is not None:
            # A copy of this context may have taken one of the names since, under the same owner.
            owned = [(entry, name) for entry, name in earlier if entry.owner == model.owner]
            if {name for _, name in owned} == {name for entry, name in owned if entry in own}:
                self.owner = model.owner
                return
        self.owner = b"%d" % next(_numbers)

    def has_chosen_owner(self) -> bool:
        """False if its owner was given, or if it is not re-entrant and has none."""
        return self.owner.isdigit()

    def begin(self, session: _native.Session, names: Sequence[bytes]) -> None:
        """Call it in the caller's own context."""
        groups = []
        for key in (self.caller, threading.get_native_id()):
            for position, name in enumerate(names):
                groups.append(_groups.setdefault((key, session, name), Group()))
                groups[-1].entries[ref(self)] = position
        self.groups = groups
        _record(self)

    def end(self) -> None:
        self.ended = True
        groups, self.groups = self.groups, ()
        for group in groups:
            group.entries.pop(ref(self), None)

    def is_over(self, position: int) -> bool:
        """Whether it neither holds nor waits for one of its names. Ctrl-C can leave it in a group even so."""
        return self.ended or bool(self.holds) and (self.holds[position]._ended or self.holds[position].lost)

    def name_that_it_would_block(self, session: _native.Session, names: Sequence[bytes]) -> bytes | None:
        """A name that it must wait for, whose holder cannot run during a blocking wait."""
        blocked = threading.get_native_id() if _greenlets.waits_block_the_thread() else self.caller
        for other, name in _claims(blocked, session, names):
            reenters = bool(self.owner) and self.owner == other.owner
            if other is not self and not reenters and not (self.shared and other.shared):
                return name
        return None


def _claims(key: Hashable, session: _native.Session, names: Sequence[bytes]) -> Iterator[tuple[Entry, bytes]]:
    """What a caller or a thread holds or waits for, of those names."""
    for name in names:
        if (group := _groups.get((key, session, name))) is None:
            continue
        for reference, position in group.entries.copy().items():
            entry = reference()
            if entry is None or entry.is_over(position):
                group.entries.pop(reference, None)
            else:
                yield entry, name


def recorded_among(entries: Sequence[Entry]) -> set[Entry]:
    """Those that the current context has a record of."""
    wanted = set(entries)
    return set(itertools.islice((entry for entry in _recorded() if entry in wanted), len(wanted)))
