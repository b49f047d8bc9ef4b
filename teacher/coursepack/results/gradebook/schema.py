"""nbgrader's tables, and one of our own beside them.

nbgrader's own calls commit cell by cell, and each of its objects sums the whole class's grades as
it loads. So we go straight to its tables, which keeps a run linear and all-or-nothing.
"""

from typing import Any

from nbgrader import api
from sqlalchemy import JSON, Column, MetaData, String, Table, delete, insert, inspect, select
from sqlalchemy.orm import Session

ASSIGNMENTS = api.Assignment.__table__
STUDENTS = api.Student.__table__
SUBMISSIONS = api.SubmittedAssignment.__table__
NOTEBOOKS = api.SubmittedNotebook.__table__
GRADES = api.Grade.__table__
COMMENTS = api.Comment.__table__

# In the gradebook itself, so that it changes in one transaction with the scores that it is about.
MEMOS = Table(
    "coursepack_memo",
    MetaData(),
    Column("assignment", String(128), primary_key=True),
    Column("topic", String(32), primary_key=True),
    Column("student", String(128), primary_key=True),
    Column("value", JSON),
)


class Memos:
    """What we remember about one topic of one assignment, by student. The caller commits."""

    def __init__(self, db: Session, assignment: str, topic: str) -> None:
        self._db = db
        self._keys = {"assignment": assignment, "topic": topic}
        rows = select(MEMOS.c.student, MEMOS.c.value).filter_by(**self._keys)
        self.all: dict[str, Any] = {}
        if inspect(db.connection()).has_table(MEMOS.name):
            self.all = {row.student: row.value for row in db.execute(rows)}

    def put(self, student: str, value: Any) -> None:
        """Remember a value for this student, or with None forget it."""
        if value == self.all.get(student):
            return
        MEMOS.create(self._db.connection(), checkfirst=True)
        if self.all.pop(student, None) is not None:
            self._db.execute(delete(MEMOS).filter_by(student=student, **self._keys))
        if value is not None:
            self._db.execute(insert(MEMOS), {"student": student, "value": value, **self._keys})
            self.all[student] = value
