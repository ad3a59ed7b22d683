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
from checker import broken_rules, check
from deployment import Deployment
from history import Event, Reader
from hosts import OLD_PROGRAMS, PROGRAMS, SCRATCH, Network, call, run_isolated
from keys import make_keys
from report import print_figures, print_findings
from shapes import BROKEN_BY_A_SPLIT, CONTROL, SHAPES

TOP = Path(__file__).resolve().parents[2]


def deployment_names(text: str) -> list[str]:
    names = [name.strip().lower() for name in text.split(",")]
    for name in names:
        if name not in SHAPES:
            raise argparse.ArgumentTypeError(f"none is called {name!r}: use {', '.join(SHAPES)}")
    return names


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/faults")
    parser.add_argument("--faults", type=int, default=54, metavar="N")
    parser.add_argument("--seed", type=int, default=randrange(1_000_000), metavar="S")
    parser.add_argument("--deployment", type=deployment_names, action="extend", metavar="NAME[,NAME]")
    parser.add_argument("--output", type=Path, default=TOP / "build/faults", metavar="DIR")
    parser.add_argument("--check", type=Path, nargs="+", metavar="HISTORY")
    parser.add_argument("--isolated", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.faults < 1:
        parser.error("--faults must be at least 1")
    return options


def copy_programs() -> None:
    """A rebuild then cannot change a run."""
    PROGRAMS.mkdir()
    for program in ("batond", "baton", "baton_faults_worker"):
        shutil.copy(TOP / "build/bin" / program, PROGRAMS)
    OLD_PROGRAMS.mkdir()
    for program in ("installed/bin/batond", "installed/lib/libbaton.so.0", "baton_faults_worker"):
        shutil.copy(TOP / "build-0.1" / program, OLD_PROGRAMS)


def run(options: argparse.Namespace) -> dict[str, list[Event]]:
    call("mount", "-t", "tmpfs", "scratch", SCRATCH)
    copy_programs()
    make_keys()

    names = [name for name in SHAPES if name in (options.deployment or SHAPES)]
    share = math.ceil(options.faults / max(1, len(set(names) - {CONTROL})))
    print(f"Seed {options.seed}. Histories and logs go to {options.output}", file=sys.stderr)

    def run_one(number: int, name: str) -> list[Event]:
        deployment = Deployment(SHAPES[name], Network(number), options.output / name)
        Campaign(deployment, Random(f"{options.seed} {name}")).run(share)
        return deployment.reader.events()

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
        findings = list(broken_rules(control))
        if missed := BROKEN_BY_A_SPLIT - {finding.kind for finding in findings}:
            print_findings(f"FAILED {CONTROL}, which did not show {sorted(missed)}", check(control))
            passed = False
        else:
            print_findings(f"{CONTROL}, flagged as it must be", findings, examples=1)
    return passed


def main() -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    options = parse_options()
    start = time.monotonic()
    if options.check:
        histories = {str(path.absolute()): Reader(path).events() for path in options.check}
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
