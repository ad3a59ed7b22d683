"""Real Celery workers, with Redis as their queue."""
import contextlib
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

import baton
from support import PATIENCE, eventually, waiters

# Debian's Celery and its dependencies use parts of Python that are on their way out.
pytestmark = pytest.mark.filterwarnings("ignore")
HERE = Path(__file__).parent


class Site:
    def __init__(self, stack, folder):
        self.stack, self.folder = stack, folder
        self.run("redis-server", "--port", "0", "--unixsocket", folder / "redis", "--save", "")
        eventually((folder / "redis").exists)
        self.tasks = SimpleNamespace(**runpy.run_path(str(HERE / "celery_app.py")))

    def run(self, *command):
        process = subprocess.Popen(command, cwd=self.folder, start_new_session=True)
        self.stack.callback(self.kill, process)
        return process

    def start_worker(self, pool):
        return self.run(
            sys.executable, "-m", "celery", "--workdir", HERE, "-A", "celery_app", "worker",
            "-P", pool, "-c", "4", "--without-gossip", "--without-mingle", "--without-heartbeat")

    @staticmethod
    def kill(process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def lines(self, task):
        log = self.folder / "log"
        lines = map(str.split, log.read_text().splitlines() if log.exists() else [])
        return [words[1:] for words in lines if words[:1] == [task]]

    def open_gate(self, name):
        (self.folder / name).touch()


@pytest.fixture
def site(baton_broker, monkeypatch):
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))  # A socket's path must be short.
        monkeypatch.setenv("TASK_FOLDER", str(folder))
        monkeypatch.setenv("BATON_BROKER", baton_broker.address)
        site = Site(stack, folder)
        yield site
        site.tasks.app.conf.baton_client.close()
        site.tasks.app.backend.remove_pending_result = lambda result: None  # Redis is about to go.


@pytest.mark.parametrize("pool", ["prefork", "gevent"])
def test_tasks_are_unique_capped_and_paced(site, client, pool):
    tasks = site.tasks
    first = tasks.rebuild.delay("north")
    assert tasks.rebuild.delay(shop="north", full=False).id == first.id
    assert tasks.rebuild.delay("south").id != first.id
    retried = tasks.flaky.delay("north")
    assert tasks.flaky.delay("north", note="ignored").id == retried.id
    expired = tasks.rebuild.apply_async(["west"], expires=0.001)
    worker = site.start_worker(pool)

    # It is one hold from the queue to the end of the last retry.
    assert retried.get(PATIENCE) == 2
    assert len(site.lines("flaky")) == 3 and len({token for token, in site.lines("flaky")}) == 1
    eventually(lambda: len(site.lines("rebuild")) == 2 and expired.ready())
    assert tasks.rebuild.delay("north").id == first.id
    site.open_gate("north")
    site.open_gate("south")
    assert first.get(PATIENCE) == "north"
    eventually(lambda: client.list() == [])
    assert tasks.rebuild.delay("north").get(PATIENCE) == "north"

    films = [tasks.encode.delay(film) for film in range(3)]
    eventually(lambda: waiters(client, "celery/encode") == 1 and len(site.lines("encode")) == 2)
    assert sorted(site.lines("encode")) == [["0"], ["1"]]
    site.open_gate("encode")
    assert [film.get(PATIENCE) for film in films] == [None] * 3

    start = time.monotonic()
    assert max(result.get(PATIENCE) for result in [tasks.call.delay() for _ in range(5)]) - start >= 0.6

    doomed = tasks.rebuild.delay("east")
    eventually(lambda: site.lines("rebuild")[-1][0] == "east")
    site.kill(worker)
    eventually(lambda: client.list() == [])
    assert tasks.rebuild.delay("east").id != doomed.id


def test_a_task_that_is_delivered_again_takes_its_lock_back(site, client):
    result = site.tasks.durable.delay()
    site.start_worker("prefork")
    eventually(lambda: site.lines("durable"))
    os.kill(int(site.lines("durable")[0][0]), signal.SIGKILL)
    eventually(lambda: len(site.lines("durable")) == 2)
    assert site.tasks.durable.delay().id == result.id

    # A message that was sent by name has no lock yet, and finds this one taken.
    with pytest.raises(baton.celery.Duplicate):
        site.tasks.app.send_task("durable").get(PATIENCE)
    site.open_gate("durable")
    result.get(PATIENCE)
    assert len(site.lines("durable")) == 2


def test_a_task_is_locked_without_a_worker_too(site, client):
    tasks = site.tasks
    with pytest.raises(TypeError):
        tasks.rebuild.delay()
    with pytest.raises(Exception, match="no-such"):
        tasks.rebuild.apply_async(["north"], serializer="no-such")
    assert client.list() == []

    tasks.app.conf.task_always_eager = True
    assert tasks.flaky.delay("north").get() == 2
    with client.lock(tasks.rebuild.lock_name(["north"], {})):
        tasks.app.conf.task_always_eager = False
        tasks.rebuild.raise_on_duplicate = True
        with pytest.raises(baton.celery.Duplicate):
            tasks.rebuild.delay("north")
    site.open_gate("north")
    assert tasks.rebuild("north") == "north"
    assert client.list() == []
