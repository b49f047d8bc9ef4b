"""One grade that left the course, with what it rested on."""

import getpass
import os
import secrets
from dataclasses import dataclass, field
from datetime import datetime

from ...course.settings import USUAL_PASS_MARK
from ...master.assignment import Assignment
from ...results import Result
from ...results.scale import rounded

DECISION = "a decision"
PASS_MARK = "the pass mark"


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
    title: str = ""  # the student as a listing names them
    grade: str = ""  # `nbgrader export` gives none
    uploaded: str = ""  # in the platform's grade file
    tests: str = ""  # their version
    # A value for each thing that can change a grade, under the words that name that thing.
    basis: dict[str, str] = field(default_factory=dict)
    old_points: str = ""
    changed: str = ""
    time: str = field(default_factory=_now)
    account: str = field(default_factory=_account)
    # The letter keeps a spreadsheet from taking it for a number.
    id: str = field(default_factory=lambda: f"r{secrets.token_hex(6)}")

    @classmethod
    def of(cls, assignment: Assignment, result: Result) -> "Entry | None":
        """The entry for a grade that may go out, or for the teacher's decision to withhold it."""
        if result.held and not result.decision.withhold:
            return None
        marks = result.marks
        manual_scores = sorted((cell, float(marks.scores[cell])) for cell in marks.by_hand)
        lateness = float(result.lateness.seconds), float(assignment.settings.late_penalty or 0)
        return cls(
            assignment.name,
            result.student,
            points="" if result.held else rounded(result.points or 0, 2),
            max_points=rounded(result.max_points, 2),
            title=result.title,
            tests=f"v{assignment.digest[:8]}",
            basis={
                "the submission": result.hand_in,
                "the tests": assignment.digest,
                "a manual score": repr(manual_scores),
                "lateness": repr(lateness) if marks.penalty else "",
                DECISION: str(result.decision),
                PASS_MARK: "" if result.pass_mark == USUAL_PASS_MARK else f"{result.pass_mark:g}",
            },
        )

    @property
    def score(self) -> str:
        return f"{self.points}/{self.max_points}" if self.points else "withheld"

    @property
    def state(self) -> tuple[str, ...]:
        """All that an export must pass on when it changes."""
        return self.score, self.basis.get(DECISION, ""), self.basis.get(PASS_MARK, "")

    @property
    def share(self) -> float:
        """The part of the maximum that was earned, which is what a grade is made from."""
        maximum = float(self.max_points)
        return min(float(self.points or 0) / maximum, 1) if maximum else 0

    def differs_from(self, earlier: "Entry") -> bool:
        """Whether it has another state, or lets a number go out that the earlier one lacks."""
        is_same = self.grade in ("", earlier.grade) and self.uploaded in ("", earlier.uploaded)
        return self.state != earlier.state or not is_same

    def what_changed_since(self, earlier: "Entry | None") -> str:
        if not earlier:
            causes = ["first export"]
        elif self.state == earlier.state:
            causes = ["the upload" if self.uploaded and not earlier.uploaded else "the scale"]
        else:
            causes = [
                name for name in self.basis if earlier.basis.get(name, "") != self.basis[name]
            ]
        # Such as another version of coursepack, or a package that has been installed.
        changed = ", ".join(causes) or "the grading software"
        decision = self.basis.get(DECISION)
        return f"{changed}; decided: {decision}" if decision else changed

    def compared_with(self, earlier: "Entry") -> str:
        """Such as "16/20 is now 14/20 (lateness)"."""
        return f"{earlier.score} is now {self.score} ({self.what_changed_since(earlier)})"
