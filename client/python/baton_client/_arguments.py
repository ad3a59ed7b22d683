"""Turns what callers give into what the C++ client takes. The limits are checked there."""

import math
import threading
from dataclasses import dataclass
from datetime import timedelta

from . import _native
from ._errors import InvalidArgument

Text = str | bytes
Duration = float | timedelta | str
NativeTerms = tuple[
    bool, int | None, float | None, float | None, float, float | None, float | None, bytes, bytes, bool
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

    def native(self, timeout: float | None, owner: bytes) -> NativeTerms:
        return (
            self.shared, self.limit, timeout, self.poll, self.jitter, self.ttl, self.min_hold, self.value,
            owner, self.reentrant,
        )


def terms_of(
    shared: bool, limit: int | None, poll: Duration | None, jitter: float, ttl: Duration | None,
    min_hold: Duration | None, value: Text, reentrant: bool = True,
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
    )
