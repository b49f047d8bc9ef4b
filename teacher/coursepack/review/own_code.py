"""A student's own code as one numbered listing, and the part of it that an exercise needs."""

import ast
import re
from dataclasses import dataclass, replace

from puzzlekit.syntax import first_line

from ..assignment import Assignment
from ..code import statements as top_level
from ..code.cell import Code
from ..masters.cells import grade_id, is_supplied, is_test
from ..submissions.parsing import Submission
from ..submissions.rebuild import rebuild

SUPPLIED_LINE = 1_000_000  # supplied code is numbered from here, and printed without numbers
_INDENTED_COMMENT = re.compile(r"\s+#")


@dataclass(frozen=True)
class Printed(top_level.Statement):
    """At the top level of a cell, with the comments around it."""

    cell: int
    line: int

    @property
    def code(self) -> Code:
        return Code.of(self.text)

    @property
    def is_own(self) -> bool:
        return self.line < SUPPLIED_LINE


class OwnCode:
    def __init__(self, assignment: Assignment, submission: Submission) -> None:
        self.lines: list[str] = []
        self.statements: list[Printed] = []
        self.broken: set[str] = set()  # what a cell with a syntax error was meant to define
        self.tests: dict[str, int] = {}  # the place of each test cell
        self.sources = [cell.source for cell in submission.cells]
        rebuilt, supplied_line = rebuild(assignment.master, submission), SUPPLIED_LINE
        for index, cell in enumerate(rebuilt.notebook.cells):
            if is_test(cell):
                self.tests[grade_id(cell)] = index
            elif is_supplied(cell):
                code = Code.of(cell.source)
                self._add(code, index, supplied_line)
                supplied_line += code.python.count("\n") + 1
            elif index in rebuilt.own and cell.source != assignment.skeletons.get(grade_id(cell)):
                self._add_own(cell.source, index)

    def _add_own(self, source: str, cell: int) -> None:
        code = Code.of(source)
        if not code.statements and not code.error:
            return
        if self.lines:
            self.lines.append("")
        self._add(code, cell, len(self.lines) + 1)
        if code.error:
            self.broken |= code.started - code.defines
        self.lines += (source if code.error else code.python).rstrip().split("\n")

    def _add(self, code: Code, cell: int, offset: int) -> None:
        lines, start = code.python.split("\n"), 0
        for node in code.statements:
            stop = node.end_lineno or node.lineno
            if stop <= start:  # `a; b` went with a
                continue
            while stop < len(lines) and _INDENTED_COMMENT.match(lines[stop]):
                stop += 1
            while start < first_line(node) - 1 and not lines[start].strip():
                start += 1
            text = "\n".join(lines[start:stop])
            own = Code.of(text)
            sets = own.binds | own.fills
            self.statements.append(Printed(text, sets, own.uses, cell, offset + start))
            start = stop

    def needed(self, name: str, test: str = "") -> list[Printed]:
        """What `name` is made of when its test runs, or else at the end of the notebook."""
        above = [s for s in self.statements if s.cell < self.tests.get(test, 0)]
        written = {own for s in self.statements for own in s.code.binds}
        found = top_level.needed([name], _in_effect(above))
        wanted = {name, *(used for s in found for used in s.code.uses)} & written
        is_complete = wanted <= {own for s in found for own in s.code.binds}
        return found if is_complete else top_level.needed([name], _in_effect(self.statements))


def _in_effect(statements: list[Printed]) -> list[Printed]:
    """The statements, each setting only the names on which it still has an effect at the end."""
    names = {name for statement in statements for name in statement.sets}
    makers = {name: _makers(name, statements) for name in names}
    narrowed = []
    for statement in statements:
        lasting = frozenset(name for name in statement.sets if statement in makers[name])
        narrowed.append(replace(statement, sets=lasting))
    return narrowed


def _makers(name: str, statements: list[Printed]) -> list[Printed]:
    """The last definition of a name, and what changes it after that."""
    found: list[Printed] = []
    for statement in statements:
        if name not in statement.sets:
            continue
        code = statement.code
        if name in code.started:
            found = [statement]
        elif name in code.defines and found:
            continue  # a skeleton never replaces an answer
        elif not _tries_out(name, code):
            found.append(statement)
    return found


def _tries_out(name: str, code: Code) -> bool:
    """As in `symbolen = symbolen(...)`, which does not undo the answer in grading either."""
    match code.statements:
        case [ast.Assign(value=ast.Call(func=ast.Name(id=called)))]:
            return called == name
    return False
