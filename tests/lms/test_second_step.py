"""Late work, partners and grades that are held back, from the download to the upload."""

import csv
import io
import locale
import shlex
import shutil
import zipfile
from datetime import datetime
from pathlib import Path

import nbformat
import pytest

from coursepack.accept import accept
from coursepack.course import Course
from coursepack.course.errors import CourseError
from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.lms.export.column import grade_column
from coursepack.lms.export.gradefile import GradeFile
from coursepack.status.complaint import student_status
from platforms import PLATFORMS, Student, download, grade_file, saved, small_course, work, zipped
from programs import run
from support import said, told, under

RIGHT = work("return 2 * x")
WRONG = work("return 0")
CLASS = [Student(1, [RIGHT]), Student(2, [WRONG]), Student(3, [])]
ONE = "student-onul-01-1001"
# Between a first attempt, at 21:22, and a second, five hours later.
DEADLINE = "[caesar]\ndue = 2025-10-09T23:59:00\nlate_penalty = 50\n"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return small_course(tmp_path_factory.mktemp("small") / "course")


@pytest.fixture
def course(released, tmp_path, monkeypatch):
    monkeypatch.setattr(locale, "localeconv", lambda: {"decimal_point": "."})
    monkeypatch.chdir(shutil.copytree(released.root, tmp_path / "course"))
    return Course.open()


def collected(course, platform, students):
    path = course.root.parent / "download.zip"
    path.write_bytes(zipped(download(platform, students)))
    return collect(course, "caesar", path)


def uploaded(course, platform):
    """The report, and the grade column."""
    into = saved(course.root.parent, grade_file(platform, CLASS))
    report = export(course, "caesar", into)
    file = GradeFile(course.root / "export/caesar-upload.csv")
    column = grade_column(file, "caesar", [])
    return report, [column.read(row) for row in file.rows]


def table(path):
    return list(csv.DictReader(io.StringIO(Path(path).read_text("utf-8-sig"))))


def pages():
    with zipfile.ZipFile("export/caesar-feedback.zip") as archive:
        return archive.namelist()


@pytest.mark.parametrize("platform", ["Brightspace", "Canvas"])
def test_the_attempt_that_was_on_time_can_be_chosen_for_good(course, platform):
    Path("course.toml").write_text(DEADLINE)
    collected(course, platform, [Student(1, [WRONG])])
    again = [Student(1, [WRONG, RIGHT], late=True)]
    collected(course, platform, again)
    (result,) = grade(course, "caesar")
    assert "an earlier attempt may have been on time" in result.held
    report, cells = uploaded(course, platform)
    assert cells[0] == "" and report.status == 1
    if platform == "Canvas":
        assert "marks it late" in said(report)
    else:
        accept(course, "caesar", [result.student])
        report, cells = uploaded(course, platform)
        assert cells[0] == "5.5" and "23 minutes late, costs 5 points" in under(report, "Late")[0]
        assert "costs 5 points" in table("export/caesar.csv")[0]["remarks"]

    choice, _ = under(student_status(course, "caesar", result.student), "Attempts")
    path = Path(shlex.split(choice)[-1])
    for outcome in ("replaced", "unchanged"):
        assert f": 1 {outcome}." in said(collect(course, "caesar", path))
    report = collected(course, platform, again)
    assert ": 1 unchanged." in said(report)
    grade(course, "caesar")
    report, cells = uploaded(course, platform)
    assert (cells[0], under(report, "Late")) == ("1", [])
    assert "you chose" in table("export/caesar.csv")[0]["remarks"]
    assert "1 replaced" in said(collected(course, platform, [Student(1, [WRONG, RIGHT, RIGHT])]))


def test_a_time_zone_that_is_set_after_collecting_counts(course):
    Path("course.toml").write_text('timezone = "America/New_York"\n' + DEADLINE)
    collected(course, "Brightspace", CLASS)
    grade(course, "caesar")
    assert course.directory.get_existing_timestamp(course.submitted(ONE, "caesar")) == datetime(
        2025, 10, 10, 1, 22
    )
    Path("course.toml").write_text('timezone = "Europe/Amsterdam"\n' + DEADLINE)
    assert uploaded(course, "Brightspace")[1] == ["10", "1", ""]
    assert ": 2 unchanged." in said(collected(course, "Brightspace", CLASS))


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_partner_gets_the_grade_and_a_page(course, platform):
    collected(course, platform, CLASS)
    grade(course, "caesar")
    giver, partner = {
        "Canvas": ("student_01@example.org", "student_03@example.org"),
        "Brightspace": ("Student O'Nul 01", "500003"),
        "Blackboard": ("student_01@example.org", "O'Nul 03, Student"),
        "Moodle": ("1001", "1003"),
    }[platform]
    Path("course.toml").write_text(f'[caesar.together]\n"{giver}" = ["{partner}"]\n')
    report, cells = uploaded(course, platform)
    assert (cells, report.status, under(report, "No submission found")) == (
        ["10", "1", "10"],
        0,
        [],
    )
    folder = "student onul 03_1003_assignsubmission_file" if platform == "Moodle" else partner
    assert len(pages()) == 3 and f"{folder}/caesar.html" in pages()

    Path("course.toml").write_text(f'[caesar.together]\n"{giver}" = ["nobody"]\n')
    report, cells = uploaded(course, platform)
    assert (cells[2], report.status, len(under(report, "No submission found"))) == ("", 1, 1)


def test_a_held_grade_goes_nowhere_and_no_old_file_stays(course, capsys):
    collected(course, "Moodle", CLASS)
    grade(course, "caesar")
    assert uploaded(course, "Moodle")[0].status == 0
    collected(course, "Moodle", [Student(1, [{"caesar.ipynb": b"{"}])])
    with course.gradebook() as book:
        assert book.find_submission("caesar", ONE).score == 0
    assert not course.feedback(ONE, "caesar").exists()

    into = saved(course.root.parent, "Identifier,Grade\nParticipant 1001,7\nParticipant 1002,\n")
    assert export(course, "caesar", into, output=into).show() == 1
    assert [row["Grade"] for row in table(into)] == ["7", "1"]
    assert [row["grade"] for row in table("export/caesar.csv")] == ["", "1"]
    assert len(pages()) == 1 and not Path("export/caesar-upload.csv").exists()
    out = capsys.readouterr().out
    assert "01): the submission has changed" in out and "caesar-upload.csv, which an earlier" in out

    master = nbformat.read(course.master("caesar"), 4)
    master.cells[-1].source += "\nassert dubbel(1) == 2"
    nbformat.write(master, course.master("caesar"))
    assert export(course, "caesar").show() == 1
    assert {path.name for path in Path("export").iterdir()} == {"caesar.csv", "history.csv"}
    assert [row["points"] for row in table("export/caesar.csv")] == ["", ""]


def test_an_unmarked_answer_holds_the_grade_and_extra_credit_stops_at_the_top(course):
    master = nbformat.read(course.master("caesar"), 4)
    meta = {"grade": True, "solution": True, "locked": False, "points": 5, "schema_version": 3}
    meta = {"nbgrader": meta | {"grade_id": "uitleg"}}
    master.cells.append(nbformat.v4.new_markdown_cell("Model", metadata=meta))
    nbformat.write(master, course.master("caesar"))
    notebook = nbformat.reads(RIGHT["caesar.ipynb"].decode(), 4)
    notebook.cells.append(nbformat.v4.new_markdown_cell("Omdat", metadata=meta))
    answered = [{"caesar.ipynb": nbformat.writes(notebook).encode()}]
    collected(course, "Moodle", [Student(1, answered), Student(2, answered)])
    grade(course, "caesar")
    with course.gradebook() as book:
        mark = book.find_grade("uitleg", "caesar", "caesar", ONE)
        mark.manual_score, mark.extra_credit, mark.needs_manual_grade = 5, 3, False
        book.db.commit()
    report, cells = uploaded(course, "Moodle")
    assert (cells, report.status, len(pages())) == (["10", "", ""], 1, 1)
    assert "02): uitleg needs a manual score" in under(report, "Withheld")[0]

    with course.gradebook() as book:
        book.add_assignment("zonder-master")
    done = run(course.root, "nbgrader", "export", check=False)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert "1002 (Studént O'Nul 02): uitleg needs a manual score" in done.stdout
    scores = [(row["assignment"], row["score"]) for row in table("grades.csv")]
    assert scores == [("caesar", "18.0"), ("caesar", ""), *[("zonder-master", "")] * 2]


def test_a_moodle_group_shares_its_grade_and_has_one_page(course):
    folder = "Group A_2_assignsubmission_file/"
    for files in (RIGHT, {"verslag.pdf": b"%PDF"}):
        Path("in.zip").write_bytes(zipped({folder + name: files[name] for name in files}))
        assert collect(course, "caesar", Path("in.zip")).show() == 0
    assert "an earlier one counts" in told(grade(course, "caesar")[0])[0]
    rows = [f"Participant {n},Student {n},Group {group}," for n, group in enumerate("ABA", start=1)]
    into = saved(course.root, "\n".join(["Identifier,Full name,Group,Grade", *rows]))
    assert export(course, "caesar", into).show() == 0
    assert [row["Grade"] for row in table("export/caesar-upload.csv")] == ["10", "", "10"]
    assert pages() == [f"{folder}caesar.html"]


def test_bad_settings_change_nothing(course):
    collected(course, "Moodle", CLASS)
    Path("course.toml").write_text("[caesar]\ndeu = 1\n")
    with pytest.raises(CourseError, match="deu"):
        collected(course, "Canvas", CLASS)
    assert len(course.students("caesar")) == 2
    done = run(course.root, "nbgrader", "export", check=False)
    assert done.returncode == 1 and "deu" in done.stderr and "Traceback" not in done.stderr
    assert not Path("grades.csv").exists()


def test_a_terminal_escape_stays_text(course, capsys):
    folder = course.submitted("student\x1b[2J", "caesar")
    folder.mkdir(parents=True)
    (folder / "\x1b[31m.pdf").touch()
    grade(course, "caesar")
    assert export(course, "caesar").show() == 1
    assert collect(course, "caesar", folder).show() == 1
    out = capsys.readouterr().out
    assert "student?[2J: no notebook" in out and "\x1b" not in out
