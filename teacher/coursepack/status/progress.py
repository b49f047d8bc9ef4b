"""Where an assignment stands, and what to do next."""

from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import Enum

from ..course.errors import CourseError
from ..course.findings import WayOut, Why
from ..handouts import Handouts
from ..lms.export.history import Entry, History
from ..master.assignment import Assignment
from ..results import Result, Standing
from ..results.class_results import class_results, people_of
from ..students.arrangements import Arrangements


class NextStep(Enum):
    """What an assignment needs, the most urgent first."""

    GRADE = "coursepack grade {name}"
    FIX_SETTINGS = "fix course.toml; then coursepack export {name}"
    SCORE = "jupyter lab, to enter manual scores for {name} in the Formgrader"
    WORKSHEET = "download Moodle's worksheet; then coursepack export {name} --into WORKSHEET"
    SETTLE = (
        "settle each doubt that `coursepack status {name}` gives; then coursepack export {name}"
    )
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
            Result(
                student,
                None,
                0,
                [Why.OUTDATED.of(standing=Standing.NEW.value)],
                standing=Standing.NEW,
            )
            for student in course.students(assignment.name)
        ]
    if due:
        status.due = due.replace(tzinfo=UTC).astimezone(assignment.settings.timezone)
    for result in results:
        if entry := Entry.of(assignment, result):
            _compare_with_export(status, result, entry, history)
        if not result.doubts:
            status.graded.append(result)
        elif result.standing in (Standing.CURRENT, Standing.UNKNOWN):
            status.withheld.append(result)
        else:
            status.waiting.append(result)
    status.step = _next_step(status)
    return status


def _release(assignment: Assignment) -> str:
    """Whether the release is what `release` would write now."""
    handouts = Handouts(assignment)
    contents = handouts.contents  # raises for a master that can't be used
    if not handouts.zip.exists():
        return "none"
    old_editions = [path for path in handouts.left_over() if path.suffix in (".zip", ".ipynb")]
    with suppress(OSError):
        if not old_editions and all(path.read_bytes() == data for path, data in contents.items()):
            return "current"
    return "outdated"


def _compare_with_export(status: Status, result: Result, entry: Entry, history: History) -> None:
    """Count a grade that differs from the last export, or from the last filled-in grade file."""
    earlier = history.of(entry.assignment, entry.student)
    uploads = [one for one in earlier if one.uploaded and not result.doubts]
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
    ways_out = {doubt.cause.way_out for result in undecided for doubt in result.doubts}
    if WayOut.MANUAL_SCORE in ways_out:
        return NextStep.SCORE
    if WayOut.WORKSHEET in ways_out:
        return NextStep.WORKSHEET
    if any(result.points is not None for result in undecided):
        return NextStep.SETTLE
    if status.unexported:
        return NextStep.UPLOAD if status.is_uploaded else NextStep.EXPORT
    if status.release != "current":
        return NextStep.RELEASE
    if not has_submissions:
        return NextStep.COLLECT if status.due and not is_still_open else NextStep.COLLECT_LATER
    if undecided:
        return NextStep.LOOK
    return NextStep.WAIT if status.withheld else NextStep.NOTHING
