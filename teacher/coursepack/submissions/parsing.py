"""Reads one file of a hand-in as cells. Nothing here trusts it."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum, is_locked

from ..files import text_of
from ..masters.one_file import without_payload

MAX_BYTES = 25_000_000
MAX_CELLS = 1000
MAX_CODE_CHARACTERS = 300_000


class NotGraded(Exception):
    """Why a hand-in gets no grade, which is not the same as a 0."""


@dataclass(eq=False)
class Cell:
    source: str
    is_code: bool = True
    grade_id: str = ""
    id: str = ""
    is_ours: bool = False  # locked and unedited, though perhaps from an earlier release


@dataclass
class Submission:
    cells: list[Cell]
    notes: list[str] = field(default_factory=list)  # what was repaired
    concerns: list[str] = field(default_factory=list)  # what a teacher should look at
    python: tuple[int, ...] = ()  # the version that the notebook says it ran on
    is_script: bool = False


def content_of(path: Path) -> bytes:
    if (size := path.stat().st_size) > MAX_BYTES:
        raise NotGraded(f"is {size / 1e6:.0f} MB; the limit is {MAX_BYTES / 1e6:.0f} MB")
    try:
        content = path.read_bytes()
    except OSError as error:
        raise NotGraded(f"can't be opened ({error.strerror})") from None
    if not content.strip():
        raise NotGraded("is empty")
    if content.startswith(b"%PDF"):
        raise NotGraded("is a PDF, not a notebook")
    return content


def parse(name: str, content: bytes) -> Submission:
    """A notebook, or a .py file as one cell."""
    submission = _script(content) if is_script(name) else _notebook(content)
    length = sum(len(cell.source) for cell in submission.cells)
    if length > MAX_CODE_CHARACTERS:
        raise NotGraded(f"has {length} characters in its cells; the limit is {MAX_CODE_CHARACTERS}")
    return submission


def is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def _script(content: bytes) -> Submission:
    return Submission([Cell(without_payload(_text(text_of(content))))], is_script=True)


def _notebook(content: bytes) -> Submission:
    try:
        data = json.loads(text_of(content))
    except (ValueError, RecursionError):
        raise NotGraded("is cut short or damaged: it is not valid JSON") from None
    if not isinstance(raw := _get(data, "cells"), list):
        raise NotGraded("is not a notebook: it has no cells")
    if len(raw) > MAX_CELLS:
        raise NotGraded(f"has {len(raw)} cells; the limit is {MAX_CELLS}")
    cells = [
        Cell(
            without_payload(_text(_get(cell, "source"))),
            _get(cell, "cell_type") == "code",
            _text(_get(cell, "metadata", "nbgrader", "grade_id")),
            _text(_get(cell, "id")),
            _is_ours(cell),
        )
        for cell in raw
    ]
    # A long text cell is a pasted picture, never a lost answer.
    cells = [cell for cell in cells if cell.is_code or cell.grade_id or len(cell.source) < 20_000]
    version = re.findall(r"\d{1,3}", _text(_get(data, "metadata", "language_info", "version")))
    return Submission(cells, python=tuple(map(int, version[:2])))


def _is_ours(raw: Any) -> bool:
    if not (labels := _get(raw, "metadata", "nbgrader")):
        return False
    try:
        cell = NotebookNode(cell_type=raw["cell_type"], source=_text(raw["source"]))
        cell.metadata = {"nbgrader": labels}
        return bool(is_locked(cell) and compute_checksum(cell) == labels["checksum"])
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        return False


def _get(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def _text(value: Any) -> str:
    parts = value if isinstance(value, list) else [value]
    text = "".join(part for part in parts if isinstance(part, str))
    return (
        text.encode(errors="replace")
        .decode()
        .replace("\r\n", "\n")
        .replace("\r", "\n")
        .lstrip("\ufeff")
    )
