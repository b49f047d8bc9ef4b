"""Fills the column of the platform's grade file."""

import re

from ...course.messages import Summary
from ...results import Result
from ...results.scale import Scale
from ...students.class_list import ClassList
from ...students.collected import Record
from ...students.csv_table import Row
from ...students.name_matching import letters, plain_id, same_name, words
from ...students.person import Person
from ...students.worksheet import GROUP, State
from ..platforms import CANVAS, MOODLE
from .column import EXCUSED, GradeColumn
from .matching import Matching

_CHANGEABLE = "grade can be changed|((het|de) )?(cijfer|beoordeling) kan .*"
_TRAILING_ZEROS = r"(\.\d*?)0*$"  # 7.50 and 7.00, but not 70
CHANGED = "The grade file already had another grade"
LEFT_EXCUSED = "Excused, so their cells are left unchanged"
ABSENT = "No submission found, so their cells are left unchanged. Add a partner under `together`"
GROUP_WORK = "Taken to be a group's work, since the grade file has another name for this id"
LOCKED = "Moodle would skip these locked or overridden grades. Undo that, and download again"
DAMAGED_ID = "A spreadsheet changed these ids. Download the grade file again, and don't save it"
_NOT_IN_DOWNLOAD = {
    State.REOPENED: "Reopened with nothing new submitted, so Moodle's download leaves them out",
    State.SUBMITTED: "Submitted in Moodle, but not collected. Download and collect again",
}
UNMATCHED = "Not matched to a row of the grade file, so enter these on the platform yourself"


def fill(
    column: GradeColumn,
    results: dict[str, Result],
    records: dict[str, Record],
    class_list: ClassList,
    scale: Scale,
    summary: Summary,
) -> dict[str, str]:
    """Write the grades into the column, and give them by student. The caller saves the file."""
    file = column.file
    shares = {student: result.shares for student, result in results.items() if result.shares}
    matching = Matching(file, records, shares, class_list)
    is_moodle = file.platform is MOODLE
    written = []
    for row, student in matching.owners.items():
        record = records[student]
        person = file.person(row)
        if _fill_cell(column, row, scale.grade(results[student]), person.title(student), summary):
            written.append(student)
        if (
            record.platform == CANVAS.name
            and person.name
            and not same_name(record.name, person.name)
        ):
            summary.note(GROUP_WORK, f"{student}: submitted by {person.name}")
        if lost := _ids_without_zeros(person, record.ids + results[student].person.ids):
            summary.fail(DAMAGED_ID, f"{person.title(student)}: {lost}")
        if is_moodle and not record.label and not file.cell(row, GROUP):
            # By this name, Moodle takes the feedback of one who is not in its download.
            name = " ".join(words(person.name))
            record.label = f"{name}_{file.platform_id(row)}_assignsubmission_file/"
    summary.say(
        f"The grade file gets {scale.meaning} in {column.heading!r}, "
        f"for {len(written)} of its {len(file.rows)} students."
    )
    for student, reason in matching.unmatched.items():
        grade = scale.grade(results[student]) or "no grade"
        summary.fail(UNMATCHED, f"{results[student].title}, {grade}: {reason}")
    unmatched_names = {letters(records[student].name) for student in matching.unmatched} - {""}
    has_work = set(matching.owners)
    has_work.update(*(file.worksheet.rows_of(records[student]) for student in matching.unmatched))
    for row in file.rows:
        person = file.person(row)
        if row not in has_work and letters(person.name) not in unmatched_names:
            heading = (
                _NOT_IN_DOWNLOAD.get(file.worksheet.state(row), ABSENT) if is_moodle else ABSENT
            )
            if EXCUSED.fullmatch(column.read(row)):
                heading = LEFT_EXCUSED
            summary.note(heading, person.title(person.ids[0]) if person.ids else person.name)
    return {student: scale.grade(results[student]) for student in written}


def _ids_without_zeros(in_file: Person, known: list[str]) -> str:
    """Such as "12345 was 0012345". The platform may skip that row."""
    written = [id.lstrip("#") for id in in_file.ids]
    for id in (id.lstrip("#") for id in known):
        if re.fullmatch(r"0\d+", id) and id not in written:
            for other in written:
                if plain_id(other) == plain_id(id) and not other.startswith("0"):
                    return f"{other} was {id}"
    return ""


def _fill_cell(column: GradeColumn, row: Row, grade: str, who: str, summary: Summary) -> bool:
    """Write one grade unless the cell must stay as it is, and say whether it was written.

    `grade` is empty if it may not go out.
    """
    old = column.read(row)
    if EXCUSED.fullmatch(old):
        summary.note(LEFT_EXCUSED, f"{who}, {grade or 'no grade'}: {old} stays")
        return False
    if not grade:
        if old:
            summary.note(CHANGED, f"{who}: {old} stays")
        return False
    differs = _as_we_write_it(old) != grade
    if column.file.cell(row, _CHANGEABLE).lower() in ("no", "nee"):
        if differs:
            summary.fail(LOCKED, f"{who}, {grade}")
        return False
    if old and differs:
        summary.note(CHANGED, f"{who}: {old} becomes {grade}")
    column.write(row, grade)
    return True


def _as_we_write_it(number: str) -> str:
    """A cell's number with a decimal point and without trailing zeros: 7.5 for "7,50"."""
    with_point = number.replace(",", ".")
    return re.sub(_TRAILING_ZEROS, r"\1", with_point).rstrip(".")
