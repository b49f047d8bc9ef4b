import csv
import io
import locale
import shutil
import zipfile
from dataclasses import dataclass, field

import pytest

from coursepack.course import Course
from coursepack.course.errors import CourseError
from coursepack.demo import hand_in
from coursepack.grading import grade
from coursepack.init import init
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.results import Result, results
from coursepack.results.scale import rescale
from platforms import PLATFORMS, Student, download, grade_file, saved, zipped

# Full marks, some marks, a PDF, and nothing handed in.
CLASS = [Student(1, []), Student(2, [], first="=1+1"), Student(3, []), Student(4, [])]


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graded")
    course = init(folder / "course")
    work = [
        {"caesar.ipynb": hand_in(course, "caesar")},
        {"caesar.ipynb": hand_in(course, "caesar", {"lcs": "def lcs(s, t):\n    return 1"})},
        {"caesar.pdf": b"%PDF-1.7"},
    ]
    students = [Student(s.number, [w], s.first) for s, w in zip(CLASS, work, strict=False)]
    (folder / "in.zip").write_bytes(zipped(download("Moodle", students)))
    collect(course, "caesar", folder / "in.zip")
    grade(course, "caesar")
    return course


@pytest.fixture
def course(graded, tmp_path, monkeypatch):
    monkeypatch.setattr(locale, "localeconv", lambda: {"decimal_point": "."})
    return Course.open(shutil.copytree(graded.root, tmp_path / "course"))


@pytest.fixture
def partial(graded):
    """The points of student 2, and the assignment's total."""
    [result] = [r for r in results(graded, "caesar") if r.student.endswith("1002")]
    assert 0 < result.points < result.max_points
    return result.points, result.max_points


def table(path, **dialect):
    return list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig")), **dialect))


def test_our_own_list(course, partial, capsys):
    assert export(course, "caesar").show() == 1
    rows = {row["platform_id"]: row for row in table(course.root / "export/caesar.csv")}
    points, total = partial
    assert (rows["1001"]["grade"], float(rows["1001"]["points"])) == ("10", total)
    assert float(rows["1002"]["grade"]) == pytest.approx(1 + 9 * points / total, abs=0.05)
    assert rows["1002"]["name"] == "'=1+1 ONul 02"
    assert rows["1003"]["grade"] == rows["1003"]["points"] == ""
    [reason] = [r.held for r in results(course, "caesar") if r.points is None]
    assert reason in rows["1003"]["remarks"] and reason in capsys.readouterr().out


def test_the_list_suits_a_dutch_spreadsheet(course, partial, tmp_path, monkeypatch):
    monkeypatch.setattr(locale, "localeconv", lambda: {"decimal_point": ","})
    export(course, "caesar", output=tmp_path / "cijfers.csv", scale=20)
    row = table(tmp_path / "cijfers.csv", delimiter=";")[0]
    assert "." not in row["grade"]
    expected = 20 * partial[0] / partial[1]
    assert float(row["grade"].replace(",", ".")) == pytest.approx(expected, abs=0.05)


def test_the_feedback_zip_has_fresh_comments_under_the_platforms_names(course):
    with course.gradebook() as book:
        notebook = book.find_submission_notebook("caesar", "caesar", "student-onul-01-1001")
        notebook.comments[0].manual_comment = "Mooi opgelost"
        book.db.commit()
    export(course, "caesar")
    with zipfile.ZipFile(course.root / "export/caesar-feedback.zip") as archive:
        pages = {name: b"Mooi opgelost" in archive.read(name) for name in archive.namelist()}
    assert pages == {
        "Studént ONul 01_1001_assignsubmission_file/caesar.html": True,
        "=1+1 ONul 02_1002_assignsubmission_file/caesar.html": False,
        "Studént ONul 03_1003_assignsubmission_file/caesar.html": False,
    }


@pytest.mark.parametrize("platform", PLATFORMS)
def test_into_changes_only_the_grades(course, tmp_path, partial, platform):
    text = grade_file(platform, CLASS, delimiter=";")
    into = saved(tmp_path, text, "cp1252")
    assert export(course, "caesar", into).show() == 1
    assert into.read_bytes() == text.encode("cp1252")
    filled = (course.root / "export/caesar-upload.csv").read_bytes().decode("cp1252")
    old_cells = text.replace("\r\n", ";").split(";")
    new_cells = filled.replace("\r\n", ";").split(";")
    pairs = zip(old_cells, new_cells, strict=True)
    changes = [(old.strip('"'), new.strip('"')) for old, new in pairs if old != new]
    second = f"{round(1 + 9 * partial[0] / partial[1], 1):g}".replace(".", ",")
    assert changes == [("", "10"), ("", second)]


@dataclass(kw_only=True)
class ScaleCase:
    maximum: int | None  # of the column; None for the assignment's total
    options: dict = field(default_factory=dict)
    lowest: int = 0
    said: str


@pytest.mark.parametrize(
    "case",
    [
        ScaleCase(maximum=10, lowest=1, said="grades from 1 to 10"),
        ScaleCase(maximum=20, said="grades from 0 to 20"),
        ScaleCase(maximum=10, options={"points": True}, said="scaled to 10"),
        ScaleCase(maximum=10, options={"scale": 20}, said="scaled to 10"),
        ScaleCase(maximum=250, said="scaled to 250"),
        ScaleCase(maximum=None, said="points out of"),
    ],
)
def test_the_value_fits_the_column(course, tmp_path, capsys, partial, case):
    points, total = partial
    maximum = case.maximum or int(total)
    into = saved(tmp_path, grade_file("Moodle", CLASS, maximum=maximum))
    export(course, "caesar", into, output=into, **case.options).show()
    first, second, *others = (row["Grade"] for row in table(into))
    assert (float(first), others) == (maximum, ["", ""])
    expected = case.lowest + (maximum - case.lowest) * points / total
    assert float(second) == pytest.approx(expected, abs=0.05)
    assert case.said in capsys.readouterr().out.splitlines()[1]


def test_the_unmatched_and_the_overwritten_are_named(course, tmp_path, capsys):
    into = saved(tmp_path, "Identificatie,Cijfer\nDeelnemer1001,4\nDeelnemer1003,6\n")
    assert export(course, "caesar", into, output=into).show() == 1
    assert into.read_text() == "Identificatie,Cijfer\nDeelnemer1001,10\nDeelnemer1003,6\n"
    out = capsys.readouterr().out
    assert "(=1+1 ONul 02)" in out and "1001: 4 becomes 10" in out and "1003: 6 stays" in out


def test_mistakes_get_one_line(course, tmp_path):
    (course.root / "export").mkdir()
    into = course.root / "export/caesar.csv"
    into.write_text(text := grade_file("Canvas", CLASS), "utf-8", newline="")
    (tmp_path / "grades.xlsx").write_bytes(zipped({"sheet.xml": b""}))
    for options, cause in [
        ({"into": into}, "would overwrite"),
        ({"into": tmp_path / "absent.csv"}, "Give the grade file"),
        ({"into": tmp_path / "grades.xlsx"}, "Save it as CSV"),
        ({"into": saved(tmp_path, "a,b")}, "no heading"),
        ({"column": "caesar"}, "Add --into"),
        ({"output": tmp_path}, "is a folder"),
    ]:
        with pytest.raises(CourseError, match=cause):
            export(course, "caesar", **options)
    assert into.read_bytes() == text.encode()
    with pytest.raises(CourseError, match="coursepack collect mendeleev"):
        export(course, "mendeleev")


@pytest.mark.parametrize(
    ("points", "total", "expected"),
    [
        (0, 40, "1"),
        (20, 40, "5.5"),
        (89, 180, "5.5"),
        (1, 4, "3.3"),
        (40, 40, "10"),
        (45, 40, "10"),
        (None, 40, ""),
    ],
)
def test_the_dutch_scale_rounds_halves_up(points, total, expected):
    assert rescale(Result("student-01", points, total, "", [], []), 1, 10, 1) == expected
