"""Fills a master's `progress()` with its checks, so that no teacher keeps that list by hand."""

import json
import re

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_grade

from .check_cells import checks_in

_EMPTY_CALL = re.compile(r"^progress\(\)$", re.M)


class FillOverview(NbGraderPreprocessor):
    """A running notebook can't know of a check that its student skipped, unless it is told."""

    def preprocess(
        self, notebook: NotebookNode, resources: dict[str, object]
    ) -> tuple[NotebookNode, dict[str, object]]:
        titles: list[str] = []
        rules: list[str] = []
        for cell in notebook.cells:
            if cell.cell_type != "code":
                continue
            if not is_grade(cell):
                cell.source = _call(titles, rules).join(_EMPTY_CALL.split(cell.source))
            elif cell.metadata.nbgrader.points:
                checks = checks_in(cell.source)
                titles += [check.title for check in checks if check.title and not check.is_rules]
                rules += [check.title for check in checks if check.title and check.is_rules]
        return notebook, resources


def _call(titles: list[str], rules: list[str]) -> str:
    lines = [f"    {json.dumps(title, ensure_ascii=False)},\n" for title in titles]
    if rules:
        lines.append(f"    rules={json.dumps(rules, ensure_ascii=False)},\n")
    return f"progress(\n{''.join(lines)})"
