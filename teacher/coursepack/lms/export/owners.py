"""Whose grade goes into each row of a grade file, where groups and partners share a submission."""

from collections import Counter
from typing import NamedTuple

from ...course.errors import StudentErrors
from ...course.messages import log
from ...results import Result
from ...students.names import letters, words
from ...students.roster import Record, Roster
from ...students.table import Row
from ..platforms import DEFAULT_GROUP, MOODLE, PARTNER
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
        for key, row in matching.rows.items():
            self.by_row.setdefault(row, claims[key].student)
        self._row_counts = Counter(self.by_row.values())
        self.unmatched: list[Unmatched] = []
        for key, reason in matching.reasons.items():
            student, person = claims[key]
            self.unmatched.append(Unmatched(student, person, reason))

    def describe(self, row: Row) -> str:
        """A row's owner as a report names them; for a group, with the member's name."""
        student = self.by_row[row]
        if self._row_counts[student] > 1:
            return f"{student} ({self._file.name(row)})"
        return student

    def rows_without_submission(self) -> list[Row]:
        """The rows without an owner, except those with the name of an unmatched student."""
        unmatched_names = {letters(unmatched.person.name) for unmatched in self.unmatched} - {""}
        unowned = [row for row in self._file.rows if row not in self.by_row]
        return [row for row in unowned if letters(self._file.name(row)) not in unmatched_names]

    def label_partners(self) -> None:
        """Give each partner's record the label under which Moodle takes their feedback."""
        file = self._file
        if file.platform is not MOODLE:
            return
        for row, student in self.by_row.items():
            record = self.records[student]
            if record.platform == PARTNER.name and not file.group(row):
                name = " ".join(words(file.name(row)))
                record.label = f"{name}_{file.platform_id(row)}_assignsubmission_file/"


def remember_rows(file: GradeFile, roster: Roster) -> None:
    """Keep the ids and the name in each row, so that course.toml may use any of them."""
    individuals = {
        student: record
        for student, record in roster.records.items()
        if not _group_members(file, record)
    }
    rows = match(file, individuals).rows
    errors = StudentErrors()
    for student, row in rows.items():
        record = roster.records[student]
        record.aliases = _aliases(file, row)
        with errors.catch(student):
            roster.save(student, record)
    for student, cause in errors.items():
        log.warning(
            "%s: the ids in the grade file can't be used in course.toml, because %s", student, cause
        )
    taken = set(rows.values())
    roster.save_others([_aliases(file, row) for row in file.rows if row not in taken])


def _aliases(file: GradeFile, row: Row) -> list[str]:
    return list(dict.fromkeys([*file.ids(row), file.name(row)]))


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
