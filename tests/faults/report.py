"""Prints what histories hold, and what the checker finds in them."""
from collections import Counter

from checker import Finding, failovers, new_epochs, of_kind
from history import Event


def figures(events: list[Event]) -> dict[str, int]:
    kinds = Counter(event.kind for event in events)
    return {"faults": kinds["fault"], "grants": kinds["grant"], "updates": kinds["write"],
            "failovers": failovers(events), "new epochs": new_epochs(events), "lost holds": kinds["lost"],
            "stale writes refused": sum(event.detail == "write" for event in of_kind(events, "refused"))}


def listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.most_common())


def print_figures(histories: dict[str, list[Event]]) -> None:
    rows = {name: figures(events) for name, events in histories.items()}
    columns = list(figures([]))
    rows["in all"] = {column: sum(row[column] for row in rows.values()) for column in columns}
    width = max(map(len, rows))
    print(" " * width, *columns, sep="  ")
    for name, row in rows.items():
        print(name.ljust(width), *(str(row[column]).rjust(len(column)) for column in columns), sep="  ")

    events = [event for history in histories.values() for event in history]
    faults = of_kind(events, "fault")
    print("Faults by kind:", listed(Counter(fault.detail.split()[0] for fault in faults)))
    print("Faults by target:", listed(Counter(fault.who.rstrip("0123456789") for fault in faults)))
    print(f"Rounds: {len(of_kind(events, 'healed'))}. "
          f"Full disks that failed a write: {len(of_kind(events, 'bit'))}.")


def print_findings(name: str, findings: list[Finding]) -> None:
    counts = Counter(finding.kind for finding in findings)
    print(f"{name}: {listed(counts)}")
    for kind in counts:
        for finding in [finding for finding in findings if finding.kind == kind][:2]:
            print(f"  {kind}: {finding.text}")
