"""Each student's deadline: the latest that course.toml, nbgrader or Moodle gives their group.

All times are UTC without a zone, as in nbgrader.
"""

from datetime import UTC, datetime, timedelta

from sqlalchemy import select, update

from ..course.settings import FILE, in_utc
from ..students.arrangements import Arrangements
from ..students.csv_table import Row
from ..students.lookup import People
from .gradebook import AssignmentGradebook
from .gradebook.schema import ASSIGNMENTS, SUBMISSIONS, Memos

_DUE = ""  # the key of the due date, among the students' extensions


class Deadlines:
    def __init__(self, people: People, gradebook: AssignmentGradebook, arranged: Arrangements):
        self._assignment = assignment = people.collected.assignment
        self._people = people
        self._gradebook = gradebook
        self._arranged = arranged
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
        moments = [self._arranged.extensions.get(self._arranged.submitter(student))]
        for member in self._arranged.group(student):
            granted = timedelta(seconds=self._nbgraders_own(member) or 0)
            moments.append(self.due + granted if self.due else None)
            moments += self._in_moodle(self._people.rows_of(member))
        return max(filter(None, moments), default=None)

    def _in_moodle(self, rows: list[Row]) -> list[datetime]:
        sheet = self._people.worksheet
        times = [time for row in rows for time in sheet.deadlines(row)] if sheet else []
        return [in_utc(time, self._assignment.settings.timezone) for time in times]

    def have_passed(self) -> bool:
        """Whether the deadline and all extensions are over, also for who has yet to submit."""
        students = self._stored.keys() - {_DUE}
        moments = [self.due, *map(self.of, students)]
        moments += self._assignment.settings.extension.values()
        moments += self._in_moodle(self._people.worksheet.rows if self._people.worksheet else [])
        now = datetime.now(UTC).replace(tzinfo=None)
        return all(moment < now for moment in moments if moment)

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
