"""Tells the student's own code in a submission from the cells that we gave them.

A `cell` is one of the submission, and its `original` is the master cell that it started as.
"""

import ast
import builtins
import functools
import re
from dataclasses import dataclass
from enum import Enum, auto

from nbformat import NotebookNode

from ..code import Code
from ..code.kit_use import kit_calls
from ..course.findings import Why
from ..master.cells import (
    answer_names,
    grade_id,
    is_illustration,
    is_locked,
    is_solution,
    is_supplied,
    is_test,
)
from ..master.one_file import in_both_handouts
from .parsing import Cell, Submission

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Assign)
_CODE_FENCE = re.compile(r"^```\w*\s*$", re.M)  # such as ```python

# For each cell of a submission, the index of its original. A new cell has none.
Origins = dict[Cell, int | None]
# For the index of each master cell that is still there, the cell that stands for it.
Places = dict[int, Cell]


class Found(Enum):
    """Where the student's code was found."""

    IN_OWN_CELL = auto()
    IN_TEXT_OR_TEST = auto()  # where Jupyter would not run it
    OVER_SUPPLIED_CODE = auto()  # the student's version of a name that we supply


@dataclass(eq=False)
class OwnCode:
    """The student's own code from one cell."""

    source: str
    cell: Cell
    found: Found = Found.IN_OWN_CELL


def find_origins(master: NotebookNode, submission: Submission) -> Origins:
    """Recognises each cell by its grade_id, or else its id, or else its text."""
    by_grade_id: dict[str, int] = {}
    by_id: dict[str, int] = {}
    by_text: dict[str, int] = {}
    by_check_line: dict[str, int] = {}
    for index, original in enumerate(master.cells):
        by_grade_id[grade_id(original)] = index
        by_id[original.get("id", "")] = index
        by_text.setdefault(in_both_handouts(original.source), index)
        for check in kit_calls(original.source) if is_test(original) else ():
            by_check_line.setdefault(check.line, index)
    for table in (by_grade_id, by_id, by_text):
        table.pop("", None)  # what is blank identifies nothing

    origins: Origins = {}
    for cell in submission.cells:
        if cell.grade_id in by_grade_id:
            origins[cell] = by_grade_id[cell.grade_id]
        elif cell.id in by_id:
            origins[cell] = by_id[cell.id]
        elif in_both_handouts(cell.source) in by_text:
            origins[cell] = by_text[in_both_handouts(cell.source)]
        else:
            origins[cell] = _copied_check(cell, by_check_line)
    return origins


def _copied_check(cell: Cell, by_check_line: dict[str, int]) -> int | None:
    """The check that a cell is a copy of, known by one line: a handout lacks the hidden part.

    A cell that goes on after `.score()` is the student's own, with a check pasted in.
    """
    text = in_both_handouts(cell.source)
    if not text.endswith(".score()"):
        return None
    return next((by_check_line[line] for line in text.split("\n") if line in by_check_line), None)


def find_places(master: NotebookNode, origins: Origins) -> Places:
    """Picks a cell for each master cell: of several copies the one with its id, or the last."""
    places = _new_answer_cells(master, origins)
    copies = {cell: index for cell, index in origins.items() if index is not None}
    for cell, index in copies.items():
        places[index] = cell
    for cell, index in copies.items():
        if cell.id == master.cells[index].get("id"):
            places[index] = cell
    return places


def _new_answer_cells(master: NotebookNode, origins: Origins) -> Places:
    """For each answer, the last new cell that defines it and no other answer.

    That cell stands for the answer cell if the real one is gone, or can't be recognised.
    """
    indexes = {
        grade_id(original): index
        for index, original in enumerate(master.cells)
        if is_solution(original)
    }
    places: Places = {}
    for cell, origin in origins.items():
        if origin is None and cell.is_code:
            names = Code.of(cell.source).started & indexes.keys()
            if len(names) == 1:
                [name] = names
                places[indexes[name]] = cell
    return places


def find_own_code(master: NotebookNode, submission: Submission, origins: Origins) -> list[OwnCode]:
    """All of the student's code, in its order.

    Notes in `submission` what had to be taken out of a text cell or a read-only cell.
    """
    lacking = _lacking_names(master, submission)
    own_code = []
    names_from_text = []
    restored = []
    for cell, origin in origins.items():
        original = None if origin is None else master.cells[origin]
        if _has_no_student_code(cell, original):
            continue
        if not cell.is_code:
            source = _CODE_FENCE.sub("", cell.source)
            if names := _provided_names(source, lacking):
                names_from_text += names
                own_code.append(OwnCode(source, cell, Found.IN_TEXT_OR_TEST))
        elif not original or not (is_locked(original) or is_illustration(original)):
            own_code.append(OwnCode(cell.source, cell))
        elif _is_edited(cell, original):
            own_code += _additions(cell, original)
            if is_locked(original) and not cell.is_ours:
                restored.append(grade_id(original))
    if names_from_text:
        submission.findings.append(Why.TEXT_AS_CODE.of(names=names_from_text))
    if restored:
        submission.findings.append(Why.CELLS_RESTORED.of(names=restored))
    return [own for own in own_code if own.source.strip()]


def _has_no_student_code(cell: Cell, original: NotebookNode | None) -> bool:
    """Whether a cell is a written answer, or is still as we gave it."""
    if original is None:
        return cell.is_ours
    if is_supplied(original):
        return False  # that of an earlier release may differ, and the answers may need it
    if original.cell_type != "code" and (is_solution(original) or cell.source == original.source):
        return True
    return cell.is_ours


def _lacking_names(master: NotebookNode, submission: Submission) -> set[str]:
    """What only a text cell could provide: unwritten answers, and names that no code sets."""
    bound = set(vars(builtins))
    for original in filter(is_supplied, master.cells):
        bound |= Code.of(original.source).binds
    started: set[str] = set()
    used: set[str] = set()
    for cell in submission.cells:
        if cell.is_code and not cell.is_ours:
            code = Code.of(cell.source)
            bound |= code.binds
            started |= code.started
            used |= code.uses
    unwritten = answer_names(master) - started
    return unwritten | (used - bound)


def _provided_names(text: str, lacking: set[str]) -> list[str]:
    """The lacking names that a text sets, if all of it is valid Python."""
    if not any(name in text for name in lacking):  # most text needs no parsing
        return []
    code = Code.of(text)
    if code.error:
        return []
    return sorted(code.binds & lacking)


def _is_edited(cell: Cell, original: NotebookNode) -> bool:
    """Whether a cell has a statement that its original lacks."""
    return not _outline(cell.source).issubset(_outline(original.source))


def _additions(cell: Cell, original: NotebookNode) -> list[OwnCode]:
    """What the student added to one of our cells, or changed in it."""
    given = _outline(original.source)
    code = Code.of(cell.source)
    added = [node for node in code.statements if ast.dump(node) not in given]
    if is_supplied(original):
        supplied_names = Code.of(original.source).binds
        changed = [node for node in added if code.part(node).binds & supplied_names]
        new = [node for node in added if node not in changed]
        return [
            _only(cell, changed, Found.OVER_SUPPLIED_CODE),
            _only(cell, new, Found.IN_OWN_CELL),
        ]
    if _outline(cell.source) & given:
        # It is still our cell, so any other statement is an edited check and not their code.
        added = [node for node in added if isinstance(node, _DEFINITIONS)]
    found = Found.IN_TEXT_OR_TEST if is_test(original) else Found.IN_OWN_CELL
    return [_only(cell, added, found)]


def _only(cell: Cell, kept: list[ast.stmt], found: Found) -> OwnCode:
    """The student's code with only these statements of its cell."""
    code = Code.of(cell.source)
    dropped = [node for node in code.statements if node not in kept]
    return OwnCode(code.without(dropped), cell, found)


@functools.lru_cache(maxsize=256)
def _outline(source: str) -> set[str]:
    """The top-level statements, in a form that ignores comments and layout."""
    return {ast.dump(node) for node in Code.of(source).statements}
