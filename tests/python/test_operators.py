import threading
from datetime import datetime, timedelta, timezone

import pytest

import baton
from support import eventually


def test_a_revoked_hold_is_lost_and_keeps_others_out_while_it_stops(client):
    lock = client.lock("job")
    lock.acquire()
    [fate] = client.revoke("job", token=lock.token, grace="1m").fates
    assert (fate.kind, fate.token, round(fate.within)) == ("told", lock.token, 60)
    eventually(lambda: lock.revoked)
    assert lock.lost and lock.remaining == 0 and lock.grace > 0
    assert client.inspect("job").holders[0].trouble.revoked
    with pytest.raises(baton.LockLost):
        lock.release()

    eventually(lambda: client.history("job").holds)
    past = client.history("job", since="1h", exact=True)
    assert [hold.ended for hold in past.holds] == ["revoked"]
    assert [action.action for action in past.actions] == ["revoke"]
    assert abs(past.holds[0].granted_at - datetime.now(timezone.utc)) < timedelta(minutes=5)


def test_a_revoked_wait_raises(client):
    client.pause("job", "why")

    def revoke_the_wait():
        eventually(lambda: client.inspect("job").waiters)
        client.revoke("job", waiter=client.inspect("job").waiters[0].label)

    operator = threading.Thread(target=revoke_the_wait)
    operator.start()
    with pytest.raises(baton.Revoked):
        client.lock("job").acquire()
    operator.join()
    assert client.resume("job")


def test_pause_drain_and_resume(client):
    with client.lock("deploy/web"):
        client.pause("deploy/", reason="upgrade")
        with pytest.raises(baton.Timeout, match="still held"):
            client.drain("deploy/", timeout=0)
    client.drain("deploy/")
    assert [pause.reason for pause in client.pauses("deploy/db")] == ["upgrade"]
    assert client.inspect("deploy/db").pause.prefix == "deploy/"
    with pytest.raises(baton.Timeout, match="paused: upgrade"):
        with client.lock("deploy/db", blocking=False):
            pass
    assert client.resume("deploy/") and not client.resume("deploy/")
