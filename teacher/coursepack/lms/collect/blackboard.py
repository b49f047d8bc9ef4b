"""Blackboard's receipts: a .txt per attempt, which names the student."""

import os
import re

from ...course.files import text_of
from ...students.name_matching import legible
from .attempts import RECEIPT, Attempt

# A receipt's first line, such as "Name: Student One (s0001)".
_STUDENT_LINE = r"\w+: *(?P<name>.*?) *\((?P<username>[^()/]+)\)"


def find_usernames(attempts: list[Attempt]) -> None:
    """Cut each attempt's id down from <title>_<username> to the username.

    Both may contain underscores. A receipt tells where the title ends; without any, the title is
    what all ids start with.
    """
    title = os.path.commonprefix([attempt.id for attempt in attempts]).rpartition("_")[0]
    without_receipt = []
    for attempt in attempts:
        attempt.label = ""
        first_line = text_of(attempt.files.get(RECEIPT, b"")).partition("\n")[0]
        student = re.fullmatch(_STUDENT_LINE, legible(first_line[:500]).strip())
        if student and attempt.id.endswith(f"_{student['username']}"):
            title = attempt.id.removesuffix(f"_{student['username']}")
            attempt.id = student["username"]
            attempt.name = student["name"]
        else:
            without_receipt.append(attempt)
    for attempt in without_receipt:
        attempt.id = attempt.id.removeprefix(f"{title}_")
    for attempt in attempts:
        attempt.username = attempt.id
