"""Rounds of faults against one deployment. After each it must recover before the next begins."""
import time
from collections.abc import Callable
from random import Random

import faults
from changes import Changes
from checker import broken_rules
from deployment import Deployment
from exercise import idle_locks, unexercised
from history import now
from hosts import Host
from interventions import Operator
from shapes import BROKEN_BY_A_SPLIT

KINDS = ["kill", "freeze", "partition", "one-way", "split", "full-disk"]
RECOVERY_SECONDS = 30
# Chance decides when each kind of lock is first used, so the last wait is a generous one.
EXERCISE_SECONDS = 120
# Long enough for both sides of a split to elect a primary and expire the other side's sessions.
FIRST_SPLIT_SECONDS = 6


class Trouble(Exception):
    """The history says what."""


class Campaign:
    def __init__(self, deployment: Deployment, random: Random) -> None:
        self._deployment = deployment
        self._random = random
        self._operator = Operator(deployment)
        self._changes = Changes(deployment) if deployment.shape.changing else None
        self._deck: list[str] = []
        self._injected = 0

    def run(self, fault_count: int) -> None:
        deployment = self._deployment
        try:
            self._start()
            if deployment.shape.arbiter == "none":
                self._split_until_caught()
            else:
                self._strike(fault_count)
            deployment.history.record("end")
        except Trouble:
            pass
        finally:
            self._operator.stop()
            for host in reversed(deployment.hosts):
                host.kill()
        deployment.note_malformed_frames()

    def _start(self) -> None:
        deployment = self._deployment
        for host in deployment.hosts:
            if host not in deployment.workers:
                host.start()
        self._await("the brokers did not form a group", deployment.note_if_whole)
        self._await("the pool could not be defined", self._operator.define_pools)
        for worker in deployment.workers:
            worker.start()
        self._await_recovery(now())

    def _split_until_caught(self) -> None:
        events = self._deployment.reader.events
        self._inject("split", self._deployment.primary, at_random=False)
        self._await("the split did not break all that it should",
                    lambda: BROKEN_BY_A_SPLIT <= {finding.kind for finding in broken_rules(events())},
                    EXERCISE_SECONDS, every=1)

    def _strike(self, fault_count: int) -> None:
        deployment = self._deployment
        if deployment.shape.has_everything:
            self._operator.start()
        # However short, a run has the split that breaks `--arbiter none`, and loses each kind of server.
        self._fixed_round("split", [deployment.primary], FIRST_SPLIT_SECONDS)
        self._fixed_round("kill", [deployment.primary, *deployment.middlemen], 1.5)
        if deployment.shape.mixed:
            self._fixed_round("kill", deployment.brokers[:1], 0.1)
            self._fixed_round("kill", deployment.brokers[1:], 0.1)
        changes_due = 3 if self._changes else 0
        while self._injected < fault_count or changes_due > 0:
            self._random_round()
            changes_due -= 1
        events = deployment.reader.events
        self._await("some lock or some kind of claim was not used",
                    lambda: not idle_locks(events()) and not unexercised(events()), EXERCISE_SECONDS, every=1)

    def _fixed_round(self, kind: str, targets: list[Host], seconds: float) -> None:
        heals = [self._inject(kind, target, at_random=False) for target in targets]
        self._watch(seconds)
        for heal in heals:
            heal()
        self._finish_round()

    def _random_round(self) -> None:
        """One fault, or more that strike while the deployment is coping with the first."""
        random = self._random
        heals: list[faults.Heal] = []
        struck: list[Host] = []
        self._watch(random.uniform(0, 0.3))
        for _ in range(random.choice([1, 2, 2, 3])):
            kind = self._draw_kind()
            targets = [host for host in self._targets(kind) if host not in struck]
            if targets:
                struck.append(random.choice(targets))
                self._perhaps_change()
                heals.append(self._inject(kind, struck[-1]))
                # Shorter than any time limit, around that of a takeover, or longer than a lease.
                self._watch(random.uniform(*random.choice([(0.02, 0.5), (0.5, 1.5), (1.5, 3.5)])))
        if self._changes:
            self._changes.begin()
        random.shuffle(heals)
        for heal in heals:
            heal()
            self._watch(random.uniform(0, 0.2))
        self._finish_round()
        if self._changes and random.random() < 0.5:
            self._changes.replace_removed_member()

    def _perhaps_change(self) -> None:
        """A change takes some tens of milliseconds, so the fault that follows can fall on any step of it."""
        if self._changes and self._random.random() < 0.6:
            self._changes.begin()
            self._watch(self._random.uniform(0, 0.06))

    def _draw_kind(self) -> str:
        """From a shuffled deck, so that a short run has every kind too."""
        kinds = KINDS + ["kill"] * 2 * self._deployment.shape.mixed  # Only a restart changes a release.
        self._deck = self._deck or self._random.sample(kinds, len(kinds))
        return self._deck.pop()

    def _targets(self, kind: str) -> list[Host]:
        """The primary is listed four times, since most can go wrong there."""
        deployment = self._deployment
        targets = deployment.brokers + [deployment.primary] * 3
        if kind == "split":
            return targets
        # etcd reserves its space ahead, so a full disk would not reach it.
        if (kind, deployment.shape.arbiter) != ("full-disk", "etcd"):
            targets += deployment.arbiters
        if kind == "full-disk":
            return targets
        return targets + deployment.middlemen + self._random.sample(deployment.workers, 2)

    def _inject(self, kind: str, target: Host, at_random: bool = True) -> faults.Heal:
        deployment = self._deployment
        self._injected += 1
        if kind in ("kill", "freeze", "full-disk"):
            deployment.history.record("fault", who=target.name, detail=kind)
            if kind == "full-disk":
                return faults.fill_disk(deployment, target)
            return faults.kill(deployment, target) if kind == "kill" else faults.freeze(target)

        left, right = self._split(target, at_random) if kind == "split" else self._cut(target)
        if kind == "one-way" and self._random.random() < 0.5:
            left, right = right, left
        sides = " | ".join(",".join(host.name for host in side) for side in (left, right))
        deployment.history.record("fault", who=target.name, detail=f"{kind} {sides}")
        return faults.partition(left, right, both_ways=kind != "one-way")

    def _split(self, broker: Host, at_random: bool) -> tuple[list[Host], list[Host]]:
        """A broker and half of the workers, each with its relay or gateway, against the rest."""
        deployment, random = self._deployment, self._random
        workers = deployment.workers[::2]
        if at_random:
            workers = random.sample(deployment.workers, len(workers))
        side = [broker, *workers]
        side += [host for worker in workers for host in worker.servers if host in deployment.middlemen]
        side += [arbiter for arbiter in deployment.arbiters if at_random and random.random() < 0.5]
        return side, [host for host in deployment.hosts if host not in side]

    def _cut(self, target: Host) -> tuple[list[Host], list[Host]]:
        """One host against all that it talks to, or all or one of its servers, or half of its clients."""
        servers = target.servers
        clients = [host for host in self._deployment.hosts if target in host.servers and host not in servers]
        choices = [servers + clients, servers, self._random.sample(servers, min(1, len(servers))),
                   self._random.sample(clients, (len(clients) + 1) // 2)]
        return [target], self._random.choice([hosts for hosts in choices if hosts])

    def _finish_round(self) -> None:
        self._await_recovery(self._deployment.history.record("healed"))

    def _await_recovery(self, since: int) -> None:
        deployment = self._deployment
        if self._changes:
            self._await("the group could not be changed", self._changes.finish)
        self._await("some worker did not write again", lambda: all(
            deployment.counters.written_at[worker.name] > since for worker in deployment.workers))
        self._await("the brokers did not all rejoin", deployment.note_if_whole)

    def _await(self, failure: str, condition: Callable[[], bool], seconds: int = RECOVERY_SECONDS,
               every: float = 0.1) -> None:
        deadline = time.monotonic() + seconds
        while not condition():
            if time.monotonic() > deadline:
                self._give_up("the run", f"waited {seconds} s, but {failure}")
            self._watch(every)

    def _watch(self, seconds: float) -> None:
        time.sleep(seconds)
        for host in self._deployment.hosts:
            if (code := host.exit_code()) is not None:
                self._give_up(host.name, f"ended by itself with code {code}: see {host.log}")
        if self._operator.has_failed():
            self._give_up("the operator", "ended by itself")

    def _give_up(self, who: str, detail: str) -> None:
        self._deployment.history.record("trouble", who=who, detail=detail)
        raise Trouble
