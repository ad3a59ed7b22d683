"""Finds what is wrong in a history. It knows nothing of the run but the events."""
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise

from history import Event


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str


@dataclass
class Hold:
    grant: Event
    held_until: int | None = None  # held() never turns true again, so it was true from the grant to here.

    def __str__(self) -> str:
        seen = "never seen held" if self.held_until is None else f"held until {self.held_until}"
        return f"{self.grant.who} (token {self.grant.token}, granted at {self.grant.at}, {seen})"


def of_kind(events: list[Event], kind: str) -> list[Event]:
    return [event for event in events if event.kind == kind]


def holds_in(events: list[Event]) -> list[Hold]:
    holds: list[Hold] = []
    newest: dict[str, Hold] = {}
    for event in events:
        if event.kind == "grant":
            newest[event.who] = Hold(event)
            holds.append(newest[event.who])
        elif event.kind == "held":
            newest[event.who].held_until = event.at
    return holds


def overlaps(lock: str, holds: list[Hold]) -> Iterator[Finding]:
    last, busy_until = None, 0
    for hold in holds:
        if hold.held_until is None:
            continue
        if hold.grant.at < busy_until:
            yield Finding("overlap", f"{lock}: {hold} and {last}")
        if hold.held_until > busy_until:
            last, busy_until = hold, hold.held_until


def with_greater_token(first: Hold, second: Hold) -> Hold:
    return second if second.grant.token > first.grant.token else first


def falling_tokens(lock: str, holds: list[Hold]) -> Iterator[Finding]:
    times = [hold.grant.at for hold in holds]
    greatest = list(accumulate(holds, with_greater_token))
    for hold in holds:
        # A frozen worker can learn of its grant after the lock has passed on. Such a hold is known to
        # follow only those from before it asked.
        earlier = bisect_left(times, hold.grant.asked if hold.held_until is None else hold.grant.at)
        if earlier > 0 and hold.grant.token <= greatest[earlier - 1].grant.token:
            yield Finding("falling token", f"{lock}: {hold} after {greatest[earlier - 1]}")


def lost_updates(lock: str, writes: list[Event]) -> Iterator[Finding]:
    value = 0
    for write in writes:
        if write.value != value + 1:
            yield Finding("lost update",
                          f"{lock}: {write.who} wrote {write.value} over {value} at {write.at}")
        value = write.value


def stalls(events: list[Event]) -> Iterator[Finding]:
    """Every worker must write between one round of faults and the next, and every lock after the last."""
    workers = {event.who for event in events if event.lock}
    locks = {event.lock for event in events if event.lock}
    healed_at, written = None, set[str]()
    for event in events:
        if event.kind == "healed":
            healed_at, written = event.at, set()
        elif event.kind == "write":
            written |= {event.who, event.lock}
        elif event.kind in ("fault", "end") and healed_at is not None:
            if idle := (workers | locks if event.kind == "end" else workers) - written:
                yield Finding("stall", f"{', '.join(sorted(idle))}: no write since the heal at {healed_at}")
            healed_at = None


def failovers(events: list[Event]) -> int:
    """Rounds that ended with another primary than they began with."""
    return sum(a.who != b.who for a, b in pairwise(of_kind(events, "primary")))


def new_epochs(events: list[Event]) -> int:
    epochs = [event.value for event in of_kind(events, "primary")]
    return epochs[-1] - epochs[0] if epochs else 0


def gaps(events: list[Event]) -> Iterator[Finding]:
    """A run in which too little happened shows nothing."""
    for kind in ("grant", "held", "write", "fault", "healed", "end"):
        if not of_kind(events, kind):
            yield Finding("no evidence", f"the history has no '{kind}' event")
    if new_epochs(events) == 0:
        yield Finding("no evidence", "no broker began a new epoch")
    if any(event.detail == "group" for event in of_kind(events, "primary")) and failovers(events) == 0:
        yield Finding("no evidence", "no standby took over")


def check(events: list[Event]) -> list[Finding]:
    """`events` are in order of time."""
    findings: list[Finding] = []
    for lock in sorted({event.lock for event in events if event.lock}):
        own = [event for event in events if event.lock == lock]
        holds = holds_in(own)
        findings += overlaps(lock, holds)
        findings += falling_tokens(lock, holds)
        findings += lost_updates(lock, of_kind(own, "write"))
    findings += [Finding("trouble", f"{event.who} {event.detail}") for event in of_kind(events, "trouble")]
    return [*findings, *stalls(events), *gaps(events)]
