"""One hold on one name, and what can be done with it."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Sequence
from types import TracebackType
from typing import Any

from . import _native
from ._arguments import Duration, Text, decoded, encoded, optional_seconds, seconds
from ._calls import BlockingCall, Call, LoopCall, block, complete, see_through
from ._errors import Error, InvalidArgument, LimitExceeded, LockLost
from ._info import DetachedHold, detached_of


class HoldMethods(ABC):
    """Shared by a Hold and by a Lock, which applies them to its caller's hold.

    Those for asyncio find the hold when they are called, so another task may await them, as wait_for's does.
    """

    @abstractmethod
    def _hold(self) -> "Hold":
        ...

    @property
    def token(self) -> int:
        """The fencing token: greater than that of every earlier conflicting hold on this name."""
        hold = self._hold()
        return hold._grant.token() or hold._last_token

    @property
    def slots(self) -> list[str]:
        """Which of its pool's numbers or items a hold of permits has. It is empty after the release."""
        return [decoded(slot) for slot in self._hold()._grant.slots()]

    @property
    def preempted(self) -> bool:
        """Whether it was lost to a newer claim, which is waiting for its release."""
        return self._hold()._grant.preempted()

    @property
    def revoked(self) -> bool:
        """Whether it was lost because an operator revoked it."""
        return self._hold()._grant.revoked()

    @property
    def grace(self) -> float:
        """Seconds for which a revoked hold still keeps others out, so that its work can stop."""
        return self._hold()._grant.grace()

    @property
    def remaining(self) -> float:
        """Seconds for which nobody else can get the lock, even if no broker answers again."""
        return self._hold()._grant.remaining()

    @property
    def lost(self) -> bool:
        """Whether the hold has ended other than by a release."""
        hold = self._hold()
        return hold._was_lost or hold._grant.lost()

    def renew(self, ttl: Duration | None = None) -> None:
        """Makes the hold end `ttl` from now, or without one, its last TTL from now."""
        block(self._hold()._renew(BlockingCall, ttl))

    def renew_async(self, ttl: Duration | None = None) -> Coroutine[Any, Any, None]:
        return self._hold()._renew(LoopCall, ttl)

    def detach(self, ttl: Duration) -> DetachedHold:
        """Hands the hold over to a new handle, without freeing the lock. It then counts as released here."""
        return block(self._hold()._detach(BlockingCall, ttl))

    def detach_async(self, ttl: Duration) -> Coroutine[Any, Any, DetachedHold]:
        return self._hold()._detach(LoopCall, ttl)

    def try_upgrade(self) -> bool:
        """Makes a shared hold exclusive, with a new token, if it is the only one. It never waits."""
        return block(self._hold()._try_upgrade(BlockingCall))

    def try_upgrade_async(self) -> Coroutine[Any, Any, bool]:
        return self._hold()._try_upgrade(LoopCall)

    def downgrade(self) -> None:
        """Lets readers in, and keeps the token."""
        block(self._hold()._downgrade(BlockingCall))

    def downgrade_async(self) -> Coroutine[Any, Any, None]:
        return self._hold()._downgrade(LoopCall)

    def wait(self, condition: Text, timeout: Duration | None = None) -> bool:
        """Releases, sleeps until notified, and acquires again with a new token. It may wake unnotified.

        A timeout, which returns False, and a cancellation take the lock again first. Ctrl-C gives it up.
        """
        return block(self._hold()._wait(BlockingCall, condition, timeout))

    def wait_async(self, condition: Text, timeout: Duration | None = None) -> Coroutine[Any, Any, bool]:
        return self._hold()._wait(LoopCall, condition, timeout)

    def notify_one(self, condition: Text) -> None:
        """Wakes the longest sleeper. It does not wait for the broker."""
        self._hold()._grant.notify(encoded(condition, "condition"), False)

    def notify_all(self, condition: Text) -> None:
        self._hold()._grant.notify(encoded(condition, "condition"), True)

    def wait_lost(self, timeout: Duration | None = None) -> bool:
        """Returns True once the hold is lost, or False on its release or after the timeout."""
        return block(self._hold()._wait_lost(BlockingCall, timeout))

    def wait_lost_async(self, timeout: Duration | None = None) -> Coroutine[Any, Any, bool]:
        return self._hold()._wait_lost(LoopCall, timeout)

    def on_lost(self, callback: Callable[[], object]) -> None:
        """Calls `callback` on a daemon thread of its own if the hold is lost."""
        hold = self._hold()
        threading.Thread(target=lambda: hold.wait_lost() and callback(), name="on_lost", daemon=True).start()


class Hold(HoldMethods):
    """What `with` gives for one acquire, and what Client.adopt returns. Any thread or task may use it."""

    def __init__(self, session: _native.Session, name: Text, grant: _native.Grant) -> None:
        self.name = name
        self._session = session
        self._grant = grant
        self._last_token = grant.token()
        self._ended = False
        self._was_lost = False
        self._loss_jobs: set[_native.Job] = set()
        self._on_end: Callable[[], None] | None = None

    def __repr__(self) -> str:
        state = "held" if self.held else "lost" if self.lost else "not held"
        return f"<baton.Hold {self.name!r}, token {self.token}, {state}>"

    @property
    def held(self) -> bool:
        """Compares the lease with the clock, and asks no broker."""
        return self.remaining > 0

    def release(self) -> None:
        """Gives the hold up, and raises LockLost if it had been lost. Further calls do nothing."""
        block(release(BlockingCall, [self]))

    async def release_async(self) -> None:
        await release(LoopCall, [self])

    def __enter__(self) -> "Hold":
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        block(release_after(BlockingCall, [self], error))

    async def __aenter__(self) -> "Hold":
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        await release_after(LoopCall, [self], error)

    def _hold(self) -> "Hold":
        return self

    def _drop(self) -> None:
        """Releases without waiting for the broker, unless that has been done."""
        self._last_token, self._was_lost = self.token, self.lost
        self._grant.drop()
        for job in list(self._loss_jobs):
            job.cancel()

    def _end(self) -> None:
        self._ended = True
        on_end, self._on_end = self._on_end, None
        self._drop()
        if on_end is not None:
            on_end()

    async def _renew(self, kind: type[Call], ttl: Duration | None) -> None:
        limit = optional_seconds(ttl, "ttl")
        await complete(kind(), lambda job: self._grant.renew(job, limit))

    async def _detach(self, kind: type[Call], ttl: Duration) -> DetachedHold:
        limit = seconds(ttl, "ttl")
        try:
            row = await complete(kind(), lambda job: self._session.detach(job, self._grant, limit))
        except BaseException as error:
            if not isinstance(error, Exception):
                self._end()  # It may yet be detached, and nobody would have its handle.
            raise
        self._end()
        return detached_of(row)

    async def _try_upgrade(self, kind: type[Call]) -> bool:
        return bool(await complete(kind(), self._grant.try_upgrade))

    async def _downgrade(self, kind: type[Call]) -> None:
        await complete(kind(), self._grant.downgrade)

    async def _wait(self, kind: type[Call], condition: Text, timeout: Duration | None) -> bool:
        name, limit = encoded(condition, "condition"), optional_seconds(timeout, "timeout")
        call = kind()
        try:
            await see_through(
                call, lambda job: self._grant.wait(job, name, limit),
                unless=(GeneratorExit, KeyboardInterrupt, SystemExit),
            )
            notified: bool = call.job.take()
            if self._ended:
                raise LockLost(f"{self.name!r} was released while it waited on a condition")
            return notified
        except InvalidArgument:
            raise  # Refused, with the hold untouched.
        except BaseException as error:
            if isinstance(error, LimitExceeded) and self.held:
                raise  # The library could not start its thread, so the hold is untouched too.
            if isinstance(error, Error) or not call.job.done() or not self.held:
                self._was_lost = not self._ended
                self._drop()
            raise
        finally:
            call.job.abandon()

    async def _wait_lost(self, kind: type[Call], timeout: Duration | None) -> bool:
        limit = optional_seconds(timeout, "timeout")
        call = kind()
        try:
            if not self.lost:
                self._grant.wait_lost(call.job)
                self._loss_jobs.add(call.job)
                if self._grant.token() != 0:  # Or it was released before it could be told to wake this.
                    await call.finish(limit)
            return self.lost
        finally:
            self._loss_jobs.discard(call.job)
            call.job.abandon()


def drop(holds: Sequence[Hold]) -> None:
    for hold in holds:
        hold._end()


async def release(kind: type[Call], holds: Sequence[Hold]) -> None:
    """However this ends, the holds are given up."""
    holds = [hold for hold in holds if not hold._ended]
    if not holds:
        return
    try:
        # Those that a wait gave up. The library is the judge of the rest.
        lost = [hold for hold in holds if hold._was_lost]
        for hold in holds:
            hold._last_token = hold.token
        grants = [hold._grant for hold in holds]
        for index in await complete(kind(), lambda job: _native.release(job, grants)):
            holds[index]._was_lost = True
            lost.append(holds[index])
    finally:
        drop(holds)
    if lost:
        names = ", ".join(repr(hold.name) for hold in lost)
        raise LockLost(f"the hold on {names} was lost before its release: another may have held it meanwhile")


async def release_after(kind: type[Call], holds: Sequence[Hold], error: BaseException | None) -> None:
    """Ends a block. Ctrl-C and cancellation must not wait for a broker, and a loss hides no error."""
    if error is not None and not isinstance(error, Exception):
        return drop([hold for hold in holds if not hold._ended])
    try:
        await release(kind, holds)
    except LockLost:
        if error is None:
            raise
