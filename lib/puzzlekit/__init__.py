"""What a student's notebook imports: checks, rules, feedback and figures. It holds no secret."""

from . import figures, notebook
from .cases import Blocked
from .checks import Test
from .illustrations import drawing, progress
from .rules import Rules

__all__ = ["Blocked", "Rules", "Test", "drawing", "figures", "progress"]

notebook.follow()
