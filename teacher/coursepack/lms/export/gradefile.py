"""A platform's grade file: a table of students, with what only that platform puts in it."""

import re
from collections import defaultdict
from pathlib import Path

from ...students.csv_table import Row, Table
from ..platforms import GRADE_FILE_ORDER, LIST, MOODLE, Platform

GROUP = "group|groep"
# By the first letters of each unit in "3 days 2 hours late" or "3 dagen 2 uren te laat".
_SECONDS = {"da": 86400, "ho": 3600, "uu": 3600, "ur": 3600, "mi": 60, "se": 1}
_NOT_IN_MOODLE_FOLDER = r"""[&<>"`|':\\/]"""


class GradeFile(Table):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.platform = self._recognise()
        self._rows_by_group = defaultdict(list)
        for row in self.rows:
            if group := self.cell(row, GROUP):
                self._rows_by_group[_as_folder(group)].append(row)

    def _recognise(self) -> Platform:
        for platform in GRADE_FILE_ORDER:
            if all(self.columns(heading) for heading in platform.telltale_headings):
                return platform
        return LIST

    def platform_id(self, row: Row) -> str:
        """The id on which the platform itself matches, and which its download shows too."""
        cell = self.cell(row, self.platform.id_heading)
        return re.sub(r"^\D+", "", cell) if self.platform is MOODLE else cell  # "Participant 12"

    def seconds_late(self, row: Row) -> float | None:
        """How late Moodle says that this work is. None if it is late by an unknown time."""
        status = self.cell(row, "status").lower()
        if not re.search(r"\b(late|laat|overdue)\b", status):
            return 0
        late = re.search(r"(\d+ \w+ )+(late|te laat)", status)  # "overdue by" counts up to today
        parts = re.findall(r"(\d+) (\w+)", late[0] if late else "")
        seconds = [int(number) * _SECONDS.get(unit[:2], 0) for number, unit in parts]
        return sum(seconds) if seconds and all(seconds) else None

    def members(self, group: str) -> list[Row]:
        """The rows of the Moodle group that has this name in a download; none if several have."""
        rows = self._rows_by_group[_as_folder(group)]
        groups = {self.cell(row, GROUP) for row in rows}
        return rows if len(groups) == 1 else []


def _as_folder(group: str) -> str:
    """A group's name, as far as Moodle keeps it in a folder's name."""
    kept = re.sub(_NOT_IN_MOODLE_FOLDER, "", group)
    return " ".join(kept.replace("_", " ").split())
