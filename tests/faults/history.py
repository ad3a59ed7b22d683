"""The history of one deployment: a JSON object on each line, appended by the workers and the run.

    kind      who          meaning
    grant     a worker     acquire(), called at `asked`, had returned `token`
    held      a worker     held() was still true
    lost      a worker     held() had turned false without a release
    error     a worker     acquire() threw
    write     a worker     the counter took `value`
    refused   a worker     the counter refused a stale read or write, as `detail` says
    fault     the target   a fault began; `detail` starts with its kind
    healed                 every fault so far had ended
    bit       a broker     its log showed that a write had met the full disk
    primary   a broker     the deployment was whole, with this primary; `value` sums its primaries' epochs
    trouble   a process    it ended by itself, or the deployment did not become whole
    end                    the run was complete
"""
import json
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Event:
    kind: str
    at: int  # Microseconds of CLOCK_BOOTTIME, which all the processes share.
    who: str = ""
    lock: str = ""
    token: int = 0
    asked: int = 0
    value: int = 0
    detail: str = ""


def now() -> int:
    return time.clock_gettime_ns(time.CLOCK_BOOTTIME) // 1000


class History:
    def __init__(self, path: Path) -> None:
        path.write_bytes(b"")
        self.file = path.open("ab", buffering=0)

    def record(self, kind: str, **fields: str | int) -> int:
        at = now()
        line = json.dumps({"kind": kind, "at": at, **fields}, separators=(",", ":"))
        self.file.write(f"{line}\n".encode())
        return at


def load(path: Path) -> list[Event]:
    events = []
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        try:
            events.append(Event(**json.loads(line)))
        except (ValueError, TypeError) as error:
            raise ValueError(f"line {number} of {path} is not an event of a history: {error}") from error
    return sorted(events, key=lambda event: event.at)
