"""Fills a master's `progress()` with its checks, so that no teacher keeps that list by hand."""

import ast
import json
import re
from collections.abc import Iterator

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_grade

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
                for kind, title in _checks(cell.source):
                    (titles if kind == "Test" else rules).append(title)
        return notebook, resources


def _checks(source: str) -> Iterator[tuple[str, str]]:
    """Each `Test(...)` or `Rules(...)` that spells out its title, or else its name."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # IPython's own syntax
        return
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Name("Test" | "Rules" as kind), args, keywords):
                given = dict(zip(("name", "points", "title"), args, strict=False))
                given |= {str(keyword.arg): keyword.value for keyword in keywords}
                title = given.get("title", given.get("name"))
                if isinstance(title, ast.Constant):
                    yield kind, str(title.value)


def _call(titles: list[str], rules: list[str]) -> str:
    lines = [f"    {json.dumps(title, ensure_ascii=False)},\n" for title in titles]
    if rules:
        lines.append(f"    rules={json.dumps(rules, ensure_ascii=False)},\n")
    return f"progress(\n{''.join(lines)})"
