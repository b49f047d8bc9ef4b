"""A definition that was lost to a syntax error is not just missing."""

import re

from nbformat import NotebookNode

from puzzlekit.causes import Cause, Kind
from puzzlekit.outcome import Failure, Line

from ..code import Code
from ..master.cells import grade_id, is_own_code

_ABSENT = (Cause.MISSING, Cause.MISSPELT, Cause.NOT_STARTED, Cause.NAME_FROM_ABOVE)


def syntax_error_behind(failure: Failure, tested: str, cells: list[NotebookNode]) -> Failure | None:
    """The syntax error that cost this failure of a function or `Class.method` a definition."""
    _, _, method = tested.partition(".")
    names = [failure.about["name"]] if failure.cause in _ABSENT else []
    if method == "__str__":  # Python has its own version of these two
        names += [method, "__init__"]
    for cell in filter(is_own_code, cells if names else []):
        code = Code.of(cell.source)
        for name in names:
            was_there = name in code.started or name == grade_id(cell)
            is_there = re.search(rf"\b(def|class) +{re.escape(name)}\b", code.python)
            if code.error and was_there and not is_there:
                about = {"name": name, "complaint": code.error.msg}
                line = Line(code.error.lineno or 0, (code.error.text or "").strip())
                return Failure(Kind.EXCEPTION, Cause.SYNTAX_ERROR, about, line)
    return None
