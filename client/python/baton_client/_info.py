"""What brokers report. Times are seconds. Names, labels and values are others' text: escape it to show it."""

from dataclasses import dataclass
from typing import Any, Literal

from ._arguments import decoded

Row = tuple[Any, ...]


@dataclass(frozen=True)
class Definition:
    limit: int | None = None
    items: tuple[str, ...] = ()
    rate: str | None = None
    max_waiters: int | None = None


@dataclass(frozen=True)
class JobInfo:
    """What a hold or a wait asked for."""

    permits: int | None = None
    priority: int = 0
    rate: str | None = None
    supersede: bool = False
    preempt: bool = False
    once: str | None = None
    throttle: bool = False
    adopted: bool = False


@dataclass(frozen=True)
class Trouble:
    """What is wrong with a hold."""

    revoked: bool
    evicted: bool
    disconnected: bool
    silent_for: float | None
    passes_on_in: float  # Unless it is released, or its client comes back.


@dataclass(frozen=True)
class PauseInfo:
    prefix: str
    reason: str
    label: str
    key: str
    paused_for: float


@dataclass(frozen=True)
class HolderInfo:
    label: str
    session: int  # 0 for a detached hold.
    token: int
    held_for: float
    ttl_left: float | None
    shared: bool
    limit: int | None
    value: str
    slots: tuple[str, ...] = ()
    preempted: bool = False
    job: JobInfo = JobInfo()
    trouble: Trouble | None = None


@dataclass(frozen=True)
class WaiterInfo:
    label: str
    session: int
    waited_for: float
    connected: bool
    shared: bool
    limit: int | None
    cycle: tuple[str, ...] = ()  # The names whose holders lead back to its client's `parent`, if any do.
    job: JobInfo = JobInfo()


@dataclass(frozen=True)
class LockInfo:
    name: str
    holders: list[HolderInfo]
    waiters: list[WaiterInfo]  # In queue order.
    definition: Definition | None = None
    next_turn: float | None = None  # For how long a rate holds back the first waiter.
    pause: PauseInfo | None = None


@dataclass(frozen=True)
class BrokerStatus:
    address: str
    role: Literal["primary", "standby", "unreachable"]
    epoch: int
    in_sync: bool  # True of a standby that may take over now.
    version: str
    sessions: int
    holds: int
    waits: int
    notes: list[str]


@dataclass(frozen=True)
class DetachedHold:
    handle: str  # Whoever knows it can renew, release or adopt the hold.
    token: int
    slots: tuple[str, ...] = ()


def fields_of(row: Row) -> list[Any]:
    return [decoded(field) if isinstance(field, bytes) else field for field in row]


def texts_of(items: list[bytes]) -> tuple[str, ...]:
    return tuple(map(decoded, items))


def _holder_of(row: Row) -> HolderInfo:
    *first, slots, preempted, job, trouble = fields_of(row)
    fields = [*first, texts_of(slots), preempted, JobInfo(*fields_of(job)), trouble and Trouble(*trouble)]
    return HolderInfo(*fields)


def holders_of(rows: list[Row]) -> list[HolderInfo]:
    return [_holder_of(row) for row in rows]


def _waiter_of(row: Row) -> WaiterInfo:
    label, session, waited_for, connected, shared, limit, cycle, job = fields_of(row)
    return WaiterInfo(
        label, session, waited_for, connected, shared, limit, texts_of(cycle), JobInfo(*fields_of(job))
    )


def definition_of(row: Row) -> Definition:
    limit, items, rate, max_waiters = row
    return Definition(limit, texts_of(items), rate, max_waiters)


def lock_of(row: Row) -> LockInfo:
    name, holders, waiters, definition, next_turn, pause = fields_of(row)
    return LockInfo(
        name, holders_of(holders), [_waiter_of(waiter) for waiter in waiters],
        definition and definition_of(definition), next_turn, pause and PauseInfo(*fields_of(pause)),
    )


def detached_of(row: Row) -> DetachedHold:
    handle, token, slots = row
    return DetachedHold(handle, token, texts_of(slots))


def status_of(row: Row) -> BrokerStatus:
    return BrokerStatus(*fields_of(row))
