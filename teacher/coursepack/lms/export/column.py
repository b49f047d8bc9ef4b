"""Which column of a grade file takes the grades, its maximum, and how its numbers are written."""

import re
from collections import Counter
from dataclasses import dataclass

from ...course.errors import CourseError
from ...students.csv_table import PERSON, Row
from ..platforms import CANVAS, MOODLE
from .gradefile import GradeFile

_MAXIMUM_HEADING = r"maxim\w* ?(grade|cijfer|beoordeling)"
# What Canvas, Blackboard and Brightspace put after the teacher's title of a column.
_AFTER_TITLE = r"( \(\d+\)| \[tota.*| points grade.*| <.*>)?"
# Brightspace's <Numeric MaxPoints:20> and Blackboard's [Total Pts: 20 Score] |9, in any language.
_DETAILS_IN_HEADING = re.compile(r"<.*>|\[tota|\[.*\] *\|\d+$", re.IGNORECASE)
_MAXIMUM_IN_HEADING = re.compile(
    r"""
    (?: \[tota[^:\]]*:                  # [Total Pts:
      | \[[^:\]]*:(?=[^\]]*\][ ]*\|\d)  # [Gesamtpunkte: if the ] is followed by |9
      | <[^:<>]*m[aá]x[^:<>]*:          # <Numeric MaxPoints:
      | max[ ]?points:
    )
    [^\d:\]>]*
    (?P<maximum>\d[\d.,]*)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Brightspace's and Blackboard's columns that show a grade, but not as points.
_NOT_FOR_POINTS = re.compile(
    r" (scheme symbol|weighted grade)\b|\[.*\d (percent|letter|te(x|ks)t|complete|voltooid).*\]",
    re.IGNORECASE,
)
# Moodle's gradebook, whose "Assignment: caesar (Real)" tells no maximum.
_MOODLE_GRADEBOOK = r"[^:]+: .* \((real|percentage|letter|echt|re[eë]el)\)"
# What Blackboard shows in a cell that has no grade yet.
_NO_GRADE_YET = re.compile(
    r"needs grading|in progress|.*beoordeling (vereist|nodig)", re.IGNORECASE
)
# Canvas writes N/A for a student to whom the assignment isn't assigned.
EXCUSED = re.compile(
    r"ex|excused|exempt(ed)?|vr|vrijgesteld|vrijstelling|n/a|n\.?v\.?t\.?", re.IGNORECASE
)
_PLAIN_NUMBER = r"\d+([.,]\d+)?"
_ONES_OR_THOUSANDS = r"[1-9][.,]000"
_DECIMAL_NUMBER = r"\d{1,3}(?P<mark>[.,])\d+"


@dataclass
class GradeColumn:
    file: GradeFile
    number: int
    maximum: float | None  # None if the file states none
    decimal_mark: str

    @property
    def heading(self) -> str:
        return self.file.header[self.number]

    def read(self, row: Row) -> str:
        return "" if _NO_GRADE_YET.match(row[self.number]) else row[self.number]

    def write(self, row: Row, grade: str) -> None:
        row.cells += [""] * (self.number + 1 - len(row.cells))
        row.cells[self.number] = grade.replace(".", self.decimal_mark)


def grade_column(
    file: GradeFile, assignment: str, other_assignments: list[str], wanted: str | None = None
) -> GradeColumn:
    """The column for this assignment, or the one that the teacher wants. It never guesses."""
    if file.columns(_MOODLE_GRADEBOOK):
        raise CourseError(
            f"{file.path} is Moodle's gradebook, which doesn't tell the maximum grade. "
            "Open the assignment's submissions, and choose Download grading worksheet."
        )
    if file.platform is MOODLE and any(file.cell(row, "scale|schaal") for row in file.rows):
        raise CourseError(
            f"{file.path} takes only the steps of a scale. "
            "Set the assignment's grade type to points, and download the worksheet again."
        )
    title = wanted or assignment
    candidates = _columns_titled(file, title)
    if not candidates and not wanted:
        candidates = _only_grade_column(file, other_assignments)
    if len(candidates) != 1:
        raise _no_single_column(file, title, candidates)
    [number] = candidates
    if number in file.columns(PERSON):
        raise CourseError(
            f"The column {file.header[number]!r} identifies the students. "
            "Give --column the name of a grade column."
        )
    if _takes_no_numbers(file, number):
        raise CourseError(
            f"{file.header[number]!r} is not a column for points. Download the grades as points "
            "(in Brightspace: Export, Grade Values, Points grade; in Blackboard: set the column's "
            "primary display to Score), or give another --column."
        )
    return GradeColumn(
        file, number, maximum=_maximum(file, number), decimal_mark=decimal_mark(file)
    )


def _takes_no_numbers(file: GradeFile, column: int) -> bool:
    """Whether the heading says so, or the column has only words such as Pass and no maximum."""
    if _NOT_FOR_POINTS.search(file.header[column]):
        return True
    cells = [row[column] for row in file.rows if not EXCUSED.fullmatch(row[column])]
    text = " ".join(cell for cell in cells if not _NO_GRADE_YET.match(cell))
    has_only_words = re.search(r"[^\W\d]", text) and not re.search(r"\d", text)
    return bool(has_only_words) and not _stated_maximum(file, column)


def _columns_titled(file: GradeFile, title: str) -> list[int]:
    """The columns with this title in their heading. Grade columns go first, then exact titles."""
    title_pattern = re.escape(" ".join(title.split()))
    with_title = file.columns(rf"(.*[\W_])?{title_pattern}([\W_].*)?")
    for_grades = file.columns(file.platform.grade_heading)
    candidates = [column for column in with_title if column in for_grades]
    if not candidates:
        candidates = with_title
    with_exact_title = file.columns(title_pattern + _AFTER_TITLE)
    if len(candidates) > 1 and with_exact_title:
        return with_exact_title
    return candidates


def _only_grade_column(file: GradeFile, other_assignments: list[str]) -> list[int]:
    """The file's only grade column, whatever its title, if it is safe to fill; else no column."""
    columns = file.columns(file.platform.grade_heading)
    if len(columns) != 1:
        return []
    if file.platform is MOODLE:  # whose file is for one assignment
        return columns
    [column] = columns
    heading = file.header[column].lower()
    is_for_another = any(other.lower() in heading for other in other_assignments)
    cells = filter(None, (row[column] for row in file.rows))
    has_grades = any(not (_NO_GRADE_YET.match(cell) or EXCUSED.fullmatch(cell)) for cell in cells)
    return [] if is_for_another or has_grades else columns


def _no_single_column(file: GradeFile, title: str, candidates: list[int]) -> CourseError:
    how_many = "several columns" if candidates else "no column"
    to_offer = candidates or file.columns(file.platform.grade_heading)
    if not to_offer:
        to_offer = file.columns(".+")
    headings = ", ".join(repr(file.header[column]) for column in to_offer)
    return CourseError(
        f"{file.path} has {how_many} for {title!r}. "
        f"Add it on your platform, or choose one with --column: {headings}."
    )


def _maximum(file: GradeFile, column: int) -> float | None:
    stated = _stated_maximum(file, column)
    if not stated:
        return None
    if not re.fullmatch(_PLAIN_NUMBER, stated) or re.fullmatch(_ONES_OR_THOUSANDS, stated):
        raise CourseError(
            f"The maximum of {file.header[column]!r} reads {stated!r}, which is not a "
            "plain number. Fix it, or give another --column."
        )
    maximum = float(stated.replace(",", "."))
    return None if maximum == 0 else maximum


def _stated_maximum(file: GradeFile, column: int) -> str:
    """The column's maximum as the file writes it; empty if it doesn't."""
    heading = file.header[column]
    if in_heading := _MAXIMUM_IN_HEADING.search(heading):
        return in_heading["maximum"]
    if file.platform is CANVAS:
        return _points_possible(file, column)
    if _DETAILS_IN_HEADING.search(heading):
        raise CourseError(
            f"The maximum in the heading {heading!r} can't be read. Give a numeric "
            "--column, or download the file with your platform set to English or Dutch."
        )
    for maximum_column in file.columns(_MAXIMUM_HEADING):
        for row in file.rows:
            if row[maximum_column]:
                return row[maximum_column]
    return ""


def _points_possible(file: GradeFile, column: int) -> str:
    """The cell in Canvas's row "Points Possible": the first row with figures and without an ID."""
    students = set(file.rows)
    for row in file.body:
        if row not in students and re.search(r"\d", "".join(row.cells)):
            return row[column]
    raise CourseError(
        f"{file.path} lacks Canvas's row Points Possible, so the maximum is unknown. "
        "Download it again with Grades, Export, and leave that row in."
    )


def decimal_mark(file: GradeFile) -> str:
    """The mark that most of the file's numbers have. Without any, a comma goes with semicolons."""
    texts = []
    for row in file.body:
        texts += [row[column] for column in range(len(file.header))]
    texts += _MAXIMUM_IN_HEADING.findall(" ".join(file.header))
    numbers = [re.fullmatch(_DECIMAL_NUMBER, text) for text in texts]
    marks = Counter(number["mark"] for number in numbers if number)
    if marks:
        return max(marks, key=lambda mark: marks[mark])
    return "," if file.delimiter == ";" else "."
