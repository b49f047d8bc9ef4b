"""What all parts agree on about files: which are junk, which are notebooks, and how to write."""

import io
import os
import zipfile
from contextlib import suppress
from pathlib import Path

from bs4 import UnicodeDammit

TOUR = "rondleiding.ipynb"
ENGLISH_TOUR = "tour.ipynb"
_JUNK = {
    "__MACOSX",
    ".DS_Store",
    "Thumbs.db",
    "desktop.ini",
    "__pycache__",
    ".ipynb_checkpoints",
    ".virtual_documents",
    ".git",
    ".venv",
    "venv",
}

# Content by path, with "/" between the folders.
Files = dict[str, bytes]


def is_junk(name: str) -> bool:
    """Whether a file or folder of this name was left by a tool, and is nobody's work."""
    return name in _JUNK or name.startswith("._")


def is_notebook(path: str) -> bool:
    """Whether this names a notebook other than the tour. Browsers may add .txt or .json."""
    name = path.rpartition("/")[2].lower()
    return name.endswith((".ipynb", ".ipynb.txt", ".ipynb.json")) and name not in (
        TOUR,
        ENGLISH_TOUR,
    )


def files_in(folder: Path) -> dict[str, Path]:
    """Every file below the folder, by its path there, without junk."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_junk(name)]
        found += [Path(parent, name) for name in names if not is_junk(name)]
    return {path.relative_to(folder).as_posix(): path for path in sorted(found)}


def zipped(files: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)  # its fixed date keeps the zip reproducible
            entry.external_attr = 0o100644 << 16  # a plain file that all may read
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def decoded(content: bytes, otherwise: str = "windows-1252") -> UnicodeDammit:
    """Text, read by its byte order mark, or else as UTF-8, or else in the `otherwise` encoding."""
    return UnicodeDammit(content, user_encodings=["utf-8", otherwise, "latin-1"])


def text_of(content: bytes, otherwise: str = "windows-1252") -> str:
    if not content:
        return ""
    return decoded(content, otherwise).unicode_markup or ""


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that a crash leaves the old content or the new, never a part."""
    write_together({path: content})


def write_together(contents: dict[Path, bytes]) -> None:
    """Write files so that none changes until all are on the disk: a full disk leaves the old."""
    drafts = {path: path.with_name(f".{path.name}.part") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_bytes(contents[path])
        for path, draft in drafts.items():
            os.replace(draft, path)
    except OSError:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
        raise
