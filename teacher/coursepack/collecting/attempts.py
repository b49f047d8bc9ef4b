"""One attempt in a download: whose it is, when it was made, and how its files are stored."""

import hashlib
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ..files import Files, is_notebook
from .archive import portable, unused

RECEIPT = "blackboard-receipt.txt"
TIMESTAMP = "timestamp.txt"
MONTHS = "jan feb mar|mrt|maa(?!n) apr may|mei jun jul aug sep oct|okt nov dec"


@dataclass
class Attempt:
    id: str
    name: str
    # The platform's own start of the path, by which it knows a returned feedback file.
    label: str = ""
    time: datetime | None = None  # as the platform's clock showed it, without a time zone
    # Higher is later; 0 if the download doesn't tell.
    order: float = 0
    late: bool = False
    files: Files = field(default_factory=dict)
    username: str = ""

    @property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr(self.order).encode())
        for name, content in sorted(self.files.items()):
            if name != RECEIPT:  # which shows the current grade
                digest.update(name.encode() + hashlib.sha256(content).digest())
        return digest.hexdigest()[:12]


def gradable(paths: Iterable[str]) -> list[str]:
    """What can be graded: the notebooks, or else the student's own Python files."""
    paths = list(paths)
    scripts = [p for p in paths if p.lower().endswith(".py") and "puzzlekit" not in p.split("/")]
    return list(filter(is_notebook, paths)) or scripts


def laid_out(files: Files, assignment: str) -> Files:
    """The student's files under safe names, out of their wrapping folders."""
    paths = sorted(path for path in files if path and not path.endswith("/"))
    own = [path for path in paths if path != RECEIPT]
    wrapping = os.path.commonprefix(own).rpartition("/")[0] + "/"
    names = {
        path: "/".join(map(portable, path.removeprefix(wrapping).split("/"))) for path in paths
    }
    if len(notebooks := list(filter(is_notebook, paths))) == 1:
        names[notebooks[0]] = f"{assignment}.ipynb"
    # A student's own timestamp.txt must not pass for the time of hand-in.
    taken = {TIMESTAMP} | {
        up.as_posix().casefold() for n in names.values() for up in Path(n).parents
    }
    stored = {}
    for path, name in names.items():
        name = unused(name.replace(f"{TIMESTAMP}/", "timestamp/"), taken)
        taken.add(name.casefold())
        stored[name] = files[path]
    return stored


def read_time(text: str) -> datetime | None:
    """Read 2025-10-10-10-22-00, Oct 10, 2025 1022 AM or 10 okt. 2025 10:22:05."""
    text = text.lower()
    month = next((n for n, name in enumerate(MONTHS.split(), 1) if re.search(name, text)), 0)
    clock = re.search(
        r"(\d\d?)\D+(\d{4})\D+(\d\d?)\D?(\d\d)(?::(\d\d))?(?: o'clock)?\s*([ap](?=\.? ?m))?", text
    )
    try:
        if month and clock:
            day, year, hour, minute, second = map(int, clock.groups("0")[:5])
            if clock[6]:
                hour = hour % 12 + (12 if clock[6] == "p" else 0)
            time = datetime(year, month, day, hour, minute, second)
        else:
            time = datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    return time if 1971 < time.year < 3000 else None  # what every system can convert
