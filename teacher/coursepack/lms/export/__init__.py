"""Write the grades, as our own list and into a platform's grade file, and zip the feedback."""

from dataclasses import replace
from pathlib import Path

from ...course import Course
from ...course.errors import CourseError, StudentErrors
from ...course.files import Files, zipped
from ...course.messages import Summary, counted, listed
from ...course.settings import USUAL_PASS_MARK
from ...feedback import has_page, publish
from ...master.assignment import Assignment
from ...results import Result
from ...results.one_student import untimed
from ...results.report import Standing
from ...results.scale import column_scale, grade_scale, rescale
from ...results.sync import sync
from ...students.roster import Record, Roster
from ..platforms import CANVAS
from .column import grade_column
from .gradefile import GradeFile
from .history import Entry, History
from .spreadsheet import own_list
from .upload import fill, take_in

# The class overview in a course folder takes `rescale` from here.
__all__ = ["WITHHELD", "export", "rescale"]

WITHHELD = "Withheld, so no grade is exported"
WITHOUT_PAGE = "Not in the feedback zip"


def export(
    course: Course,
    name: str,
    into: Path | None = None,
    output: Path | None = None,
    scale: int = 10,
    column: str | None = None,
    points: bool = False,
) -> Summary:
    """Write the export's files. A withheld grade goes into none of them.

    `into` is the platform's grade file, of which a copy is filled in. `output` is where that copy
    goes or, without `into`, our own list. `scale` is the highest grade. `column` and `points` ask
    for another column of the grade file, and for points in it.
    """
    assignment = Assignment.load(course, name)
    if column and not into:
        raise CourseError("--column names a column of the platform's grade file. Add --into CSV.")
    others = [other for other in course.assignments() if other != name]
    # Before anything changes, as a grade file may be refused.
    to_fill = grade_column(GradeFile(into), name, others, column) if into else None
    endings = (".csv", "-upload.csv", "-feedback.zip")
    usual = [course.root / "export" / f"{name}{ending}" for ending in endings]
    list_path, upload_path, zip_path = usual
    if into:
        upload_path = output or upload_path
    else:
        list_path = output or list_path

    summary = Summary()
    with course.lock():
        history = History(course)
        history.refuse_as_output(list_path, zip_path, *filter(None, [into]))
        if into:  # only --output may overwrite the grade file
            history.refuse_as_output(upload_path, list_path, zip_path, *([] if output else [into]))
        # First, so that however this run ends, no old file passes for its result.
        old_files = [old for old in usual if old.is_file() and not (into and old.samefile(into))]
        for old in old_files:
            old.unlink()
        roster = Roster(assignment)
        if to_fill:
            take_in(to_fill.file, roster)
        results = publish(assignment, sync(assignment, summary=summary))
        _refuse_if_ungraded(name, results)
        records = {result.student: _record_of(result, roster) for result in results}

        own_scale = grade_scale(scale)
        files = {list_path: own_list(results, records, own_scale)}
        grades = counted(sum(not result.held for result in results), "grade")
        summary.say(f"{list_path}: {grades} from {own_scale.lowest} to {scale}.")
        _note_doubts(name, results, summary)

        uploaded = {}
        if to_fill:
            total = results[0].max_points
            its_scale = column_scale(
                to_fill.maximum, total=total, highest_grade=scale, points=points
            )
            if its_scale.is_points and assignment.settings.pass_mark != USUAL_PASS_MARK:
                summary.say("The grade file's column takes points, to which no pass mark applies.")
            by_student = {result.student: result for result in results}
            uploaded = fill(to_fill, by_student, records, its_scale, summary)
            summary.say(f"Upload {upload_path}, and only then the feedback.")
            files[upload_path] = to_fill.file.content()
        if pages := _pages(assignment, results, records, summary):
            files[zip_path] = zipped(pages)
            summary.say(f"{zip_path}: {counted(len(pages), 'feedback page')}.")

        entries = []
        for result in results:
            if entry := Entry.of(assignment, result):
                entry.grade = own_scale.grade(result)
                entry.uploaded = uploaded.get(result.student, "")
                entries.append(entry)
        new_rows = history.send(entries, files, summary)
    summary.say(f"{history.csv_path}: {counted(new_rows, 'new row')}.")
    for path in old_files:
        if not path.exists():
            summary.say(f"Removed {path}, which an earlier export left.")
    return summary


def _refuse_if_ungraded(assignment: str, results: list[Result]) -> None:
    if all(result.standing == Standing.NEW for result in results):
        step = f"grade {assignment}" if results else f"collect {assignment} PATH"
        raise CourseError(f"No submission of {assignment} is graded yet. Run `coursepack {step}`.")


def _record_of(result: Result, roster: Roster) -> Record:
    """The student's record. If no platform told who they are, it has all else that we know."""
    record = roster.record_of(result.student)
    if not record.is_one_word:
        return record
    return replace(record, name=result.name or record.name, aliases=result.person.ids)


def _note_doubts(name: str, results: list[Result], summary: Summary) -> None:
    for result in results:
        if result.held:
            summary.fail(WITHHELD, f"{result.title}: {result.held}")
        elif str(result.decision):
            summary.note("Decided by you", f"{result.title}: {result.decision}")
        if result.page_fault:
            summary.fail(WITHOUT_PAGE, f"{result.title}: {result.page_fault}")
        if result.late and not result.lateness.is_unknown and not result.held:
            summary.note("Late", f"{result.title}: {result.late}")
    summary.say(*untimed(results))
    if to_look_at := [result.title for result in results if result.concerns and not result.held]:
        advice = f"`coursepack status {name}` says why."
        summary.closing = f"These need a look from you: {listed(to_look_at)}. {advice}"


def _pages(
    assignment: Assignment, results: list[Result], records: dict[str, Record], summary: Summary
) -> Files:
    """The feedback pages by their path in the zip, except those with a withheld grade."""
    pages = {}
    errors = StudentErrors()
    for result in results:
        # Without points, the page only says that the submission is unreadable.
        shows_held_grade = result.held and result.points is not None
        if has_page(result) and not shows_held_grade:
            with errors.catch(result.title):
                page = assignment.course.feedback(result.student, assignment.name)
                label = records[result.student].label or f"{result.student}/"
                pages[label + page.name] = page.read_bytes()
    summary.fail(WITHOUT_PAGE, *errors.lines())
    if pages and any(record.platform == CANVAS.name for record in records.values()):
        summary.say(
            "Canvas may give a feedback page the name of the submitted file. "
            "Tell students to save it as .html."
        )
    return pages
