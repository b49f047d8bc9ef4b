"""Finds what a student reads in a notebook, and replaces it passage by passage.

A passage is a paragraph of text, or a whole cell that is only an example. In all other cells the
code must stay as it is, so there it is a comment, a docstring or a text that a check shows.
"""

import ast
import copy
import io
import json
import re
import textwrap
import tokenize
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum

from ..code import Code
from ..code.kit_use import kit_calls
from .cells import grade_id, is_supplied

Translate = Callable[[str], str]

_PARAGRAPH = re.compile(r"^```.*?^```$|^(?:(?!```)[^\n]*\S[^\n]*(?:\n|\Z))+", re.M | re.S)
KIT_IMPORT = re.compile(r"^from puzzlekit import [\w, ]+$", re.M)
_SPEAKS_ENGLISH = re.compile(r"^\s*from puzzlekit import [\w, (\n]*\benglish\b", re.M)
# Where a check takes a text: by the method and the argument's place, or by keyword.
_BY_PLACE = {"hint": [0], "hidden": [0, 2], "satisfies": [2], "prints_satisfying": [1], "Test": [2]}
_BY_KEYWORD = {"note", "hint", "expected", "title", "reason"}


class _Change(NamedTuple):
    start: tuple[int, int]  # a line from 1, and a column in characters
    end: tuple[int, int]
    text: str


def speaks_english(source: str) -> bool:
    return "english" in source and bool(_SPEAKS_ENGLISH.search(source))


def in_english(notebook: NotebookNode, translate: Translate) -> NotebookNode:
    """A copy of a notebook that has no secrets, with each passage translated."""
    notebook = copy.deepcopy(notebook)
    titles = {text for cell in notebook.cells for text in shown_by_checks(cell)}
    for cell in notebook.cells:
        if cell.cell_type != "code":
            cell.source = _PARAGRAPH.sub(lambda found: _paragraph(found[0], translate), cell.source)
        elif is_example(cell):
            cell.source = translate(cell.source) if cell.source.strip() else cell.source
        else:
            cell.source = _texts_in_code(cell, translate, titles)
        if cell.cell_type == "code":
            cell.source = KIT_IMPORT.sub(r"\g<0>, english", cell.source)
        if "checksum" in cell.metadata.get("nbgrader", {}):
            cell.metadata.nbgrader.checksum = compute_checksum(cell)
    return notebook


def is_example(cell: NotebookNode) -> bool:
    """Whether a code cell is neither graded nor a check, so that its names may be English too."""
    if cell.cell_type != "code" or grade_id(cell):
        return False
    return not kit_calls(cell.source) and "progress" not in Code.of(cell.source).uses


def shown_by_checks(cell: NotebookNode) -> list[str]:
    """The texts that a cell's checks may show, in a master also those of its hidden tests."""
    if cell.cell_type != "code" or is_example(cell):
        return []
    nodes = [node for statement in Code.of(cell.source).statements for node in ast.walk(statement)]
    texts = [text for node in nodes for text in _arguments_shown(node) if _is_text(text)]
    texts.sort(key=lambda text: (text.lineno, text.col_offset))
    return [ast.literal_eval(text) for text in texts]


def _paragraph(text: str, translate: Translate) -> str:
    has_words = re.search(r"[^\W\d]{2}", re.sub(r"</?\w+>|^```\w*", "", text))
    if not has_words:
        return text
    return text.replace(text.strip(), translate(text.strip()))


def _texts_in_code(cell: NotebookNode, translate: Translate, titles: set[str]) -> str:
    source = str(cell.source)
    if Code.of(source).python != source:  # it has IPython's own syntax, or an error
        return translate(source)
    lines = source.split("\n")
    changes = list(_comments(source, translate))
    for node in ast.walk(ast.parse(source)):
        texts = _arguments_shown(node)
        match node:
            case ast.Call(ast.Name("print"), arguments) if is_supplied(cell):
                texts = arguments
            case ast.Call(ast.Name("progress"), arguments):
                texts = [one for one in arguments if getattr(one, "value", "") in titles]
            case ast.FunctionDef() | ast.ClassDef() if docstring := ast.get_docstring(node):
                indent = " " * node.body[0].col_offset
                text = textwrap.indent(f'"""{translate(docstring)}"""', indent).lstrip()
                changes.append(_in_place_of(node.body[0], text, lines))
        for one in filter(_is_text, texts):
            text = json.dumps(translate(ast.literal_eval(one)), ensure_ascii=False)
            changes.append(_in_place_of(one, text, lines))
    for (first, start), (last, end), text in sorted(set(changes), reverse=True):
        lines[first - 1 : last] = [lines[first - 1][:start] + text + lines[last - 1][end:]]
    return "\n".join(lines)


def _arguments_shown(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Assert) and node.msg:
        return [node.msg]
    if isinstance(node, ast.For):
        return _columns_shown(node)
    if not isinstance(node, ast.Call):
        return []
    name = getattr(node.func, "attr", getattr(node.func, "id", ""))
    by_place = [node.args[place] for place in _BY_PLACE.get(name, []) if place < len(node.args)]
    return by_place + [keyword.value for keyword in node.keywords if keyword.arg in _BY_KEYWORD]


def _columns_shown(loop: ast.For) -> list[ast.expr]:
    """The texts in a table that a loop passes on to its checks."""
    parts = [part for statement in loop.body for part in ast.walk(statement)]
    shown = {getattr(one, "id", "") for part in parts for one in _arguments_shown(part)} - {""}
    names = getattr(loop.target, "elts", [])
    rows = [getattr(row, "elts", []) for row in getattr(loop.iter, "elts", [])]
    cells = [cell for row in rows for cell in zip(names, row, strict=False)]
    return [text for name, text in cells if getattr(name, "id", "") in shown]


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and bool(node.value)


def _in_place_of(node: ast.expr | ast.stmt, text: str, lines: list[str]) -> _Change:
    def place(line: int | None, offset: int | None) -> tuple[int, int]:
        return line or 0, len(lines[(line or 0) - 1].encode()[:offset].decode())  # it counts bytes

    start = place(node.lineno, node.col_offset)
    return _Change(start, place(node.end_lineno, node.end_col_offset), text)


def _comments(source: str, translate: Translate) -> Iterator[_Change]:
    """Comments that stand right below each other are one passage."""
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    comments = [token for token in tokens if token.type == tokenize.COMMENT]

    def block(numbered: tuple[int, tokenize.TokenInfo]) -> object:
        number, comment = numbered
        is_alone = comment.line.lstrip().startswith("#")
        return (comment.start[0] - number, comment.start[1]) if is_alone else number

    for _, numbered in groupby(enumerate(comments), block):
        first, *others = [comment for _, comment in numbered]
        words = "\n".join(comment.string.lstrip("# ") for comment in [first, *others])
        if words.strip():
            margin = "\n" + " " * first.start[1]
            text = margin.join(f"# {line}".rstrip() for line in translate(words).split("\n"))
            yield _Change(first.start, [first, *others][-1].end, text)
