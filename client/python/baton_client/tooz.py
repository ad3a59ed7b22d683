"""The driver for tooz, OpenStack's coordination library. It has locks, and no groups.

    baton://10.0.0.1:7411,10.0.0.2:7411/PREFIX?session_timeout=5s&key=worker.key&broker_key=broker.pub

What the URL leaves out comes from the BATON_* variables.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import SplitResult, unquote

import tooz  # type: ignore[import]
from tooz import coordination, locking

from . import Client, Error, Hold, LockLost, Unavailable
from ._arguments import Text, encoded

__all__ = ["BatonDriver", "BatonLock"]

# By their names in a URL. `timeout` is what tooz's other drivers call the first.
SETTINGS = {
    "timeout": "session_timeout", "session_timeout": "session_timeout", "connect_timeout": "connect_timeout",
    "key": "key", "broker_key": "broker_keys", "label": "label",
}


@contextmanager
def _as_tooz_errors() -> Iterator[None]:
    try:
        yield
    except Unavailable as error:
        raise coordination.ToozConnectionError(str(error), cause=error) from error
    except Error as error:
        raise tooz.ToozError(str(error), cause=error) from error


class BatonLock(locking.Lock):  # type: ignore[misc]
    """As with tooz's other locks, it never re-enters, and any thread may release it."""

    def __init__(self, driver: "BatonDriver", name: Text) -> None:
        super().__init__(name)
        self._driver = driver
        self._holds: list[Hold] = []

    @property
    def token(self) -> int:
        """The fencing token of the latest hold."""
        return self._holds[-1].token

    def acquire(
        self, blocking: bool | float = True, shared: bool = False, timeout: float | None = None,
    ) -> bool:
        wait = timeout if blocking is True else float(blocking)
        with _as_tooz_errors():
            name = self._driver.prefix + encoded(self.name, "a lock's name")
            lock = self._driver.client().lock(name, timeout=wait, shared=shared, reentrant=False)
            if not lock.acquire():
                return False
        self._holds.append(lock.hold)
        return True

    def release(self) -> bool:
        try:
            hold = self._holds.pop(0)  # If one holder's was lost and the next has the lock, that must stay.
        except IndexError:
            return False
        with _as_tooz_errors():
            try:
                hold.release()
            except LockLost:
                return False
        return True

    def is_still_owner(self) -> bool:
        return any(hold.held for hold in list(self._holds))

    @property
    def acquired(self) -> bool:
        return self.is_still_owner()

    def heartbeat(self) -> bool:
        """The client sends its own."""
        return self.is_still_owner()


class BatonDriver(coordination.CoordinationDriver):  # type: ignore[misc]
    CHARACTERISTICS = (
        coordination.Characteristics.DISTRIBUTED_ACROSS_THREADS,
        coordination.Characteristics.DISTRIBUTED_ACROSS_PROCESSES,
        coordination.Characteristics.DISTRIBUTED_ACROSS_HOSTS,
        coordination.Characteristics.LINEARIZABLE,
    )

    def __init__(self, member_id: Text, parsed_url: SplitResult, options: Mapping[str, list[Any]]) -> None:
        super().__init__(member_id, parsed_url, options)
        self.requires_beating = False
        if unknown := set(options) - set(SETTINGS):
            raise tooz.ToozError(f"baton:// has no option {unknown.pop()!r}. It has: {', '.join(SETTINGS)}")
        self._settings: dict[str, Any] = {"label": member_id}
        self._settings |= {SETTINGS[name]: values[-1] for name, values in options.items()}
        if "broker_key" in options:
            self._settings["broker_keys"] = ",".join(options["broker_key"]).split(",")
        if parsed_url.netloc:
            self._settings["brokers"] = parsed_url.netloc
        path = unquote(parsed_url.path).strip("/")
        self.prefix = encoded(f"{path}/" if path else "", "the URL's path")
        self._client: Client | None = None

    def client(self) -> Client:
        if self._client is None:
            raise tooz.ToozError("the coordinator is not started: call start() first")
        return self._client

    def get_lock(self, name: Text) -> BatonLock:
        return BatonLock(self, name)

    def _start(self) -> None:
        with _as_tooz_errors():
            client = Client.from_env(**self._settings)
            client.connect()
        self._client = client

    def _stop(self) -> None:
        self.client().close()
        self._client = None
