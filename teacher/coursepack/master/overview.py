"""Fills a master's `progress()` with its checks, so that no teacher has to maintain that list."""

import json
import re

from nbformat import NotebookNode

from ..code.kit_use import KitCall, kit_calls
from .cells import is_grade

_EMPTY_CALL = re.compile(r"^progress\(\)$", re.M)


def fill_overviews(notebook: NotebookNode) -> None:
    """Gives each `progress()` the titles of the checks above it.

    A running notebook can't know of a check that its student skipped, unless it is told.
    """
    checks: list[KitCall] = []
    for cell in notebook.cells:
        if cell.cell_type == "code" and not is_grade(cell):
            cell.source = _fill_calls(cell.source, checks)
        elif cell.cell_type == "code" and cell.metadata.nbgrader.points:
            checks += kit_calls(cell.source)


def _fill_calls(source: str, checks: list[KitCall]) -> str:
    tests = [check.title for check in checks if check.title and not check.is_rules]
    rules = [check.title for check in checks if check.title and check.is_rules]
    arguments = [json.dumps(title, ensure_ascii=False) for title in tests]
    if rules:
        arguments.append(f"rules={json.dumps(rules, ensure_ascii=False)}")
    lines = "".join(f"    {argument},\n" for argument in arguments)
    call = f"progress(\n{lines})"
    return _EMPTY_CALL.sub(lambda _: call, source)  # a function, so that backslashes stay
