"""A graded notebook in autograded/."""

import json
from pathlib import Path

from nbformat import NotebookNode

from puzzlekit.outcome import MIME_TYPE, Outcome

from ..course import Course
from ..master.assignment import Assignment
from ..master.cells import grade_id, is_test
from .report import AS_GRADED, Report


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
