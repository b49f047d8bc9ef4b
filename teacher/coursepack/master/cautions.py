"""The warnings about a master that are given at each release and grading."""

import re
from collections.abc import Iterator

from nbgrader.utils import is_solution

from ..code import Code
from ..course.errors import CourseError
from ..course.files import files_in, is_notebook
from ..course.messages import listed
from .assignment import Assignment
from .cells import grade_id, is_test


def cautions(assignment: Assignment) -> Iterator[str]:
    """Raises CourseError for a master with the helpers that release 1.3.0 removed."""
    code = "\n".join(cell.source for cell in assignment.master.cells if is_test(cell))
    if re.search(r"\b(test\.support|test\.blame|Test\.failed)\(", code):
        raise CourseError(
            f"The master of {assignment.name} uses `support`, `blame` or `failed`, which gave "
            "wrong grades and are gone. Take the step under 1.3.0 in the package's CHANGELOG.md."
        )
    yield from _extra_notebooks(assignment)
    yield from _untested_answers_in_use(assignment)


def _extra_notebooks(assignment: Assignment) -> Iterator[str]:
    source = assignment.course.source(assignment.name)
    for name, path in files_in(source).items():
        if is_notebook(name) and name != f"{assignment.name}.ipynb":
            yield f"{path} is not handed out or graded: an assignment is one notebook."


def _untested_answers_in_use(assignment: Assignment) -> Iterator[str]:
    """A warning for each answer without tests that the model of a tested answer uses."""
    answer_cells = filter(is_solution, assignment.model.cells)
    uses = {grade_id(cell): Code.of(cell.source).uses for cell in answer_cells}
    tested = [exercise.name for exercise in assignment.exercises if exercise.points]
    untested = [exercise.name for exercise in assignment.exercises if not exercise.points]
    for name in untested:
        users = [other for other in tested if name in uses.get(other, ())]
        if users:
            yield (
                f"{name} has no tests, so a mistake in it costs the points of {listed(users)}. "
                "To drop it without costing anyone points, "
                "keep its test cells and give them 0 points."
            )
