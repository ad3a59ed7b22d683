"""Finds what is wrong in a history. It knows nothing of the run but the events, and nothing of Baton."""
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from exercise import idle_locks, unexercised
from history import Event, of_kind
from holds import holds_in
from rules import RULES


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str


def broken_rules(events: list[Event]) -> Iterator[Finding]:
    by_lock: dict[str, list[Event]] = defaultdict(list)
    for event in events:
        if event.lock:
            by_lock[event.lock].append(event)
    for lock, own in sorted(by_lock.items()):
        holds = holds_in(own)
        for kind, rule in RULES.items():
            yield from (Finding(kind, f"{lock}: {text}") for text in rule(own, holds))


def stalls(events: list[Event]) -> Iterator[Finding]:
    """Every worker must write between two rounds of faults, and every lock be granted after the last."""
    workers = {event.who for event in of_kind(events, "route", "grant")}
    healed_at, writers = None, set[str]()
    for event in events:
        if event.kind == "healed":
            healed_at, writers = event.at, set()
        elif event.kind == "write":
            writers.add(event.who)
        elif event.kind in ("fault", "end") and healed_at is not None:
            if idle := workers - writers:
                yield Finding("stall", f"{', '.join(sorted(idle))}: no write since the heal at {healed_at}")
            healed_at = None
    if idle := idle_locks(events):
        yield Finding("stall", f"{', '.join(sorted(idle))}: no grant since the last heal")


def gaps(events: list[Event]) -> Iterator[Finding]:
    """A run in which too little happened shows nothing."""
    for kind in ("healed", "end"):
        if not of_kind(events, kind):
            yield Finding("no evidence", f"the history has no '{kind}' event")
    if missing := unexercised(events):
        yield Finding("no evidence", f"never exercised: {', '.join(missing)}")


def check(events: list[Event]) -> list[Finding]:
    """`events` are in order of time."""
    troubles = [Finding("trouble", f"{event.who} {event.detail}") for event in of_kind(events, "trouble")]
    return [*broken_rules(events), *troubles, *stalls(events), *gaps(events)]
