"""What a student's notebook imports: checks, rules, feedback and figures. It has no secret."""

import sys

if sys.version_info < (3, 11):  # noqa: UP036
    # Such a Python can't import texts.py, or any other module here.
    class TooOld(ImportError):
        def _render_traceback_(self):  # IPython shows this in place of the traceback
            return [str(self)]

    raise TooOld(
        "Deze opdracht heeft Python 3.11 of nieuwer nodig, en dit is "
        f"{sys.version.split()[0]}. Installeer een nieuwere Python en open het notebook daarmee."
    )

from . import figures, notebook
from .checks import Test
from .illustrations import drawing, progress
from .rules import Rules

__all__ = ["Rules", "Test", "drawing", "figures", "progress"]

notebook.follow()
