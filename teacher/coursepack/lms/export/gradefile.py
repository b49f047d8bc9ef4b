"""A platform's grade file: a table of students, with what only that platform puts in it."""

import re
from pathlib import Path

from ...students.csv_table import Row, Table
from ...students.worksheet import Worksheet
from ..platforms import GRADE_FILE_ORDER, LIST, MOODLE, Platform


class GradeFile(Table):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.platform = self._recognise()
        self.worksheet = Worksheet(self)

    def _recognise(self) -> Platform:
        for platform in GRADE_FILE_ORDER:
            if all(self.columns(heading) for heading in platform.telltale_headings):
                return platform
        return LIST

    def platform_id(self, row: Row) -> str:
        """The id on which the platform itself matches, and which its download shows too."""
        cell = self.cell(row, self.platform.id_heading)
        return re.sub(r"^\D+", "", cell) if self.platform is MOODLE else cell  # "Participant 12"
