import contextlib
from pathlib import Path

import pytest
from brokers import Broker, start_pair
from chromium import DESKTOP, open_browser


def pytest_addoption(parser):
    parser.addoption("--screenshots", type=Path, help="a folder for pictures of how each test left its page")


@pytest.fixture(scope="session")
def chromium(tmp_path_factory):
    with open_browser(tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture
def stack():
    with contextlib.ExitStack() as cleanups:
        yield cleanups


@pytest.fixture
def browser(chromium, stack, request):
    """It depends on `stack` so that it leaves the page before the brokers stop."""
    chromium.resize(DESKTOP)
    yield chromium
    if folder := request.config.getoption("screenshots"):
        folder.mkdir(exist_ok=True)
        chromium.save_screenshots(folder / request.node.name)
    chromium.open("about:blank")
    # A script's error, a missing file and anything that the page's policy blocked would all be here. A
    # broker that a test has stopped is the only excuse.
    assert [entry for entry in chromium.take_log()
            if entry["source"] != "network" or "/api/" not in entry["message"]] == []


@pytest.fixture
def broker(stack, tmp_path):
    return Broker(stack, tmp_path)


@pytest.fixture
def pair(stack, tmp_path):
    return start_pair(stack, tmp_path)
