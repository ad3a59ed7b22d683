"""Each feature of the C++ client, through the binding."""

import contextlib
import functools
import subprocess
import threading

import pytest

import baton
from baton.testing import TestBroker
from support import PATIENCE, eventually, in_thread, is_free, waiters


def test_readers_share_and_change_mode(client, rival):
    with client.lock("a", shared=True) as mine:
        with rival.lock("a", shared=True):
            assert not mine.try_upgrade()
        before = mine.token
        assert mine.try_upgrade() and mine.token > before
        assert not rival.lock("a", shared=True).acquire(False)
        mine.downgrade()
        assert rival.lock("a", shared=True).acquire(False)
        with pytest.raises(baton.Deadlock):
            client.lock("a").acquire()


def test_several_names_are_all_or_none(client, rival):
    both = client.lock_all(iter(["b", b"a"]))
    with rival.lock("a"):
        assert not both.acquire(timeout=0.01) and is_free(rival, "b")
    with both as holds:
        assert [hold.name for hold in holds] == ["b", b"a"] and both.holds == holds and both.held
        holds[0].release()
        assert is_free(rival, "b") and not is_free(rival, "a")
    assert is_free(rival, "a")


def test_a_condition_hands_the_lock_over_and_back(client, rival):
    def produce():
        with rival.lock("queue") as lock:
            items.append(lock.token)
            lock.notify_one("filled")

    items = []
    with client.lock("queue") as lock:
        assert lock.wait("filled", timeout=0.01) is False and lock.held
        with client.lock("queue"), pytest.raises(baton.InvalidArgument, match="re-entered"):
            lock.wait("filled")
        producer = in_thread(produce)
        assert lock.wait("filled") is True
        assert lock.held and lock.token > items[0]
    producer.result()


def test_a_detached_hold_outlives_its_client(baton_broker, rival):
    with baton.Client(baton_broker.address) as client:
        hold = client.acquire_detached("a", ttl=60)
    with pytest.raises(baton.Timeout):
        rival.acquire_detached("a", ttl=60, blocking=False)
    rival.renew_detached(hold.handle, 600)
    [holder] = rival.inspect("a").holders
    assert (holder.token, holder.session) == (hold.token, 0) and 500 < holder.ttl_left < 700
    rival.release_detached(hold.handle)
    with pytest.raises(baton.LockLost):
        rival.renew_detached(hold.handle)


def test_a_minimum_hold_outlasts_its_release(client, rival):
    with client.lock("a", min_hold=60):
        pass
    assert not is_free(rival, "a")


def test_a_watch_gives_each_change_until_it_is_closed(client, rival):
    watch = client.watch("leader")
    assert watch.next() == [] and watch.next(timeout=0.01) is None
    with rival.lock("leader", value="here"):
        assert [holder.value for holder in next(watch)] == ["here"]
    assert next(watch) == []
    rest = in_thread(lambda: list(watch))
    eventually(lambda: watch._reading)
    with pytest.raises(baton.InvalidArgument, match="another thread"):
        watch.next()
    watch.close()
    assert rest.result() == []
    with pytest.raises(baton.Closed):
        watch.next()


def test_listings_and_status(baton_broker, client, rival):
    with rival.lock("x/a", limit=1, value="v") as hold, rival.lock("y", shared=True):
        waiter = in_thread(client.lock("x/a", limit=1).acquire)
        eventually(lambda: waiters(client, "x/a"))
        [lock] = client.list("x/")
        [holder], [waiting] = lock.holders, lock.waiters
        session = rival.connect()
        assert holder == baton.HolderInfo(
            "rival", session, hold.token, holder.held_for, None, False, 1, "v", slots=("0",))
        session = client.connect()
        assert waiting == baton.WaiterInfo(waiting.label, session, waiting.waited_for, True, False, 1)
        assert client.inspect("y").holders[0].shared
        [status] = client.status()
        assert (status.address, status.role) == (baton_broker.address, "primary")
        assert (status.version, status.sessions, status.holds, status.waits) == (baton.__version__, 2, 2, 1)
    assert waiter.result()
    for order in (client.switchover, client.force_promote):
        with pytest.raises(baton.Error, match="standby|primary|group"):
            order()


def test_a_loss_is_signalled_every_way(client, rival):
    called = threading.Event()
    with pytest.raises(baton.LockLost, match="'a'"), client.lock("a") as lock:
        lock.on_lost(called.set)
        assert not lock.wait_lost(timeout=0.01) and not lock.lost and 0 < lock.remaining <= 5
        assert rival.evict("a") == 1
        assert lock.wait_lost() and called.wait(PATIENCE)
        assert lock.lost and not lock.held and lock.remaining == 0
        with pytest.raises(baton.LockLost):
            lock.renew()
    assert lock.lost and is_free(client, "a")


def test_a_release_is_no_loss(client):
    with client.lock("a") as lock:
        watcher = in_thread(lock.wait_lost)
        eventually(lambda: lock._loss_jobs)
    assert watcher.result() is False and lock.wait_lost() is False


def test_a_loss_does_not_hide_the_blocks_own_exception(client):
    with pytest.raises(KeyError), client.lock("a", ttl=600) as lock:
        with contextlib.suppress(baton.LockLost):
            lock.renew(0.01)
        assert lock.wait_lost()
        raise KeyError


def test_closing_ends_every_wait_and_hold(client, rival):
    def sleep():
        with client.lock("queue") as lock:
            asleep.set()
            lock.wait("never")

    asleep = threading.Event()
    held = client.lock("held")
    held.acquire()
    watch = client.watch("taken")
    with rival.lock("taken"):
        watch.next()
        calls = [in_thread(call) for call in (
            client.lock("taken").acquire, client.lock_all(["taken", "free"]).acquire, watch.next, sleep,
            lambda: client.acquire_detached("taken", ttl=60),
        )]
        eventually(lambda: waiters(rival, "taken") == 3 and asleep.is_set() and is_free(rival, "queue"))
        client.close()
        assert [type(call.exception()) for call in calls] == [baton.Closed] * 5
    assert held.lost and rival.list() == []
    with pytest.raises(baton.LockLost):
        held.release()
    with pytest.raises(baton.Closed):
        held.acquire()


def test_a_brokers_limit_has_its_own_exception():
    arguments = ["--max-holds-and-waits", "1"]
    with TestBroker(arguments=arguments) as broker, baton.Client(broker.address) as client:
        with client.lock("a"), pytest.raises(baton.LimitExceeded):
            client.lock("b").acquire()


def test_keys(tmp_path):
    for name in ("broker", "billing"):
        subprocess.run(["baton", "keygen", name], cwd=tmp_path, check=True, capture_output=True)
    config = tmp_path / "batond.toml"
    config.write_text(
        'key = "broker.key"\n[[keys]]\nname = "billing"\npublic_key = "billing.pub"\nrole = "user"\n'
        'prefixes = ["billing/"]\n'
    )
    keys = {"key": tmp_path / "billing.key", "broker_keys": tmp_path / "broker.pub"}
    with TestBroker(arguments=["--config", config]) as broker, baton.Client(broker.address, **keys) as client:
        assert is_free(client, "billing/a")
        with pytest.raises(baton.NotPermitted):
            client.lock("other").acquire()
        with pytest.raises(baton.NotPermitted, match="give `key` and `broker_keys`"):
            baton.Client(broker.address).connect()
        with pytest.raises(baton.Unavailable, match="in `broker_keys`"):
            wrong = {**keys, "broker_keys": tmp_path / "billing.pub"}
            baton.Client(broker.address, connect_timeout=1.5, **wrong).connect()


def test_a_majority_survives_one_broker_and_not_two():
    # A new broker's vote counts in full only after this long.
    caps = ["--max-session-timeout", "1.5", "--max-earlier-session-timeout", "1.5"]
    start = functools.partial(TestBroker, arguments=caps)
    with start() as first, start() as second, start() as third:
        addresses = [first.address, second.address, third.address]
        options = {"majority": addresses, "session_timeout": 1.5, "connect_timeout": 1}
        with baton.Client(**options) as client, baton.Client(**options) as rival:
            first.close()
            with client.lock("a") as lock:
                assert rival.check("a", lock.token) and not is_free(rival, "a")
            with pytest.raises(baton.InvalidArgument, match="majority"):
                client.lock("a", limit=2).acquire()
            second.close()
            with pytest.raises(baton.NoMajority):
                client.lock("a").acquire()
