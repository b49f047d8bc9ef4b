"""Made-up hand-ins whose right grade is known: the model, the blank handout, and a memoriser."""

import ast
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from ..assignment import Assignment
from ..code.cell import Code
from ..execution.execute import Execution
from ..masters.cells import exercises, grade_id, is_test
from ..submissions.parsing import Cell, Submission
from ..submissions.rebuild import rebuild

CONSTANTS = ["None", "True", "False", "0", "1", "''", "[]", "{}", "args[0]"]


def _trial(master: NotebookNode, cells: list[Cell]) -> Execution:
    return Execution(rebuild(master, Submission(cells)), exercises(master))


def _filled_in(assignment: Assignment, answers: NotebookNode) -> list[Cell]:
    """The master's cells, with the answer cells of `answers`."""
    return [
        Cell(
            other.source if is_solution(cell) else cell.source,
            cell.cell_type == "code",
            grade_id(cell),
            cell.get("id", ""),
        )
        for cell, other in zip(assignment.master.cells, answers.cells, strict=True)
    ]


def model_trial(assignment: Assignment) -> Execution:
    return _trial(assignment.master, _filled_in(assignment, assignment.model))


def handout_trial(assignment: Assignment) -> Execution:
    """The model under the visible checks alone, as a student has them."""
    cells = _filled_in(assignment, assignment.model)
    for cell, released in zip(cells, assignment.handout.cells, strict=True):
        if is_test(released):
            cell.source = released.source
    return _trial(assignment.handout, cells)


def blank_trial(assignment: Assignment) -> Execution:
    return _trial(assignment.master, _filled_in(assignment, assignment.master))


def memoriser_trial(assignment: Assignment, constant: str) -> Execution:
    """Knows the model's answers to the visible cases, and gives `constant` for any other."""
    answers = [c for c in assignment.model.cells if is_solution(c) and c.cell_type == "code"]
    visible = [Code.of(cell.source).python for cell in assignment.handout.cells if is_test(cell)]
    lines = [
        *(Code.of(cell.source).python for cell in answers),
        Path(__file__).with_name("memoriser.py").read_text("utf-8"),
        *(f"{name} = memorised({name}, lambda *args: {constant})" for name in subjects(assignment)),
        *(f"learn({source!r})" for source in visible),
        "LEARNING.clear()",
    ]
    return _trial(assignment.master, [Cell("\n".join(lines))])


def subjects(assignment: Assignment) -> list[str]:
    """The model's functions and methods that are there for what they return."""
    found = []
    for cell in filter(is_solution, assignment.model.cells):
        for node in Code.of(cell.source).statements if cell.cell_type == "code" else []:
            if getattr(node, "name", None) != grade_id(cell):
                continue
            if isinstance(node, ast.ClassDef):
                methods = [m for m in node.body if isinstance(m, ast.FunctionDef)]
                plain = [m for m in methods if not m.name.startswith("_") and not m.decorator_list]
                found += [f"{node.name}.{m.name}" for m in plain if _gives_a_value(m)]
            elif _gives_a_value(node):
                found.append(grade_id(cell))
    return found


def _gives_a_value(function: ast.AST) -> bool:
    values = [node.value for node in ast.walk(function) if isinstance(node, ast.Return)]
    return any(value and ast.unparse(value) != "self" for value in values)
