"""Starting programs, and waiting for things."""
import contextlib
import os
import random
import signal
import socket
import subprocess
import time


def is_free(port):
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True


# They lie below the range from which the kernel picks, and leave room for a broker's further ports.
PORT_BLOCKS = iter(random.sample(range(10_000, 15_000, 10), 500))


def free_port():
    return next(port for port in PORT_BLOCKS if all(is_free(port + step) for step in range(10)))


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for(condition, describe=lambda: ""):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting. {describe()}")
        time.sleep(0.03)
    return result


@contextlib.contextmanager
def running(*command, env=None):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True, env=env)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
