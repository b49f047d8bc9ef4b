"""Late submissions that follow an attempt that was on time: the teacher may prefer that one."""

import os
import shlex
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from ...course.errors import NotGraded
from ...results import Result
from ...students.roster import Roster
from ...submission.work import is_untouched, read_submission

CHOICES = (
    "A late attempt counts for these students. To count the one that was on time, run the command"
)


def choices(roster: Roster, results: list[Result]) -> list[str]:
    """For each such student, the command that makes the last attempt on time count."""
    assignment = roster.assignment
    commands = {}
    for result in results:
        for folder in _attempts_on_time(result, roster):
            with suppress(NotGraded, OSError):
                if not is_untouched(assignment, read_submission(assignment, folder)):
                    path = Path(os.path.relpath(folder, assignment.course.root)).as_posix()
                    commands[result.student] = shlex.join(["collect", assignment.name, path])
    return [f"{student}: coursepack {command}" for student, command in commands.items()]


def _attempts_on_time(result: Result, roster: Roster) -> list[Path]:
    """For a late submission, the earlier attempts that were on time, oldest first."""
    student = result.student
    record = roster.records.get(student)
    if result.shares or not record:
        return []
    if result.lateness.seconds and (submitted_at := roster.time_of(student)):
        deadline = submitted_at - timedelta(seconds=result.lateness.seconds)
        times = [(time, folder) for folder, time in roster.earlier_times(student).items() if time]
        return [folder for time, folder in sorted(times) if time <= deadline]
    names = [
        name for name, earlier in record.earlier.items() if record.late and not earlier["late"]
    ]
    return [roster.assignment.earlier(student) / name for name in names]
