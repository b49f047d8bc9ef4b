"""Ties puzzlekit to the IPython that imports it, if any does."""

import os
import sys

from . import notebook, own_cells
from .apart import Apart


def install(kit: dict[str, object]) -> None:
    if "IPython" not in sys.modules or not (shell := sys.modules["IPython"].get_ipython()):
        return
    if "NBGRADER_EXECUTION" not in os.environ:  # nbgrader grades whatever is defined
        notebook.follow(shell)
        own_cells.explain_errors(shell)
    Apart(shell, kit)  # last, so that the others still see in which namespace a cell ran
