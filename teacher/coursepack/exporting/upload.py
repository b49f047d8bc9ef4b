"""Fill a column of the platform's grade file."""

import re
from collections import Counter
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from ..platforms import DEFAULT_GROUP
from ..results import Result
from ..students.names import letters, same_name, words
from ..students.roster import Record, Roster
from .gradefile import GradeFile, Row
from .matching import PARTNER, group_members, match
from .report import Upload

LOWEST_GRADE = {10: 1, 20: 0}
EXCUSED = r"ex|excused|exempt(ed)?|vr|vrijgesteld|vrijstelling"


def rescale(result: Result, lowest: float, highest: float, places: int) -> str:
    """The score on a straight line from lowest to highest; empty if it may not go out."""
    if result.points is None or result.held:
        return ""
    share = result.points / result.max_points if result.max_points else 0
    share = min(max(share, 0), 1)  # extra credit stops at the top
    return rounded(lowest + (highest - lowest) * share, places)


def rounded(number: float, places: int) -> str:
    """Halves round up: 5.45 is a 5.5."""
    exact = Decimal(f"{number:.9f}")
    return f"{float(exact.quantize(Decimal(10) ** -places, ROUND_HALF_UP)):g}"


class Matches:
    """Whose grade goes into each row. A Moodle group's hand-in has a row for each member."""

    def __init__(self, file: GradeFile, records: dict[str, Record], shares: dict[str, str]) -> None:
        people, owners = {}, {}
        for student, record in records.items():
            if record.id == DEFAULT_GROUP and student in shares.values():
                continue  # `together` says whose it is
            members = {f"{student}: {m.id}": m for m in group_members(file, record)}
            for key, person in (members or {student: record}).items():
                people[key], owners[key] = person, student
        hand_ins = {key: shares.get(student, student) for key, student in owners.items()}
        rows, reasons = match(file, people, hand_ins)
        self.owners: dict[Row, str] = {}
        for key, row in rows.items():
            self.owners.setdefault(row, owners[key])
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
    """Set the cells of `file`. Saving it as `target` is left to the caller.

    A partner's record gets the label under which Moodle takes their feedback.
    """
    lowest, highest, places, meaning = _scale(file.maximum(column), found[0], scale, points)
    values = {result.student: rescale(result, lowest, highest, places) for result in found}
    report = Upload(target, file.platform, file.header[column], meaning, len(file.rows))
    matches = Matches(file, records, {r.student: r.shares for r in found if r.shares})
    mark, rows_of = file.decimal_mark(), Counter(matches.owners.values())

    for row, student in matches.owners.items():
        value, old, record = values[student], row[column], records[student]
        who = f"{student} ({file.name(row)})" if rows_of[student] > 1 else student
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
        name = file.name(row)
        if record.platform == "Canvas" and name and not same_name(record.name, name):
            report.remarks.append(f"{who}: taken for a group's work, by {name}")
        if record.platform == PARTNER and file.platform == "Moodle" and not file.group(row):
            record.label = f"{' '.join(words(name))}_{file.own_id(row)}_assignsubmission_file/"

    for student, person, why in matches.unmatched:
        grade = values[student] or "no grade"
        report.unmatched.append(f"{student} ({person.name or person.id}), {grade}: {why}")
    doubtful = {letters(person.name) for _, person, _ in matches.unmatched} - {""}
    for row in file.rows:
        if row not in matches.owners and letters(file.name(row)) not in doubtful:
            is_excused = re.fullmatch(EXCUSED, row[column], re.I)
            (report.excused if is_excused else report.absent).append(file.describe(row))
    return report


def remember_rows(file: GradeFile, roster: Roster) -> None:
    """Keep the ids and the name in each student's row, so that course.toml may use those too."""
    single = {s: record for s, record in roster.records.items() if not group_members(file, record)}
    for student, row in match(file, single)[0].items():
        record = roster.records[student]
        record.aliases = list(dict.fromkeys([*file.ids(row), file.name(row)]))
        roster.save(student, record)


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
