"""Real brokers and gateways on loopback, and a plain HTTP client."""

import http.client
import json
import os
import socket
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
PATIENCE = 60


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.005)
    return value


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_ports():
    """Below the ports that the kernel gives out, and with room for those that a member uses after its own."""
    for port in range(10_000 + os.getpid() % 1000 * 10, 32_000, 4):
        if not any(map(is_listening, range(port, port + 4))):
            yield port


PORTS = free_ports()


def run(*words, **options):
    result = subprocess.run(words, capture_output=True, text=True, timeout=10 * PATIENCE, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class Service:
    def __init__(self, folder, words, port=None, env=None):
        self.port = port or next(PORTS)
        self.address = f"127.0.0.1:{self.port}"
        self.log_file = folder / f"{self.port}.log"
        self.command = [*map(str, words), "--listen", self.address]
        self.env = os.environ | (env or {})
        self.start()

    def start(self):
        with open(self.log_file, "a") as log:
            self.process = subprocess.Popen(self.command, stderr=log, env=self.env)
        eventually(lambda: is_listening(self.port) or self.process.poll() is not None)
        assert self.process.poll() is None, self.log()

    def log(self):
        return self.log_file.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
            assert self.process.wait(PATIENCE) == 0, self.log()
        assert self.process.returncode in (0, -9), self.log()


class Brokers:
    """One broker, or a pair and a witness with keys. `env` is what a client needs."""

    def __init__(self, folder, pair=False, program="batond", flags=()):
        self.env, self.services = {}, []
        flags = ["--http", "off", *flags]
        ports = [next(PORTS) for _ in range(2 if pair else 1)]
        addresses = ",".join(f"127.0.0.1:{port}" for port in ports)
        if pair:
            for name in ("broker", "client"):
                run("baton", "keygen", folder / name)
            config = folder / "keys.toml"
            config.write_text(
                'key = "broker.key"\nkeys = [{name="c", public_key="client.pub", role="admin"}]'
            )
            self.services.append(
                Service(folder, ["batond", "witness", "--config", config, "--data", folder / "w"])
            )
            flags += [
                "--config",
                config,
                "--peer",
                addresses,
                "--arbiter",
                f"witness://{self.services[0].address}",
            ]
            self.env = {
                "BATON_KEY": str(folder / "client.key"),
                "BATON_BROKER_KEY": str(folder / "broker.pub"),
            }
        self.members = [
            Service(folder, [program, *flags, "--data", folder / str(port)], port) for port in ports
        ]
        self.services += self.members
        self.env["BATON_BROKER"] = addresses
        self.await_health()

    def baton(self, *words):
        return subprocess.run(["baton", *words], env=os.environ | self.env, capture_output=True, text=True)

    def status(self):
        return json.loads(self.baton("status", "--json").stdout)

    def await_health(self):
        eventually(lambda: all(one["role"] == "primary" or one["in_sync"] for one in self.status()))

    def primary(self):
        return next(member for member, one in zip(self.members, self.status()) if one["role"] == "primary")

    def lock(self, name):
        locks = json.loads(self.baton("list", "--json", name).stdout)
        return next((lock for lock in locks if lock["name"] == name), {"holders": [], "waiters": []})

    def await_waiters(self, name, count):
        eventually(lambda: len(self.lock(name)["waiters"]) == count)

    def stop(self):
        for service in reversed(self.services):
            service.stop()


@dataclass
class Answer:
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)


class Gateway(Service):
    def __init__(self, folder, brokers, *flags, tls=None, prefix=()):
        self.tls = tls
        super().__init__(folder, [*prefix, "baton", "gateway", *flags], env=brokers.env)

    def send(self, path, body=None, headers=None, method=None):
        """Gives the connection, whose answer may take a while."""
        connection = (
            http.client.HTTPSConnection(self.address, timeout=PATIENCE, context=self.tls)
            if self.tls
            else http.client.HTTPConnection(self.address, timeout=PATIENCE)
        )
        text = json.dumps(body) if isinstance(body, dict) else body
        try:
            connection.request(method or ("GET" if body is None else "POST"), path, text, headers or {})
        except OSError:
            connection.close()
            raise
        return connection

    def ask(self, *request, **options):
        return answer_on(self.send(*request, **options))


def answer_on(connection):
    try:
        with connection.getresponse() as response:
            return Answer(response.status, dict(response.getheaders()), response.read().decode())
    finally:
        connection.close()
