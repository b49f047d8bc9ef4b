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
    return _script(content, answers) if is_script(name) else _notebook(content)


def _limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise NotGraded(f"has {count} {what}; the limit is {most}")


def is_script(name: str) -> bool:
    return name.lower().endswith(".py")


def _script(content: bytes, answers: Collection[str]) -> Submission:
    source = without_payload(_clean_text(text_of(content)))
    _limit(len(source), MAX_CODE_CHARACTERS, "characters")
    cells = [Cell(part.source, part.is_code) for part in scripts.cut(source, answers)]
    _limit(len(cells), MAX_CELLS, "cells")
    return Submission(cells, is_script=True)


def _notebook(content: bytes) -> Submission:
    try:
        data = json.loads(text_of(content))
    except (ValueError, RecursionError):
        raise NotGraded("is cut short or damaged: it is not valid JSON") from None
    raw_cells = _get(data, "cells")
    if not isinstance(raw_cells, list):
        raise NotGraded("is not a notebook: it has no cells")
    _limit(len(raw_cells), MAX_CELLS, "cells")
    cells = list(map(_cell, raw_cells))
    _limit(sum(len(cell.source) for cell in cells), MAX_CODE_CHARACTERS, "characters in its cells")
    return Submission(cells, python=_python_version(data))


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
