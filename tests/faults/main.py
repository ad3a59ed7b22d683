"""Runs the deployments side by side, and checks their histories. scripts/faults describes the options."""
import argparse
import math
import os
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random, randrange

from campaign import Campaign
from checker import check
from deployment import PROGRAMS, SHAPES, Deployment
from history import Event, load
from hosts import SCRATCH, Network, call, run_isolated
from report import print_figures, print_findings

CONTROL = "no-arbiter"


def deployment_names(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",")]
    for name in names:
        if name not in SHAPES:
            raise argparse.ArgumentTypeError(f"none is called {name!r}: use {', '.join(SHAPES)}")
    return names


def parse_options() -> argparse.Namespace:
    build = Path(__file__).resolve().parents[2] / "build"
    parser = argparse.ArgumentParser("scripts/faults")
    parser.add_argument("--faults", type=int, default=36, metavar="N")
    parser.add_argument("--seed", type=int, default=randrange(1_000_000), metavar="S")
    parser.add_argument("--deployment", type=deployment_names, action="extend", metavar="NAME[,NAME]")
    parser.add_argument("--output", type=Path, default=build / "faults", metavar="DIR")
    parser.add_argument("--check", type=Path, nargs="+", metavar="HISTORY")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    parser.set_defaults(programs=build / "bin")
    options = parser.parse_args()
    if options.faults < 1:
        parser.error("--faults must be at least 1")
    return options


def run(options: argparse.Namespace) -> dict[str, list[Event]]:
    call("mount", "-t", "tmpfs", "scratch", SCRATCH)
    PROGRAMS.mkdir()
    for program in ("batond", "baton", "baton_faults_worker"):
        shutil.copy(options.programs / program, PROGRAMS)  # So that a rebuild cannot change a run.

    names = [name for name in SHAPES if name in (options.deployment or SHAPES)]
    share = math.ceil(options.faults / max(1, len(set(names) - {CONTROL})))
    print(f"Seed {options.seed}. Histories and logs go to {options.output}", file=sys.stderr)

    def run_one(number: int, name: str) -> list[Event]:
        random = Random(f"{options.seed} {name}")
        deployment = Deployment(SHAPES[name], Network(number), options.output / name, random)
        Campaign(deployment, random).run(share)
        return load(options.output / name / "history.jsonl")

    call("ip", "netns", "add", "first")  # The first sets up their folder, and must not race with another.
    with ThreadPoolExecutor(len(names)) as pool:
        return dict(zip(names, pool.map(run_one, range(len(names)), names)))


def judge(histories: dict[str, list[Event]]) -> bool:
    """The control passes only if the checker catches it."""
    passed = True
    control = histories.pop(CONTROL, None)
    if histories:
        print_figures(histories)
    for name, events in histories.items():
        if findings := check(events):
            print_findings(f"FAILED {name}", findings)
            passed = False
    if control is not None:
        findings = check(control)
        caught = any(finding.kind == "overlap" for finding in findings)
        title = f"{CONTROL}, flagged as it must be" if caught else f"FAILED {CONTROL}, no overlap seen"
        print_findings(title, findings)
        passed = passed and caught
    return passed


def main() -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    options = parse_options()
    start = time.monotonic()
    if options.check:
        histories = {str(path.absolute()): load(path) for path in options.check}
    else:
        if not (options.isolated and os.getpid() == 1):
            return run_isolated([sys.executable, *sys.argv, "--isolated"])
        histories = run(options)
    passed = judge(histories)
    print(f"{'Passed' if passed else 'FAILED'} in {time.monotonic() - start:.0f} s")
    return 0 if passed else 1


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(f"scripts/faults: {error}")
