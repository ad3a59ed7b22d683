"""The locks that the workers use, and how. Times are in milliseconds."""
from dataclasses import dataclass

DETACHED_TTL = 1500


@dataclass(frozen=True)
class Job:
    lock: str  # None is a prefix of another, so that a pause reaches only one.
    kind: str
    shortest_hold: int = 0
    longest_hold: int = 0
    count: int = 0  # Of permits, or of turns in a span.
    span: int = 0  # Of a rate, or for which a key of running once is the newest.

    def __str__(self) -> str:
        return f"{self.lock} {self.kind} {self.shortest_hold} {self.longest_hold} {self.count} {self.span}"


# Short holds put a grant or a release in flight when a fault strikes. Long ones are still held when a
# lease ends, which is when a second holder would show.
JOBS = [
    Job("short", "exclusive", 5, 50),
    Job("long", "exclusive", 300, 2500),
    Job("readers", "shared", 50, 700),
    Job("semaphore", "semaphore", 200, 1200, count=2),
    Job("pool", "pool", 200, 1200, count=4),
    Job("once", "once", 20, 300, span=1000),
    # A broker stores the turns of the second, but not those of the first.
    Job("brief-rate", "rate", count=2, span=1000),
    Job("stored-rate", "rate", count=8, span=5100),
]

KINDS_OF_MAJORITY = {"exclusive", "shared"}
KINDS_OF_0_1 = KINDS_OF_MAJORITY | {"semaphore"}
KINDS_OF_GATEWAY = KINDS_OF_0_1 | {"pool"}
ALL_KINDS = KINDS_OF_GATEWAY | {"once", "rate"}
