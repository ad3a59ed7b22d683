"""Every language against a broker of release 0.1, as in the middle of an upgrade."""

import os

import pytest

from agents import Failure
from conftest import LANGUAGES
from services import Brokers


@pytest.fixture
def old(tmp_path, cleanup):
    brokers = Brokers(tmp_path, program=os.environ["BATOND_0_1"])
    cleanup(brokers.stop)
    assert brokers.status()[0]["version"] == "0.1.0"
    return brokers


# The contract's HTTP client sends an Idempotency-Key, which needs release 0.2.
def test_a_gateway_renews_and_releases(old, start_gateway):
    gateway = start_gateway(old)
    handle = gateway.ask("/v1/acquire", {"name": "a"}).json["handle"]
    assert gateway.ask("/v1/renew", {"handle": handle, "ttl": "1m"}).json["ttl_ms"] > 30_000
    assert gateway.ask("/v1/acquire", {"name": "b", "priority": 1}).json["code"] == "protocol"
    assert gateway.ask("/v1/release", {"handle": handle}).status == 200
    assert gateway.ask("/v1/acquire", {"name": "a"}).status == 200


@pytest.mark.parametrize("language", [one for one in LANGUAGES if one != "http"])
def test_plain_locks_work_and_a_new_option_is_refused(language, old, start_agent):
    agent = start_agent(language, old)
    lock = agent.do("acquire", name="a", ttl="30s")
    agent.do("renew", lock=lock["id"], ttl="60s")
    assert agent.do("check", name="a", token=lock["token"])["yes"] == "true"
    with pytest.raises(Failure, match="^protocol"):
        agent.do("acquire", name="b", priority=1)
    agent.do("release", lock=lock["id"])
    assert int(agent.do("try", name="a")["token"]) > int(lock["token"])
