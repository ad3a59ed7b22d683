"""The client of Baton, a distributed lock coordinator.

    client = baton.Client("10.0.0.1:7411")
    with client.lock("orders/42", timeout=2) as lock:  # Or `async with`.
        write(row, fence=lock.token)
"""

from . import _native
from ._client import Client
from ._errors import (
    Closed, Deadlock, Error, InvalidArgument, LimitExceeded, LockLost, NoMajority, NotHeld, NotPermitted,
    ProtocolError, Revoked, StorageError, Superseded, Timeout, Unavailable,
)
from ._history import ClaimFate, History, HistoryGap, Intervention, PastAction, PastHold
from ._hold import Hold
from ._info import (
    BrokerStatus, Definition, DetachedHold, HolderInfo, JobInfo, LockInfo, PauseInfo, Trouble, WaiterInfo,
)
from ._lock import Lock, MultiLock
from ._once import Once
from ._watch import Watch

__version__ = _native.version

__all__ = [
    "BrokerStatus", "ClaimFate", "Client", "Closed", "Deadlock", "Definition", "DetachedHold", "Error",
    "History", "HistoryGap", "Hold", "HolderInfo", "Intervention", "InvalidArgument", "JobInfo",
    "LimitExceeded", "Lock", "LockInfo", "LockLost", "MultiLock", "NoMajority", "NotHeld", "NotPermitted",
    "Once", "PastAction", "PastHold", "PauseInfo", "ProtocolError", "Revoked", "StorageError", "Superseded",
    "Timeout", "Trouble", "Unavailable", "WaiterInfo", "Watch",
]
