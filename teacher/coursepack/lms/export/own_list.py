"""Our own list of grades."""

from ...course.spreadsheet import as_csv, as_text, local_decimal_mark
from ...results import Result
from ...results.scale import Scale, rounded
from ...students.roster import Record

HEADER = ["student", "name", "platform_id", "points", "max_points", "grade", "remarks"]


def own_list(results: list[Result], records: dict[str, Record], scale: Scale) -> bytes:
    """The content of the CSV file, with a row for each result."""
    decimal_mark = local_decimal_mark()
    rows = [_cells(result, records[result.student], scale, decimal_mark) for result in results]
    return as_csv([HEADER, *rows], decimal_mark)


def _cells(result: Result, record: Record, scale: Scale, decimal_mark: str) -> list[str]:
    points = "" if result.held or result.points is None else rounded(result.points, 2)
    remarks = list(result.remarks)
    if points and result.marks.by_hand:
        remarks.append(f"a manual score counts for {', '.join(sorted(result.marks.by_hand))}")
    return [
        as_text(result.student),
        as_text(result.name or record.name or result.student),
        as_text(record.id),
        points.replace(".", decimal_mark),
        f"{result.max_points:g}".replace(".", decimal_mark),
        scale.grade(result).replace(".", decimal_mark),
        as_text("; ".join(remarks)),
    ]
