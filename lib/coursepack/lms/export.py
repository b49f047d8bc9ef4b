"""Write the grades, as our own list and into a platform's grade file, and zip the feedback."""

import csv
import io
import locale
import re
import zipfile
from contextlib import suppress
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from ..course import Course, CourseError, write_whole
from ..feedback import write_pages
from ..results import Result, results
from .collect import show
from .gradefile import GradeFile
from .matching import match
from .platforms import PLAIN
from .roster import Record, Roster

LOWEST_GRADE = {10: 1, 20: 0}


def export(
    course: Course,
    assignment: str,
    into: Path | None = None,
    output: Path | None = None,
    scale: int = 10,
    column: str | None = None,
    points: bool = False,
) -> int:
    course.require(assignment)
    if column and not into:
        raise CourseError("--column names a column of the platform's grade file. Add --into CSV.")
    folder = course.root / "export"
    listing = output if output and not into else folder / f"{assignment}.csv"
    upload = output or folder / f"{assignment}-upload.csv"
    if into:
        for target in [listing] if output else [listing, upload]:
            if target.exists() and into.exists() and target.samefile(into):
                raise CourseError(f"The export would overwrite {into}. Move it out of export/.")
        file = GradeFile(into)
        others = [name for name in course.assignments() if name != assignment]
        number = file.grade_column(assignment, others, column)

    with course.lock():
        found = results(course, assignment)
        graded = [result for result in found if result.points is not None]
        if not graded:
            step = f"grade {assignment}" if found else f"collect {assignment} PATH"
            raise CourseError(f"No hand-in of {assignment} is graded. Run `coursepack {step}`.")
        known = Roster(course, assignment).records
        records = {r.student: known.get(r.student, Record(PLAIN, r.student, "")) for r in found}
        for student, record in records.items():
            record.name = record.name or student
        listed = _save(listing, _listing(found, records, scale))
        print(f"{listed}: {len(graded)} grades from {LOWEST_GRADE[scale]} to {scale}.")
        write_pages(course, assignment)
        pages = _save(folder / f"{assignment}-feedback.zip", _feedback(course, assignment, records))
        print(f"{pages}: {len(records)} feedback pages.")
        unmatched = _fill(file, number, upload, found, records, scale, points) if into else []

    show("Not graded, so no grade", [f"{r.student}: {r.reason}" for r in found if r.points is None])
    if doubtful := [result for result in graded if result.concerns]:
        first = f"{doubtful[0].student}: {doubtful[0].concerns[0]}"
        print(f"Worth a look ({len(doubtful)}), see the remarks in {listed}. The first:\n  {first}")
    show("Not matched, enter these on the platform yourself", unmatched)
    return 1 if unmatched else 0


def rescale(result: Result, lowest: float, highest: float, places: int) -> str:
    """The score on a straight line from lowest to highest. Halves round up: 5.45 is a 5.5."""
    if result.points is None:
        return ""
    share = result.points / result.max_points if result.max_points else 0
    exact = Decimal(f"{lowest + (highest - lowest) * max(share, 0):.9f}")
    return f"{float(exact.quantize(Decimal(10) ** -places, ROUND_HALF_UP)):g}"


def _fill(
    file: GradeFile,
    column: int,
    target: Path,
    found: list[Result],
    records: dict[str, Record],
    scale: int,
    points: bool,
) -> list[str]:
    """Save the filled-in file, and return a line for each student who has no row in it."""
    total, maximum = found[0].max_points, file.maximum(column)
    if not points and maximum in (None, scale, 20):
        highest = maximum or scale
        lowest, places = LOWEST_GRADE[int(highest)], 1
        meaning = f"grades from {lowest} to {highest:g}"
    else:
        lowest, highest, places = 0, maximum or total, 2
        meaning = f"points out of {total:g}" + (highest != total) * f", scaled to {highest:g}"

    rows, reasons = match(file, records)
    mark, written, earlier, unmatched = file.decimal_mark(), 0, [], []
    for result in found:
        student, value = result.student, rescale(result, lowest, highest, places)
        if student in reasons:
            grade = value or "no grade"
            unmatched.append(f"{student} ({records[student].name}), {grade}: {reasons[student]}")
            continue
        old = rows[student][column]
        if old and re.sub(r"(\.\d*?)0*$", r"\1", old.replace(",", ".")).rstrip(".") != value:
            earlier.append(f"{student}: {old} " + (f"becomes {value}" if value else "stays"))
        if value:
            file.set(rows[student], column, value.replace(".", mark))
            written += 1
    print(
        f"{_save(target, file.content())}: {meaning} in {file.header[column]!r}, "
        f"for {written} of its {len(file.rows)} students."
    )
    show("Already had another grade", earlier)
    return unmatched


def _listing(found: list[Result], records: dict[str, Record], scale: int) -> bytes:
    mark, text = _local_decimal_mark(), io.StringIO()
    writer = csv.writer(text, delimiter=";" if mark == "," else ",")
    writer.writerow(["student", "name", "platform_id", "points", "max_points", "grade", "remarks"])
    for result in found:
        record = records[result.student]
        remarks = [result.reason, *result.concerns, *result.notes, record.late * "marked late"]
        numbers = (
            rescale(result, 0, result.max_points, 2),
            f"{result.max_points:g}",
            rescale(result, LOWEST_GRADE[scale], scale, 1),
        )
        writer.writerow(
            [
                *map(as_text, (result.student, record.name, record.id)),
                *(number.replace(".", mark) for number in numbers),
                as_text("; ".join(filter(None, remarks))),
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


def _feedback(course: Course, assignment: str, records: dict[str, Record]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for student, record in records.items():
            page = course.feedback(student, assignment)
            archive.write(page, (record.label or f"{student}/") + page.name)
    return content.getvalue()


def _save(path: Path, content: bytes) -> Path:
    """Returns the path as it is best shown."""
    try:
        if path.is_dir():
            raise CourseError(f"{path} is a folder. Give --output a file name.")
        write_whole(path, content)
    except OSError as error:
        raise CourseError(
            f"{path} can't be written ({error.strerror}). Close it, or give another --output."
        ) from error
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
