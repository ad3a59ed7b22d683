"""The deployments, and what each must be seen to exercise."""
from dataclasses import dataclass

from jobs import ALL_KINDS, JOBS, KINDS_OF_0_1, KINDS_OF_MAJORITY, Job


@dataclass(frozen=True)
class Shape:
    brokers: int
    arbiter: str = ""  # Without one, the brokers are independent.
    replication: str = "sync"
    keys: bool = True
    mixed: bool = False  # Its servers change between release 0.1 and today's at each restart.
    changing: bool = False  # `baton reconfigure` runs during its faults.

    @property
    def is_majority(self) -> bool:
        return self.brokers > 1 and not self.arbiter

    @property
    def has_everything(self) -> bool:
        """A majority refuses what is new in release 0.2, and so does a group with an older member."""
        return not self.is_majority and not self.mixed

    @property
    def jobs(self) -> list[Job]:
        kinds = KINDS_OF_MAJORITY if self.is_majority else KINDS_OF_0_1 if self.mixed else ALL_KINDS
        return [job for job in JOBS if job.kind in kinds]

    @property
    def routes(self) -> list[str]:
        """One for each worker. A split by every second worker leaves each side one that does every job."""
        return ["direct", "direct", "relayed" if self.has_everything else "by 0.1", "by 0.1",
                *([] if self.is_majority else ["over HTTP"])]

    @property
    def expected(self) -> list[str]:
        """These are names of counts in exercise.py."""
        names = ["exclusive", "shared", *dict.fromkeys(self.routes)]
        if self.arbiter:
            names += ["failovers"]
        if not self.is_majority:
            names += ["permits", "detached", "gateway struck"]
        if self.has_everything:
            names += ["several slots", "adopted", "rate turns", "rate refusals", "once done", "once skipped",
                      "revoked", "pauses", "relay struck"]
        if self.mixed:
            names += ["upgrade", "rollback"]
        if self.changing:
            names += ["arbiter moved", "member removed", "member added"]
        return names


CONTROL = "no-arbiter"
SHAPES = {
    "single": Shape(1, keys=False),
    "sync-pair": Shape(2, "witness"),
    "async-pair": Shape(2, "witness", "async"),
    "etcd-pair": Shape(2, "etcd", "async"),
    "two-standbys": Shape(3, "witness"),
    "majority": Shape(3),
    "changing": Shape(2, "witness", changing=True),
    "mixed-sync": Shape(2, "witness", mixed=True),
    "mixed-async": Shape(2, "witness", "async", mixed=True),
    CONTROL: Shape(2, "none"),
}

# With a primary on each side of a split, each of these rules is bound to be broken.
BROKEN_BY_A_SPLIT = {"overlap", "falling token", "over the limit", "slot held twice", "over the rate",
                     "run after success"}
