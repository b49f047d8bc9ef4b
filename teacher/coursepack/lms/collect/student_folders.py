"""Which folder in submitted/ an attempt goes to."""

import hashlib
import re
from collections import defaultdict

from ...course.errors import NotGraded
from ...course.findings import Why
from ...course.settings import CLASS_LIST
from ...students.collected import DEFAULT_GROUP, Record
from ...students.lookup import People
from ...students.name_matching import same_name, without_accents
from ..platforms import ANONYMOUS, BRIGHTSPACE, CANVAS, PLAIN, Platform
from .attempts import Attempt, portable


class Folders:
    """The students' folders, for one download. A new student gets a record."""

    def __init__(self, people: People, platform: Platform, attempts: list[Attempt]) -> None:
        self._people = people
        self._collected = people.collected
        self._platform = platform
        self._ids_in_download = {attempt.id for attempt in attempts}
        self._taken: set[str] = set()
        self._by_clue: dict[object, list[str]] = defaultdict(list)
        for student, record in self._collected.records.items():
            self._know(student, record)

    def _know(self, student: str, record: Record) -> None:
        self._taken.add(student.lower())
        if record.platform == self._platform.name:
            for clue in filter(None, [record.person_id, record.order]):
                self._by_clue[clue].append(student)

    def of(self, attempt: Attempt) -> str:
        """The folder that this person already has, or else a new name that is safe everywhere."""
        new = Record(self._platform.name, attempt.id, attempt.name, attempt.label)
        new.username = attempt.username
        same_file = self._by_clue[attempt.order] if self._platform is CANVAS else []
        for student in self._by_clue[new.person_id] + same_file:
            if _is_same_person(self._collected.records[student], attempt):
                return student
        student = self._by_word(new) if self._platform is PLAIN else self._by_class_list(new)
        if student not in self._collected.records:
            self._collected.save(student, new)
            self._know(student, new)
        return student

    def _by_word(self, new: Record) -> str:
        """For a file that the teacher named after a student."""
        person = self._people.find(new.id)
        # Google Forms puts " - First Last" after the student's own name for the file.
        name = new.id.rpartition(" - ")[2]
        if not person and (person := self._people.find(name)):
            new.id = new.name = name
        if not person and self._people.has_list:
            raise NotGraded(Why.NOT_IN_LIST.of(file=CLASS_LIST))
        if not person:
            return self._new_folder(new)
        owner = self._collected.record_of(person.folder)
        is_in_download_too = owner.platform == PLAIN.name and owner.id in self._ids_in_download
        if is_in_download_too and not self._people.has_list:
            return self._new_folder(new)
        return self._people.folder_of(person, otherwise=self._new_folder(new))

    def _by_class_list(self, new: Record) -> str:
        """A student's first file from the platform joins the one that they mailed."""
        person = self._people.class_list.person_of(new)
        for one in [person] if person else self._people.matches(new.username):
            if self._collected.record_of(one.folder).platform == PLAIN.name:
                return one.folder
        return self._new_folder(new)

    def _new_folder(self, new: Record) -> str:
        if self._platform.id_is_readable or new.id == DEFAULT_GROUP:
            folder = new.id
        else:
            folder = f"{new.name.lower()[:40]}-{new.person_id}"
        folder = re.sub(r"[^\w@.]+", "-", without_accents(folder), flags=re.ASCII)
        folder = folder[:80].strip("-.")
        if not folder or folder.lower() in self._taken:
            digest = hashlib.sha256(f"{new.platform} {new.id}".encode()).hexdigest()
            folder = f"{folder or 'student'}-{digest[:6]}"
        return portable(folder)


def _is_same_person(record: Record, attempt: Attempt) -> bool:
    """For a record that has the attempt's person id, or the number of its file on Canvas."""
    if record.id == attempt.id:
        return True
    if record.platform == BRIGHTSPACE.name:  # a resit has a folder of its own
        return same_name(record.name, attempt.name)
    # A file keeps its number when names are hidden or shown.
    return record.id.startswith(ANONYMOUS) != attempt.id.startswith(ANONYMOUS)
