"""Late submissions that follow an attempt that was on time: the teacher may prefer that one."""

import os
import shlex
from datetime import datetime, timedelta, tzinfo
from pathlib import Path

from ..assignment import Assignment
from ..files import files_in
from ..results import Result
from ..students.roster import Roster, in_utc
from ..submissions.folder import timestamp
from .attempts import gradable
from .store import Store


def choices(assignment: Assignment, roster: Roster, results: list[Result]) -> list[str]:
    """For each such student, the command that makes the last attempt on time count."""
    lines = []
    for result in results:
        if result.shares or result.student not in roster.records:
            continue
        on_time = _attempts_on_time(result, roster, assignment.settings.timezone)
        with_work = [folder for folder in on_time if gradable(files_in(folder))]
        if with_work:
            path = Path(os.path.relpath(with_work[-1], assignment.course.root))
            command = shlex.join(["coursepack", "collect", assignment.name, path.as_posix()])
            lines.append(f"{result.student}: {command}")
    return lines


def _attempts_on_time(result: Result, roster: Roster, timezone: tzinfo | None) -> list[Path]:
    """For a late submission, the folders on the shelf that were on time, oldest first."""
    store = Store(roster, result.student, timezone)
    seconds_late = result.lateness.seconds
    submitted_at = roster.time_of(result.student, timezone) if seconds_late else None
    if submitted_at:
        deadline = submitted_at - timedelta(seconds=seconds_late)
        times = _times_on_shelf(store, timezone)
        on_time = [folder for folder, time in times.items() if time <= deadline]
        return sorted(on_time, key=lambda folder: times[folder])
    if store.record.late:  # Canvas says so, without a time
        earlier = store.record.earlier
        return [store.shelf / name for name, attempt in earlier.items() if not attempt["late"]]
    return []


def _times_on_shelf(store: Store, timezone: tzinfo | None) -> dict[Path, datetime]:
    """The time in UTC of each folder on the shelf that has one."""
    times = {}
    for folder in store.shelf.glob("*"):
        clock = store.record.earlier.get(folder.name, {}).get("clock")
        time = in_utc(clock, timezone) if clock else timestamp(folder)
        if time:
            times[folder] = time
    return times
