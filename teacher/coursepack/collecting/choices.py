"""Late hand-ins that follow an attempt that was on time: the teacher may prefer that one."""

import os
import shlex
from datetime import datetime, timedelta
from pathlib import Path

from ..assignment import Assignment
from ..files import files_in
from ..results import Result
from ..students.roster import Roster, in_utc
from ..submissions.folder import timestamp
from .attempts import gradable
from .store import Store


def choices(assignment: Assignment, roster: Roster, found: list[Result]) -> list[str]:
    """For each such student, the command that makes the last attempt on time count."""
    lines, zone = [], assignment.settings.timezone
    for result in found:
        if result.shares or result.student not in roster.records:
            continue
        store, on_time = Store(roster, result.student, zone), []
        if result.lateness.seconds and (time := roster.time_of(result.student, zone)):
            deadline = time - timedelta(seconds=result.lateness.seconds)
            times = _times(store, assignment)
            on_time = sorted((f for f in times if times[f] <= deadline), key=lambda f: times[f])
        elif store.record.late:  # Canvas says so, without a time
            earlier = store.record.earlier
            on_time = [store.shelf / name for name in earlier if not earlier[name]["late"]]
        if on_time := [folder for folder in on_time if gradable(files_in(folder))]:
            path = Path(os.path.relpath(on_time[-1], assignment.course.root)).as_posix()
            command = shlex.join(["coursepack", "collect", assignment.name, path])
            lines.append(f"{result.student}: {command}")
    return lines


def _times(store: Store, assignment: Assignment) -> dict[Path, datetime]:
    times = {}
    for folder in store.shelf.glob("*"):
        clock = store.record.earlier.get(folder.name, {}).get("clock")
        if time := in_utc(clock, assignment.settings.timezone) if clock else timestamp(folder):
            times[folder] = time
    return times
