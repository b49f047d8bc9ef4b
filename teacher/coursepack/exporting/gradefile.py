"""A platform's grade file, as downloaded or saved again. Only the cells that are set change."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from bs4 import UnicodeDammit

from ..course import CourseError
from ..platforms import GRADE_FILE_ORDER, LIST, MOODLE, Platform
from .csv_rows import Row, join_rows, split_rows

# Headings that any file may have, in English and Dutch. A platform's own are in platforms.py.
ANY_ID = (
    "id|username|gebruikersnaam|org ?defined ?id|sis (user|login) id|student[ -]?id|id[ -]?number"
    "|id-?nummer|studentnummer|e-?mail( ?add?ress?)?"
)
USERNAME = "username|gebruikersnaam|sis login id"
FULL_NAME = "student|cursist|(full )?name|(volledige )?naam"
NAME_PART = "(first|last|sur) ?name|voornaam|achternaam|tussenvoegsel"
PERSON = "|".join([ANY_ID, MOODLE.id_heading, FULL_NAME, NAME_PART])
GROUP = "group|groep"
SCALE = "scale|schaal"
CHANGEABLE = "grade can be changed|((het|de) )?(cijfer|beoordeling) kan .*"

DELIMITERS = ",;\t|"
HEADER_WITHIN_ROWS = 20  # a title may stand above it
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip, such as .xlsx; an .xls
_NOT_IN_MOODLE_FOLDER = r"""[&<>"`|':\\/]"""


class _Table(NamedTuple):
    delimiter: str
    rows: list[Row]
    header_number: int


class GradeFile:
    """A grade file's rows and columns, and who is in each row."""

    def __init__(self, path: Path) -> None:
        self.path = path
        data = _read(path)
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
        self._byte_order_mark = data.removesuffix(decoded.markup)
        self._encoding = decoded.original_encoding or "utf-8"

        table = _find_table(decoded.unicode_markup or "", path)
        self._all_rows = table.rows
        self.delimiter = table.delimiter
        self.header = table.rows[table.header_number].texts()
        self.body = table.rows[table.header_number + 1 :]  # also the rows that are nobody's

        self._columns_by_pattern: dict[str, list[int]] = {}
        self.platform = self._recognise()
        self.id_columns = self.columns(ANY_ID)
        self.rows = self._rows_of_students()

    def _recognise(self) -> Platform:
        for platform in GRADE_FILE_ORDER:
            if all(self.columns(heading) for heading in platform.telltale_headings):
                return platform
        return LIST

    def _rows_of_students(self) -> list[Row]:
        """The rows with an id or, in a file without ids, with a name."""
        columns = self.id_columns + self.columns(MOODLE.id_heading)
        if not columns:
            columns = self.columns(FULL_NAME)
        return [row for row in self.body if any(row[column] for column in columns)]

    def columns(self, pattern: str) -> list[int]:
        """The numbers of the columns whose whole heading fits the pattern, in any case."""
        if pattern not in self._columns_by_pattern:
            self._columns_by_pattern[pattern] = [
                column for column, heading in enumerate(self.header) if _fits(pattern, heading)
            ]
        return self._columns_by_pattern[pattern].copy()

    def _cell(self, row: Row, pattern: str) -> str:
        """The text under the first heading that fits; empty if none does."""
        columns = self.columns(pattern)
        return row[columns[0]] if columns else ""

    def name(self, row: Row) -> str:
        if self.columns(FULL_NAME):
            return self._cell(row, FULL_NAME)
        return " ".join(row[column] for column in self.columns(NAME_PART))

    def platform_id(self, row: Row) -> str:
        """The id on which the platform itself matches, and which its download shows too."""
        if not self.platform.id_heading:
            return ""
        cell = self._cell(row, self.platform.id_heading)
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
        return self._cell(row, GROUP)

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
        if self._cell(row, CHANGEABLE).lower() in ("no", "nee"):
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
        if self.platform is not MOODLE:
            return []
        steps = []
        for column in self.columns(SCALE):
            steps += [line for line in row.lines(column) if line]
        return steps

    def set(self, row: Row, column: int, value: str) -> None:
        """Write a value into a cell, in quotes if it needs them or the cell had them."""
        while len(row.cells) <= column:
            row.cells.append("")
        if self.delimiter in value or '"' in value or row.cells[column].startswith('"'):
            value = '"' + value.replace('"', '""') + '"'
        row.cells[column] = value

    def append(self, values: dict[int, str]) -> None:
        """Add a last row, with these values by the number of their column."""
        line_end = self._all_rows[0].line_end or "\r\n"
        last = self._all_rows[-1]
        if last.cells == [""] and not last.line_end:  # it is only what follows the last line end
            self._all_rows.pop()
        self._all_rows[-1].line_end = self._all_rows[-1].line_end or line_end
        row = Row([""] * len(self.header), line_end)
        for column, value in values.items():
            self.set(row, column, value)
        self._all_rows.append(row)

    def content(self) -> bytes:
        """The file with the cells that were set, in the encoding that it came in."""
        text = join_rows(self._all_rows, self.delimiter)
        return self._byte_order_mark + text.encode(self._encoding)


def _read(path: Path) -> bytes:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise CourseError(f"{path}: {error.strerror}. Give the grade file.") from error
    if not data:
        raise CourseError(f"{path} is empty. Download the grade file again.")
    if data.startswith(_WORKBOOK_STARTS):
        raise CourseError(f"{path} is a workbook or a zip. Save the grades as CSV.")
    return data


def _find_table(text: str, path: Path) -> _Table:
    """The text as a table, by the delimiter and header that give most headings about a person."""
    best = None
    most_headings = 0
    for delimiter in DELIMITERS:
        rows = split_rows(text, delimiter)
        for number, row in enumerate(rows[:HEADER_WITHIN_ROWS]):
            headings = sum(_fits(PERSON, cell) for cell in row.texts())
            if headings > most_headings and len(row.cells) > 1:
                best = _Table(delimiter, rows, header_number=number)
                most_headings = headings
    if best is None:
        raise CourseError(
            f"{path} has no heading such as ID, Username, OrgDefinedId or Identifier. "
            "Give the grade file as your platform exports it."
        )
    return best


def _fits(pattern: str, heading: str) -> bool:
    return bool(re.fullmatch(pattern, heading, re.IGNORECASE))


def _as_folder(group: str) -> str:
    """A group's name, as far as Moodle keeps it in a folder's name."""
    kept = re.sub(_NOT_IN_MOODLE_FOLDER, "", group)
    return " ".join(kept.replace("_", " ").split())
