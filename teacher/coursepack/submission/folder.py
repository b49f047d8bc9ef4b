"""A submission's folder: its files, and whether they have changed."""

import hashlib
import os
from pathlib import Path

from ..course.files import files_in
from .parsing import MAX_BYTES

MAX_EXCHANGE_FILE_BYTES = 1000
# nbgrader's exchange needs these two to send feedback back.
EXCHANGE_FILES = ("timestamp.txt", "submission_secret.txt")


def real_files(folder: Path) -> dict[str, Path]:
    """The student's real files. A link could point at the solutions or at another's work."""
    return {name: path for name, path in files_in(folder).items() if _is_real(path)}


def _is_real(path: Path) -> bool:
    return os.path.isfile(path) and not path.is_symlink()


def folder_digest(folder: Path) -> str:
    """A digest of the files. One that is too large or unreadable counts by name and size only."""
    total = hashlib.sha256()
    for name, path in real_files(folder).items():
        size = path.stat().st_size
        total.update(repr((name, size)).encode())
        if size <= MAX_BYTES and os.access(path, os.R_OK):
            total.update(path.read_bytes())
    return total.hexdigest()


def exchange_files(folder: Path) -> dict[str, bytes]:
    """The content of each of the exchange's files that is there, by its name."""
    contents = {}
    for name in EXCHANGE_FILES:
        path = folder / name
        if (
            _is_real(path)
            and os.access(path, os.R_OK)
            and path.stat().st_size < MAX_EXCHANGE_FILE_BYTES
        ):
            contents[name] = path.read_bytes()
    return contents
