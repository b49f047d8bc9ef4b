"""The slips that nbgrader's Create Assignment panel invites: in a cell's type, points or ID."""

import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_task

import puzzlekit

from ..code import ANYTHING, Code
from ..master.assignment import Assignment
from ..master.cells import grade_id, is_illustration, is_test, tested_name
from ..master.kit import KIT_CLASSES, has_kit_call, kit_calls

_PANELS_OWN_ID = re.compile(r"cell-[0-9a-f]+")


def panel_slips(assignment: Assignment) -> Iterator[str]:
    """A warning for each slip. None of them stops a release, since the teacher may mean it."""
    for number, cell in enumerate(assignment.model.cells, start=1):
        if slip := _wrong_type(cell) or _no_points(cell):
            yield f"cell {grade_id(cell) or number}: {slip}"
    yield from _wrong_ids(assignment)
    yield from _missing_imports(assignment.model)
    if not assignment.points:
        yield "no cell has points; set the cells' types in Create Assignment"


def _wrong_type(cell: NotebookNode) -> str:
    if cell.cell_type != "code" or is_test(cell):
        return ""
    if any(check.points != 0 for check in kit_calls(cell.source)):
        return "its check earns nothing. Give it the type Autograder tests, and its points"
    is_unlabelled = not grade_id(cell) and not is_illustration(cell)
    if is_unlabelled and KIT_CLASSES & Code.of(cell.source).binds:
        return "make it Read-only, or the tests break if a student removes it"
    return ""


def _no_points(cell: NotebookNode) -> str:
    """The warning for a cell that still has the panel's 0 points, unless its code says 0 too."""
    is_graded = is_grade(cell) or is_task(cell)
    if not is_graded or cell.metadata.nbgrader.get("points"):
        return ""
    in_code = kit_calls(cell.source)[-1].points if is_test(cell) and has_kit_call(cell) else None
    if in_code == 0:
        return ""
    contrast = f", while its code says points={in_code:g}" if in_code else ""
    return (
        f"it has 0 points in the Create Assignment panel{contrast}. "
        "Set its points there, unless it should not count"
    )


def _wrong_ids(assignment: Assignment) -> Iterator[str]:
    for exercise in assignment.exercises:
        if not any(exercise.points.values()):
            continue
        name = tested_name(exercise, assignment.model)
        if name != exercise.name:
            yield (
                f"cell {exercise.name}: give it the ID {name}, the name that it defines. "
                "The feedback shows the ID, and grading uses it to find an answer that was moved"
            )
        elif _PANELS_OWN_ID.fullmatch(name):
            yield f"cell {name}: give it an ID that students can read, since the feedback shows it"


def _missing_imports(master: NotebookNode) -> Iterator[str]:
    """No trial notices these in a figure or an overview, since grading skips such cells."""
    codes = {}
    for number, cell in enumerate(master.cells, start=1):
        if cell.cell_type == "code":
            codes[grade_id(cell) or number] = Code.of(cell.source)
    bound = {name for code in codes.values() for name in code.binds}
    if ANYTHING in bound:
        return
    for label, code in codes.items():
        for name in sorted(code.uses.intersection(puzzlekit.__all__) - bound):
            yield f"cell {label}: it uses {name}, so import that from puzzlekit in the set-up cell"
