"""Which folder in submitted/ an attempt goes to."""

import hashlib
import re
from collections.abc import Collection

from ..platforms import ANONYMOUS, DEFAULT_GROUP, PLAIN
from ..students.names import same_name, without_accents
from ..students.roster import Record, Roster
from .archive import portable
from .attempts import Attempt


def student_for(roster: Roster, platform: str, attempt: Attempt, present: Collection[str]) -> str:
    """The folder this person already has, or else a new name that is safe everywhere."""
    for student, record in roster.records.items():
        if record.platform == platform and _made(record, attempt):
            return student
    # A file named after a student's folder is that student's, unless both are in the download.
    named = roster.records.get(attempt.id)
    if platform == PLAIN and named and (named.id == attempt.id or named.id not in present):
        return attempt.id
    wish = attempt.id
    if platform not in (PLAIN, "Blackboard") and attempt.id != DEFAULT_GROUP:
        wish = f"{attempt.name.lower()[:40]}-{attempt.id.partition('-')[0]}"
    student = re.sub(r"[^\w@.]+", "-", without_accents(wish), flags=re.ASCII)[:80].strip("-.")
    if not student or student.lower() in map(str.lower, roster.records):
        digest = hashlib.sha256(f"{platform} {attempt.id}".encode()).hexdigest()
        student = f"{student or 'student'}-{digest[:6]}"
    return portable(student)


def _made(record: Record, attempt: Attempt) -> bool:
    """Whether an attempt on the same platform is this person's."""
    if record.id == attempt.id:
        return True
    if record.platform == "Brightspace":  # a resit has a folder of its own
        return attempt.id.startswith(f"{record.number}-") and same_name(record.name, attempt.name)
    if record.platform == "Canvas":  # a file keeps its number when names are hidden or shown
        hidden = record.id.startswith(ANONYMOUS) != attempt.id.startswith(ANONYMOUS)
        return hidden and record.order == attempt.order != 0
    return False
