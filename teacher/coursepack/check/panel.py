"""The slips that nbgrader's Create Assignment panel invites: in a cell's type, points or ID."""

from collections.abc import Iterator

from nbformat import NotebookNode

from ..code import Code
from ..code.kit_use import kit_calls
from ..master.assignment import Assignment
from ..master.cells import cell_name, grade_id, is_grade, is_task, is_test


def panel_slips(assignment: Assignment) -> Iterator[str]:
    """A warning for each slip. None of them stops a release, since the teacher may mean it."""
    scored = [exercise.name for exercise in assignment.exercises if any(exercise.points.values())]
    for cell in assignment.model.cells:
        if slip := _slip(cell, scored):
            yield f"cell {cell_name(cell)}: {slip}"
    if not assignment.points:
        yield "no cell has points; set the cells' types in Create Assignment"


def _slip(cell: NotebookNode, scored: list[str]) -> str:
    source = cell.source if cell.cell_type == "code" else ""
    in_code = [check.points for check in kit_calls(source)]
    defined = Code.of(source).defines
    if not is_test(cell) and any(points != 0 for points in in_code):
        return "its check earns nothing. Give it the type Autograded tests, and its points"
    is_graded = is_grade(cell) or is_task(cell)
    if is_graded and not cell.metadata.nbgrader.get("points") and in_code[-1:] != [0]:
        return (
            "it has 0 points in the Create Assignment panel. Set them, unless it should not count"
        )
    if grade_id(cell) in scored and defined and grade_id(cell) not in Code.of(source).binds:
        return (
            f"give it the ID {' or '.join(sorted(defined))}, the name that it defines. "
            "The feedback shows the ID, and grading uses it to find an answer that was moved"
        )
    return ""
