import pytest

from coursepack.course import CourseError
from coursepack.exporting.gradefile import GradeFile
from platforms import PLATFORMS, Student, grade_file, saved

pytestmark = pytest.mark.quick
CLASS = [Student(number, []) for number in range(1, 5)]
SAVED_AS = {
    "plain": lambda text: text.encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows": lambda text: text.encode("cp1252"),
    "garbled": lambda text: text.encode().decode("cp1252").encode(),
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
        column = file.grade_column("caesar", [], None)
        assert (file.platform, file.maximum(column)) == (platform, 13), form
        assert [row[column] for row in file.rows] == [""] * 4, form
        assert "studént" in file.name(file.rows[0]).lower(), form
        assert file.decimal_mark() == ("," if delimiter == ";" else "."), form
        assert file.content() == content, form


def test_a_decimal_comma_between_commas_is_quoted(tmp_path):
    text = 'Identificatie,Tekst,Maximumcijfer,Cijfer\nDeelnemer1,"a\n""b"",c","10,00"'
    file = GradeFile(saved(tmp_path, text))
    file.set(file.rows[0], 3, f"7{file.decimal_mark()}5")
    assert file.content().decode() == f'{text},"7,5"'


@pytest.mark.parametrize(
    ("headings", "cells", "wanted", "expected"),
    [
        ("Toets (1),Week 1: Caesar op orde (2),Caesar Current Score", ",,", None, 4),
        ("caesar herkansing (1),caesar (2)", ",", None, 4),
        ("caesar 1 (1),caesar 2 (2)", ",", None, "several columns"),
        ("caesar 1 (1),caesar 2 (2)", ",", "Caesar 2", 4),
        ("Opdracht 1 (1)", "", None, 3),
        ("Opdracht 1 (1)", "7", None, "no column.*'Opdracht 1"),
        ("Mendeleev (1)", "", None, "no column"),
        ("caesar (1)", "", "ID", "names students"),
    ],
)
def test_finding_the_column(tmp_path, headings, cells, wanted, expected):
    file = GradeFile(saved(tmp_path, f"Student,ID,Section,{headings}\nstudent-01,1,A,{cells}\n"))
    if isinstance(expected, int):
        assert file.grade_column("caesar", ["mendeleev"], wanted) == expected
    else:
        with pytest.raises(CourseError, match=expected):
            file.grade_column("caesar", ["mendeleev"], wanted)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16be", "cp1252"])
@pytest.mark.parametrize("tail", [b"", b"\x81", b"\xe9\xff\x00"])
def test_even_a_damaged_file_is_written_back_as_it_came(tmp_path, encoding, tail):
    mark = "\ufeff" if encoding == "utf-16be" else ""
    content = f"{mark}ID,Naam,Cijfer\n1,Studént,\n".encode(encoding)
    if "16" not in encoding:
        content += tail
    (tmp_path / "grades.csv").write_bytes(content)
    file = GradeFile(tmp_path / "grades.csv")
    assert (file.name(file.rows[0]), file.content()) == ("Studént", content)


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
    column = file.grade_column("caesar", [], None)
    if isinstance(expected, str):
        with pytest.raises(CourseError, match=expected):
            file.maximum(column)
    else:
        assert file.maximum(column) == expected
