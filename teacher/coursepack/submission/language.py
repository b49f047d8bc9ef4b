"""A submission in English is graded with the Dutch master, like any other."""

from dataclasses import replace

from puzzlekit.language import ENGLISH

from ..master.assignment import Assignment
from ..master.one_file import in_both_handouts
from ..master.passages import speaks_english
from .parsing import Submission


def as_in_the_master(submission: Submission, assignment: Assignment) -> Submission:
    """The submission with its language, and with the master's words in the cells that we gave."""
    has_edition = assignment.edition.is_wanted
    if not (has_edition and any(speaks_english(cell.source) for cell in submission.cells)):
        return replace(submission, language=assignment.language)
    dutch = assignment.edition.by_english_cell
    cells = [
        replace(cell, source=dutch.get(in_both_handouts(cell.source), cell.source))
        for cell in submission.cells
    ]
    return replace(submission, cells=cells, language=ENGLISH)
