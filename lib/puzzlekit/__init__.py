"""What a student's notebook imports: checks, rules, feedback and figures. It has no secret."""

from . import python_version  # noqa: F401, I001 (it must come first)
from . import figures, hooks
from .checks import Test
from .drawings import drawing
from .overview import progress
from .rules import Rules

__all__ = ["Rules", "Test", "drawing", "figures", "progress"]

hooks.install({name: globals()[name] for name in __all__})
