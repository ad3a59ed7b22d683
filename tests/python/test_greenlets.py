"""gevent and eventlet, each in an interpreter of its own."""

import textwrap

import pytest

from support import eventually, output_of

PATCHES = {
    "gevent": "import gevent as green, gevent.monkey; gevent.monkey.patch_all()",
    "eventlet": "import eventlet as green; green.monkey_patch()",
}
JOIN = "\ndef result(greenlet): return greenlet.get() if hasattr(greenlet, 'get') else greenlet.wait()\n"


@pytest.fixture(params=[(library, order) for library in PATCHES for order in ("first", "last", "never")],
                ids=lambda param: "{} patches {}".format(*param))
def spawn_green(request, spawn):
    """Starts a script that also has `green`, and `result` to wait for a greenlet."""
    library, order = request.param

    def start(source):
        before = PATCHES[library] if order == "first" else ""
        after = {"first": "", "last": "client.connect(); " + PATCHES[library]}.get(
            order, f"import {library} as green")
        return spawn(after + JOIN + textwrap.dedent(source), before=before)

    return start


def test_greenlets_exclude_each_other_and_wait_alone(spawn_green):
    assert output_of(spawn_green("""
        import contextvars, resource
        lock, inside, tokens = client.lock("a"), [], []

        def enter():
            assert not lock.held
            with lock as hold, client.lock("a") as again:
                inside.append(hold)
                # The others can only get into the queue if no wait blocks the thread.
                while len(inside) == 1 and len(client.inspect("a").waiters) < 2 - len(tokens) % 3:
                    green.sleep(0.001)
                assert inside == [hold] and again.token == hold.token == lock.token
                tokens.append(inside.pop().token)

        def three(wrap):
            for greenlet in [green.spawn(*wrap(enter)) for _ in range(3)]:
                result(greenlet)

        def in_copies_of_a_holders_context():
            with client.lock("outer"):
                three(lambda function: (contextvars.copy_context().run, function))
                copy = contextvars.copy_context()
                assert not result(green.spawn(copy.run, client.lock("outer").acquire, False))

        def time_out():
            with lock:
                waiter = green.spawn(wait_briefly)
                assert result(waiter) == "timed out" and client.inspect("a").waiters == []

        def wait_briefly():
            with green.Timeout(0.01, False), lock:
                return "entered"
            return "timed out"

        three(lambda function: (function,))
        # select(2) would refuse the descriptors of the later waits.
        resource.setrlimit(resource.RLIMIT_NOFILE, (2048, 2048))
        spare = [os.dup(0) for _ in range(1024)]
        result(green.spawn(in_copies_of_a_holders_context))
        result(green.spawn(time_out))
        print(len(set(tokens)))
    """)) == "6\n"


def test_a_loss_is_logged_while_greenlets_run(spawn_green, client):
    process = spawn_green("""
        import logging
        seen = []
        logging.getLogger("baton").addFilter(lambda record: seen.append(record.getMessage()))
        lock = client.lock("a")
        lock.acquire()
        while not any("lost the lock 'a'" in line for line in seen):
            green.sleep(0.001)
        if hasattr(green, "wait"):
            green.wait()  # Nothing of Baton's keeps the hub busy.
    """)
    eventually(lambda: client.evict("a") if client.inspect("a").holders else process.poll())
    assert output_of(process) == ""


def test_another_greenlet_may_still_release_if_baton_was_imported_first(spawn):
    assert output_of(spawn(PATCHES["gevent"] + textwrap.dedent("""
        lock = client.lock("a")
        green.spawn(lock.acquire).get()
        green.spawn(lock.release).get()
        print(lock.locked())
    """))) == "False\n"
