"""The test cells as students have them. Every question starts from one of their cases."""

import ast
from dataclasses import dataclass

from ..assignment import Assignment
from ..code.cell import Code
from ..masters.cells import grade_id, is_test, tested_name
from ..masters.check_cells import checks_in, is_check
from ..masters.further import graded_part


@dataclass(frozen=True)
class VisibleTest:
    """A test cell without its hidden cases."""

    name: str
    exercise: str
    source: str = ""  # if it uses puzzlekit
    plain_cases: tuple[str, ...] = ()  # if it has plain asserts


def visible_tests(assignment: Assignment) -> list[VisibleTest]:
    """The handout's test cells, except those that check only rules."""
    owners: dict[str, str] = {}
    for exercise in assignment.exercises:
        owners |= dict.fromkeys(exercise.points, tested_name(exercise, assignment.model))
    tests = []
    for cell in filter(is_test, graded_part(assignment.handout).cells):
        name = grade_id(cell)
        code = Code.of(cell.source)
        if not is_check(cell):
            tests.append(VisibleTest(name, owners[name], plain_cases=_plain_cases(code)))
        elif not all(check.is_rules for check in checks_in(cell.source)):
            tests.append(VisibleTest(name, owners[name], source=code.python))
    return tests


def _plain_cases(code: Code) -> tuple[str, ...]:
    """What each of a cell's asserts calls, after the lines above it."""
    cases = []
    set_up: list[str] = []
    for node in code.statements:
        tested = _tested_by(node)
        if tested:
            cases.append("\n".join([*set_up, ast.unparse(tested)]))
        elif isinstance(node, ast.Assign | ast.Expr):
            set_up.append(ast.unparse(node))
    return tuple(cases)


def _tested_by(node: ast.stmt) -> ast.expr | None:
    """The `f(1)` of `assert f(1) == 2`, `assert f(1)` or `assert_equal(f(1), 2)`."""
    match node:
        case ast.Assert(test=ast.Compare(left=tested)) | ast.Assert(test=tested):
            return tested
        case ast.Expr(ast.Call(ast.Name(name), [tested, *_])) if name.startswith("assert"):
            return tested
    return None
