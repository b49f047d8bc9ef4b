"""Who each folder in submitted/ is on the platform, kept in <student>/<assignment>.json."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from ..course.errors import NotGraded, StudentErrors
from ..course.files import write_whole
from ..course.settings import in_utc
from ..master.assignment import Assignment
from ..submission.times import stamped_time
from .names import plain_id, same_name


def denotes(key: str, *known: str) -> bool:
    """Whether a teacher's word for a student is one of their ids, usernames or names."""
    return any(plain_id(key) == plain_id(text) or same_name(key, text) for text in known if text)


@dataclass
class Record:
    """Who a student is on the platform, and what has been collected of them for one assignment."""

    platform: str  # its name
    id: str
    name: str
    # `label`, `late` and `order` are as in collecting's `Attempt`.
    label: str = ""
    late: bool = False
    order: float = 0
    # Fingerprints of the attempts collected so far; the one that counts comes last.
    seen: list[str] = field(default_factory=list)
    username: str = ""
    # The ids and names in this student's row of the last grade file.
    aliases: list[str] = field(default_factory=list)
    # The platform's time of the attempt that counts, and the zone in which we read it.
    clock: str = ""
    timezone: str = ""
    note: str = ""  # why the attempt that counts is not the last
    # The `clock` and `late` of each attempt in <assignment>.earlier/, by its folder's name.
    earlier: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def person_id(self) -> str:
        """The id without the number of the assignment's folder, which Brightspace adds."""
        if self.platform == "Brightspace":
            return self.id.partition("-")[0]
        return self.id

    @property
    def known_as(self) -> list[str]:
        return [self.id, self.person_id, self.username, self.name, *self.aliases]


class Roster:
    """The records of one assignment, by the name of each student's folder."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.course = course = assignment.course
        self.records: dict[str, Record] = {}
        self.unreadable = StudentErrors()
        submitted = course.root / course.directory.submitted_directory
        self._others_path = submitted / f".{assignment.name}-others.json"
        for folder in submitted.glob("*"):
            with self.unreadable.catch(folder.name):
                if record := self._load(folder.name, assignment.name):
                    self.records[folder.name] = record

    def elsewhere(self, student: str) -> Record | None:
        """This student's record for any of the course's assignments."""
        for assignment in self.course.assignments():
            with suppress(NotGraded, OSError):  # that assignment names it
                if record := self._load(student, assignment):
                    return record
        return None

    def others(self) -> list[list[str]] | None:
        """The ids and the name of each student in the last grade file who had no submission.

        None if no grade file has been seen.
        """
        try:
            rows: list[list[str]] = json.loads(self._others_path.read_bytes())
        except (OSError, ValueError):  # the next `export --into` writes it anew
            return None
        return rows

    def save_others(self, rows: list[list[str]]) -> None:
        write_whole(self._others_path, json.dumps(rows).encode())

    def find(self, key: str) -> list[str]:
        """The student folders that a teacher's key denotes. A folder's exact name is only that."""
        students = {*self.course.students(self.assignment.name), *self.records}
        if key in students:
            return [key]
        return [student for student in sorted(students) if denotes(key, *self._known_as(student))]

    def _known_as(self, student: str) -> list[str]:
        record = self.records.get(student)
        return [student, *record.known_as] if record else [student]

    def notes(self, student: str) -> list[str]:
        """What the teacher should know about which attempt counts."""
        record = self.records.get(student)
        return [record.note] if record and record.note else []

    def in_utc(self, clock: str) -> datetime:
        """A platform's time, read in the course's time zone."""
        return in_utc(datetime.fromisoformat(clock), self.assignment.settings.timezone)

    def time_of(self, student: str) -> datetime | None:
        """When the submission came, in UTC; also if the time zone was set after collecting it."""
        record = self.records.get(student)
        if record and record.clock and record.timezone != self.zone_name:
            return self.in_utc(record.clock)
        return stamped_time(self.assignment, self.assignment.submitted(student))

    @property
    def zone_name(self) -> str:
        """The course's time zone as a record stores it; empty for this computer's own."""
        return str(self.assignment.settings.timezone or "")

    def earlier_times(self, student: str) -> dict[Path, datetime | None]:
        """The time in UTC of each of the other attempts, by its folder."""
        record = self.records.get(student)
        earlier = record.earlier if record else {}
        times = {}
        for folder in sorted(self.assignment.earlier(student).glob("*")):
            clock = earlier.get(folder.name, {}).get("clock")
            times[folder] = self.in_utc(clock) if clock else stamped_time(self.assignment, folder)
        return times

    def save(self, student: str, record: Record) -> None:
        """Store the record. A file that is up to date is left untouched."""
        content = json.dumps(asdict(record), indent=1).encode()
        path = self._path(student, self.assignment.name)
        if not path.is_file() or path.read_bytes() != content:
            write_whole(path, content)
        self.records[student] = record

    def _load(self, student: str, assignment: str) -> Record | None:
        path = self._path(student, assignment)
        if not path.is_file():
            return None
        try:
            return Record(**json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise NotGraded(f"{path} is damaged; delete it and collect again") from error

    def _path(self, student: str, assignment: str) -> Path:
        return self.course.submitted(student, assignment).with_name(f"{assignment}.json")
