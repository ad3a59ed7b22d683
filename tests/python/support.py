import asyncio
import contextlib
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PATIENCE = 20


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.002)


async def soon(condition):
    await asyncio.to_thread(eventually, condition)


def waiters(client, name):
    return len(client.inspect(name).waiters)


def is_free(client, name):
    lock = client.lock(name)
    if not lock.acquire(blocking=False):
        return False
    lock.release()
    return True


def in_thread(function):
    pool = ThreadPoolExecutor(1)
    future = pool.submit(function)
    pool.shutdown(wait=False)
    return future


def thread_count(pid="self"):
    return len(os.listdir(f"/proc/{pid}/task"))


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return None


@contextlib.contextmanager
def frozen(broker):
    os.kill(broker.pid, signal.SIGSTOP)
    try:
        eventually(lambda: state_of(broker.pid) == "T")
        yield
    finally:
        os.kill(broker.pid, signal.SIGCONT)


def output_of(process):
    """Its stdout, once it has exited cleanly."""
    out, err = process.communicate(timeout=PATIENCE)
    assert (process.returncode, err) == (0, ""), f"exit code {process.returncode}:\n{err}"
    return out
