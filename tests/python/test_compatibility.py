"""The package against the names and signatures of release 0.1."""

import runpy
from pathlib import Path

import pytest

import baton
import baton.testing

FOLDER = Path(__file__).resolve().parents[1] / "compatibility"
facts = runpy.run_path(str(FOLDER / "facts.py"))
python_names = runpy.run_path(str(FOLDER / "python_names.py"))["python_names"]


def require_names_of_0_1():
    facts["require"](facts["load"]("python.txt"), python_names(baton, baton.testing))


def test_every_call_of_release_0_1_is_still_valid():
    require_names_of_0_1()


@pytest.mark.parametrize("replacement, complaint", [
    (None, "- takes name by name"),
    (lambda self, lock, token: None, "- takes name by name"),
    (lambda self, token, name: None, "- takes name as argument 1"),
    (lambda self, name, token, more: None, r"- requires \(name, token\)"),
], ids=["removed", "renamed argument", "reordered arguments", "new required argument"])
def test_control_a_changed_method_is_noticed(monkeypatch, replacement, complaint):
    monkeypatch.setattr(baton.Client, "check", replacement)
    with pytest.raises(AssertionError, match=complaint):
        require_names_of_0_1()
