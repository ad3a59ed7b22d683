"""Takes each rule out of a scratch copy in turn, and reports the check that notices."""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path
from typing import NamedTuple

CHECKOUT = Path(__file__).resolve().parents[2]
TIME_LIMIT = 3600  # Seconds for any one command, since a core that lacks a rule may loop.


class Removal(NamedTuple):
    name: str
    rule: str
    edits: list[list[str]]


def edited(removal: Removal) -> dict[str, str]:
    files: dict[str, str] = {}
    for path, old, new in removal.edits:
        text = files.get(path) or (CHECKOUT / path).read_text()
        if text.count(old) != 1:
            sys.exit(f"{removal.name}: {path} has {old!r} {text.count(old)} times: mend removals.toml")
        files[path] = text.replace(old, new)
    return files


class BuildError(Exception):
    pass


class Scratch:
    def __init__(self, folder: Path, seeds: int) -> None:
        self.folder = folder
        self.seeds = seeds
        shutil.copytree(CHECKOUT, folder, dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns(".git", "build", "build-*"))
        # File by file, so that an edit recompiles little.
        self.build("cmake", "--preset", "release", "-DCMAKE_UNITY_BUILD=OFF", "-DCMAKE_CXX_FLAGS_RELEASE=-O1",
                   "-DBATON_WERROR=OFF")

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(("timeout", str(TIME_LIMIT), *command), cwd=self.folder, text=True,
                              errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)

    def build(self, *command: str) -> None:
        result = self.run(*command)
        if result.returncode != 0:
            raise BuildError(result.stdout)

    def simulator_says(self) -> str:
        self.build("ninja", "-C", "build", "baton_sim")
        result = self.run("build/bin/baton-sim", "--seeds", str(self.seeds), "--stop")
        if failures := re.findall(r"^seed (\d+) failed: (\w+)", result.stdout, re.M):
            return "simulator, seed {}: {}".format(*min(failures, key=lambda failure: int(failure[0])))
        return f"simulator: exit {result.returncode}" if result.returncode else ""

    def unit_tests_say(self) -> str:
        self.build("ninja", "-C", "build", "unit_tests")
        result = self.run("build/bin/unit_tests", "--abort")
        name = re.search(r"^-{79}\n(.*?)\n-{79}", result.stdout, re.M | re.S)
        return f"unit test: {' '.join(name[1].split()) if name else 'a crash'}" if result.returncode else ""

    def stories_say(self) -> str:
        self.build("ninja", "-C", "build", "baton_scenarios")
        result = self.run("build/bin/baton-scenarios", "tests/scenarios")
        name = re.search(r"^tests/scenarios/(\S+?):", result.stdout, re.M)
        return f"story: {name[1] if name else 'a crash'}" if result.returncode else ""

    def catcher_of(self, files: dict[str, str]) -> str:
        originals = {path: (self.folder / path).read_text() for path in files}
        self.write(files)
        try:
            return self.simulator_says() or self.stories_say() or self.unit_tests_say()
        finally:
            self.write(originals)

    def write(self, files: dict[str, str]) -> None:
        for path, text in files.items():
            (self.folder / path).write_text(text)


def main() -> int:
    table = tomllib.loads(Path(__file__).with_name("removals.toml").read_text())
    parser = argparse.ArgumentParser(prog="scripts/remove-rules", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="RULE", help="all by default: --list names them")
    parser.add_argument("--seeds", type=int, default=5000, help="how many the simulator gets for each (5000)")
    parser.add_argument("--list", action="store_true", help="list them, and check that each edit applies")
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in table]:
        parser.error(f"no rule is called {unknown[0]!r}: see --list")
    removals = [Removal(name, **table[name]) for name in options.names or table]
    files = [edited(removal) for removal in removals]
    if options.list:
        print("\n".join(f"{removal.name:29} {removal.rule}" for removal in removals))
        return 0

    with tempfile.TemporaryDirectory(prefix="baton-rules-") as folder:
        print("Building a scratch copy, and checking that it passes with every rule", file=sys.stderr)
        scratch = Scratch(Path(folder), options.seeds)
        if catcher := scratch.catcher_of({}):
            sys.exit(f"it fails with no rule removed: {catcher}")
        missed = 0
        for removal, edit in zip(removals, files):
            try:
                catcher = scratch.catcher_of(edit)
            except BuildError as error:
                print(f"{error}\n{removal.name}: it does not build: mend removals.toml", file=sys.stderr)
                catcher = ""
            missed += not catcher
            print(f"{removal.name:29} {catcher or 'NOT CAUGHT'}", flush=True)
    print(f"{len(removals)} rules removed: {len(removals) - missed} caught, {missed} not caught")
    return 1 if missed else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except BuildError as error:
        sys.exit(f"{error}\nthe scratch copy does not build")
