"""Data folders with every kind of stored record: how they are filled, and what a broker finds in them."""

import json
import signal
import time

import msgpack
import zmq

import store
from facts import FIXTURES
from stage import PATIENCE, Command, Stage, eventually, kill_together, stop

# Each deployment's data folders. A broker must be able to serve from the first of them alone.
DEPLOYMENTS = {
    "lone broker with keys": ["lone"],
    "primary, with a witness": ["primary", "standby", "witness"],
    "standby, with a witness": ["standby", "primary", "witness"],
    "standby, with etcd": ["etcd-standby", "etcd-primary"],
}
ETCD_KEY = "/baton/orders"
HOLDER_FIELDS = ["label", "token", "mode", "limit", "value", "detached"]


def fill(baton):
    """Returns the handles of the detached holds, and the holders, whose sessions are open."""
    options = {"detached": [], "shared": ["--shared"], "permit": ["--limit", "3"],
               "value": ["--value", "10.0.0.1:80"], "evicted-detached": []}
    handles = {name: baton("acquire", name, "--ttl", "100.9h", "--label", f"taker of {name}", *words)
               for name, words in options.items()}
    baton("run", "minimum", "--min-hold", "50.9h", "--label", "taker of minimum", "--", "true")
    holders = [baton.hold("plain", "--release-on-disconnect"), baton.hold("kept", "--min-hold", "20.9h"),
               baton.hold("evicted")]
    holders[-1].send_signal(signal.SIGSTOP)  # Or it would end its session on hearing of the eviction.
    baton("evict", "evicted")
    baton("evict", "evicted-detached")
    return handles, holders


def tokens(baton, *names):
    holders = {lock["name"]: lock["holders"] for lock in baton.json("list")}
    return {name: [holder["token"] for holder in holders.get(name, [])] for name in names}


def freeze(build):
    handles = {}

    def fill_and_save(stage, baton, processes):
        handles[next(iter(processes))], holders = fill(baton)
        kill_together(*processes.values(), *holders)
        return {name: store.dump(stage.folder / process.args[-1]) for name, process in processes.items()}

    def serve_pair(stage, arbiter, prefix):
        members = [stage.address(), stage.address()]
        flags = ["--peer", ",".join(members), "--arbiter", arbiter]
        started = [stage.serve(build, name, address, *flags) for name, address in zip("ab", members)]
        baton = Command(stage, build, members)
        roles = [prefix + member["role"] for member in baton.await_whole_pair()]
        return baton, dict(sorted(zip(roles, started)))

    with Stage() as stage:
        address, witness, etcd = stage.address(), stage.address(), stage.serve_etcd()
        lone = stage.serve(build, "lone", address, *stage.make_keys(build))
        dumps = fill_and_save(stage, Command(stage, build, [address], keyed=True), {"lone": lone})
        arbiter = stage.serve(build, "witness", witness, "witness")
        baton, members = serve_pair(stage, f"witness://{witness}/orders", "")
        dumps |= fill_and_save(stage, baton, members | {"witness": arbiter})
        with Stage() as second:
            dumps |= fill_and_save(second, *serve_pair(second, f"etcd://{etcd}/orders", "etcd-"))
        roster = stage.etcdctl(etcd, "get", ETCD_KEY, "--print-value-only")
    (FIXTURES / "folders").mkdir()
    for name, text in dumps.items():
        (FIXTURES / f"folders/{name}.sql").write_text(text)
    (FIXTURES / "folders/etcd-roster.json").write_text(roster)
    (FIXTURES / "folders/handles.json").write_text(json.dumps(handles, indent=2) + "\n")


class Restored:
    """A deployment on copies of the frozen folders. `damage` may edit the text of each."""

    def __init__(self, stage, deployment, keys_from, damage=lambda text: text):
        self.stage, self.deployment, self.names = stage, deployment, DEPLOYMENTS[deployment]
        for name in self.names:
            store.restore(damage((FIXTURES / f"folders/{name}.sql").read_text()), stage.folder / name)
        self.keyed = self.names == ["lone"]
        self.addresses = {name: stage.address() for name in self.names}
        self.members = [self.addresses[name] for name in self.names if name != "witness"]
        self.etcd = None
        if self.keyed:
            self.flags = stage.make_keys(keys_from)  # A store knows a key only by its name.
        elif "witness" in self.names:
            self.flags = ["--arbiter", f"witness://{self.addresses['witness']}/orders"]
        else:
            self.etcd = stage.serve_etcd()
            roster = (FIXTURES / "folders/etcd-roster.json").read_text().strip()
            stage.etcdctl(self.etcd, "put", ETCD_KEY, roster)
            self.flags = ["--arbiter", f"etcd://{self.etcd}/orders"]
        self.flags += [] if self.keyed else ["--peer", ",".join(self.members)]
        handles = json.loads((FIXTURES / "folders/handles.json").read_text())
        self.handles = next(handles[name] for name in self.names if name in handles)

    def serve(self, build, name):
        flags = ["witness"] if name == "witness" else self.flags
        return self.stage.serve(build, name, self.addresses[name], *flags)

    def observe(self, build):
        """Runs the deployment until it has served from its data, stops it, and returns the facts."""
        folder = self.stage.folder / self.names[0]
        (group, epoch), ceiling, *_ = store.records(folder, store.GROUP)[0]
        sessions = store.records(folder, store.SESSION)
        processes = [self.serve(build, name) for name in self.names[2:] + self.names[:1]]
        baton = Command(self.stage, build, self.members[:1], self.keyed)
        new_epoch = baton.await_primary()["epoch"]
        facts = [f"the epoch rises by {new_epoch - epoch}"]
        for session in sessions:
            facts += self._resume([group, new_epoch], session)
        new = baton.json("acquire", "new", "-w", "20s")
        facts.append(f"a new token is above the stored ceiling: {new['token'] > ceiling}")
        baton("release", new["handle"])
        facts += self._holds(baton)
        if not self.keyed:
            processes.append(self.serve(build, self.names[1]))
            Command(self.stage, build, self.members).await_whole_pair()
        for process in reversed(processes):
            stop(process)
        if self.etcd:
            roster = json.loads(self.stage.etcdctl(self.etcd, "get", ETCD_KEY, "--print-value-only"))
            facts.append(f"etcd has format {roster['format']}, with {', '.join(roster)}")
        return [(self.deployment, fact) for fact in facts]

    def _resume(self, epoch, session):
        """Comes back as the session's client, with no holds, and then leaves, which ends the recovery."""
        number, secret, _, label, *_ = session
        now = time.monotonic_ns() // 1000
        for key in ["other", "admin"] if self.keyed else [None]:
            kind, code, *_ = self._ask(key, [1, epoch, number, secret, now, True, 0, 1, [[10]]])
            outcome = "resumes" if kind == 1 else f"is refused with code {code}"
            yield f"the session of the {label.decode()} {outcome}" + (f" with {key}.key" if key else "")
        self._ask(key, [3, 1, number, secret])

    def _ask(self, key, message):
        def key_in(name):
            return bytes.fromhex((self.stage.folder / name).read_text().strip()[-64:])

        with zmq.Context.instance().socket(zmq.DEALER) as dealer:
            dealer.linger, dealer.rcvtimeo = 0, PATIENCE * 1000
            if key:
                dealer.curve_serverkey = key_in("broker.pub")
                dealer.curve_publickey, dealer.curve_secretkey = key_in(f"{key}.pub"), key_in(f"{key}.key")
            dealer.connect(f"tcp://{self.members[0]}")
            dealer.send(msgpack.packb([1, message]))
            while True:
                answer = msgpack.unpackb(eventually("an answer", dealer.recv))[1]
                # While a write is pending, a bare acknowledgement can come ahead of the lease or the refusal.
                if answer[0] != 1 or answer[3] != 0:
                    return answer

    def _holds(self, baton):
        for lock in baton.json("list"):
            for holder in lock["holders"]:
                fields = {name: holder[name] for name in HOLDER_FIELDS}
                hours = holder["ttl_left_ms"] // 3_600_000
                yield f"{lock['name']} is held for {hours} h: {json.dumps(fields)}"
                yield f"a try for {lock['name']} exits {baton.run('acquire', '-n', lock['name']).returncode}"
        for name, handle in self.handles.items():
            yield f"renewing {name} exits {baton.run('renew', handle).returncode}"


def observed(build, deployment, **options):
    with Stage() as stage:
        restored = Restored(stage, deployment, build, **options)
        facts = restored.observe(build)
        for name in restored.names:
            store.require_format_of_0_1(stage.folder / name)
        return facts
