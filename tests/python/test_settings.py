"""The environment, durations as text, and the log."""

import logging
import os
import pickle
import subprocess
import sys

import pytest

import baton
from support import PATIENCE, eventually, frozen, in_thread, output_of


def test_from_env_reads_the_variables_and_keywords_replace_them(baton_broker, client, monkeypatch):
    monkeypatch.setenv("BATON_BROKER", f" {baton_broker.address} ")
    monkeypatch.setenv("BATON_LABEL", "from the shell")
    monkeypatch.setenv("BATON_SESSION_TIMEOUT", "1m")
    for options, label in [({}, "from the shell"), ({"label": "given"}, "given")]:
        with baton.Client.from_env(**options) as own, own.lock("a") as hold:
            assert client.inspect("a").holders[0].label == label and hold.remaining > 30
    monkeypatch.setenv("BATON_CONNECT_TIMEOUT", "soon")
    with pytest.raises(baton.InvalidArgument, match="BATON_CONNECT_TIMEOUT.*soon"):
        baton.Client.from_env()


def test_a_client_under_baton_run_shows_that_it_waits_for_its_parent(baton_broker, client, monkeypatch):
    with client.lock("a") as hold:
        for name, value in [("BROKER", baton_broker.address), ("LOCK", "a"), ("TOKEN", str(hold.token))]:
            monkeypatch.setenv(f"BATON_{name}", value)
        with pickle.loads(pickle.dumps(baton.Client.from_env())) as child:
            waiter = in_thread(child.lock("a").acquire)
            eventually(lambda: [waiting.cycle for waiting in client.inspect("a").waiters] == [("a",)])
            hold.release()
            assert waiter.result()


@pytest.mark.parametrize("variable, call, warnings", [
    ("127.0.0.1:7412", "Client()", 1), ("127.0.0.1:7411", "Client()", 0), ("", "Client()", 0),
    ("127.0.0.1:7412", "Client('127.0.0.1:7411')", 0), ("127.0.0.1:7412", "Client.from_env()", 0),
])
def test_a_client_with_no_broker_keeps_the_default_and_warns_once(variable, call, warnings):
    # A client dials at once. In a network of its own, it cannot reach a broker that this machine runs.
    result = subprocess.run(
        ["unshare", "--map-root-user", "--net", sys.executable, "-c", f"import baton; baton.{call}; "
         f"print(baton.{call})"],
        env={**os.environ, "BATON_BROKER": variable}, capture_output=True, text=True, timeout=PATIENCE,
    )
    address = variable if "from_env" in call else "127.0.0.1:7411"
    assert result.stdout == f"<baton.Client '{address}'>\n", result.stderr
    assert ["from_env()" in line for line in result.stderr.splitlines()] == [True] * warnings


def test_durations_may_be_text(baton_broker, rival):
    with baton.Client(baton_broker.address, session_timeout="1m", connect_timeout="20s") as client:
        with client.lock("a", ttl="1h30m", timeout="20s") as hold:
            assert 5300 < client.inspect("a").holders[0].ttl_left <= 5400
            hold.renew("10m")
            assert 500 < client.inspect("a").holders[0].ttl_left <= 600
            assert not rival.lock("a", poll="5ms").acquire(timeout="0.02") and not hold.wait_lost("1ms")


def logged(caplog, level, words):
    return any(record[:2] == ("baton", level) and words in record[2] for record in caplog.record_tuples)


def test_a_lost_lock_is_logged_though_nobody_asks(client, rival, caplog):
    client.lock("100%s\n").acquire()
    rival.evict("100%s\n")
    eventually(lambda: logged(caplog, logging.WARNING, "lost the lock '100%s"))
    assert "evicted" in caplog.text and not any("\n" in message for message in caplog.messages)


def test_a_lost_broker_and_its_return_are_logged(baton_broker, caplog):
    caplog.set_level(logging.INFO)
    with baton.Client(baton_broker.address, session_timeout=1, connect_timeout=PATIENCE) as client:
        client.connect()
        with frozen(baton_broker):
            eventually(lambda: logged(caplog, logging.WARNING, baton_broker.address))
        client.connect()
        eventually(lambda: logged(caplog, logging.INFO, "the broker is back"))


def test_a_forked_child_logs_its_own_losses(spawn):
    assert output_of(spawn("""
        import logging, queue, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        lines = queue.SimpleQueue()
        logging.getLogger("baton").addFilter(lambda record: lines.put(record.getMessage()))
        client.connect()
        child = os.fork()
        if child != 0:
            os.waitpid(child, 0)
        client.lock("parent's" if child else "child's", ttl=0.01).acquire()
        print("child" in lines.get(timeout=15))
    """)) == "True\nFalse\n"


def test_the_logs_reader_takes_no_signal_and_cannot_be_joined(spawn):
    assert output_of(spawn("""
        client.connect()
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
        os.kill(os.getpid(), signal.SIGTERM)
        print(signal.sigwait([signal.SIGTERM]).name, len(threading.enumerate()))
    """)) == "SIGTERM 1\n"
