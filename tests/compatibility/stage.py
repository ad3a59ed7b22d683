"""Real processes of either release, on free loopback ports, in a folder that is removed afterwards."""

import contextlib
import json
import os
import random
import signal
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PATIENCE = 40


@dataclass(frozen=True)
class Build:
    """A CMake build folder."""

    folder: Path

    @classmethod
    def named_by(cls, variable):
        return cls(Path(os.environ[variable]))

    def program(self, name):
        return self.folder / "bin" / name

    @property
    def library(self):
        return self.folder / "libbaton.so.0"


def eventually(what, condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.01)
    return result


def port_of(address):
    return int(address.rpartition(":")[2])


def is_listening(address):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port_of(address))) == 0


def kill_together(*processes):
    """None of them lives to notice that another has died."""
    for number in (signal.SIGSTOP, signal.SIGKILL):
        for process in processes:
            process.send_signal(number)
    for process in processes:
        process.wait()


def stop(process):
    process.terminate()
    assert process.wait(PATIENCE) == 0, f"{process.args} did not stop cleanly"


class Stage(contextlib.ExitStack):
    def __init__(self):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="baton-compatibility-")))
        self.environment = {name: os.environ[name] for name in os.environ if not name.startswith("BATON_")}
        self.push(self._show_logs)

    def _show_logs(self, failure, *_):
        for log in sorted(self.folder.glob("*.log")) if failure else []:
            print(f"--- {log.name}\n{log.read_text(errors='replace')[-2000:]}")

    def address(self):
        """The first of four free ports, reserved in the same way as by tests/support/harness/ports.cpp."""
        for first in random.sample(range(20000, 32000, 4), 100):
            with contextlib.suppress(OSError):
                self.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)).bind(
                    f"\0baton-ports-{first}".ljust(108, "\0"))
                for port in range(first, first + 4):
                    socket.create_server(("127.0.0.1", port)).close()
                return f"127.0.0.1:{first}"
        raise OSError("no block of free ports on 127.0.0.1")

    def start(self, name, *command, variables={}, **streams):
        log = self.enter_context(open(self.folder / f"{name}.log", "a"))
        streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log} | streams
        process = self.enter_context(
            subprocess.Popen(command, cwd=self.folder, env=self.environment | variables, **streams))
        self.callback(process.kill)
        return process

    def run(self, *command, variables={}):
        return subprocess.run(command, cwd=self.folder, env=self.environment | variables, text=True,
                              stdin=subprocess.DEVNULL, capture_output=True, timeout=2 * PATIENCE)

    def serve(self, build, name, address, *flags):
        """Starts batond on the data folder `name`."""
        process = self.start(name, build.program("batond"), *flags, "--listen", address, "--data", name)
        eventually(f"{name} to listen", lambda: process.poll() is not None or is_listening(address))
        assert process.poll() is None, (self.folder / f"{name}.log").read_text()
        return process

    def serve_etcd(self):
        address = self.address()
        clients, peers = f"http://{address}", f"http://127.0.0.1:{port_of(address) + 1}"
        self.start("etcd", "etcd", "--data-dir=etcd", "--heartbeat-interval=20", "--election-timeout=100",
                   f"--listen-client-urls={clients}", f"--advertise-client-urls={clients}",
                   f"--listen-peer-urls={peers}", f"--initial-advertise-peer-urls={peers}",
                   f"--initial-cluster=default={peers}")
        eventually("etcd", lambda: "ready to serve client" in (self.folder / "etcd.log").read_text())
        return address

    def etcdctl(self, address, *words):
        result = self.run("etcdctl", f"--endpoints={address}", *words, variables={"ETCDCTL_API": "3"})
        assert result.returncode == 0, result.stderr
        return result.stdout

    def make_keys(self, build):
        """Returns the flags of a broker that admits admin.key, and other.key as a user."""
        for name in ("broker", "admin", "other"):
            assert self.run(build.program("baton"), "keygen", name).returncode == 0
        (self.folder / "keys.toml").write_text(
            'key = "broker.key"\n'
            '[[keys]]\nname = "admin"\npublic_key = "admin.pub"\nrole = "admin"\n'
            '[[keys]]\nname = "other"\npublic_key = "other.pub"\nrole = "user"\nprefixes = ["other/"]\n')
        return ["--config", "keys.toml"]

    def serve_stranded(self, build):
        """Starts a new member whose peer never comes, and returns its address."""
        address, witness = self.address(), self.address()
        self.serve(build, "stranded-witness", witness, "witness")
        self.serve(build, "stranded", address, "--peer", self.address(), "--arbiter", f"witness://{witness}")
        return address


class Command:
    """The baton command of one build, for one group."""

    def __init__(self, stage, build, brokers, keyed=False):
        self.stage = stage
        self.words = [build.program("baton"), "--broker", ",".join(brokers), "--connect-timeout", "20s"]
        if keyed:
            self.words += ["--key", "admin.key", "--broker-key", "broker.pub"]

    def run(self, *words):
        return self.stage.run(*self.words, *words)

    def __call__(self, *words):
        result = self.run(*words)
        assert result.returncode == 0, f"baton {words} exited {result.returncode}: {result.stderr}"
        return result.stdout.strip()

    def json(self, *words):
        return json.loads(self("--json", *words))

    def status(self):
        return json.loads(self.run("status", "--json", "--connect-timeout", "1s").stdout)

    def await_primary(self):
        return eventually("a primary", lambda: [one for one in self.status() if one["role"] == "primary"])[0]

    def await_whole_pair(self):
        def status_if_whole():
            status = self.status()
            has_primary = any(member["role"] == "primary" for member in status)
            return has_primary and any(member["in_sync"] for member in status) and status

        return eventually("a primary and a standby in sync", status_if_whole)

    def hold(self, name, *options):
        """Returns a `baton run` that holds the lock until its input ends."""
        process = self.stage.start(f"holder-{name}", *self.words, "run", name, "--session-timeout", "60s",
                                   "--label", f"holder of {name}", *options, "-c", "echo; exec cat",
                                   stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdout.readline(), f"{name} was not granted"
        return process


class Pair:
    """Two members and a witness, each of which can be restarted as another build."""

    def __init__(self, stage, build, flags=()):
        self.stage, self.flags = stage, flags
        self.addresses = {name: stage.address() for name in ("witness", "a", "b")}
        self.processes = {}
        for name in self.addresses:
            self.restart(name, build)

    @property
    def members(self):
        return [self.addresses["a"], self.addresses["b"]]

    def restart(self, name, build):
        if name in self.processes and self.processes[name].returncode is None:
            stop(self.processes[name])
        group = ["--peer", ",".join(self.members), "--arbiter", f"witness://{self.addresses['witness']}"]
        flags = ["witness"] if name == "witness" else group
        self.processes[name] = self.stage.serve(build, name, self.addresses[name], *flags, *self.flags)

    def names_by_role(self, command):
        """The primary and the standby, once that is in sync."""
        return ("a", "b") if command.await_whole_pair()[0]["role"] == "primary" else ("b", "a")
