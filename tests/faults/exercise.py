"""Counts what a history has exercised, since a rule that had nothing to judge shows nothing."""
from collections import Counter
from itertools import pairwise

from history import Event, of_kind
from holds import holds_in


def counts_of_holds(events: list[Event]) -> Counter[str]:
    """Only a hold that stood can break a rule, so only those count."""
    routes = {event.who: event.detail for event in of_kind(events, "route")}
    revoked = {(event.lock, event.token) for event in of_kind(events, "revoked")}
    counts = Counter[str]()
    for grant in (hold.grant for hold in holds_in(events) if hold.stood):
        counts.update(filter(None, ["holds", grant.detail, grant.how, routes.get(grant.who)]))
        counts["several slots"] += " " in grant.slots
        counts["revoked"] += (grant.lock, grant.token) in revoked
    return counts


def counts_in(events: list[Event]) -> Counter[str]:
    kinds = Counter(event.kind for event in events)
    rates = {event.lock for event in of_kind(events, "rate")}
    primaries = of_kind(events, "primary")
    counts = counts_of_holds(events)
    counts.update(event.detail for event in of_kind(events, "swapped", "changed"))
    counts.update(f"{event.who} struck" for event in of_kind(events, "fault")
                  if event.who in ("relay", "gateway"))
    counts.update({
        "faults": kinds["fault"],
        # These are rounds that ended with another primary than they began with.
        "failovers": sum(a.who != b.who for a, b in pairwise(primaries)),
        "new epochs": primaries[-1].value - primaries[0].value if primaries else 0,
        "updates": kinds["write"],
        "lost holds": kinds["lost"],
        "stale writes refused": sum(event.detail == "write" for event in of_kind(events, "refused")),
        "adopted": kinds["adopted"],
        "rate turns": kinds["turn"],
        "rate refusals": sum(event.lock in rates for event in of_kind(events, "busy")),
        "once done": kinds["done"],
        "once skipped": kinds["skipped"],
        "pauses": kinds["paused"],
    })
    return counts


def unexercised(events: list[Event]) -> list[str]:
    counts = counts_in(events)
    expected = ["faults", "new epochs", "holds", "updates"]
    expected += [event.detail for event in of_kind(events, "expect")]
    return [name for name in expected if counts[name] == 0]


def idle_locks(events: list[Event]) -> set[str]:
    """Those that have not been granted since the last round of faults."""
    idle = locks = {event.lock for event in events if event.lock}
    for event in events:
        if event.kind == "healed":
            idle = set(locks)
        elif event.kind in ("grant", "turn"):
            idle = idle - {event.lock}
    return idle
