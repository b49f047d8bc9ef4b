"""A graded notebook in autograded/."""

import json

from nbformat import NotebookNode

from puzzlekit.outcome import MIME_TYPE, Outcome

from ..assignment import Assignment
from ..course import Course
from ..gradebook.report import AS_GRADED
from ..masters.cells import grade_id, is_test


def graded_cells(course: Course, assignment: str, student: str) -> list[NotebookNode]:
    """The cells of a student's notebook as it was run. Empty if it is not graded."""
    path = course.autograded(student, assignment) / AS_GRADED
    if not path.is_file():  # an earlier release graded it, or nbgrader did
        path = path.with_name(f"{assignment}.ipynb")
    if not path.is_file():
        return []
    cells: list[NotebookNode] = json.loads(path.read_bytes(), object_hook=NotebookNode)["cells"]
    for cell in cells:
        cell.source = "".join(cell.source)
    return cells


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
