"""Who is in a table of students: the class list, students.csv, or else a grade file."""

from pathlib import Path

from ..master.assignment import Assignment
from .collected import Record
from .csv_table import NUMBERED, USERNAME, Table
from .name_matching import Index, names_agree
from .person import Person


def last_grade_file(assignment: Assignment) -> Path:
    """Our copy of the file that `export --into` got. It serves a course without a class list."""
    course = assignment.course
    return Path(course.root, course.directory.submitted_directory, f".{assignment.name}-grades.csv")


class ClassList:
    def __init__(self, table: Table | None) -> None:
        self.rows = {table.person(row): row for row in table.rows} if table else {}
        self.index: Index[Person] = Index()
        for person in self.rows:
            self.index.add(person, person.ids, [person.name])
        self.has_names = any(person.name for person in self.rows)
        # Without a name to confirm it, a platform's own number may be another student's id.
        self._takes_any_id = self.has_names or bool(table and table.columns(NUMBERED))
        self._has_usernames = bool(table and table.columns(USERNAME))

    def candidates(self, record: Record) -> list[Person]:
        """Those with one of the record's ids, or else with its name."""
        is_sure = self._takes_any_id or record.is_one_word
        ids = record.ids if is_sure else [record.username, *record.aliases]
        if with_id := self.index.with_id(*ids):
            return with_id
        if record.username and self._has_usernames:
            return []  # a row with their name would be a namesake's
        return self.index.with_name(record.name)

    def person_of(self, record: Record) -> Person | None:
        """The one student with whom all that the record says agrees."""
        found = [person for person in self.candidates(record) if self.agrees(record, person)]
        return found[0] if len(found) == 1 else None

    def agrees(self, record: Record, person: Person) -> bool:
        if record.is_one_word or names_agree(record.name, person.name):
            return True
        return record.may_hide_name and not self.index.with_name(record.name)
