"""Who a folder in submitted/ is on the platform, kept in <assignment>.json beside the hand-in."""

import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import Any

from ..course import Course, CourseError
from ..files import write_whole
from ..submissions.folder import timestamp
from .names import plain_id, same_name


def denotes(key: str, *known: str) -> bool:
    """Whether a teacher's word for a student is one of their ids, usernames or names."""
    return any(plain_id(key) == plain_id(text) or same_name(key, text) for text in known if text)


def in_utc(clock: str, timezone: tzinfo | None) -> datetime:
    """A platform's time as nbgrader keeps it: in UTC, without a zone."""
    local = datetime.fromisoformat(clock).replace(tzinfo=timezone)
    return local.astimezone(UTC).replace(tzinfo=None)


@dataclass
class Record:
    platform: str
    id: str
    name: str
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
    # The `clock` and `late` of each attempt on the shelf, by its folder's name.
    earlier: dict[str, dict[str, Any]] = field(default_factory=dict)

    @property
    def number(self) -> str:
        """The id of the person. Brightspace adds that of the assignment's folder."""
        return self.id.partition("-")[0] if self.platform == "Brightspace" else self.id

    @property
    def known_as(self) -> list[str]:
        return [self.id, self.number, self.username, self.name, *self.aliases]


class Roster:
    def __init__(self, course: Course, assignment: str) -> None:
        self.course, self.assignment = course, assignment
        self.records: dict[str, Record] = {}
        for folder in (course.root / course.directory.submitted_directory).glob("*"):
            if record := self._load(folder.name, assignment):
                self.records[folder.name] = record

    def elsewhere(self, student: str) -> Record | None:
        """What another assignment knows of this folder's student."""
        records = (self._load(student, other) for other in self.course.assignments())
        return next(filter(None, records), None)

    def find(self, key: str) -> list[str]:
        """The student folders that a teacher's key denotes. A folder's exact name is only that."""
        known: dict[str, list[str]] = {s: [] for s in self.course.students(self.assignment)}
        known |= {student: record.known_as for student, record in self.records.items()}
        if key in known:
            return [key]
        return [student for student in sorted(known) if denotes(key, student, *known[student])]

    def notes(self, student: str) -> list[str]:
        """What the teacher should know about which attempt counts."""
        record = self.records.get(student)
        return [record.note] if record and record.note else []

    def time_of(self, student: str, timezone: tzinfo | None) -> datetime | None:
        """When the hand-in came, in UTC; also if the time zone was set after collecting it."""
        record = self.records.get(student)
        if record and record.clock and record.timezone != str(timezone or ""):
            return in_utc(record.clock, timezone)
        return timestamp(self.course.submitted(student, self.assignment))

    def save(self, student: str, record: Record) -> None:
        self.records[student] = record
        path = self._path(student, self.assignment)
        content = json.dumps(asdict(record), indent=1).encode()
        if not path.is_file() or path.read_bytes() != content:
            write_whole(path, content)

    def _load(self, student: str, assignment: str) -> Record | None:
        path = self._path(student, assignment)
        try:
            return Record(**json.loads(path.read_bytes())) if path.is_file() else None
        except (ValueError, TypeError) as error:
            raise CourseError(f"{path} is damaged. Delete it and collect again.") from error

    def _path(self, student: str, assignment: str) -> Path:
        return self.course.submitted(student, assignment).with_name(f"{assignment}.json")
