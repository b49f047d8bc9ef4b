"""Finds and reads the notebook in whatever a student handed in. Nothing here trusts it."""

import hashlib
import json
import os
import re
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum, is_locked, parse_utc

from .code import Code

MAX_BYTES = 25_000_000
MAX_CELLS = 1000
MAX_CODE_CHARACTERS = 300_000
MAX_NOTEBOOKS = 20
# nbgrader's exchange needs these two to send feedback back.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")
_JUNK = {".ipynb_checkpoints", "__MACOSX", "__pycache__", ".git", ".venv", "venv"}


class NotGraded(Exception):
    """Why a hand-in gets no grade, which is not the same as a 0."""


@dataclass(eq=False)
class Cell:
    source: str
    is_code: bool
    grade_id: str
    id: str
    is_ours: bool  # locked and unedited, though perhaps from an earlier release


@dataclass
class HandIn:
    cells: list[Cell]
    notes: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)


def files(folder: Path) -> list[Path]:
    """The student's real files. A link could point at the solutions or at another's work."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = set(folders) - _JUNK
        found += [Path(parent, name) for name in names if not name.startswith("._")]
    return sorted(path for path in found if _is_real(path))


def _is_real(path: Path) -> bool:
    return os.path.isfile(path) and not path.is_symlink()


def digest(folder: Path) -> str:
    total = hashlib.sha256()
    for path in files(folder):
        size = path.stat().st_size
        total.update(repr((path.relative_to(folder).as_posix(), size)).encode())
        if size <= MAX_BYTES and os.access(path, os.R_OK):
            total.update(path.read_bytes())
    return total.hexdigest()


def receipts(folder: Path) -> dict[str, bytes]:
    paths = [folder / name for name in RECEIPTS]
    return {
        path.name: path.read_bytes()
        for path in paths
        if _is_real(path) and os.access(path, os.R_OK) and path.stat().st_size < 1000
    }


def timestamp(folder: Path) -> datetime | None:
    try:
        when: datetime = parse_utc(receipts(folder)["timestamp.txt"].decode("utf-8-sig").strip())
    except (KeyError, ValueError, OverflowError):
        return None
    return when


def read(folder: Path, assignment: str, answers: set[str]) -> HandIn:
    """The notebook with the most of `answers` filled in, whatever its name or subfolder."""
    names = {_text(path.relative_to(folder).as_posix()): path for path in files(folder)}
    notebooks = [name for name in names if ".ipynb" in name.lower()]
    notebooks = notebooks or [name for name in names if name.endswith(".json")]
    if len(notebooks) > MAX_NOTEBOOKS:
        raise NotGraded(f"{len(notebooks)} notebooks were handed in; the limit is {MAX_NOTEBOOKS}")
    readable, unreadable, foreign = {}, [], []
    for name in notebooks:
        try:
            cells = _cells(names[name])
        except NotGraded as problem:
            unreadable.append(f"{name} {problem}")
            continue
        if any(
            cell.grade_id in answers or Code.of(cell.source).defines & answers for cell in cells
        ):
            readable[name] = cells
        else:
            foreign.append(f"{name} holds none of the exercises of {assignment}")
    if not readable:
        others = ", ".join([name for name in names if name not in RECEIPTS][:5]) or "nothing"
        raise NotGraded("; ".join(unreadable + foreign) or f"no notebook; found {others}")

    def started(name: str) -> int:
        return len(answers & {n for cell in readable[name] for n in _attempted(cell.source)})

    expected = f"{assignment}.ipynb"
    best = max(readable, key=lambda name: (started(name), name == expected, name))
    if unreadable and not started(best):
        raise NotGraded("; ".join([*unreadable, f"{best} is blank"]))
    hand_in = HandIn(readable[best], concerns=unreadable)
    if best != expected:
        hand_in.notes.append(f"graded {best}")
    sources = {name: [cell.source for cell in cells] for name, cells in readable.items()}
    if rivals := [name for name in readable if started(name) and sources[name] != sources[best]]:
        hand_in.concerns.append(f"graded {best}, but {', '.join(rivals)} has answers too")
    if own := [name for name in names if name.endswith(".py") and "puzzlekit/" not in name]:
        hand_in.notes.append(f"ignored {', '.join(own[:5])}: only the notebook is graded")
    return hand_in


def _attempted(source: str) -> frozenset[str]:
    code = Code.of(source)
    return code.started.union(
        re.findall(r"^(?:def|class) (\w+)", source, re.M) if code.error else ()
    )


def _cells(path: Path) -> list[Cell]:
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
    try:
        try:
            data = json.loads(content)  # which knows UTF-16 and byte order marks
        except UnicodeDecodeError:
            data = json.loads(content.decode("cp1252", errors="replace"))
    except (ValueError, RecursionError):
        raise NotGraded("is cut short or damaged: it is not valid JSON") from None
    if not isinstance(raw := _get(data, "cells"), list):
        raise NotGraded("is not a notebook: it has no cells")
    if len(raw) > MAX_CELLS:
        raise NotGraded(f"has {len(raw)} cells; the limit is {MAX_CELLS}")
    cells = [
        Cell(
            _text(_get(cell, "source")),
            _get(cell, "cell_type") == "code",
            _text(_get(cell, "metadata", "nbgrader", "grade_id")),
            _text(_get(cell, "id")),
            _is_ours(cell),
        )
        for cell in raw
    ]
    # A long text cell is a pasted picture, never a lost answer.
    cells = [cell for cell in cells if cell.is_code or len(cell.source) < 20_000]
    if (length := sum(len(cell.source) for cell in cells)) > MAX_CODE_CHARACTERS:
        raise NotGraded(f"has {length} characters in its cells; the limit is {MAX_CODE_CHARACTERS}")
    return cells


def _is_ours(raw: Any) -> bool:
    try:
        cell = from_dict({**raw, "source": _text(raw["source"]), "outputs": []})
        return bool(is_locked(cell) and compute_checksum(cell) == cell.metadata.nbgrader.checksum)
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
