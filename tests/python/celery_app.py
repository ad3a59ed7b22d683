"""The app that test_celery.py gives to real workers. Its tasks write what they do to a folder."""
import os
import time
from pathlib import Path

import celery

import baton.celery

FOLDER = Path(os.environ["TASK_FOLDER"])
app = celery.Celery(broker=f"redis+socket://{FOLDER}/redis", backend=f"redis+socket://{FOLDER}/redis")
app.conf.update(baton_client=baton.Client.from_env(session_timeout=2), worker_prefetch_multiplier=1)


def record(line):
    with open(FOLDER / "log", "a") as log:
        print(line, file=log)


def pause_until(gate):
    while not (FOLDER / gate).exists():
        time.sleep(0.01)


@app.task(base=baton.celery.Unique, name="rebuild")
def rebuild(shop, full=False):
    record(f"rebuild {shop} {os.getpid()}")
    pause_until(shop)
    return shop


@app.task(base=baton.celery.Unique, name="flaky", bind=True, unique_on=["shop"])
def flaky(self, shop, note=""):
    record(f"flaky {self.request.baton_hold.token}")
    if self.request.retries < 2:
        raise self.retry(countdown=0.1)
    return self.request.retries


@app.task(base=baton.celery.Unique, name="durable", acks_late=True, reject_on_worker_lost=True)
def durable():
    record(f"durable {os.getpid()}")
    pause_until("durable")


class UniqueAndLimited(baton.celery.Unique, baton.celery.Limited):
    pass


@app.task(base=UniqueAndLimited, name="encode", bind=True, baton_limit=2)
def encode(self, film):
    record(f"encode {self.request.baton_permit.slots[0]}")
    pause_until("encode")


@app.task(base=baton.celery.Limited, name="call", baton_rate="2/300ms")
def call():
    return time.monotonic()
