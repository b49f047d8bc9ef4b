"""A student's own code as one numbered listing."""

import ast
import itertools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field

from nbformat import NotebookNode

from puzzlekit.syntax import first_line

from ..code import Code
from ..code.dependencies import needed
from ..master.assignment import Assignment
from ..master.cells import is_solution
from ..submission.parsing import Submission
from ..submission.rebuild import rebuild


@dataclass(frozen=True, order=True)
class Block:
    """A function or a method of the student's, or else a cell: what a sheet shows as a whole."""

    lines: tuple[int, int]  # the first and the last, in the listing
    nodes: tuple[ast.stmt, ...] = field(compare=False)  # with the listing's line numbers


class Listing:
    def __init__(self, assignment: Assignment, submission: Submission) -> None:
        self.lines: list[str] = []
        self.blocks: list[Block] = []  # of the answers and their helpers, without try-outs
        rebuilt = rebuild(assignment.master, submission)
        cells = [rebuilt.notebook.cells[index] for index in sorted(rebuilt.own)]
        handed_out = {cell.source for cell in assignment.handout.cells}
        handed_out |= {assignment.as_read(source, submission.language) for source in handed_out}
        cells = [cell for cell in cells if cell.source not in handed_out]
        sound_code = [Code.of(cell.source).python for cell in cells]
        self.statements = list(dict.fromkeys(needed(assignment.skeletons, sound_code)))
        self._names = {name for statement in self.statements for name in statement.sets}
        for cell in cells:
            self._add(cell)

    def _add(self, cell: NotebookNode) -> None:
        code = Code.of(cell.source)
        if not code.statements and not code.error:
            return
        if self.lines:
            self.lines.append("")
        above = len(self.lines)
        shown = cell.source if code.error else code.python
        self.lines += shown.rstrip().split("\n")
        if not self._names.isdisjoint(code.binds) or is_solution(cell) or not self._names:
            with warnings.catch_warnings(action="ignore"):  # such as a student's "\d"
                tree = ast.parse("\n" * above + code.python)
            self.blocks += _blocks(tree.body)

    def as_script(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)


def _blocks(statements: list[ast.stmt]) -> Iterator[Block]:
    """A block for each function or method, and one for each stretch of other statements."""
    for is_definition, group in itertools.groupby(statements, key=_is_definition):
        if not is_definition:
            yield _block(*group)
            continue
        for node in group:
            yield from _blocks(node.body) if isinstance(node, ast.ClassDef) else [_block(node)]


def _is_definition(node: ast.stmt) -> bool:
    return isinstance(node, ast.FunctionDef | ast.ClassDef)


def _block(*nodes: ast.stmt) -> Block:
    return Block((first_line(nodes[0]), nodes[-1].end_lineno or 0), nodes)
