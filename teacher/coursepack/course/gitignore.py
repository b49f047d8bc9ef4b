"""Keeps students' names, work and grades out of git."""

import os
from pathlib import Path

from .files import text_of
from .lock import LOCK

_IGNORED = """
# Student work is personal data
/submitted
/autograded
/feedback
/exchange
/fetched
/export
/grades.csv
/gradebook.db*
/.coursepack.lock
/students.csv
/course.toml

# Made by `coursepack release`
/release/*.ipynb
"""


def write_gitignore(root: Path) -> None:
    with (root / ".gitignore").open("a") as ignored:
        ignored.write(_IGNORED)


def complete_gitignore(root: Path) -> None:
    """Migrates the file that `init` wrote up to 1.2.0, which lacks the files that name students."""
    path = root / ".gitignore"
    lines = text_of(path.read_bytes()).splitlines() if os.access(path, os.W_OK) else []
    if f"/{LOCK}" in lines and "/students.csv" not in lines:
        with path.open("a") as ignored:
            ignored.write("\n# These name students\n/students.csv\n/course.toml\n")
