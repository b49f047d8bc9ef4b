"""Whose grade goes into each row of a grade file. All that we know of them must agree with it."""

from collections import defaultdict

from ...students.class_list import ClassList
from ...students.collected import DEFAULT_GROUP, Record
from ...students.csv_table import Row
from ...students.name_matching import Index, same_name
from ...students.person import Person
from ...students.worksheet import GROUP
from ..platforms import ANONYMOUS, CANVAS, MOODLE
from .gradefile import GradeFile


class Matching:
    """Gives each student the one row that fits them, and a Moodle group a row for each member."""

    def __init__(
        self,
        file: GradeFile,
        records: dict[str, Record],
        shares: dict[str, str],
        class_list: ClassList,
    ) -> None:
        """`shares` tells whose submission counts for each partner."""
        self._file = file
        self._class_list = class_list
        self._in_file = ClassList(file)
        self._by_platform_id: Index[Person] = Index()
        for person, row in self._in_file.rows.items():
            self._by_platform_id.add(person, [file.platform_id(row)])
        self.owners: dict[Row, str] = {}
        self.unmatched: dict[str, str] = {}  # why each of these students has no row
        claims = defaultdict(list)
        for student, record in records.items():
            if record.id == DEFAULT_GROUP and student in shares.values():
                continue  # `together` says whose it is
            for row in self._members(record) or self._own_row(student, record):
                claims[row].append(student)
        for row, students in claims.items():
            if len({shares.get(student, student) for student in students}) == 1:
                self.owners[row] = students[-1]  # partners come last, and may have a decision
            else:
                self.unmatched |= dict.fromkeys(students, "another submission matches the same row")

    def _members(self, record: Record) -> list[Row]:
        """Those who share a Moodle group's submission. Its id is the group's, and tells nobody."""
        if record.platform != MOODLE.name or self._file.platform is not MOODLE:
            return []
        rows = self._file.worksheet.members(record.name)
        # Students without a group share a folder, but never chose to work together.
        return [] if record.id == DEFAULT_GROUP and len(rows) > 1 else rows

    def _own_row(self, student: str, record: Record) -> list[Row]:
        """The student's row, or else none, with the reason in `unmatched`."""
        platform = self._file.platform
        if record.platform == platform.name and platform.id_heading:
            found = self._by_platform_id.with_id(record.id)
        else:
            found = self._in_file.candidates(record)
            if len(found) == 1 and self._may_be_namesake(record, found[0]):
                self.unmatched[student] = "the row with this name may be another student's"
                return []
        rows = [self._in_file.rows[person] for person in found if self._agrees(record, person)]
        if len(rows) == 1:
            return rows
        if rows:
            self.unmatched[student] = f"{len(rows)} rows of the grade file match"
        elif found:
            self.unmatched[student] = f"the row with this id belongs to {found[0].name}"
        else:
            self.unmatched[student] = self._why_no_row(record)
        return []

    def _may_be_namesake(self, record: Record, person: Person) -> bool:
        """Whether the class has two of this name, and no id says whose row this is."""
        if len(self._class_list.index.with_name(person.name)) < 2:
            return False
        in_list = self._class_list.person_of(record)
        return person not in self._in_file.index.with_id(*record.ids, *(in_list or Person()).ids)

    def _agrees(self, record: Record, person: Person) -> bool:
        if record.platform != MOODLE.name or record.may_hide_name or not self._file.columns(GROUP):
            return self._in_file.agrees(record, person)
        # Before version 4.1, each member has a folder "<group>-<name>".
        with_group = f"{self._file.cell(self._in_file.rows[person], GROUP)} {person.name}"
        return same_name(record.name, person.name) or same_name(record.name, with_group)

    def _why_no_row(self, record: Record) -> str:
        if record.platform == CANVAS.name and record.id.startswith(ANONYMOUS):
            return "Canvas hides who this is; collect a download with names"
        if record.id == DEFAULT_GROUP:
            return "Moodle doesn't say whose this is; name them under `together` in course.toml"
        if self._file.platform is MOODLE and self._in_file.index.with_name(record.name):
            return "no row has this id; Moodle's ids differ per assignment"
        return "no row matches" + ("" if self._in_file.has_names else "; the file has no names")
