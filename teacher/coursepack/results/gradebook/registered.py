"""The students under the Formgrader's Manage Students. A name that the teacher entered stays."""

from sqlalchemy import insert, select, update
from sqlalchemy.orm import Session

from ...students.person import Person
from .schema import STUDENTS, Memos


class Registered:
    def __init__(self, db: Session) -> None:
        self._db = db
        self._ours = Memos(db, "", "name")  # the names that we wrote
        self._stored = {}
        self.entered: dict[str, Person] = {}
        for row in db.execute(select(STUDENTS)):
            name = self._stored[row.id] = [row.first_name or "", row.last_name or ""]
            first, last = ("", "") if name == self._ours.all.get(row.id) else name
            ids = [id for id in (row.id, row.email, row.lms_user_id) if id]
            self.entered[row.id] = Person(ids, first, last, folder=row.id)

    def write_name(self, student: str, person: Person) -> None:
        """The caller commits."""
        name = [person.first_name, person.last_name]
        if not person.name or name == self._stored.get(student):
            return
        values = {"id": student, "first_name": person.first_name, "last_name": person.last_name}
        is_known = student in self._stored
        change = update(STUDENTS).filter_by(id=student) if is_known else insert(STUDENTS)
        self._db.execute(change.values(values))
        self._ours.put(student, name)
