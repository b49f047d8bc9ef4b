"""Keeps a student's work in the section `## Verder` out of the grade and the review."""

from dataclasses import replace

from nbformat import NotebookNode

from ..code import Code
from ..code.dependencies import needed, statements_in
from ..master.cells import answer_names
from ..master.optional_section import graded_part
from .own_code import find_origins
from .parsing import Cell, Submission


def without_optional_work(submission: Submission, handout: NotebookNode) -> Submission:
    """The submission without that section's cells, except those that a graded answer needs.

    A student may write an answer or its helper at the very end of the notebook.
    """
    optional = _optional_cells(submission, handout)
    others = [cell for cell in submission.cells if cell not in optional]
    wanted = answer_names(graded_part(handout)) | _open_names(others)
    parts = set(needed(wanted, [cell.source for cell in optional if cell.is_code]))
    unneeded = [cell for cell in optional if parts.isdisjoint(statements_in(cell.source))]
    return replace(submission, cells=[cell for cell in submission.cells if cell not in unneeded])


def _optional_cells(submission: Submission, handout: NotebookNode) -> list[Cell]:
    """The section's own cells wherever they stand, and the new cells that follow one of them."""
    graded = graded_part(handout)
    start = len(graded.cells)
    tasks = answer_names(handout) - answer_names(graded)
    cells = []
    is_optional = False
    for cell, origin in find_origins(handout, submission).items():
        if origin is not None:
            is_optional = origin >= start
        code = Code.of(cell.source if cell.is_code and origin is None else "")
        if is_optional or tasks & (code.defines | code.started):
            cells.append(cell)
    return cells


def _open_names(cells: list[Cell]) -> set[str]:
    """The names that these cells use, without the variables that they set themselves."""
    codes = [Code.of(cell.source) for cell in cells if cell.is_code]
    used = {name for code in codes for name in code.uses}
    variables = {name for code in codes for name in code.binds - code.defines}
    return used - variables
