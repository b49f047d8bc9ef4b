"""Lets nbgrader's Collect pass over the untouched handout, as `coursepack collect` does."""

from pathlib import Path
from typing import Any

from .. import patches
from ..course import Course
from ..course.settings import Settings
from ..master.assignment import Assignment
from ..submission.folder import real_files
from ..submission.work import has_work


def choose_attempts(app: Any) -> None:
    """Replaces `ExchangeCollect.init_src`, which takes each student's last attempt."""
    patches.CHOOSE_ATTEMPTS.original(app)
    course = Course(app.coursedir, app.config)
    name = app.coursedir.assignment_id
    if "Coursepack" in app.config and name in course.assignments():
        assignment = Assignment(course, name, Settings())
        chosen = (_with_work(app, assignment, last) for last in app.src_records)
        app.src_records = list(filter(None, chosen))


def _with_work(app: Any, assignment: Assignment, last: dict[str, Any]) -> dict[str, Any] | None:
    """The student's last attempt with work in it. None if that has been collected already."""
    student = last["username"]
    attempts = patches.attempts_in_exchange(app, student, assignment.name)
    for attempt in attempts[attempts.index(last) :]:
        if has_work(assignment, real_files(Path(app.inbound_path, attempt["filename"]))):
            if attempt != last:
                app.log.warning("%s's last attempt has no work, so an earlier one counts", student)
            return dict(attempt)
    return None if has_work(assignment, real_files(assignment.submitted(student))) else last
