"""A table of students, as a platform gives it or as a spreadsheet saves it."""

import csv
import io
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..course.errors import CourseError
from ..course.files import decoded
from .name_matching import legible
from .person import Person

# Headings in English and Dutch, which match in any case.
USERNAME = "user ?name|gebruikersnaam|sis login id"
STUDENT_NUMBER = (
    r"org ?defined ?id|sis user id|id[ -]?num[bm]er|student(en)?[ _-]?(id|num[bm]er|nr\.?|no\.?)"
)
ANY_ID = f"{USERNAME}|(e[ _-]?)?mail([ _]?add?ress?)?|id|{STUDENT_NUMBER}"
NUMBERED = r"identifier|identificatie|nummer \(id\)"  # such as "Participant 12"
FULL_NAME = "student|cursist|(full |student ?)?name|(volledige |student)?naam"
FIRST_NAME = "(first|given)[ _]?name|voornaam|roepnaam"
INFIX = "(tussen|voor)voegsels?"
LAST_NAME = "(last|sur|family)[ _]?name|achternaam|familienaam"
PERSON = "|".join([ANY_ID, NUMBERED, FULL_NAME, FIRST_NAME, INFIX, LAST_NAME])

DELIMITERS = ",;\t|"
HEADER_WITHIN_ROWS = 20  # a title may stand above it
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip, such as .xlsx; an .xls


@dataclass(eq=False)
class Row:
    cells: list[str]

    def __getitem__(self, column: int) -> str:
        """A cell's text on one line; empty if the row ends before this column."""
        return " ".join(legible(self.cells[column]).split()) if column < len(self.cells) else ""


class Table:
    """A CSV file's rows and columns, and who is in each row."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.data = _read(path)
        text = decoded(self.data)
        self._byte_order_mark = self.data.removesuffix(text.markup)
        self._encoding = text.original_encoding or "utf-8"
        self._text = text.unicode_markup or ""
        self.delimiter, header_number = self._find_header()
        self._all_rows = self._split(self.delimiter)
        header = self._all_rows[header_number]
        self.header = [header[column] for column in range(len(header.cells))]
        self.body = self._all_rows[header_number + 1 :]  # also the rows that are nobody's
        self._columns_by_pattern: dict[str, list[int]] = {}
        telling = self.columns(f"{ANY_ID}|{NUMBERED}") or self.columns(FULL_NAME)
        self.rows = [row for row in self.body if any(row[column] for column in telling)]

    def _split(self, delimiter: str) -> list[Row]:
        csv.field_size_limit(2**31 - 1)  # a cell may have a student's whole essay
        lines = io.StringIO(self._text, newline="")
        return [Row(cells) for cells in csv.reader(lines, delimiter=delimiter)]

    def _find_header(self) -> tuple[str, int]:
        """The delimiter and the number of the row that give most headings about a person."""
        headings = {}
        for delimiter in DELIMITERS:
            for number, row in enumerate(self._split(delimiter)[:HEADER_WITHIN_ROWS]):
                fitting = sum(_fits(PERSON, row[column]) for column in range(len(row.cells)))
                if fitting and len(row.cells) > 1:
                    headings[delimiter, number] = fitting
        if not headings:
            raise CourseError(
                f"{self.path} has no heading such as Name, Student number, Username or E-mail. "
                "Save the grade file as your platform exports it."
            )
        return max(headings, key=lambda place: headings[place])

    def columns(self, pattern: str) -> list[int]:
        """The numbers of the columns whose whole heading fits the pattern, in any case."""
        if pattern not in self._columns_by_pattern:
            self._columns_by_pattern[pattern] = [
                column for column, heading in enumerate(self.header) if _fits(pattern, heading)
            ]
        return self._columns_by_pattern[pattern].copy()

    def cell(self, row: Row, pattern: str) -> str:
        """The text under the first heading that fits; empty if none does."""
        columns = self.columns(pattern)
        return row[columns[0]] if columns else ""

    def person(self, row: Row) -> Person:
        number = re.sub(r"^\D+", "", self.cell(row, NUMBERED))
        ids = [id for id in [number, *(row[column] for column in self.columns(ANY_ID))] if id]
        first_name = self.cell(row, FIRST_NAME)
        # In Flanders, the heading beside Voornaam is Naam.
        last_name = self.cell(row, LAST_NAME) or self.cell(row, FULL_NAME)
        if first_name:
            person = Person(ids, first_name, f"{self.cell(row, INFIX)} {last_name}".strip())
        else:
            person = Person.named(self.cell(row, FULL_NAME) or last_name, ids)
        person.number = self.cell(row, STUDENT_NUMBER).lstrip("#")
        return person

    def name(self, row: Row) -> str:
        return self.person(row).name

    def content(self) -> bytes:
        """The file with the present cells, in the encoding that it came in."""
        # Blackboard puts every cell in quotes.
        quoting: Any = csv.QUOTE_ALL if self._text.startswith('"') else csv.QUOTE_MINIMAL
        text = io.StringIO()
        writer = csv.writer(text, delimiter=self.delimiter, quoting=quoting)
        writer.writerows(row.cells for row in self._all_rows)
        return self._byte_order_mark + text.getvalue().encode(self._encoding)


def _read(path: Path) -> bytes:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise CourseError(f"{path}: {error.strerror}. Give the grade file.") from error
    if not data:
        raise CourseError(f"{path} is empty. Download the grade file again.")
    if data.startswith(_WORKBOOK_STARTS):
        raise CourseError(f"{path} is a workbook or a zip. Save it as CSV.")
    return data


def _fits(pattern: str, heading: str) -> bool:
    return bool(re.fullmatch(pattern, heading, re.IGNORECASE))
