"""Sums up the branches of the cores in LCOV files, for scripts/coverage."""

import sys
from collections import Counter
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
CORES = ["client/core"] + [
    f"broker/{name}" for name in "base table journal sessions jobs claims primary replica relay".split()
]

# A file, a line, and one way out of one of its conditions.
Branch = tuple[Path, int, str]


def core_of(file: Path) -> str:
    return "/".join(file.parts[:2])


def branches_in(report: Path) -> dict[Branch, bool]:
    """Whether each was taken. An invariant that holds has a branch that never is, so those are left out."""
    taken: dict[Branch, bool] = {}
    file = Path()
    source: list[str] = []
    for row in report.read_text().splitlines():
        kind, _, value = row.partition(":")
        if kind == "SF":
            file = Path(value).relative_to(CHECKOUT) if Path(value).is_relative_to(CHECKOUT) else Path()
            source = Path(value).read_text().splitlines() if core_of(file) in CORES else []
        elif kind == "BRDA" and source:
            line, _, way, count = value.split(",")
            if "BATON_INVARIANT" not in source[int(line) - 1]:
                taken[file, int(line), way] = count not in ("-", "0")
    return taken


def main(listing: Path, simulator: Path, tests: Path) -> None:
    branches = branches_in(simulator)
    missed = {branch for branch, is_taken in branches.items() if not is_taken}
    tested = {branch for branch, is_taken in branches_in(tests).items() if is_taken}
    groups = [set(branches), missed, missed - tested]
    counts = [Counter(core_of(file) for file, _, _ in group) for group in groups]
    print(f"{'':18}{'branches':>10}{'not simulated':>15}{'nor tested':>12}")
    for core in CORES:
        print(f"{core:18}{counts[0][core]:10}{counts[1][core]:15}{counts[2][core]:12}")
    print(f"{'in all':18}{len(groups[0]):10}{len(groups[1]):15}{len(groups[2]):12}")

    untested = {branch[:2] for branch in groups[2]}
    with listing.open("w") as output:
        for file, line in sorted({branch[:2] for branch in missed}):
            text = (CHECKOUT / file).read_text().splitlines()[line - 1].strip()
            taken = "never" if (file, line) in untested else "tests only"
            print(f"{file}:{line}: {taken}: {text}", file=output)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
