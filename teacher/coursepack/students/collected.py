"""What has been collected of each student, and who they are on the platform.

Each record is kept in submitted/<student>/<assignment>.json.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from ..course.errors import NotGraded, StudentErrors
from ..course.files import write_whole
from ..course.findings import Why
from ..course.settings import in_utc
from ..master.assignment import Assignment
from ..submission.times import stamped_time

DEFAULT_GROUP = "default-group"  # the id that we give Moodle's folder for students without a group
_OLD_NOTES = {
    "you chose": Why.CHOSEN,
    "the last attempt is": Why.LAST_IS_BLANK,
    "the last attempt holds": Why.LAST_IS_NO_NOTEBOOK,
}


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
    # More ids and names. Releases up to 1.2.0 stored those of the last grade file.
    aliases: list[str] = field(default_factory=list)
    # The platform's time of the attempt that counts, and the zone in which we read it.
    clock: str = ""
    timezone: str = ""
    is_mailed: bool = False  # that attempt came without a platform
    may_be_older: bool = False  # than the attempt that it replaced
    collected: str = ""  # when, in UTC, we first had it
    # Moodle's download has no times. So we note, in UTC, when the last one without that attempt
    # was made, and when the last one of all.
    previous_download: str = ""
    latest_download: str = ""
    note: str = ""  # the name of a `Why`, if the last attempt doesn't count
    # The `arrival` of each attempt in <assignment>.earlier/, by its folder's name.
    earlier: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Record":
        """Also migrates a record of the releases up to 1.3.0."""
        if data.pop("seconds_late", 0):
            data["late"] = True
        if mailed := data.pop("mailed", ""):
            data |= {"is_mailed": True, "collected": mailed}
        if (note := data.get("note")) and note not in Why.__members__:
            causes = [cause for start, cause in _OLD_NOTES.items() if note.startswith(start)]
            data["may_be_older"] = note.startswith("this replaced a mailed file")
            data["note"] = causes[0].name if causes else ""
        return cls(**data)

    @property
    def arrival(self) -> dict[str, Any]:
        """What we know of when the attempt that counts came in."""
        return {name: getattr(self, name) for name in ("clock", "late", "is_mailed", "collected")}

    @property
    def why(self) -> Why | None:
        return Why[self.note] if self.note else None

    @property
    def person_id(self) -> str:
        """The id without the number of the assignment's folder, which Brightspace adds."""
        if self.platform == "Brightspace":
            return self.id.partition("-")[0]
        return self.id

    @property
    def ids(self) -> list[str]:
        return [self.id, self.person_id, self.username, *self.aliases]

    @property
    def may_hide_name(self) -> bool:
        """Canvas names a group's work after the group, and Moodle can mark anonymously."""
        return self.platform == "Canvas" or self.name.casefold() in ("participant", "deelnemer")

    @property
    def is_one_word(self) -> bool:
        """Whether all that we know is a name of a file or a folder: an id, or else a name."""
        return self.name == self.id


class Collected:
    """The records of one assignment, by the name of each student's folder."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.course = course = assignment.course
        self.records: dict[str, Record] = {}
        self.unreadable = StudentErrors()
        submitted = course.root / course.directory.submitted_directory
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

    def record_of(self, student: str) -> Record:
        """Their record, or else one that has only their folder's name."""
        return self.records.get(student) or Record("", id=student, name=student)

    def in_utc(self, clock: str) -> datetime:
        """A platform's time, read in the course's time zone."""
        return in_utc(datetime.fromisoformat(clock), self.assignment.settings.timezone)

    def time_of(self, student: str) -> datetime | None:
        """When the submission came, in UTC; also if the time zone was set after collecting it."""
        record = self.record_of(student)
        if record.clock and record.timezone != self.zone_name:
            return self.in_utc(record.clock)
        return stamped_time(self.assignment, self.assignment.submitted(student))

    @property
    def zone_name(self) -> str:
        """The course's time zone as a record stores it; empty for this computer's own."""
        return str(self.assignment.settings.timezone or "")

    def earlier_times(self, student: str) -> dict[Path, datetime | None]:
        """The time in UTC of each of the other attempts, by its folder."""
        earlier = self.record_of(student).earlier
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
            return Record.from_data(dict(json.loads(path.read_bytes())))
        except (ValueError, TypeError, AttributeError) as error:
            raise NotGraded(Why.RECORD_DAMAGED.of(file=str(path))) from error

    def _path(self, student: str, assignment: str) -> Path:
        return self.course.submitted(student, assignment).with_name(f"{assignment}.json")
