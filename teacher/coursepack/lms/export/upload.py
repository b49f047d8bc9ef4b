"""Fill a column of the platform's grade file."""

import re
from pathlib import Path

from ...course.messages import Summary
from ...results import Result
from ...results.scale import Scale
from ...students.names import same_name
from ...students.table import Row
from ..platforms import CANVAS, MOODLE
from .column import EXCUSED, GradeColumn
from .gradefile import GradeFile
from .owners import Owners

_TRAILING_ZEROS = r"(\.\d*?)0*$"  # 7.50 and 7.00, but not 70
CHANGED = "The grade file already had another grade"
LEFT_EXCUSED = "Excused, so their cells are left unchanged"
ABSENT = "No submission found, so their cells are left unchanged. Add a partner under `together`"
REFUSED = "Not filled in, because Moodle would skip them"
UNMATCHED = "Not matched to a row of the grade file, so enter these on the platform yourself"


def fill(
    column: GradeColumn,
    owners: Owners,
    results: list[Result],
    scale: Scale,
    target: Path,
    summary: Summary,
) -> dict[str, str]:
    """Write the grades into the column, and give them by student. The caller saves the file."""
    file = column.file
    grades = {result.student: scale.grade(result) for result in results}
    written = [
        student
        for row, student in owners.by_row.items()
        if _fill_cell(column, row, grades[student], owners.describe(row), summary)
    ]
    summary.say(
        f"{target}: {scale.meaning} in {column.heading!r}, "
        f"for {len(written)} of its {len(file.rows)} students."
    )
    if file.platform is MOODLE:
        summary.say(
            "Upload this file before the feedback, "
            "because Moodle skips any row that has changed since you downloaded the grade file."
        )
    summary.note("Worth knowing", *_canvas_groups(file, owners))
    for student, person, reason in owners.unmatched:
        grade = grades[student] or "no grade"
        summary.fail(UNMATCHED, f"{student} ({person.name or person.id}), {grade}: {reason}")
    for row in owners.rows_without_submission():
        is_excused = EXCUSED.fullmatch(column.read(row))
        summary.note(LEFT_EXCUSED if is_excused else ABSENT, file.describe(row))
    return {student: grades[student] for student in written}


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
    if reason := column.file.why_skipped(row, grade):
        if differs:
            summary.fail(REFUSED, f"{who}, {grade}: {reason}")
        return False
    if old and differs:
        summary.note(CHANGED, f"{who}: {old} becomes {grade}")
    column.write(row, grade)
    return True


def _canvas_groups(file: GradeFile, owners: Owners) -> list[str]:
    """A remark for each Canvas submission whose name is not that in its row."""
    remarks = []
    for row, student in owners.by_row.items():
        record = owners.records[student]
        name = file.name(row)
        if record.platform == CANVAS.name and name and not same_name(record.name, name):
            remarks.append(
                f"{owners.describe(row)}: the name differs from that in the grade file, "
                f"so this is taken to be a group's work, submitted by {name}"
            )
    return remarks


def _as_we_write_it(number: str) -> str:
    """A cell's number with a decimal point and without trailing zeros: 7.5 for "7,50"."""
    with_point = number.replace(",", ".")
    return re.sub(_TRAILING_ZEROS, r"\1", with_point).rstrip(".")
