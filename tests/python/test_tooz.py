import os
import re
import subprocess
import sys

import pytest

# Debian's tooz and its dependencies use parts of Python that are on their way out.
pytestmark = pytest.mark.filterwarnings("ignore")


def test_the_lock_tests_that_come_with_tooz_pass(baton_broker, tmp_path):
    patterns = ["lock", "connection_error", "started_status", "stop_first"]
    result = subprocess.run(
        [sys.executable, "-m", "unittest", "-v", "tooz.tests.test_coordination.TestAPI",
         *(word for pattern in patterns for word in ("-k", pattern))],
        env={**os.environ, "TOOZ_TEST_URL": f"baton://{baton_broker.address}", "BATON_CONNECT_TIMEOUT": "2s"},
        cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    # Breaking a lock would give it to another while its holder still believes that it has it.
    assert re.findall(r"(\w+) \.\.\. skipped", result.stderr) == ["test_get_lock_release_broken"]
    assert int(re.search(r"Ran (\d+) tests", result.stderr)[1]) >= 28


def test_the_url_gives_the_brokers_a_prefix_and_the_settings(baton_broker, client):
    from tooz import ToozError, coordination

    url = f"baton://{baton_broker.address},127.0.0.1:1/nova?timeout=9"
    coordinator = coordination.get_coordinator(url, b"me")
    coordinator.start(start_heart=True)
    with coordinator.get_lock(b"volume") as lock:
        [holder] = client.inspect("nova/volume").holders
        assert (holder.label, holder.token) == ("me", lock.token)
        client.evict("nova/volume")
        assert not lock.acquire(blocking=0.2)
        assert not lock.is_still_owner() and not lock.release()
    coordinator.stop()
    with pytest.raises(ToozError, match="no option 'timout'"):
        coordination.get_coordinator("baton://localhost?timout=9", b"me")
