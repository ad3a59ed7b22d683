"""Re-entry and calls that fail never weaken a hold, or leave one that nobody can release."""

import asyncio

import pytest

import baton
from baton.testing import TestBroker
from support import eventually, frozen, in_thread, is_free, soon, waiters


@pytest.mark.parametrize("cancellations", [1, 2, 3])
def test_a_detached_grant_that_is_in_flight_at_a_cancellation_is_given_back(client, rival, cancellations):
    async def race(first, spins):
        task = asyncio.create_task(client.acquire_detached_async("a", ttl=600))
        await soon(lambda: waiters(rival, "a"))
        first.release()  # The loop stands still from here, so the task cannot hear of its grant.
        for _ in range(spins):  # This varies how far the grant has come.
            pass
        for _ in range(cancellations):
            task.cancel()
            await asyncio.sleep(0)
        await asyncio.wait([task])
        assert task.cancelled()

    for step in range(40):
        with rival.lock("a") as first:
            asyncio.run(race(first, step * 1000))
        eventually(lambda: rival.list() == [])


def test_a_detached_grant_is_given_back_if_its_task_is_destroyed(client, rival):
    async def start_and_close():
        acquire = client.acquire_detached_async("a", ttl=600)
        acquire.send(None)
        eventually(lambda: client.inspect("a").holders)
        client.connect()
        acquire.close()

    asyncio.run(start_and_close())
    eventually(lambda: rival.list() == [])


def test_a_detached_acquire_that_times_out_gives_its_late_grant_back(baton_broker, client, rival):
    with frozen(baton_broker), pytest.raises(baton.Error):
        client.acquire_detached("a", ttl=600, timeout=0.05)
    assert client.lock("after").acquire()  # The broker takes a session's requests in order.
    eventually(lambda: is_free(rival, "a"))


def test_a_short_reentry_leaves_the_outer_ttl(client):
    with client.lock("a", ttl=600) as outer:
        with client.lock("a", ttl=0.2), client.lock_all(["a", "b"], ttl=60):
            pass
        outer.renew()
        assert outer.held and client.inspect("a").holders[0].ttl_left > 500


def test_a_reentry_with_a_minimum_hold_is_honoured_or_refused(client, rival):
    for inner in (client.lock("a", min_hold=600), client.lock_all(["b"], min_hold=600)):
        name = inner.names[0] if isinstance(inner, baton.MultiLock) else inner.name
        try:
            with client.lock(name), inner:
                pass
        except baton.InvalidArgument as refusal:
            assert "minimum hold" in str(refusal)
        else:
            assert not is_free(rival, name)


def test_lock_all_fails_if_a_name_that_it_reentered_is_lost_while_it_waits(client, rival):
    def expire_then_release():
        eventually(lambda: waiters(rival, "b"))
        assert outer.wait_lost()
        blocker.release()

    with rival.lock("b") as blocker, pytest.raises(baton.LockLost), client.lock("a", ttl=1) as outer:
        helper = in_thread(expire_then_release)
        with pytest.raises(baton.LockLost):
            client.lock_all(["a", "b"]).acquire()
        helper.result()
    eventually(lambda: rival.list() == [])


def test_a_refused_renewal_changes_nothing():
    with TestBroker(arguments=["--max-ttl", "1h"]) as broker, baton.Client(broker.address) as client:
        with client.lock("a", ttl=600) as hold:
            with pytest.raises(baton.Error, match="cap"):
                hold.renew("2h")
            hold.renew()
            assert hold.held and 500 < client.inspect("a").holders[0].ttl_left <= 600
