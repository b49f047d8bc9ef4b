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

from ..assignment import Assignment
from ..course import CourseError
from .ledger import Ledger
from .tables import ASSIGNMENTS, SUBMISSIONS, Memos

DAY_SECONDS = 24 * 3600
_DUE = ""  # the key of the due date, among the students' extensions


@dataclass(frozen=True)
class Lateness:
    seconds: float = 0
    is_unknown: bool = False  # there is a deadline, but the hand-in has no time

    def parts(self) -> tuple[int, int, int]:
        """In days, hours and minutes begun."""
        hours, minutes = divmod(math.ceil(self.seconds / 60), 60)
        return *divmod(hours, 24), minutes


class Deadlines:
    """All times are UTC without a zone, as in nbgrader."""

    def __init__(self, assignment: Assignment, ledger: Ledger, extensions: dict[str, datetime]):
        """`extensions` has those of course.toml, by student folder."""
        self._assignment, self._ledger, self._extensions = assignment, ledger, extensions
        # What we wrote over, to put back once the file is silent again. In seconds, for JSON.
        self._memos = Memos(ledger.db, assignment.name, "deadline")
        columns = SUBMISSIONS.c.student_id, SUBMISSIONS.c.extension
        rows = ledger.db.execute(select(*columns).filter_by(assignment_id=ledger.assignment_id))
        self._stored = {row.student_id: _seconds(row.extension) for row in rows}
        self._stored[_DUE] = _seconds(ledger.duedate)
        self.due = assignment.settings.due or _moment(self._nbgraders_own(_DUE))

    def _nbgraders_own(self, key: str) -> float | None:
        memo, stored = self._memos.all.get(key), self._stored.get(key)
        own: float | None = memo["theirs"] if memo and memo["ours"] == stored else stored
        return own

    def of(self, student: str) -> datetime | None:
        if not self.due:
            return None
        granted = timedelta(seconds=self._nbgraders_own(student) or 0)
        return self._extensions.get(student, self.due + granted)

    def have_passed(self) -> bool:
        """The deadline and every extension, also of a student who has yet to hand in."""
        moments = [self.due, *map(self.of, self._stored.keys() - {_DUE})]
        moments += self._assignment.settings.extension.values()
        now = datetime.now(UTC).replace(tzinfo=None)
        return all(moment < now for moment in moments if moment)

    def lateness(self, student: str, handed_in: datetime | None) -> Lateness:
        if not (deadline := self.of(student)):
            return Lateness()
        if not handed_in:
            return Lateness(is_unknown=True)
        return Lateness(max(0, (handed_in - deadline).total_seconds()))

    def penalty(self, student: str, score: float, lateness: Lateness) -> float:
        if not lateness.seconds:
            return 0
        if (percent := self._assignment.settings.late_penalty) is not None:
            days = math.ceil(lateness.seconds / DAY_SECONDS)
            penalty = days * percent / 100 * self._ledger.max_points
        else:
            try:
                penalty = float(
                    self._plugin.late_submission_penalty(student, score, lateness.seconds) or 0
                )
            except Exception as error:
                raise CourseError(
                    f"nbgrader's late plug-in fails ({error!r}). Mend it, or its setting."
                ) from error
        return round(max(0, min(penalty, score)), 6)

    @functools.cached_property
    def _plugin(self) -> Any:
        penalties = AssignLatePenalties(config=self._assignment.course.config)
        penalties.init_plugin()
        return penalties.plugin_inst

    def write_through(self) -> None:
        """Make the gradebook's due date and extensions agree. The caller commits."""
        ours = {_DUE: _seconds(self._assignment.settings.due)}
        if self.due:
            ours |= {s: _seconds(until - self.due) for s, until in self._extensions.items()}
        for key, stored in self._stored.items():
            theirs, value = self._nbgraders_own(key), ours.get(key)
            self._memos.put(key, None if value is None else {"ours": value, "theirs": theirs})
            self._stored[key] = theirs if value is None else value
            if self._stored[key] != stored:
                self._write(key, self._stored[key])

    def _write(self, key: str, seconds: float | None) -> None:
        if key == _DUE:
            change = update(ASSIGNMENTS).filter_by(id=self._ledger.assignment_id)
            change = change.values(duedate=_moment(seconds))
        else:
            keys = {"assignment_id": self._ledger.assignment_id, "student_id": key}
            extension = None if seconds is None else timedelta(seconds=seconds)
            change = update(SUBMISSIONS).filter_by(**keys).values(extension=extension)
        self._ledger.db.execute(change)


def _seconds(time: datetime | timedelta | None) -> float | None:
    if isinstance(time, datetime):
        return time.replace(tzinfo=UTC).timestamp()
    return None if time is None else time.total_seconds()


def _moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
