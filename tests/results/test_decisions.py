"""The teacher has the last word: decisions, the pass mark, and work that may be late."""

import json
from pathlib import Path

import pytest

import tiny
from coursepack.cli import main
from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.results import Result, results
from coursepack.results.scale import rescale
from coursepack.status import assignment_status
from graded_class import DUE, listed_points, table
from platforms import Student, download, saved, zipped
from programs import run
from support import solved, submit, told, under

DECIDED = """[som.decided]
s1 = { points = 0, reason = "=copied" }
s2 = { withhold = true, reason = "exam board" }
s3 = { days_late = 1 }
"""
GRADE_FILE = "Username,som [Total Pts: 10 Score] |9\ns1,\ns2,\ns3,\n"


def uploaded(course, text=GRADE_FILE):
    summary = export(course, "som", saved(course.root, text))
    return summary, [list(row.values())[-1] for row in table("export/som-upload.csv")]


def next_step(course):
    return assignment_status(course, "som").closing


def test_decisions_reach_every_export_and_the_history_but_no_reason_reaches_a_page(graded_class):
    course = graded_class
    export(course, "som")
    Path("course.toml").write_text(DUE + DECIDED)
    summary, cells = uploaded(course)
    assert cells == ["1", "", "7.3"] and listed_points() == {"s1": "0", "s2": "", "s3": "14"}
    (line,) = under(summary, "Withheld")
    assert line.startswith("s2: decided: withheld (exam board); change [som.decided]")
    changed = [row["changed"] for row in table("export/history.csv")[3:]]
    assert changed[0] == "a decision; decided: 0 points (=copied)" and "exam board" in changed[1]
    run(course.root, "nbgrader", "export", check=False)
    assert [row["score"] for row in table("grades.csv")] == ["0.0", "", "14.0"]

    pages = {student: tiny.page(course, student) for student in ("s1", "s2", "s3")}
    assert "0 van de 20" in pages["s1"] and "dit resultaat vastgesteld" in pages["s1"]
    assert pages["s2"] is None
    assert "vastgesteld dat je werk 1 dag te laat was" in pages["s3"]
    assert "copied" not in pages["s1"]
    assert "until you change a decision" in next_step(course)

    Path("course.toml").write_text(DUE)
    assert uploaded(course)[1] == ["10", "8.2", "6.4"]


def test_decided_points_need_no_readable_or_current_work(graded_class):
    submit(graded_class, "s1", b"{", "som")
    Path("course.toml").write_text("[som.decided]\ns1 = { points = 10 }\ns2 = { points = 21 }")
    summary, cells = uploaded(graded_class)
    assert cells == ["5.5", "", "8.2"] and "above the maximum" in under(summary, "Withheld")[0]
    assert "10 van de 20" in tiny.page(graded_class, "s1")
    assert "dubbel" not in tiny.page(graded_class, "s1")


def test_a_partner_shares_a_decision_unless_they_have_their_own(graded_class):
    settings = '[som]\ntogether.s1 = ["s4", "s5"]\ndecided.s1.points = 0\ndecided.s5.points = 20'
    Path("course.toml").write_text(settings)
    assert [result.points for result in results(graded_class, "som")] == [0, 16, 16, 0, 20]


@pytest.mark.quick
@pytest.mark.parametrize(
    "points, out_of_10, out_of_20",
    [(0, "1", "0"), (30, "3.3", "5"), (60, "5.5", "10"), (80, "7.8", "15"), (100, "10", "20")],
)
def test_the_grade_is_linear_on_either_side_of_the_pass_mark(points, out_of_10, out_of_20):
    result = Result("s1", points, 100, pass_mark=60)
    assert (rescale(result, 1, 10, 1), rescale(result, 0, 20, 1)) == (out_of_10, out_of_20)


def test_a_new_pass_mark_needs_a_new_upload_and_leaves_points_alone(graded_class):
    uploaded(graded_class)
    Path("course.toml").write_text("[som]\npass_mark = 80")
    assert "--into" in next_step(graded_class)
    export(graded_class, "som")
    assert "--into" in next_step(graded_class)
    assert uploaded(graded_class)[1] == ["10", "5.5", "5.5"]
    assert "every grade has been exported" in next_step(graded_class)
    assert uploaded(graded_class, GRADE_FILE.replace("10", "100"))[1] == ["100", "80", "80"]


def test_status_answers_a_complaint(graded_class, capsys):
    course = graded_class
    tiny.mark(course, "s3", "kwadraat-test", score=9, comment="Bijna")
    Path("course.toml").write_text('timezone = "UTC"\n' + DUE + "decided.s3.days_late = 1")
    uploaded(course)
    assert main(["status", "som", "S3"]) == 0
    shown = capsys.readouterr().out
    for line in (
        "s3, som: 13 of 20 points",
        "Deadline: 2025-10-09 12:00:00",
        "2025-10-11 12:00:00: this one counts",
        "dubbel-test, 4 points: groot 4; in group 'groot' `dubbel(731)` gives 62, not 1462",
        "kwadraat-test, 1 point: your manual score",
        "kwadraat: 'Bijna'",
        "1 day late, costs 2 points",
        "decided: 1 day late",
        "13/20, grade 6.9, uploaded as 6.9 (first export",
    ):
        assert line in shown
    assert shown.count("\n") <= 24


@pytest.fixture
def course(small, monkeypatch):
    monkeypatch.chdir(small.root)
    return small


def collected(course, platform, late=False):
    work = {"som.ipynb": json.dumps(solved(course, "som")).encode()}
    students = [Student(1, [work], late=late), Student(2, [work])]
    Path("in.zip").write_bytes(zipped(download(platform, students)))
    collect(course, "som", Path("in.zip"))
    return grade(course, "som")


@pytest.mark.parametrize(
    "way_out, points",
    [
        ("decided.1001.days_late = 2", "16"),
        ("extension.1001 = 2025-10-20T12:00:00", ""),  # it may have come later still
        ("extension.1001 = 2925-10-20T12:00:00", "20"),  # we had it before then
    ],
)
@pytest.mark.parametrize("settings", [DUE, "[som]\nlate_penalty = 10\n"])
def test_canvass_late_work_waits_for_the_teacher(course, settings, way_out, points):
    first, second = collected(course, "Canvas", late=True)
    assert not first.held and "no penalty" in told(first)[0] and not told(second)
    Path("course.toml").write_text(settings)
    assert "give days_late" in under(export(course, "som"), "Withheld")[0]
    assert list(listed_points().values()) == ["", "20"] and "settle each doubt" in next_step(course)
    Path("course.toml").write_text(settings + way_out)
    assert export(course, "som").status == (0 if points else 1)
    assert list(listed_points().values()) == [points, "20"]


def test_a_mailed_file_that_replaces_work_waits_for_the_teacher(graded_class):
    Path("course.toml").write_text(DUE)
    Path("s3.ipynb").write_text(json.dumps(solved(graded_class, "som")))
    collect(graded_class, "som", Path("s3.ipynb"))
    assert "may be late" in grade(graded_class, "som")[2].held
    Path("course.toml").write_text(DUE + "decided.s3.days_late = 0")
    result = results(graded_class, "som")[2]
    assert (result.points, result.held) == (20, "")


def test_a_time_that_cannot_be_read_is_not_on_time(graded_class):
    Path("course.toml").write_text(DUE)
    submit(graded_class, "s3", b"2025-10-11 12:00:00 XYZT", "som", "timestamp.txt")
    assert "timestamp.txt can't be read" in grade(graded_class, "som")[2].held


def test_decided_points_are_out_of_the_present_maximum(graded_class):
    Path("course.toml").write_text("[som.decided]\ns1.points = 20")
    tiny.edit(graded_class, tiny.reweigh("dubbel-test", 30))
    assert uploaded(graded_class)[1] == ["5.5", "", ""]
