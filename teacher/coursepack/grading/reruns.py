"""Tells from the code which exercises may earn more when the notebook runs in another way."""

import ast
import builtins
import functools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from puzzlekit.syntax import filled

from ..code import ANYTHING, Code
from ..code.dependencies import Statement, needed, statements_in

_FIXED = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


@dataclass(frozen=True)
class Cell:
    """The student's code or the supplied code in one cell, and how it ran as written."""

    source: str
    place: int
    is_ordinary: bool  # whether each way of running has it
    failed: set[int]  # the numbers of its statements that did


def must_agree(names: set[str], first_test: int, cells: list[Cell]) -> bool:
    """Whether these names mean the same in every run, by the time of the test at that place.

    They do if all that they need is defined once, above the test, and nothing changes it.
    """
    parts = needed(names, [piece for cell in cells for piece in _pieces(cell.source)])
    times_set = Counter(name for part in parts for name in part.sets)
    if any(count > 1 for count in times_set.values()) or ANYTHING in times_set:
        return False
    if not times_set.keys().isdisjoint(vars(builtins)):
        return False
    variables: set[str] = set()  # whose content a try-out can change
    others: set[str] = set()  # the names that any other code at the top level has in its hands
    for cell in cells:
        code = Code.of(cell.source)
        if times_set.keys() & _changed_by_functions(cell.source):
            return False
        if code.error and any(part in parts for part in statements_in(cell.source)):
            return False
        for number, (node, part) in enumerate(_statements(cell.source)):
            if part not in parts:
                others |= set() if isinstance(node, _FIXED) else part.uses
            elif cell.place > first_test or not cell.is_ordinary or number in cell.failed:
                return False
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                variables |= set() if isinstance(node.value, ast.Constant) else part.sets
            elif not isinstance(node, _FIXED):
                return False
    return variables.isdisjoint(others)


def _pieces(source: str) -> list[str]:
    """The cell, cut up if it has a try-out, whose variable would pass for a function's own."""
    code = Code.of(source)
    if code.error or all(isinstance(node, _FIXED) for node in code.statements):
        return [source]
    return [statement.text for statement in statements_in(source)]


def _statements(source: str) -> Iterator[tuple[ast.stmt, Statement]]:
    code = Code.of(source)
    pieces = _pieces(source)
    parts = statements_in(code.python) if pieces == [source] else map(_first, pieces)
    return zip(code.statements, parts, strict=True)


def _first(piece: str) -> Statement:
    return statements_in(piece)[0]


def keeps_state(source: str) -> bool:
    """Whether one call of this cell's functions may change what the next call gives."""
    functions = [node for node in Code.of(source).statements if isinstance(node, ast.FunctionDef)]
    defaults = [value for function in functions for value in function.args.defaults]
    is_constant = [isinstance(value, ast.Constant) for value in defaults]
    return not all(is_constant) or bool(_changed_by_functions(source))


@functools.lru_cache(maxsize=256)
def _changed_by_functions(source: str) -> set[str]:
    """The global names that this cell's functions may give another value or content."""
    code = Code.of(source)
    changed: set[str] = set()
    for definition in code.statements:
        for statement in getattr(definition, "body", []):
            for inner in statement.body if isinstance(statement, ast.FunctionDef) else [statement]:
                changed |= code.uses.intersection(filled(inner))
    if "global" in code.python:
        nodes = [node for statement in code.statements for node in ast.walk(statement)]
        changed.update(*(node.names for node in nodes if isinstance(node, ast.Global)))
    return changed
