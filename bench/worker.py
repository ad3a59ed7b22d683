"""One process of a Python workload. baton-bench starts it, and python_load.cpp gives the arguments.

When it is told to stop, it prints how long its acquires waited, in nanoseconds.
"""

import asyncio
import mmap
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

# As in scoreboard.h.
CONNECTED, PHASE, TIMING_SINCE, CYCLES, HAND_OVERS, OVERLAPS = range(6)
INSIDE, LAST_HOLDER = range(2)
PROBING, WARMING, TIMING, STOPPING = range(4)
SLOT_WORDS = 8

MakeLock = Callable[[str], Any]


def words_in(path: str) -> memoryview:
    with open(path, "r+b") as file:
        return memoryview(mmap.mmap(file.fileno(), 0)).cast("Q")


class Score:
    def __init__(self, workers: str, names: str, worker: int) -> None:
        self.mine = words_in(workers)[worker * SLOT_WORDS:]
        self.names = words_in(names)
        self.me = worker + 1
        self.waits: list[int] = []

    def visit(self, index: int, asked: int) -> bool:
        """The critical section. Returns whether to go on."""
        mine, names, slot = self.mine, self.names, index * SLOT_WORDS
        phase = mine[PHASE]
        if phase >= TIMING:
            self.waits.append(time.monotonic_ns() - max(asked, mine[TIMING_SINCE]))
        mine[OVERLAPS] += names[slot + INSIDE] != 0
        names[slot + INSIDE] = self.me
        mine[HAND_OVERS] += names[slot + LAST_HOLDER] != self.me
        names[slot + LAST_HOLDER] = self.me
        if phase == PROBING:
            time.sleep(0.0001)
        mine[CYCLES] += 1
        mine[OVERLAPS] += names[slot + INSIDE] != self.me
        names[slot + INSIDE] = 0
        return phase != STOPPING


def baton_locks(brokers: str, key: str, broker_keys: str) -> MakeLock:
    import baton
    return baton.Client(brokers, key=key, broker_keys=broker_keys.split(",") if key else ()).lock


def redis_locks(port: str, is_async: bool, tasks: int) -> MakeLock:
    """One connection is quicker than a pool, but tasks cannot share it. By default a waiter sleeps 100 ms."""
    module = __import__("redis.asyncio").asyncio if is_async else __import__("redis")
    client = module.Redis(host="127.0.0.1", port=int(port), single_connection_client=tasks == 1)
    return lambda name: client.lock(name, timeout=30, sleep=0.001)


def take_in_turn(lock: MakeLock, score: Score, name: str, index: int) -> None:
    goes_on = True
    while goes_on:
        asked = time.monotonic_ns()
        with lock(name):
            goes_on = score.visit(index, asked)


async def take_in_task(lock: MakeLock, score: Score, name: str, index: int) -> None:
    goes_on = True
    while goes_on:
        asked = time.monotonic_ns()
        async with lock(name):
            goes_on = score.visit(index, asked)


async def run_tasks(lock: MakeLock, score: Score, names: dict[str, int]) -> None:
    async def connect(name: str) -> None:
        async with lock(name):
            pass

    await asyncio.gather(*map(connect, names))
    score.mine[CONNECTED] = 1
    await asyncio.gather(*(take_in_task(lock, score, name, index) for name, index in names.items()))


def main(
    workers: str, slots: str, worker: str, style: str, prefix: str, first: str, count: str, system: str,
    *address: str,
) -> None:
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # Redis has a connection a task.
    score = Score(workers, slots, int(worker))
    names = {f"{prefix}{index}": index for index in range(int(first), int(first) + int(count))}
    is_async = style == "async"
    lock = baton_locks(*address) if system == "baton" else redis_locks(address[0], is_async, len(names))
    if is_async:
        asyncio.run(run_tasks(lock, score, names))
    else:
        score.mine[CONNECTED] = 1
        take_in_turn(lock, score, *names.popitem())
    print(*score.waits)


if __name__ == "__main__":
    main(*sys.argv[1:])
