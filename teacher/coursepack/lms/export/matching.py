"""Find each student's row in a grade file. All that we know of them must agree with it."""

from collections import defaultdict
from typing import NamedTuple

from ...students.class_list import ClassList
from ...students.names import Index, Person, same_name
from ...students.roster import Record
from ...students.table import Row
from ..platforms import ANONYMOUS, CANVAS, DEFAULT_GROUP, MOODLE
from .gradefile import GROUP, GradeFile


class Matching(NamedTuple):
    rows: dict[str, Row]  # of each matched student
    reasons: dict[str, str]  # why each of the others has no row


def match(
    file: GradeFile, records: dict[str, Record], submitters: dict[str, str] | None = None
) -> Matching:
    """Give each student the one row that fits them, unless it fits another submission too.

    `submitters` tells whose submission counts for those who share one.
    """
    in_file = ClassList(file)
    by_platform_id: Index[Person] = Index()
    for person, row in in_file.rows.items():
        by_platform_id.add(person, [file.platform_id(row)])
    rows = {}
    reasons = {}
    claims = defaultdict(set)  # for each row, the submissions whose grade it would get
    for student, record in records.items():
        has_same_ids = record.platform == file.platform.name and file.platform.id_heading
        found = by_platform_id.with_id(record.id) if has_same_ids else in_file.candidates(record)
        agreeing = [person for person in found if _agrees(record, person, file, in_file)]
        if len(agreeing) == 1:
            rows[student] = in_file.rows[agreeing[0]]
            claims[rows[student]].add((submitters or {}).get(student, student))
        elif agreeing:
            reasons[student] = f"{len(agreeing)} rows of the grade file match"
        elif found:
            reasons[student] = f"the row with this id belongs to {found[0].name}"
        else:
            reasons[student] = _why_no_row(record, file, in_file)
    for student in [student for student, row in rows.items() if len(claims[row]) > 1]:
        del rows[student]
        reasons[student] = "another submission matches the same row"
    return Matching(rows, reasons)


def _agrees(record: Record, person: Person, file: GradeFile, in_file: ClassList) -> bool:
    """Whether the name in a row can be this student's."""
    if record.platform == MOODLE.name and file.columns(GROUP) and not record.may_hide_name:
        # Before version 4.1, each member has a folder "<group>-<name>".
        with_group = f"{file.group(in_file.rows[person])} {person.name}"
        return same_name(record.name, person.name) or same_name(record.name, with_group)
    return in_file.agrees(record, person)


def _why_no_row(record: Record, file: GradeFile, in_file: ClassList) -> str:
    if record.platform == CANVAS.name and record.id.startswith(ANONYMOUS):
        return "Canvas hides who this is; collect a download with names"
    if record.id == DEFAULT_GROUP:
        return "Moodle doesn't say whose this is; name them under `together` in course.toml"
    if file.platform is MOODLE and in_file.index.with_name(record.name):
        return "no row has this id; Moodle's ids differ per assignment"
    return "no row matches" if in_file.has_names else "no row matches, and the file has no names"
