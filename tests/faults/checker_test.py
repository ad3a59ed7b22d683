"""The checker passes a sound history, and flags each way of spoiling it."""
import unittest
from dataclasses import replace

from checker import broken_rules, check
from history import Event
from shapes import SHAPES


def hold(who: str, start: int, end: int, token: int, mode: str = "exclusive", permits: int = 0,
         slots: str = "", key: str = "") -> list[Event]:
    """It is promised 15 more than it uses."""
    return [Event("grant", start, who, "x", token, asked=start - 1, detail=mode, value=permits, slots=slots,
                  key=key),
            Event("held", start, who, "x", asked=start, until=end + 15), Event("release", end, who, "x")]


def update(who: str, start: int, end: int, token: int, value: int) -> list[Event]:
    return [*hold(who, start, end, token), Event("write", end, who, "x", token, value=value)]


def turns(*calls: tuple[int, int]) -> list[Event]:
    return [Event("rate", 0, lock="x", value=2, span=1000),
            *(Event("turn", at, "a", "x", asked=asked) for asked, at in calls)]


def in_order(events: list[Event]) -> list[Event]:
    return sorted(events, key=lambda event: event.at)


def broken(events: list[Event]) -> set[str]:
    return {finding.kind for finding in broken_rules(in_order(events))}


def found(events: list[Event]) -> set[str]:
    return {finding.kind for finding in check(in_order(events))}


FRAME = [Event("primary", 1, "broker1", value=1), Event("fault", 2, "broker1"), Event("healed", 3),
         Event("primary", 4, "broker2", value=2), Event("end", 99)]
FIRST = update("a", 10, 20, token=5, value=1)
SECOND = update("b", 30, 40, token=7, value=2)
SOUND = FRAME + FIRST + SECOND


class ExclusionTest(unittest.TestCase):
    def test_overlap(self) -> None:
        self.assertEqual(broken(FIRST + hold("b", 20, 40, token=7)), set())
        self.assertEqual(broken(FIRST + hold("b", 19, 40, token=7)), {"overlap"})

    def test_killed_holder_keeps_what_it_was_promised(self) -> None:
        killed = hold("a", 10, 20, token=5)[:2]
        self.assertEqual(broken(killed + hold("b", 35, 40, token=7)), set())
        self.assertEqual(broken(killed + hold("b", 34, 40, token=7)), {"overlap"})

    def test_renewal_or_grace_extends_a_hold(self) -> None:
        for kind in ("held", "grace"):
            extended = [*hold("a", 10, 20, token=5)[:2], Event(kind, 30, "a", "x", until=50)]
            self.assertEqual(broken(extended + hold("b", 40, 45, token=7)), {"overlap"})

    def test_adopted_hold_was_never_free(self) -> None:
        adopted = [*hold("a", 10, 20, token=5), Event("held", 40, "a", "x", asked=40, until=50)]
        self.assertEqual(broken(adopted + hold("b", 25, 30, token=7)), {"overlap"})

    def test_readers_share_only_with_readers(self) -> None:
        reader = hold("a", 10, 30, token=5, mode="shared")
        self.assertEqual(broken(reader + hold("b", 20, 40, token=4, mode="shared")), set())
        self.assertEqual(broken(reader + hold("b", 20, 40, token=7)), {"overlap"})
        self.assertEqual(broken(reader + hold("b", 5, 15, token=4)), {"overlap"})

    def test_falling_or_repeated_token(self) -> None:
        for token in (4, 5):
            self.assertEqual(broken(FIRST + hold("b", 30, 40, token)), {"falling token"})
            self.assertEqual(broken(FIRST + hold("b", 30, 40, token, "shared")), {"falling token"})
            self.assertEqual(broken(hold("b", 1, 5, token + 1, "shared") + FIRST), {"falling token"})

    def test_late_grant_follows_only_what_came_before_its_request(self) -> None:
        late = Event("grant", 50, "a", "x", token=6, asked=25, detail="exclusive")
        self.assertEqual(broken(SOUND + [late]), set())
        self.assertEqual(broken(SOUND + [replace(late, asked=45)]), {"falling token"})

    def test_lost_update(self) -> None:
        self.assertEqual(broken(FIRST + update("b", 30, 40, token=7, value=1)), {"lost update"})


class PoolTest(unittest.TestCase):
    POOL = [Event("limit", 0, lock="x", value=3), *hold("a", 10, 30, 5, "permits", 2, "p q")]

    def test_permits_over_the_limit(self) -> None:
        self.assertEqual(broken(self.POOL + hold("b", 20, 40, 7, "permits", 1)), set())
        self.assertEqual(broken(self.POOL + hold("b", 30, 40, 7, "permits", 3)), set())
        self.assertEqual(broken(self.POOL + hold("b", 20, 40, 7, "permits", 2)), {"over the limit"})

    def test_slot_held_twice(self) -> None:
        self.assertEqual(broken(self.POOL + hold("b", 20, 40, 7, "permits", 1, "r")), set())
        self.assertEqual(broken(self.POOL + hold("b", 20, 40, 7, "permits", 1, "q")), {"slot held twice"})
        self.assertEqual(broken(self.POOL + hold("b", 30, 40, 7, "permits", 2, "q q")), {"slot held twice"})

    def test_tokens_rise_on_each_slot(self) -> None:
        self.assertEqual(broken(self.POOL + hold("b", 35, 40, 4, "permits", 1, "r")), set())
        self.assertEqual(broken(self.POOL + hold("b", 35, 40, 4, "permits", 1, "q")), {"falling token"})


class RateTest(unittest.TestCase):
    def test_turn_too_many(self) -> None:
        self.assertEqual(broken(turns((0, 1), (2, 3), (999, 1000), (1001, 1002))), set())
        self.assertEqual(broken(turns((0, 1), (2, 3), (900, 901))), {"over the rate"})

    def test_turn_that_was_heard_of_late_may_be_old(self) -> None:
        self.assertEqual(broken(turns((0, 1500), (1501, 1502), (1503, 1504))), set())

    def test_long_wait_hides_no_other_turns(self) -> None:
        self.assertEqual(broken(turns((1500, 1501), (0, 1502), (1503, 1504), (1505, 1506))),
                         {"over the rate"})


class OnceTest(unittest.TestCase):
    TRIED = [*hold("a", 10, 20, token=5, key="k"), Event("marking", 18, "a", "x", key="k")]

    def test_run_after_a_reported_success(self) -> None:
        again = hold("b", 30, 40, token=7, key="k")
        self.assertEqual(broken(self.TRIED + again), set())
        for kind in ("done", "skipped"):
            reported = [*self.TRIED, Event(kind, 19, "a", "x", key="k")]
            self.assertEqual(broken(reported + hold("b", 30, 40, token=7, key="other")), set())
            self.assertEqual(broken(reported + again), {"run after success"})

    def test_skip_of_a_job_that_nobody_finished(self) -> None:
        for skip in (Event("skipped", 15, "b", "x", key="k"), Event("skipped", 25, "b", "x", key="other")):
            self.assertEqual(broken(self.TRIED + [skip]), {"false success"})


class OperatorTest(unittest.TestCase):
    def test_holder_that_outlives_its_revocation(self) -> None:
        revoked = [*hold("a", 10, 50, token=5), Event("revoked", 20, "operator", "x", token=5, until=30)]
        self.assertEqual(broken(revoked + [Event("held", 35, "a", "x", asked=30, until=40)]), set())
        self.assertEqual(broken(revoked + [Event("held", 35, "a", "x", asked=31, until=40)]),
                         {"outlived revocation"})

    def test_grant_while_paused(self) -> None:
        pause = [Event("paused", 20, "operator", "x"), Event("resuming", 30, "operator", "x")]
        self.assertEqual(broken(pause + hold("a", 21, 25, token=5) + hold("b", 31, 35, token=7)), set())
        self.assertEqual(broken(pause + hold("a", 22, 25, token=5)), {"grant while paused"})
        self.assertEqual(broken(pause + turns((22, 23))), {"grant while paused"})


class RunTest(unittest.TestCase):
    def test_sound_history(self) -> None:
        self.assertEqual(found(SOUND), set())

    def test_broken_rule(self) -> None:
        self.assertEqual(found(SOUND + hold("a", 35, 45, token=9)), {"overlap"})

    def test_worker_that_does_not_resume(self) -> None:
        self.assertEqual(found(SOUND + [Event("fault", 24), Event("healed", 25)]), {"stall"})
        self.assertEqual(found(SOUND + [Event("route", 0, "c", detail="relayed")]), {"stall"})

    def test_lock_that_stays_stuck(self) -> None:
        self.assertEqual(found(SOUND + [Event("busy", 50, "a", "y")]), {"stall"})

    def test_failure_that_no_fault_explains(self) -> None:
        self.assertEqual(found(SOUND + [Event("error", 50, "a", "x")]), set())
        self.assertEqual(found(SOUND + [Event("rejected", 50, "a", "x")]), {"rejected call"})

    def test_crash(self) -> None:
        self.assertEqual(found(SOUND + [Event("trouble", 50, "broker1")]), {"trouble"})

    def test_too_little_happened(self) -> None:
        histories: list[list[Event]] = [[], FRAME, FRAME[:-1] + FIRST + SECOND]
        for events in histories:
            self.assertEqual(found(events), {"no evidence"})

    def test_kind_that_was_never_exercised(self) -> None:
        expected = {name for shape in SHAPES.values() for name in shape.expected}
        passed = {name for name in expected if not found(SOUND + [Event("expect", 0, detail=name)])}
        self.assertEqual(passed, {"exclusive", "failovers"})


if __name__ == "__main__":
    unittest.main()
