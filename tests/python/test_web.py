"""Flask and Django under each of gunicorn's workers."""

import contextlib
import http.client
import os
import random
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import baton
from support import PATIENCE, eventually, in_thread, waiters

PROCESSES, REQUESTS = 2, 8
PATHS = ["/flask", "/django"] * (REQUESTS // 2)


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def gunicorn(folder, worker, preload, **variables):
    def get(path):
        with contextlib.closing(http.client.HTTPConnection(*address, timeout=PATIENCE)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            assert response.status == 200
            return response.read().decode()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        command = [
            sys.executable, "-m", "gunicorn", "web_app:both", "--pythonpath", Path(__file__).parent,
            "--bind", f"fd://{listener.fileno()}", "--workers", str(PROCESSES), "--worker-class", worker,
            "--graceful-timeout", "0", "--log-level", "warning", *["--preload"] * preload,
            *["--threads", str(REQUESTS + 1)] * (worker == "gthread"),
        ]
        environment = {**os.environ, "MARKER": str(folder / "inside"), **variables}
        with running(command, env=environment, pass_fds=[listener.fileno()], cwd=folder):
            yield get


def check_exclusion(client, get, worker, while_they_wait=lambda: None):
    with client.lock("a"):
        answers = [in_thread(lambda path=path: get(path)) for path in PATHS]
        eventually(lambda: waiters(client, "a") == (PROCESSES if worker == "sync" else REQUESTS))
        if worker != "sync":
            assert get("/ping") == "pong"
        while_they_wait()
    assert len({answer.result() for answer in answers}) == REQUESTS

    # These come while a request is inside, which is when a wrong re-entry would happen.
    answers = [in_thread(lambda path=path: [get(path) for _ in range(3)]) for path in PATHS[:6]]
    assert len({token for answer in answers for token in answer.result()}) == 18


@pytest.mark.parametrize("preload", [False, True], ids=["plain", "preload"])
@pytest.mark.parametrize("worker", ["sync", "gthread", "gevent", "eventlet"])
def test_requests_exclude_each_other(baton_broker, client, tmp_path, worker, preload):
    with gunicorn(tmp_path, worker, preload, BATON_BROKER=baton_broker.address) as get:
        check_exclusion(client, get, worker)


def test_requests_exclude_each_other_through_the_failover_of_a_pair_with_keys(tmp_path):
    for name in ("broker", "web"):
        subprocess.run(["baton", "keygen", name], cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "batond.toml").write_text(
        'key = "broker.key"\n[[keys]]\nname = "web"\npublic_key = "web.pub"\nrole = "user"\n'
    )
    host = f"127.{random.randint(100, 250)}.{random.randint(0, 255)}.{random.randint(1, 254)}"
    witness, members = f"{host}:17400", [f"{host}:17411", f"{host}:17421"]
    key, broker_key = str(tmp_path / "web.key"), str(tmp_path / "broker.pub")

    with contextlib.ExitStack() as stack:
        def start(address, *words):
            command = ["batond", *words, "--listen", address, "--config", "batond.toml", "--data", address]
            return stack.enter_context(running(command, cwd=tmp_path))

        def kill_the_primary():
            eventually(lambda: any(broker.role == "standby" and broker.in_sync for broker in client.status()))
            [primary] = [broker.address for broker in client.status() if broker.role == "primary"]
            brokers[primary].kill()

        start(witness, "witness")
        group = ["--peer", ",".join(members), "--arbiter", f"witness://{witness}", "--http", "off"]
        brokers = {member: start(member, *group) for member in members}
        client = stack.enter_context(baton.Client(
            members, key=key, broker_keys=broker_key, connect_timeout=PATIENCE, session_timeout=PATIENCE))
        client.connect()
        get = stack.enter_context(gunicorn(
            tmp_path, "gevent", True, BATON_BROKER=",".join(members), BATON_KEY=key,
            BATON_BROKER_KEY=broker_key, BATON_CONNECT_TIMEOUT="20s", BATON_SESSION_TIMEOUT="20s"))
        check_exclusion(client, get, "gevent", kill_the_primary)
