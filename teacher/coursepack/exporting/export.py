"""Write the grades, as our own list and into a platform's grade file, and zip the feedback."""

from pathlib import Path

from ..assignment import Assignment
from ..collecting.choices import choices
from ..course import Course, CourseError
from ..feedback import has_page, publish
from ..files import Files, write_whole, zipped
from ..gradebook.report import Standing
from ..platforms import PLAIN
from ..results import Result, settle
from ..students.roster import Record, Roster
from ..words import counted
from .gradefile import GradeFile
from .listing import listing
from .matching import PARTNER
from .report import Exported
from .upload import LOWEST_GRADE, fill, remember_rows

_ENDINGS = (".csv", "-upload.csv", "-feedback.zip")


def export_grades(
    course: Course,
    assignment: str,
    into: Path | None = None,
    output: Path | None = None,
    scale: int = 10,
    column: str | None = None,
    points: bool = False,
) -> Exported:
    """A grade that is held back goes into no file."""
    loaded = Assignment.load(course, assignment)
    if column and not into:
        raise CourseError("--column names a column of the platform's grade file. Add --into CSV.")
    if output and output.is_dir():
        raise CourseError(f"{output} is a folder. Give --output a file name.")
    usual = [course.root / "export" / f"{assignment}{end}" for end in _ENDINGS]
    own, upload, feedback = usual
    if into:
        upload = output or upload
        for target in [own] if output else [own, upload]:
            if _is_same_file(target, into):
                raise CourseError(f"The export would overwrite {into}. Move it out of export/.")
        file = GradeFile(into)
        others = [name for name in course.assignments() if name != assignment]
        number = file.grade_column(assignment, others, column)
        file.maximum(number)  # refuses an unreadable one before anything changes
    else:
        own = output or own

    with course.lock():
        # First, so that however this run ends, no old file passes for its result.
        old = [path for path in usual if path.is_file() and not _is_same_file(path, into)]
        for path in old:
            path.unlink()
        roster = Roster(course, assignment)
        if into:
            remember_rows(file, roster)
        found = _published(loaded)
        records = {result.student: _record(result, roster) for result in found}
        report = _report(found, records, own, feedback, scale)
        report.choices = choices(loaded, roster, found)
        if into:
            report.upload = fill(file, number, upload, found, records, scale, points)
            _save(upload, file.content())
        _save(own, listing(found, records, scale))
        if pages := _pages(loaded, found, records):
            _save(feedback, zipped(pages))
    report.pages = len(pages)
    report.canvas_pages = bool(pages) and any(r.platform == "Canvas" for r in records.values())
    report.removed = [path for path in old if not path.exists()]
    return report


def _is_same_file(one: Path, other: Path | None) -> bool:
    return other is not None and one.exists() and other.exists() and one.samefile(other)


def _published(assignment: Assignment) -> list[Result]:
    name = assignment.name
    found = settle(assignment)
    publish(assignment, found)
    if all(result.standing == Standing.NEW for result in found):
        step = f"grade {name}" if found else f"collect {name} PATH"
        raise CourseError(f"No hand-in of {name} is graded. Run `coursepack {step}`.")
    return found


def _record(result: Result, roster: Roster) -> Record:
    student = result.student
    if student in roster.records:
        return roster.records[student]
    if not result.shares:
        return Record(PLAIN, student, student)
    # The teacher may know a partner by the folder that another assignment gave them.
    if known := roster.elsewhere(student):
        key = known.name if known.platform in ("Moodle", "Brightspace") else known.id
        return Record(PARTNER, key, key)
    return Record(PARTNER, student, student)


def _report(
    found: list[Result], records: dict[str, Record], own: Path, feedback: Path, scale: int
) -> Exported:
    grades = counted(sum(not result.held for result in found), "grade")
    report = Exported(own, f"{grades} from {LOWEST_GRADE[scale]} to {scale}", feedback)
    for result in found:
        student = result.student
        if result.held:
            report.held.append(f"{student}: {result.held}")
        elif result.concerns:
            report.concerns.append(f"{student}: {result.concerns[0]}")
        if result.lateness.seconds and result.points is not None:
            report.late.append(f"{student}: {result.late}")
        elif records[student].late and not result.shares:
            report.late.append(f"{student}: marked late by Canvas, no penalty")
        if result.lateness.is_unknown and not result.shares:
            report.untimed += 1
    return report


def _pages(assignment: Assignment, found: list[Result], records: dict[str, Record]) -> Files:
    """A page with a grade, or one that says that the hand-in is unreadable."""
    pages = {}
    for result in found:
        if has_page(result) and (not result.held or result.points is None):
            page = assignment.course.feedback(result.student, assignment.name)
            start = records[result.student].label or f"{result.student}/"
            pages[start + page.name] = page.read_bytes()
    return pages


def _save(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content)
    except OSError as error:
        raise CourseError(
            f"{path} can't be written ({error.strerror}). Close it, or give another --output."
        ) from error
