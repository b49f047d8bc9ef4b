"""Write the grades, as our own list and into a platform's grade file, and zip the feedback."""

from pathlib import Path
from typing import NamedTuple

from ..assignment import Assignment
from ..collecting.choices import choices
from ..course import Course, CourseError
from ..feedback import has_page, publish
from ..files import Files, write_whole, zipped
from ..gradebook.report import Standing
from ..platforms import CANVAS, PARTNER, PLAIN
from ..results import Result, settle
from ..students.roster import Record, Roster
from ..words import counted
from .column import GradeColumn, grade_column
from .gradefile import GradeFile
from .listing import listing
from .owners import Owners, remember_rows
from .report import Exported, Upload
from .scale import Scale, column_scale, grade_scale
from .upload import fill


class _Paths(NamedTuple):
    """Where the files of an export go."""

    listing: Path
    upload: Path
    feedback: Path


def export_grades(
    course: Course,
    assignment: str,
    into: Path | None = None,
    output: Path | None = None,
    scale: int = 10,
    column: str | None = None,
    points: bool = False,
) -> Exported:
    """Write the export's files, and report on them. A grade that is held back goes into no file.

    `into` is the platform's grade file, of which a copy is filled in. `output` is where that copy
    goes or, without `into`, our own list. `scale` is the highest grade. `column` and `points` ask
    for another column of the grade file, and for points in it.
    """
    loaded = Assignment.load(course, assignment)
    if column and not into:
        raise CourseError("--column names a column of the platform's grade file. Add --into CSV.")
    usual_paths = _usual_paths(course, assignment)
    paths = _chosen_paths(usual_paths, into, output)
    # Before anything changes, as a grade file may be refused.
    to_fill = _column_to_fill(loaded, into, wanted=column) if into else None

    with course.lock():
        # First, so that however this run ends, no old file passes for its result.
        old_files = _remove_old_files(usual_paths, keep=into)
        roster = Roster(course, assignment)
        if to_fill:
            remember_rows(to_fill.file, roster)
        results = _published_results(loaded)
        records = {result.student: _record_of(result, roster) for result in results}
        own_scale = grade_scale(scale)

        report = _report(results, records, paths, own_scale)
        report.choices = choices(loaded, roster, results)
        if to_fill:
            upload_scale = column_scale(
                to_fill.maximum, total=results[0].max_points, highest_grade=scale, points=points
            )
            report.upload = _write_upload(
                to_fill, results, records, scale=upload_scale, target=paths.upload
            )
        _save(paths.listing, listing(results, records, own_scale))
        pages = _pages(loaded, results, records)
        if pages:
            _save(paths.feedback, zipped(pages))
            report.pages = len(pages)
            report.canvas_pages = any(record.platform is CANVAS for record in records.values())
    report.removed = [path for path in old_files if not path.exists()]
    return report


def _usual_paths(course: Course, assignment: str) -> _Paths:
    folder = course.root / "export"
    return _Paths(
        listing=folder / f"{assignment}.csv",
        upload=folder / f"{assignment}-upload.csv",
        feedback=folder / f"{assignment}-feedback.zip",
    )


def _chosen_paths(usual: _Paths, into: Path | None, output: Path | None) -> _Paths:
    """The paths with `output` in its place. Only `output` may overwrite the grade file."""
    if output and output.is_dir():
        raise CourseError(f"{output} is a folder. Give --output a file name.")
    if not into:
        return usual._replace(listing=output or usual.listing)
    upload_overwrites = not output and _is_same_file(usual.upload, into)
    if upload_overwrites or _is_same_file(usual.listing, into):
        raise CourseError(f"The export would overwrite {into}. Move it out of export/.")
    return usual._replace(upload=output or usual.upload)


def _is_same_file(path: Path, other: Path | None) -> bool:
    return other is not None and path.exists() and other.exists() and path.samefile(other)


def _column_to_fill(assignment: Assignment, path: Path, wanted: str | None) -> GradeColumn:
    others = [name for name in assignment.course.assignments() if name != assignment.name]
    return grade_column(GradeFile(path), assignment.name, others, wanted)


def _remove_old_files(paths: _Paths, keep: Path | None) -> list[Path]:
    """Remove the files of an earlier export, and give their paths."""
    old_files = [path for path in paths if path.is_file() and not _is_same_file(path, keep)]
    for path in old_files:
        path.unlink()
    return old_files


def _published_results(assignment: Assignment) -> list[Result]:
    """The present results, with their pages brought up to date. At least one must be graded."""
    name = assignment.name
    results = settle(assignment)
    publish(assignment, results)
    if all(result.standing == Standing.NEW for result in results):
        step = f"grade {name}" if results else f"collect {name} PATH"
        raise CourseError(f"No hand-in of {name} is graded. Run `coursepack {step}`.")
    return results


def _record_of(result: Result, roster: Roster) -> Record:
    """The student's record, or a stand-in for one who was never collected."""
    student = result.student
    if student in roster.records:
        return roster.records[student]
    if not result.shares:
        return Record(PLAIN, id=student, name=student)
    # The teacher may know a partner by the folder that another assignment gave them.
    elsewhere = roster.elsewhere(student)
    if not elsewhere:
        key = student
    elif elsewhere.platform.id_differs_per_assignment:
        key = elsewhere.name
    else:
        key = elsewhere.id
    return Record(PARTNER, id=key, name=key)


def _report(
    results: list[Result], records: dict[str, Record], paths: _Paths, scale: Scale
) -> Exported:
    """The report, as far as the results alone tell it."""
    grades = counted(sum(not result.held for result in results), "grade")
    report = Exported(
        listing=paths.listing,
        meaning=f"{grades} from {scale.lowest} to {scale.highest}",
        feedback=paths.feedback,
    )
    for result in results:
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


def _write_upload(
    column: GradeColumn,
    results: list[Result],
    records: dict[str, Record],
    *,
    scale: Scale,
    target: Path,
) -> Upload:
    """Save the grade file with the grades in it. Partners' records get their feedback label."""
    owners = Owners(column.file, results, records)
    report = fill(column, owners, results, scale=scale, target=target)
    owners.label_partners()
    _save(target, column.file.content())
    return report


def _pages(assignment: Assignment, results: list[Result], records: dict[str, Record]) -> Files:
    """The feedback pages by their path in the zip, except those with a grade that is held back."""
    pages = {}
    for result in results:
        # Without points, the page only says that the submission is unreadable.
        shows_held_grade = result.held and result.points is not None
        if has_page(result) and not shows_held_grade:
            page = assignment.course.feedback(result.student, assignment.name)
            label = records[result.student].label or f"{result.student}/"
            pages[label + page.name] = page.read_bytes()
    return pages


def _save(path: Path, content: bytes) -> None:
    try:
        write_whole(path, content)
    except OSError as error:
        raise CourseError(
            f"{path} can't be written ({error.strerror}). Close it, or give another --output."
        ) from error
