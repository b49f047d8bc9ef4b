"""`coursepack status` for the course or an assignment. It changes nothing."""

import shlex

from ..course import Course
from ..course.findings import in_words
from ..course.messages import Summary
from ..lms.export.history import History
from ..master.assignment import Assignment
from ..results.sync import UNUSED
from ..results.ways_out import doubt_lines
from .progress import NextStep, Status, status_of

_ROW = "{:8} {:16} {:>6}  {:>7}  {:>8}  {:>7}"
_HEADINGS = [
    _ROW.format("", "", "", "", "", "changed"),
    _ROW.format("release", "deadline", "graded", "waiting", "withheld", "or new"),
]


def course_status(course: Course) -> Summary:
    for advice in course.misnamed().values():
        course.warn_once(advice)
    history = History(course)
    statuses = [status_of(Assignment.load(course, name), history) for name in course.assignments()]
    statuses += [Status(name, remark="left to nbgrader") for name in course.left_to_nbgrader()]
    if not statuses:
        course.require("")  # which says how to add an assignment
    summary = _table(statuses)
    if any(one.waiting or one.withheld or one.changed for one in statuses):
        summary.say("`coursepack status ASSIGNMENT` names the students, and says why.")
    return summary


def assignment_status(course: Course, name: str) -> Summary:
    status = status_of(Assignment.load(course, name), History(course))
    summary = _table([status])
    for result in status.waiting:
        summary.note("Waiting to be graded", f"{result.title}: {result.standing.value}")
    summary.note("Withheld", *doubt_lines(name, status.withheld))
    for result in status.graded:
        if result.remarks:
            summary.note(
                "Remarks, which hold back no grade", f"{result.title}: {in_words(result.remarks)}"
            )
    summary.note("Changed since the last export", *status.changed)
    return summary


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
    groups = [status.graded, status.waiting, status.withheld]
    return _ROW.format(status.release, deadline, *map(len, groups), status.unexported)
