"""The history of one deployment: a JSON object on each line, appended by the clients and the run.

`at` is read after what an event reports, and `asked` before the call that led to it. A worker has one claim
on a lock at a time, so its events there are about its newest grant.

    kind      who           meaning
    limit                   the lock has `value` permits
    rate                    the lock allows `value` turns in any `span`
    route     a worker      how it reaches the brokers, or which release it has, as `detail` says
    expect                  the run is to exercise `detail`, which is one of the counts in exercise.py

    grant     a worker      it had `token`: `detail` is exclusive, shared or permits, of which it has `value`
    held      a worker      the hold stood after `asked`, and nobody else could get it before `until`
    grace     a worker      the hold was revoked, but nobody else could get it before `until`
    lost      a worker      the hold had ended without a release
    release   a worker      it was about to let go, which ends what it was promised
    adopted   a worker      its detached hold had moved into its session
    turn      a worker      the lock's rate had let it through
    marking   a worker      it was about to record the success of `key`
    done      a worker      it was told that this success was stored
    skipped   a worker      it was told that `key` had already succeeded
    busy      a worker      its wait had timed out
    error     a worker      a call had failed, as a fault can make it
    rejected  a worker      a call had failed in a way that no fault explains
    write     a worker      the counter took `value`
    refused   a worker      the counter refused a stale read or write, as `detail` says

    revoked   the operator  it was told that the holder of `token` could not go on past `until`
    paused    the operator  it was told that the lock was paused
    resuming  the operator  it was about to end that pause

    fault     the target    a fault began; `detail` starts with its kind
    healed                  every fault so far had ended
    bit       a broker      its log showed that a write had met the full disk
    swapped   a server      it was restarted with the other release: `detail` is upgrade or rollback
    changed                 the group had been changed, as `detail` says
    interrupted             `baton reconfigure` had failed, and was run again
    primary   a broker      the deployment was whole, with this primary; `value` sums its primaries' epochs
    trouble   a process     it ended by itself or could not read a frame, or a wait ran out
    end                     the run was complete
"""
import json
import time
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO


@dataclass(frozen=True, slots=True)
class Event:
    kind: str
    at: int  # Microseconds of CLOCK_BOOTTIME, which all the processes share.
    who: str = ""
    lock: str = ""
    token: int = 0
    asked: int = 0
    until: int = 0
    span: int = 0
    value: int = 0
    detail: str = ""
    how: str = ""  # Of a grant: "detached", or nothing for a hold in a session.
    slots: str = ""  # With spaces between them.
    key: str = ""


def now() -> int:
    return time.clock_gettime_ns(time.CLOCK_BOOTTIME) // 1000


class History:
    """`file` must be unbuffered and append, so that each line is one write at its end."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file

    def record(self, kind: str, **fields: str | int) -> int:
        at = now()
        line = json.dumps({"kind": kind, "at": at, **fields}, separators=(",", ":"))
        self.file.write(f"{line}\n".encode())
        return at


class Reader:
    """Follows a history that may still be growing."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._offset = 0
        self._events: list[Event] = []

    def events(self) -> list[Event]:
        """All so far, in order of time."""
        with self._path.open("rb") as file:
            file.seek(self._offset)
            for line in file:
                if not line.endswith(b"\n"):
                    break
                self._offset += len(line)
                self._events.append(self._parse(line))
        self._events.sort(key=lambda event: event.at)
        return self._events

    def _parse(self, line: bytes) -> Event:
        try:
            return Event(**json.loads(line))
        except (ValueError, TypeError) as error:
            place = f"line {len(self._events) + 1} of {self._path}"
            raise ValueError(f"{place} is not an event of a history: {error}") from error


def of_kind(events: list[Event], *kinds: str) -> list[Event]:
    return [event for event in events if event.kind in kinds]
