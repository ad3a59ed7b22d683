"""What is known about a release: a set of (subject, fact) pairs. A later release may only add to it."""

import subprocess
from pathlib import Path

FIXTURES = Path(__file__).resolve().parent / "release-0.1"


def save(name, facts):
    subjects = {}
    for subject, fact in facts:
        subjects.setdefault(subject, {})[fact] = None
    with open(FIXTURES / name, "w") as file:
        for subject, known in subjects.items():
            file.write(subject + "\n" + "".join(f"    {fact}\n" for fact in known))


def load(name, subjects=None):
    facts, subject = [], None
    for line in (FIXTURES / name).read_text().splitlines():
        if line.startswith("    "):
            facts.append((subject, line[4:]))
        else:
            subject = line
    assert facts, f"{name} is empty"
    return [(subject, fact) for subject, fact in facts if subjects is None or subject in subjects]


def require(frozen, found):
    """Fails unless every frozen fact was found, and shows what was found in place of those that were not."""
    frozen, found = list(frozen), list(found)
    assert frozen, "there is nothing to check"
    lost, gained = set(frozen) - set(found), set(found) - set(frozen)
    lines = []
    for subject in sorted({subject for subject, _ in lost}):
        lines.append(subject)
        lines += [f"  - {fact}" for about, fact in sorted(lost) if about == subject]
        lines += [f"  + {fact}" for about, fact in sorted(gained) if about == subject]
    assert not lost, "this differs from release 0.1:\n" + "\n".join(lines)


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout
