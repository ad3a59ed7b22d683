"""A worker that takes its locks from a gateway, until it is killed. It prints the events of history.py."""
import argparse
import http.client
import json
import os
import random
import socket
import ssl
import sys
import threading
import time
import traceback
from typing import Any

import keys
from history import History, now
from jobs import DETACHED_TTL, JOBS, Job

PATIENCE_SECONDS = 1.5
BUSY, GONE, UNAVAILABLE = 409, 410, 503
Json = dict[str, Any]


class Turns:
    def __init__(self, options: argparse.Namespace, job: Job, history: History, tls: ssl.SSLContext) -> None:
        self._name: str = options.name
        self._repeats: bool = options.repeat
        self._job = job
        self._history = history
        self._gateway = http.client.HTTPSConnection(options.gateway, 7415, timeout=PATIENCE_SECONDS,
                                                    context=tls)
        self._headers = {"Authorization": f"Bearer {keys.TOKEN.read_text()}",
                         "Content-Type": "application/json"}
        self._counter = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._counter.connect(options.counter)

    def run(self) -> None:
        while True:
            self._take_turn()
            time.sleep(random.uniform(0.05, 0.5 if self._job.kind == "exclusive" else 0.9))

    def _take_turn(self) -> None:
        job = self._job
        mode, permits, terms = self._choose_claim()
        asked = now()
        if not (hold := self._acquire(terms)):
            return
        self._record("grant", token=hold["token"], asked=asked, detail=mode, value=permits, how="detached",
                     slots=" ".join(hold["slots"]))
        self._record("held", asked=asked, until=hold["until"])

        writer = f"{self._name} {job.lock} {hold['token']}"
        value = self._ask_counter(f"read {writer}") if mode == "exclusive" else "refused"
        self._keep(hold["handle"], random.uniform(job.shortest_hold, job.longest_hold) / 1000)
        # It writes even if the hold was lost. The fence must cope.
        if value != "refused":
            self._ask_counter(f"write {writer} {int(value) + 1}")
        self._record("release")
        self._post("release", {"handle": hold["handle"]})

    def _choose_claim(self) -> tuple[str, int, Json]:
        if self._job.kind == "semaphore":
            return "permits", 1, {"limit": self._job.count}
        if self._job.kind == "pool":
            permits = random.randint(1, 3)
            return "permits", permits, {"permits": permits}
        mode = "shared" if self._job.kind == "shared" and random.random() < 2 / 3 else "exclusive"
        return mode, 0, {"mode": mode}

    def _acquire(self, terms: Json) -> Json | None:
        # Some waits outlast its patience, so that it hangs up on them.
        wait = random.uniform(0, PATIENCE_SECONDS * 1.3)
        body = {"name": self._job.lock, "ttl": f"{DETACHED_TTL}ms", "timeout": f"{wait:.3f}", **terms}
        repeatable = self._repeats and random.random() < 0.7
        headers = {"Idempotency-Key": os.urandom(16).hex()} if repeatable else {}
        for _ in range(3 if repeatable else 1):
            status, answer = self._post("acquire", body, headers)
            if status != UNAVAILABLE:
                break
        return answer if status == 200 else None

    def _keep(self, handle: str, seconds: float) -> None:
        end = time.monotonic() + seconds
        renew = seconds > 0.1
        while (left := end - time.monotonic()) > 0:
            if renew:
                asked = now()
                status, answer = self._post("renew", {"handle": handle})
                if status == 200:
                    self._record("held", asked=asked, until=answer["until"])
                elif status == GONE:
                    return self._record("lost")
            time.sleep(min(left, DETACHED_TTL / 3000))

    def _post(self, route: str, body: Json, headers: dict[str, str] | None = None) -> tuple[int, Json]:
        asked = now()
        try:
            self._gateway.request("POST", f"/v1/{route}", json.dumps(body), self._headers | (headers or {}))
            response = self._gateway.getresponse()
            status, answer = response.status, json.loads(response.read())
        except (OSError, http.client.HTTPException) as error:
            self._gateway.close()
            status, answer = UNAVAILABLE, {"detail": repr(error)}
        if status == 200:
            # The answer was written no sooner than the request.
            answer["until"] = asked + answer.get("ttl_ms", 0) * 1000
        elif status == BUSY:
            self._record("busy")
        else:
            is_explained = status in (GONE, UNAVAILABLE) and answer.get("code") != "protocol"
            self._record("error" if is_explained else "rejected", value=status)
            print(now(), self._job.lock, route, status, answer["detail"], file=sys.stderr)
        return status, answer

    def _ask_counter(self, request: str) -> str:
        self._counter.send(request.encode())
        return self._counter.recv(32).decode()

    def _record(self, kind: str, **fields: str | int) -> None:
        self._history.record(kind, who=self._name, lock=self._job.lock, **fields)


def end_process(failure: threading.ExceptHookArgs) -> None:
    """The run notices a process that has ended, but not a thread."""
    traceback.print_exception(failure.exc_value)
    os._exit(1)


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("name", "counter", "gateway"):
        parser.add_argument(name)
    parser.add_argument("locks", nargs="+")
    parser.add_argument("--repeat", action="store_true", help="ask again, with an Idempotency-Key")
    options = parser.parse_args()

    # All the gateways have one certificate, which names none of them.
    tls = ssl.create_default_context(cafile=keys.CERTIFICATE)
    tls.check_hostname = False
    history = History(open(sys.stdout.fileno(), "ab", buffering=0))
    threading.excepthook = end_process
    for job in JOBS:
        if job.lock in options.locks:
            threading.Thread(target=Turns(options, job, history, tls).run).start()


if __name__ == "__main__":
    main()
