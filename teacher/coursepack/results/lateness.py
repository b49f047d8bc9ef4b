"""When each attempt came in, and whether that was late. All times are UTC without a zone.

It is worked out whenever a grade is asked for, so a new deadline or an extension needs no regrade.
"""

import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from ..course.findings import Why
from ..course.messages import counted
from ..course.settings import in_utc
from ..students.collected import Record
from ..students.lookup import People
from ..students.worksheet import State

DAY_SECONDS = 24 * 3600
_MINUTE = timedelta(minutes=1)  # Moodle leaves out the seconds
_LAST_DOES_NOT_COUNT = (Why.CHOSEN, Why.LAST_IS_BLANK, Why.LAST_IS_NO_NOTEBOOK)


@dataclass(frozen=True)
class Lateness:
    seconds: float = 0
    doubt: Why | None = None  # why we can't be sure of that
    time: datetime | None = None
    deadline: datetime | None = None

    def parts(self) -> tuple[int, int, int]:
        """The time in days, hours and minutes begun."""
        hours, minutes = divmod(math.ceil(self.seconds / 60), 60)
        days, hours = divmod(hours, 24)
        return days, hours, minutes

    def in_words(self) -> str:
        """Such as "1 day 5 minutes late", or "on time"."""
        if not self.seconds:
            return "on time"
        parts = zip(self.parts(), ("day", "hour", "minute"), strict=True)
        return " ".join(counted(number, unit) for number, unit in parts if number) + " late"


@dataclass(frozen=True)
class Arrival:
    """What we know of when one attempt came in."""

    time: datetime | None
    at_the_latest: datetime | None = None
    is_marked_late: bool = False
    is_marked_on_time: bool = False  # by a platform whose deadline we don't know
    why_unknown: Why = Why.NO_TIME
    doubt: Why | None = None  # that this is the work which the student submitted

    def against(self, deadline: datetime | None) -> Lateness:
        known = Lateness(time=self.time, deadline=deadline)
        if self.time and deadline:
            seconds = max(0, (self.time - deadline).total_seconds())
            doubt = Why.LATER_IN_MOODLE if seconds and self.is_marked_on_time else None
            return replace(known, seconds=seconds, doubt=doubt)
        came_before = deadline and self.at_the_latest and self.at_the_latest <= deadline
        if came_before or self.is_marked_on_time:
            return known
        if self.time:
            return replace(known, doubt=Why.NO_DEADLINE)
        return replace(known, doubt=Why.MARKED_LATE if self.is_marked_late else self.why_unknown)


def arrival_of(people: People, student: str) -> Arrival:
    """That of the attempt that counts."""
    collected = people.collected
    record = collected.record_of(student)
    arrival = _as_collected(record, record.arrival, collected.time_of(student))
    if record.platform == "Moodle" and not record.is_mailed:
        return _by_worksheet(people, student, arrival)
    if (collected.assignment.submitted(student) / "timestamp.txt").exists():
        return replace(arrival, why_unknown=Why.UNREADABLE_TIME)
    return arrival


def earlier_arrivals(people: People, student: str) -> dict[str, Arrival]:
    """Those of the other attempts, by their folder's name."""
    record = people.collected.record_of(student)
    return {
        folder.name: _as_collected(record, record.earlier.get(folder.name, {}), time)
        for folder, time in people.collected.earlier_times(student).items()
    }


def _as_collected(record: Record, noted: dict[str, Any], time: datetime | None) -> Arrival:
    is_late = bool(noted.get("late"))
    is_from_canvas = record.platform == "Canvas" and bool(noted) and not noted.get("is_mailed")
    at_the_latest = _moment(noted.get("collected", ""))
    return Arrival(time, at_the_latest, is_late, is_marked_on_time=is_from_canvas and not is_late)


def _by_worksheet(people: People, student: str, arrival: Arrival) -> Arrival:
    """Moodle's download has no time. Its worksheet has that of the student's last attempt."""
    sheet = people.worksheet
    rows = people.rows_of(student)
    if not sheet or not rows:
        return replace(arrival, is_marked_late=False, why_unknown=Why.NO_WORKSHEET)
    state = sheet.state(rows[0])
    if state is State.REOPENED:
        return replace(arrival, is_marked_late=False, why_unknown=Why.REOPENED)
    arrival = replace(arrival, doubt=Why.DRAFT if state is State.DRAFT else None)
    clock = sheet.time(rows[0])
    if not clock:
        return replace(arrival, why_unknown=Why.NO_WORKSHEET)

    time = in_utc(clock, people.collected.assignment.settings.timezone)
    record = people.collected.record_of(student)
    if time > (_moment(record.latest_download) or datetime.max):
        return replace(arrival, doubt=Why.REPLACED)
    if record.why in _LAST_DOES_NOT_COUNT:
        return replace(arrival, at_the_latest=min(time, arrival.at_the_latest or time))
    if time + _MINUTE <= (_moment(record.previous_download) or datetime.min):
        return replace(arrival, why_unknown=Why.NO_WORKSHEET)  # this one is older than the work
    is_on_time = state is State.SUBMITTED and not all(map(sheet.is_marked_late, rows))
    return replace(arrival, time=time, is_marked_on_time=is_on_time and not sheet.has_due_dates)


def _moment(stored: str) -> datetime | None:
    return datetime.fromisoformat(stored) if stored else None
