"""Keeps a student's work in the section `## Verder` out of the grade and the review."""

from dataclasses import replace

from nbformat import NotebookNode

from ..code import Code
from ..code.dependencies import needed, statements_in
from ..master.cells import answer_names
from ..master.optional import further_part, graded_part
from .own_code import find_origins
from .parsing import Cell, Submission


def without_further(submission: Submission, handout: NotebookNode) -> Submission:
    """The submission with that section's cells emptied, except those that a graded answer needs.

    A student may write an answer or its helper at the very end of the notebook.
    """
    further = _further_cells(submission, handout)
    if not further:
        return submission
    others = [cell for cell in submission.cells if cell not in further]
    wanted = answer_names(graded_part(handout)) | _open_names(others)
    parts = set(needed(wanted, [cell.source for cell in further if cell.is_code]))
    kept = {*others, *(cell for cell in further if parts.intersection(statements_in(cell.source)))}
    # An empty cell in its place keeps the numbers of the others, which the notes mention.
    cells = [cell if cell in kept else Cell("") for cell in submission.cells]
    return replace(submission, cells=cells)


def _further_cells(submission: Submission, handout: NotebookNode) -> list[Cell]:
    """The section's own cells wherever they stand, and the new cells that follow one of them."""
    section = further_part(handout)
    if not section.cells:
        return []
    start = len(handout.cells) - len(section.cells)
    tasks = answer_names(section)
    cells = []
    is_further = False
    for cell, origin in find_origins(handout, submission).items():
        if origin is not None:
            is_further = origin >= start
        if is_further or (origin is None and _defines_any(cell, tasks)):
            cells.append(cell)
    return cells


def _defines_any(cell: Cell, names: set[str]) -> bool:
    code = Code.of(cell.source)
    return cell.is_code and not names.isdisjoint(code.defines | code.started)


def _open_names(cells: list[Cell]) -> set[str]:
    """The names that these cells use, without the variables that they set themselves."""
    codes = [Code.of(cell.source) for cell in cells if cell.is_code]
    used = {name for code in codes for name in code.uses}
    variables = {name for code in codes for name in code.binds - code.defines}
    return used - variables
