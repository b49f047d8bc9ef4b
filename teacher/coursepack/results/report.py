"""What grading stores in autograded/, and the one place that decides whether that is current."""

import hashlib
import json
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import Any

from nbformat import NotebookNode

from puzzlekit.outcome import MIME_TYPE, Outcome

from .. import __version__
from ..course import Course
from ..course.errors import NotGraded
from ..course.files import write_whole
from ..course.findings import Finding, Why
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
    OTHER_ATTEMPTS = "another attempt has come in"
    UNKNOWN = "its files can't be read or written"

    @property
    def is_this_work(self) -> bool:
        """Whether what is stored is about the present submission."""
        return self not in (Standing.NEW, Standing.OTHER_WORK, Standing.UNKNOWN)


class Attempt(Enum):
    """How the answers of another attempt compare with those that were graded."""

    NONE = "none"
    SAME = "same"
    OTHER = "other"
    MORE = "more"


@dataclass
class Report:
    """Written last, so a report with its digests means that the student's grading is complete."""

    hand_in: str = ""  # a digest of the submitted files
    grader: str = ""  # coursepack's version; up to 1.2.0, a digest of its code
    findings: list[Finding] = field(default_factory=list)
    is_graded: bool = True  # or else the findings say why not
    version: int = 3
    tests: str = ""  # a digest of the master; version 1 had this inside `grader`
    notebook: str = ""  # a digest of AS_GRADED, which the releases up to 1.1.0 did not store
    attempts: dict[str, Attempt] = field(default_factory=dict)  # the others, by their folder's name
    language: str = ""  # of the notebook, if it could be read

    @classmethod
    def begin(cls, assignment: Assignment, student: str) -> "Report":
        """A report that says only what the present submission, tests and grader are."""
        return cls(
            hand_in=folder_digest(assignment.submitted(student)),
            tests=assignment.digest,
            grader=__version__,
        )

    def save(self, folder: Path) -> None:
        data = vars(self) | {
            "findings": [finding.to_data() for finding in self.findings],
            "attempts": {name: attempt.value for name, attempt in self.attempts.items()},
        }
        write_whole(folder / "report.json", json.dumps(data, indent=1).encode())

    @classmethod
    def load(cls, folder: Path) -> "Report | None":
        """The report in this folder, if any. A damaged one reads as that of an interrupted run."""
        try:
            stored = dict(json.loads((folder / "report.json").read_bytes()))
            if "findings" not in stored:
                return cls._from_words(stored)
            stored["findings"] = list(map(Finding.from_data, stored["findings"]))
            stored["attempts"] = {name: Attempt(one) for name, one in stored["attempts"].items()}
            return cls(**stored)
        except FileNotFoundError:
            return None
        except (ValueError, TypeError, KeyError, AttributeError):
            return cls()

    @classmethod
    def _from_words(cls, stored: dict[str, Any]) -> "Report":
        """Migrates a report of the releases up to 1.3.0, which has words in place of causes."""
        digests = {
            name: stored.get(name, "") for name in ("hand_in", "grader", "tests", "notebook")
        }
        report = cls(**digests, is_graded=not stored["reason"])
        if stored["reason"]:
            report.findings.append(Why.STORED_REASON.of(reason=stored["reason"]))
        for cell, error in stored.get("broken", {}).items():
            report.findings.append(Why.BROKEN_TEST.of([cell], error=error))
        for remark in stored["notes"] + stored.get("concerns", []):
            report.findings.append(Why.STORED_REMARK.of(remark=remark))
        return report


def other_attempts(assignment: Assignment, student: str) -> list[Path]:
    return sorted(assignment.earlier(student).glob("*"))


def standing(
    assignment: Assignment, gradebook: AssignmentGradebook, student: str, marks: Marks | None
) -> tuple[Standing, Report]:
    """What a student's stored grade is worth, and its report. `marks` is what `gradebook` has."""
    if student.encode(errors="replace").decode() != student:
        raise NotGraded(Why.FOLDER_NAME.of())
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
    if report.is_graded:  # so there must be scores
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
    attempts = {folder.name for folder in other_attempts(assignment, student)}
    if report.is_graded and attempts != report.attempts.keys():
        return Standing.OTHER_ATTEMPTS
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
        if isinstance(cell["source"], list):  # as Jupyter saves it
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
