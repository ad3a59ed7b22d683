"""Rounds of faults against one deployment. After each it must recover before the next begins."""
import time
from collections.abc import Callable
from random import Random

import faults
from deployment import LOCKS, Deployment
from history import now
from hosts import Host

KINDS = ["kill", "freeze", "partition", "one-way", "split", "full-disk"]
RECOVERY_SECONDS = 30
# Long enough for both sides of a split to elect a primary and expire the other side's sessions.
FIRST_SPLIT_SECONDS = 7


class Trouble(Exception):
    """The history says what."""


class Campaign:
    def __init__(self, deployment: Deployment, random: Random) -> None:
        self._deployment = deployment
        self._random = random
        self._deck: list[str] = []
        self._injected = 0

    def run(self, fault_count: int) -> None:
        deployment = self._deployment
        try:
            for host in deployment.hosts:
                host.start()
            self._await_recovery(now())
            # However short, a run has the split that breaks `--arbiter none`, and loses a primary.
            healed = self._fixed_round("split", FIRST_SPLIT_SECONDS)
            if deployment.shape.arbiter != "none":
                healed = self._fixed_round("kill", 1.5)
                while self._injected < fault_count:
                    healed = self._random_round()
            self._await("some lock was not written again", lambda: self._written(LOCKS, healed))
            deployment.history.record("end")
        except Trouble:
            pass
        finally:
            for host in reversed(deployment.hosts):
                host.kill()

    def _fixed_round(self, kind: str, seconds: float) -> int:
        heal = self._inject(kind, self._deployment.primary, with_arbiter=False)
        self._watch(seconds)
        heal()
        return self._finish_round()

    def _random_round(self) -> int:
        """One fault, or a second that strikes while the deployment is coping with the first."""
        random = self._random
        heals: list[faults.Heal] = []
        struck: list[Host] = []
        self._watch(random.uniform(0, 0.3))
        for _ in range(random.choice([1, 1, 2])):
            kind = self._draw_kind()
            targets = [host for host in self._targets(kind) if host not in struck]
            if targets:
                struck.append(random.choice(targets))
                heals.append(self._inject(kind, struck[-1], with_arbiter=random.random() < 0.5))
                # Shorter than any time limit, around that of a takeover, or longer than a lease.
                self._watch(random.uniform(*random.choice([(0.02, 0.5), (0.5, 1.5), (1.5, 4)])))
        random.shuffle(heals)
        for heal in heals:
            heal()
            self._watch(random.uniform(0, 0.2))
        return self._finish_round()

    def _draw_kind(self) -> str:
        """From a shuffled deck, so that a short run has every kind too."""
        self._deck = self._deck or self._random.sample(KINDS, len(KINDS))
        return self._deck.pop()

    def _targets(self, kind: str) -> list[Host]:
        """The primary is listed three times, since most can go wrong there."""
        deployment = self._deployment
        targets = deployment.brokers + [deployment.primary] * 2
        if kind == "split":
            return targets
        # etcd reserves its space ahead, so a full disk would not reach it.
        if deployment.arbiter and (kind, deployment.shape.arbiter) != ("full-disk", "etcd"):
            targets.append(deployment.arbiter)
        return targets if kind == "full-disk" else targets + self._random.sample(deployment.workers, 2)

    def _inject(self, kind: str, target: Host, with_arbiter: bool) -> faults.Heal:
        deployment = self._deployment
        self._injected += 1
        if kind in ("kill", "freeze", "full-disk"):
            deployment.history.record("fault", who=target.name, detail=kind)
            if kind == "full-disk":
                return faults.fill_disk(deployment, target)
            return faults.kill(target) if kind == "kill" else faults.freeze(target)

        left, right = self._split(target, with_arbiter) if kind == "split" else self._cut(target)
        if kind == "one-way" and self._random.random() < 0.5:
            left, right = right, left
        sides = " | ".join(",".join(host.name for host in side) for side in (left, right))
        deployment.history.record("fault", who=target.name, detail=f"{kind} {sides}")
        return faults.partition(left, right, both_ways=kind != "one-way")

    def _split(self, broker: Host, with_arbiter: bool) -> tuple[list[Host], list[Host]]:
        """A broker and half of the workers, against the rest."""
        deployment = self._deployment
        side = [broker, *self._random.sample(deployment.workers, len(deployment.workers) // 2)]
        if with_arbiter and deployment.arbiter:
            side.append(deployment.arbiter)
        return side, [host for host in deployment.hosts if host not in side]

    def _cut(self, target: Host) -> tuple[list[Host], list[Host]]:
        """One host against all that it talks to, or only the servers among them, or only one of those."""
        deployment = self._deployment
        servers = [host for host in deployment.brokers if host != target]
        if target not in deployment.brokers:
            return [target], self._random.choice([servers, [self._random.choice(servers)]])
        if not deployment.arbiter:
            return [target], self._random.choice([deployment.workers, deployment.workers[::2]])
        servers.append(deployment.arbiter)
        return [target], self._random.choice(
            [servers + deployment.workers, servers, [self._random.choice(servers)]])

    def _finish_round(self) -> int:
        healed = self._deployment.history.record("healed")
        self._await_recovery(healed)
        return healed

    def _await_recovery(self, since: int) -> None:
        workers = [worker.name for worker in self._deployment.workers]
        self._await("some worker did not write again", lambda: self._written(workers, since))
        self._await("the brokers did not all rejoin", self._deployment.note_if_whole)

    def _written(self, names: list[str], since: int) -> bool:
        return all(self._deployment.counters.written_at[name] > since for name in names)

    def _await(self, failure: str, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + RECOVERY_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                self._give_up("the run", f"waited {RECOVERY_SECONDS} s, but {failure}")
            self._watch(0.1)

    def _watch(self, seconds: float) -> None:
        time.sleep(seconds)
        for host in self._deployment.hosts:
            if (code := host.exit_code()) is not None:
                self._give_up(host.name, f"ended by itself with code {code}: see {host.log}")

    def _give_up(self, who: str, detail: str) -> None:
        self._deployment.history.record("trouble", who=who, detail=detail)
        raise Trouble
