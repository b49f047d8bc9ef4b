"""`coursepack status`: where the course stands, and what to do next. It changes nothing."""

import shlex
import zipfile
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum

import nbformat

from ..course import Course
from ..course.errors import CourseError
from ..course.messages import Summary
from ..lms.export.history import Entry, History
from ..master.assignment import Assignment
from ..results import Result, Standing
from ..results.rule import class_results, people_of
from ..results.sync import UNUSED
from ..students.arrangements import Arrangements

_ROW = "{:8} {:16} {:>6}  {:>7}  {:>8}  {:>6}  {:>7}"
_HEADINGS = [
    _ROW.format("", "", "", "", "", "need a", "changed"),
    _ROW.format("release", "deadline", "graded", "waiting", "withheld", "look", "or new"),
]


class NextStep(Enum):
    """What an assignment needs, the most urgent first."""

    GRADE = "coursepack grade {name}"
    FIX_SETTINGS = "fix course.toml; then coursepack export {name}"
    SCORE = "jupyter lab, to enter manual scores for {name} in the Formgrader"
    DECIDE = "say in course.toml how late the withheld work is; then coursepack export {name}"
    UPLOAD = "download the grade file again; then coursepack export {name} --into CSV"
    EXPORT = "coursepack export {name}"
    FIX_MASTER = "coursepack check {name}, and fix the master"
    RELEASE = "coursepack release {name}"
    COLLECT = "coursepack collect {name} PATH"
    LOOK = "fix the cause of each withheld grade; then coursepack grade {name}"
    COLLECT_LATER = "coursepack collect {name} PATH, once the submissions are in"
    WAIT = "nothing, until you change a decision to withhold a grade for {name}"
    NOTHING = "nothing; every grade has been exported"


@dataclass
class Status:
    """Where one assignment stands. Each result is graded, waiting or withheld."""

    assignment: str
    remark: str = ""  # if there is nothing to count: why
    step: NextStep = NextStep.NOTHING
    release: str = ""  # "current", "outdated" or "none"
    due: datetime | None = None  # in the course's time zone
    graded: list[Result] = field(default_factory=list)  # `export` lets these go out
    waiting: list[Result] = field(default_factory=list)  # for `grade`
    withheld: list[Result] = field(default_factory=list)  # for the teacher
    unexported: int = 0  # graded, and new or changed since the last export
    changed: list[str] = field(default_factory=list)  # a line for each of those that is not new
    is_uploaded: bool = False  # an export has filled in a grade file
    unused: list[str] = field(default_factory=list)  # the settings that reach nobody

    @property
    def to_look_at(self) -> list[Result]:
        return [result for result in self.graded if result.concerns]


def course_status(course: Course) -> Summary:
    for advice in course.misnamed().values():
        course.warn_once(advice)
    history = History(course)
    statuses = [status_of(Assignment.load(course, name), history) for name in course.assignments()]
    statuses += [Status(name, remark="left to nbgrader") for name in course.left_to_nbgrader()]
    if not statuses:
        course.require("")  # which says how to add an assignment
    summary = _table(statuses)
    if any(one.waiting or one.withheld or one.to_look_at or one.changed for one in statuses):
        summary.say("`coursepack status ASSIGNMENT` names the students, and says why.")
    return summary


def assignment_status(course: Course, name: str) -> Summary:
    status = status_of(Assignment.load(course, name), History(course))
    summary = _table([status])
    for result in status.waiting:
        summary.note("Waiting to be graded", f"{result.title}: {result.standing.value}")
    for result in status.withheld:
        summary.note("Withheld", f"{result.title}: {result.held}")
    for result in status.to_look_at:
        heading = "These need a look from you, but will be exported as they are"
        summary.note(heading, f"{result.title}: {'; '.join(result.concerns)}")
    summary.note("Changed since the last export", *status.changed)
    return summary


def status_of(assignment: Assignment, history: History) -> Status:
    course = assignment.course
    try:
        status = Status(assignment.name, release=_release(assignment))
    except CourseError as error:
        return Status(assignment.name, remark=str(error), step=NextStep.FIX_MASTER)
    due = assignment.settings.due
    if everyone := class_results(assignment):
        results = everyone.results(None)
        for caution in everyone.cautions():
            course.warn_once(caution)
        status.unused = everyone.unused()
        due = everyone.deadlines.due
    else:
        status.unused = Arrangements(people_of(assignment)).unused
        results = [
            Result(student, None, 0, held=Standing.NEW.value, standing=Standing.NEW)
            for student in course.students(assignment.name)
        ]
    if due:
        status.due = due.replace(tzinfo=UTC).astimezone(assignment.settings.timezone)
    for result in results:
        if entry := Entry.of(assignment, result):
            _compare_with_export(status, result, entry, history)
        if not result.held:
            status.graded.append(result)
        elif result.standing in (Standing.CURRENT, Standing.UNKNOWN):
            status.withheld.append(result)
        else:
            status.waiting.append(result)
    status.step = _next_step(status)
    return status


def _release(assignment: Assignment) -> str:
    """Whether the release's folder and its zip are what `release` would write now."""
    name = assignment.name
    notebook = nbformat.v4.writes(assignment.released) + "\n"
    files = assignment.companions | {f"{name}.ipynb": notebook.encode()}
    folder = assignment.course.release(name)
    zip_path = folder.with_name(f"{name}.zip")
    if not zip_path.exists():
        return "none"
    with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(zip_path) as archive:
        in_zip = {path: archive.read(f"{name}/{path}") for path in files}
        in_folder = {path: (folder / path).read_bytes() for path in files}
        if files == in_zip == in_folder:
            return "current"
    return "outdated"


def _compare_with_export(status: Status, result: Result, entry: Entry, history: History) -> None:
    """Count a grade that differs from the last export, or from the last filled-in grade file."""
    earlier = history.of(entry.assignment, entry.student)
    uploads = [one for one in earlier if one.uploaded and not result.held]
    outdated = [last for last in earlier[-1:] + uploads[-1:] if last.state != entry.state]
    status.is_uploaded |= bool(uploads)
    status.unexported += bool(outdated or not earlier)
    if outdated:
        status.changed.append(f"{result.title}: {entry.compared_with(outdated[0])}")


def _next_step(status: Status) -> NextStep:
    has_submissions = status.graded or status.waiting or status.withheld
    is_still_open = status.due and status.due > datetime.now(UTC)
    if status.waiting:
        return NextStep.GRADE
    if any(result.broken for result in status.withheld):
        return NextStep.FIX_MASTER
    if status.unused and has_submissions:
        return NextStep.FIX_SETTINGS
    undecided = [result for result in status.withheld if not result.decision.withhold]
    if any(result.marks.to_review or result.marks.in_doubt for result in undecided):
        return NextStep.SCORE
    if any(result.points is not None for result in undecided):
        return NextStep.DECIDE
    if status.unexported:
        return NextStep.UPLOAD if status.is_uploaded else NextStep.EXPORT
    if status.release != "current":
        return NextStep.RELEASE
    if not has_submissions:
        return NextStep.COLLECT if status.due and not is_still_open else NextStep.COLLECT_LATER
    if undecided:
        return NextStep.LOOK
    return NextStep.WAIT if status.withheld else NextStep.NOTHING


def _table(statuses: list[Status]) -> Summary:
    summary = Summary()
    width = max(len(status.assignment) for status in statuses)
    summary.say(*(f"{'':{width}}  {heading}" for heading in _HEADINGS))
    for status in statuses:
        summary.say(f"{status.assignment:{width}}  {status.remark or _counts(status)}")
        summary.note(UNUSED, *status.unused)
    summary.say("")
    urgent = min(statuses, key=lambda status: list(NextStep).index(status.step))
    summary.closing = f"Next: {urgent.step.value.format(name=shlex.quote(urgent.assignment))}"
    return summary


def _counts(status: Status) -> str:
    deadline = f"{status.due:%Y-%m-%d %H:%M}" if status.due else "none"
    groups = [status.graded, status.waiting, status.withheld, status.to_look_at]
    return _ROW.format(status.release, deadline, *map(len, groups), status.unexported)
