"""The Python agent. agents.py describes its commands."""

import asyncio
import re
import sys
from pathlib import Path

import baton

client = baton.Client.from_env()
locks, holds, watches, tasks = {}, {}, {}, {}


class JobFailed(Exception):
    pass


def options_in(fields):
    kinds = {
        "limit": int,
        "permits": int,
        "priority": int,
        "shared": bool,
        "supersede": bool,
        "preempt": bool,
    }
    return {key: kinds.get(key, str)(value) for key, value in fields.items()}


def describe(hold):
    return {"token": hold.token, "slots": ",".join(hold.slots)}


async def do_acquire(id, name, **fields):
    locks[id] = client.lock_all(name.split(","), reentrant="owner" in fields, **options_in(fields))
    holds[id], *_ = await locks[id].__aenter__()
    return describe(holds[id])


async def do_try(id, **fields):
    try:
        return await do_acquire(id, timeout="0", **fields)
    except baton.Timeout:
        return "busy"


async def do_cancel(id, call):
    tasks[call].cancel()


async def do_release(id, lock):
    await (locks[lock] if lock in locks and len(locks[lock].names) > 1 else holds[lock]).release_async()


async def do_held(id, lock):
    return {"yes": holds[lock].held}


async def do_await_loss(id, lock):
    hold = holds[lock]
    await hold.wait_lost_async()
    cause = "revoked" if hold.revoked else "preempted" if hold.preempted else "lost"
    return {"cause": cause, "has_grace": hold.grace > 0}


async def do_renew(id, lock, ttl):
    await holds[lock].renew_async(ttl)


async def do_downgrade(id, lock):
    await holds[lock].downgrade_async()


async def do_upgrade(id, lock):
    return {"yes": await holds[lock].try_upgrade_async(), "token": holds[lock].token}


async def do_wait(id, lock, condition, timeout):
    return {"yes": await holds[lock].wait_async(condition, timeout), "token": holds[lock].token}


async def do_notify(id, lock, condition):
    holds[lock].notify_one(condition)


async def do_once(id, name, key, fail=False):
    async with client.once(name, key) as due:
        if fail:
            raise JobFailed
        return {"yes": due}


async def do_define(id, name, rate):
    client.define(name, rate=rate)


async def do_throttle(id, name):
    await client.throttle_async(name)


async def do_acquire_detached(id, name, ttl):
    return {"handle": (await client.acquire_detached_async(name, ttl=ttl)).handle}


async def do_renew_detached(id, handle, ttl=None):
    client.renew_detached(handle, ttl)


async def do_release_detached(id, handle):
    client.release_detached(handle)


async def do_detach(id, lock, ttl):
    return {"handle": (await holds[lock].detach_async(ttl)).handle}


async def do_adopt(id, handle):
    holds[id] = await client.adopt_async(handle)
    return describe(holds[id])


async def do_check(id, name, token):
    return {"yes": client.check(name, int(token))}


async def do_watch(id, name):
    watches[id] = client.watch(name)


async def do_next(id, watch):
    return {"values": ",".join(holder.value for holder in await watches[watch].next_async())}


async def do_add(id, file):
    Path(file).write_text(str(int(Path(file).read_text()) + 1))


async def obey(id, verb, *words):
    try:
        answer = await globals()["do_" + verb](id, **dict(word.split("=", 1) for word in words)) or {}
    except asyncio.CancelledError:
        answer = "cancelled"
    except Exception as error:
        answer = re.sub(r"\B([A-Z])", r"_\1", type(error).__name__).lower().removeprefix("lock_")
    if isinstance(answer, str):
        return print(id, "error", answer, flush=True)
    fields = (
        f"{key}={str(value).lower() if isinstance(value, bool) else value}" for key, value in answer.items()
    )
    print(id, "ok", *fields, flush=True)


async def main():
    client.connect()
    while line := await asyncio.to_thread(sys.stdin.readline):
        tasks[line.split()[0]] = asyncio.create_task(obey(*line.split()))
    await client.close_async()


asyncio.run(main())
