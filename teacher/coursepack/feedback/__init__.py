"""The students' feedback pages."""

from puzzlekit.render import prose
from puzzlekit.texts import KINDS

from .publishing import has_page, publish

# The class overview words a mistake as the student's page does, with KINDS and prose.
__all__ = ["KINDS", "has_page", "prose", "publish"]
