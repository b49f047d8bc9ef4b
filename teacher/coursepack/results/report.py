"""What grading stores in autograded/, and the one place that decides whether that is current."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from enum import Enum
from pathlib import Path

from nbformat import NotebookNode

from puzzlekit.outcome import MIME_TYPE, Outcome

from .. import __version__
from ..course import Course
from ..course.errors import NotGraded
from ..course.files import write_whole
from ..master.assignment import Assignment
from ..master.cells import grade_id, is_test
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


def graded_cells(course: Course, assignment: str, student: str) -> list[NotebookNode]:
    """The cells of a student's notebook as it was run. Empty if it is not graded."""
    path = _as_graded(course.autograded(student, assignment), assignment)
    if not path.is_file():
        return []
    try:
        cells: list[NotebookNode] = json.loads(path.read_bytes(), object_hook=NotebookNode)["cells"]
    except (ValueError, KeyError, TypeError):  # the grade is withheld until it is made again
        return []
    for cell in cells:
        cell.source = "".join(cell.source)
    return cells


def _as_graded(folder: Path, assignment: str) -> Path:
    """Our copy of the notebook. Only an earlier release, or nbgrader, made none."""
    copy = folder / AS_GRADED
    if copy.is_file() or (Report.load(folder) or Report()).notebook:
        return copy
    return folder / f"{assignment}.ipynb"


def remove_notebook(assignment: Assignment, student: str) -> None:
    assignment.live_notebook(student).unlink(missing_ok=True)
    (assignment.autograded(student) / AS_GRADED).unlink(missing_ok=True)


def outcome_of(cell: NotebookNode) -> Outcome | None:
    """The outcome that is stored in a test cell. None for any other cell."""
    outputs = cell.get("outputs")
    if not is_test(cell) or not outputs:
        return None
    data = outputs[-1].get("data", {}).get(MIME_TYPE)
    return Outcome.from_data(data) if data else None


def outcomes(course: Course, assignment: str, student: str) -> dict[str, Outcome]:
    """The outcome of each test cell, by grade_id."""
    cells = graded_cells(course, assignment, student)
    return {grade_id(cell): outcome for cell in cells if (outcome := outcome_of(cell))}
