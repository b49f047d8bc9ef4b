"""Write the grades, as our own list and into a platform's grade file, and zip the feedback."""

from dataclasses import replace
from pathlib import Path

from ...course import Course
from ...course.errors import CourseError
from ...course.files import write_whole, zipped
from ...course.findings import Why
from ...course.messages import Summary, counted
from ...course.settings import USUAL_PASS_MARK
from ...feedback import publish
from ...master.assignment import Assignment
from ...results import Result
from ...results.report import Standing
from ...results.scale import column_scale, grade_scale
from ...results.sync import sync
from ...results.ways_out import WITHHELD, doubt_lines
from ...students.class_list import last_grade_file
from ...students.collected import Collected, Record
from ...students.lookup import People
from .column import grade_column
from .feedback_zip import WITHOUT_PAGE, pages_to_return
from .gradefile import GradeFile
from .history import Entry, History
from .spreadsheet import own_list
from .upload import fill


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
        if to_fill:  # it tells who is in the class and, from Moodle, when they submitted
            write_whole(last_grade_file(assignment), to_fill.file.data)
        collected = Collected(assignment)
        results = publish(assignment, sync(assignment, summary=summary))
        _refuse_if_ungraded(name, results)
        records = {result.student: _record_of(result, collected) for result in results}

        own_scale = grade_scale(scale)
        files = {list_path: own_list(assignment, results, records, own_scale)}
        grades = counted(sum(not result.doubts for result in results), "grade")
        summary.say(f"{list_path}: {grades} from {own_scale.lowest} to {scale}.")
        _note_findings(name, results, summary)

        uploaded = {}
        if to_fill:
            total = sum(assignment.points.values())
            its_scale = column_scale(
                to_fill.maximum, total=total, highest_grade=scale, points=points
            )
            if its_scale.is_points and assignment.settings.pass_mark != USUAL_PASS_MARK:
                summary.say("The grade file's column takes points, to which no pass mark applies.")
            by_student = {result.student: result for result in results}
            class_list = People(collected, {}).class_list
            uploaded = fill(to_fill, by_student, records, class_list, its_scale, summary)
            summary.say(f"Upload {upload_path}, and only then the feedback.")
            files[upload_path] = to_fill.file.content()
        if pages := pages_to_return(assignment, results, records, summary):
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


def _record_of(result: Result, collected: Collected) -> Record:
    """The student's record. If no platform told who they are, it has all else that we know."""
    record = collected.record_of(result.student)
    if not record.is_one_word:
        return record
    return replace(record, name=result.name or record.name, aliases=result.person.ids)


def _note_findings(name: str, results: list[Result], summary: Summary) -> None:
    summary.fail(WITHHELD, *doubt_lines(name, results))
    for result in results:
        if result.page_fault:
            summary.fail(WITHOUT_PAGE, f"{result.title}: {result.page_fault}")
        if result.doubts:
            continue
        if str(result.decision):
            summary.note("Decided by you", f"{result.title}: {result.decision}")
        for remark in result.remarks:
            if remark.cause in (Why.LATE, Why.LATE_FOR_FREE):
                summary.note("Late", f"{result.title}: {remark}")
