"""report.json, and the one place that decides whether a stored grade is current."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from enum import Enum
from pathlib import Path

from .. import __version__
from ..course.errors import NotGraded
from ..course.files import write_whole
from ..master.assignment import Assignment
from ..submission.folder import folder_digest
from .gradebook import AssignmentGradebook, Marks

# Our own copy of the graded notebook, as JupyterLab autosaves the one that the Formgrader opens.
AS_GRADED = "as-graded.json"


class Standing(Enum):
    """What a stored grade is worth now. Each value but the first says why it must be made again."""

    CURRENT = ""
    NEW = "not graded yet"
    OTHER_WORK = "the submission has changed, or its grading was interrupted"
    OTHER_TESTS = "the tests have changed"
    OTHER_GRADER = "graded by another version of coursepack, or by plain nbgrader"
    UNKNOWN = "its files can't be read or written"

    @property
    def is_this_work(self) -> bool:
        """Whether what is stored is about the present submission."""
        return self not in (Standing.NEW, Standing.OTHER_WORK, Standing.UNKNOWN)


@dataclass
class Report:
    """Written last, so a report with its digests means that the student's grading is complete."""

    hand_in: str = ""  # a digest of the submitted files
    grader: str = ""  # coursepack's version; up to 1.2.0, a digest of its code
    reason: str = ""  # why it is not graded
    notes: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    version: int = 2
    tests: str = ""  # a digest of the master; version 1 had this inside `grader`
    broken: dict[str, str] = field(default_factory=dict)  # the cause, for each test that broke
    lacks_package: bool = False  # which the teacher may yet install
    notebook: str = ""  # a digest of AS_GRADED, which the releases up to 1.1.0 did not store

    @classmethod
    def begin(cls, assignment: Assignment, student: str) -> "Report":
        """A report that says only what the present submission, tests and grader are."""
        return cls(
            hand_in=folder_digest(assignment.submitted(student)),
            tests=assignment.digest,
            grader=__version__,
        )

    def save(self, folder: Path) -> None:
        write_whole(folder / "report.json", json.dumps(asdict(self), indent=1).encode())

    @classmethod
    def load(cls, folder: Path) -> "Report | None":
        """The report in this folder, if any. A damaged one reads as that of an interrupted run."""
        try:
            stored = dict(json.loads((folder / "report.json").read_bytes()))
            stored.pop("grader_text", None)  # of release 1.2.0
            return cls(**stored)
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            return cls()


def standing(
    assignment: Assignment, gradebook: AssignmentGradebook, student: str, marks: Marks | None
) -> tuple[Standing, Report]:
    """What a student's stored grade is worth, and its report. `marks` is what `gradebook` has."""
    if student.encode(errors="replace").decode() != student:
        raise NotGraded("the name of the student's folder is not UTF-8; rename it")
    report = Report.load(assignment.autograded(student))
    if not _has_notebook(assignment, student, report):
        marks = None  # scores without their notebook are as good as none
    if report:
        return _standing_of(report, assignment, gradebook, student, marks), report
    if marks and marks.has_scores:  # plain nbgrader writes no report
        return Standing.OTHER_GRADER, Report()
    return Standing.NEW, Report()


def _has_notebook(assignment: Assignment, student: str, report: Report | None) -> bool:
    if not report or not report.notebook:
        return assignment.live_notebook(student).is_file()
    path = assignment.autograded(student) / AS_GRADED
    return path.is_file() and notebook_digest(path.read_bytes()) == report.notebook


def notebook_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _standing_of(
    report: Report,
    assignment: Assignment,
    gradebook: AssignmentGradebook,
    student: str,
    marks: Marks | None,
) -> Standing:
    if report.hand_in != folder_digest(assignment.submitted(student)):
        return Standing.OTHER_WORK
    if not report.reason:  # so there must be scores
        work = gradebook.work(student)
        is_for_other_work = work and work.hand_in != report.hand_in
        if not marks or is_for_other_work:  # such as in a gradebook from a backup
            return Standing.NEW
        # The gradebook may have followed an edit of the master that has since been undone.
        if gradebook.worth != assignment.points or marks.scores.keys() != assignment.points.keys():
            return Standing.OTHER_TESTS
    if report.tests and report.tests != assignment.digest:
        return Standing.OTHER_TESTS
    if report.grader != __version__:
        return Standing.OTHER_GRADER
    return Standing.CURRENT
