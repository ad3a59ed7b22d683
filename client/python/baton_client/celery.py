"""Base classes for Celery's tasks: Unique, and Limited. A task may have a base that inherits both.

They use the client in the app's setting `baton_client`, or else one that is made by Client.from_env().
"""

import hashlib
import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime, timezone
from typing import Any

import celery  # type: ignore[import]
import celery.signals  # type: ignore[import]
from celery.exceptions import Ignore  # type: ignore[import]
from kombu.utils import json  # type: ignore[import]

from . import Client, Error, Hold, InvalidArgument, LockLost, Timeout
from ._arguments import Duration, seconds

__all__ = ["Duplicate", "Limited", "Unique"]

HANDLE_HEADER = "baton_handle"
LONGEST_REDELIVERY_WAIT = 65  # Seconds. By default, a broker allows no session timeout as long.


class Duplicate(Error):
    """The same task, with the same arguments, is queued or running."""

    def __init__(self, task_id: str) -> None:
        super().__init__(task_id)
        self.task_id = task_id

    def __str__(self) -> str:
        return f"the same task is already queued or running, as {self.task_id}"


class _Guarded(celery.Task):  # type: ignore[misc]
    @property
    def baton(self) -> Client:
        made: dict[str, Client] = self.app.__dict__
        client: Client | None = self.app.conf.get("baton_client") or made.get("_baton_client")
        return client or made.setdefault("_baton_client", Client.from_env())

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        # A task that calls itself is no new message, though its request is still the worker's.
        is_message = not self.request.called_directly and not self.request.get("baton_entered")
        if not is_message:
            self.push_request(args=args, kwargs=kwargs)
        self.request.baton_entered = True
        try:
            with ExitStack() as held:
                self._enter(held, args, kwargs)
                return self.run(*args, **kwargs)
        finally:
            if not is_message:
                self.pop_request()

    def _enter(self, held: ExitStack, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        """Takes what the task needs, and leaves it to `held` to release."""


class Limited(_Guarded):
    """Caps how many of a task run at once, or how often one starts, across all workers.

    A task waits for its turn in its worker. While it runs, `self.request.baton_permit` is its Hold, if any.
    """

    # Tasks with the same name share the cap. By default it is "celery/" and the task's own.
    baton_name: str | None = None
    baton_limit: int | None = None
    baton_permits: int | None = None  # Of a pool that is defined at the broker, or of `baton_limit`.
    baton_rate: str | None = None
    baton_priority = 0

    def _enter(self, held: ExitStack, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        super()._enter(held, args, kwargs)
        name = self.baton_name or f"celery/{self.name}"
        if self.baton_limit is None and self.baton_permits is None:
            self.baton.throttle(name, self.baton_rate, priority=self.baton_priority)
            return
        self.request.baton_permit = held.enter_context(self.baton.lock(
            name, limit=self.baton_limit, permits=self.baton_permits, rate=self.baton_rate,
            priority=self.baton_priority,
        ))


class Unique(_Guarded):
    """Locks a task and its arguments from when it is queued until it ends, or its worker dies.

    Queueing it again meanwhile gives the first one's result.
    While it runs, `self.request.baton_hold` is its Hold.
    """

    unique_on: Sequence[str] | None = None  # The arguments that tell two calls apart. By default, all do.
    unique_for: Duration = "1h"  # How long it stays unique in the queue, beyond any countdown.
    raise_on_duplicate = False

    def lock_name(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> str:
        bound = inspect.signature(self.run).bind(*args, **kwargs)
        bound.apply_defaults()
        chosen = [self.unique_on] if isinstance(self.unique_on, str) else self.unique_on
        if unknown := set(chosen or ()) - set(bound.arguments):
            raise InvalidArgument(f"unique_on has {unknown.pop()!r}, but {self.name} has no such argument")
        values = {name: value for name, value in bound.arguments.items() if chosen is None or name in chosen}
        # As the worker will get them, since JSON turns tuples into lists and keys into text.
        text = json.dumps(json.loads(json.dumps(values)), sort_keys=True)
        return f"celery/{self.name}/{hashlib.sha256(text.encode()).hexdigest()[:32]}"

    def apply_async(
        self, args: Sequence[Any] | None = None, kwargs: Mapping[str, Any] | None = None,
        task_id: str | None = None, *more: Any, **options: Any,
    ) -> Any:
        if self.app.conf.task_always_eager:
            return super().apply_async(args, kwargs, task_id, *more, **options)
        task_id = task_id or celery.uuid()
        try:
            handle = self._lock_for_queue(self.lock_name(args or (), kwargs or {}), task_id, options)
        except Duplicate as duplicate:
            if self.raise_on_duplicate:
                raise
            return self.AsyncResult(duplicate.task_id)
        options["headers"] = {**(options.get("headers") or {}), HANDLE_HEADER: handle}
        with self._released_on_failure(handle):
            return super().apply_async(args, kwargs, task_id, *more, **options)

    @contextmanager
    def _released_on_failure(self, handle: str) -> Iterator[None]:
        try:
            yield
        except BaseException:
            with suppress(Error):
                self.baton.release_detached(handle)
            raise

    def _lock_for_queue(self, name: str, task_id: str, options: Mapping[str, Any]) -> str:
        ttl = seconds(self.unique_for, "unique_for") + _delay_in(options)
        own: Hold | None = self.request.get("baton_hold")
        if own is not None and own.name == name and task_id == self.request.id:
            with suppress(LockLost):
                return own.detach(ttl).handle  # It is being retried.
        while True:
            with suppress(Timeout):
                return self.baton.acquire_detached(name, ttl=ttl, blocking=False, value=task_id).handle
            if holders := self.baton.inspect(name).holders:
                raise Duplicate(holders[0].value)
            self._wait_until_free(name)

    def _wait_until_free(self, name: str) -> None:
        """The holder has just gone. Queueing behind what is left of it is better than trying in a loop."""
        with suppress(Timeout), self.baton.lock(name, timeout=1, reentrant=False):
            pass

    def _enter(self, held: ExitStack, args: Sequence[Any], kwargs: Mapping[str, Any]) -> None:
        request = self.request
        if request.called_directly or request.is_eager:
            request.baton_hold = held.enter_context(self.baton.lock(self.lock_name(args, kwargs)))
        else:
            request.baton_hold = self._adopt(held) or self._lock_anew(held, self.lock_name(args, kwargs))
        super()._enter(held, args, kwargs)

    def _adopt(self, held: ExitStack) -> Hold | None:
        handle = _handle_in(self.request)
        with suppress(LockLost):
            return None if handle is None else held.enter_context(self.baton.adopt(handle))
        return None

    def _lock_anew(self, held: ExitStack, name: str) -> Hold:
        """For a message that was too long in the queue, was sent by name, or has been delivered again."""
        holders = self.baton.inspect(name).holders
        # Its last worker may be dead, and then its session is about to end.
        is_own = bool(holders) and holders[0].value == self.request.id and holders[0].session != 0
        wait = LONGEST_REDELIVERY_WAIT if is_own else 0 if holders else 1
        with suppress(Timeout):
            lock = self.baton.lock(name, timeout=wait, value=self.request.id, reentrant=False)
            return held.enter_context(lock)
        other = next((holder.value for holder in self.baton.inspect(name).holders + holders), "another task")
        if other == self.request.id:
            raise Ignore()  # Its result is for the other delivery to give.
        raise Duplicate(other)


def _delay_in(options: Mapping[str, Any]) -> float:
    eta = options.get("eta")
    if options.get("countdown") or eta is None:
        return max(float(options.get("countdown") or 0), 0)
    eta = datetime.fromisoformat(eta) if isinstance(eta, str) else eta
    left = eta.replace(tzinfo=eta.tzinfo or timezone.utc) - datetime.now(timezone.utc)
    return max(float(left.total_seconds()), 0)


def _handle_in(request: Any) -> str | None:
    """Where a message's own headers end up depends on Celery's version."""
    handle: str | None = request.get(HANDLE_HEADER) or (request.headers or {}).get(HANDLE_HEADER)
    return handle


def _release_revoked(sender: Any, request: Any, **_: Any) -> None:
    """A task that is revoked or has expired never runs, so nothing else would free its lock."""
    if isinstance(sender, Unique) and (handle := _handle_in(request)) is not None:
        with suppress(LockLost):
            sender.baton.release_detached(handle)


celery.signals.task_revoked.connect(_release_revoked)
