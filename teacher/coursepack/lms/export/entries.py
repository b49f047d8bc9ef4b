"""One grade that left the course, with what it rested on."""

import getpass
import os
import secrets
from dataclasses import dataclass, field
from datetime import datetime

from ...master.assignment import Assignment
from ...results import Result
from ...results.scale import rounded


def _now() -> str:
    return datetime.now().astimezone().isoformat(sep=" ", timespec="seconds")


def _account() -> str:
    try:
        return os.environ.get("JUPYTERHUB_USER") or getpass.getuser()
    except (ImportError, KeyError, OSError):  # a container's account may have no name
        return "unknown"


@dataclass
class Entry:
    """Its numbers are text, exactly as they went out."""

    assignment: str
    student: str
    points: str
    max_points: str
    grade: str = ""  # `nbgrader export` gives none
    uploaded: str = ""  # in the platform's grade file
    tests: str = ""  # their version
    # A value for each thing that can change a grade, under the words that name that thing.
    basis: dict[str, str] = field(default_factory=dict)
    old_points: str = ""
    changed: str = "first export"
    time: str = field(default_factory=_now)
    account: str = field(default_factory=_account)
    # The letter keeps a spreadsheet from taking it for a number.
    id: str = field(default_factory=lambda: f"r{secrets.token_hex(6)}")

    @classmethod
    def of(cls, assignment: Assignment, result: Result) -> "Entry":
        """The entry for a result that may go out."""
        marks = result.marks
        manual_scores = sorted((cell, float(marks.scores[cell])) for cell in marks.by_hand)
        lateness = float(result.lateness.seconds), float(assignment.settings.late_penalty or 0)
        return cls(
            assignment.name,
            result.student,
            points=rounded(result.points or 0, 2),
            max_points=rounded(result.max_points, 2),
            tests=f"v{assignment.digest[:8]}",
            basis={
                "the submission": result.hand_in,
                "the tests": assignment.digest,
                "a manual score": repr(manual_scores),
                "lateness": repr(lateness) if marks.penalty else "",
            },
        )

    @property
    def score(self) -> str:
        return f"{self.points}/{self.max_points}"

    @property
    def share(self) -> float:
        """The part of the maximum that was earned, which is what a grade is made from."""
        maximum = float(self.max_points)
        return min(float(self.points) / maximum, 1) if maximum else 0

    def differs_from(self, earlier: "Entry") -> bool:
        """Whether it has other points, or lets a number go out that the earlier one lacks."""
        numbers = {"", earlier.points, earlier.grade, earlier.uploaded}
        return self.score != earlier.score or not {self.grade, self.uploaded} <= numbers

    def what_changed_since(self, earlier: "Entry") -> str:
        if self.score == earlier.score:
            return "the scale"
        causes = [cause for cause, value in self.basis.items() if earlier.basis.get(cause) != value]
        # Such as another version of coursepack, or a package that has been installed.
        return ", ".join(causes) or "the grading software"

    def compared_with(self, earlier: "Entry") -> str:
        """Such as "16/20 is now 14/20 (lateness)"."""
        return f"{earlier.score} is now {self.score} ({self.what_changed_since(earlier)})"
