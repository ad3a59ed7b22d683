"""What became of claims. Moments are in UTC, and spans are seconds."""

from dataclasses import dataclass
from datetime import datetime, timezone
from typing import Literal

from ._info import Row, fields_of, texts_of


@dataclass(frozen=True)
class ClaimFate:
    kind: Literal["told", "runs_out", "stays", "freed", "dismissed"]
    label: str
    token: int  # 0 for a wait.
    within: float  # It passes on in this time at the latest.


@dataclass(frozen=True)
class Intervention:
    matched: int
    affected: int
    fates: list[ClaimFate]  # The first 20 of each kind.


@dataclass(frozen=True)
class PastHold:
    granted_at: datetime
    name: str
    label: str
    key: str
    shared: bool
    token: int
    waited_for: float | None  # None if no member that was asked knows.
    held_for: float
    ended: Literal["released", "expired", "ttl", "evicted", "revoked", "preempted"]
    slots: tuple[str, ...]


@dataclass(frozen=True)
class PastAction:
    at: datetime
    action: str
    name: str
    label: str
    key: str
    detail: str


@dataclass(frozen=True)
class HistoryGap:
    since: datetime
    until: datetime
    broker: str
    why: str


@dataclass(frozen=True)
class History:
    """Each list is oldest first."""

    holds: list[PastHold]
    actions: list[PastAction]
    gaps: list[HistoryGap]
    notes: list[str]  # What else is missing, such as a member that did not answer.


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(seconds, timezone.utc)


def _hold_of(row: Row) -> PastHold:
    granted_at, *middle, slots = fields_of(row)
    fields = [_moment(granted_at), *middle, texts_of(slots)]
    return PastHold(*fields)


def intervention_of(row: Row) -> Intervention:
    matched, affected, fates = row
    return Intervention(matched, affected, [ClaimFate(*fields_of(fate)) for fate in fates])


def history_of(row: Row) -> History:
    holds, actions, gaps, notes = row
    return History(
        [_hold_of(hold) for hold in holds],
        [PastAction(_moment(action[0]), *fields_of(action[1:])) for action in actions],
        [HistoryGap(_moment(gap[0]), _moment(gap[1]), *fields_of(gap[2:])) for gap in gaps],
        notes,
    )
