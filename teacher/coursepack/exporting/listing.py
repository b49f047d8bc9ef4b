"""Our own list of grades, as a spreadsheet on this computer opens it."""

import csv
import io
import locale
from contextlib import suppress

from ..results import Result
from ..students.roster import Record
from .upload import LOWEST_GRADE, rescale, rounded


def listing(found: list[Result], records: dict[str, Record], scale: int) -> bytes:
    mark, text = _local_decimal_mark(), io.StringIO()
    writer = csv.writer(text, delimiter=";" if mark == "," else ",")
    writer.writerow(["student", "name", "platform_id", "points", "max_points", "grade", "remarks"])
    for result in found:
        record = records[result.student]
        remarks = list(result.remarks)
        if record.late:
            remarks.append("marked late")
        numbers = (
            "" if result.held or result.points is None else rounded(result.points, 2),
            f"{result.max_points:g}",
            rescale(result, LOWEST_GRADE[scale], scale, 1),
        )
        writer.writerow(
            [
                *map(as_text, (result.student, record.name or result.student, record.id)),
                *(number.replace(".", mark) for number in numbers),
                as_text("; ".join(remarks)),
            ]
        )
    return text.getvalue().encode("utf-8-sig")


def as_text(cell: str) -> str:
    """Keep a spreadsheet from taking the cell for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _local_decimal_mark() -> str:
    """A spreadsheet opens a CSV file by this computer's regional settings."""
    before = locale.setlocale(locale.LC_NUMERIC)
    with suppress(locale.Error):
        locale.setlocale(locale.LC_NUMERIC, "")
    mark = str(locale.localeconv()["decimal_point"])
    locale.setlocale(locale.LC_NUMERIC, before)
    return mark
