"""Made-up submissions whose right grade is known: the model, the blank handout, a memoriser."""

import ast
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from ..assignment import Assignment
from ..code.cell import Code
from ..execution.execute import Execution
from ..masters.cells import exercises, grade_id, is_test
from ..submissions.parsing import Cell, Submission
from ..submissions.rebuild import rebuild

# What a memoriser may return for a case that it has not seen.
CONSTANTS = ["None", "True", "False", "0", "1", "''", "[]", "{}", "args[0]"]


def _trial(master: NotebookNode, cells: list[Cell]) -> Execution:
    return Execution(rebuild(master, Submission(cells)), exercises(master))


def _filled_in(assignment: Assignment, answers: NotebookNode) -> list[Cell]:
    """The master's cells, with the answer cells of `answers`."""
    cells = []
    for original, answer in zip(assignment.master.cells, answers.cells, strict=True):
        cell = Cell(
            source=answer.source if is_solution(original) else original.source,
            is_code=original.cell_type == "code",
            grade_id=grade_id(original),
            id=original.get("id", ""),
        )
        cells.append(cell)
    return cells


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
    """A submission that knows the visible cases by heart, and returns `constant` for any other."""
    parts = [Code.of(cell.source).python for cell in _model_code_cells(assignment)]
    parts.append(Path(__file__).with_name("memoriser.py").read_text("utf-8"))
    for name in subjects(assignment):
        parts.append(f"{name} = memorised({name}, lambda *args: {constant})")
    for cell in filter(is_test, assignment.handout.cells):
        visible_test = Code.of(cell.source).python
        parts.append(f"learn({visible_test!r})")
    parts.append("LEARNING.clear()")
    return _trial(assignment.master, [Cell("\n".join(parts))])


def _model_code_cells(assignment: Assignment) -> list[NotebookNode]:
    """The answer cells with code, as the teacher solved them."""
    answer_cells = filter(is_solution, assignment.model.cells)
    return [cell for cell in answer_cells if cell.cell_type == "code"]


def subjects(assignment: Assignment) -> list[str]:
    """The model's functions and methods that are there for what they return."""
    names = []
    for cell in _model_code_cells(assignment):
        answer = grade_id(cell)
        for node in Code.of(cell.source).statements:
            if getattr(node, "name", None) != answer:
                continue
            if isinstance(node, ast.ClassDef):
                names += [f"{answer}.{method}" for method in _subject_methods(node)]
            elif _gives_a_value(node):
                names.append(answer)
    return names


def _subject_methods(answer: ast.ClassDef) -> Iterator[str]:
    """The names of the public, undecorated methods that return a value."""
    for node in answer.body:
        if not isinstance(node, ast.FunctionDef):
            continue
        if not node.name.startswith("_") and not node.decorator_list and _gives_a_value(node):
            yield node.name


def _gives_a_value(function: ast.AST) -> bool:
    """Whether a function returns anything other than `self`."""
    values = [node.value for node in ast.walk(function) if isinstance(node, ast.Return)]
    return any(value and ast.unparse(value) != "self" for value in values)
