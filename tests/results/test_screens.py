"""The lists, `status` and the Formgrader tell the same story."""

import json
import logging
import shlex
from pathlib import Path

import nbformat
import pytest
from nbgrader.apps.api import NbGraderAPI

import tiny
from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.results import results
from coursepack.status import student_status
from graded_class import DUE, listed_points, table
from platforms import saved
from support import said, solved, submit, under

CLASS_LIST = "Name,Student number,Username\nStudent Een,0012345,s1\nStudent Vier,0012348,s4\n"


@pytest.fixture
def api(graded_class):
    course = tiny.configure(graded_class, "c.ExchangeCollect.check_owner = False")
    return NbGraderAPI(course.directory, config=course.config, log=logging.Logger("formgrader"))


def through_the_exchange(course, day, **answers):
    time = f"2025-10-{day:02} 10:00:00.000000 UTC"
    folder = Path("exchange/letterpuzzels/inbound", f"s4+som+{time}+x")
    folder.mkdir(parents=True)
    nbformat.write(solved(course, "som", **answers), folder / "som.ipynb")
    (folder / "timestamp.txt").write_text(time)


def test_all_attempts_from_the_exchange_show_once_and_a_choice_lasts(graded_class, api):
    course = graded_class
    Path("course.toml").write_text(DUE)
    through_the_exchange(course, 8, dubbel=tiny.HALF)
    through_the_exchange(course, 29)
    assert api.collect("som")["success"]
    assert "may have been on time" in grade(course, "som")[3].held
    earlier, _ = under(student_status(course, "som", "s4"), "Attempts")
    collect(course, "som", Path(shlex.split(earlier)[-1]))
    api.collect("som")
    result = grade(course, "som")[3]
    assert (result.points, result.held) == (16, "")
    assert len(under(student_status(course, "som", "s4"), "Attempts")) == 2
    through_the_exchange(course, 30, dubbel="def dubbel(x):\n    return x + x")
    api.collect("som")
    assert "may have been on time" in grade(course, "som")[3].held


def test_the_formgrader_has_new_names_at_once_and_outlasts_a_typo(graded_class, api):
    Path("students.csv").write_text(CLASS_LIST)
    Path("course.toml").write_text("[som]\ndeu = 1")
    Path("source/ps1").mkdir()
    nbformat.write(nbformat.v4.new_notebook(), "source/ps1/problem1.ipynb")
    submit(graded_class, "s4", b"{}", "ps1")
    names = {row["id"]: row["last_name"] for row in api.get_students()}
    assert (names["s1"], names["s4"]) == ("Een", "Vier")
    assert [row["score"] for row in api.get_submissions("som")] == [20, 16, 16]


def test_a_decision_by_name_makes_no_second_student(graded_class):
    Path("students.csv").write_text(CLASS_LIST + "Twee,2,s2\nDrie,3,s3\n")
    Path("course.toml").write_text('[som.decided]\n"Student Vier".points = 3')
    assert results(graded_class, "som")[3].student == "0012348"
    with graded_class.gradebook() as book:
        book.add_student("s4")
    assert [result.student for result in results(graded_class, "som")][3:] == ["s4"]


def test_our_list_has_the_student_number_and_the_points_of_each_exercise(graded_class):
    Path("students.csv").write_text(CLASS_LIST)
    export(graded_class, "som")
    first, second, _ = table("export/som.csv")
    assert first["student_number"] == "0012345"
    assert (second["dubbel"], second["kwadraat"]) == ("6", "10")


def test_an_id_that_lost_its_zeros_is_named(graded_class):
    Path("students.csv").write_text(CLASS_LIST)
    into = saved(Path(), "Student number,Name,Grade\n12345,Student Een,\n")
    assert "12345 was 0012345" in under(export(graded_class, "som", into), "A spreadsheet")[0]


def test_a_student_who_is_not_assigned_keeps_their_cell(graded_class):
    rows = "Points Possible,,,,10\nEen,101,s1,A,\nTwee,102,s2,A,N/A\n"
    into = saved(Path(), f"Student,ID,SIS Login ID,Section,Week 1 (9)\n{rows}")
    export(graded_class, "som", into)
    assert [row["Week 1 (9)"] for row in table("export/som-upload.csv")] == ["10", "10", "N/A"]


def test_a_file_from_google_forms_finds_its_student(graded_class):
    Path("students.csv").write_text(CLASS_LIST)
    path = Path("som - Student Vier.ipynb")
    path.write_text(json.dumps(solved(graded_class, "som")))
    assert "1 new" in said(collect(graded_class, "som", path))
    grade(graded_class, "som")
    export(graded_class, "som")
    assert listed_points()["Student-Vier"] == "20"


@pytest.mark.parametrize("name, is_pdf", [("som.pdf", True), ("som-pdf-antwoorden.docx", False)])
def test_only_a_pdf_is_called_one(graded_class, name, is_pdf):
    submit(graded_class, "s4", b"iets", "som", name)
    grade(graded_class, "som")
    assert ("een pdf ingeleverd" in tiny.page(graded_class, "s4")) == is_pdf
