"""Every language against a broker of release 0.1, as in the middle of an upgrade."""

import os

import pytest

from agents import Failure
from conftest import LANGUAGES
from services import Brokers


@pytest.mark.parametrize("language", LANGUAGES)
def test_plain_locks_work_and_a_new_option_is_refused(language, tmp_path, cleanup, start_agent):
    old = Brokers(tmp_path, program=os.environ["BATOND_0_1"])
    cleanup(old.stop)
    assert old.status()[0]["version"] == "0.1.0"
    agent = start_agent(language, old)
    lock = agent.do("acquire", name="a", ttl="30s")
    agent.do("renew", lock=lock["id"], ttl="60s")
    assert agent.do("check", name="a", token=lock["token"])["yes"] == "true"
    with pytest.raises(Failure, match="^protocol$"):
        agent.do("acquire", name="b", priority=1)
    agent.do("release", lock=lock["id"])
    assert int(agent.do("try", name="a")["token"]) > int(lock["token"])
