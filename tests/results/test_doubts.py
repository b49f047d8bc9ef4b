"""A doubt withholds the grade and its page on every route, until the teacher has looked."""

import json
import logging
import shlex
import sys
import zipfile
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell
from nbgrader.apps.api import NbGraderAPI

import tiny
from coursepack.accept import accept
from coursepack.cli import main
from coursepack.course.errors import CourseError
from coursepack.course.findings import Why
from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.results import results
from coursepack.status import assignment_status, student_status
from graded_class import DUE, listed_points, table
from platforms import saved, zipped
from programs import run
from support import blank, cell, said, solved, submit, under

SKELETON = "def kwadraat(x):\n    raise NotImplementedError"
LACKING = "import nergens\ndef dubbel(x):\n    return nergens.maal(2, x)"
OURS = "{}.{}.0".format(*sys.version_info)


def causes(result):
    return [doubt.cause for doubt in result.doubts]


def of(course, student="s4"):
    return next(result for result in grade(course, "som") if result.student == student)


def notebook(course, python="", extra="", **answers):
    made = solved(course, "som", **answers)
    made.metadata.language_info = {"name": "python", "version": python}
    made.cells.append(new_code_cell(extra))
    return json.dumps(made).encode()


def upload(course, day, content, name="som.ipynb"):
    """An attempt of s4 on this day in October, through Blackboard."""
    Path("in.zip").write_bytes(
        zipped({f"som_s4_attempt_2025-10-{day:02}-10-00-00_{name}": content})
    )
    return collect(course, "som", Path("in.zip"))


def mail(course, content):
    Path("s4.ipynb").write_bytes(content)
    collect(course, "som", Path("s4.ipynb"))


def test_every_route_waits_and_then_lets_the_accepted_grade_go(graded_class, capsys):
    course = graded_class
    submit(course, "s4", notebook(course, dubbel=LACKING), "som")
    assert main(["grade", "som"]) == 0
    (line,) = under(export(course, "som"), "Withheld")
    assert line in capsys.readouterr().out and line in said(assignment_status(course, "som"))
    assert listed_points()["s4"] == "" and tiny.page(course, "s4") is None
    assert "s4/som.html" not in zipfile.ZipFile("export/som-feedback.zip").namelist()
    assert run(course.root, "nbgrader", "export", check=False).returncode == 1
    assert table("grades.csv")[3]["score"] == ""
    api = NbGraderAPI(course.directory, config=course.config, log=logging.Logger("formgrader"))
    assert not api.generate_feedback("som", "s4")["success"] and tiny.page(course, "s4") is None
    flagged = [row["student"] for row in api.get_submissions("som") if row["needs_manual_grade"]]
    assert flagged == ["s4"]

    look, way_out = [shlex.split(command)[1:] for command in line.split("`")[1::2]]
    assert main(look) == 0 and "10 of 20 points, withheld" in capsys.readouterr().out
    assert main(way_out) == 0 and "10 van de 20" in tiny.page(course, "s4")
    assert export(course, "som").status == 0 and listed_points()["s4"] == "10"
    accepted, exported = [row["changed"] for row in table("export/history.csv")[-2:]]
    assert accepted.startswith("accepted: imports nergens") and exported == "first export"
    assert "accepted: imports" in said(student_status(course, "som", "s4"))

    submit(course, "s4", notebook(course, dubbel=LACKING, extra="# weer"), "som")
    assert accept(course, "som", ["s4"]).status == 1  # nobody has seen this work yet
    assert causes(of(course)) == [Why.LACKS_MODULE]
    tiny.mark(course, "s4", score=7)
    assert (of(course).points, of(course).doubts) == (17, [])


def test_accepting_gives_no_grade_and_lifts_no_sanction(graded_class):
    submit(graded_class, "s4", b"{", "som")
    Path("course.toml").write_text("[som.decided]\ns1.withhold = true")
    grade(graded_class, "som")
    summary = accept(graded_class, "som", ["s1", "s2", "s4"])
    assert len(under(summary, "Still withheld")) == 2 and "s2 has no doubt" in said(summary)
    with pytest.raises(CourseError, match="matches no student"):
        accept(graded_class, "som", ["s9"])


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="needs a Python that refuses this f-string")
@pytest.mark.parametrize("python, doubts", [("3.13.1", [Why.NEWER_SYNTAX]), (OURS, [])])
def test_newer_syntax_is_a_doubt_only_on_a_newer_python(graded_class, python, doubts):
    answer = 'def dubbel(x):\n    return int(f"{x * len("ab")}")'
    submit(graded_class, "s4", notebook(graded_class, python, dubbel=answer), "som")
    assert causes(of(graded_class)) == doubts


def test_ordinary_wrong_work_goes_out_without_a_question(graded_class):
    answers = [
        "def dubbel(x)\n    return 2 * x",
        "def dubel(x):\n    return 2 * x",
        "import math\ndef dubbel(x):\n    return math.dubbel(x)",
        "def dubbel(x):\n    return int(open('weg.txt').read())",
    ]
    for number, answer in enumerate(answers):
        content = notebook(graded_class, OURS, extra="import nergens", dubbel=answer)
        submit(graded_class, f"t{number}", content, "som")
    submit(graded_class, "t9", notebook(graded_class, "3.99", dubbel=answers[0]), "som")
    found = grade(graded_class, "som")[3:]
    assert [(result.points, result.held) for result in found] == [(10, "")] * 5


def test_files_with_the_same_answers_are_one_answer(graded_class):
    course = graded_class
    half = notebook(course, dubbel=tiny.HALF)
    kwadraat = cell(solved(course, "som"), "kwadraat").source
    others = {
        "t1": ("som.py", f"# %%\n{tiny.HALF}  # zo\n\n# %%\n{kwadraat}".encode()),
        "t2": ("som-LAPTOP.ipynb", notebook(course)),
        "t3": ("som-LAPTOP.ipynb", b"{"),
    }
    for student, (name, content) in others.items():
        submit(course, student, half, "som")
        submit(course, student, content, "som", name)
    submit(course, "t4", notebook(course), "som")
    submit(course, "t4", half, "som", "oud.ipynb")
    marimo = "import marimo\napp = marimo.App()\n@app.function\n" + kwadraat
    submit(course, "t5", marimo.encode(), "som", "som.py")
    nested = f"{kwadraat}\ndef _():\n    def dubbel(x):\n        return 2 * x"
    submit(course, "t6", nested.encode(), "som", "som.py")
    assert list(map(causes, grade(course, "som")[3:])) == [
        [],
        [Why.RIVAL_FILE],
        [Why.UNREADABLE_FILE],
        [],
        [Why.LACKS_MODULE],
        [Why.HIDDEN_IN_SCRIPT],
    ]


def test_a_checkpoint_with_the_work_is_kept_and_named(graded_class):
    checkpoint = "som/.ipynb_checkpoints/som-checkpoint.ipynb"
    inner = zipped({"som/som.ipynb": b"", checkpoint: notebook(graded_class)})
    assert "som-checkpoint.ipynb: kept from" in said(upload(graded_class, 8, inner, "som.zip"))
    assert of(graded_class).points == 20


def test_a_last_attempt_with_fewer_answers_waits_also_if_the_other_comes_in_later(graded_class):
    upload(graded_class, 8, notebook(graded_class, kwadraat=SKELETON))
    assert of(graded_class).doubts == []
    upload(graded_class, 7, notebook(graded_class))
    assert "another attempt has come in" in results(graded_class, "som")[3].held
    assert causes(of(graded_class)) == [Why.FEWER_ANSWERS]


def test_a_late_attempt_after_one_on_time_waits_unless_it_is_the_same_work(graded_class):
    course = graded_class
    Path("course.toml").write_text(DUE)
    upload(course, 8, notebook(course, dubbel=tiny.HALF))
    upload(course, 28, notebook(course, dubbel=tiny.HALF, extra="# nog eens"))
    assert (of(course).points, of(course).doubts) == (16, [])
    upload(course, 29, notebook(course))
    assert (of(course).points, causes(of(course))) == (0, [Why.ON_TIME_ATTEMPT])


@pytest.mark.parametrize("due, doubts", [(DUE, [Why.NO_TIME]), (DUE.replace("2025", "2925"), [])])
def test_mailed_work_is_on_time_only_if_we_had_it_in_time(graded_class, due, doubts):
    Path("course.toml").write_text(due)
    mail(graded_class, notebook(graded_class))
    assert causes(of(graded_class)) == doubts


def test_a_penalty_needs_a_deadline(graded_class):
    Path("course.toml").write_text("[som]\nlate_penalty = 10")
    assert "add `due`" in under(export(graded_class, "som"), "Withheld")[0]


def test_a_download_that_replaces_a_mailed_file_may_be_older(graded_class):
    mail(graded_class, notebook(graded_class))
    upload(graded_class, 8, notebook(graded_class, dubbel=tiny.HALF))
    upload(graded_class, 9, json.dumps(blank(graded_class, "som")).encode())
    assert causes(of(graded_class)) == [Why.MAY_BE_OLDER]


@pytest.mark.parametrize("decision, points", [("days_late = 0", 20), ("points = 0", 0)])
def test_a_decision_is_about_the_work_that_the_teacher_saw(graded_class, decision, points):
    course = graded_class
    upload(course, 10, notebook(course, dubbel=tiny.HALF))
    Path("course.toml").write_text(f"{DUE}decided.s4.{decision}")
    upload(course, 30, notebook(course))
    assert causes(of(course)) == [Why.DECIDED_FOR_OTHER_WORK]
    accept(course, "som", ["s4"])
    assert (of(course).points, of(course).doubts) == (points, [])


def test_a_pair_waits_if_the_work_is_the_partners(graded_class):
    Path("course.toml").write_text('[som.together]\ns2 = ["s1"]')
    assert list(map(causes, results(graded_class, "som"))) == [[Why.PARTNER_WORK]] * 2 + [[]]
    Path("course.toml").write_text('[som.together]\ns1 = ["s2"]')
    assert export(graded_class, "som").status == 0


@pytest.mark.parametrize("sanction, listed", [("withhold = true", ""), ("points = 0", "0")])
def test_a_partners_decision_lifts_no_sanction(graded_class, sanction, listed):
    settings = f'together.s1 = ["s4"]\ndecided.s1.{sanction}\ndecided.s4.days_late = 0'
    Path("course.toml").write_text(DUE + settings)
    export(graded_class, "som")
    assert listed_points()["s4"] == listed and bool(tiny.page(graded_class, "s4")) == bool(listed)


def test_a_sanction_holds_where_the_class_list_spells_the_name_otherwise(graded_class):
    rows = "".join(f"Student {number},s{number}\n" for number in (1, 2, 3))
    Path("students.csv").write_text(f"Name,Username\n{rows}Studente Vier,s4\n")
    Path("in.zip").write_bytes(zipped({"vierstudent_104_7_som.ipynb": notebook(graded_class)}))
    collect(graded_class, "som", Path("in.zip"))
    Path("course.toml").write_text("[som.decided]\ns4.withhold = true")
    assert list(map(causes, grade(graded_class, "som"))) == [[], [], [], [Why.MAY_BE_MEANT]]


def test_the_row_of_a_namesake_gets_no_grade(graded_class):
    Path("students.csv").write_text("Name,Username\nStudent Dubbel,s4\nStudent Dubbel,s5\n")
    name = "104-7 - Student Dubbel - Oct 8, 2025 310 PM/som.ipynb"
    Path("in.zip").write_bytes(zipped({name: notebook(graded_class)}))
    collect(graded_class, "som", Path("in.zip"))
    grade(graded_class, "som")
    into = saved(Path(), "Name,Username,Grade\nStudent Dubbel,s5,\n")
    assert "may be another student's" in said(export(graded_class, "som", into))
    assert table("export/som-upload.csv")[0]["Grade"] == ""
