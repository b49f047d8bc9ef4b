"""Fill a column of the platform's grade file."""

import re
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from ..results import Result
from .gradefile import GradeFile, Row
from .matching import group_members, match
from .names import same_name
from .reports import Upload
from .roster import Record

LOWEST_GRADE = {10: 1, 20: 0}
EXCUSED = r"ex|excused|exempt(ed)?|vr|vrijgesteld|vrijstelling"


def rescale(result: Result, lowest: float, highest: float, places: int) -> str:
    """The score on a straight line from lowest to highest. Halves round up: 5.45 is a 5.5."""
    if result.points is None:
        return ""
    share = result.points / result.max_points if result.max_points else 0
    share = min(max(share, 0), 1)  # extra credit stops at the top
    exact = Decimal(f"{lowest + (highest - lowest) * share:.9f}")
    return f"{float(exact.quantize(Decimal(10) ** -places, ROUND_HALF_UP)):g}"


class Matches:
    """Whose grade goes into each row. A Moodle group's hand-in has a row for each member."""

    def __init__(self, file: GradeFile, records: dict[str, Record]) -> None:
        people, owners = {}, {}
        for student, record in records.items():
            members = {f"{student}: {m.name} ({m.id})": m for m in group_members(file, record)}
            for key, person in (members or {student: record}).items():
                people[key], owners[key] = person, student
        rows, reasons = match(file, people)
        self.rows: dict[str, list[Row]] = {student: [] for student in records}
        for key, row in rows.items():
            self.rows[owners[key]].append(row)
        self.unmatched = [(owners[key], people[key], why) for key, why in reasons.items()]


def fill(
    file: GradeFile,
    column: int,
    target: Path,
    found: list[Result],
    records: dict[str, Record],
    scale: int,
    points: bool,
) -> Upload:
    """Set the cells of `file`. Saving it as `target` is left to the caller."""
    lowest, highest, places, meaning = _scale(file.maximum(column), found[0], scale, points)
    values = {result.student: rescale(result, lowest, highest, places) for result in found}
    report = Upload(target, file.platform, file.header[column], meaning, len(file.rows))
    matches, mark = Matches(file, records), file.decimal_mark()

    for student, rows in matches.rows.items():
        value, record = values[student], records[student]
        for row in rows:
            who = f"{student} ({file.name(row)})" if len(rows) > 1 else student
            old = row[column]
            if re.fullmatch(EXCUSED, old, re.I):
                report.excused.append(f"{who}, {value or 'no grade'}: {old} stays")
            elif not value:
                if old:
                    report.changed.append(f"{who}: {old} stays")
            elif why := file.refuses(row, value):
                if not _same_number(old, value):
                    report.refused.append(f"{who}, {value}: {why}")
            else:
                if old and not _same_number(old, value):
                    report.changed.append(f"{who}: {old} becomes {value}")
                file.set(row, column, value.replace(".", mark))
                report.written += 1
            if record.platform == "Canvas" and not same_name(record.name, file.name(row)):
                report.remarks.append(f"{who}: taken for a group's work, by {file.name(row)}")

    for student, person, why in matches.unmatched:
        grade = values[student] or "no grade"
        report.unmatched.append(f"{student} ({person.name or person.id}), {grade}: {why}")
    placed = {row for rows in matches.rows.values() for row in rows}
    doubtful = [person.name for _, person, _ in matches.unmatched]
    for row in file.rows:
        if row not in placed and not any(same_name(name, file.name(row)) for name in doubtful):
            report.absent.append(file.describe(row))
    return report


def _scale(
    maximum: float | None, result: Result, scale: int, points: bool
) -> tuple[float, float, int, str]:
    """The lowest and highest value that suit the column, their decimals, and what they mean."""
    if not points and maximum in (None, scale, 20):
        highest = int(maximum or scale)
        return (
            LOWEST_GRADE[highest],
            highest,
            1,
            f"grades from {LOWEST_GRADE[highest]} to {highest}",
        )
    total = result.max_points
    if maximum in (None, total):
        return 0, total, 2, f"points out of {total:g}"
    return 0, maximum or total, 2, f"points out of {total:g}, scaled to {maximum:g}"


def _same_number(cell: str, value: str) -> bool:
    return re.sub(r"(\.\d*?)0*$", r"\1", cell.replace(",", ".")).rstrip(".") == value
