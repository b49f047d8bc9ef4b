"""The kinds of cell in a master, and the exercises that they form."""

import ast
import re
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution, is_task

from ..code import Code

_TEST_SUFFIX = re.compile(r"-(rules|test(-.*)?)$")  # as in rot-rules, rot-test or rot-test-digits


@dataclass
class Exercise:
    """An answer with its tests and rules, or a task.

    Its repr is part of the stored `Assignment.digest`, so the names here must stay.
    """

    name: str
    points: dict[str, float] = field(default_factory=dict)  # by the grade_id of each graded cell


def grade_id(cell: NotebookNode) -> str:
    return str(cell["metadata"].get("nbgrader", {}).get("grade_id", ""))


def answer_names(notebook: NotebookNode) -> set[str]:
    return {grade_id(cell) for cell in notebook.cells if is_solution(cell)}


def is_test(cell: NotebookNode) -> bool:
    return cell["cell_type"] == "code" and is_grade(cell) and not is_solution(cell)


def is_graded_manually(cell: NotebookNode) -> bool:
    return bool(is_task(cell) or (is_solution(cell) and is_grade(cell)))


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


def tested_name(exercise: Exercise, model: NotebookNode) -> str:
    """The name that an exercise's tests are about. It should be the grade_id, but may differ."""
    sources = {grade_id(cell): cell.source for cell in model.cells if cell.cell_type == "code"}
    answer = Code.of(sources.get(exercise.name, ""))
    if exercise.name in answer.binds:
        return exercise.name
    tests = [sources.get(name, "") for name in exercise.points if name != exercise.name]
    given = answer.defines or _variables(answer)
    mentioned = [word for word in re.findall(r"\w+", " ".join(tests)) if word in given]
    return mentioned[0] if mentioned else exercise.name


def _variables(code: Code) -> set[str]:
    assignments = [node for node in code.statements if isinstance(node, ast.Assign)]
    return {name for node in assignments for name in Code.of(ast.unparse(node)).binds}
