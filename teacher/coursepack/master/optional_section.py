"""A notebook's last section, `## Verder`: it is handed out, and never graded."""

import copy
import re

from nbformat import NotebookNode

from ..course import dutch
from .cells import PLACE

_HEADING = re.compile(rf"({'|'.join(dutch.in_both_languages(dutch.OPTIONAL_SECTION))})\b")


def graded_part(notebook: NotebookNode) -> NotebookNode:
    """The notebook without that section."""
    return NotebookNode(notebook, cells=notebook.cells[: _start(notebook)])


def unlabelled(notebook: NotebookNode) -> NotebookNode:
    """A copy in which that section has ordinary cells.

    The gradebook lacks those cells, and nbgrader's own Autograde fails on a label that it lacks.
    """
    notebook = copy.deepcopy(notebook)
    for cell in notebook.cells[_start(notebook) :]:
        cell.metadata.pop("nbgrader", None)
    for cell in notebook.cells:
        cell.metadata.pop(PLACE, None)
    return notebook


def _start(notebook: NotebookNode) -> int:
    """The index of the section's heading. A heading with points below it does not count."""
    for index in reversed(range(len(notebook.cells))):
        cell = notebook.cells[index]
        if cell.metadata.get("nbgrader", {}).get("points"):
            break
        if cell.cell_type == "markdown" and _HEADING.match(cell.source):
            return index
    return len(notebook.cells)
