"""Whose grade goes into each row of a grade file, where groups and partners share a submission."""

from typing import NamedTuple

from ...course.files import write_whole
from ...results import Result
from ...students.class_list import last_grade_file
from ...students.names import letters, words
from ...students.roster import Record, Roster
from ...students.table import Row
from ..platforms import DEFAULT_GROUP, MOODLE
from .gradefile import GradeFile
from .matching import match


class _Claim(NamedTuple):
    student: str  # whose grade it is
    person: Record  # whose row we look for: that student, or a member of that group


class Unmatched(NamedTuple):
    student: str
    person: Record
    reason: str


class Owners:
    """The student whose grade goes into each row. A Moodle group has a row for each member."""

    def __init__(self, file: GradeFile, results: list[Result], records: dict[str, Record]) -> None:
        self._file = file
        self.records = records
        shares = {result.student: result.shares for result in results if result.shares}
        claims = _claims(file, records, givers=set(shares.values()))
        people = {}
        submitters = {}
        for key, (student, person) in claims.items():
            people[key] = person
            submitters[key] = shares.get(student, student)
        matching = match(file, people, submitters)

        self.by_row: dict[Row, str] = {}
        for key, row in matching.rows.items():  # partners come last, and may have a decision
            self.by_row[row] = claims[key].student
        self.unmatched: list[Unmatched] = []
        for key, reason in matching.reasons.items():
            student, person = claims[key]
            self.unmatched.append(Unmatched(student, person, reason))

    def describe(self, row: Row) -> str:
        """A row's owner as a report names them; for a group, with the member's name."""
        return self._file.person(row).title(self.by_row[row])

    def rows_without_submission(self) -> list[Row]:
        """The rows without an owner, except those with the name of an unmatched student."""
        unmatched_names = {letters(unmatched.person.name) for unmatched in self.unmatched} - {""}
        unowned = [row for row in self._file.rows if row not in self.by_row]
        return [row for row in unowned if letters(self._file.name(row)) not in unmatched_names]

    def label_partners(self) -> None:
        """Give partners and mailed work the label under which Moodle takes their feedback."""
        file = self._file
        if file.platform is not MOODLE:
            return
        for row, student in self.by_row.items():
            record = self.records[student]
            if not record.label and not file.group(row):
                name = " ".join(words(file.name(row)))
                record.label = f"{name}_{file.platform_id(row)}_assignsubmission_file/"


def take_in(file: GradeFile, roster: Roster) -> None:
    """Keep what a grade file tells: who is in the class, and in Moodle whose work is late."""
    write_whole(last_grade_file(roster.assignment), file.data)
    if file.platform is not MOODLE or not file.columns("status"):
        return
    for row, student in Owners(file, [], roster.records).by_row.items():
        record = roster.records[student]
        seconds = file.seconds_late(row)
        if not record.mailed:
            record.late = seconds is None
            record.seconds_late = seconds or 0
            roster.save(student, record)


def _claims(file: GradeFile, records: dict[str, Record], givers: set[str]) -> dict[str, _Claim]:
    """A claim for each person who needs a row, under a key of its own."""
    claims = {}
    for student, record in records.items():
        if record.id == DEFAULT_GROUP and student in givers:
            continue  # `together` says whose it is
        members = _group_members(file, record)
        if not members:
            claims[student] = _Claim(student, record)
        for member in members:
            claims[f"{student}: {member.id}"] = _Claim(student, member)
    return claims


def _group_members(file: GradeFile, record: Record) -> list[Record]:
    """Those who share a Moodle group's submission. Its id is the group's, and tells nobody."""
    if record.platform != MOODLE.name or file.platform is not MOODLE:
        return []
    rows = file.members(record.name)
    if record.id == DEFAULT_GROUP and len(rows) > 1:
        return []  # they share a folder, but never chose to work together
    return [Record(MOODLE.name, id=file.platform_id(row), name=file.name(row)) for row in rows]
