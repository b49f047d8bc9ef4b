"""Fill a column of the platform's grade file."""

import re
from pathlib import Path

from ..platforms import CANVAS
from ..results import Result
from ..students.names import same_name
from .column import EXCUSED, GradeColumn
from .csv_rows import Row
from .gradefile import GradeFile
from .owners import Owners
from .report import Upload
from .scale import Scale

_TRAILING_ZEROS = r"(\.\d*?)0*$"  # 7.50 and 7.00, but not 70


def fill(
    column: GradeColumn, owners: Owners, results: list[Result], *, scale: Scale, target: Path
) -> Upload:
    """Write the grades into the column, and report on it. The caller saves the file as `target`."""
    file = column.file
    grades = {result.student: scale.grade(result) for result in results}
    report = Upload(
        path=target,
        platform=file.platform.name,
        column=column.heading,
        meaning=scale.meaning,
        rows=len(file.rows),
    )
    for row, student in owners.by_row.items():
        if _fill_cell(column, row, grades[student], who=owners.describe(row), report=report):
            report.written += 1
            report.values[student] = grades[student]
    report.remarks = _canvas_groups(file, owners)
    for student, person, reason in owners.unmatched:
        grade = grades[student] or "no grade"
        report.unmatched.append(f"{student} ({person.name or person.id}), {grade}: {reason}")
    for row in owners.rows_without_submission():
        if EXCUSED.fullmatch(column.read(row)):
            report.excused.append(file.describe(row))
        else:
            report.absent.append(file.describe(row))
    return report


def _fill_cell(column: GradeColumn, row: Row, grade: str, *, who: str, report: Upload) -> bool:
    """Write one grade unless the cell must stay as it is, report on it, and say if it was written.

    `grade` is empty if it may not go out.
    """
    old = column.read(row)
    if EXCUSED.fullmatch(old):
        report.excused.append(f"{who}, {grade or 'no grade'}: {old} stays")
        return False
    if not grade:
        if old:
            report.changed.append(f"{who}: {old} stays")
        return False
    differs = _as_we_write_it(old) != grade
    if reason := column.file.why_skipped(row, grade):
        if differs:
            report.refused.append(f"{who}, {grade}: {reason}")
        return False
    if old and differs:
        report.changed.append(f"{who}: {old} becomes {grade}")
    column.write(row, grade)
    return True


def _canvas_groups(file: GradeFile, owners: Owners) -> list[str]:
    """A remark for each Canvas submission whose name is not that in its row."""
    remarks = []
    for row, student in owners.by_row.items():
        record = owners.records[student]
        name = file.name(row)
        if record.platform is CANVAS and name and not same_name(record.name, name):
            remarks.append(
                f"{owners.describe(row)}: the name differs from that in the grade file, "
                f"so this is taken to be a group's work, submitted by {name}"
            )
    return remarks


def _as_we_write_it(number: str) -> str:
    """A cell's number with a decimal point and without trailing zeros: 7.5 for "7,50"."""
    with_point = number.replace(",", ".")
    return re.sub(_TRAILING_ZEROS, r"\1", with_point).rstrip(".")
