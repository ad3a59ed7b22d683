"""The installed package, its test broker, and its page."""

import ast
import os
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

import baton
from baton.testing import TestBroker
from support import eventually, is_free, output_of, state_of

CHECKOUT = Path(__file__).parents[2]
PACKAGE = Path(baton.__file__).parent


def scratch_folder_of(pid):
    return Path(os.readlink(f"/proc/{pid}/fd/2")).parent


def test_it_is_installed_outside_the_checkout_with_its_types():
    assert CHECKOUT not in PACKAGE.parents
    assert (PACKAGE / "py.typed").exists()
    assert metadata.version("baton-client") == baton.__version__


def test_the_stub_names_what_the_module_has():
    def public(thing):
        return {name for name in vars(thing) if not name.startswith("_")}

    def declared(node):
        return {item.target.id if isinstance(item, ast.AnnAssign) else item.name
                for item in node.body if not isinstance(item, ast.ImportFrom)} - {"__init__"}

    stub = ast.parse((PACKAGE / "_native.pyi").read_text())
    assert declared(stub) == public(baton._native)
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            assert declared(node) == public(getattr(baton._native, node.name))


def test_the_examples_in_the_docs_run(baton_broker, tmp_path):
    pages = (CHECKOUT / "README.md").read_text() + (CHECKOUT / "docs/python.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", pages, re.DOTALL)
    (tmp_path / "test_page.py").write_text("\n".join(blocks).replace("127.0.0.1:7411", baton_broker.address))
    command = [sys.executable, "-m", "pytest", "-s"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0 and "1 passed" in result.stdout, result.stdout
    for words in re.findall(r'print\("(.*?)"', "".join(blocks)):
        assert (words in result.stdout) == (words != "the lock is lost")


def test_a_test_broker_cleans_up():
    with TestBroker(Path(shutil.which("batond"))) as broker, baton.Client(broker.address) as client:
        folder = scratch_folder_of(broker.pid)
        assert is_free(client, "a") and folder.exists()
    assert state_of(broker.pid) is None and not folder.exists()


def test_a_test_broker_that_cannot_start_says_why():
    with pytest.raises(baton.Unavailable, match="Put batond in PATH"):
        TestBroker("/no/such/batond")


@pytest.mark.parametrize("end", ["exit", "kill"])
def test_a_test_broker_dies_with_its_parent(spawn, end):
    process = spawn("""
        from baton.testing import TestBroker
        broker = TestBroker()
        print(broker.pid)
        sys.stdin.read()
    """)
    pid = int(process.stdout.readline())
    folder = scratch_folder_of(pid)
    process.kill() if end == "kill" else output_of(process)
    eventually(lambda: state_of(pid) in (None, "Z"))
    if end == "kill":
        shutil.rmtree(folder)
    assert not folder.exists()
