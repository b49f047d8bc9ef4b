"""Blackboard's receipts: a .txt per attempt, which names the student and their files."""

import os
import re
from collections import defaultdict
from typing import NamedTuple

from ..files import Files
from ..platforms import BLACKBOARD, BLACKBOARD_ATTEMPT
from ..students.names import legible
from .attempts import RECEIPT, Attempt
from .times import read_time

# A receipt's first line, such as "Name: Student One (s0001)".
_STUDENT_LINE = r"\w+: *(?P<name>.*?) *\((?P<username>[^()/]+)\)"
# The headings of its other lines, in English and Dutch.
_FILE_NAME = "filename|bestandsnaam"
_DATE = "date submitted|datum .*|.*datum"


class _Student(NamedTuple):
    name: str
    username: str


def restore_names(files: Files) -> Files:
    """The files, with each name that Blackboard cut short restored from the attempt's receipt."""
    full_names = _full_names(files)
    restored = {}
    for path, content in files.items():
        top, slash, inside = path.partition("/")  # `top` may be a zip that we unpacked
        candidates = full_names.get(top, set())
        if len(candidates) == 1 and not _is_full_name(top):
            [full_name] = candidates
            full_path = full_name + slash + inside
            if full_name not in files and full_path not in restored:
                path = full_path
        restored[path] = content
    return restored


def _full_names(files: Files) -> dict[str, set[str]]:
    """For each receipt and each file that one lists, the full names that the receipts give it."""
    full_names = defaultdict(set)
    for path, content in files.items():
        if "/" in path or not path.endswith(".txt"):
            continue
        start = _start_of_names(path, content)
        if not start:
            continue
        full_names[path].add(f"{start}.txt")
        for name in _values(content, _FILE_NAME):
            full_names[name].add(f"{start}_{name}")
    return full_names


def _is_full_name(path: str) -> bool:
    return bool(re.fullmatch(BLACKBOARD.download_pattern, path))


def _start_of_names(path: str, receipt: bytes) -> str:
    """How the names of this receipt's attempt begin; empty if the file is no receipt."""
    if re.fullmatch(BLACKBOARD_ATTEMPT + r"\.txt", path):
        return path.removesuffix(".txt")
    if _is_full_name(path):  # a student's own text file
        return ""
    student = _student_in(receipt)
    dates = _values(receipt, _DATE)
    time = read_time(dates[0]) if dates else None
    if not student or not time:
        return ""
    return f"_{student.username}_attempt_{time:%Y-%m-%d-%H-%M-%S}"  # the title is lost


def find_usernames(attempts: list[Attempt]) -> None:
    """Cut each attempt's id down from <title>_<username> to the username.

    Both may contain underscores. A receipt tells where the title ends; without any, the title is
    what all ids start with.
    """
    ids_with_title = [attempt.id for attempt in attempts if not attempt.id.startswith("_")]
    title = os.path.commonprefix(ids_with_title).rpartition("_")[0]
    without_receipt = []
    for attempt in attempts:
        attempt.label = ""
        student = _student_in(attempt.files.get(RECEIPT, b""))
        if student and attempt.id.endswith(f"_{student.username}"):
            title = attempt.id.removesuffix(f"_{student.username}") or title
            attempt.id = student.username
            attempt.name = student.name
        else:
            without_receipt.append(attempt)
    for attempt in without_receipt:
        attempt.id = attempt.id.removeprefix(f"{title}_")


def _lines(receipt: bytes) -> list[str]:
    text = receipt.decode("utf-8-sig", errors="replace")
    return [legible(line).strip() for line in text.split("\n")]


def _student_in(receipt: bytes) -> _Student | None:
    first_line = _lines(receipt[:500])[0]
    match = re.fullmatch(_STUDENT_LINE, first_line)
    return _Student(match["name"], match["username"]) if match else None


def _values(receipt: bytes, heading_pattern: str) -> list[str]:
    """The value of each line "<heading>: <value>" whose heading fits."""
    values = []
    for line in _lines(receipt):
        heading, _, value = line.partition(":")
        if re.fullmatch(heading_pattern, heading, re.IGNORECASE):
            values.append(value.strip())
    return values
