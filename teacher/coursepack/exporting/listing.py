"""Our own list of grades, as a spreadsheet on this computer opens it."""

import csv
import io
import locale
from contextlib import suppress

from ..results import Result
from ..students.roster import Record
from .scale import Scale, rounded

HEADER = ["student", "name", "platform_id", "points", "max_points", "grade", "remarks"]


def listing(results: list[Result], records: dict[str, Record], scale: Scale) -> bytes:
    """The content of the CSV file, with a row for each result."""
    decimal_mark = _local_decimal_mark()
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if decimal_mark == "," else ",")
    writer.writerow(HEADER)
    for result in results:
        writer.writerow(_cells(result, records[result.student], scale, decimal_mark))
    return text.getvalue().encode("utf-8-sig")


def _cells(result: Result, record: Record, scale: Scale, decimal_mark: str) -> list[str]:
    points = "" if result.held or result.points is None else rounded(result.points, 2)
    remarks = list(result.remarks)
    if record.late:
        remarks.append("marked late")
    return [
        as_text(result.student),
        as_text(record.name or result.student),
        as_text(record.id),
        points.replace(".", decimal_mark),
        f"{result.max_points:g}".replace(".", decimal_mark),
        scale.grade(result).replace(".", decimal_mark),
        as_text("; ".join(remarks)),
    ]


def as_text(cell: str) -> str:
    """Keep a spreadsheet from taking the cell for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _local_decimal_mark() -> str:
    """The mark in this computer's regional settings, by which a spreadsheet opens a CSV file."""
    before = locale.setlocale(locale.LC_NUMERIC)
    with suppress(locale.Error):
        locale.setlocale(locale.LC_NUMERIC, "")
    mark = str(locale.localeconv()["decimal_point"])
    locale.setlocale(locale.LC_NUMERIC, before)
    return mark
