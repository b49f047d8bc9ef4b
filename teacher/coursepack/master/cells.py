"""The kinds of cell in a master, and the exercises that they form."""

import re
from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode

_TEST_SUFFIX = re.compile(r"-(rules|test(-.*)?)$")  # as in rot-rules, rot-test or rot-test-digits
IN_QUESTION = "student-in-question"  # starts the id of what a student typed into a text of ours
PLACE = "coursepack_place"  # in a cell's metadata, its number in the notebook that it came from


@dataclass
class Exercise:
    """An answer with its tests and rules, or a task.

    Its repr is part of the stored `Assignment.digest`, so the names here must stay.
    """

    name: str
    points: dict[str, float] = field(default_factory=dict)  # by the grade_id of each graded cell


def _label(cell: NotebookNode, name: str) -> Any:
    """Asked thousands of times for each submission, so without a NotebookNode's slow attributes."""
    metadata = cell["metadata"]
    return "nbgrader" in metadata and dict.get(metadata["nbgrader"], name)


def grade_id(cell: NotebookNode) -> str:
    return str(_label(cell, "grade_id") or "")


def is_solution(cell: NotebookNode) -> bool:
    return bool(_label(cell, "solution"))


def is_grade(cell: NotebookNode) -> bool:
    return bool(_label(cell, "grade"))


def is_task(cell: NotebookNode) -> bool:
    return bool(_label(cell, "task"))


def is_locked(cell: NotebookNode) -> bool:
    return not is_solution(cell) and bool(is_grade(cell) or _label(cell, "locked"))


def cell_name(cell: NotebookNode) -> str:
    """What a message calls a cell of the master."""
    return grade_id(cell) or str(cell["metadata"].get(PLACE))


def answer_names(notebook: NotebookNode) -> set[str]:
    return {grade_id(cell) for cell in notebook.cells if is_solution(cell)}


def is_test(cell: NotebookNode) -> bool:
    return cell["cell_type"] == "code" and is_grade(cell) and not is_solution(cell)


def is_graded_manually(cell: NotebookNode) -> bool:
    return is_task(cell) or (is_solution(cell) and is_grade(cell))


def is_illustration(cell: NotebookNode) -> bool:
    """Whether a cell only shows something. It earns no points, so grading does not run it."""
    return "illustration" in cell["metadata"].get("tags", [])


def is_supplied(cell: NotebookNode) -> bool:
    """Whether a cell is read-only code that the answers and tests may use."""
    is_code = cell["cell_type"] == "code"
    return is_code and is_locked(cell) and not is_test(cell) and not is_illustration(cell)


def is_own_code(cell: NotebookNode) -> bool:
    """Whether a cell of a graded notebook contains the student's code."""
    return cell["cell_type"] == "code" and not is_locked(cell) and not is_illustration(cell)


def is_added(cell: NotebookNode) -> bool:
    """Whether a cell of a graded notebook is one that the student added, with code or text."""
    return str(cell.get("id")).startswith("student-")


def exercises(master: NotebookNode) -> list[Exercise]:
    """The exercises. A test belongs to the answer that it is named after, or else the one above."""
    so_far: list[Exercise] = []
    for cell in master.cells:
        name = grade_id(cell)
        is_test_above_all_answers = is_grade(cell) and not so_far
        if is_solution(cell) or is_task(cell) or is_test_above_all_answers:
            so_far.append(Exercise(name))
        if is_grade(cell) or is_task(cell):
            subject = _TEST_SUFFIX.sub("", name)
            namesakes = [exercise for exercise in so_far if exercise.name == subject]
            owner = namesakes[0] if namesakes else so_far[-1]
            owner.points[name] = float(cell.metadata.nbgrader.points)
    return so_far
