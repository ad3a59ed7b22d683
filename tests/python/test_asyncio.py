import asyncio
import functools
import gc
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import baton
from support import eventually, frozen, in_thread, is_free, soon, thread_count, waiters


def on_a_loop(test):
    async def run(fixtures):
        # asyncio's own pool may start a second thread for soon(), which would spoil a count of threads.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        await test(**fixtures)

    return functools.wraps(test)(lambda **fixtures: asyncio.run(run(fixtures)))


async def cancel(task):
    task.cancel()
    with pytest.raises(asyncio.CancelledError) as raised:
        await task
    return raised  # Its traceback keeps the task's frames, which must not keep a hold.


@on_a_loop
async def test_each_task_is_an_owner_and_may_reenter(client):
    lock = client.lock("a")
    tokens = []

    @lock
    async def add_one():
        seen = list(tokens)
        async with client.lock("a") as inner:
            await asyncio.sleep(0)
            assert inner.token == lock.token
        tokens[:] = seen + [lock.token]

    await asyncio.gather(*(add_one() for _ in range(100)))
    assert len(tokens) == 100 and tokens == sorted(set(tokens))


@on_a_loop
async def test_a_child_task_is_a_stranger_unless_they_name_an_owner(client):
    async def try_as(owner):
        return await client.lock("a", owner=owner).acquire_async(blocking=False)

    async with client.lock("a"):
        assert not await asyncio.create_task(try_as(None))
        with client.lock("a", blocking=False) as again:
            assert again.held
    async with client.lock("a", owner="job"):
        assert await asyncio.create_task(try_as("job"))


@on_a_loop
async def test_wait_for_acquires_for_its_caller(client, rival):
    lock = client.lock("a")
    async with rival.lock("a"):
        with pytest.raises(asyncio.TimeoutError):
            await asyncio.wait_for(lock.acquire_async(), 0.02)
    assert await asyncio.wait_for(lock.acquire_async(), 20) and lock.held
    await asyncio.wait_for(lock.release_async(), 20)
    assert is_free(rival, "a")


@on_a_loop
async def test_thousands_of_tasks_wait_and_release_without_a_thread_each(baton_broker, client, rival):
    count, inside, leave, leaving = 2000, [], asyncio.Event(), []
    lock = client.lock("a", shared=True)

    async def read():
        async with lock as hold:
            inside.append(hold.token)
            await leave.wait()
            leaving.append(hold.token)

    async with rival.lock("a"):
        threads, descriptors = thread_count(), len(os.listdir("/proc/self/fd"))
        readers = asyncio.gather(*(read() for _ in range(count)))
        await soon(lambda: rival.status()[0].waits == count)
        assert thread_count() < threads + 10 and len(os.listdir("/proc/self/fd")) < descriptors + 10
    await soon(lambda: len(inside) == count)
    with frozen(baton_broker):
        leave.set()
        await asyncio.sleep(0)
        assert len(leaving) == count and thread_count() < threads + 10
    await readers
    assert rival.list() == []


WAITS = {
    "one": lambda client: client.lock("a").acquire_async(),
    "several": lambda client: client.lock_all(["a", "b"]).acquire_async(),
    "detached": lambda client: client.acquire_detached_async("a", ttl=600),
}


@pytest.mark.parametrize("wait", WAITS)
@pytest.mark.parametrize("moment", ["queued", "granted", "twice"])
@on_a_loop
async def test_cancellation_leaves_nothing(client, rival, wait, moment):
    with rival.lock("a") as first:
        task = asyncio.create_task(WAITS[wait](client))
        await soon(lambda: waiters(rival, "a"))
        if moment != "queued":
            # The loop stands still, so the task cannot hear of its grant.
            first.release()
            eventually(lambda: client.inspect("a").holders)
        if moment == "twice":
            task.cancel()
            await asyncio.sleep(0)
        raised = await cancel(task)
    eventually(lambda: rival.list() == [])
    assert raised.traceback


@pytest.mark.parametrize("name", ["one", "several"])
@on_a_loop
async def test_cancellation_at_any_moment_leaves_nothing(client, rival, name):
    lock = client.lock("a") if name == "one" else client.lock_all(["a", "b"])

    async def cycle():
        while True:
            async with lock:
                await asyncio.sleep(0)

    kept = []
    for step in range(200):
        tasks = [asyncio.create_task(cycle()) for _ in range(2)]
        until = time.monotonic() + step * 1e-5
        while time.monotonic() < until:
            await asyncio.sleep(0)
        kept += [await cancel(task) for task in tasks]
    eventually(lambda: rival.list() == [])


@on_a_loop
async def test_a_silent_broker_blocks_neither_the_loop_nor_cancellation(baton_broker, rival):
    async def hold(name, then):
        async with client.lock(name, ttl=600) as lock:
            await go.wait()
            await then(lock)

    async with baton.Client(baton_broker.address, connect_timeout=600, session_timeout=60) as client:
        go = asyncio.Event()
        steps = [
            baton.Hold.renew_async, baton.Hold.downgrade_async, baton.Hold.release_async,
            lambda lock: asyncio.sleep(0), lambda lock: asyncio.sleep(600),
            lambda lock: client.lock("other").acquire_async(), lambda lock: client.watch("a").next_async(),
        ]
        tasks = [asyncio.create_task(hold(str(index), step)) for index, step in enumerate(steps)]
        await soon(lambda: len(client.list()) == len(tasks))
        with frozen(baton_broker):
            go.set()
            await asyncio.sleep(0.02)
            for task in tasks:
                await cancel(task)
        eventually(lambda: rival.list() == [])


@pytest.mark.parametrize("cancellations", [1, 2])
@on_a_loop
async def test_a_cancelled_condition_wait_takes_the_lock_again_unless_pressed(client, rival, cancellations):
    async def sleep():
        async with client.lock("a") as lock:
            seen.append("entered")
            try:
                await lock.wait_async("never")
            finally:
                seen.append((lock.held, lock.lost))

    seen = []
    task = asyncio.create_task(sleep())
    await soon(lambda: seen)
    async with rival.lock("a"):
        task.cancel()
        await soon(lambda: waiters(rival, "a"))
        assert not task.done()
        if cancellations == 2:
            await cancel(task)
    await asyncio.wait([task])
    assert task.cancelled() and seen[1] == (cancellations == 1, cancellations == 2)
    eventually(lambda: rival.list() == [])


@on_a_loop
async def test_conditions_modes_and_losses_can_be_awaited(client, rival):
    async def notify():
        async with rival.lock("a") as lock:
            lock.notify_all("ready")

    with pytest.raises(baton.LockLost):
        async with client.lock("a", shared=True) as lock:
            assert await lock.try_upgrade_async()
            notifier = asyncio.create_task(notify())
            assert await lock.wait_async("ready")
            await notifier
            assert not await lock.wait_lost_async(timeout=0.01)
            loss = asyncio.create_task(lock.wait_lost_async())
            rival.evict("a")
            assert await loss


@on_a_loop
async def test_a_cancelled_read_of_a_watch_misses_no_change(client, rival):
    watch = client.watch("a")
    assert await anext(watch) == []
    task = asyncio.create_task(watch.next_async())
    await asyncio.sleep(0)
    with rival.lock("a") as lock:
        eventually(watch._reading.done)
        await cancel(task)
    assert [holder.token for holder in await anext(watch)] == [lock.token]
    assert await anext(watch) == []


def test_loops_share_a_client_and_leave_no_descriptors(client):
    async def take():
        async with client.lock("a") as lock:
            return lock.token

    client.connect()
    gc.collect()
    descriptors = len(os.listdir("/proc/self/fd"))
    runs = [in_thread(lambda: [asyncio.run(take()) for _ in range(10)]) for _ in range(4)]
    assert len({token for run in runs for token in run.result()}) == 40
    gc.collect()
    assert len(os.listdir("/proc/self/fd")) <= descriptors


@on_a_loop
async def test_no_kind_of_wait_takes_a_thread(client, rival):
    async def take(index):
        async with client.lock_all(["a", f"b{index}"]):
            pass

    async with rival.lock("a"):
        first = asyncio.ensure_future(take(0))  # This starts the threads that every client has.
        await soon(lambda: len(rival.inspect("a").waiters) == 1)
        threads = thread_count()
        waits = [first, *(take(index) for index in range(1, 200))]
        waits += [client.acquire_detached_async("a", ttl=0.01) for _ in range(20)]
        everyone = asyncio.gather(*waits)
        await soon(lambda: len(rival.inspect("a").waiters) == 220)
        assert thread_count() <= threads
    await everyone
