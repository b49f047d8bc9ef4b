"""A student's own code as one numbered listing, and the part of it that an exercise needs."""

import ast
import builtins
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from puzzlekit.syntax import first_line

from ..assignment import Assignment
from ..code import statements as top_level
from ..code.cell import Code
from ..masters.cells import grade_id, is_supplied, is_test
from ..submissions.further import without_further
from ..submissions.parsing import Submission
from ..submissions.rebuild import rebuild
from .inside.program import word

SUPPLIED_LINE = 1_000_000  # supplied code is numbered from here, and printed without numbers
_INDENTED_COMMENT = re.compile(r"\s+#")


@dataclass(frozen=True)
class Printed(top_level.Statement):
    """A top-level statement as the sheet prints it, with the comments around it."""

    cell: int
    line: int  # the number of its first line in the listing

    @property
    def code(self) -> Code:
        return Code.of(self.text)

    @property
    def is_own(self) -> bool:
        return self.line < SUPPLIED_LINE


class OwnCode:
    def __init__(self, assignment: Assignment, submission: Submission) -> None:
        self.lines: list[str] = []  # of the listing
        self.statements: list[Printed] = []  # the supplied ones too
        self.broken: set[str] = set()  # what a cell with a syntax error was meant to define
        self._tests: dict[str, int] = {}  # the place of each test cell
        self.sources = [cell.source for cell in submission.cells]
        rebuilt = rebuild(assignment.master, without_further(submission, assignment.handout))
        supplied_line = SUPPLIED_LINE
        for index, cell in enumerate(rebuilt.notebook.cells):
            if is_test(cell):
                self._tests[grade_id(cell)] = index
            elif is_supplied(cell):
                code = Code.of(cell.source)
                self.statements += _printed(code, index, supplied_line)
                supplied_line += code.python.count("\n") + 1
            elif index in rebuilt.own and cell.source != assignment.skeletons.get(grade_id(cell)):
                self._add_own(cell.source, index)

    def _add_own(self, source: str, cell: int) -> None:
        code = Code.of(source)
        if not code.statements and not code.error:
            return
        if self.lines:
            self.lines.append("")
        self.statements += _printed(code, cell, len(self.lines) + 1)
        if code.error:
            self.broken |= code.started - code.defines
        shown = source if code.error else code.python
        self.lines += shown.rstrip().split("\n")

    def as_script(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def needed(self, name: str, test: str) -> list[Printed]:
        """What `name` is made of when its test runs, or else at the end of the notebook."""
        test_cell = self._tests.get(test, 0)
        above = [statement for statement in self.statements if statement.cell < test_cell]
        parts = top_level.needed([name], _in_effect(above))
        uses = {used for statement in parts for used in statement.code.uses}
        missing = {name, *uses.difference(vars(builtins))} - _bound_by(parts)
        if missing & _bound_by(self.statements):  # it stands below the test
            return top_level.needed([name], _in_effect(self.statements))
        return parts


def narrowed(statements: list[Printed], names: set[str]) -> list[Printed]:
    """Only what these functions, classes and methods are made of: a class loses its others."""
    parts = [part for statement in statements for part in _parts(statement)]
    return [part for part in top_level.needed(names, parts) if part.text]


def _parts(statement: Printed) -> Iterator[Printed]:
    """A class as its first line and each statement in it. Any other statement is one part."""
    node = statement.code.statements[0]
    if not isinstance(node, ast.ClassDef):
        yield replace(statement, uses=_words(*statement.code.statements))
        return
    lines = statement.text.split("\n")
    cuts = [first_line(node.body[0]) - 1, *(part.end_lineno or 0 for part in node.body)]
    head = _words(*node.decorator_list, *node.bases, *node.keywords)
    yield replace(statement, text="\n".join(lines[: cuts[0]]), uses=head)
    for part, (start, stop) in zip(node.body, itertools.pairwise(cuts), strict=True):
        sets = statement.sets
        if isinstance(part, ast.FunctionDef) and part.name != "__init__":
            sets = frozenset([part.name])
        text = "\n".join(lines[start:stop])
        uses = _words(part) | statement.sets
        yield Printed(text, sets, uses, statement.cell, line=statement.line + start)


def _words(*nodes: ast.AST) -> frozenset[str]:
    return frozenset(word(part) for node in nodes for part in ast.walk(node))


def _printed(code: Code, cell: int, first_number: int) -> Iterator[Printed]:
    """A cell's statements, each with the comments above it and the indented ones below it."""
    lines = code.python.split("\n")
    start = 0
    for node in code.statements:
        stop = node.end_lineno or node.lineno
        if stop <= start:  # `a; b` went with a
            continue
        while stop < len(lines) and _INDENTED_COMMENT.match(lines[stop]):
            stop += 1
        while start < first_line(node) - 1 and not lines[start].strip():
            start += 1
        text = "\n".join(lines[start:stop])
        part = Code.of(text)
        yield Printed(
            text, sets=part.binds | part.fills, uses=part.uses, cell=cell, line=first_number + start
        )
        start = stop


def _bound_by(statements: list[Printed]) -> set[str]:
    return {name for statement in statements for name in statement.code.binds}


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
    makers: list[Printed] = []
    for statement in statements:
        if name not in statement.sets:
            continue
        code = statement.code
        if name in code.started:
            makers = [statement]
        elif name in code.defines and makers:
            continue  # a skeleton never replaces an answer
        elif not _tries_out(name, code):
            makers.append(statement)
    return makers


def _tries_out(name: str, code: Code) -> bool:
    """Whether this is like `symbolen = symbolen(...)`, which undoes no answer in grading either."""
    match code.statements:
        case [ast.Assign(value=ast.Call(func=ast.Name(id=called)))]:
            return called == name
    return False
