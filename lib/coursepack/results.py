"""What grading found, per student: the gradebook's points and the report beside the notebook."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from nbformat import NotebookNode, from_dict

from puzzlekit.outcome import MIME_TYPE, Outcome

from . import master
from .course import Course, write_whole
from .gradebook import Ledger, Marks
from .repair import handin


@dataclass
class Report:
    """Written last, so a report with both digests means that the student's grading is complete."""

    hand_in: str = ""
    grader: str = ""
    reason: str = ""  # why it is not graded
    notes: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    version: int = 1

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


@dataclass(frozen=True)
class Result:
    student: str
    points: float | None  # None is "not graded"; with manual scores and any late penalty
    max_points: float
    reason: str = ""
    notes: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    marks: Marks = field(default_factory=Marks)


def grader_digest(course: Course, assignment: str, ledger: Ledger) -> str:
    """Changes with anything but the hand-in that could change a grade."""
    cells = master.for_grading(course, assignment).cells
    total = hashlib.sha256(repr([(cell.source, cell.metadata) for cell in cells]).encode())
    total.update(repr((ledger.duedate, course.config.get("LateSubmissionPlugin") or "")).encode())
    for content in master.companions(course, assignment).values():
        total.update(content)
    for module in sorted(Path(__file__).parent.glob("[re]*/*.py")):
        total.update(module.read_bytes())
    return total.hexdigest()


def results(course: Course, assignment: str, students: list[str] | None = None) -> list[Result]:
    course.require(assignment)
    with course.gradebook() as book:
        ledger = Ledger(course, book, assignment)
        marks = ledger.marks()
    grader = grader_digest(course, assignment, ledger)
    found = []
    for student in course.students(assignment) if students is None else students:
        report = Report.load(course.autograded(student, assignment))
        if report and report.hand_in != handin.digest(course.submitted(student, assignment)):
            report = Report(reason=f"changed or interrupted; run `coursepack grade {assignment}`")
        elif report and report.grader != grader:
            report.concerns.append(f"the tests have changed; run `coursepack grade {assignment}`")
        report = report or Report()  # plain nbgrader writes none
        if report.reason or student not in marks:
            reason = report.reason or f"not graded yet; run `coursepack grade {assignment}`"
            found.append(Result(student, None, ledger.max_points, reason))
            continue
        own = marks[student]
        if own.to_review:
            report.concerns.append(f"set or confirm by hand: {', '.join(sorted(own.to_review))}")
        found.append(
            Result(student, own.total, ledger.max_points, "", report.notes, report.concerns, own)
        )
    return found


def graded_cells(course: Course, assignment: str, student: str) -> list[NotebookNode]:
    path = course.autograded(student, assignment) / f"{assignment}.ipynb"
    if not path.is_file():
        return []
    cells: list[NotebookNode] = from_dict(json.loads(path.read_bytes()))["cells"]
    for cell in cells:
        cell.source = "".join(cell.source)
    return cells


def outcome_of(cell: NotebookNode) -> Outcome | None:
    data = [output.get("data", {}).get(MIME_TYPE) for output in cell.get("outputs", [])]
    return Outcome.from_data(data[-1]) if master.is_test(cell) and data and data[-1] else None


def outcomes(course: Course, assignment: str, student: str) -> dict[str, Outcome]:
    """The outcome of each test cell, by grade_id."""
    cells = graded_cells(course, assignment, student)
    return {master.grade_id(cell): found for cell in cells if (found := outcome_of(cell))}
