"""What brokers report. Times are seconds. Names, labels and values are others' text: escape it to show it."""

from dataclasses import dataclass
from typing import Any, Literal

from ._arguments import decoded

Row = tuple[Any, ...]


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


@dataclass(frozen=True)
class WaiterInfo:
    label: str
    session: int
    waited_for: float
    connected: bool
    shared: bool
    limit: int | None
    cycle: tuple[str, ...] = ()  # The names whose holders lead back to its client's `parent`, if any do.


@dataclass(frozen=True)
class LockInfo:
    name: str
    holders: list[HolderInfo]
    waiters: list[WaiterInfo]  # In queue order.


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
    handle: str  # Whoever knows it can renew or release the hold.
    token: int


def _fields(row: Row) -> list[Any]:
    return [decoded(field) if isinstance(field, bytes) else field for field in row]


def holders_of(rows: list[Row]) -> list[HolderInfo]:
    return [HolderInfo(*_fields(row)) for row in rows]


def _waiter_of(row: Row) -> WaiterInfo:
    label, session, waited_for, connected, shared, limit, cycle = _fields(row)
    return WaiterInfo(label, session, waited_for, connected, shared, limit, tuple(map(decoded, cycle)))


def lock_of(row: Row) -> LockInfo:
    name, holders, waiters = _fields(row)
    return LockInfo(name, holders_of(holders), [_waiter_of(waiter) for waiter in waiters])


def status_of(row: Row) -> BrokerStatus:
    return BrokerStatus(*_fields(row))
