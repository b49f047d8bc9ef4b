"""Find each student's row in a grade file. All that we know of them must agree with it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from ...students.names import letters, names_agree, plain_id, same_name
from ...students.roster import Record
from ...students.table import USERNAME, Row
from ..platforms import (
    ANONYMOUS,
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    DEFAULT_GROUP,
    MOODLE,
    PARTNER,
    PLAIN,
)
from .gradefile import GROUP, GradeFile

# What Moodle calls everyone while marking is anonymous.
HIDDEN_NAMES = ("participant", "deelnemer")
# Of these students we know one word, which may be an id or a name.
KNOWN_BY_ONE_WORD = (PLAIN.name, PARTNER.name)


class Matching(NamedTuple):
    rows: dict[str, Row]  # of each matched student
    reasons: dict[str, str]  # why each of the others has no row


def match(
    file: GradeFile, records: dict[str, Record], submitters: dict[str, str] | None = None
) -> Matching:
    """Give each student the one row that fits them, unless it fits another submission too.

    `submitters` tells whose submission counts for those who share one.
    """
    submitters = submitters or {}
    index = _Index(file, records.values())
    rows = {}
    reasons = {}
    for student, record in records.items():
        candidates = index.candidates(record)
        agreeing = [row for row in candidates if index.agrees(record, row)]
        if len(agreeing) == 1:
            rows[student] = agreeing[0]
        elif agreeing:
            reasons[student] = f"{len(agreeing)} rows of the grade file match"
        elif candidates:
            reasons[student] = f"the row with this id belongs to {file.name(candidates[0])}"
        else:
            reasons[student] = index.why_no_row(record)
    for student in _with_contested_row(rows, submitters):
        del rows[student]
        reasons[student] = "another submission matches the same row"
    return Matching(rows, reasons)


def _with_contested_row(rows: dict[str, Row], submitters: dict[str, str]) -> list[str]:
    """The students whose row would get the grades of several submissions."""
    claims = defaultdict(set)
    for student, row in rows.items():
        claims[row].add(submitters.get(student, student))
    return [student for student, row in rows.items() if len(claims[row]) > 1]


class _Index:
    """A grade file's rows, by their ids and names."""

    def __init__(self, file: GradeFile, records: Iterable[Record]) -> None:
        self._file = file
        self._by_platform_id = _rows_by(file, lambda row: [plain_id(file.platform_id(row))])
        self._by_any_id = _rows_by(
            file, lambda row: [plain_id(row[column]) for column in file.id_columns]
        )
        self._by_letters = _rows_by(file, lambda row: [letters(file.name(row))])
        self._has_usernames = bool(file.columns(USERNAME))
        self._has_groups = bool(file.columns(GROUP))
        self._has_brightspace_ids = self._has_most_brightspace_ids(records)

    def _has_most_brightspace_ids(self, records: Iterable[Record]) -> bool:
        """Whether the file has more than half of the ids from Brightspace's download.

        They may be unrelated to the file's ids, and one could then agree by chance.
        """
        ids = [record.person_id for record in records if record.platform == BRIGHTSPACE.name]
        in_file = [id for id in ids if self._with_any_id(id)]
        return len(in_file) > len(ids) / 2

    def _with_platform_id(self, id: str) -> list[Row]:
        return self._by_platform_id.get(plain_id(id), [])

    def _with_any_id(self, id: str) -> list[Row]:
        return self._by_any_id.get(plain_id(id), [])

    def _with_name(self, name: str) -> list[Row]:
        rows = self._by_letters.get(letters(name), [])
        return [row for row in rows if same_name(name, self._file.name(row))]

    def candidates(self, record: Record) -> list[Row]:
        """The rows that the surest thing we know points to."""
        platform = record.platform
        if platform == self._file.platform.name and self._file.platform.id_heading:
            return self._with_platform_id(record.id)
        if platform in KNOWN_BY_ONE_WORD:
            rows = self._with_any_id(record.id) + self._with_name(record.name)
            if platform == PARTNER.name:
                rows += self._with_platform_id(record.id)
            return list(dict.fromkeys(rows))
        username = record.id if platform == BLACKBOARD.name else record.username
        with_username = self._with_any_id(username)
        if with_username:
            return with_username
        if username and self._has_usernames:
            return []  # a row with their name would be a namesake's
        if platform == BRIGHTSPACE.name and self._has_brightspace_ids:
            return self._with_any_id(record.person_id)
        return self._with_name(record.name)

    def agrees(self, record: Record, row: Row) -> bool:
        """Whether the name in a candidate row can be this student's."""
        if record.platform in KNOWN_BY_ONE_WORD or record.name.casefold() in HIDDEN_NAMES:
            return True
        name = self._file.name(row)
        if record.platform == CANVAS.name:
            # A group's work comes under one member's id, with a name that is nobody's.
            return same_name(record.name, name) or not self._with_name(record.name)
        if record.platform == MOODLE.name and self._has_groups:
            # Before version 4.1, each member has a folder "<group>-<name>".
            with_group = f"{self._file.group(row)} {name}"
            return same_name(record.name, name) or same_name(record.name, with_group)
        return names_agree(record.name, name)

    def why_no_row(self, record: Record) -> str:
        if record.platform == CANVAS.name and record.id.startswith(ANONYMOUS):
            return "Canvas hides who this is; collect a download with names"
        if record.id == DEFAULT_GROUP:
            return "Moodle doesn't say whose this is; name them under `together` in course.toml"
        if self._file.platform is MOODLE and self._with_name(record.name):
            return "no row has this id; Moodle's ids differ per assignment"
        if not self._by_letters:
            return "no row matches (the grade file contains no names)"
        return "no row matches"


def _rows_by(file: GradeFile, keys_of: Callable[[Row], list[str]]) -> dict[str, list[Row]]:
    """The students' rows, under each of their keys that is not empty."""
    rows = defaultdict(list)
    for row in file.rows:
        for key in set(keys_of(row)) - {""}:
            rows[key].append(row)
    return dict(rows)
