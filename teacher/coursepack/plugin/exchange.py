"""Lets nbgrader's Collect treat attempts as `coursepack collect` does.

The last one with work in it counts, and the others are kept beside it.
"""

import hashlib
from pathlib import Path
from typing import Any

from .. import patches
from ..course import Course
from ..course.errors import CourseError
from ..course.files import write_together
from ..course.findings import Why
from ..lms.collect.store import content_in
from ..master.assignment import Assignment
from ..results.sync import note_decisions
from ..students.collected import Collected
from ..submission.folder import real_files
from ..submission.work import has_work

Attempt = dict[str, Any]  # nbgrader's record of a folder in the exchange


def choose_attempts(app: Any) -> None:
    """Replaces `ExchangeCollect.init_src`, which takes each student's last attempt."""
    patches.CHOOSE_ATTEMPTS.original(app)
    course = Course(app.coursedir, app.config)
    name = app.coursedir.assignment_id
    if "Coursepack" not in app.config or name not in course.assignments():
        return
    try:
        assignment = Assignment.load(course, name)
        with course.lock():
            note_decisions(assignment)
            collected = Collected(assignment)
            chosen = [_choose(app, collected, last) for last in app.src_records]
    except CourseError as error:
        app.fail(str(error))
    app.src_records = list(filter(None, chosen))


def _choose(app: Any, collected: Collected, last: Attempt) -> Attempt | None:
    """The attempt for nbgrader to collect. None if the one that counts is there already."""
    assignment = collected.assignment
    student = last["username"]
    attempts = patches.attempts_in_exchange(app, student, assignment.name)
    folders = {one["filename"]: Path(app.inbound_path, one["filename"]) for one in attempts}
    is_new = _keep(assignment, student, list(folders.values()))
    record = collected.record_of(student)
    if record.why is Why.CHOSEN:
        if not is_new:
            return None
        record.note = ""
        collected.save(student, record)
    for attempt in attempts[attempts.index(last) :]:
        if has_work(assignment, real_files(folders[attempt["filename"]])):
            if attempt != last:
                app.log.warning("%s's last attempt has no work, so an earlier one counts", student)
            return attempt
    return None if has_work(assignment, real_files(assignment.submitted(student))) else last


def _keep(assignment: Assignment, student: str, attempts: list[Path]) -> bool:
    """Copy the attempts of a student who has several. Says whether any of them was new."""
    files: dict[Path, bytes] = {}
    for attempt in attempts if len(attempts) > 1 else []:
        name = f"exchange-{hashlib.sha256(attempt.name.encode()).hexdigest()[:8]}"
        folder = assignment.earlier(student) / name
        if not folder.exists():
            files |= {folder / path: content for path, content in content_in(attempt).items()}
    write_together(files)
    return bool(files)
