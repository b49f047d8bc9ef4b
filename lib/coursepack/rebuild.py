"""Builds the notebook that is graded: the master's cells, with the student's own code put in."""

import ast
import builtins
import copy
import functools
import html
import re
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_solution

from puzzlekit.syntax import first_line

from .code import Code
from .handin import Cell, HandIn
from .master import grade_id, is_illustration, is_test

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_INTERNALS = re.compile(
    r"puzzlekit\.(?!figures)\w|import puzzlekit|from puzzlekit import .*session|BEGIN HIDDEN"
    r"|\b(_getframe|f_back|f_globals|tb_frame|sys\.modules|ctypes|gc\.get_\w+|os\.write)\b"
    r"|\binspect\.(stack|currentframe)|\.\./.*source|gradebook"
)


@dataclass(eq=False)
class Piece:
    """A cell of the student's own code."""

    source: str
    order: int  # its place in the hand-in
    anchor: int  # the master cell that it is, or that it follows
    is_answer: bool = False

    @property
    def code(self) -> Code:
        return Code.of(self.source)


def answer_names(master: NotebookNode) -> set[str]:
    return {grade_id(cell) for cell in master.cells if is_solution(cell)}


def rebuild(master: NotebookNode, hand_in: HandIn) -> NotebookNode:
    """Notes each repair in `hand_in`. Only source text is taken over: no metadata, no output."""
    origins = _origins(master, hand_in)
    layout = _Layout(_pieces(master, hand_in, origins), hand_in.notes)
    layout.add_pieces_after(-1)
    for index, cell in enumerate(master.cells):
        cell = NotebookNode(cell, metadata=copy.deepcopy(cell.metadata))
        if is_solution(cell) and cell.cell_type == "code":
            layout.add_answer(cell, index)
        elif is_solution(cell):
            written = [own.source for own, origin in origins.items() if origin == index]
            if written and written[-1] != cell.source:
                cell.source = f"<pre>{html.escape(written[-1])}</pre>"
            layout.cells.append(cell)
        else:
            layout.add_master(cell)
        layout.add_pieces_after(index)
    reached = {found[0] for piece in layout.pieces for found in _INTERNALS.finditer(piece.source)}
    if reached:
        hand_in.concerns.append(f"may reach for the grader: {', '.join(sorted(reached)[:5])}")
    return NotebookNode(master, cells=layout.cells)


def _origins(master: NotebookNode, hand_in: HandIn) -> dict[Cell, int | None]:
    """Which master cell each cell started as, by its label, its id or its text."""
    known: dict[str, int] = {}
    for index, cell in enumerate(master.cells):
        opening = cell.source.partition("\n")[0] if is_test(cell) else cell.source
        known |= {f"label {grade_id(cell)}": index, f"id {cell.get('id', '')}": index}
        known.setdefault(f"text {opening.strip()}", index)
    for blank in ("label ", "id ", "text "):
        known.pop(blank, None)
    origins = {}
    for own in hand_in.cells:
        text = own.source.strip()
        opening = text.partition("\n")[0] if text.endswith(".score()") else text
        keys = (f"label {own.grade_id}", f"id {own.id}", f"text {opening}")
        origins[own] = next((known[key] for key in keys if key in known), None)

    labels = [own.grade_id for own in hand_in.cells]
    if not any(labels):
        hand_in.notes.append("all cell metadata was missing")
    for label in filter(None, map(grade_id, master.cells)):
        if any(labels) and (count := labels.count(label)) != 1:
            hand_in.notes.append(f"cell {label} was {'duplicated' if count else 'missing'}")
    return origins


def _pieces(master: NotebookNode, hand_in: HandIn, origins: dict[Cell, int | None]) -> list[Piece]:
    started = {name for own in hand_in.cells if own.is_code for name in Code.of(own.source).started}
    slots = {grade_id(cell): i for i, cell in enumerate(master.cells) if is_solution(cell)}
    pieces, anchor = [], -1
    for order, (own, origin) in enumerate(origins.items()):
        source = own.source
        cell = None if origin is None else master.cells[origin]
        anchor = anchor if origin is None else origin
        if own.is_ours:
            continue
        if cell and cell.cell_type != "code" and (is_solution(cell) or source == cell.source):
            continue
        if not own.is_code:
            source = re.sub(r"^```\w*\s*$", "", source, flags=re.M)
            if Code.of(source).error or not (lost := Code.of(source).started - started):
                continue
            hand_in.notes.append(f"ran the text cell with {', '.join(sorted(lost))} as code")
        elif cell and (is_locked(cell) or is_illustration(cell)):
            source = _additions(source, cell)
            if is_locked(cell) and _outline(own.source) - _outline(cell.source):
                hand_in.notes.append(f"restored cell {grade_id(cell)}")
        elif cell and source == cell.source and not is_solution(cell):
            continue
        if source.strip():
            is_answer = bool(cell and is_solution(cell))
            if origin is None and len(names := Code.of(source).defines & slots.keys()) == 1:
                # Without labels, an answer is the best sign of where we are.
                slot = slots[next(iter(names))]
                anchor = max(anchor, slot) if slot not in origins.values() else anchor
            pieces.append(Piece(source, order, anchor, is_answer))
    return pieces


def _additions(source: str, cell: NotebookNode) -> str:
    """The student's own statements in one of our cells."""
    ours = _outline(cell.source)
    if _outline(source) <= ours:
        return ""
    code = Code.of(source)
    only_definitions = is_test(cell) or is_illustration(cell)
    lines = code.python.split("\n")
    kept = [
        "\n".join(lines[first_line(node) - 1 : node.end_lineno])
        for node in code.statements
        if (isinstance(node, _DEFINITIONS) or not only_definitions) and ast.dump(node) not in ours
    ]
    return "\n".join(kept)


@functools.lru_cache(maxsize=256)
def _outline(source: str) -> set[str]:
    return {ast.dump(node) for node in Code.of(source).statements}


class _Layout:
    """Puts the pieces in the master's order, each answer with what it needs before its tests."""

    def __init__(self, pieces: list[Piece], notes: list[str]) -> None:
        self.pieces = pieces
        self.cells: list[NotebookNode] = []
        self._notes = notes
        self._placed: list[Piece] = []
        self._supplied = set(vars(builtins))
        # A skeleton never replaces an answer, wherever it stands.
        started = {name for piece in pieces for name in piece.code.started}
        self._waiting = [
            piece
            for piece in pieces
            if piece.code.started or not piece.code.defines or piece.code.defines - started
        ]

    def add_master(self, cell: NotebookNode) -> None:
        if cell.cell_type == "code" and is_locked(cell) and not is_test(cell):
            self._supplied |= Code.of(cell.source).binds
        self.cells.append(cell)

    def add_pieces_after(self, index: int) -> None:
        self._add([piece for piece in self.pieces if piece.anchor == index])

    def add_answer(self, cell: NotebookNode, index: int) -> None:
        name = grade_id(cell)
        versions = [piece for piece in self.pieces if name in piece.code.started]
        in_place = [p for p in self.pieces if p.is_answer and p.anchor == index]
        if not versions and not in_place:
            self.cells.append(cell)
            return
        # As in Jupyter, the last definition counts.
        final = (versions or in_place)[-1]
        if final not in in_place:
            self._notes.append(f"took {name} from cell {final.order + 1}")
        needed = sorted({*versions, *in_place, *self._needs(final)}, key=lambda p: p.order)
        self._add([piece for piece in needed if piece.order < final.order])
        in_force = [piece for piece in self._placed if name in piece.code.defines][-1:]
        cell.source = f"# {name} staat hierboven." if in_force == [final] else final.source
        self._place(final, cell)
        self._add(needed)

    def _needs(self, answer: Piece) -> set[Piece]:
        """The pieces that the answer relies on: for each name, the nearest above, else below."""
        needed, queue = set(), [answer]
        for piece in queue:
            for name in piece.code.uses - piece.code.binds:
                binders = [other for other in self.pieces if name in other.code.binds]
                above = [other for other in binders if other.order < answer.order]
                for binder in above[-1:] or binders[: name not in self._supplied]:
                    if binder not in needed:
                        needed.add(binder)
                        queue.append(binder)
        return needed

    def _add(self, pieces: list[Piece]) -> None:
        for piece in pieces:
            if piece in self._waiting:
                cell = NotebookNode(cell_type="code", id=f"student-{piece.order}")
                cell.update(metadata={}, source=piece.source, outputs=[], execution_count=None)
                self._place(piece, cell)

    def _place(self, piece: Piece, cell: NotebookNode) -> None:
        self._waiting = [other for other in self._waiting if other is not piece]
        self._placed.append(piece)
        self.cells.append(cell)
