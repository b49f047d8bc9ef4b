"""What Moodle's grading worksheet says of groups, times and deadlines, in English or Dutch."""

import functools
import re
from collections import defaultdict
from datetime import datetime
from enum import Enum

from ..submission.times import read_time
from .class_list import ClassList
from .collected import Record
from .csv_table import NUMBERED, Row, Table
from .name_matching import Index, names_agree
from .person import Person

GROUP = "group|groep"
_DUE = "due date|uiterste inleverdatum"
_CHANGED = r"last modified \(submission\)|laatst gewijzigd \(inzending\)"
_EXTENSION = re.compile(r"(?:extension granted until|extra tijd gegeven tot): (.*?)( - |$)", re.I)
_MARKED_LATE = re.compile(r"\b(late|laat)\b", re.I)
_NOT_IN_FOLDER = r"""[&<>"`|':\\/]"""
_time = functools.lru_cache(maxsize=4096)(read_time)  # a class shares its deadline


class State(Enum):
    """Each value is how a row's status starts."""

    SUBMITTED = "submitted|opdracht ingestuurd"
    DRAFT = "draft|concept"
    REOPENED = "reopened|heropend"
    OTHER = ""


class Worksheet:
    """A table that is not Moodle's has no rows here. Its times are those of the teacher's clock."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self.rows = table.rows if table.columns(NUMBERED) else []
        self._students = ClassList(table if self.rows else None)
        self._by_number: Index[Person] = Index()
        self._by_group = defaultdict(list)
        for person, row in self._students.rows.items():
            self._by_number.add(person, person.ids[:1])
            if group := table.cell(row, GROUP):
                self._by_group[_as_folder(group)].append(row)
        # Moodle gives this column only if some student has a due date of their own.
        self.has_due_dates = bool(table.columns(_DUE))

    def members(self, group: str) -> list[Row]:
        """The rows of the group that has this name in a download; none if several have."""
        rows = self._by_group[_as_folder(group)]
        groups = {self._table.cell(row, GROUP) for row in rows}
        return rows if len(groups) == 1 else []

    def owner(self, record: Record) -> Person | None:
        """The one student whose submission this is."""
        if record.platform != "Moodle" or self.members(record.name):
            return None
        found = self._by_number.with_id(record.id)
        return next((person for person in found if names_agree(record.name, person.name)), None)

    def rows_of(self, record: Record) -> list[Row]:
        """The rows of those whose submission this is."""
        if owner := self.owner(record):
            return [self._students.rows[owner]]
        return self.members(record.name) if record.platform == "Moodle" else []

    def row_of(self, person: Person) -> Row | None:
        index = self._students.index
        found = [one for one in index.with_id(*person.ids) if names_agree(one.name, person.name)]
        found = found or index.with_name(person.name)
        return self._students.rows[found[0]] if len(found) == 1 else None

    def state(self, row: Row) -> State:
        return next(state for state in State if re.match(state.value, self._status(row), re.I))

    def time(self, row: Row) -> datetime | None:
        """When the work was submitted, or else when it was last saved or reopened."""
        return _time(self._table.cell(row, _CHANGED))

    def deadlines(self, row: Row) -> list[datetime]:
        texts = [self._table.cell(row, _DUE)]
        texts += [until for until, _ in _EXTENSION.findall(self._status(row))]
        return list(filter(None, map(_time, texts)))

    def is_marked_late(self, row: Row) -> bool:
        return bool(_MARKED_LATE.search(self._status(row)))

    def _status(self, row: Row) -> str:
        return self._table.cell(row, "status")


def _as_folder(group: str) -> str:
    """A group's name, as far as Moodle keeps it in a folder's name."""
    kept = re.sub(_NOT_IN_FOLDER, "", group)
    return " ".join(kept.replace("_", " ").split())
