"""Tells the student's own code in a hand-in from the cells that we gave them."""

import ast
import builtins
import functools
import re
from collections import Counter
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_solution

from puzzlekit.syntax import is_blank

from ..master import answer_names, grade_id, is_illustration, is_test
from .code import Code
from .handin import Cell, HandIn

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Assign)

# For each cell of a hand-in, the index of the master cell that it started as.
Origins = dict[Cell, int | None]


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


def origins(master: NotebookNode, hand_in: HandIn) -> Origins:
    """Recognises a cell by its label, its id or its text."""
    known: dict[str, int] = {}
    for index, cell in enumerate(master.cells):
        opening = cell.source.partition("\n")[0] if is_test(cell) else cell.source
        known |= {f"label {grade_id(cell)}": index, f"id {cell.get('id', '')}": index}
        known.setdefault(f"text {opening.strip()}", index)
    for blank in ("label ", "id ", "text "):
        known.pop(blank, None)
    found = {}
    for own in hand_in.cells:
        text = own.source.strip()
        opening = text.partition("\n")[0] if text.endswith(".score()") else text
        keys = (f"label {own.grade_id}", f"id {own.id}", f"text {opening}")
        found[own] = next((known[key] for key in keys if key in known), None)

    labels = [own.grade_id for own in hand_in.cells]
    if not any(labels):
        hand_in.notes.append("all cell metadata was missing")
    for label in filter(None, map(grade_id, master.cells)):
        if any(labels) and (count := labels.count(label)) != 1:
            hand_in.notes.append(f"cell {label} was {'duplicated' if count else 'missing'}")
    return found


def own_code(master: NotebookNode, hand_in: HandIn, origins: Origins) -> list[Piece]:
    slots = {grade_id(cell): i for i, cell in enumerate(master.cells) if is_solution(cell)}
    copies, lacking = Counter(origins.values()), _lacking(master, hand_in)
    pieces, anchor = [], -1
    for order, (own, origin) in enumerate(origins.items()):
        cell = None if origin is None else master.cells[origin]
        # A pasted copy keeps its label, but says nothing about where we are.
        is_copy = bool(cell and copies[origin] > 1 and own.id and own.id != cell.get("id"))
        anchor = anchor if origin is None or is_copy else origin
        source = "" if own.is_ours else own.source
        if cell and cell.cell_type != "code" and (is_solution(cell) or source == cell.source):
            continue
        if not own.is_code:
            source = re.sub(r"^```\w*\s*$", "", source, flags=re.M)
            if Code.of(source).error or not (names := Code.of(source).binds & lacking):
                continue
            hand_in.notes.append(f"ran the text cell with {', '.join(sorted(names))} as code")
        elif cell and (is_locked(cell) or is_illustration(cell)):
            if is_locked(cell) and not is_copy and _outline(source) - _outline(cell.source):
                hand_in.notes.append(f"restored cell {grade_id(cell)}")
            source = _additions(source, cell, is_copy)
        if origin is None and len(names := Code.of(source).defines & slots.keys()) == 1:
            # Without labels, an answer is the best sign of where we are.
            slot = slots[next(iter(names))]
            anchor = anchor if copies[slot] else max(anchor, slot)
        if source.strip():
            pieces.append(Piece(source, order, anchor, bool(cell and is_solution(cell))))
    _drop_late_skeletons(pieces)
    return pieces


def _lacking(master: NotebookNode, hand_in: HandIn) -> set[str]:
    """What only a text cell could provide: unwritten answers, and names that no code sets."""
    own = [Code.of(cell.source) for cell in hand_in.cells if cell.is_code]
    ours = [Code.of(cell.source) for cell in master.cells if is_locked(cell)]
    bound = {name for code in own + ours for name in code.binds} | vars(builtins).keys()
    unwritten = answer_names(master) - {name for code in own for name in code.started}
    return unwritten | ({name for code in own for name in code.uses} - bound)


def _additions(source: str, cell: NotebookNode, is_copy: bool) -> str:
    """What the student added to one of our cells."""
    code, ours = Code.of(source), _outline(cell.source)
    if _outline(source) <= ours:
        return ""
    is_supplied = not is_test(cell) and not is_illustration(cell)
    # An outdated or edited version of a supplied function gives way to ours.
    restored = Code.of(cell.source).binds if is_supplied and not is_copy else frozenset()
    only_definitions = not is_supplied and _outline(source) & ours
    return code.without(
        node
        for node in code.statements
        if ast.dump(node) in ours
        or Code.of(ast.unparse(node)).binds & restored
        or (only_definitions and not isinstance(node, _DEFINITIONS))
    )


@functools.lru_cache(maxsize=256)
def _outline(source: str) -> set[str]:
    return {ast.dump(node) for node in Code.of(source).statements}


def _drop_late_skeletons(pieces: list[Piece]) -> None:
    """A skeleton never replaces an answer, but the rest of its cell still counts."""
    started = set()
    for piece in pieces:
        late = []
        for node in piece.code.statements:
            if (name := getattr(node, "name", None)) and not is_blank(node):
                started.add(name)
            elif name in started:
                late.append(node)
        if late:
            piece.source = piece.code.without(late)
