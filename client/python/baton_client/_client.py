"""The Client."""

import os
from collections.abc import Iterable
from datetime import date
from typing import Any, TypeVar

from . import _log, _native
from ._arguments import (
    Duration, Terms, Text, decoded, encoded, job_terms_of, longest_wait, optional_seconds, rate_text, seconds,
    terms_of, unsigned,
)
from ._calls import BlockingCall, Call, LoopCall, ask, block, complete, see_through
from ._errors import InvalidArgument
from ._hold import Hold
from ._info import Definition, DetachedHold, definition_of, detached_of
from ._lock import Lock, MultiLock
from ._once import Once
from ._overseer import Overseer
from ._watch import Watch

Key = str | os.PathLike[str]
SomeClient = TypeVar("SomeClient", bound="Client")


def _addresses(given: str | Iterable[str]) -> list[bytes]:
    if isinstance(given, str):
        given = [part.strip() for part in given.split(",")]
    if isinstance(given, bytes) or not isinstance(given, Iterable):
        raise TypeError(f"an address must be a str such as 'host:7411', not {type(given).__name__}")
    return [encoded(address, "an address") for address in given]


class Client(Overseer):
    """One session with one group of brokers, for any number of threads, tasks, greenlets and event loops.

    It connects on first use, and reconnects by itself. Its heartbeats need no GIL. A forked or unpickled
    copy has a session of its own, and no holds. Durations are seconds, timedeltas or text such as "1h30m".
    """

    def __init__(
        self,
        brokers: str | Iterable[str] | None = None,
        *,
        majority: Iterable[str] | None = None,
        session_timeout: Duration = 5,
        connect_timeout: Duration = 5,
        label: Text = "",
        release_on_disconnect: bool = False,
        key: Key = "",
        broker_keys: Key | Iterable[Key] = (),
        parent: tuple[Text, int] | None = None,
    ) -> None:
        if majority is not None and brokers is not None:
            raise InvalidArgument("give either brokers or majority, not both")
        if isinstance(majority, (str, bytes)):
            raise TypeError("majority must be a list, with an entry for each independent broker or group")
        if brokers is None and majority is None and "BATON_BROKER" in os.environ:
            _log.listen()
            _native.warn_if_env_differs()
            _log.flush()
        if brokers is None:
            brokers = "127.0.0.1:7411" if majority is None else ()
        if isinstance(broker_keys, (str, os.PathLike)):
            broker_keys = [broker_keys]
        self.__setstate__((
            _addresses(brokers), _addresses(majority or ()), seconds(session_timeout, "session_timeout"),
            seconds(connect_timeout, "connect_timeout"), encoded(label, "label"), bool(release_on_disconnect),
            os.fsencode(key), [os.fsencode(broker_key) for broker_key in broker_keys],
            parent and (encoded(parent[0], "parent's name"), unsigned(parent[1], 64, "parent's token")),
        ))

    @classmethod
    def from_env(cls: type[SomeClient], **options: Any) -> SomeClient:
        """Makes a client from the BATON_* variables that the `baton` command reads. Keywords replace them."""
        found = _native.options_from_env()
        found["brokers"] = None if options.get("majority") is not None else [*map(decoded, found["brokers"])]
        return cls(**found | options)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._options

    def __setstate__(self, options: tuple[Any, ...]) -> None:
        self._options = options if len(options) > 8 else (*options, None)  # Release 0.1 had no `parent`.
        _log.listen()
        self._session = _native.Session(*self._options)

    def __repr__(self) -> str:
        brokers, majority, *_ = self._options
        return f"<baton.Client {os.fsdecode(b' '.join(brokers or majority))!r}>"

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> "Client":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close_async()

    def close(self) -> None:
        """Ends the session. Waits raise Closed, and holds are lost and pass on at once. Safe to repeat."""
        ask(self._session.close)

    async def close_async(self) -> None:
        await complete(LoopCall(), self._session.close)

    def connect(self) -> int:
        """Opens the session now, and returns the number that listings show for it, or 0 in majority mode."""
        return int(ask(self._session.connect))

    def lock(
        self,
        name: Text,
        *,
        blocking: bool = True,
        timeout: Duration | None = -1,
        shared: bool = False,
        limit: int | None = None,
        ttl: Duration | None = None,
        min_hold: Duration | None = None,
        poll: Duration | None = None,
        jitter: float = 0.2,
        value: Text = "",
        owner: Text | None = None,
        reentrant: bool = True,
        permits: int | None = None,
        priority: int = 0,
        rate: str | None = None,
        supersede: bool = False,
        preempt: bool = False,
    ) -> Lock:
        """Makes a lock object, for `with`, `async with`, acquire() or decorating. It takes nothing yet.

        blocking, timeout  As for threading.Lock.acquire. `with` raises Timeout where that returns False.
        shared             Holds it together with other readers.
        limit              Takes one of this many permits.
        ttl                The hold ends this long after its grant or renewal, even if the holder is alive.
        min_hold           The lock stays taken this long after the grant, even if it is released.
        poll, jitter       Tries at this interval, give or take that fraction, and never joins the queue.
        value              Shown to watchers while it is held.
        owner              Who may re-enter and release it. By default, the code that acquired it.
        reentrant          If False, it never re-enters and any thread may release it, as a threading.Lock.
        permits            Takes this many permits, of the name's definition or of `limit`.
        priority           From -100 to 100. A higher one goes ahead in the queue.
        rate               At most so many grants of the name in any such span, as in "100/1m".
        supersede          Ends the earlier waits that have this or `preempt`. They raise Superseded.
        preempt            The same, and such a holder loses its hold.
        """
        job = job_terms_of(permits, priority, rate, supersede, preempt)
        terms = terms_of(shared, limit, poll, jitter, ttl, min_hold, value, reentrant, job)
        return Lock(self, (name,), terms, longest_wait(blocking, timeout), owner)

    def lock_all(
        self,
        names: Iterable[Text],
        *,
        blocking: bool = True,
        timeout: Duration | None = -1,
        shared: bool = False,
        limit: int | None = None,
        ttl: Duration | None = None,
        min_hold: Duration | None = None,
        poll: Duration | None = None,
        jitter: float = 0.2,
        value: Text = "",
        owner: Text | None = None,
        reentrant: bool = True,
        permits: int | None = None,
        priority: int = 0,
        rate: str | None = None,
        supersede: bool = False,
        preempt: bool = False,
    ) -> MultiLock:
        """Like lock(), for up to 128 names at once. Two of these cannot deadlock, whatever their order."""
        if isinstance(names, (str, bytes)):
            raise TypeError("lock_all takes a list of names. For one name, use lock")
        job = job_terms_of(permits, priority, rate, supersede, preempt)
        terms = terms_of(shared, limit, poll, jitter, ttl, min_hold, value, reentrant, job)
        return MultiLock(self, tuple(names), terms, longest_wait(blocking, timeout), owner)

    def acquire_detached(
        self, name: Text, *, ttl: Duration, blocking: bool = True, timeout: Duration | None = -1,
        shared: bool = False, limit: int | None = None, min_hold: Duration | None = None,
        poll: Duration | None = None, jitter: float = 0.2, value: Text = "", permits: int | None = None,
        priority: int = 0, rate: str | None = None, supersede: bool = False, preempt: bool = False,
    ) -> DetachedHold:
        """Takes a hold that outlives this process, until its TTL or a release by its handle."""
        job = job_terms_of(permits, priority, rate, supersede, preempt)
        terms = terms_of(shared, limit, poll, jitter, ttl, min_hold, value, job=job)
        return block(self._acquire_detached(BlockingCall, name, terms, longest_wait(blocking, timeout)))

    async def acquire_detached_async(
        self, name: Text, *, ttl: Duration, blocking: bool = True, timeout: Duration | None = -1,
        shared: bool = False, limit: int | None = None, min_hold: Duration | None = None,
        poll: Duration | None = None, jitter: float = 0.2, value: Text = "", permits: int | None = None,
        priority: int = 0, rate: str | None = None, supersede: bool = False, preempt: bool = False,
    ) -> DetachedHold:
        job = job_terms_of(permits, priority, rate, supersede, preempt)
        terms = terms_of(shared, limit, poll, jitter, ttl, min_hold, value, job=job)
        return await self._acquire_detached(LoopCall, name, terms, longest_wait(blocking, timeout))

    def renew_detached(self, handle: str, ttl: Duration | None = None) -> None:
        """Raises LockLost if the hold has ended."""
        limit = optional_seconds(ttl, "ttl")
        ask(lambda job: self._session.renew_detached(job, encoded(handle, "handle"), limit))

    def release_detached(self, handle: str) -> None:
        """Raises LockLost if the hold had ended."""
        ask(lambda job: self._session.release_detached(job, encoded(handle, "handle")))

    def adopt(self, handle: str) -> Hold:
        """Moves a detached hold into this session, for `with`. Raises LockLost if the hold has ended."""
        return block(self._adopt(BlockingCall, handle))

    async def adopt_async(self, handle: str) -> Hold:
        return await self._adopt(LoopCall, handle)

    def once(
        self, name: Text, key: Text | date | int | None = None, *, once_per: Duration | None = None,
        remember: Duration | None = None, blocking: bool = True, timeout: Duration | None = -1,
        ttl: Duration | None = None, min_hold: Duration | None = None, value: Text = "", priority: int = 0,
        rate: str | None = None, supersede: bool = False, preempt: bool = False,
    ) -> Once:
        """For `with ... as due`, where `due` is False if the job has succeeded for this key or period.

        once_per  The period. Periods count from 1970 UTC.
        remember  For how long a success is kept: by default 7 days, and at least twice `once_per`.
        """
        if key is None and once_per is None:
            raise InvalidArgument("running once needs a key or a period: give `key` or `once_per`")
        text = str(key) if isinstance(key, (date, int)) else key
        job = job_terms_of(None, priority, rate, supersede, preempt, text, once_per, remember)
        terms = terms_of(False, None, None, 0, ttl, min_hold, value, job=job)
        return Once(Lock(self, (name,), terms, longest_wait(blocking, timeout), None))

    def throttle(
        self, name: Text, rate: str | None = None, *, blocking: bool = True, timeout: Duration | None = -1,
        priority: int = 0,
    ) -> None:
        """Waits for a turn under the name's rate, or `rate`, and holds nothing. It may raise Timeout."""
        block(self._throttle(BlockingCall, name, rate, priority, longest_wait(blocking, timeout)))

    async def throttle_async(
        self, name: Text, rate: str | None = None, *, blocking: bool = True, timeout: Duration | None = -1,
        priority: int = 0,
    ) -> None:
        await self._throttle(LoopCall, name, rate, priority, longest_wait(blocking, timeout))

    def define(
        self, name: Text, *, limit: int | None = None, items: Iterable[Text] = (), rate: str | None = None,
        max_waiters: int | None = None,
    ) -> None:
        """Replaces the name's definition, even while it is in use. Holders keep what they have."""
        if isinstance(items, (str, bytes)):
            raise TypeError("items must be a list, with an entry for each item")
        definition = (
            None if limit is None else unsigned(limit, 32, "limit"),
            [encoded(item, "an item") for item in items],
            rate_text(rate), None if max_waiters is None else unsigned(max_waiters, 32, "max_waiters"),
        )
        ask(lambda job: self._session.define(job, encoded(name, "name"), definition))

    def undefine(self, name: Text) -> bool:
        """Returns whether it was defined."""
        return bool(ask(lambda job: self._session.define(job, encoded(name, "name"), None)))

    def definitions(self, prefix: Text = "") -> dict[str, Definition]:
        """By name, in order."""
        rows = ask(lambda job: self._session.definitions(job, encoded(prefix, "prefix")))
        return {decoded(name): definition_of(definition) for name, definition in rows}

    def watch(self, name: Text) -> Watch:
        """Follows who holds `name`, as for finding a leader. It starts when it is first read."""
        return Watch(self._session, encoded(name, "name"))

    def check(self, name: Text, token: int) -> bool:
        """Asks the broker whether `token` holds `name` now."""
        number = unsigned(token, 64, "token")
        return bool(ask(lambda job: self._session.check(job, encoded(name, "name"), number)))

    async def _acquire_detached(
        self, kind: type[Call], name: Text, terms: Terms, timeout: float | None
    ) -> DetachedHold:
        session, key, native_terms = self._session, encoded(name, "name"), terms.native(timeout, b"")
        call = kind()
        try:
            await see_through(call, lambda job: session.acquire_detached(job, key, native_terms))
            return detached_of(call.job.take())
        finally:
            call.job.abandon()  # This gives back a hold whose handle was not taken.

    async def _adopt(self, kind: type[Call], handle: str) -> Hold:
        [grant] = await complete(kind(), lambda job: self._session.adopt(job, encoded(handle, "handle")))
        return Hold(self._session, decoded(grant.name()), grant)

    async def _throttle(
        self, kind: type[Call], name: Text, rate: str | None, priority: int, timeout: float | None
    ) -> None:
        job = job_terms_of(None, priority, rate, False, False)
        terms = terms_of(False, None, None, 0, None, None, b"", job=job)
        native_terms = terms.native(timeout, b"")
        await complete(kind(), lambda job: self._session.throttle(job, encoded(name, "name"), native_terms))
