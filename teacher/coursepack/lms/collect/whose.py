"""Which folder in submitted/ an attempt goes to."""

import hashlib
import re
from collections.abc import Collection

from ...students.names import same_name, without_accents
from ...students.roster import Record, Roster
from ..platforms import ANONYMOUS, BRIGHTSPACE, CANVAS, DEFAULT_GROUP, PLAIN, Platform
from .attempts import Attempt
from .filenames import portable


def student_for(
    roster: Roster, platform: Platform, attempt: Attempt, ids_in_download: Collection[str]
) -> str:
    """The folder this person already has, or else a new name that is safe everywhere."""
    for student, record in roster.records.items():
        if record.platform == platform.name and _is_same_person(record, attempt):
            return student
    if platform is PLAIN and attempt.id in roster.records:
        # A file named after a student's folder is that student's, unless both are in the download.
        owner = roster.records[attempt.id]
        if owner.id == attempt.id or owner.id not in ids_in_download:
            return attempt.id
    return _new_folder(roster, platform, attempt)


def _is_same_person(record: Record, attempt: Attempt) -> bool:
    """Whether an attempt on the record's platform is this person's."""
    if record.id == attempt.id:
        return True
    if record.platform == BRIGHTSPACE.name:  # a resit has a folder of its own
        same_person_id = attempt.id.startswith(f"{record.person_id}-")
        return same_person_id and same_name(record.name, attempt.name)
    if record.platform == CANVAS.name:  # a file keeps its number when names are hidden or shown
        one_is_anonymous = record.id.startswith(ANONYMOUS) != attempt.id.startswith(ANONYMOUS)
        same_file_number = attempt.order != 0 and attempt.order == record.order
        return one_is_anonymous and same_file_number
    return False


def _new_folder(roster: Roster, platform: Platform, attempt: Attempt) -> str:
    if platform.id_is_readable or attempt.id == DEFAULT_GROUP:
        folder = attempt.id
    else:
        person_id = attempt.id.partition("-")[0]
        folder = f"{attempt.name.lower()[:40]}-{person_id}"
    folder = re.sub(r"[^\w@.]+", "-", without_accents(folder), flags=re.ASCII)
    folder = folder[:80].strip("-.")
    taken = {student.lower() for student in roster.records}
    if not folder or folder.lower() in taken:
        digest = hashlib.sha256(f"{platform.name} {attempt.id}".encode()).hexdigest()
        folder = f"{folder or 'student'}-{digest[:6]}"
    return portable(folder)
