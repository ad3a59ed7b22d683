import faulthandler
import subprocess
import sys
import textwrap

import pytest

import baton


@pytest.fixture(autouse=True)
def watchdog():
    faulthandler.dump_traceback_later(60, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture
def client(baton_client):
    baton_client.connect()  # Or a short timeout could end before the broker is found.
    return baton_client


@pytest.fixture
def rival(baton_broker):
    with baton.Client(baton_broker.address, label="rival") as other:
        other.connect()
        yield other


@pytest.fixture
def spawn(baton_broker, tmp_path):
    """Starts a script that has `address`, and a `client` whose holds would outlast the test."""
    processes = []

    def start(source, before=""):
        script = tmp_path / f"script{len(processes)}.py"
        script.write_text(
            f"{before}\n"
            "import asyncio, os, signal, sys, threading, time, baton\n"
            "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
            f"address = {baton_broker.address!r}\n"
            "client = baton.Client(address, session_timeout=60, connect_timeout=60)\n"
            + textwrap.dedent(source)
        )
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        processes.append(subprocess.Popen([sys.executable, "-u", script], text=True, **pipes))
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()
