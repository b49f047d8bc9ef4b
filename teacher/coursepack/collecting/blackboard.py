"""Blackboard's receipts: a .txt per attempt, which names the student and their files."""

import os
import re
from collections import defaultdict

from ..files import Files
from .archive import legible
from .attempts import RECEIPT, Attempt, read_time

ATTEMPT = r"(?P<id>[^/]+?)_(attempt|poging)_(?P<time>\d{4}(-\d\d){5})"
PATTERN = ATTEMPT + r"(_|(?=\.txt$))(?P<file>.*)"


def restore_names(files: Files) -> Files:
    """Blackboard cuts a long name short. Give such a file the name that its receipt tells."""
    new_names = defaultdict(set)
    for path, content in files.items():
        if "/" in path or not path.endswith(".txt") or not (start := _start(path, content)):
            continue
        new_names[path].add(f"{start}.txt")
        for name in _values(content, "filename|bestandsnaam"):
            new_names[name].add(f"{start}_{name}")
    restored = {}
    for path, content in files.items():
        top, slash, rest = path.partition("/")
        if len(new_names[top]) == 1 and not re.fullmatch(PATTERN, top):
            [name] = new_names[top]
            if name not in files and name + slash + rest not in restored:
                top = name
        restored[top + slash + rest] = content
    return restored


def _start(path: str, receipt: bytes) -> str:
    """How the names of this receipt's attempt begin; empty if the file is no receipt."""
    if re.fullmatch(ATTEMPT + r"\.txt", path):
        return path.removesuffix(".txt")
    username = _student(receipt)[1]
    times = [read_time(text) for text in _values(receipt, "date submitted|datum .*|.*datum")]
    if re.fullmatch(PATTERN, path) or not (username and times and times[0]):
        return ""
    return f"_{username}_attempt_{times[0]:%Y-%m-%d-%H-%M-%S}"


def find_usernames(attempts: list[Attempt]) -> None:
    """Split <title>_<username>, though both may hold underscores. A receipt settles it."""
    titled = [attempt.id for attempt in attempts if not attempt.id.startswith("_")]
    title = os.path.commonprefix(titled).rpartition("_")[0]
    without_receipt = []
    for attempt in attempts:
        attempt.label = ""
        name, username = _student(attempt.files.get(RECEIPT, b""))
        if username and attempt.id.endswith(f"_{username}"):
            title = attempt.id.removesuffix(f"_{username}") or title
            attempt.name, attempt.id = name, username
        else:
            without_receipt.append(attempt)
    for attempt in without_receipt:
        attempt.id = attempt.id.removeprefix(f"{title}_")


def _lines(receipt: bytes) -> list[str]:
    text = receipt.decode("utf-8-sig", errors="replace")
    return [legible(line).strip() for line in text.split("\n")]


def _student(receipt: bytes) -> tuple[str, str]:
    """Name and username, from the line "Name: Student One (s0001)"."""
    line = re.fullmatch(r"\w+: *(.*?) *\(([^()/]+)\)", _lines(receipt[:500])[0])
    return (line[1], line[2]) if line else ("", "")


def _values(receipt: bytes, heading: str) -> list[str]:
    pairs = (line.partition(":") for line in _lines(receipt))
    return [value.strip() for key, _, value in pairs if re.fullmatch(heading, key, re.I)]
