"""Tells the student's own code in a hand-in from the cells that we gave them."""

import ast
import builtins
import functools
import re
from dataclasses import dataclass
from enum import Enum, auto

from nbformat import NotebookNode
from nbgrader.utils import is_locked, is_solution

from ..code.cell import Code
from ..masters.cells import answer_names, grade_id, is_illustration, is_supplied, is_test
from ..masters.check_cells import checks_in
from ..masters.one_file import in_both_handouts
from ..words import listed
from .parsing import Cell, Submission

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Assign)

# For each cell of a hand-in, the index of the master cell that it started as.
Origins = dict[Cell, int | None]
# For each master cell that is still there, the cell of the hand-in that stands for it.
Places = dict[int, Cell]


class Found(Enum):
    """Where a piece was found."""

    IN_OWN_CELL = auto()
    IN_TEXT_OR_TEST = auto()  # where Jupyter would not run it
    OVER_SUPPLIED_CODE = auto()  # the student's version of a name that we supply


@dataclass(eq=False)
class Piece:
    """The student's own code from one cell."""

    source: str
    cell: Cell
    found: Found = Found.IN_OWN_CELL


def origins(master: NotebookNode, submission: Submission) -> Origins:
    """Recognises a cell by its label, its id or its text."""
    known: dict[str, int] = {}
    for index, cell in enumerate(master.cells):
        known |= {f"label {grade_id(cell)}": index, f"id {cell.get('id', '')}": index}
        known.setdefault(f"text {_telling_text(cell.source)}", index)
    for blank in ("label ", "id ", "text "):
        known.pop(blank, None)
    found = {}
    for own in submission.cells:
        keys = (f"label {own.grade_id}", f"id {own.id}", f"text {_telling_text(own.source)}")
        found[own] = next((known[key] for key in keys if key in known), None)
    return found


def _telling_text(source: str) -> str:
    """A check is known by the line that names it, since the handout lacks its hidden part."""
    text = in_both_handouts(source).strip()
    checks = checks_in(text)
    return checks[0].line if checks else text


def places(master: NotebookNode, origins: Origins) -> Places:
    """Of several copies, the one that kept its id, or else the last."""
    found: Places = {}
    for own, index in origins.items():
        if index is not None:
            original = master.cells[index].get("id")
            if index not in found or found[index].id != original or own.id == original:
                found[index] = own
    # Without labels, a cell that defines one answer is that answer's cell.
    slots = {grade_id(cell): i for i, cell in enumerate(master.cells) if is_solution(cell)}
    for own, index in reversed(origins.items()):
        if index is None and own.is_code:
            names = Code.of(own.source).started & slots.keys()
            if len(names) == 1:
                found.setdefault(slots[next(iter(names))], own)
    return found


def own_code(master: NotebookNode, submission: Submission, origins: Origins) -> list[Piece]:
    """Notes in `submission` what had to be taken out of a text cell or one of ours."""
    pieces, from_text, edited = [], [], []
    lacking = _lacking(master, submission)
    for own, origin in origins.items():
        cell = None if origin is None else master.cells[origin]
        if cell and cell.cell_type != "code" and (is_solution(cell) or own.source == cell.source):
            continue
        if own.is_ours and not (cell and is_supplied(cell)):
            continue
        if not own.is_code:
            source = re.sub(r"^```\w*\s*$", "", own.source, flags=re.M)
            if names := _provided(source, lacking):
                from_text += names
                pieces.append(Piece(source, own, Found.IN_TEXT_OR_TEST))
        elif cell and (is_locked(cell) or is_illustration(cell)):
            pieces += _additions(own, cell)
            if is_locked(cell) and not own.is_ours and _is_edited(own, cell):
                edited.append(grade_id(cell))
        else:
            pieces.append(Piece(own.source, own))
    if from_text:
        submission.notes.append(f"ran the text cell with {listed(from_text)} as code")
    if edited:
        submission.notes.append(f"restored cell {listed(edited)}")
    return pieces


def _lacking(master: NotebookNode, submission: Submission) -> set[str]:
    """What only a text cell could provide: unwritten answers, and names that no code sets."""
    own = [Code.of(cell.source) for cell in submission.cells if cell.is_code and not cell.is_ours]
    ours = [Code.of(cell.source) for cell in master.cells if is_supplied(cell)]
    bound = {name for code in own + ours for name in code.binds} | vars(builtins).keys()
    unwritten = answer_names(master) - {name for code in own for name in code.started}
    return unwritten | ({name for code in own for name in code.uses} - bound)


def _provided(text: str, lacking: set[str]) -> list[str]:
    if not any(name in text for name in lacking):  # most text needs no parsing
        return []
    code = Code.of(text)
    return [] if code.error else sorted(code.binds & lacking)


def _is_edited(own: Cell, cell: NotebookNode) -> bool:
    return not _outline(own.source) <= _outline(cell.source)


def _additions(own: Cell, cell: NotebookNode) -> list[Piece]:
    """What the student added to one of our cells, or changed in it."""
    if not _is_edited(own, cell):
        return []
    code, ours = Code.of(own.source), _outline(cell.source)
    added = [node for node in code.statements if ast.dump(node) not in ours]

    def piece(kept: list[ast.stmt], found: Found) -> Piece:
        return Piece(code.without(node for node in code.statements if node not in kept), own, found)

    if is_supplied(cell):
        supplied = Code.of(cell.source).binds
        changed = [node for node in added if Code.of(ast.unparse(node)).binds & supplied]
        new = [node for node in added if node not in changed]
        return [piece(changed, Found.OVER_SUPPLIED_CODE), piece(new, Found.IN_OWN_CELL)]
    if _outline(own.source) & ours:  # still our cell, so its edited checks are no try-outs
        added = [node for node in added if isinstance(node, _DEFINITIONS)]
    return [piece(added, Found.IN_TEXT_OR_TEST if is_test(cell) else Found.IN_OWN_CELL)]


@functools.lru_cache(maxsize=256)
def _outline(source: str) -> set[str]:
    return {ast.dump(node) for node in Code.of(source).statements}
