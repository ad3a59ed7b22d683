"""For testing programs that use Baton. Under pytest, ask for the fixture baton_broker or baton_client."""

import os
from collections.abc import Iterable

from . import _native
from ._calls import BlockingCall, block, complete

__all__ = ["TestBroker"]


class TestBroker:
    """A real broker on a free loopback port, with a temporary data folder. It dies with this process.

    `program` is a path or a name in PATH, and `arguments` are further flags. Raises Unavailable, with what
    the broker printed, if it does not start.
    """

    __test__ = False  # Or pytest would look for tests in it.

    def __init__(
        self, program: str | os.PathLike[str] = "batond", arguments: Iterable[str | os.PathLike[str]] = ()
    ) -> None:
        if isinstance(arguments, str):
            raise TypeError("arguments must be a list, with an entry for each word")
        path, words = os.fsencode(program), [os.fsencode(argument) for argument in arguments]
        broker: _native.TestBroker = block(
            complete(BlockingCall(), lambda job: _native.start_test_broker(job, path, words))
        )
        self.address = broker.address()
        self.pid = broker.pid()
        self._broker: _native.TestBroker | None = broker

    def close(self) -> None:
        """Kills the broker and removes its folder. Safe to repeat."""
        self._broker = None

    def __enter__(self) -> "TestBroker":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
