"""Works out from a history when each hold was sure to stand."""
from collections.abc import Iterator
from dataclasses import dataclass

from history import Event


@dataclass
class Hold:
    """A hold never comes back, so whatever shows that it stood shows that it had since its grant."""

    grant: Event
    until: int = 0  # No hold that conflicts with it may begin before this.
    last_seen: int = 0  # Its holder was told after this time that it could go on.

    @property
    def stood(self) -> bool:
        """A frozen worker can learn of its grant after the lock has passed on."""
        return self.until > self.grant.at

    @property
    def follows(self) -> int:
        """It comes after whatever had happened by this time."""
        return self.grant.at if self.stood else self.grant.asked

    def __str__(self) -> str:
        grant = self.grant
        seen = f"safe until {self.until}" if self.stood else "never seen held"
        return f"{grant.who} ({grant.detail}, token {grant.token}, granted at {grant.at}, {seen})"


def holds_in(events: list[Event]) -> list[Hold]:
    """In order of their grants. A killed or frozen holder keeps all the time that it was last promised."""
    holds: list[Hold] = []
    newest: dict[tuple[str, str], Hold] = {}
    for event in events:
        if event.kind == "grant":
            holds.append(Hold(event))
            newest[event.who, event.lock] = holds[-1]
        elif event.kind in ("held", "grace"):
            hold = newest[event.who, event.lock]
            hold.until = max(hold.until, event.until)
            hold.last_seen = max(hold.last_seen, event.asked)
        elif event.kind == "release":
            hold = newest[event.who, event.lock]
            hold.until = min(hold.until, event.at)
    return holds


def with_company(holds: list[Hold]) -> Iterator[tuple[Hold, list[Hold]]]:
    """Each hold of one lock that stood, and the others that stood when it began."""
    standing: list[Hold] = []
    for hold in holds:
        if hold.stood:
            standing = [other for other in standing if other.until > hold.grant.at]
            yield hold, standing
            standing = [*standing, hold]
