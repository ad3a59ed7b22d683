"""The calls of a Client that are for operators."""

import builtins
import math
import time

from . import _native
from ._arguments import Duration, Text, encoded, optional_seconds, seconds, unsigned
from ._calls import ask
from ._errors import Timeout
from ._history import History, Intervention, history_of, intervention_of
from ._info import BrokerStatus, LockInfo, PauseInfo, fields_of, lock_of, status_of

DRAIN_REST_SECONDS = 0.5  # Each look walks the broker's whole table.


class Overseer:
    _session: _native.Session

    def inspect(self, name: Text) -> LockInfo:
        """Who holds `name`, and who waits for it."""
        return lock_of(ask(lambda job: self._session.inspect(job, encoded(name, "name"))))

    def list(self, prefix: Text = "") -> builtins.list[LockInfo]:
        """The locks that are held or waited for, sorted by name."""
        return [lock_of(row) for row in ask(lambda job: self._session.list(job, encoded(prefix, "prefix")))]

    def status(self) -> builtins.list[BrokerStatus]:
        """One entry for each broker, in the order given."""
        return [status_of(row) for row in ask(self._session.status)]

    def evict(self, name: Text) -> int:
        """Evicts the sessions that hold `name`, and returns how many holders there were."""
        return self.evict_and_report(name).affected

    def evict_and_report(self, name: Text) -> Intervention:
        """The same, and says what becomes of each hold."""
        return intervention_of(ask(lambda job: self._session.evict(job, encoded(name, "name"))))

    def revoke(
        self, name: Text, *, token: int | None = None, holder: Text | None = None, waiter: Text | None = None,
        grace: Duration = 0, force: bool = False,
    ) -> Intervention:
        """Ends the name's holds, or the claims with that token or label, and leaves their sessions alone.

        grace  For how long a holder may take to stop.
        force  Frees a detached or minimum hold at once, though its work may still be running.
        """
        choice = (
            None if token is None else unsigned(token, 64, "token"),
            None if holder is None else encoded(holder, "holder"),
            None if waiter is None else encoded(waiter, "waiter"),
        )
        key, span = encoded(name, "name"), seconds(grace, "grace")
        return intervention_of(ask(lambda job: self._session.revoke(job, key, *choice, span, bool(force))))

    def pause(self, prefix: Text, reason: Text = "") -> None:
        """Nothing under the prefix is granted until resume(). Holders and waiters keep what they have."""
        ask(lambda job: self._session.pause(job, encoded(prefix, "prefix"), encoded(reason, "reason")))

    def resume(self, prefix: Text) -> bool:
        """Returns whether exactly this prefix was paused."""
        return bool(ask(lambda job: self._session.resume(job, encoded(prefix, "prefix"))))

    def pauses(self, prefix: Text = "") -> builtins.list[PauseInfo]:
        """Those that affect any name with the prefix."""
        rows = ask(lambda job: self._session.pauses(job, encoded(prefix, "prefix")))
        return [PauseInfo(*fields_of(row)) for row in rows]

    def drain(self, prefix: Text, timeout: Duration | None = None) -> None:
        """Waits until nothing under a paused prefix is held. Raises Timeout if it is resumed first, too."""
        deadline = time.monotonic() + (math.inf if timeout is None else seconds(timeout, "timeout"))
        while not ask(lambda job: self._session.is_drained(job, encoded(prefix, "prefix"))):
            if (left := deadline - time.monotonic()) <= 0:
                raise Timeout(f"something under {prefix!r} is still held")
            time.sleep(min(DRAIN_REST_SECONDS, left))

    def history(
        self, prefix: Text = "", *, since: Duration | None = None, until: Duration | None = None,
        last: int = 100_000, exact: bool = False,
    ) -> History:
        """The holds that have ended, and what operators did. `since` and `until` say how long ago."""
        span = optional_seconds(since, "since"), optional_seconds(until, "until")
        key, count = encoded(prefix, "prefix"), unsigned(last, 32, "last")
        return history_of(ask(lambda job: self._session.history(job, key, *span, count, bool(exact))))

    def switchover(self) -> BrokerStatus:
        """Makes an in-sync standby primary, and returns it. Holds and waits carry on."""
        return status_of(ask(self._session.switchover))

    def force_promote(self) -> BrokerStatus:
        """Forces a primary on a group that cannot get one. It can give up exclusion and rising tokens."""
        return status_of(ask(self._session.force_promote))

    def reconfigure(self, arbiter: str | None) -> BrokerStatus:
        """Gives a running group another arbiter, or with None, leaves its primary as a lone broker."""
        text = None if arbiter is None else encoded(arbiter, "arbiter")
        return status_of(ask(lambda job: self._session.reconfigure(job, text)))
