"""Our own list of grades, and how to write it so that a spreadsheet opens it safely."""

import csv
import io
import locale
import re
from collections.abc import Iterable
from contextlib import suppress

from ...course.findings import in_words
from ...master.assignment import Assignment
from ...results import Result
from ...results.scale import Scale, rounded
from ...students.collected import Record

# Control characters, those that break or reverse a line, and what UTF-8 can't encode.
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
HEADER = [
    "student",
    "name",
    "platform_id",
    "points",
    "max_points",
    "grade",
    "remarks",
    "student_number",
]


def as_text(cell: str) -> str:
    """The cell as one line of plain text, which a spreadsheet takes for no formula."""
    cell = _NOT_TEXT.sub(" ", cell)
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def as_csv(rows: Iterable[Iterable[str]], decimal_mark: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=";" if decimal_mark == "," else ",").writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def local_decimal_mark() -> str:
    """The mark in this computer's regional settings, by which a spreadsheet opens a CSV file."""
    before = locale.setlocale(locale.LC_NUMERIC)
    with suppress(locale.Error):
        locale.setlocale(locale.LC_NUMERIC, "")
    mark = str(locale.localeconv()["decimal_point"])
    locale.setlocale(locale.LC_NUMERIC, before)
    return mark


def own_list(
    assignment: Assignment, results: list[Result], records: dict[str, Record], scale: Scale
) -> bytes:
    """The content of the CSV file, with a row for each result."""
    mark = local_decimal_mark()
    exercises = [exercise for exercise in assignment.exercises if any(exercise.points.values())]
    rows = [HEADER + [as_text(exercise.name) for exercise in exercises]]
    for result in results:
        row = _cells(result, records[result.student], scale, mark)
        if result.hand_in and not result.doubts:
            scores = [sum(result.marks.scores[cell] for cell in one.points) for one in exercises]
            row += [rounded(score, 2).replace(".", mark) for score in scores]
        rows.append(row + [""] * (len(rows[0]) - len(row)))
    return as_csv(rows, mark)


def _cells(result: Result, record: Record, scale: Scale, decimal_mark: str) -> list[str]:
    points = "" if result.doubts or result.points is None else rounded(result.points, 2)
    remarks = [result.held, result.page_fault, in_words(result.remarks)]
    if points and result.marks.by_hand:
        remarks.append(f"a manual score counts for {', '.join(sorted(result.marks.by_hand))}")
    return [
        as_text(result.student),
        as_text(result.name or record.name or result.student),
        as_text(record.id),
        points.replace(".", decimal_mark),
        f"{result.max_points:g}".replace(".", decimal_mark),
        scale.grade(result).replace(".", decimal_mark),
        as_text("; ".join(filter(None, remarks))),
        as_text(result.person.number),
    ]
