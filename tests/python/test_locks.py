"""Lock objects, used from threads."""

import contextlib
import gc
import inspect
import pickle
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

import baton
from support import eventually, frozen, in_thread, is_free, waiters


def test_a_contended_lock_passes_on_with_a_greater_token(client, rival):
    def take():
        with rival.lock("a") as second:
            return second.token

    with client.lock("a", timeout=2) as first:
        waiter = in_thread(take)
        eventually(lambda: waiters(client, "a") == 1)
        assert first.held and client.check("a", first.token) and not waiter.done()
    assert waiter.result() > first.token > 0
    assert not first.held and not first.lost and not client.check("a", first.token)


@pytest.mark.parametrize("arguments", [
    (), (True,), (False,), (0,), (True, 0), (True, 20.5), (True, -1), (False, -1), (False, 0), (False, 1),
    (True, -2), (True, -0.5), (True, float("nan")), (True, float("inf")), (True, 1e100), (True, [1]),
], ids=repr)
def test_acquire_takes_and_refuses_what_threading_does(client, arguments):
    try:
        threading.Lock().acquire(*arguments)
    except Exception as refusal:
        with pytest.raises(type(refusal)):
            client.lock("a").acquire(*arguments)
        with pytest.raises(type(refusal)):
            client.lock("a", **dict(zip(["blocking", "timeout"], arguments)))
    else:
        assert client.lock("a").acquire(*arguments) is True


def test_a_busy_lock_gives_false_or_raises_timeout(client, rival):
    with rival.lock("a"):
        assert client.lock("a").locked()
        assert client.lock("a").acquire(False) is False
        assert client.lock("a", blocking=False).acquire() is False
        assert client.lock("a", timeout=600).acquire(timeout=0) is False
        assert client.lock("a", poll=0.01).acquire(timeout=0.03) is False
        began = time.monotonic()
        assert client.lock("a").acquire(timeout=timedelta(milliseconds=50)) is False
        assert time.monotonic() - began >= 0.05
        for options in ({"blocking": False}, {"timeout": 0.01}):
            with pytest.raises(baton.Timeout, match="'a'"), client.lock("a", **options):
                pytest.fail("it entered")
    assert not client.lock("a").locked()


def test_one_lock_object_and_decorator_serve_many_threads(client):
    lock = client.lock("a")
    tokens = []

    @lock
    def add_one(step: int = 1):
        """Loses updates unless it runs alone."""
        seen = list(tokens)
        with lock as inner:
            time.sleep(0)
            assert inner.token == lock.token
        tokens[:] = seen + [lock.token]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add_one, range(200)))
    assert len(tokens) == 200 and tokens == sorted(set(tokens))
    assert add_one.__name__ == "add_one" and "step" in inspect.signature(add_one).parameters


def test_threads_that_share_a_semaphore_object_each_release_their_own_permit(client):
    lock = client.lock("a", limit=2, blocking=False)
    with ThreadPoolExecutor(1) as other:
        with lock as mine:
            assert other.submit(lock.acquire).result()
            theirs = other.submit(lambda: lock.hold).result()
            assert not in_thread(lock.acquire).result()
        assert theirs.held and not mine.held


def test_only_the_owner_releases(client, rival):
    lock = client.lock("a")
    with pytest.raises(RuntimeError):
        lock.release()
    assert lock.acquire() and lock.acquire()
    assert isinstance(in_thread(lock.release).exception(), baton.NotHeld)
    assert not in_thread(lambda: lock.held).result()
    lock.release()
    assert lock.held and not is_free(rival, "a")
    in_thread(lock.hold.release).result()
    assert is_free(rival, "a")
    with pytest.raises(baton.NotHeld):
        lock.token


def test_a_new_thread_does_not_inherit_a_dead_ones_hold(client):
    lock = client.lock("a", blocking=False)
    results = []
    for _ in range(3):
        thread = threading.Thread(target=lambda: results.append(lock.acquire()))
        thread.start()
        thread.join()
    assert results == [True, False, False]


def test_a_given_owner_spans_threads(client, rival):
    lock = client.lock("a", owner="job", blocking=False)
    assert lock.acquire() and in_thread(lock.acquire).result()
    in_thread(lock.release).result()
    assert not is_free(rival, "a")
    in_thread(lock.release).result()
    assert is_free(rival, "a")


def test_an_empty_owner_is_none(client):
    lock = client.lock("a", owner="", blocking=False)
    assert lock.acquire() and not in_thread(lock.acquire).result()


def test_a_generator_resumed_elsewhere_releases_its_own_hold(client):
    lock = client.lock("a", limit=2)

    def holding():
        with lock as hold:
            yield hold

    generator = holding()
    its_hold = in_thread(lambda: next(generator)).result()
    with lock as mine:
        assert list(generator) == []
        assert mine.held and not its_hold.held


def test_exit_stacks_and_early_releases(client, rival):
    lock = client.lock("a")
    with contextlib.ExitStack() as stack:
        assert stack.enter_context(lock).held
    with lock as hold:
        hold.release()
        assert is_free(rival, "a")
    with lock:
        lock.release()
        lock.acquire()
    assert is_free(rival, "a")


def test_an_acquired_lock_survives_garbage_collection_until_it_is_lost(baton_broker, client):
    assert baton.Client(baton_broker.address).lock("kept").acquire()
    expiring = client.lock("expiring", ttl=0.01)
    assert expiring.acquire() and expiring.wait_lost()
    expiring = weakref.ref(expiring)
    for number in range(500):
        client.lock(f"other/{number}").acquire()
    gc.collect()
    assert expiring() is None and not is_free(client, "kept")


def test_the_decorator_refuses_what_would_run_unlocked(client):
    async def coroutine():
        pytest.fail("it ran")

    with pytest.raises(TypeError, match="generator"):
        client.lock("a")(lambda: (yield))
    with pytest.raises(TypeError, match="without the lock"):
        client.lock("a")(lambda: coroutine())()


def test_names_are_bytes_and_str_means_utf8(client, rival):
    with client.lock("é"), client.lock(b"\xff\x00", value=b"\xfe") as raw:
        assert raw.name == b"\xff\x00"
        assert not is_free(rival, "é".encode()) and is_free(rival, "e\u0301")
        assert [lock.name for lock in rival.list()] == ["é", "\udcff\x00"]
        assert rival.inspect("\udcff\x00").holders[0].value == "\udcfe"
        with pytest.raises(baton.Timeout, match=r"\\xff"):
            rival.lock(b"\xff\x00", blocking=False).__enter__()


@pytest.mark.parametrize("call, error, words", [
    (lambda client: client.lock(7), TypeError, "str or bytes"),
    (lambda client: client.lock("\ud800"), baton.InvalidArgument, "UTF-8"),
    (lambda client: client.lock("").acquire(), baton.InvalidArgument, "name"),
    (lambda client: client.lock("é" * 513).acquire(), baton.InvalidArgument, "bytes"),
    (lambda client: client.lock("a", ttl=0).acquire(), baton.InvalidArgument, "TTL"),
    (lambda client: client.lock("a", ttl=float("inf")).acquire(), baton.InvalidArgument, "TTL"),
    (lambda client: client.lock("a", ttl=b"5s"), TypeError, "ttl must be seconds"),
    (lambda client: client.lock("a", min_hold="5 parsecs"), baton.InvalidArgument, "min_hold: .*parsecs"),
    (lambda client: client.lock("a", timeout=""), baton.InvalidArgument, "timeout: "),
    (lambda client: client.lock("a", owner="job", reentrant=False), baton.InvalidArgument, "only one"),
    (lambda client: client.lock("a", limit=0).acquire(), baton.InvalidArgument, "at least 1"),
    (lambda client: client.lock("a", limit=-1), baton.InvalidArgument, "limit"),
    (lambda client: client.lock_all("ab"), TypeError, "list"),
    (lambda client: client.lock_all([]).acquire(), baton.InvalidArgument, "lock_all .* at least one"),
    (lambda client: client.check("a", -1), baton.InvalidArgument, "token"),
    (lambda client: client.release_detached("x"), baton.InvalidArgument, "handle"),
    (lambda client: baton.Client("127.0.0.1:x"), baton.InvalidArgument, "port"),
    (lambda client: baton.Client([]), baton.InvalidArgument, "addresses"),
    (lambda client: baton.Client(7411), TypeError, "address"),
    (lambda client: baton.Client("127.0.0.1:1", majority=[]), baton.InvalidArgument, "not both"),
    (lambda client: baton.Client(majority="127.0.0.1:1"), TypeError, "list"),
])
def test_bad_arguments_are_named(client, call, error, words):
    with pytest.raises(error, match=words) as raised:
        call(client)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_silent_broker_fails_an_acquire_but_not_a_release(baton_broker):
    with baton.Client(baton_broker.address, connect_timeout=0.3, session_timeout=60) as client:
        lock = client.lock("a")
        lock.acquire()
        with frozen(baton_broker):
            lock.release()
            with pytest.raises(baton.Unavailable):
                client.lock("b").acquire(blocking=False)
        eventually(lambda: client.list() == [])
