"""One contract for every language, against a pair with keys."""

import time
import uuid

import pytest

from agents import Failure, OverHttp
from conftest import LANGUAGES
from services import eventually


@pytest.fixture(params=LANGUAGES)
def agent(request, start_agent, shared_pair):
    return start_agent(request.param, shared_pair)


@pytest.fixture
def name():
    return f"lock/{uuid.uuid4()}"


@pytest.fixture
def queue(agent, shared_pair, name):
    """Starts an acquire, and returns once it has its place."""

    def start(**options):
        count = len(shared_pair.lock(name)["waiters"])
        call = agent.start("acquire", **{"name": name} | options)
        shared_pair.await_waiters(name, count + 1)
        return call

    return start


def fails(*codes):
    return pytest.raises(Failure, match=f"^({'|'.join(codes)})$")


def release(agent, *locks):
    for lock in locks:
        agent.do("release", lock=lock["id"])


def test_waiters_take_turns_by_priority_and_arrival_with_rising_tokens(agent, name, queue):
    lock = agent.do("acquire", name=name)
    second, third, first = queue(), queue(), queue(priority=5)
    for waits in [first, second, third], [second, third], [third]:
        assert agent.do("check", name=name, token=lock["token"])["yes"] == "true"
        assert not any(wait.done() for wait in waits)
        release(agent, lock)
        earlier, lock = lock, waits[0].get()
        assert int(lock["token"]) > int(earlier["token"])
        assert agent.do("check", name=name, token=earlier["token"])["yes"] == "false"


def test_a_try_a_timeout_and_a_cancel_leave_the_queue(agent, name, queue, shared_pair):
    lock = agent.do("acquire", name=name)
    with fails("busy"):
        agent.do("try", name=name)
    with fails("timeout"):
        agent.do("acquire", name=name, timeout="50ms")
    shared_pair.await_waiters(name, 0)
    wait = queue()
    agent.do("cancel", call=wait.id)
    with fails("cancelled"):
        wait.get()
    shared_pair.await_waiters(name, 0)
    release(agent, lock)
    agent.do("try", name=name)


def test_bad_options_are_refused(agent, name):
    for options in {"name": "x" * 1025}, {"priority": 101}, {"shared": True, "limit": 2}, {"permits": 1}:
        with fails("invalid_argument"):
            agent.do("acquire", **{"name": name} | options)


def test_readers_share_and_do_not_pass_a_writer(agent, name, queue):
    readers = [agent.do("acquire", name=name, shared=True) for _ in range(2)]
    writer, late = queue(), queue(shared=True)
    release(agent, *readers)
    lock = writer.get()
    assert not late.done()
    release(agent, lock)
    late.get()


def test_a_pool_gives_each_holder_slots_of_its_own(agent, name, queue, shared_pair):
    assert agent.do("acquire", name=name + "/plain", limit=2)["slots"] == "0"
    assert shared_pair.baton("define", name, "--items", "a,b,c").returncode == 0
    two = agent.do("acquire", name=name, permits=2)
    wait = queue(permits=2)
    release(agent, two)
    assert [two["slots"], wait.get()["slots"], agent.do("try", name=name, permits=1)["slots"]] == [
        "a,b",
        "a,b",
        "c",
    ]


def test_a_ttl_ends_the_hold_unless_it_is_renewed(agent, name, shared_pair):
    lock = agent.do("acquire", name=name, ttl="1h")
    agent.do("renew", lock=lock["id"], ttl="3h")
    assert shared_pair.lock(name)["holders"][0]["ttl_left_ms"] > 2 * 3_600_000
    release(agent, lock)
    lock = agent.do("acquire", name=name, ttl="500ms")
    agent.do("acquire", name=name, timeout="30s")
    with fails("lost"):
        agent.do("renew", lock=lock["id"], ttl="1h")
    with fails("lost"):
        release(agent, lock)


def test_a_renewal_can_shorten_a_hold(agent, name, queue):
    if isinstance(agent, OverHttp):
        pytest.skip("a gateway's renewals only extend")
    lock = agent.do("acquire", name=name, ttl="1h")
    wait = queue()
    agent.do("renew", lock=lock["id"], ttl="500ms")
    wait.get()


def test_a_minimum_hold_and_a_rate_hold_the_next_one_back(agent, name):
    release(agent, agent.do("acquire", name=name, min_hold="1h"))
    release(agent, agent.do("acquire", name=name + "/api", rate="1/1h"))
    for options in {"name": name}, {"name": name + "/api", "rate": "1/1h"}:
        with fails("busy"):
            agent.do("try", **options)


def test_a_newer_wait_or_an_operator_ends_a_wait(agent, name, queue, shared_pair):
    agent.do("acquire", name=name)
    older = queue(supersede=True)
    newer = agent.start("acquire", name=name, supersede=True)
    with fails("superseded"):
        older.get()
    assert (
        shared_pair.baton(
            "revoke", name, "--waiter", shared_pair.lock(name)["waiters"][0]["label"]
        ).returncode
        == 0
    )
    with fails("revoked"):
        newer.get()


def test_a_detached_hold_goes_by_its_handle(agent, name):
    hold = agent.do("acquire_detached", name=name, ttl="1h")
    agent.do("renew_detached", handle=hold["handle"], ttl="2h")
    agent.do("release_detached", handle=hold["handle"])
    for verb in "renew_detached", "release_detached":
        with fails("lost"):
            agent.do(verb, handle=hold["handle"])


def test_a_watch_sees_each_leader(agent, name):
    watch = agent.do("watch", name=name)["id"]
    assert agent.do("next", watch=watch)["values"] == ""
    lock = agent.do("acquire", name=name, value="10.0.0.1")
    assert agent.do("next", watch=watch)["values"] == "10.0.0.1"
    release(agent, lock)
    assert agent.do("next", watch=watch)["values"] == ""


def test_a_holder_hears_that_it_is_revoked_or_preempted(agent, name, queue, shared_pair):
    lock = agent.do("acquire", name=name, preempt=True)
    assert agent.do("held", lock=lock["id"])["yes"] == "true"
    newer = queue(preempt=True)
    assert agent.do("await_loss", lock=lock["id"])["cause"] == "preempted"
    assert agent.do("held", lock=lock["id"])["yes"] == "false" and not newer.done()
    with fails("lost"):
        release(agent, lock)
    loss = agent.start("await_loss", lock=newer.get()["id"])
    shared_pair.baton("revoke", name, "--grace", "1m")
    assert (loss.get()["cause"], loss.get()["has_grace"]) == ("revoked", "true")


def test_only_a_named_owner_re_enters_and_can_deadlock(agent, name, queue):
    outer = agent.do("acquire", name=name, owner="ann")
    inner = agent.do("acquire", name=name, owner="ann")
    assert inner["token"] == outer["token"]
    release(agent, inner)
    with fails("busy"):
        agent.do("try", name=name)
    agent.do("acquire", name=name + "/other", owner="bob")
    queue(owner="bob")
    with fails("deadlock"):
        agent.do("acquire", name=name + "/other", owner="ann")


def test_several_names_are_all_or_none(agent, name, queue, shared_pair):
    lock = agent.do("acquire", name=name)
    both = queue(name=f"{name}/other,{name}")
    assert not shared_pair.lock(name + "/other")["holders"]
    release(agent, lock)
    token = int(both.get()["token"])
    assert [shared_pair.lock(one)["holders"][0]["token"] for one in (name, name + "/other")] == [token, token]
    release(agent, both.get())
    agent.do("try", name=name + "/other")


def test_a_hold_changes_its_mode(agent, name):
    lock = agent.do("acquire", name=name)
    agent.do("downgrade", lock=lock["id"])
    reader = agent.do("try", name=name, shared=True)
    assert agent.do("upgrade", lock=lock["id"])["yes"] == "false"
    release(agent, reader)
    upgraded = agent.do("upgrade", lock=lock["id"])
    assert upgraded["yes"] == "true" and int(upgraded["token"]) > int(reader["token"])


def test_a_sleeper_wakes_with_the_lock(agent, name):
    lock = agent.do("acquire", name=name)
    assert agent.do("wait", lock=lock["id"], condition="ready", timeout="10ms")["yes"] == "false"
    sleep = agent.start("wait", lock=lock["id"], condition="ready", timeout="1h")
    other = agent.do("acquire", name=name)
    agent.do("notify", lock=other["id"], condition="ready")
    release(agent, other)
    assert sleep.get()["yes"] == "true" and int(sleep.get()["token"]) > int(other["token"])
    release(agent, lock)


def test_a_job_succeeds_once(agent, name):
    with fails("job_failed"):
        agent.do("once", name=name, key="monday", fail=True)
    assert [agent.do("once", name=name, key=key)["yes"] for key in ("monday", "monday", "tuesday")] == [
        "true",
        "false",
        "true",
    ]


def test_a_throttle_keeps_a_defined_rate(agent, name):
    agent.do("define", name=name, rate="2/300ms")
    start = time.monotonic()
    for _ in range(3):
        agent.do("throttle", name=name)
    assert time.monotonic() - start >= 0.29


def test_a_hold_is_detached_and_adopted_with_its_token(agent, name):
    lock = agent.do("acquire", name=name)
    handle = agent.do("detach", lock=lock["id"], ttl="1h")["handle"]
    adopted = agent.do("adopt", handle=handle)
    assert adopted["token"] == lock["token"]
    with fails("lost"):
        agent.do("adopt", handle=handle)
    release(agent, adopted)
    agent.do("try", name=name)


def test_a_program_that_ends_frees_its_locks_at_once(agent, name, shared_pair):
    lock = agent.do("acquire", name=name)
    agent.do("held", lock=lock["id"])
    agent.close()
    eventually(lambda: '"released"' in shared_pair.baton("history", name, "--json").stdout)
