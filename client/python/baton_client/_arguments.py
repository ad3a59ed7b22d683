"""Turns what callers give into what the C++ client takes. The limits are checked there."""

import math
import threading
from dataclasses import dataclass
from datetime import timedelta

from . import _native
from ._errors import InvalidArgument

Text = str | bytes
Duration = float | timedelta | str
JobTerms = tuple[int | None, int, bytes | None, bool, bool, bytes | None, float | None, float | None]
NativeTerms = tuple[
    bool, int | None, float | None, float | None, float, float | None, float | None, bytes, bytes, bool,
    JobTerms | None,
]


def encoded(text: Text, what: str) -> bytes:
    if isinstance(text, bytes):
        return text
    if not isinstance(text, str):
        raise TypeError(f"{what} must be str or bytes, not {type(text).__name__}")
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError as error:
        raise InvalidArgument(f"{what} cannot be written as UTF-8: {error.reason}") from None


def decoded(data: bytes) -> str:
    return data.decode(errors="surrogateescape")


def seconds(duration: Duration, what: str) -> float:
    if isinstance(duration, timedelta):
        return duration.total_seconds()
    if isinstance(duration, str):
        try:
            return _native.parse_duration(duration.encode(errors="replace"))
        except InvalidArgument as error:
            raise InvalidArgument(f"{what}: {error}") from None
    if not isinstance(duration, (int, float)):
        raise TypeError(
            f"{what} must be seconds, a timedelta or text such as '10s', not {type(duration).__name__}"
        )
    if math.isnan(duration):
        raise InvalidArgument(f"{what} must be a number, not NaN")
    return float(duration)


def optional_seconds(duration: Duration | None, what: str) -> float | None:
    return None if duration is None else seconds(duration, what)


def unsigned(number: int, bits: int, what: str) -> int:
    if not isinstance(number, int):
        raise TypeError(f"{what} must be an int, not {type(number).__name__}")
    if not 0 <= number < 1 << bits:
        raise InvalidArgument(f"{what} must not be negative or reach 2**{bits}, and is {number}")
    return number


def longest_wait(blocking: bool, timeout: Duration | None) -> float | None:
    """By threading.Lock's rules. None is for ever."""
    limit = -1 if timeout is None or timeout == -1 else seconds(timeout, "timeout")
    if limit == -1:
        return None if blocking else 0
    if not blocking:
        raise InvalidArgument("a non-blocking call cannot have a timeout")
    if limit < 0:
        raise InvalidArgument("timeout must not be negative, except for -1, which waits for ever")
    if limit > threading.TIMEOUT_MAX:
        raise OverflowError("timeout is too large: -1 waits for ever")
    return limit


@dataclass
class Terms:
    """What an acquire asks for, whoever makes it and however long they wait."""

    shared: bool
    limit: int | None
    poll: float | None
    jitter: float
    ttl: float | None
    min_hold: float | None
    value: bytes
    reentrant: bool = True
    job: JobTerms | None = None

    @property
    def is_permit(self) -> bool:
        return self.limit is not None or (self.job is not None and self.job[0] is not None)

    def native(self, timeout: float | None, owner: bytes) -> NativeTerms:
        return (
            self.shared, self.limit, timeout, self.poll, self.jitter, self.ttl, self.min_hold, self.value,
            owner, self.reentrant, self.job,
        )


def terms_of(
    shared: bool, limit: int | None, poll: Duration | None, jitter: float, ttl: Duration | None,
    min_hold: Duration | None, value: Text, reentrant: bool = True, job: JobTerms | None = None,
) -> Terms:
    return Terms(
        bool(shared),
        None if limit is None else unsigned(limit, 32, "limit"),
        None if poll is None else seconds(poll, "poll"),
        float(jitter),
        None if ttl is None else seconds(ttl, "ttl"),
        None if min_hold is None else seconds(min_hold, "min_hold"),
        encoded(value, "value"),
        bool(reentrant),
        job,
    )


def rate_text(rate: str | None) -> bytes | None:
    if rate is not None and not isinstance(rate, str):
        raise TypeError(f"rate must be text such as '100/1m', not {type(rate).__name__}")
    return None if rate is None else rate.encode(errors="replace")


def job_terms_of(
    permits: int | None, priority: int, rate: str | None, supersede: bool, preempt: bool,
    once: Text | None = None, once_per: Duration | None = None, remember: Duration | None = None,
) -> JobTerms | None:
    runs_once = once is not None or once_per is not None or remember is not None
    if permits is None and rate is None and priority == 0 and not (supersede or preempt or runs_once):
        return None
    if not isinstance(priority, int):
        raise TypeError(f"priority must be an int, not {type(priority).__name__}")
    if not -100 <= priority <= 100:
        raise InvalidArgument(f"a priority must be from -100 to 100, not {priority}")
    return (
        None if permits is None else unsigned(permits, 32, "permits"), priority, rate_text(rate),
        bool(supersede), bool(preempt), None if once is None else encoded(once, "key"),
        optional_seconds(once_per, "once_per"), optional_seconds(remember, "remember"),
    )
