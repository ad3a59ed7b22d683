"""Prints what histories hold, and what the checker finds in them."""
from collections import Counter

from checker import Finding
from exercise import counts_in
from history import Event, of_kind

ROWS = ["faults", "failovers", "new epochs", "holds", "exclusive", "shared", "permits", "several slots",
        "detached", "adopted", "rate turns", "rate refusals", "once done", "once skipped", "revoked",
        "pauses", "direct", "relayed", "over HTTP", "by 0.1", "relay struck", "gateway struck", "upgrade",
        "rollback", "arbiter moved", "member removed", "member replaced", "member added", "updates",
        "lost holds", "stale writes refused"]


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.most_common())


def print_figures(histories: dict[str, list[Event]]) -> None:
    columns = {name: counts_in(events) for name, events in histories.items()}
    columns["in all"] = sum(columns.values(), Counter[str]())
    width = max(map(len, ROWS))
    print(" " * width, *columns, sep="  ")
    for row in ROWS:
        cells = (str(counts[row] or "-").rjust(len(name)) for name, counts in columns.items())
        print(row.ljust(width), *cells, sep="  ")

    events = [event for history in histories.values() for event in history]
    faults = of_kind(events, "fault")
    print("Faults by kind:", listed(Counter(fault.detail.split()[0] for fault in faults)))
    print("Faults by target:", listed(Counter(fault.who.rstrip("0123456789") for fault in faults)))
    print(f"Rounds: {len(of_kind(events, 'healed'))}. "
          f"Full disks that failed a write: {len(of_kind(events, 'bit'))}. "
          f"Changes that failed and were ordered again: {len(of_kind(events, 'interrupted'))}.")


def print_findings(name: str, findings: list[Finding], examples: int = 2) -> None:
    counts = Counter(finding.kind for finding in findings)
    print(f"{name}: {listed(counts)}")
    for kind in counts:
        for finding in [finding for finding in findings if finding.kind == kind][:examples]:
            print(f"  {kind}: {finding.text}")
