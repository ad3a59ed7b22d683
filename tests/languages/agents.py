"""A small program in each language does what the tests say, through that language's own client.

A command is a line of `ID VERB KEY=VALUE...`, and its answer is `ID ok KEY=VALUE...` or `ID error CODE`.
Commands run at the same time, and a lock or a watch goes by the id of the command that made it.
"""

import itertools
import json
import os
import socket
import subprocess
import threading
import uuid
from concurrent.futures import Future
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlencode

import pytest

from services import PATIENCE, answer_on


class Failure(Exception):
    """Its text is the error's code."""


class Call(Future):
    def get(self):
        return self.result(PATIENCE)


class Agent:
    def __init__(self):
        self.ids = itertools.count(1)

    def do(self, verb, **fields):
        return self.start(verb, **fields).get()

    def start(self, verb, **fields):
        call = Call()
        call.id = str(next(self.ids))
        self.begin(
            call,
            verb,
            {key: str(value).lower() if value is True else str(value) for key, value in fields.items()},
        )
        return call


class Program(Agent):
    def __init__(self, command, env):
        super().__init__()
        self.calls = {}
        pipes = dict.fromkeys(["stdin", "stdout"], subprocess.PIPE)
        self.process = subprocess.Popen(command, env=os.environ | env, text=True, bufsize=1, **pipes)
        self.reader = threading.Thread(target=self.read)
        self.reader.start()

    def begin(self, call, verb, fields):
        self.calls[call.id] = call
        self.process.stdin.write(" ".join([call.id, verb, *map("=".join, fields.items())]) + "\n")

    def read(self):
        for id, outcome, *words in map(str.split, self.process.stdout):
            if outcome == "ok":
                self.calls.pop(id).set_result({"id": id} | dict(word.split("=", 1) for word in words))
            else:
                self.calls.pop(id).set_exception(Failure(*words))
        for call in list(self.calls.values()):
            call.set_exception(EOFError("the agent has exited"))

    def close(self):
        self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0
        self.reader.join()
        self.process.stdout.close()


class OverHttp(Agent):
    """Every hold is detached. As the manual advises, it asks again after a 503, at each gateway in turn."""

    def __init__(self, gateways):
        super().__init__()
        self.gateways = itertools.cycle(gateways)
        self.handles, self.waits, self.watches = {}, {}, {}

    def begin(self, call, verb, fields):
        if "," in fields.get("name", "") or "owner" in fields or not hasattr(self, "do_" + verb):
            pytest.skip("HTTP has no sessions")

        def work():
            try:
                call.set_result({"id": call.id} | getattr(self, "do_" + verb)(call.id, **fields))
            except Exception as error:
                call.set_exception(error)

        threading.Thread(target=work).start()

    def close(self):
        for connection, response in self.watches.values():
            response.close()
            connection.close()

    def ask(self, id, *request):
        for _ in range(10):
            self.waits[id] = next(self.gateways).send(*request)
            try:
                answer = answer_on(self.waits[id])
            except (HTTPException, OSError):
                raise Failure("cancelled") from None
            if answer.status != 503:
                break
        if answer.status != 200:
            raise Failure(answer.json["code"])
        return answer.json

    def do_acquire(self, id, **options):
        body = {"ttl": "1m", "timeout": "1h"} | options
        hold = self.ask(id, "/v1/acquire", body, {"Idempotency-Key": str(uuid.uuid4())})
        self.handles[id] = hold["handle"]
        return {"token": str(hold["token"]), "slots": ",".join(hold["slots"]), "handle": hold["handle"]}

    do_acquire_detached = do_acquire

    def do_try(self, id, **options):
        return self.do_acquire(id, timeout=0, **options)

    def do_cancel(self, id, call):
        self.waits[call].sock.shutdown(socket.SHUT_RDWR)
        return {}

    def do_renew_detached(self, id, **body):
        self.ask(id, "/v1/renew", body)
        return {}

    def do_release_detached(self, id, handle):
        return self.ask(id, "/v1/release", {"handle": handle})

    def do_renew(self, id, lock, **body):
        return self.do_renew_detached(id, handle=self.handles[lock], **body)

    def do_release(self, id, lock):
        return self.do_release_detached(id, self.handles[lock])

    def do_check(self, id, **query):
        return {"yes": json.dumps(self.ask(id, "/v1/check?" + urlencode(query))["held"])}

    def do_watch(self, id, **query):
        connection = next(self.gateways).send("/v1/watch?" + urlencode(query))
        self.watches[id] = connection, connection.getresponse()
        return {}

    def do_next(self, id, watch):
        line = next(line for line in self.watches[watch][1] if line.startswith(b"data:"))
        return {"values": ",".join(holder["value"] for holder in json.loads(line[5:])["holders"])}

    def do_add(self, id, file):
        Path(file).write_text(str(int(Path(file).read_text()) + 1))
        return {}
