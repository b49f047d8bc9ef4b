"""A platform's grade file, as downloaded or saved again. Only the cells that are set change."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from bs4 import UnicodeDammit

from ..collecting.archive import legible
from ..course import CourseError

# Headings, in English and Dutch. The first three are what a platform itself matches on.
OWN_ID = {
    "Canvas": "id",
    "Blackboard": "username|gebruikersnaam",
    "Moodle": "identifier|identificatie",
}
ANY_ID = (
    "id|username|gebruikersnaam|org ?defined ?id|sis (user|login) id|student[ -]?id|id[ -]?number"
    "|id-?nummer|studentnummer|e-?mail( ?add?ress?)?"
)
USERNAME = "username|gebruikersnaam|sis login id"
FULL_NAME = "student|cursist|(full )?name|(volledige )?naam"
NAME_PART = "(first|last|sur) ?name|voornaam|achternaam|tussenvoegsel"
PERSON = "|".join([ANY_ID, OWN_ID["Moodle"], FULL_NAME, NAME_PART])
GRADE = "grade|cijfer|beoordeling"
GROUP = "group|groep"
SCALE = "scale|schaal"
CHANGEABLE = "grade can be changed|(cijfer|beoordeling) kan .*"
MAXIMUM_COLUMN = r"maxim\w* ?(grade|cijfer|beoordeling)"
# Brightspace's <Numeric MaxPoints:20> and Blackboard's [Total Pts: 20 Score] |9, in any language.
DETAILS_IN_HEADING = r"<.*>|\[tota|\[.*\] *\|\d+$"
MAXIMUM_IN_HEADING = (
    r"(?:\[tota[^:\]]*:|\[[^:\]]*:(?=[^\]]*\] *\|\d)|<[^:<>]*m[aá]x[^:<>]*:|max ?points:)"
    r"[^\d:\]>]*(\d[\d.,]*)"
)
GRADE_COLUMN = {
    "Canvas": r".*\(\d+\)",
    "Blackboard": r".*\[tota.*",
    "Brightspace": r".*points grade.*|.*<.*>",
    "Moodle": GRADE,
}


@dataclass(eq=False)
class Row:
    # Each cell as it stands in the file, quotes and all.
    cells: list[str]
    line_end: str

    def __getitem__(self, column: int) -> str:
        return " ".join(filter(None, self.lines(column)))

    def lines(self, column: int) -> list[str]:
        cell = self.cells[column].strip() if column < len(self.cells) else ""
        if quoted := re.fullmatch(r'(?s)"(.*)"', cell):
            cell = quoted[1].replace('""', '"')
        return [" ".join(legible(line).split()) for line in re.split("[\r\n]", cell)]


class GradeFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        text = self._decode()
        self.delimiter, self._all, top = self._find_header(text)
        self.header = [self._all[top][n] for n in range(len(self._all[top].cells))]
        self._columns: dict[str, list[int]] = {}
        self.platform = self._recognise()
        self.id_columns = self.columns(ANY_ID)
        keys = self.id_columns + self.columns(OWN_ID["Moodle"]) or self.columns(FULL_NAME)
        self._body = self._all[top + 1 :]
        self.rows = [row for row in self._body if any(row[n] for n in keys)]

    def _decode(self) -> str:
        try:
            data = self.path.read_bytes()
        except OSError as error:
            raise CourseError(f"{self.path}: {error.strerror}. Give the grade file.") from error
        if not data:
            raise CourseError(f"{self.path} is empty. Download the grade file again.")
        if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            raise CourseError(f"{self.path} is a workbook or a zip. Save the grades as CSV.")
        decoded = UnicodeDammit(data, user_encodings=["utf-8", "cp1252", "latin-1"])
        self._bom = data.removesuffix(decoded.markup)
        self._encoding = decoded.original_encoding or "utf-8"
        return decoded.unicode_markup or ""

    def _find_header(self, text: str) -> tuple[str, list[Row], int]:
        headers = []
        for delimiter in ",;\t|":
            rows = list(_split(text, delimiter))
            for number, row in enumerate(rows[:20]):
                hits = sum(bool(re.fullmatch(PERSON, row[n], re.I)) for n in range(len(row.cells)))
                if hits and len(row.cells) > 1:
                    headers.append((hits, (delimiter, rows, number)))
        if not headers:
            raise CourseError(
                f"{self.path} has no heading such as ID, Username, OrgDefinedId or Identifier. "
                "Give the grade file as your platform exports it."
            )
        return max(headers, key=lambda header: header[0])[1]

    def _recognise(self) -> str:
        for platform, marks in (
            ("Moodle", [OWN_ID["Moodle"]]),
            ("Brightspace", ["org ?defined ?id|end-of-line indicator|.*points grade.*"]),
            ("Canvas", ["id", "section|sectie"]),
            ("Blackboard", [OWN_ID["Blackboard"], GRADE_COLUMN["Blackboard"]]),
        ):
            if all(map(self.columns, marks)):
                return platform
        return "list"

    def columns(self, pattern: str) -> list[int]:
        if pattern not in self._columns:
            headings = enumerate(self.header)
            self._columns[pattern] = [n for n, h in headings if re.fullmatch(pattern, h, re.I)]
        return self._columns[pattern].copy()

    def _cell(self, row: Row, heading: str) -> str:
        return next((row[n] for n in self.columns(heading)), "")

    def name(self, row: Row) -> str:
        if self.columns(FULL_NAME):
            return self._cell(row, FULL_NAME)
        return " ".join(row[n] for n in self.columns(NAME_PART))

    def own_id(self, row: Row) -> str:
        """The id on which the platform itself matches, and which its download shows too."""
        cell = self._cell(row, OWN_ID[self.platform]) if self.platform in OWN_ID else ""
        # Moodle writes "Participant 12" or "Deelnemer12".
        return re.sub(r"^\D+", "", cell) if self.platform == "Moodle" else cell

    def ids(self, row: Row) -> list[str]:
        return [id for id in [self.own_id(row), *(row[n] for n in self.id_columns)] if id]

    def describe(self, row: Row) -> str:
        name, ids = self.name(row).strip(), self.ids(row)
        return f"{name} ({ids[0]})" if name and ids else name or next(iter(ids), "?")

    def group(self, row: Row) -> str:
        return self._cell(row, GROUP)

    def members(self, group: str) -> list[Row]:
        """The rows of the Moodle group that has this name in a download."""
        rows = self._groups.get(_as_folder(group), [])
        return rows if len({self.group(row) for row in rows}) == 1 else []

    @cached_property
    def _groups(self) -> dict[str, list[Row]]:
        groups = defaultdict(list)
        for row in filter(self.group, self.rows):
            groups[_as_folder(self.group(row))].append(row)
        return groups

    def refuses(self, row: Row, value: str) -> str:
        """Why Moodle's import would skip this grade; empty if it wouldn't."""
        if self._cell(row, CHANGEABLE).lower() in ("no", "nee"):
            return "the grade is locked or overridden; release it and download the file again"
        if (scale := self._scale(row)) and value not in scale:
            return f"it is not on the scale ({', '.join(scale)}); let the assignment take points"
        return ""

    def _scale(self, row: Row) -> list[str]:
        columns = self.columns(SCALE) if self.platform == "Moodle" else []
        return [line for n in columns for line in row.lines(n) if line]

    def grade_column(self, assignment: str, others: list[str], wanted: str | None) -> int:
        graded = self.columns(GRADE_COLUMN.get(self.platform, GRADE))
        name = re.escape(" ".join((wanted or assignment).split()))
        found = self.columns(rf"(.*[\W_])?{name}([\W_].*)?")
        found = [n for n in found if n in graded] or found
        if len(found) > 1:
            found = self.columns(rf"{name}( \(\d+\)| \[tota.*| points grade.*| <.*>)?") or found
        if not found and not wanted and len(graded) == 1:
            # The only grade column, under a title of the teacher's own: safe while it is empty.
            taken = any(other.lower() in self.header[graded[0]].lower() for other in others)
            filled = any(row[graded[0]] for row in self.rows)
            found = graded if self.platform == "Moodle" or not (taken or filled) else []
        if len(found) != 1:
            choices = ", ".join(repr(self.header[n]) for n in found or graded or self.columns(".+"))
            raise CourseError(
                f"{self.path} has {'several columns' if found else 'no column'} for "
                f"{wanted or assignment!r}. Add it on your platform, or give --column: {choices}."
            )
        if found[0] in self.columns(PERSON):
            raise CourseError(f"{self.header[found[0]]!r} names students. Give a grade column.")
        return found[0]

    def maximum(self, column: int) -> float | None:
        if not (stated := self._stated_maximum(column)):
            return None
        if not re.fullmatch(r"\d+([.,]\d+)?", stated) or re.fullmatch(r"[1-9][.,]000", stated):
            raise CourseError(
                f"The maximum of {self.header[column]!r} reads {stated!r}, which is no plain "
                "number. Mend it, or give another --column."
            )
        return float(stated.replace(",", ".")) or None

    def _stated_maximum(self, column: int) -> str:
        if in_heading := re.search(MAXIMUM_IN_HEADING, self.header[column], re.I):
            return in_heading[1]
        if self.platform != "Canvas" and re.search(DETAILS_IN_HEADING, self.header[column], re.I):
            raise CourseError(
                f"The maximum in the heading {self.header[column]!r} can't be read. Give a numeric "
                "--column, or download the file with your platform set to English or Dutch."
            )
        if steps := [s for row in self.rows[:1] for s in self._scale(row) if s.isdecimal()]:
            return max(steps, key=int)
        if self.platform == "Canvas":
            # "Points Possible", in any language: the first row with figures and without an ID.
            rows = (row for row in self._body if row not in self.rows)
            return next((row[column] for row in rows if re.search(r"\d", "".join(row.cells))), "")
        cells = (row[n] for n in self.columns(MAXIMUM_COLUMN) for row in self.rows)
        return next(filter(None, cells), "")

    def decimal_mark(self) -> str:
        """As the file's own numbers have it; failing those, a comma goes with semicolons."""
        cells = [row[n] for row in self._body for n in range(len(self.header))]
        cells += re.findall(MAXIMUM_IN_HEADING, " ".join(self.header), re.I)
        marks = [m[1] for cell in cells if (m := re.fullmatch(r"\d{1,3}([.,])\d+", cell))]
        return max(marks, key=marks.count) if marks else "," if self.delimiter == ";" else "."

    def set(self, row: Row, column: int, value: str) -> None:
        row.cells += [""] * (column + 1 - len(row.cells))
        quote = self.delimiter in value or row.cells[column].startswith('"')
        row.cells[column] = f'"{value}"' if quote else value

    def content(self) -> bytes:
        text = "".join(self.delimiter.join(row.cells) + row.line_end for row in self._all)
        return self._bom + text.encode(self._encoding)


def _as_folder(group: str) -> str:
    """A group's name, as far as Moodle keeps it in a folder's name."""
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", group).replace("_", " ").split())


def _split(text: str, delimiter: str) -> Iterator[Row]:
    """The csv module can't be used: it forgets how each cell was quoted and each line ended."""
    cells = []
    pattern = rf'( *"(?:[^"]|"")*+" *|[^{delimiter}\r\n]*)([{delimiter}]|\r*\n|\r|\Z)'
    for cell, end in re.findall(pattern, text):
        cells.append(cell)
        if end != delimiter:
            yield Row(cells, end)
            cells = []
