"""One attempt in a download: whose it is, when it was made, and how its files are stored."""

import hashlib
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ...course.files import Files, is_notebook

RECEIPT = "blackboard-receipt.txt"
TIMESTAMP = "timestamp.txt"
MAX_NAME_BYTES = 200
_REFUSED_BY_WINDOWS = r'[<>:"|?*]|[. ]$'
_WINDOWS_DEVICE = r"(?i)^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)"  # also with a suffix: aux.txt


@dataclass
class Attempt:
    id: str
    name: str
    # The platform's own start of the path, by which it knows a returned feedback file.
    label: str = ""
    time: datetime | None = None  # as the platform's clock showed it, without a time zone
    # Higher is later; 0 if the download doesn't tell.
    order: float = 0
    late: bool = False  # Canvas says so, without a time
    files: Files = field(default_factory=dict)
    username: str = ""
    has_work: bool = False  # see work.py

    @property
    def clock(self) -> str:
        """The time as a record stores it; empty if there is none."""
        return self.time.isoformat() if self.time else ""

    @property
    def fingerprint(self) -> str:
        """A digest by which we know this attempt again in a later download."""
        digest = hashlib.sha256(repr(self.order).encode())
        for name, content in sorted(self.files.items()):
            if name != RECEIPT:  # which shows the current grade
                digest.update(name.encode() + hashlib.sha256(content).digest())
        return digest.hexdigest()[:12]


def gradable(paths: Collection[str]) -> list[str]:
    """What can be graded: the notebooks, or else the student's own Python files."""
    notebooks = [path for path in paths if is_notebook(path)]
    if notebooks:
        return notebooks
    python_files = [path for path in paths if path.lower().endswith(".py")]
    return [path for path in python_files if "puzzlekit" not in path.split("/")]


def laid_out(files: Files, assignment: str) -> Files:
    """The student's files under safe names, out of their wrapping folders."""
    paths = sorted(path for path in files if path and not path.endswith("/"))
    new_paths = _new_paths(paths, assignment)
    # A student's own timestamp.txt, file or folder, must not pass for the time of submission.
    taken = {TIMESTAMP}
    for new_path in new_paths.values():
        taken.update(folder.as_posix().casefold() for folder in Path(new_path).parents)
    stored = {}
    for path, new_path in new_paths.items():
        new_path = new_path.replace(f"{TIMESTAMP}/", "timestamp/")
        new_path = unused(new_path, taken)
        taken.add(new_path.casefold())
        stored[new_path] = files[path]
    return stored


def _new_paths(paths: list[str], assignment: str) -> dict[str, str]:
    """Where each file goes if nothing clashes. An only notebook gets the assignment's name."""
    common_start = os.path.commonprefix([path for path in paths if path != RECEIPT])
    wrapping = common_start.rpartition("/")[0] + "/"
    new_paths = {}
    for path in paths:
        parts = path.removeprefix(wrapping).split("/")
        new_paths[path] = "/".join(portable(part) for part in parts)
    notebooks = [path for path in paths if is_notebook(path)]
    if len(notebooks) == 1:
        new_paths[notebooks[0]] = f"{assignment}.ipynb"
    return new_paths


def portable(name: str) -> str:
    """A file name that Windows, macOS and Linux all accept."""
    name = re.sub(_REFUSED_BY_WINDOWS, "_", name)
    if len(name.encode()) > MAX_NAME_BYTES:
        name = f"{name[:35]}~{name[-12:]}"
    name = re.sub(_WINDOWS_DEVICE, r"\1_", name)
    return name or "_"


def unused(path: str, taken: set[str]) -> str:
    """The path, numbered if need be to differ from those taken, which are given case-folded."""
    stem, suffix = os.path.splitext(path)
    number = 1
    while path.casefold() in taken:
        number += 1
        path = f"{stem} ({number}){suffix}"
    return path
