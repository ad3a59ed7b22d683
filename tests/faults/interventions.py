"""An operator who defines the pool, and then revokes and pauses whatever the faults are doing."""
import json
import random
import subprocess
import threading

from deployment import Deployment
from history import now


class Operator:
    def __init__(self, deployment: Deployment) -> None:
        self._deployment = deployment
        self._jobs = deployment.shape.jobs
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._work, daemon=True)

    def define_pools(self) -> bool:
        return all(self._run("define", job.lock, "--items", ",".join(f"gpu{n}" for n in range(job.count)))
                   is not None for job in self._jobs if job.kind == "pool")

    def start(self) -> None:
        self._thread.start()

    def has_failed(self) -> bool:
        return self._thread.ident is not None and not self._thread.is_alive()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def _work(self) -> None:
        while not self._stopping.wait(random.uniform(0.3, 2.5)):
            job = random.choice(self._jobs)
            if job.kind == "rate" or random.random() < 0.15:
                self._pause(job.lock)
            else:
                self._revoke(job.lock)

    def _revoke(self, lock: str) -> None:
        # It exits 75 if a detached hold has to run out, and 76 if nobody holds the lock.
        answer = self._run("revoke", lock, "--json", "--grace", random.choice(["0", "300ms", "2s"]),
                           fine=(0, 75, 76))
        told_at = now()
        for claim in json.loads(answer)["claims"] if answer else []:
            # A detached hold is refused its next renewal. The other's time is rounded to a millisecond.
            within = 0 if claim["fate"] == "runs_out" else (claim["within_ms"] + 1) * 1000
            self._deployment.history.record("revoked", who="operator", lock=lock, token=claim["token"],
                                            until=told_at + within)

    def _pause(self, lock: str) -> None:
        history = self._deployment.history
        if self._run("pause", lock) is not None:
            history.record("paused", who="operator", lock=lock)
            self._stopping.wait(random.uniform(0.3, 1))
            history.record("resuming", who="operator", lock=lock)
        # A pause that failed may still have been made.
        while self._run("resume", lock) is None and not self._stopping.wait(0.2):
            pass

    def _run(self, *words: str, fine: tuple[int, ...] = (0,)) -> str | None:
        """Its patience outlasts any fault, so that no order that it gave up on can land after the next."""
        done = subprocess.run(self._deployment.baton(*words, "--connect-timeout=30s"), text=True,
                              stdin=subprocess.DEVNULL, capture_output=True)
        with (self._deployment.folder / "operator.log").open("a") as log:
            print(now(), *words, "exits", done.returncode, done.stderr.strip(), file=log)
        return done.stdout if done.returncode in fine else None
