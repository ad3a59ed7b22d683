"""The installed package, its test broker, and its page."""

import ast
import graphlib
import os
import pickle
import re
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

import baton
import baton_client
from baton.testing import TestBroker
from support import eventually, is_free, output_of, state_of

CHECKOUT = Path(__file__).parents[2]
PACKAGE = Path(baton_client.__file__).parent


def scratch_folder_of(pid):
    return Path(os.readlink(f"/proc/{pid}/fd/2")).parent


def test_it_is_installed_outside_the_checkout_with_its_types():
    assert CHECKOUT not in PACKAGE.parents
    assert (PACKAGE / "py.typed").exists()
    assert metadata.version("baton-client") == baton.__version__


def test_both_names_give_the_same_things():
    assert all(getattr(baton, name) is getattr(baton_client, name) for name in baton_client.__all__)
    assert TestBroker is baton_client.testing.TestBroker


def test_it_works_beside_another_package_named_baton(baton_broker, tmp_path):
    assert not [file for file in metadata.files("baton-client") if file.parts[0] == "baton"]
    for ours in (PACKAGE, Path(baton.__file__)):
        (tmp_path / ours.name).symlink_to(ours)
    (tmp_path / "baton").mkdir()
    (tmp_path / "baton/__init__.py").write_text("whose = 'theirs'")
    subprocess.run([sys.executable, "-c", f"""if True:
        import pickle, baton, baton_client, baton_client.testing
        lock = pickle.loads(pickle.dumps(baton_client.Client({baton_broker.address!r}).lock("a")))
        assert baton.whose == "theirs" and lock.acquire()
        assert type(pickle.loads(pickle.dumps(baton_client.Timeout()))) is baton_client.Timeout
    """], cwd=tmp_path, check=True)


def test_a_lock_that_release_0_1_pickled_still_works(baton_broker):
    stored = (Path(__file__).parent / "lock_0_1.pickle").read_bytes()
    with pickle.loads(stored.replace(b"ADDRESS", baton_broker.address.encode())) as hold:
        assert hold.name == "a" and hold.held


def test_the_stub_names_what_the_module_has():
    def public(thing):
        return {name for name in vars(thing) if not name.startswith("_")}

    def declared(node):
        return {item.target.id if isinstance(item, ast.AnnAssign) else item.name
                for item in node.body if not isinstance(item, (ast.ImportFrom, ast.Assign))} - {"__init__"}

    stub = ast.parse((PACKAGE / "_native.pyi").read_text())
    assert declared(stub) == public(baton._native)
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            assert declared(node) == public(getattr(baton._native, node.name))


def test_no_modules_import_each_other():
    def imported_by(file):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.level == 1:
                yield from [node.module] if node.module else [alias.name for alias in node.names]

    imports = {file.stem: set(imported_by(file)) for file in PACKAGE.glob("*.py")}
    order = list(graphlib.TopologicalSorter(imports).static_order())  # It raises CycleError.
    assert order.index("_lock") < order.index("_client")


def test_a_type_checker_sees_the_types_under_both_names(tmp_path):
    program = """\
import NAME
from NAME.testing import TestBroker

client = NAME.Client.from_env(label=NAME.__version__ + TestBroker().address)

@client.lock("a", ttl="10s", reentrant=False)
def double(number: int) -> int:
    return 2 * number

async def token() -> int:
    async with client.lock("a") as hold:
        return hold.token

double("two")  # wrong
client.lock("a", ttl=[10])  # wrong
with client.lock_all(["a", "b"]) as holds:
    holds[0].token.upper()  # wrong
"""
    names = ["baton", "baton_client"]
    for name in names:
        (tmp_path / f"uses_{name}.py").write_text(program.replace("NAME", name))
    result = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "."], cwd=tmp_path, capture_output=True, text=True)
    wrong = [str(number) for number, line in enumerate(program.splitlines(), 1) if line.endswith("# wrong")]
    found = re.findall(r"^(.*):(\d+): error", result.stdout, re.MULTILINE)
    assert set(found) == {(f"uses_{name}.py", line) for name in names for line in wrong}, result.stdout


def test_the_examples_in_the_docs_run(baton_broker, tmp_path):
    pages = "".join(
        (CHECKOUT / page).read_text() for page in ("README.md", "docs/python.md", "docs/celery-and-tooz.md"))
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
