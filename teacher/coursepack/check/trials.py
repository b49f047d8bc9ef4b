"""Made-up submissions that try the stand-ins, and that look for weak tests."""

import ast
import copy
import re
from collections.abc import Iterator
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from ..code import Code
from ..grading.execution import Execution, with_model_answers
from ..master.assignment import Assignment
from ..master.cells import grade_id, is_test
from ..master.kit import method_calls
from ..master.optional import graded_part
from ..submission.parsing import Cell, Submission
from ..submission.rebuild import rebuild

# What a memoriser may return for a case that it has not seen.
CONSTANTS = ["None", "True", "False", "0", "1", "''", "[]", "{}", "args[0]"]
# What `test.stand_in(` becomes in the trial of the stand-ins. A class replaces the class.
IN_PLACE_OF_ANSWER = "exec('import __main__; __main__.%s = correct'"
_PLACE = r"(\1.name.split('.')[0] if isinstance(correct, type) else \1.name)"
_PUT_IN_PLACE = f"(lambda correct, fits=None: {IN_PLACE_OF_ANSWER} % {_PLACE}, locals()))("


def stand_in_trial(assignment: Assignment) -> Execution:
    """The model, except that each stand-in is tested. A function that has one is left blank."""
    master = copy.deepcopy(assignment.master)
    owners = {name: exercise.name for exercise in assignment.exercises for name in exercise.points}
    left_blank = set()
    for cell in filter(is_test, master.cells):
        # A stand-in need not keep the exercise's rules.
        cell.source = re.sub(r"\w+\.(forbid|require)_\w+\(", "(lambda *_: None)(", cell.source)
        if method_calls(cell.source, "stand_in"):
            cell.source = re.sub(r"(\w+)\.stand_in\(", _PUT_IN_PLACE, cell.source)
            left_blank.add(owners[grade_id(cell)])
    classes = {name.partition(".")[0] for name in subjects(assignment) if "." in name}
    return with_model_answers(master, assignment.model, but=left_blank - classes)


def memoriser_trial(assignment: Assignment, constant: str) -> Execution:
    """A submission that knows the visible cases by heart, and returns `constant` for any other."""
    parts = [Code.of(cell.source).python for cell in _model_code_cells(assignment)]
    parts.append(Path(__file__).with_name("memoriser.py").read_text("utf-8"))
    for name in subjects(assignment):
        parts.append(f"{name} = memorised({name}, lambda *args: {constant})")
    for cell in filter(is_test, graded_part(assignment.handout).cells):
        visible_test = Code.of(cell.source).python
        parts.append(f"learn({visible_test!r})")
    parts.append("LEARNING.clear()")
    submission = Submission([Cell("\n".join(parts))])
    return Execution(rebuild(assignment.master, submission), assignment.exercises)


def _model_code_cells(assignment: Assignment) -> list[NotebookNode]:
    """The answer cells with code, as the teacher solved them."""
    answer_cells = filter(is_solution, graded_part(assignment.model).cells)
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
