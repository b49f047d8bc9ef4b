"""Read a download into memory, with the zips inside it, so that no path of it reaches the disk."""

import io
import os
import re
import zipfile
import zlib
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from ...course.errors import CourseError, NotGraded, StudentErrors
from ...course.files import Files, is_junk, text_of
from ...course.findings import Why
from ...students.name_matching import legible
from ...submission.parsing import MAX_BYTES
from .attempts import unused

# The limits for the whole download, unpacked.
MAX_MB = 1000
MAX_FILES = 100_000
# The limits for a zip inside it.
MAX_INNER_MB = 100
MAX_INNER_FILES = 5000
MAX_DEPTH = 3

_CHECKPOINT = re.compile(r"/\.ipynb_checkpoints/([^/]+)-checkpoint\.ipynb$")
_NAME_IS_UTF8 = 0x800  # a flag of a zip's entry
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


class Download:
    """The files in a zip, in a folder, or just one notebook or Python file.

    A zip inside it becomes a folder of the same name, such as `caesar.zip/`.
    """

    def __init__(self, path: Path) -> None:
        # A path that ends in "/" is a folder: an empty one may be a student's.
        self.files: Files = {}
        self.checkpoints: Files = {}  # Jupyter's, by the path of the notebook that each is of
        self.refused: list[str] = []  # a line for each file that was left out or not unpacked
        self._size = 0
        self._errors = StudentErrors()  # by file, as we don't know yet whose it is
        if not path.exists():
            raise CourseError(f"{path} does not exist. Give the zip or folder of submissions.")
        try:
            self._read(path)
        except UNREADABLE as error:
            raise CourseError(
                f"{path} can't be read ({error}). Download it again, or give the unzipped folder."
            ) from error
        self.refused += [f"{name}: {cause}" for name, cause in self._errors.items()]

    def _read(self, path: Path) -> None:
        if path.is_dir():
            for file in sorted(path.rglob("*")):
                name = file.relative_to(path).as_posix()
                with self._errors.catch(name):
                    self._read_from_disk(file, name)
        elif path.suffix.lower() in (".ipynb", ".py"):
            self._read_from_disk(path.resolve(), path.name)
        else:
            with zipfile.ZipFile(path) as archive:
                self._unpack(archive, folder="", depth=0)

    def _read_from_disk(self, file: Path, name: str) -> None:
        name = legible(text_of(os.fsencode(name)))
        if _has_junk(name):
            self._add_folder_above_junk(name)
            if _is_checkpoint(name, file.lstat().st_size) and not file.is_symlink():
                self._add_checkpoint(name, file.read_bytes())
        elif file.is_symlink():
            self.refused.append(f"{name}: skipped, because it is a link")
        elif file.is_dir():
            self._add_folder(name)
        elif file.is_file():
            self._size += file.stat().st_size
            self._check_limits()
            self._add_file(name, file.read_bytes(), depth=0)

    def _unpack(self, archive: zipfile.ZipFile, folder: str, depth: int) -> None:
        """Add what is in a zip to `folder`. `depth` counts the zips around this one."""
        self._size += _unpacked_size(archive)
        self._check_limits()
        for entry in archive.infolist():
            path = legible(_name_of(entry)).replace("\\", "/")
            name = folder + "/".join(part for part in path.split("/") if part.strip("."))
            if _has_junk(name):
                self._add_folder_above_junk(name)
                if _is_checkpoint(name, entry.file_size):
                    with suppress(NotGraded):
                        self._add_checkpoint(name, _content(archive, entry))
            elif path.endswith("/"):
                self._add_folder(name)
            else:
                with self._errors.catch(name):
                    self._add_file(name, _content(archive, entry), depth)

    def _add_file(self, name: str, content: bytes, depth: int) -> None:
        self._check_limits()
        if name in self.files:
            name = unused(name, {path.casefold() for path in self.files})
        archive = self._open_inner_zip(name, content, depth)
        if archive is None:
            self.files[name] = content
        else:
            self._add_folder(name)
            self._unpack(archive, folder=f"{name}/", depth=depth + 1)

    def _open_inner_zip(self, name: str, content: bytes, depth: int) -> zipfile.ZipFile | None:
        """The file as a zip, if it is one that may be unpacked. Any other zip is listed."""
        if not name.lower().endswith(".zip"):
            return None
        try:
            archive = zipfile.ZipFile(io.BytesIO(content))
        except UNREADABLE:
            self.refused.append(f"{name}: not unpacked, because it is damaged or is not a zip")
            return None
        too_large = _unpacked_size(archive) > MAX_INNER_MB * 10**6
        too_many = len(_without_junk(archive)) > MAX_INNER_FILES
        if too_large or too_many or depth >= MAX_DEPTH:
            self.refused.append(
                f"{name}: not unpacked, because it exceeds the limit of {MAX_INNER_MB} MB, "
                f"{MAX_INNER_FILES} files or {MAX_DEPTH} levels of zips"
            )
            return None
        return archive

    def _add_checkpoint(self, name: str, content: bytes) -> None:
        self._size += len(content)
        self._check_limits()
        self.checkpoints[_CHECKPOINT.sub(r"/\1.ipynb", name)] = content

    def _add_folder(self, name: str) -> None:
        if name.strip("/"):
            self.files[f"{name.rstrip('/')}/"] = b""

    def _add_folder_above_junk(self, name: str) -> None:
        """Keep the folder in which junk lies, as it may be all that a student submitted."""
        self._add_folder("/".join(takewhile(lambda part: not is_junk(part), name.split("/"))))

    def _check_limits(self) -> None:
        if self._size > MAX_MB * 10**6 or len(self.files) > MAX_FILES:
            raise CourseError(
                f"The download unpacks to more than {MAX_MB} MB or {MAX_FILES} files. "
                "Download the class in parts, and collect each."
            )


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Many programs write UTF-8 without saying so, which zipfile then reads as DOS would."""
    if entry.flag_bits & _NAME_IS_UTF8:
        return entry.filename
    return text_of(entry.filename.encode("cp437"), otherwise="cp437")


def _is_checkpoint(path: str, size: int) -> bool:
    return bool(_CHECKPOINT.search(path)) and size <= MAX_BYTES


def _has_junk(path: str) -> bool:
    return any(is_junk(part) for part in path.split("/"))


def _without_junk(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    entries = archive.infolist()
    return [entry for entry in entries if not _has_junk(entry.filename.replace("\\", "/"))]


def _unpacked_size(archive: zipfile.ZipFile) -> int:
    return sum(entry.file_size for entry in _without_junk(archive))


def _content(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # Only with these two methods does zipfile stop at the stated size if the zip lies about it.
    if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with suppress(*UNREADABLE), archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)
    raise NotGraded(Why.NOT_UNPACKED.of())
