"""The scores and comments of one submission."""

from dataclasses import dataclass, field
from datetime import datetime


@dataclass
class Marks:
    """What the gradebook has for one submission, by grade_id."""

    scores: dict[str, float] = field(default_factory=dict)
    by_hand: set[str] = field(default_factory=set)  # with a manual score or extra credit
    to_review: set[str] = field(default_factory=set)  # no score yet, automatic or manual
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0
    time: datetime | None = None  # of submission, in UTC
    too_high: set[str] = field(default_factory=set)  # its manual score is more than its worth
    # Its manual score was given when it had this other worth, and is not confirmed yet.
    reweighed: dict[str, float] = field(default_factory=dict)
    flagged: set[str] = field(default_factory=set)  # the Formgrader says "needs manual grading"

    @property
    def in_doubt(self) -> set[str]:
        """The cells with a manual score that does not fit what they are worth now."""
        return self.too_high | self.reweighed.keys()

    @property
    def has_scores(self) -> bool:
        return bool(self.scores.keys() - self.to_review)

    @property
    def earned(self) -> float:
        """The points before any late penalty."""
        return round(sum(self.scores.values()), 6)

    @property
    def total(self) -> float:
        return max(0, round(self.earned - self.penalty, 6))
