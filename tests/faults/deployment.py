"""Brokers, arbiters, a relay, a gateway and workers, each on its own host."""
import json
import subprocess
import sys
from pathlib import Path

import keys
from counter import FencedCounters
from history import History, Reader
from hosts import OLD_PROGRAMS, PROGRAMS, SCRATCH, Host, Network
from jobs import DETACHED_TTL, KINDS_OF_0_1, KINDS_OF_GATEWAY
from shapes import Shape

SESSION_TIMEOUTS = [1500, 2000, 2000, 3000]  # In milliseconds, one for each worker that has a session.
LONGEST_SESSION = "5s"  # A gateway's, which cannot be set.


class Deployment:
    def __init__(self, shape: Shape, network: Network, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / "history.jsonl"
        path.write_bytes(b"")
        self.shape = shape
        self.folder = folder
        self.hosts = network.hosts
        self.history = History(path.open("ab", buffering=0))
        self.reader = Reader(path)
        self.counters = FencedCounters(SCRATCH / f"{network.bridge}.sock", self.history)
        self._network = network

        self.brokers = [self._add_host(f"broker{n + 1}") for n in range(shape.brokers)]
        self.primary = self.brokers[0]  # Of independent brokers, always the first.
        self.is_alone = False  # Whether `baton reconfigure` has removed the standby.
        self._addresses = ",".join(broker.ip for broker in self.brokers)

        self.arbiters: dict[Host, str] = {}  # With the value of --arbiter for each.
        if shape.arbiter == "etcd":
            self._add_etcd()
        elif shape.arbiter == "witness":
            for number in range(2 if shape.changing else 1):
                self._add_witness(f"witness{number + 1}")
        for broker in self.brokers:
            self._prepare_broker(broker)

        self.middlemen: list[Host] = []  # The relay and the gateway.
        self.workers = [self._add_worker(number, route) for number, route in enumerate(shape.routes)]
        self._describe()

    def _add_host(self, name: str) -> Host:
        return Host(self._network, name, self.folder)

    def _describe(self) -> None:
        for job in self.shape.jobs:
            if job.kind == "rate":
                self.history.record("rate", lock=job.lock, value=job.count, span=job.span * 1000)
            elif job.count:
                self.history.record("limit", lock=job.lock, value=job.count)
        for worker, route in zip(self.workers, self.shape.routes):
            self.history.record("route", who=worker.name, detail=route)
        for name in self.shape.expected:
            self.history.record("expect", detail=name)

    def _add_etcd(self) -> None:
        host = self._add_host("etcd")
        host.mount_disk("512m")
        url, peers = f"http://{host.ip}:2379", "http://127.0.0.1:2380"
        host.command = ["etcd", f"--data-dir={host.disk}/data", f"--listen-client-urls={url}",
                        f"--advertise-client-urls={url}", f"--listen-peer-urls={peers}",
                        f"--initial-advertise-peer-urls={peers}", f"--initial-cluster=default={peers}",
                        "--heartbeat-interval=50", "--election-timeout=250"]
        self.arbiters[host] = f"etcd://{host.ip}:2379/faults"

    def _add_witness(self, name: str) -> None:
        host = self._add_host(name)
        self._prepare_server(host, ["witness"])
        self.arbiters[host] = f"witness://{host.ip}:7411"

    def _prepare_broker(self, host: Host) -> None:
        flags = ["--max-session-timeout", LONGEST_SESSION]
        if self.shape.arbiter:
            flags += ["--peer", self._addresses, "--arbiter", next(iter(self.arbiters.values()), "none"),
                      "--replication", self.shape.replication]
            host.servers = [other for other in (*self.brokers, *self.arbiters) if other != host]
        self._prepare_server(host, flags, "--max-earlier-session-timeout", LONGEST_SESSION)

    def _prepare_server(self, host: Host, flags: list[str], *flags_of_today: str) -> None:
        host.mount_disk("16m")
        flags = [*flags, "--listen", host.ip, "--data", f"{host.disk}/data",
                 f"--config={keys.SERVER_CONFIG}" if self.shape.keys else "--insecure"]
        host.command = [f"{PROGRAMS}/batond", *flags, *flags_of_today]
        if self.shape.mixed:
            host.other_release = [f"{OLD_PROGRAMS}/batond", *flags]
            if host != self.brokers[0]:
                host.command, host.other_release = host.other_release, host.command

    def _add_middleman(self, name: str, flag: str) -> Host:
        host = self._add_host(name)
        host.servers = self.brokers
        host.command = [f"{PROGRAMS}/baton", name, "--listen", host.ip, "--broker", self._addresses, flag,
                        *(f"--{setting}" for setting in self._key_settings(name))]
        self.middlemen.append(host)
        return host

    def _add_worker(self, number: int, route: str) -> Host:
        shape = self.shape
        host = self._add_host(f"worker{number + 1}")
        host.output = self.history.file
        if route == "over HTTP":
            host.servers = [self._add_middleman("gateway", f"--config={keys.GATEWAY_CONFIG}")]
            host.command = [sys.executable, "-S", str(Path(__file__).with_name("http_worker.py")), host.name,
                            str(self.counters.path), host.servers[0].ip,
                            *(job.lock for job in shape.jobs if job.kind in KINDS_OF_GATEWAY),
                            *(["--repeat"] if shape.has_everything else [])]
            return host

        is_old, is_relayed = route == "by 0.1", route == "relayed"
        host.servers = [self._add_middleman("relay", "--insecure")] if is_relayed else self.brokers
        host.command = [
            f"{OLD_PROGRAMS if is_old else PROGRAMS}/baton_faults_worker", f"name={host.name}",
            f"counter={self.counters.path}", f"session-timeout={SESSION_TIMEOUTS[number]}",
            f"detached-ttl={0 if shape.is_majority else DETACHED_TTL}",
            f"adopts={int(shape.has_everything and not is_old)}",
            *([] if is_relayed else self._key_settings("worker")),
            *(f"{'voter' if shape.is_majority else 'broker'}={server.ip}" for server in host.servers),
            *(f"job={job}" for job in shape.jobs if job.kind in KINDS_OF_0_1 or not is_old)]
        return host

    def _key_settings(self, name: str) -> list[str]:
        return keys.key_settings(name) if self.shape.keys else []

    def baton(self, *words: str, brokers: str = "") -> list[str]:
        """A command of the operator's, whom no fault strikes."""
        return [f"{PROGRAMS}/baton", "--broker", brokers or self._addresses, "--session-timeout", "2s",
                *(f"--{setting}" for setting in self._key_settings("operator")), *words]

    def note_if_whole(self) -> bool:
        """Records the primary, if every member is a primary or an in-sync standby, as the shape wants."""
        status = subprocess.run(self.baton("status", "--json", "--connect-timeout=1s"), capture_output=True)
        members = list(zip(self.brokers, json.loads(status.stdout or "[]")))
        primaries = [(host, member["epoch"]) for host, member in members if member["role"] == "primary"]
        standbys = sum(member["role"] == "standby" and member["in_sync"] for _, member in members)
        wanted = 1 if self.shape.arbiter else len(self.brokers)
        if len(primaries) != wanted or standbys != (0 if self.is_alone else len(self.brokers) - wanted):
            return False
        self.primary = primaries[0][0]
        self.history.record("primary", who=self.primary.name, value=sum(epoch for _, epoch in primaries))
        return True

    def note_malformed_frames(self) -> None:
        """No fault here damages a frame. Its sender sees only an outage, so the broker's log has to tell."""
        for host in (*self.brokers, *self.arbiters):
            if count := host.log.read_bytes().count(b"malformed message"):
                self.history.record("trouble", who=host.name,
                                    detail=f"was sent {count} frames that it could not read: see {host.log}")

    def open_session(self, host: Host) -> subprocess.Popen[bytes]:
        """Asks for a new session, which `host` must store if it is a broker."""
        command = self.baton("run", "-n", "visitor", "--", "true",
                             brokers=host.ip if self.shape.is_majority else "")
        return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                stderr=subprocess.DEVNULL)
