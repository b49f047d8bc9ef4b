"""Reads one file of a submission as cells. Nothing here trusts its content."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader.utils import compute_checksum, is_locked

from ..course.errors import NotGraded
from ..course.files import text_of
from ..master.cells import grade_id
from ..master.one_file import without_payload
from . import scripts

MAX_BYTES = 25_000_000
MAX_CELLS = 1000
MAX_CODE_CHARACTERS = 300_000
MAX_TEXT_CELL_CHARACTERS = 20_000


@dataclass(eq=False)
class Cell:
    source: str
    is_code: bool = True
    grade_id: str = ""
    id: str = ""
    is_ours: bool = False  # locked and unedited, though perhaps from an earlier release

    def is_filled_in(self, skeleton: str) -> bool:
        """Whether the cell is neither empty nor still this skeleton."""
        return self.source.strip() not in ("", skeleton.strip())


@dataclass
class Submission:
    cells: list[Cell]
    notes: list[str] = field(default_factory=list)  # what was repaired
    concerns: list[str] = field(default_factory=list)  # what a teacher should look at
    python: tuple[int, ...] = ()  # the version that the notebook says it ran on
    is_script: bool = False

    @classmethod
    def of(cls, notebook: NotebookNode) -> "Submission":
        """A version of the master, as if a student had submitted it."""
        cells = [
            Cell(cell.source, cell.cell_type == "code", grade_id(cell), id=cell.get("id", ""))
            for cell in notebook.cells
        ]
        return cls(cells)


def content_of(file: Path | bytes) -> bytes:
    """A file's bytes. Raises NotGraded, with the end of a sentence that starts with its name."""
    size = len(file) if isinstance(file, bytes) else file.stat().st_size
    if size > MAX_BYTES:
        raise NotGraded(f"is {size / 1e6:.0f} MB; the limit is {MAX_BYTES / 1e6:.0f} MB")
    try:
        content = file if isinstance(file, bytes) else file.read_bytes()
    except OSError as error:
        raise NotGraded(f"can't be opened ({error.strerror})") from None
    if not content.strip():
        raise NotGraded("is empty")
    if content.startswith(b"%PDF"):
        raise NotGraded("is a PDF, not a notebook")
    return content


def parse(name: str, content: bytes, answers: Collection[str] = ()) -> Submission:
    """Reads a notebook or a .py file. The names of the answers tell where a script's cells end."""
    if is_script(name):
        return _script(content, answers)
    submission = _notebook(content)
    _limit_characters(sum(len(cell.source) for cell in submission.cells))
    return submission


def _limit_characters(length: int) -> None:
    if length > MAX_CODE_CHARACTERS:
        raise NotGraded(f"has {length} characters in its cells; the limit is {MAX_CODE_CHARACTERS}")


def _limit_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise NotGraded(f"has {count} cells; the limit is {MAX_CELLS}")


def is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def _script(content: bytes, answers: Collection[str]) -> Submission:
    source = without_payload(_clean_text(text_of(content)))
    _limit_characters(len(source))
    cells = [Cell(part.source, part.is_code) for part in scripts.cut(source, answers)]
    _limit_cells(len(cells))
    return Submission(cells, is_script=True)


def _notebook(content: bytes) -> Submission:
    try:
        data = json.loads(text_of(content))
    except (ValueError, RecursionError):
        raise NotGraded("is cut short or damaged: it is not valid JSON") from None
    raw_cells = _get(data, "cells")
    if not isinstance(raw_cells, list):
        raise NotGraded("is not a notebook: it has no cells")
    _limit_cells(len(raw_cells))
    cells = [_cell(raw_cell) for raw_cell in raw_cells]
    cells = [cell for cell in cells if not _is_pasted_picture(cell)]
    return Submission(cells, python=_python_version(data))


def _cell(raw_cell: Any) -> Cell:
    return Cell(
        source=without_payload(_clean_text(_get(raw_cell, "source"))),
        is_code=_get(raw_cell, "cell_type") == "code",
        grade_id=_clean_text(_get(raw_cell, "metadata", "nbgrader", "grade_id")),
        id=_clean_text(_get(raw_cell, "id")),
        is_ours=_is_ours(raw_cell),
    )


def _is_pasted_picture(cell: Cell) -> bool:
    """Whether this is a very long text cell without a grade_id, which is never a lost answer."""
    return not cell.is_code and not cell.grade_id and len(cell.source) >= MAX_TEXT_CELL_CHARACTERS


def _python_version(data: Any) -> tuple[int, ...]:
    """The major and minor version, as far as the notebook states them."""
    version = _clean_text(_get(data, "metadata", "language_info", "version"))
    numbers = re.findall(r"\d{1,3}", version)
    return tuple(int(number) for number in numbers[:2])


def _is_ours(raw_cell: Any) -> bool:
    """Whether a cell is read-only, and still matches the checksum that it was released with."""
    labels = _get(raw_cell, "metadata", "nbgrader")
    if not labels:
        return False
    try:
        cell = NotebookNode(cell_type=raw_cell["cell_type"], source=_clean_text(raw_cell["source"]))
        cell.metadata = {"nbgrader": labels}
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
    text = "".join(part for part in parts if isinstance(part, str))
    text = text.encode(errors="replace").decode()  # JSON allows half of a surrogate pair
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text.lstrip("\ufeff")
