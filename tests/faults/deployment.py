"""Brokers, an arbiter and workers, each on its own host."""
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random

from counter import FencedCounters
from history import History
from hosts import SCRATCH, Host, Network

PROGRAMS = SCRATCH / "bin"
SESSION_TIMEOUTS = ["1.5s", "2s", "2s", "3s"]  # One worker for each.
LOCKS = ["short", "medium", "long"]  # As in worker.cpp.


@dataclass(frozen=True)
class Shape:
    brokers: int
    arbiter: str = ""  # Without one, the brokers are independent.
    replication: str = "sync"


SHAPES = {
    "single": Shape(1),
    "sync-pair": Shape(2, "witness"),
    "async-pair": Shape(2, "witness", "async"),
    "etcd-pair": Shape(2, "etcd", "async"),
    "two-standbys": Shape(3, "witness"),
    "majority": Shape(3),
    "no-arbiter": Shape(2, "none"),
}


class Deployment:
    def __init__(self, shape: Shape, network: Network, folder: Path, random: Random) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.shape = shape
        self.hosts = network.hosts
        self.history = History(folder / "history.jsonl")
        self.counters = FencedCounters(SCRATCH / f"{network.bridge}.sock", self.history)
        self.brokers = [Host(network, f"broker{n + 1}", folder) for n in range(shape.brokers)]
        self.workers = [Host(network, f"worker{n + 1}", folder) for n in range(len(SESSION_TIMEOUTS))]
        self.arbiter = Host(network, shape.arbiter, folder) if shape.arbiter in ("witness", "etcd") else None
        self.primary = self.brokers[0]  # Of independent brokers, always the first.
        self._addresses = ",".join(broker.ip for broker in self.brokers)

        arbiter_url = self._prepare_arbiter(self.arbiter) if self.arbiter else "none"
        for broker in self.brokers:
            self._prepare_broker(broker, arbiter_url)
        mode = "--majority" if shape.brokers > 1 and not shape.arbiter else "--broker"
        for worker, timeout in zip(self.workers, SESSION_TIMEOUTS):
            worker.output = self.history.file
            worker.command = [f"{PROGRAMS}/baton_faults_worker", worker.name, str(self.counters.path),
                              timeout, str(random.getrandbits(32)), mode, *self._addresses.split(",")]

    def _prepare_arbiter(self, host: Host) -> str:
        if self.shape.arbiter == "witness":
            host.mount_disk("16m")
            host.command = [f"{PROGRAMS}/batond", "witness", "--listen", host.ip, "--insecure",
                            "--data", f"{host.disk}/data"]
            return f"witness://{host.ip}:7411"
        host.mount_disk("512m")
        url, peers = f"http://{host.ip}:2379", "http://127.0.0.1:2380"
        host.command = ["etcd", f"--data-dir={host.disk}/data", f"--listen-client-urls={url}",
                        f"--advertise-client-urls={url}", f"--listen-peer-urls={peers}",
                        f"--initial-advertise-peer-urls={peers}", f"--initial-cluster=default={peers}",
                        "--heartbeat-interval=50", "--election-timeout=250"]
        return f"etcd://{host.ip}:2379/faults"

    def _prepare_broker(self, host: Host, arbiter_url: str) -> None:
        host.mount_disk("16m")
        host.command = [f"{PROGRAMS}/batond", "--listen", host.ip, "--insecure",
                        "--data", f"{host.disk}/data", "--max-session-timeout", SESSION_TIMEOUTS[-1],
                        "--max-earlier-session-timeout", SESSION_TIMEOUTS[-1]]
        if self.shape.arbiter:
            host.command += ["--peer", self._addresses, "--arbiter", arbiter_url,
                             "--replication", self.shape.replication]

    def note_if_whole(self) -> bool:
        """Records the primary, if every broker is a primary or an in-sync standby, as its shape wants."""
        status = subprocess.run([PROGRAMS / "baton", "status", "--json", "--connect-timeout", "1s",
                                 "--broker", self._addresses], capture_output=True)
        members = list(zip(self.brokers, json.loads(status.stdout or "[]")))
        primaries = [(host, member["epoch"]) for host, member in members if member["role"] == "primary"]
        standbys = sum(member["role"] == "standby" and member["in_sync"] for _, member in members)
        wanted = 1 if self.shape.arbiter else len(self.brokers)
        if len(primaries) != wanted or standbys != len(self.brokers) - wanted:
            return False
        self.primary = primaries[0][0]
        self.history.record("primary", who=self.primary.name, value=sum(epoch for _, epoch in primaries),
                            detail="group" if self.shape.arbiter else "independent")
        return True

    def open_session(self, host: Host) -> subprocess.Popen[bytes]:
        """Asks for a new session, which `host` must store if it is a broker."""
        brokers = self._addresses if self.shape.arbiter else host.ip
        return subprocess.Popen([PROGRAMS / "baton", "run", "--broker", brokers, "--session-timeout", "2s",
                                 "-n", "visitor", "--", "true"], stdin=subprocess.DEVNULL,
                                stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
