"""What only a live notebook needs: following its cells as they run, and its stop button."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from . import session, texts

# A pattern and not a parser, since the cell may hold a syntax error.
_DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.M)
# Per function or class: the object, and the id of the cell that made it.
_made: dict[str, tuple[object, str | None]] = {}


def follow() -> None:
    """Hear of each cell that has run. Not under nbgrader, which grades whatever is defined."""
    if "IPython" not in sys.modules or "NBGRADER_EXECUTION" in os.environ:
        return
    if shell := sys.modules["IPython"].get_ipython():
        shell.events.register("post_run_cell", _after_cell)


def _after_cell(result: Any) -> None:
    if result is None or result.info is None:  # IPython could not start the cell
        return
    cell = getattr(result.info, "cell_id", None)  # only an editor sends this along
    _note_definitions(result.info.raw_cell, cell, failed=not result.success)
    error = result.error_before_exec or result.error_in_exec
    if cell and session.checks and isinstance(error, Exception):
        # The error has been shown. Run All now goes on to the overview, as grading does.
        # The tag `raises-exception` does the same, but a cell that the student adds lacks it.
        result.error_before_exec = result.error_in_exec = None


def _note_definitions(source: str, cell: str | None, failed: bool) -> None:
    """Note which names are outdated: their cell ran again, and left the old object in place."""
    written = set(_DEFINITION.findall(source))
    lived_here = {name for name, (_, home) in _made.items() if cell and home == cell}
    for name in written | lived_here:
        item = session.namespace().get(name)
        previous, _ = _made.get(name, (None, None))
        if item is not previous:
            _made[name] = item, cell
            session.outdated.pop(name, None)
        elif failed:
            session.outdated[name] = item, texts.CELL_FAILED.format(name=name)
        elif name not in written:
            session.outdated[name] = item, texts.NO_LONGER_WRITTEN.format(name=name)


class Stopped(KeyboardInterrupt):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the traceback."""
        return [texts.STOPPED]


@contextmanager
def brief_stop() -> Iterator[None]:
    """The stop button still ends the cell and Run All, but with one line."""
    try:
        yield
    except KeyboardInterrupt:
        raise Stopped from None
