"""Reads one file of a submission as cells. Nothing here trusts its content."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum

from puzzlekit.language import DUTCH

from ..course.errors import NotGraded
from ..course.files import text_of
from ..course.findings import Finding, Why
from ..master.cells import grade_id, is_locked
from ..master.one_file import pictures_in, without_payload
from . import scripts

MAX_BYTES = 25_000_000
MAX_CELLS = 1000
MAX_CODE_CHARACTERS = 300_000


@dataclass(eq=False)
class Cell:
    source: str
    is_code: bool = True
    grade_id: str = ""
    id: str = ""
    is_ours: bool = False  # locked and unedited, though perhaps from an earlier release
    pictures: list[str] = field(default_factory=list)  # in base64; empty if it is not in the cell

    def is_filled_in(self, skeleton: str) -> bool:
        """Whether the cell is neither empty nor still this skeleton."""
        return self.source.strip() not in ("", skeleton.strip())


@dataclass
class Submission:
    cells: list[Cell]
    findings: list[Finding] = field(default_factory=list)
    is_script: bool = False
    python: tuple[int, ...] = ()  # the student's version, such as (3, 13), if the notebook tells
    other_files: list[str] = field(default_factory=list)  # the student's own, which are not graded
    language: str = DUTCH

    @classmethod
    def of(cls, notebook: NotebookNode) -> "Submission":
        """A version of the master, as if a student had submitted it."""
        cells = [
            Cell(cell.source, cell.cell_type == "code", grade_id(cell), id=cell.get("id", ""))
            for cell in notebook.cells
        ]
        return cls(cells)


def content_of(name: str, file: Path | bytes) -> bytes:
    """A file's bytes. Raises NotGraded if they can't be a notebook or a script."""
    size = len(file) if isinstance(file, bytes) else file.stat().st_size
    if size > MAX_BYTES:
        megabytes, limit = f"{size / 1e6:.0f}", f"{MAX_BYTES / 1e6:.0f}"
        raise NotGraded(Why.TOO_LARGE.of(file=name, size=megabytes, limit=limit))
    try:
        content = file if isinstance(file, bytes) else file.read_bytes()
    except OSError as error:
        raise NotGraded(Why.CLOSED.of(file=name, error=str(error.strerror))) from None
    if not content.strip():
        raise NotGraded(Why.EMPTY.of(file=name))
    if content.startswith(b"%PDF"):
        raise NotGraded(Why.PDF.of(file=name))
    return content


def parse(name: str, content: bytes, answers: Collection[str] = ()) -> Submission:
    """Reads a notebook or a .py file. The names of the answers tell where a script's cells end."""
    return _script(name, content, answers) if is_script(name) else _notebook(name, content)


def _limit(name: str, count: int, most: int, cause: Why) -> None:
    if count > most:
        raise NotGraded(cause.of(file=name, count=str(count), limit=str(most)))


def is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def _script(name: str, content: bytes, answers: Collection[str]) -> Submission:
    source = without_payload(_clean_text(text_of(content)))
    _limit(name, len(source), MAX_CODE_CHARACTERS, Why.TOO_LONG)
    cells = [Cell(part.source, part.is_code) for part in scripts.cut(source, answers)]
    _limit(name, len(cells), MAX_CELLS, Why.TOO_MANY_CELLS)
    return Submission(cells, is_script=True)


def _notebook(name: str, content: bytes) -> Submission:
    try:
        data = json.loads(text_of(content))
    except (ValueError, RecursionError):
        raise NotGraded(Why.DAMAGED.of(file=name)) from None
    raw_cells = _get(data, "cells")
    if not isinstance(raw_cells, list):
        raise NotGraded(Why.NO_CELLS.of(file=name))
    _limit(name, len(raw_cells), MAX_CELLS, Why.TOO_MANY_CELLS)
    cells = list(map(_cell, raw_cells))
    _limit(name, sum(len(cell.source) for cell in cells), MAX_CODE_CHARACTERS, Why.TOO_LONG)
    version = _clean_text(_get(data, "metadata", "language_info", "version"))
    return Submission(cells, python=tuple(map(int, re.findall(r"[0-9]{1,3}", version)[:2])))


def _cell(raw_cell: Any) -> Cell:
    source = _clean_text(_get(raw_cell, "source"))
    is_code = _get(raw_cell, "cell_type") == "code"
    return Cell(
        source=without_payload(source, is_code),
        is_code=is_code,
        grade_id=_clean_text(_get(raw_cell, "metadata", "nbgrader", "grade_id")),
        id=_clean_text(_get(raw_cell, "id")),
        is_ours=_is_ours(raw_cell),
        pictures=[] if is_code else [_picture(raw_cell, name) for name in pictures_in(source)],
    )


def _picture(raw_cell: Any, address: str) -> str:
    """A pasted picture: JupyterLab attaches it to the cell, and Colab puts it in the address."""
    versions = _get(raw_cell, "attachments", address.removeprefix("attachment:"))
    if isinstance(versions, dict) and versions:
        return _clean_text(next(iter(versions.values())))
    return address.partition(";base64,")[2]


def _is_ours(raw_cell: Any) -> bool:
    """Whether a cell is read-only, and still matches the checksum that it was released with."""
    labels = _get(raw_cell, "metadata", "nbgrader")
    if not labels:
        return False
    try:
        cell = NotebookNode(
            cell_type=raw_cell["cell_type"],
            source=_clean_text(raw_cell["source"]),
            metadata=NotebookNode(nbgrader=labels),
        )
        return bool(is_locked(cell) and compute_checksum(cell) == labels["checksum"])
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
        return False


def _get(data: Any, *keys: str) -> Any:
    """The value down these keys of nested JSON, or None if the JSON has another shape."""
    for key in keys:
        if not isinstance(data, dict):
            return None
        data = data.get(key)
    return data


def _clean_text(value: Any) -> str:
    """A JSON string or list of strings as one text, with Unix line ends. Anything else is blank."""
    parts = value if isinstance(value, list) else [value]
    text = "".join([part for part in parts if isinstance(part, str)])
    text = text.encode(errors="replace").decode()  # JSON allows half of a surrogate pair
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff")
