"""The folders that a test works in: the assignment's data files, and a place for temporary ones."""

import os
import sys
from contextlib import suppress

DATA = os.path.join(os.path.dirname(os.path.dirname(__file__)), "data")


class DataFiles:
    """The assignment's files, in the folder where the notebook runs."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._contents: dict[str, bytes] = {}  # by path
        for parent, _, names in os.walk(DATA):
            for name in names:
                original = os.path.join(parent, name)
                path = os.path.join(folder, os.path.relpath(original, DATA))
                self._contents[path] = _content(original)

    def restore(self) -> None:
        """Puts them back: one exercise's `open(name, "w")` must not cost the next."""
        with suppress(OSError):
            os.chdir(self._folder)
            for path, content in self._contents.items():
                if not _is_intact(path, content):
                    os.makedirs(os.path.dirname(path), exist_ok=True)
                    with open(path, "wb") as file:
                        file.write(content)


def _is_intact(path: str, content: bytes) -> bool:
    # The size first, since the student's code may have made the file huge.
    if not os.path.isfile(path) or os.path.getsize(path) != len(content):
        return False
    return _content(path) == content


def _content(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


def set_temporary_folder(folder: str) -> None:
    """Sets where `tempfile` works, without the time that importing it takes."""
    os.environ["TMPDIR"] = folder
    if "tempfile" in sys.modules:
        vars(sys.modules["tempfile"])["tempdir"] = folder
