"""The exceptions, and the C++ error codes that they stand for."""

from . import _native


class Error(Exception):
    """Every failure that Baton reports."""


class InvalidArgument(Error, ValueError):
    """A bad name, duration, address or handle, or a call that majority mode refuses."""


class Unavailable(Error, ConnectionError):
    """No broker answered within the connect timeout."""


class NoMajority(Unavailable):
    """In majority mode, too few brokers answered."""


class Timeout(Error, TimeoutError):
    """The lock was not free in time, or not at once if the call was not to wait, or its queue was full."""


class Superseded(Error):
    """A newer wait with `supersede` or `preempt` has ended this one."""


class Revoked(Error):
    """An operator ended the wait."""


class AlreadyDone(Error):
    """The job that was to run once has succeeded. Client.once gives False for this."""


class LockLost(Error):
    """The hold had ended, so the work that it guarded may have overlapped another's."""


class NotHeld(Error, RuntimeError):
    """The caller has not acquired the lock."""


class Deadlock(Error):
    """The wait would never end, and was chosen to break the cycle that the message names."""


class NotPermitted(Error, PermissionError):
    """The broker does not know the key, or the key may not do that."""


class Closed(Error):
    """The client or the watch is closed."""


class LimitExceeded(Error):
    """The broker or this process is at one of its limits."""


class StorageError(Error):
    """The call needs the broker's disk, which is failing."""


class ProtocolError(Error):
    """The client and the broker do not understand each other."""


# In the order of baton::ErrorCode.
_CLASSES: list[type[Error]] = [
    InvalidArgument, Unavailable, Timeout, Timeout, Closed, LockLost, Closed, LimitExceeded, StorageError,
    ProtocolError, Deadlock, NoMajority, NotPermitted, Superseded, AlreadyDone, Revoked,
]
_native.error_classes.update(enumerate(_CLASSES, start=1))

for _class in (Error, NotHeld, *_CLASSES):
    _class.__module__ = "baton_client"  # For tracebacks.
