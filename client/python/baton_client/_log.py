"""Passes what the C++ client logs to `logging`. Its threads never take the GIL, so a reader fetches it."""

import _thread
import atexit
import logging
import os
import signal
import sys
from contextlib import suppress

from . import _greenlets, _native

logger = logging.getLogger("baton")

LONGEST_SLEEP_SECONDS = 3600.0

# What the reader in use was started for. Any other reader stops when it next wakes.
Setting = tuple[int, bool, bool]
_setting: Setting | None = None


def flush() -> None:
    for is_warning, text in _native.take_log():
        logger.log(logging.WARNING if is_warning else logging.INFO, "%s", text.decode(errors="replace"))


def listen() -> None:
    """Makes sure that there is a reader.

    A fork needs a new one. So does monkey-patching, after which a real thread must not use logging's locks.
    """
    global _setting
    if _setting is not None and not _greenlets.may_be_in_use() and _setting[0] == os.getpid():
        return
    setting = (os.getpid(), _greenlets.patched_by_gevent(), _greenlets.patched_by_eventlet())
    if setting == _setting:
        return
    descriptor = _native.log_descriptor()
    _setting = setting
    if _greenlets.patched_by_gevent():
        _watch_with_gevent(descriptor, setting)
    else:
        _start_thread(descriptor, setting)


def _is_current(setting: Setting) -> bool:
    return setting is _setting and setting[0] == os.getpid()


def _watch_with_gevent(descriptor: int, setting: Setting) -> None:
    """A sleeping greenlet would do, except that gevent.wait() would then never return."""
    gevent = sys.modules["gevent"]
    watcher = gevent.get_hub().loop.io(descriptor, 1, ref=False)

    def read() -> None:
        if _is_current(setting):
            watcher.start(wake)
            flush()

    def wake() -> None:
        watcher.stop()
        gevent.spawn(read)  # A handler may block, which the hub must not.

    watcher.start(wake)


def _start_thread(descriptor: int, setting: Setting) -> None:
    """It is not a threading.Thread, which programs that join all their threads would wait for."""
    def read() -> None:
        while _is_current(setting):
            flush()
            _greenlets.wait_until_readable(descriptor, LONGEST_SLEEP_SECONDS)

    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())  # The thread inherits this.
        with suppress(RuntimeError):  # With no thread to be had, the lines wait for the exit.
            _thread.start_new_thread(read, ())
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)


@atexit.register
def _finish() -> None:
    if _setting is not None and _is_current(_setting):
        flush()
