"""Real brokers, and clients that take their locks."""
import json
import os
import subprocess
import urllib.parse
import urllib.request

import client
from processes import free_port, listens, running, wait_for

SLEEP = 12


class Session(client.Client):
    """Far cheaper than a process. It sends no heartbeats, and its timeout outlasts a test."""

    def __init__(self, address, label):
        super().__init__(f"tcp://{address}", label, timeout_seconds=60)
        self.open()

    def claim(self, *names):
        """Returns once the broker has queued or granted each."""
        claims = [self.ask(name) for name in names]
        self.run_until(lambda: not self._unacknowledged)
        return claims

    def sleep(self, name, condition):
        hold = self.acquire(name)
        self._request([SLEEP, next(self._numbers), [name], hold.id, condition])


class Broker:
    def __init__(self, stack, folder, *options, port=None, http_step=3):
        self.stack = stack
        self.port = port or free_port()
        self.address = self.group = f"127.0.0.1:{self.port}"
        self.site = f"http://127.0.0.1:{self.port + http_step}/"
        self.env = dict(os.environ)
        self.process = stack.enter_context(running(
            "batond", "--listen", self.address, "--data", f"{folder}/{self.port}",
            "--http", f"127.0.0.1:{self.port + http_step}", *options))
        wait_for(lambda: listens(self.port + http_step))

    def page_of(self, name):
        return f"{self.site}lock#{urllib.parse.quote(name, safe='')}"

    def get(self, path):
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(self.site + path) as response:
            return json.load(response)

    def run(self, *words, code=0):
        done = subprocess.run(["baton", "--broker", self.group, *words], capture_output=True, env=self.env)
        assert done.returncode == code, done.stderr
        return done.stdout

    def start(self, *words):
        return self.stack.enter_context(running("baton", "--broker", self.group, *words, env=self.env))

    def claim(self, name, label, *options):
        """A process that holds the lock or waits for it, once the broker knows of it."""
        process = self.start("run", name, "--label", label, *options, "--", "sleep", "600")
        wait_for(lambda: json.dumps(label).encode() in self.run("list", "--json", name))
        return process

    def session(self, label):
        session = Session(self.address, label)
        self.stack.callback(session.close)
        return session


def start_with_keys(stack, folder):
    for stem in ("broker", "admin"):
        subprocess.run(["baton", "keygen", f"{folder}/{stem}"], check=True, capture_output=True)
    (folder / "batond.toml").write_text(
        "key = 'broker.key'\n[[keys]]\nname = 'ops'\npublic_key = 'admin.pub'\nrole = 'admin'\n")
    broker = Broker(stack, folder, "--config", f"{folder}/batond.toml")
    broker.env.update(BATON_KEY=f"{folder}/admin.key", BATON_BROKER_KEY=f"{folder}/broker.pub")
    return broker


def start_pair(stack, folder):
    """Returns the primary, and a standby that is in sync."""
    witness, *ports = free_port(), free_port(), free_port()
    stack.enter_context(running(
        "batond", "witness", "--listen", f"127.0.0.1:{witness}", "--data", f"{folder}/witness"))
    group = ",".join(f"127.0.0.1:{port}" for port in ports)
    options = ["--peer", group, "--arbiter", f"witness://127.0.0.1:{witness}"]
    # Neither can work out the other's HTTP port from its own.
    members = [Broker(stack, folder, *options, port=port, http_step=step)
               for port, step in zip(ports, (3, 7))]
    for member in members:
        member.group = group
    standby = wait_for(lambda: next((one for one in members if one.get("api/vitals")["in_sync"]), None))
    return next(one for one in members if one is not standby), standby
