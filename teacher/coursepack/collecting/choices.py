"""Late submissions that follow an attempt that was on time: the teacher may prefer that one."""

import os
import shlex
from datetime import timedelta, tzinfo
from pathlib import Path

from ..assignment import Assignment
from ..results import Result
from ..students.roster import Roster
from ..submissions.mishaps import Mishaps
from .work import WorkFinder


def choices(assignment: Assignment, roster: Roster, results: list[Result]) -> list[str]:
    """For each such student, the command that makes the last attempt on time count."""
    finder = WorkFinder(assignment)
    lines = []
    mishaps = Mishaps()
    for result in results:
        if result.shares or result.student not in roster.records:
            continue
        with mishaps.of(result.student):
            on_time = _attempts_on_time(result, roster, assignment.settings.timezone)
            usable = [folder for folder in on_time if finder.can_be_graded(folder)]
            if usable:
                path = Path(os.path.relpath(usable[-1], assignment.course.root))
                command = shlex.join(["coursepack", "collect", assignment.name, path.as_posix()])
                lines.append(f"{result.student}: {command}")
    return lines + [f"{student}: {cause}" for student, cause in mishaps.items()]


def _attempts_on_time(result: Result, roster: Roster, timezone: tzinfo | None) -> list[Path]:
    """For a late submission, the folders on the shelf that were on time, oldest first."""
    student = result.student
    seconds_late = result.lateness.seconds
    submitted_at = roster.time_of(student, timezone) if seconds_late else None
    if submitted_at:
        deadline = submitted_at - timedelta(seconds=seconds_late)
        times = roster.times_on_shelf(student, timezone)
        on_time = [folder for folder, time in times.items() if time <= deadline]
        return sorted(on_time, key=lambda folder: times[folder])
    record = roster.records[student]
    if record.late:  # Canvas says so, without a time
        names = [name for name, attempt in record.earlier.items() if not attempt["late"]]
        return [roster.shelf(student) / name for name in names]
    return []
