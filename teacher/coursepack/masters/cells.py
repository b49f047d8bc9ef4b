"""The kinds of cell in a master, and the exercises that they form."""

import re
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution, is_task


@dataclass
class Exercise:
    """An answer with its tests and rules, or a task."""

    name: str
    points: dict[str, float] = field(default_factory=dict)  # by the grade_id of each graded cell


def grade_id(cell: NotebookNode) -> str:
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id", ""))


def answer_names(notebook: NotebookNode) -> set[str]:
    return {grade_id(cell) for cell in notebook.cells if is_solution(cell)}


def is_test(cell: NotebookNode) -> bool:
    return cell["cell_type"] == "code" and is_grade(cell) and not is_solution(cell)


def is_illustration(cell: NotebookNode) -> bool:
    """Whether a cell only shows something. It earns no points, so grading does not run it."""
    return "illustration" in cell["metadata"].get("tags", [])


def is_supplied(cell: NotebookNode) -> bool:
    is_code = cell["cell_type"] == "code"
    return is_code and is_locked(cell) and not is_test(cell) and not is_illustration(cell)


def is_own_code(cell: NotebookNode) -> bool:
    """Whether a cell of a graded notebook holds the student's code."""
    return cell["cell_type"] == "code" and not is_locked(cell) and not is_illustration(cell)


def exercises(master: NotebookNode) -> list[Exercise]:
    """A test belongs to the answer that it is named after, or else to the one above it."""
    found: list[Exercise] = []
    for cell in master.cells:
        name = grade_id(cell)
        if is_solution(cell) or is_task(cell) or (is_grade(cell) and not found):
            found.append(Exercise(name))
        if is_grade(cell) or is_task(cell):
            subject = re.sub(r"-(rules|test(-.*)?)$", "", name)
            owner = next((one for one in found if one.name == subject), found[-1])
            owner.points[name] = float(cell.metadata.nbgrader.points)
    return found
