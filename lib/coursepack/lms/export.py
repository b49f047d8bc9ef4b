"""Write the grades, as our own list and into a platform's grade file, and zip the feedback."""

from pathlib import Path

from ..course import Course, CourseError
from ..feedback import write_pages
from ..files import write_whole, zipped
from ..results import results
from ..terminal.lms import print_exported
from .gradefile import GradeFile
from .listing import as_text as as_text  # released under this name
from .listing import listing
from .platforms import PLAIN
from .reports import Exported
from .roster import Record, Roster
from .upload import LOWEST_GRADE, fill
from .upload import rescale as rescale  # released under this name


def export(
    course: Course,
    assignment: str,
    into: Path | None = None,
    output: Path | None = None,
    scale: int = 10,
    column: str | None = None,
    points: bool = False,
) -> int:
    """As the command does: prints the report, and returns the exit status."""
    return print_exported(export_grades(course, assignment, into, output, scale, column, points))


def export_grades(
    course: Course,
    assignment: str,
    into: Path | None = None,
    output: Path | None = None,
    scale: int = 10,
    column: str | None = None,
    points: bool = False,
) -> Exported:
    course.require(assignment)
    if column and not into:
        raise CourseError("--column names a column of the platform's grade file. Add --into CSV.")
    folder = course.root / "export"
    own = output if output and not into else folder / f"{assignment}.csv"
    upload = output or folder / f"{assignment}-upload.csv"
    if into:
        for target in [own] if output else [own, upload]:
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
        records = {
            r.student: known.get(r.student, Record(PLAIN, r.student, r.student)) for r in found
        }
        meaning = f"grades from {LOWEST_GRADE[scale]} to {scale}"
        report = Exported(own, len(graded), meaning, folder / f"{assignment}-feedback.zip")
        if into:
            report.upload = fill(file, number, upload, found, records, scale, points)
            _save(upload, file.content())
        _save(own, listing(found, records, scale))
        write_pages(course, assignment)
        pages = {
            (record.label or f"{student}/") + f"{assignment}.html": course.feedback(
                student, assignment
            ).read_bytes()
            for student, record in records.items()
        }
        _save(report.feedback, zipped(pages))
    report.pages = len(pages)
    report.held = [f"{r.student}: {r.reason}" for r in found if r.points is None]
    report.concerns = [f"{r.student}: {r.concerns[0]}" for r in graded if r.concerns]
    return report


def _save(path: Path, content: bytes) -> None:
    try:
        if path.is_dir():
            raise CourseError(f"{path} is a folder. Give --output a file name.")
        write_whole(path, content)
    except OSError as error:
        raise CourseError(
            f"{path} can't be written ({error.strerror}). Close it, or give another --output."
        ) from error
