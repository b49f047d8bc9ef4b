"""report.json, and the one place that decides whether a stored grade is current."""

import ast
import functools
import hashlib
import json
from dataclasses import asdict, dataclass, field
from enum import Enum
from pathlib import Path

import coursepack
import puzzlekit

from ..assignment import Assignment
from ..files import files_in, write_whole
from ..submissions import folder as submission_folder
from .ledger import Ledger, Marks


class Standing(Enum):
    """What a stored grade is worth now. Each value but the first says why it must be made again."""

    CURRENT = ""
    NEW = "not graded yet"
    OTHER_WORK = "the hand-in has changed, or its grading was interrupted"
    OTHER_TESTS = "the tests have changed"
    OTHER_GRADER = "graded by another version of coursepack, or without it"

    @property
    def is_this_work(self) -> bool:
        return self not in (Standing.NEW, Standing.OTHER_WORK)


@dataclass
class Report:
    """Written last, so a report with its digests means that the student's grading is complete."""

    hand_in: str = ""
    grader: str = ""
    reason: str = ""  # why it is not graded
    notes: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    version: int = 2
    tests: str = ""  # version 1 had this inside `grader`
    broken: dict[str, str] = field(default_factory=dict)  # the cause, for each test that broke
    lacks_package: bool = False  # which the teacher may yet install

    @classmethod
    def begin(cls, assignment: Assignment, student: str) -> "Report":
        """With the digests of the present hand-in, tests and grader."""
        hand_in = submission_folder.digest(assignment.submitted(student))
        return cls(hand_in, grader_digest(), tests=assignment.digest)

    def save(self, folder: Path) -> None:
        write_whole(folder / "report.json", json.dumps(asdict(self), indent=1).encode())

    @classmethod
    def load(cls, folder: Path) -> "Report | None":
        try:
            return cls(**json.loads((folder / "report.json").read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            return cls()


def standing(
    assignment: Assignment, ledger: Ledger, student: str, marks: Marks | None
) -> tuple[Standing, Report]:
    """`marks` is what `ledger` holds for this student."""
    report = Report.load(assignment.autograded(student))
    is_stored = marks is not None and assignment.graded_notebook(student).is_file()
    if not report:  # plain nbgrader writes none
        has_scores = marks and is_stored and marks.scores.keys() - marks.to_review
        return (Standing.OTHER_GRADER if has_scores else Standing.NEW), Report()
    present = Report.begin(assignment, student)
    if report.hand_in != present.hand_in:
        return Standing.OTHER_WORK, report
    if not report.reason:
        work = ledger.work(student)
        if not marks or not is_stored or (work and work.hand_in != report.hand_in):
            return Standing.NEW, report  # such as with a gradebook from a backup
        # The gradebook may have followed an edit of the master that has since been undone.
        if ledger.worth != assignment.points or marks.scores.keys() != assignment.points.keys():
            return Standing.OTHER_TESTS, report
    if report.tests and report.tests != present.tests:
        return Standing.OTHER_TESTS, report
    return (Standing.CURRENT if report.grader == present.grader else Standing.OTHER_GRADER), report


@functools.cache
def grader_digest() -> str:
    """A digest of all code in both packages. Comments and layout are not part of it."""
    total = hashlib.sha256()
    for package in (puzzlekit, coursepack):
        for name, path in files_in(Path(package.__path__[0])).items():
            if name.startswith("template/"):  # the course that a wheel carries
                continue
            if name.endswith(".py"):
                total.update(ast.dump(ast.parse(path.read_bytes())).encode())
            elif name.endswith(".html"):
                total.update(path.read_text("utf-8").encode())
    return total.hexdigest()
