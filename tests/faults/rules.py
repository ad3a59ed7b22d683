"""What each kind of lock promises. A rule is given the events and the holds of one lock.

A rule objects only to what is wrong however long any process was frozen between a call and its record.
"""
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate

from history import Event, of_kind
from holds import Hold, with_company

Rule = Callable[[list[Event], list[Hold]], Iterator[str]]
MODES = ("exclusive", "shared", "permits")


def conflict(mode: str, other: str) -> bool:
    return mode != other or mode == "exclusive"


def overlaps(events: list[Event], holds: list[Hold]) -> Iterator[str]:
    for hold, others in with_company(holds):
        for other in others:
            if conflict(hold.grant.detail, other.grant.detail):
                yield f"{hold} and {other}"


def permits_over_limit(events: list[Event], holds: list[Hold]) -> Iterator[str]:
    for limit in of_kind(events, "limit"):
        for hold, others in with_company(holds):
            taken = sum(each.grant.value for each in (hold, *others))
            if taken > limit.value:
                yield f"{taken} of {limit.value} permits: {', '.join(map(str, (hold, *others)))}"


def slots_held_twice(events: list[Event], holds: list[Hold]) -> Iterator[str]:
    for hold, others in with_company(holds):
        slots = hold.grant.slots.split()
        if slots and len(set(slots)) != hold.grant.value:
            yield f"{hold} has {slots} for {hold.grant.value} permits"
        for other in others:
            if both := set(slots) & set(other.grant.slots.split()):
                yield f"{sorted(both)}: {hold} and {other}"


def with_greater_token(first: Hold, second: Hold) -> Hold:
    return second if second.grant.token > first.grant.token else first


def not_above(later: list[Hold], earlier: list[Hold]) -> Iterator[str]:
    times = [hold.grant.at for hold in earlier]
    greatest = list(accumulate(earlier, with_greater_token))
    for hold in later:
        count = bisect_left(times, hold.follows)
        if count > 0 and hold.grant.token <= greatest[count - 1].grant.token:
            yield f"{hold} after {greatest[count - 1]}"


def falling_tokens(events: list[Event], holds: list[Hold]) -> Iterator[str]:
    for mode in MODES:
        yield from not_above([hold for hold in holds if hold.grant.detail == mode],
                             [hold for hold in holds if conflict(hold.grant.detail, mode)])
    by_slot: dict[str, list[Hold]] = defaultdict(list)
    for hold in holds:
        for slot in hold.grant.slots.split():
            by_slot[slot].append(hold)
    for users in by_slot.values():
        yield from not_above(users, users)


def lost_updates(events: list[Event], holds: list[Hold]) -> Iterator[str]:
    value = 0
    for write in of_kind(events, "write"):
        if write.value != value + 1:
            yield f"{write.who} wrote {write.value} over {value} at {write.at}"
        value = write.value


def turns_over_rate(events: list[Event], holds: list[Hold]) -> Iterator[str]:
    """A turn lies between its call and its return, so only those that are wholly within a span count."""
    for rate in of_kind(events, "rate"):
        span = rate.span * 99 // 100  # The guarantees allow clocks to differ by 1%.
        calls: list[int] = []
        for turn in of_kind(events, "turn"):
            insort(calls, turn.asked)
            if len(calls) > rate.value and turn.at - (first := calls[-rate.value - 1]) < span:
                yield f"{rate.value + 1} turns between {first} and {turn.at}"


def first_of_each_key(events: list[Event]) -> dict[str, Event]:
    return {event.key: event for event in reversed(events)}


def runs_after_success(events: list[Event], holds: list[Hold]) -> Iterator[str]:
    reports = first_of_each_key(of_kind(events, "done", "skipped"))
    for hold in holds:
        if (report := reports.get(hold.grant.key)) and report.at < hold.follows:
            yield f"{hold} ran {report.key}, of whose success {report.who} was told at {report.at}"


def false_successes(events: list[Event], holds: list[Hold]) -> Iterator[str]:
    markings = first_of_each_key(of_kind(events, "marking"))
    for skip in of_kind(events, "skipped"):
        if skip.key not in markings or markings[skip.key].at > skip.at:
            yield f"{skip.who} skipped {skip.key} at {skip.at}, which nobody had finished"


def outlived_revocations(events: list[Event], holds: list[Hold]) -> Iterator[str]:
    by_token = {hold.grant.token: hold for hold in holds}
    for revocation in of_kind(events, "revoked"):
        if (hold := by_token.get(revocation.token)) and hold.last_seen > revocation.until:
            yield f"{hold} went on at {hold.last_seen}, but was to stop by {revocation.until}"


def grants_while_paused(events: list[Event], holds: list[Hold]) -> Iterator[str]:
    paused_at = None
    for event in events:
        if event.kind in ("paused", "resuming"):
            paused_at = event.at if event.kind == "paused" else None
        elif event.kind in ("grant", "turn") and paused_at is not None and event.asked > paused_at:
            yield f"{event.who} asked at {event.asked} and was granted at {event.at}, paused at {paused_at}"


def rejected_calls(events: list[Event], holds: list[Hold]) -> Iterator[str]:
    for call in of_kind(events, "rejected"):
        yield f"{call.who} got error {call.value} at {call.at}: see its log"


RULES: dict[str, Rule] = {
    "overlap": overlaps,
    "over the limit": permits_over_limit,
    "slot held twice": slots_held_twice,
    "falling token": falling_tokens,
    "lost update": lost_updates,
    "over the rate": turns_over_rate,
    "run after success": runs_after_success,
    "false success": false_successes,
    "outlived revocation": outlived_revocations,
    "grant while paused": grants_while_paused,
    "rejected call": rejected_calls,
}
