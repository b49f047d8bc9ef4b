"""Who is late and what that costs: by course.toml, and where that is silent, by nbgrader.

It is worked out whenever a grade is asked for, so a new deadline or an extension needs no regrade.
"""

import functools
import math
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import select, update

from ..course.errors import CourseError
from ..course.messages import counted
from ..course.settings import FILE
from ..students.arrangements import Arrangements
from ..students.collected import Collected
from .gradebook import AssignmentGradebook
from .gradebook.schema import ASSIGNMENTS, SUBMISSIONS, Memos

DAY_SECONDS = 24 * 3600
_DUE = ""  # the key of the due date, among the students' extensions


@dataclass(frozen=True)
class Lateness:
    seconds: float = 0
    is_unknown: bool = False  # there is a penalty, but the submission has no time
    doubt: str = ""  # why it may be late, though we can't tell by how much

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


class Deadlines:
    """All times are UTC without a zone, as in nbgrader."""

    def __init__(
        self, collected: Collected, gradebook: AssignmentGradebook, arranged: Arrangements
    ):
        self._assignment = assignment = collected.assignment
        self._collected = collected
        self._gradebook = gradebook
        self._extensions = arranged.extensions
        self._days_late = arranged.days_late
        # What we wrote over, in seconds for JSON. Releases up to 1.2.0 wrote extensions too.
        self._memos = Memos(gradebook.db, assignment.name, "deadline")
        columns = SUBMISSIONS.c.student_id, SUBMISSIONS.c.extension
        rows = gradebook.db.execute(
            select(*columns).filter_by(assignment_id=gradebook.assignment_id)
        )
        self._stored = {row.student_id: _seconds(row.extension) for row in rows}
        self._stored[_DUE] = _seconds(gradebook.duedate)
        self.due = assignment.settings.due or _moment(self._nbgraders_own(_DUE))

    def _nbgraders_own(self, key: str) -> float | None:
        """The due date or extension that the gradebook would have without course.toml."""
        stored = self._stored.get(key)
        memo = self._memos.all.get(key)
        if not memo or memo["ours"] != stored:
            return stored
        written_over: float | None = memo["theirs"]
        return written_over

    def of(self, student: str) -> datetime | None:
        """This student's deadline, with any extension."""
        if not self.due:
            return None
        granted = timedelta(seconds=self._nbgraders_own(student) or 0)
        return self._extensions.get(student, self.due + granted)

    def have_passed(self) -> bool:
        """Whether the deadline and all extensions are over, also for who has yet to submit."""
        students = self._stored.keys() - {_DUE}
        moments = [self.due, *map(self.of, students)]
        moments += self._assignment.settings.extension.values()
        now = datetime.now(UTC).replace(tzinfo=None)
        return all(moment < now for moment in moments if moment)

    def lateness(self, student: str) -> Lateness:
        """By the teacher's decision, or else the submission's time, or else the platform's word."""
        if student in self._days_late:
            return Lateness(self._days_late[student] * DAY_SECONDS)
        deadline = self.of(student)
        submitted_at = self._collected.time_of(student)
        if submitted_at and deadline:
            return Lateness(max(0, (submitted_at - deadline).total_seconds()))
        seconds = self._collected.record_of(student).seconds_late
        if seconds and deadline and self.due:
            return Lateness(max(0, seconds - (deadline - self.due).total_seconds()))
        if student in self._extensions or self._nbgraders_own(student):
            return Lateness()
        if seconds:
            return Lateness(seconds)
        doubt = "" if submitted_at else self._why_maybe_late(student, deadline)
        if self._collected.record_of(student).late:
            doubt = "the platform marks it late, but doesn't say how late"
        return Lateness(
            is_unknown=self.has_penalty and bool(doubt or not submitted_at), doubt=doubt
        )

    def _why_maybe_late(self, student: str, deadline: datetime | None) -> str:
        """For a submission without a time: what sets it apart from those that never have one."""
        record = self._collected.record_of(student)
        if not deadline and not self.has_penalty:
            return ""
        if (self._assignment.submitted(student) / "timestamp.txt").exists():
            return "it may be late, since the time or the zone in its timestamp.txt can't be read"
        if record.mailed and deadline and datetime.fromisoformat(record.mailed) <= deadline:
            return ""
        if record.mailed or any(self._collected.earlier_times(student).values()):
            return "it may be late, since a file without a time replaced the submission"
        return ""

    @functools.cached_property
    def has_penalty(self) -> bool:
        percent = self._assignment.settings.late_penalty
        config = self._assignment.course.config
        method = config.get("LateSubmissionPlugin", {}).get("penalty_method", "none")
        has_own_plugin = "plugin_class" in config.get("AssignLatePenalties", {})
        return bool(percent) if percent is not None else method != "none" or has_own_plugin

    def had_attempt_on_time(self, student: str) -> bool:
        record = self._collected.record_of(student)
        if record.late:
            return any(not earlier["late"] for earlier in record.earlier.values())
        deadline = self.of(student)
        times = self._collected.earlier_times(student).values()
        return any(time and deadline and time <= deadline for time in times)

    def penalty(self, student: str, score: float, lateness: Lateness) -> float:
        """The points that being late costs, which is never more than `score`."""
        if not lateness.seconds:
            return 0
        percent = self._assignment.settings.late_penalty
        if percent is None:
            penalty = self._nbgraders_penalty(student, score, lateness)
        else:
            days = math.ceil(lateness.seconds / DAY_SECONDS)
            penalty = days * percent / 100 * self._gradebook.max_points
        return round(max(0, min(penalty, score)), 6)

    def _nbgraders_penalty(self, student: str, score: float, lateness: Lateness) -> float:
        try:
            penalty = self._plugin.late_submission_penalty(student, score, lateness.seconds)
            return float(penalty or 0)
        except Exception as error:
            raise CourseError(
                f"nbgrader's late plug-in fails ({error!r}). "
                "Fix the plug-in, or its setting in nbgrader_config.py."
            ) from error

    @functools.cached_property
    def _plugin(self) -> Any:
        penalties = AssignLatePenalties(config=self._assignment.course.config)
        penalties.init_plugin()
        return penalties.plugin_inst

    def overruled(self) -> list[str]:
        """A warning if a due date was set in nbgrader, and ours will write over it."""
        ours = _seconds(self._assignment.settings.due)
        written_before = self._memos.all.get(_DUE, {}).get("ours")
        if ours is None or self._stored[_DUE] in (ours, written_before):
            return []
        return [
            f"{self._assignment.name}: the due date that was saved in the Formgrader or the "
            f"gradebook is not used, because {FILE} sets another one. Change it in {FILE}."
        ]

    def write_through(self) -> None:
        """Let the Formgrader show our due date, or else its own again. The caller commits."""
        ours = _seconds(self._assignment.settings.due)
        theirs = self._nbgraders_own(_DUE)
        self._memos.put(_DUE, {"ours": ours, "theirs": theirs} if ours else None)
        if (ours or theirs) != self._stored[_DUE]:
            change = update(ASSIGNMENTS).filter_by(id=self._gradebook.assignment_id)
            self._gradebook.db.execute(change.values(duedate=_moment(ours or theirs)))


def _seconds(time: datetime | timedelta | None) -> float | None:
    if isinstance(time, datetime):
        return time.replace(tzinfo=UTC).timestamp()
    return None if time is None else time.total_seconds()


def _moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
