"""Recognises the handout that a student uploaded instead of their work."""

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution, is_task

from .folder import has_no_answers
from .parsing import Submission
from .pieces import find_origins

UNTOUCHED = "no answer is filled in: it looks like the untouched handout"


def is_untouched(submission: Submission, master: NotebookNode, skeletons: dict[str, str]) -> bool:
    """Whether nothing in a submission can earn a point."""
    if not has_no_answers(submission, skeletons):
        return False
    if not any(map(_is_scored_manually, master.cells)):
        return True
    origins = find_origins(master, submission)
    new_cells = [cell for cell, origin in origins.items() if origin is None and not cell.is_ours]
    return not any(cell.source.strip() for cell in new_cells)


def _is_scored_manually(cell: NotebookNode) -> bool:
    return bool(is_task(cell) or (is_solution(cell) and is_grade(cell)))
