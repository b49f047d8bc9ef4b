"""Builds the notebook that is graded: the master's cells, with the student's own code put in."""

import builtins
import copy
import html
import re

from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_solution

from ..master import grade_id, is_illustration, is_test
from .code import Code
from .handin import HandIn
from .pieces import Piece, origins, own_code

_INTERNALS = re.compile(
    r"puzzlekit\.(?!figures)\w|import puzzlekit|from puzzlekit import .*(session|Blocked)"
    r"|\b(_getframe|f_back|f_globals|tb_frame|sys\.modules|ctypes|gc\.get_\w+|os\.write)\b"
    r"|\binspect\.(stack|currentframe)|\.\./.*source|gradebook|BEGIN HIDDEN"
)


def rebuild(master: NotebookNode, hand_in: HandIn) -> NotebookNode:
    """Notes each repair in `hand_in`. Only source text is taken over: no metadata, no output."""
    known = origins(master, hand_in)
    layout = _Layout(own_code(master, hand_in, known), hand_in.notes)
    layout.add_pieces_after(-1)
    for index, cell in enumerate(master.cells):
        cell = NotebookNode(cell, metadata=copy.deepcopy(cell.metadata))
        if is_solution(cell) and cell.cell_type == "code":
            layout.add_answer(cell, index)
        elif is_solution(cell):
            written = [own.source for own, origin in known.items() if origin == index]
            if written and written[-1] != cell.source:
                cell.source = f"<pre>{html.escape(written[-1])}</pre>"
            layout.add_master(cell)
        elif cell.cell_type != "code" or is_locked(cell) or is_illustration(cell):
            layout.add_master(cell)  # any other code cell is the student's to change
        layout.add_pieces_after(index)
    reached = {found[0] for piece in layout.pieces for found in _INTERNALS.finditer(piece.source)}
    if reached:
        hand_in.concerns.append(f"may reach for the grader: {', '.join(sorted(reached)[:5])}")
    return NotebookNode(master, cells=layout.cells)


class _Layout:
    """Puts the pieces in the master's order, each answer with what it needs before its tests."""

    def __init__(self, pieces: list[Piece], notes: list[str]) -> None:
        self.pieces = pieces
        self.cells: list[NotebookNode] = []
        self._notes = notes
        self._placed: list[Piece] = []
        self._supplied = set(vars(builtins))

    def add_master(self, cell: NotebookNode) -> None:
        if cell.cell_type == "code" and is_locked(cell) and not is_test(cell):
            self._supplied |= Code.of(cell.source).binds
        self.cells.append(cell)

    def add_pieces_after(self, index: int) -> None:
        self._add([piece for piece in self.pieces if piece.anchor == index])

    def add_answer(self, cell: NotebookNode, index: int) -> None:
        name = grade_id(cell)
        versions = [piece for piece in self.pieces if name in piece.code.defines]
        in_place = [piece for piece in self.pieces if piece.is_answer and piece.anchor == index]
        if not versions and not in_place:
            self.cells.append(cell)
            return
        # As in Jupyter, the last definition counts.
        final = (versions or in_place)[-1]
        if final not in in_place:
            self._notes.append(f"took {name} from cell {final.order + 1}")
        patches = [p for p in self.pieces if p.order > final.order and name in p.code.fills]
        beside = [p for p in self.pieces if p.anchor == index]
        needed = {*versions, *beside, *patches}.union(*map(self._needs, [final, *patches]))
        in_order = sorted(needed, key=lambda piece: piece.order)
        self._add([piece for piece in in_order if piece.order < final.order])
        in_force = [piece for piece in self._placed if name in piece.code.defines][-1:]
        cell.source = f"# {name} staat hierboven." if in_force == [final] else final.source
        self._placed.append(final)
        self.cells.append(cell)
        self._add(in_order)

    def _needs(self, answer: Piece) -> set[Piece]:
        """For each name that it uses: the nearest piece above that sets it, else the first below,
        and the pieces that fill it in."""
        needed: set[Piece] = set()
        queue = [answer]
        for piece in queue:
            for name in (piece.code.uses - piece.code.binds) | {"*"}:
                binders = [other for other in self.pieces if name in other.code.binds]
                above = [other for other in binders if other.order < answer.order]
                above = [other for other in above if name not in other.code.fills] or above
                for binder in above[-1:] or binders[: name not in self._supplied]:
                    later = [other for other in self.pieces if other.order > binder.order]
                    found = {binder, *(other for other in later if name in other.code.fills)}
                    queue += found - needed
                    needed |= found
        return needed

    def _add(self, pieces: list[Piece]) -> None:
        for piece in pieces:
            if piece not in self._placed:
                cell = NotebookNode(cell_type="code", id=f"student-{piece.order}")
                cell.update(metadata={}, source=piece.source, outputs=[], execution_count=None)
                self._placed.append(piece)
                self.cells.append(cell)
