"""course.toml and nbgrader's own settings: lateness, extensions, pairs and disputes."""

import shutil
from datetime import datetime

import pytest

import tiny
from coursepack.accept import accept
from coursepack.cli import main
from coursepack.course import Course
from coursepack.grading import grade
from coursepack.results import results
from programs import run
from support import told

DUE = 'timezone = "Europe/Amsterdam"\n[som]\ndue = 2025-10-09T23:59:00\n'
# In UTC, which is two hours behind.
TIMES = {
    "student-01": "2025-10-09 21:59:00",  # just in time
    "student-02": "2025-10-09 22:30:00",  # half past midnight
    "student-03": "2025-10-10 22:00:00",  # more than a day late
    "student-04": None,
}
PLUG_IN = """from nbgrader.plugins import BasePlugin
class SubMarks(BasePlugin):
    def late_submission_penalty(self, student_id, score, total_seconds_late):
        return 3
"""


@pytest.fixture(scope="module")
def graded(copy_small):
    course = copy_small()
    for student, time in TIMES.items():
        tiny.hand_in(course, student, time, dubbel=tiny.HALF)
    grade(course, "som")
    return course


@pytest.fixture
def course(graded, tmp_path):
    return Course.open(shutil.copytree(graded.root, tmp_path / "course"))


def points(course, settings):
    (course.root / "course.toml").write_text(settings)
    return [result.points for result in grade(course, "som")]


def stored(course, student):
    with course.gradebook() as book:
        own = book.find_submission("som", student)
        return own.assignment.duedate, own.extension, own.late_submission_penalty


def test_a_penalty_is_per_day_begun_in_local_time_and_shows_everywhere(course, capsys, monkeypatch):
    assert points(course, DUE + "late_penalty = 10") == [16, 14, 12, 16]
    assert stored(course, "student-03") == (datetime(2025, 10, 9, 21, 59), None, 4)
    assert "31 minuten te laat binnen. Dat kost je 2 van je 16" in tiny.page(course, "student-02")
    assert "op tijd ingeleverd, op 09-10-2025 om 23:59" in tiny.page(course, "student-01")
    monkeypatch.chdir(course.root)
    assert main(["grade", "som"]) == 0
    summary = capsys.readouterr().out
    assert "12/20  1 day 1 minute late, costs 4 points" in summary
    assert "student-04: it may be late, since its time is unknown" in summary
    assert points(course, DUE + "late_penalty = 100") == [16, 0, 0, 16]


def test_an_extension_counts_at_once_and_goes_with_its_line(course, caplog):
    penalty = DUE + "late_penalty = 10\n"
    extension = '[som.extension]\n"Student 03" = 2025-10-11T23:59:00\nniemand = 2025-10-11T23:59:00'
    (course.root / "course.toml").write_text(penalty + extension)
    assert results(course, "som")[2].points == 16
    assert points(course, penalty + extension) == [16, 14, 16, 16]
    assert stored(course, "student-03")[2] == 0
    assert caplog.text.count("'niemand' in som.extension matches nobody") == 1
    assert points(course, penalty) == [16, 14, 12, 16]
    assert points(course, "") == [16] * 4
    assert stored(course, "student-03") == (None, None, 0)


def test_nbgraders_own_date_extension_and_plug_in_hold_where_the_file_is_silent(course):
    (course.root / "late.py").write_text(PLUG_IN)
    course = tiny.configure(course, 'c.AssignLatePenalties.plugin_class = "late.SubMarks"')
    with course.gradebook() as book:
        book.update_or_create_assignment("som", duedate="2025-10-09 22:00:00 UTC")
        book.grant_extension("som", "student-02", hours=1)
    assert points(course, "") == [16, 16, 13, 16]
    assert points(course, "[som]\ndue = 2025-10-20T12:00:00") == [16] * 4
    (course.root / "course.toml").unlink()
    run(course.root, "nbgrader", "autograde", "som")
    assert stored(course, "student-03") == (datetime(2025, 10, 9, 22), None, 3)


def test_a_policy_in_jupyters_folder_holds_and_follows_a_later_score(course, tmp_path, monkeypatch):
    (tmp_path / "nbgrader_config.py").write_text('c.LateSubmissionPlugin.penalty_method = "zero"')
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path))
    course = Course.open(course.root)
    assert points(course, DUE) == [16, 0, 0, 16]
    tiny.mark(course, "student-02", score=10)
    assert results(course, "som")[1].points == 0


def test_partners_share_the_grade_and_the_page(course, caplog):
    tiny.mark(course, "student-03", score=9, comment="Goed samengewerkt")
    with course.gradebook() as book:
        book.update_or_create_student("s9", first_name="Studént", last_name="Negen")
    together = (
        '[som.together]\nstudent-03 = ["student-04", "negen student", "s10"]\nweg = ["s11"]\n'
    )
    assert points(course, DUE + "late_penalty = 10\n" + together) == [16, 14, 15, 15, 15, 15]
    partners = {r.student: r for r in results(course, "som") if r.shares == "student-03"}
    assert list(partners) == ["student-04", "s9", "s10"]
    assert "also submitted" in told(partners["student-04"])[0]
    assert "student-04's may be better" in partners["s9"].held  # it has no late penalty
    accept(course, "som", ["s9"])
    assert all("Goed samengewerkt" in tiny.page(course, partner) for partner in partners)
    assert "'weg' in som.together matches nobody" in caplog.text and "names s10, but" in caplog.text
    extension = "[som.extension]\nS10 = 2025-10-12T12:00:00"
    assert points(course, DUE + "late_penalty = 10\n" + together + extension)[2:] == [19] * 4
    points(course, "")
    assert tiny.page(course, "s10") is None
    assert "samengewerkt" not in tiny.page(course, "student-04")


def test_reveal_follows_nbgraders_own_date_and_extension(course):
    for extension, is_shown in [(0, True), (50_000, False)]:
        with course.gradebook() as book:
            book.update_or_create_assignment("som", duedate="2025-10-09 22:00:00 UTC")
            book.grant_extension("som", "student-02", weeks=extension)
        points(course, "[som]\nreveal = true")
        assert ("dubbel(731)" in tiny.page(course, "student-01")) == is_shown


@pytest.mark.parametrize(
    "settings, is_shown",
    [
        (DUE, False),
        (DUE + "reveal = true", True),
        (DUE.replace("2025", "2925") + "reveal = true", False),
        (DUE + "reveal = true\n[som.extension]\nstudent-09 = 2925-01-01T00:00:00", False),
    ],
)
def test_reveal_waits_for_the_last_deadline_and_shows_no_source(course, settings, is_shown):
    points(course, settings)
    page = tiny.page(course, "student-01")
    assert [text in page for text in ("dubbel(731)", ">1462<", ">62<")] == [is_shown] * 3
    assert "905" not in page.partition("<!--")[0] and "test.call" not in page
