"""Signals, the GIL, fork and exit, each in an interpreter of its own."""

import signal

import pytest

from support import PATIENCE, eventually, frozen, is_free, output_of, state_of, waiters


def interrupt(process):
    eventually(lambda: state_of(process.pid) == "S")
    process.send_signal(signal.SIGINT)
    assert process.stdout.readline() == "interrupted\n"


@pytest.mark.parametrize("wait", [
    "client.lock('a').acquire()",
    "client.lock('a', poll=0.01).acquire()",
    "client.lock_all(['a', 'b']).acquire()",
    "client.acquire_detached('a', ttl=600)",
    "asyncio.run(client.lock('a').acquire_async())",
    "list(client.watch('a'))",
    "held.wait('never')",
    "held.wait_lost()",
])
def test_ctrl_c_ends_a_wait_and_leaves_nothing(spawn, client, wait):
    with client.lock("a"):
        process = spawn(f"""
            try:
                with client.lock("held") as held:
                    print("waiting")
                    {wait}
            except KeyboardInterrupt:
                print("interrupted")
                input()
        """)
        assert process.stdout.readline() == "waiting\n"
        if "acquire" in wait and "poll" not in wait:
            eventually(lambda: waiters(client, "a"))
        interrupt(process)
    eventually(lambda: client.list() == [])
    assert process.poll() is None


@pytest.mark.parametrize("call", [
    "client.lock('b').acquire()", "client.list()", "held.renew()", "held.wait('never')", "pass",
])
def test_ctrl_c_does_not_wait_for_a_silent_broker(spawn, baton_broker, client, call):
    process = spawn(f"""
        try:
            with client.lock("a", ttl=600) as held:
                input("held\\n")
                print("calling")
                {call}
        except KeyboardInterrupt:
            print("interrupted")
            input()
    """)
    assert process.stdout.readline() == "held\n"
    with frozen(baton_broker):
        print(file=process.stdin, flush=True)
        assert process.stdout.readline() == "calling\n"
        interrupt(process)
    eventually(lambda: client.list() == [])


def test_an_exception_from_a_handler_at_any_moment_of_an_acquire_leaves_nothing(spawn):
    assert output_of(spawn("""
        import warnings
        warnings.filterwarnings("ignore", "coroutine .* was never awaited")

        def interrupt(number, frame):
            # Once `with` has its hold, what follows is no longer an acquire.
            if frame.f_globals["__name__"] != "__main__" and acquiring:
                raise KeyboardInterrupt

        signal.signal(signal.SIGALRM, interrupt)
        lock, rival, kept = client.lock("a"), baton.Client(address).lock("a", timeout=10), []
        for step in range(600):
            try:
                acquiring = True
                signal.setitimer(signal.ITIMER_REAL, (1 + step % 300) * 1e-6)
                with lock:
                    acquiring = False
            except KeyboardInterrupt as error:
                kept.append(error)
            acquiring = False
            assert not lock.held
            with rival:
                pass
        print(len(kept) > 50)
    """)) == "True\n"


def test_a_handler_that_returns_may_use_locks_and_keeps_the_place_in_the_queue(spawn, client):
    with client.lock("a"):
        first = spawn("""
            signal.signal(signal.SIGUSR1, client.lock("b")(lambda *_: print("handled")))
            print(client.lock("a").acquire())
        """)
        eventually(lambda: waiters(client, "a") == 1)
        second = spawn("client.lock('a').acquire()")
        eventually(lambda: waiters(client, "a") == 2)
        queue = [waiter.session for waiter in client.inspect("a").waiters]
        first.send_signal(signal.SIGUSR1)
        assert first.stdout.readline() == "handled\n"
        assert [waiter.session for waiter in client.inspect("a").waiters] == queue
    assert (output_of(first), output_of(second)) == ("True\n", "")


def test_a_hog_of_the_gil_keeps_its_lock_and_is_granted_another(spawn, client):
    with client.lock("awaited") as awaited:
        process = spawn("""
            import ctypes
            client = baton.Client(address, session_timeout=1)
            with client.lock("a") as lock:
                threading.Thread(target=client.lock("awaited").acquire).start()
                input()
                print("hogging")
                ctypes.PyDLL(None).read(0, ctypes.create_string_buffer(1), 1)  # PyDLL keeps the GIL.
                print(lock.held)
        """)
        eventually(lambda: waiters(client, "awaited"))
        print(file=process.stdin, flush=True)
        assert process.stdout.readline() == "hogging\n"
        eventually(lambda: state_of(process.pid) == "S")
        awaited.release()
    assert not client.lock("a").acquire(timeout=2.5)
    assert not is_free(client, "awaited")
    assert output_of(process) == "True\n"


@pytest.mark.parametrize("method", ["fork", "spawn", "forkserver"])
def test_multiprocessing_workers_exclude_each_other(spawn, tmp_path, method):
    counter = tmp_path / "counter"
    counter.write_text("0")
    assert output_of(spawn(f"""
        import multiprocessing, pathlib
        counter = pathlib.Path({str(counter)!r})

        def work(given, lock):
            assert not given.lock("parent's").acquire(blocking=False)
            for step in range(25):
                with lock if step % 2 else client.lock("counter"):
                    counter.write_text(str(int(counter.read_text()) + 1))

        if __name__ == "__main__":
            with client.lock("parent's") as held:
                with multiprocessing.get_context({method!r}).Pool(3) as pool:
                    pool.starmap(work, [(client, client.lock("counter"))] * 6)
                print(counter.read_text(), client.check("parent's", held.token))
    """)) == "150 True\n"


def test_a_daemon_that_closes_its_descriptors_keeps_the_files_that_it_opens(spawn):
    assert output_of(spawn("""
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        client.connect()
        if (child := os.fork()) == 0:
            os.closerange(3, 64)
            files = [os.open("/dev/null", os.O_RDONLY) for _ in range(3, 64)]
            with client.lock("a"):
                null = os.stat("/dev/null")
                print(all(os.path.samestat(os.fstat(file), null) for file in files), flush=True)
            os._exit(0)
        os.waitpid(child, 0)
    """)) == "True\n"


def test_a_forked_child_leaves_its_parents_holds_and_waits_alone(spawn, client):
    with client.lock("taken"):
        assert output_of(spawn("""
            import gc, warnings
            warnings.simplefilter("ignore", DeprecationWarning)
            busy = client.lock("busy", shared=True)

            def churn():
                while True:
                    with busy:
                        pass

            for target in (churn, client.lock("taken").acquire, client.lock_all(["taken"]).acquire):
                threading.Thread(target=target, daemon=True).start()
            loop = asyncio.new_event_loop()
            task = loop.create_task(client.lock("taken", owner="task").acquire_async())
            while len(client.inspect("taken").waiters) < 3:
                loop.run_until_complete(asyncio.sleep(0.001))
            with client.lock("a") as held:
                held.on_lost(lambda: print("lost"))
                for _ in range(10):
                    if (child := os.fork()) == 0:
                        assert not held.held and not client.lock("a").acquire(blocking=False)
                        task.get_coro().close()
                        task._log_destroy_pending = False
                        held.release()
                        gc.collect()
                        busy.acquire()
                        sys.exit()
                    assert os.waitpid(child, 0)[1] == 0
                print(client.check("a", held.token), len(client.inspect("taken").waiters))
            task._log_destroy_pending = False
        """)) == "True 3\n"
    eventually(lambda: client.list() == [])


BUSY_DAEMONS = """
    def churn():
        while True:
            with client.lock("churned"):
                client.list()

    def sleep():
        with client.lock("queue") as lock:
            lock.wait("never")

    client.lock("held").acquire()
    hold = client.lock("entered").__enter__()
    hold.on_lost(lambda: print("lost"))
    for target in (
        churn, churn, sleep, lambda: list(client.watch("churned")), client.lock("taken").acquire,
        client.lock_all(["taken", "other"]).acquire,
        lambda: asyncio.run(client.lock("taken").acquire_async()),
    ):
        threading.Thread(target=target, daemon=True).start()
    sys.stdin.read()
"""


@pytest.mark.parametrize("attempt", range(3))
def test_exit_with_locks_held_and_daemons_waiting_is_clean_and_frees_them(spawn, client, attempt):
    with client.lock("taken"):
        process = spawn(BUSY_DAEMONS)
        eventually(lambda: waiters(client, "taken") == 3)
        assert output_of(process) == ""
    assert client.list() == []


def test_exit_does_not_wait_for_a_silent_broker(spawn, baton_broker, client):
    with client.lock("taken"):
        process = spawn(BUSY_DAEMONS)
        eventually(lambda: waiters(client, "taken") == 3)
        with frozen(baton_broker):
            assert output_of(process) == ""


def test_exit_handlers_can_still_use_locks(spawn):
    assert output_of(spawn("""
        import atexit
        lock = client.lock("a")
        lock.acquire()
        atexit.register(client.lock("b")(lambda: print(lock.held)))
    """)) == "True\n"


def test_an_uncaught_ctrl_c_frees_what_was_held(spawn, client):
    with client.lock("taken"):
        process = spawn("client.lock('a').acquire(); client.lock('taken').acquire()")
        eventually(lambda: waiters(client, "taken"))
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT
        assert is_free(client, "a")
