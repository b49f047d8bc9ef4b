"""Write the grades, as our own list and into a platform's grade file, and zip the feedback."""

from pathlib import Path

from ..assignment import Assignment
from ..collecting.choices import choices
from ..course import Course, CourseError
from ..feedback import has_page, publish
from ..files import Files, zipped
from ..gradebook.report import Standing
from ..platforms import CANVAS, PARTNER, PLAIN
from ..results import Result, settle_for_export
from ..students.roster import Record, Roster
from ..submissions.mishaps import Mishaps
from ..words import counted
from .column import GradeColumn, grade_column
from .entries import Entry
from .gradefile import GradeFile
from .history import History
from .listing import listing
from .owners import Owners, remember_rows
from .paths import Paths, chosen_paths, history_path, is_same_file, usual_paths
from .report import Exported, Upload
from .scale import Scale, column_scale, grade_scale
from .upload import fill


def export_grades(
    course: Course,
    assignment: str,
    into: Path | None = None,
    output: Path | None = None,
    scale: int = 10,
    column: str | None = None,
    points: bool = False,
) -> Exported:
    """Write the export's files, and report on them. A withheld grade goes into no file.

    `into` is the platform's grade file, of which a copy is filled in. `output` is where that copy
    goes or, without `into`, our own list. `scale` is the highest grade. `column` and `points` ask
    for another column of the grade file, and for points in it.
    """
    loaded = Assignment.load(course, assignment)
    if column and not into:
        raise CourseError("--column names a column of the platform's grade file. Add --into CSV.")
    paths = chosen_paths(course, assignment, into, output)
    # Before anything changes, as a grade file may be refused.
    to_fill = _column_to_fill(loaded, into, wanted=column) if into else None

    with course.lock():
        # First, so that however this run ends, no old file passes for its result.
        old_files = _remove_old_files(usual_paths(course, assignment), keep=into)
        roster = Roster(course, assignment)
        if to_fill:
            remember_rows(to_fill.file, roster)
        results, unused = settle_for_export(loaded)
        results = publish(loaded, results)
        _refuse_if_ungraded(assignment, results)
        records = {result.student: _record_of(result, roster) for result in results}
        own_scale = grade_scale(scale)

        report = _report(loaded, results, records, paths, own_scale)
        report.unused = unused
        report.choices = choices(loaded, roster, results)
        files = {}
        if to_fill:
            upload_scale = column_scale(
                to_fill.maximum, total=results[0].max_points, highest_grade=scale, points=points
            )
            report.upload = _fill_in(
                to_fill, results, records, scale=upload_scale, target=paths.upload
            )
            files[paths.upload] = to_fill.file.content()
        files[paths.listing] = listing(results, records, own_scale)
        if pages := _pages(loaded, results, records, report):
            files[paths.feedback] = zipped(pages)

        entries = _entries(loaded, results, own_scale, report.upload)
        history = History(course)
        report.went_down = history.went_down(entries)
        report.new_rows = history.send(entries, files)
    report.removed = [path for path in old_files if not path.exists()]
    return report


def _column_to_fill(assignment: Assignment, path: Path, wanted: str | None) -> GradeColumn:
    others = [name for name in assignment.course.assignments() if name != assignment.name]
    return grade_column(GradeFile(path), assignment.name, others, wanted)


def _remove_old_files(paths: Paths, keep: Path | None) -> list[Path]:
    """Remove the files of an earlier export, and give their paths."""
    old_files = [path for path in paths if path.is_file()]
    old_files = [path for path in old_files if not (keep and is_same_file(path, keep))]
    for path in old_files:
        try:
            path.unlink()
        except PermissionError as error:
            advice = "Close it if a spreadsheet has it open, and export again."
            raise CourseError(f"{path} can't be replaced ({error.strerror}). {advice}") from error
    return old_files


def _refuse_if_ungraded(assignment: str, results: list[Result]) -> None:
    if all(result.standing == Standing.NEW for result in results):
        step = f"grade {assignment}" if results else f"collect {assignment} PATH"
        raise CourseError(f"No submission of {assignment} is graded yet. Run `coursepack {step}`.")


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
    assignment: Assignment,
    results: list[Result],
    records: dict[str, Record],
    paths: Paths,
    scale: Scale,
) -> Exported:
    """The report, as far as the results alone tell it."""
    grades = counted(sum(not result.held for result in results), "grade")
    report = Exported(
        assignment=assignment.name,
        listing=paths.listing,
        history=history_path(assignment.course),
        meaning=f"{grades} from {scale.lowest} to {scale.highest}",
        feedback=paths.feedback,
    )
    for result in results:
        student = result.student
        if result.held:
            report.held.append(f"{student}: {result.held}")
        elif result.concerns:
            report.concerns.append(f"{student}: {result.concerns[0]}")
        if result.page_fault:
            report.without_page.append(f"{student}: {result.page_fault}")
        if (result.lateness.seconds or result.lateness.replaced) and result.points is not None:
            report.late.append(f"{student}: {result.late}")
        elif records[student].late and not result.shares:
            report.late.append(f"{student}: marked late by Canvas, no penalty")
        if result.lateness.is_unknown and not result.shares:
            report.untimed += 1
    return report


def _fill_in(
    column: GradeColumn,
    results: list[Result],
    records: dict[str, Record],
    *,
    scale: Scale,
    target: Path,
) -> Upload:
    """Put the grades in the grade file. Partners' records get their feedback label."""
    owners = Owners(column.file, results, records)
    report = fill(column, owners, results, scale=scale, target=target)
    owners.label_partners()
    return report


def _pages(
    assignment: Assignment, results: list[Result], records: dict[str, Record], report: Exported
) -> Files:
    """The feedback pages by their path in the zip, except those with a withheld grade."""
    pages = {}
    mishaps = Mishaps()
    for result in results:
        # Without points, the page only says that the submission is unreadable.
        shows_held_grade = result.held and result.points is not None
        if has_page(result) and not shows_held_grade:
            with mishaps.of(result.student):
                page = assignment.course.feedback(result.student, assignment.name)
                label = records[result.student].label or f"{result.student}/"
                pages[label + page.name] = page.read_bytes()
    report.pages = len(pages)
    if pages:
        report.canvas_pages = any(record.platform is CANVAS for record in records.values())
    report.without_page += [f"{student}: {cause}" for student, cause in mishaps.items()]
    return pages


def _entries(
    assignment: Assignment, results: list[Result], scale: Scale, upload: Upload | None
) -> list[Entry]:
    """The history's entry for each grade that goes out."""
    entries = []
    for result in results:
        if not result.held:
            entry = Entry.of(assignment, result)
            entry.grade = scale.grade(result)
            entry.uploaded = upload.values.get(result.student, "") if upload else ""
            entries.append(entry)
    return entries
