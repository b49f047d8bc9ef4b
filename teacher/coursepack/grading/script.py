"""Divides a master's code between the judge and the student's process, once for a whole class."""

import marshal
import warnings
from dataclasses import dataclass

from nbformat import NotebookNode

from ..code import Code
from ..code.dependencies import needed
from ..code.kit_use import kit_names, makes_check
from ..master.cells import (
    Exercise,
    answer_names,
    exercises,
    grade_id,
    is_illustration,
    is_solution,
    is_supplied,
    is_test,
)
from .sandbox.inside.notebook_code import compiled_cell
from .sandbox.inside.orders import Part
from .sandbox.inside.protocol import TEST_FILE


@dataclass(eq=False)
class Script:
    master: NotebookNode
    exercises: list[Exercise]
    parts: list[Part]  # for the judge: the checks, and the cells that they use
    plain_tests: dict[str, bytes]  # compiled for the student's process, by grade_id

    @classmethod
    def of(cls, master: NotebookNode, tries_stand_ins: bool = False) -> "Script":
        cells = [cell for cell in master.cells if cell.cell_type == "code"]
        cells = [cell for cell in cells if not is_solution(cell) and not is_illustration(cell)]
        sources = [cell.source for cell in cells]
        names = kit_names(sources) - answer_names(master)
        tests = {grade_id(cell): cell.source for cell in cells if is_test(cell)}
        checks = {name: source for name, source in tests.items() if makes_check(source, names)}
        parts = []
        used = _used_by(list(checks.values()), sources)
        for cell in cells:
            code = Code.of(cell.source)
            if grade_id(cell) in checks:
                python = cell.source if code.error else code.python
                parts.append(Part(grade_id(cell), python, tries_stand_ins=tries_stand_ins))
            elif is_supplied(cell) or code.binds & used:
                parts.append(Part("", code.python, is_shared=not is_test(cell)))
        plain_tests = {
            name: _compiled(source, list(checks.values()), names)
            for name, source in tests.items()
            if name not in checks
        }
        return cls(master, exercises(master), parts, plain_tests)


def _used_by(checks: list[str], sources: list[str]) -> set[str]:
    """The names that the checks need from other cells."""
    names = {name for code in map(Code.of, checks) for name in code.uses - code.binds}
    return names.union(*(statement.sets for statement in needed(names, sources)))


def _compiled(source: str, checks: list[str], of_checks: frozenset[str]) -> bytes:
    """A plain test, after the definitions that it borrows from the checks."""
    code = Code.of(source)
    borrowed = needed(code.uses - code.binds, checks, not_into=of_checks)
    lent = Code.of("\n".join(statement.text for statement in borrowed))
    with warnings.catch_warnings(action="ignore"):
        codes = compiled_cell(lent.statements, TEST_FILE) + compiled_cell(
            code.statements, TEST_FILE
        )
    return marshal.dumps(codes)
