"""The fixtures that pytest finds once the package is installed."""

from collections.abc import Iterator

import pytest

from ._client import Client
from .testing import TestBroker


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--batond", default="batond", metavar="PATH", help="the program that baton_broker runs")


@pytest.fixture
def baton_broker(pytestconfig: pytest.Config) -> Iterator[TestBroker]:
    """A Baton broker for this test alone. Connect to its `address`."""
    with TestBroker(pytestconfig.getoption("--batond")) as broker:
        yield broker


@pytest.fixture
def baton_client(baton_broker: TestBroker) -> Iterator[Client]:
    """A baton.Client of baton_broker."""
    with Client(baton_broker.address) as client:
        yield client
