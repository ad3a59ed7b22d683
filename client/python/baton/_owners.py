"""Who is calling: the running asyncio task, or else the thread."""

import asyncio
import itertools
import threading
from typing import Any
from weakref import WeakKeyDictionary

# Not their ids, which a later thread or task can have again.
_numbers = itertools.count(1)
_thread = threading.local()
_tasks: WeakKeyDictionary["asyncio.Task[Any]", bytes] = WeakKeyDictionary()


def caller() -> bytes:
    try:
        task = asyncio.current_task()
    except RuntimeError:
        task = None
    if task is not None:
        return _tasks.get(task) or _tasks.setdefault(task, b"task %d" % next(_numbers))
    if not hasattr(_thread, "name"):
        _thread.name = b"thread %d" % next(_numbers)
    name: bytes = _thread.name
    return name
