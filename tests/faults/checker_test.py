"""The checker passes a sound history, and flags each way of spoiling it."""
import unittest
from dataclasses import replace

from checker import check
from history import Event


def turn(who: str, start: int, end: int, token: int, value: int) -> list[Event]:
    return [Event("grant", start, who, "x", token, asked=start - 1), Event("held", end, who, "x", token),
            Event("write", end + 1, who, "x", token, value=value)]


FRAME = [Event("primary", 1, "broker1", value=1, detail="group"), Event("fault", 2, "broker1"),
         Event("healed", 3), Event("primary", 4, "broker2", value=2, detail="group"), Event("end", 99)]
FIRST = turn("a", 10, 20, token=5, value=1)
SECOND = turn("b", 30, 40, token=7, value=2)
SOUND = FRAME + FIRST + SECOND


def found(events: list[Event]) -> set[str]:
    return {finding.kind for finding in check(sorted(events, key=lambda event: event.at))}


class CheckerTest(unittest.TestCase):
    def test_sound_history(self) -> None:
        self.assertEqual(found(SOUND), set())

    def test_overlap(self) -> None:
        self.assertEqual(found(FRAME + FIRST + turn("b", 19, 40, token=7, value=2)), {"overlap"})

    def test_overlap_with_a_holder_that_was_killed(self) -> None:
        killed = turn("a", 25, 35, token=6, value=0)[:2]
        self.assertEqual(found(SOUND + killed), {"overlap"})

    def test_falling_or_repeated_token(self) -> None:
        for token in (4, 5):
            self.assertEqual(found(FRAME + FIRST + turn("b", 30, 40, token, value=2)), {"falling token"})

    def test_late_grant_follows_only_what_came_before_its_request(self) -> None:
        late = Event("grant", 50, "a", "x", token=6, asked=25)
        self.assertEqual(found(SOUND + [late]), set())
        self.assertEqual(found(SOUND + [replace(late, asked=45)]), {"falling token"})

    def test_lost_update(self) -> None:
        self.assertEqual(found(FRAME + FIRST + turn("b", 30, 40, token=7, value=1)), {"lost update"})

    def test_worker_that_does_not_resume(self) -> None:
        self.assertEqual(found(SOUND + [Event("fault", 24), Event("healed", 25)]), {"stall"})

    def test_lock_that_stays_stuck(self) -> None:
        self.assertEqual(found(SOUND + [Event("grant", 1, "a", "y", token=1)]), {"stall"})

    def test_crash(self) -> None:
        self.assertEqual(found(SOUND + [Event("trouble", 50, "broker1")]), {"trouble"})

    def test_too_little_happened(self) -> None:
        no_failover = [replace(event, who="broker1") for event in FRAME] + FIRST + SECOND
        histories: list[list[Event]] = [[], FRAME, no_failover, FRAME[:-1] + FIRST + SECOND]
        for events in histories:
            self.assertEqual(found(events), {"no evidence"})


if __name__ == "__main__":
    unittest.main()
