"""Working with gevent and eventlet, without importing them.

Nothing is remembered, since a program may patch the standard library before or after it imports Baton.
"""

import select
import sys
from typing import Any


def may_be_in_use() -> bool:
    """Both libraries import this module first."""
    return "greenlet" in sys.modules


def current() -> Any:
    """The running greenlet, or None if that is just the thread itself."""
    getcurrent = getattr(sys.modules.get("greenlet"), "getcurrent", None)
    running = None if getcurrent is None else getcurrent()
    return None if running is None or running.parent is None else running


def patched_by_gevent() -> bool:
    return "gevent.monkey" in sys.modules and sys.modules["gevent.monkey"].is_module_patched("select")


def patched_by_eventlet() -> bool:
    return "eventlet.patcher" in sys.modules and sys.modules["eventlet.patcher"].is_monkey_patched("select")


def _runs_in(module: str, kind: str) -> bool:
    return module in sys.modules and isinstance(current(), getattr(sys.modules[module], kind, ()))


def _under_gevent() -> bool:
    return patched_by_gevent() or _runs_in("gevent", "Greenlet")


def _under_eventlet() -> bool:
    return patched_by_eventlet() or _runs_in("eventlet.greenthread", "GreenThread")


def waits_block_the_thread() -> bool:
    return not may_be_in_use() or not (_under_gevent() or _under_eventlet())


def wait_until_readable(descriptor: int, seconds: float) -> None:
    """Blocks only the calling greenlet, if there is a scheduler to run the others."""
    is_green = may_be_in_use()
    if is_green and _under_eventlet():
        # It has no poll(), but its select() takes a descriptor of any number.
        __import__("eventlet.green.select").green.select.select([descriptor], [], [], seconds)
        return
    poller = __import__("gevent.select").select.poll() if is_green and _under_gevent() else select.poll()
    poller.register(descriptor, select.POLLIN)
    poller.poll(seconds * 1000)
