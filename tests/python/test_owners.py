"""Who may re-enter a hold, and who may release it, when a thread serves more than one flow of control."""

import _thread
import asyncio
import contextvars
import gc
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from asgiref.sync import async_to_sync, sync_to_async

import baton
from support import PATIENCE, in_thread, is_free


def with_one_pool_thread(main):
    async def run():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        return await main()

    return asyncio.run(run())


@pytest.mark.parametrize("hop", [asyncio.to_thread, lambda call: sync_to_async(call)()],
                         ids=["to_thread", "django"])
@pytest.mark.parametrize("parent_has_locked", [False, True])
def test_tasks_that_use_one_thread_exclude_each_other(client, rival, hop, parent_has_locked):
    lock = client.lock("a", blocking=False)

    async def attempt():
        return await hop(lambda: (lock.acquire(), lock.held))

    async def main():
        if parent_has_locked:
            assert await hop(client.lock("parent's").acquire)
        results = await asyncio.gather(attempt(), attempt())
        await hop(lock.release)  # As in release 0.1, any job on that thread may.
        return results

    assert with_one_pool_thread(main) == [(True, True), (False, False)]
    assert is_free(rival, "a")


def test_a_call_that_comes_back_to_its_thread_reenters(client):
    lock = client.lock("a", blocking=False)

    async def elsewhere():
        return await sync_to_async(lock(lambda: lock.token))()

    with lock as hold:
        assert async_to_sync(elsewhere)() == hold.token
        with lock as again:
            assert again.token == hold.token


@pytest.mark.parametrize("make", [
    lambda client: client.lock("a"), lambda client: client.lock_all(["a", "b"]),
], ids=["one", "several"])
def test_copies_of_a_context_share_its_holds_and_not_each_others(client, make):
    with client.lock("outer") as outer:
        first, second = contextvars.copy_context(), contextvars.copy_context()
        assert first.run(make(client).acquire, False)
        assert not second.run(make(client).acquire, False) and not make(client).acquire(False)
        assert first.run(make(client).acquire, False)
        assert second.run(client.lock("outer", blocking=False)(lambda: outer.held))


@pytest.mark.parametrize("end", ["released", "lost"])
def test_a_hold_that_has_ended_lets_no_copy_into_anothers(client, end):
    lock = client.lock("a", blocking=False)
    with client.lock("outer"):
        lock.acquire()
        first, second = contextvars.copy_context(), contextvars.copy_context()
        if end == "released":
            lock.release()
        else:
            with pytest.raises(baton.LockLost):
                lock.renew(0.01)
                assert lock.wait_lost()
                lock.renew()
        assert first.run(lock.acquire, timeout=PATIENCE)
        assert not second.run(lock.acquire)


def test_each_context_releases_its_own_permit(client):
    lock = client.lock("a", limit=2)
    first, second = contextvars.copy_context(), contextvars.copy_context()
    holds = [context.run(lambda: lock.acquire() and lock.hold) for context in (first, second)]
    first.run(lock.release)
    assert [hold.held for hold in holds] == [False, True]


def test_a_flow_is_one_owner_so_its_deadlocks_are_found(client):
    both_hold = threading.Barrier(2)

    def nest(outer, inner):
        with client.lock(outer), client.lock(outer + "/job", owner=outer):
            both_hold.wait()
            with client.lock(inner):
                pass

    runs = [in_thread(lambda: nest("a", "b")), in_thread(lambda: nest("b", "a"))]
    assert {type(run.exception()) for run in runs} == {baton.Deadlock, type(None)}


def test_a_context_keeps_its_oldest_hold_and_forgets_those_that_ended(client):
    def hand_over_hand(held, names):
        for name in names:
            following = client.lock(str(name))
            following.acquire()
            held.release()
            held = following
        return held

    with client.lock("oldest"):
        held = client.lock("first")
        held.acquire()
        held = hand_over_hand(held, range(100))
        gc.collect()
        before = len(gc.get_objects())
        hand_over_hand(held, range(100, 700))
        gc.collect()
        assert len(gc.get_objects()) - before < 300  # Each record that stayed would be two objects.
        assert client.lock("oldest").acquire(blocking=False)


def test_jobs_on_a_bare_pool_reenter_unless_the_lock_is_not_reentrant(client, rival):
    with ThreadPoolExecutor(1) as pool:
        def two_tries(lock):
            return [pool.submit(lock.acquire, False).result() for _ in range(2)]

        assert two_tries(client.lock("a")) == [True, True]
        lock = client.lock("b", reentrant=False)
        assert two_tries(lock) == [True, False]
    assert lock.held and client.check("b", lock.token)
    lock.release()
    assert is_free(rival, "b")
    with pytest.raises(baton.NotHeld):
        lock.release()


@pytest.mark.parametrize("outer, inner", [(False, False), (False, True), (True, False)])
def test_a_lock_that_is_not_reentrant_neither_enters_nor_is_entered(client, outer, inner):
    with client.lock("a", reentrant=outer):
        assert not client.lock("a", reentrant=inner).acquire(False)
        assert not client.lock_all(["b", "a"], reentrant=inner).acquire(False)


def test_a_late_release_from_a_third_thread_spares_the_next_holder(client):
    lock = client.lock("a", reentrant=False)
    first = in_thread(lambda: lock.acquire() and lock.hold).result()
    client.evict("a")
    assert first.wait_lost()
    second = in_thread(lambda: lock.acquire() and lock.hold).result()
    with pytest.raises(baton.LockLost):
        lock.release()
    assert second.held


def test_a_wait_that_blocks_its_holders_thread_is_warned_of(client, caplog):
    def warns(lock, **arguments):
        caplog.clear()
        if lock.acquire(**arguments):
            lock.release()
        return ["'a' blocks the thread that took it" in message for message in caplog.messages] == [True]

    async def in_a_task(lock, **arguments):
        return warns(lock, **arguments)

    with client.lock("a", shared=True):
        assert asyncio.run(in_a_task(client.lock("a"), timeout=0.01))
        assert warns(client.lock("a", reentrant=False), timeout=0.01)
        assert contextvars.Context().run(warns, client.lock("a"), timeout=0.01)
        assert not asyncio.run(in_a_task(client.lock("a"), blocking=False))
        assert not asyncio.run(in_a_task(client.lock("a", shared=True)))
        assert not in_thread(lambda: warns(client.lock("a"), timeout=0.01)).result()
    with client.lock("a"):
        assert not warns(client.lock("a"))


def test_threads_that_threading_did_not_start_leave_nothing(client):
    done, before = threading.Semaphore(0), set(threading.enumerate())
    for _ in range(5):
        _thread.start_new_thread(lambda: (client.lock("a")(int)(), done.release()), ())
    assert all(done.acquire(timeout=PATIENCE) for _ in range(5))
    assert set(threading.enumerate()) <= before
