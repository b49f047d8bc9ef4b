"""Read a download into memory, with the zips inside it, so that no path of it reaches the disk."""

import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from ..course import CourseError
from ..files import Files, is_junk

MAX_MB, MAX_FILES = 1000, 100_000
MAX_INNER_MB, MAX_INNER_FILES, MAX_DEPTH = 100, 5000, 3
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class Download:
    def __init__(self, path: Path) -> None:
        # A path that ends in "/" is a folder: an empty one may be a student's.
        self.files: Files = {}
        self.refused: list[str] = []
        self._size = 0
        if not path.exists():
            raise CourseError(f"{path} does not exist. Give the zip or folder of hand-ins.")
        try:
            if path.is_dir():
                for file in sorted(path.rglob("*")):
                    self._read_file(file, file.relative_to(path).as_posix())
            elif path.suffix.lower() in (".ipynb", ".py"):
                self._read_file(path.resolve(), path.name)
            else:
                with zipfile.ZipFile(path) as archive:
                    self._unpack(archive, "", depth=0)
        except UNREADABLE as error:
            raise CourseError(
                f"{path} can't be read ({error}). Download it again, or give the unzipped folder."
            ) from error

    def _read_file(self, file: Path, name: str) -> None:
        name = legible(os.fsencode(name).decode(errors="replace"))
        if self._skip_junk(name):
            return
        if file.is_symlink():
            self.refused.append(f"{name}: refused, it is a link")
        elif file.is_dir():
            self.files[f"{name}/"] = b""
        elif file.is_file():
            self._count(file.stat().st_size)
            self._add(name, file.read_bytes(), depth=0)

    def _unpack(self, archive: zipfile.ZipFile, folder: str, depth: int) -> None:
        self._count(sum(entry.file_size for entry in archive.infolist()))
        for entry in archive.infolist():
            raw = legible(entry.filename).replace("\\", "/")
            name = folder + "/".join(part for part in raw.split("/") if part not in ("", "."))
            if re.search(r"^/|^[A-Za-z]:|(^|/)\.\.(/|$)", raw):
                self.refused.append(f"{folder}{raw}: refused, its path leaves the folder")
            elif name == folder or self._skip_junk(name):
                continue
            elif stat.S_ISLNK(entry.external_attr >> 16):
                self.refused.append(f"{name}: refused, it is a link")
            elif raw.endswith("/"):
                self.files[f"{name}/"] = b""
            else:
                try:
                    self._add(name, _content(archive, entry), depth)
                except UNREADABLE:
                    self.refused.append(f"{name}: damaged, encrypted or packed in an unusual way")

    def _add(self, name: str, content: bytes, depth: int) -> None:
        self._count(0)
        if name in self.files:
            name = unused(name, set(map(str.casefold, self.files)))
        if name.lower().endswith(".zip"):
            try:
                archive = zipfile.ZipFile(io.BytesIO(content))
            except UNREADABLE:
                self.refused.append(f"{name}: not unpacked, it is damaged or no zip")
            else:
                sizes = [entry.file_size for entry in archive.infolist()]
                small = sum(sizes) <= MAX_INNER_MB * 10**6 and len(sizes) <= MAX_INNER_FILES
                if small and depth < MAX_DEPTH:
                    self.files[f"{name}/"] = b""
                    return self._unpack(archive, f"{name}/", depth + 1)
                self.refused.append(
                    f"{name}: not unpacked, it is past {MAX_INNER_MB} MB, "
                    f"{MAX_INNER_FILES} files or {MAX_DEPTH} zips deep"
                )
        self.files[name] = content

    def _skip_junk(self, name: str) -> bool:
        """Whether to leave this out. The folder that holds it is still noted."""
        parts = name.split("/")
        clean = list(takewhile(lambda part: not is_junk(part), parts))
        if clean and clean != parts:
            self.files["/".join(clean) + "/"] = b""
        return clean != parts

    def _count(self, size: int) -> None:
        self._size += size
        if self._size > MAX_MB * 10**6 or len(self.files) > MAX_FILES:
            raise CourseError(
                f"The download unpacks to more than {MAX_MB} MB or {MAX_FILES} files. "
                "Download the class in parts, and collect each."
            )


def _content(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # Only with these two methods does zipfile stop at the stated size if the zip lies about it.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile
    with archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)


def legible(text: str) -> str:
    """Undo UTF-8 that was read in a DOS or Windows code page, and macOS's loose accents."""
    for code_page in ("cp437", "cp1252"):
        with suppress(UnicodeError):
            text = text.encode(code_page).decode()
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", unicodedata.normalize("NFC", text))


def unused(path: str, taken: set[str]) -> str:
    """The path, numbered if need be to differ from those taken, which are given case-folded."""
    (stem, suffix), number = os.path.splitext(path), 1
    while path.casefold() in taken:
        number += 1
        path = f"{stem} ({number}){suffix}"
    return path


def portable(name: str) -> str:
    """A file name that Windows, macOS and Linux all accept."""
    name = re.sub(r'[<>:"|?*]|[. ]$', "_", name)
    if len(name.encode()) > 200:
        name = f"{name[:35]}~{name[-12:]}"
    return re.sub(r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", r"\1_", name) or "_"
