import asyncio
import datetime
import pickle
import time

import pytest

import baton
from support import eventually, frozen, in_thread, is_free, waiters


def test_a_pool_tells_each_holder_its_items(client, rival):
    client.define("gpus", items=["a", "b", b"c"], rate="100/m", max_waiters=5)
    assert client.definitions("gp") == {"gpus": baton.Definition(None, ("a", "b", "c"), "100/1m", 5)}
    with client.lock("gpus", permits=2) as two:
        assert two.slots == ["a", "b"]
        assert rival.acquire_detached("gpus", ttl=60, permits=1).slots == ("c",)
        wait = in_thread(lambda: rival.lock("gpus", permits=2, priority=-3).acquire(timeout=30))
        eventually(lambda: waiters(client, "gpus") == 1)
        info = client.inspect("gpus")
        assert [holder.slots for holder in info.holders] == [("a", "b"), ("c",)]
        assert info.waiters[0].job == baton.JobInfo(permits=2, priority=-3)
        assert info.definition.max_waiters == 5
    assert wait.result()
    assert two.slots == []
    assert client.undefine("gpus") and not client.undefine("gpus")


def test_a_full_queue_never_lets_a_blocking_acquire_return_without_the_lock(client, rival):
    client.define("job", max_waiters=0)
    with rival.lock("job"):
        with pytest.raises(baton.Timeout, match="is full"):
            client.lock("job").acquire()
        assert not client.lock("job").acquire(timeout=30)


def test_throttles_take_turns(client):
    async def call():
        await client.throttle_async("api", "5/200ms")
        return time.monotonic()

    async def calls():
        return await asyncio.gather(*(call() for _ in range(11)))

    start = time.monotonic()
    assert asyncio.run(calls())[-1] - start >= 0.4
    client.throttle("slow", "1/1h")
    with pytest.raises(baton.Timeout, match="its rate"):
        client.throttle("slow", "1/1h", blocking=False)
    assert client.list() == []


def test_a_block_runs_until_it_has_succeeded_once(client, rival):
    day = datetime.date(2030, 1, 2)
    with pytest.raises(ZeroDivisionError), client.once("invoice", key=day) as due:
        assert due
        1 / 0
    job = rival.once("invoice", key="2030-01-02")
    with job as due:
        assert due and client.check("invoice", job.hold.token)
    with pytest.raises(baton.InvalidArgument, match="one block"), job:
        pass

    async def again():
        async with client.once("invoice", day) as repeated, client.once("other", once_per="1d") as first:
            return repeated, first

    assert asyncio.run(again()) == (False, True)
    assert is_free(client, "invoice")


def test_a_success_that_is_not_confirmed_raises(baton_broker):
    with baton.Client(baton_broker.address, connect_timeout=1) as client:
        with pytest.raises(baton.LockLost), client.once("job", "late", ttl=0.2) as due:
            assert due
            time.sleep(0.2)
        job = client.once("job", "key")
        assert job.__enter__()
        with frozen(baton_broker), pytest.raises(baton.Unavailable):
            job.__exit__(None, None, None)


def test_the_newest_wins(client, rival):
    with pytest.raises(baton.LockLost), client.lock("deploy", supersede=True) as running:
        older = in_thread(rival.lock("deploy", supersede=True).acquire)
        eventually(lambda: waiters(client, "deploy") == 1)
        newest = in_thread(rival.lock("deploy", preempt=True).acquire)
        with pytest.raises(baton.Superseded):
            older.result()
        assert running.wait_lost(30) and running.preempted
        assert not newest.done()
    assert newest.result()


def test_a_hold_passes_from_process_to_process_without_a_gap(client, rival):
    queued = rival.acquire_detached("job", ttl=60, limit=1)
    with client.adopt(queued.handle) as running:
        assert (running.name, running.token, running.slots) == ("job", queued.token, ["0"])
        with pytest.raises(baton.LockLost):
            rival.adopt(queued.handle)
        retried = running.detach("1m")
        assert not running.held and not running.lost
    assert retried.slots == ("0",) and client.check("job", queued.token)

    async def finish():
        async with await rival.adopt_async(retried.handle) as hold:
            return hold.token

    assert asyncio.run(finish()) == queued.token
    assert is_free(client, "job")


@pytest.mark.parametrize("call, error", [
    (lambda client: client.lock("a", priority=101), baton.InvalidArgument),
    (lambda client: client.lock("a", priority=1.5), TypeError),
    (lambda client: client.lock("a", rate=10), TypeError),
    (lambda client: client.lock("a", rate="often").acquire(), baton.InvalidArgument),
    (lambda client: client.lock("a", permits=1).acquire(), baton.InvalidArgument),
    (lambda client: client.define("a", items="abc"), TypeError),
    (lambda client: client.define("a"), baton.InvalidArgument),
    (lambda client: client.once("a"), baton.InvalidArgument),
    (lambda client: client.once("a", "").__enter__(), baton.InvalidArgument),
    (lambda client: client.once("a", "key")(print), TypeError),
])
def test_slips_are_refused(client, call, error):
    with pytest.raises(error):
        call(client)


def test_a_pickled_lock_keeps_its_options(client):
    with pickle.loads(pickle.dumps(client.lock("pool", limit=3, permits=2))) as hold:
        assert hold.slots == ["0", "1"]
