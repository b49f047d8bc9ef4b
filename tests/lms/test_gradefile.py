from dataclasses import dataclass

import pytest

from coursepack.course.errors import CourseError
from coursepack.lms.export.column import grade_column
from coursepack.lms.export.gradefile import GradeFile
from platforms import PLATFORMS, Student, grade_file, saved

pytestmark = pytest.mark.quick
CLASS = [Student(number, []) for number in range(1, 5)]
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows": lambda text: text.encode("cp1252"),
    "title": lambda text: f"sep=,\nCijfers, blok 1\n\n{text}\n \n".encode(),
    "CR": lambda text: text.replace("\r\n", "\r").rstrip().encode(),
    "capitals": lambda text: text.upper().encode(),
}


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("delimiter", ",;\t")
def test_files_as_people_save_them(tmp_path, platform, delimiter):
    for form, save in SAVED_AS.items():
        content = save(grade_file(platform, CLASS, maximum=13, delimiter=delimiter))
        (tmp_path / "grades.csv").write_bytes(content)
        file = GradeFile(tmp_path / "grades.csv")
        column = grade_column(file, "caesar", [])
        assert (file.platform.name, column.maximum) == (platform, 13), form
        assert [column.read(row) for row in file.rows] == [""] * 4, form
        assert "studént" in file.name(file.rows[0]).lower(), form
        assert column.decimal_mark == ("," if delimiter == ";" else "."), form
        (tmp_path / "again.csv").write_bytes(file.content())
        again = GradeFile(tmp_path / "again.csv")
        assert [row.cells for row in again.rows] == [row.cells for row in file.rows], form
        if form not in ("title", "CR"):  # line ends become CRLF
            assert file.content() == content, form


def test_a_decimal_comma_between_commas_is_quoted(tmp_path):
    text = 'Identificatie,Tekst,Maximumcijfer,Cijfer\nDeelnemer1,"a\n""b"",c","10,00"'
    file = GradeFile(saved(tmp_path, text))
    grade_column(file, "caesar", []).write(file.rows[0], "7.5")
    assert file.content().decode() == text.replace("Cijfer\n", "Cijfer\r\n") + ',"7,5"\r\n'


@dataclass
class ColumnCase:
    headings: list[str]  # of the columns from number 3 on
    cell: str = ""  # in each of those
    wanted: str | None = None
    number: int | None = None
    error: str = ""


@pytest.mark.parametrize(
    "case",
    [
        ColumnCase(["Toets (1)", "Week 1: Caesar op orde (2)", "Caesar Current Score"], number=4),
        ColumnCase(["caesar herkansing (1)", "caesar (2)"], number=4),
        ColumnCase(["caesar 1 (1)", "caesar 2 (2)"], error="several columns"),
        ColumnCase(["caesar 1 (1)", "caesar 2 (2)"], wanted="Caesar 2", number=4),
        ColumnCase(["Opdracht 1 (1)"], number=3),
        ColumnCase(["Opdracht 1 (1)"], cell="7", error="no column.*'Opdracht 1"),
        ColumnCase(["Mendeleev (1)"], error="no column"),
        ColumnCase(["caesar (1)"], wanted="ID", error="identifies the students"),
    ],
)
def test_finding_the_column(tmp_path, case):
    headings = ",".join(case.headings)
    cells = ",".join([case.cell] * len(case.headings))
    rows = f"Points Possible,,,10,10\nstudent-01,1,A,{cells}\n"
    file = GradeFile(saved(tmp_path, f"Student,ID,Section,{headings}\n{rows}"))
    if case.error:
        with pytest.raises(CourseError, match=case.error):
            grade_column(file, "caesar", ["mendeleev"], case.wanted)
    else:
        assert grade_column(file, "caesar", ["mendeleev"], case.wanted).number == case.number


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16be", "cp1252"])
@pytest.mark.parametrize("tail", [b"", b"\x81", b"\xe9\xff\x00"])
def test_even_a_damaged_file_is_written_back_as_it_came(tmp_path, encoding, tail):
    mark = "\ufeff" if encoding == "utf-16be" else ""
    content = f"{mark}ID,Naam,Cijfer\r\n1,Studént,\r\n".encode(encoding)
    if tail and "16" not in encoding:
        content += tail + b"\r\n"
    (tmp_path / "grades.csv").write_bytes(content)
    file = GradeFile(tmp_path / "grades.csv")
    assert file.content() == content
    if not tail:
        assert file.name(file.rows[0]) == "Studént"


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("caesar Points Grade <Numeriek MaxAantalPunten:20>", 20),
        ("caesar Points Grade <Numeric MaxPoints:20 Weight:5 Category:Max CategoryWeight:50>", 20),
        ("Max: caesar 2 Punten <Numérique PointsMax:12,5>", 12.5),
        ("caesar [Totaal aantal punten: 20 Score] |9", 20),
        ("caesar [Gesamtpunkte: 20 Punktzahl] |9", 20),
        ("caesar [week 1: les 2]", None),
        ("caesar Points Grade <Numerisk Poäng:20>", "can't be read"),
        ("caesar Points Grade <Numeric MaxPoints: Weight:5>", "can't be read"),
        ("caesar [Total Pts: Score] |9", "can't be read"),
    ],
)
def test_the_maximum_in_a_heading(tmp_path, heading, expected):
    file = GradeFile(saved(tmp_path, f"Username;{heading}\ns1;\n"))
    if isinstance(expected, str):
        with pytest.raises(CourseError, match=expected):
            grade_column(file, "caesar", [])
    else:
        assert grade_column(file, "caesar", []).maximum == expected


def test_a_cell_is_decoded_once(tmp_path):
    file = GradeFile(saved(tmp_path, "ID,Naam,Cijfer\n1,STUDENT MATÚŠ,\n"))
    assert file.name(file.rows[0]) == "STUDENT MATÚŠ"
