"""The folders that a test works in: the assignment's data files, and a place for temporary ones."""

import functools
import os
import sys
from contextlib import suppress

DATA = os.path.join(os.path.dirname(os.path.dirname(__file__)), "data")


def restore_data(folder: str) -> None:
    """Puts the data files there: one exercise's `open(name, "w")` must not cost the next."""
    with suppress(OSError):
        os.chdir(folder)
    for original, path in _copies(folder).items():
        with suppress(OSError):
            _copy(original, path)


@functools.cache
def _copies(folder: str) -> dict[str, str]:
    """By the path of each data file, its path in this folder."""
    paths = [os.path.join(parent, name) for parent, _, names in os.walk(DATA) for name in names]
    return {path: os.path.join(folder, os.path.relpath(path, DATA)) for path in paths}


def _copy(original: str, path: str) -> None:
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(original, "rb") as source, open(path, "a+b") as file:
        content = source.read()
        file.seek(0)
        if file.read(len(content) + 1) != content:  # the student's code may have made it huge
            file.truncate(0)
            file.write(content)


def set_temporary_folder(folder: str) -> None:
    """Sets where `tempfile` works, without the time that importing it takes."""
    os.environ["TMPDIR"] = folder
    if "tempfile" in sys.modules:
        vars(sys.modules["tempfile"])["tempdir"] = folder


def bytes_in(folder: str) -> int:
    """The size of all the files in a folder and below it."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # it is gone already
                total += os.lstat(os.path.join(parent, name)).st_size
    return total
