"""A platform's grade file: a table of students, with what only that platform puts in it."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from ...students.table import ANY_ID, Row, Table
from ..platforms import GRADE_FILE_ORDER, LIST, MOODLE, Platform

GROUP = "group|groep"
SCALE = "scale|schaal"
CHANGEABLE = "grade can be changed|((het|de) )?(cijfer|beoordeling) kan .*"
_NOT_IN_MOODLE_FOLDER = r"""[&<>"`|':\\/]"""


class GradeFile(Table):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.platform = self._recognise()
        self.id_columns = self.columns(ANY_ID)

    def _recognise(self) -> Platform:
        for platform in GRADE_FILE_ORDER:
            if all(self.columns(heading) for heading in platform.telltale_headings):
                return platform
        return LIST

    def platform_id(self, row: Row) -> str:
        """The id on which the platform itself matches, and which its download shows too."""
        if not self.platform.id_heading:
            return ""
        cell = self.cell(row, self.platform.id_heading)
        if self.platform is MOODLE:  # which writes "Participant 12" or "Deelnemer12"
            return re.sub(r"^\D+", "", cell)
        return cell

    def ids(self, row: Row) -> list[str]:
        """All the ids in a row, the platform's own first."""
        other_ids = [row[column] for column in self.id_columns]
        return [id for id in [self.platform_id(row), *other_ids] if id]

    def describe(self, row: Row) -> str:
        """A row's student as a report names them, such as "Student Nul (101)"."""
        name = self.name(row).strip()
        ids = self.ids(row)
        if name and ids:
            return f"{name} ({ids[0]})"
        if ids:
            return ids[0]
        return name or "?"

    def group(self, row: Row) -> str:
        return self.cell(row, GROUP)

    def members(self, group: str) -> list[Row]:
        """The rows of the Moodle group that has this name in a download; none if several have."""
        rows = self._rows_by_group_folder.get(_as_folder(group), [])
        groups = {self.group(row) for row in rows}
        return rows if len(groups) == 1 else []

    @cached_property
    def _rows_by_group_folder(self) -> dict[str, list[Row]]:
        rows = defaultdict(list)
        for row in self.rows:
            if group := self.group(row):
                rows[_as_folder(group)].append(row)
        return rows

    def why_skipped(self, row: Row, grade: str) -> str:
        """Why Moodle's import would skip this grade; empty if it wouldn't."""
        if self.cell(row, CHANGEABLE).lower() in ("no", "nee"):
            return (
                "the grade is locked or overridden; undo that on the platform, "
                "and download the file again"
            )
        steps = self.scale_steps(row)
        if steps and grade not in steps:
            return (
                f"it is not on the scale ({', '.join(steps)}); "
                "set the assignment's grade type to points"
            )
        return ""

    def scale_steps(self, row: Row) -> list[str]:
        """The only grades that Moodle takes in this row; empty if it takes points."""
        columns = self.columns(SCALE) if self.platform is MOODLE else []
        lines = [
            line for column in columns if row[column] for line in row.cells[column].split("\n")
        ]
        return [line.strip() for line in lines if line.strip()]


def _as_folder(group: str) -> str:
    """A group's name, as far as Moodle keeps it in a folder's name."""
    kept = re.sub(_NOT_IN_MOODLE_FOLDER, "", group)
    return " ".join(kept.replace("_", " ").split())
