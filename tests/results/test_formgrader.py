"""What a teacher does in the Formgrader gives no wrong grade or page."""

import json
import logging
from pathlib import Path

import pytest
from nbgrader.apps.api import NbGraderAPI

import tiny
from coursepack.grading import grade
from coursepack.lms.export import export
from coursepack.release import release
from coursepack.results import outcomes, results
from coursepack.results.report import graded_cells
from graded_class import DUE, listed_points, table

LIVE = Path("autograded/s2/som/som.ipynb")


def needing_a_score(course):
    """Whom Manage Submissions shows as "needs manual grading"."""
    api = NbGraderAPI(course.directory, config=course.config, log=logging.Logger("formgrader"))
    return [row["student"] for row in api.get_submissions("som") if row["needs_manual_grade"]]


def try_something():
    notebook = json.loads(Path("autograded/s1/som/som.ipynb").read_bytes())
    notebook["cells"][1]["source"] += "  # van de docent"
    LIVE.write_text(json.dumps(notebook, indent=1))


@pytest.mark.parametrize("change", [try_something, LIVE.unlink, lambda: LIVE.write_text("{")])
def test_the_live_notebook_changes_no_page_and_no_outcome(graded_class, change):
    course = graded_class
    before = tiny.page(course, "s2"), graded_cells(course, "som", "s2")
    change()
    course.feedback("s2", "som").unlink()
    assert export(course, "som").show() == 0
    assert (tiny.page(course, "s2"), graded_cells(course, "som", "s2")) == before
    assert not outcomes(course, "som", "s2")["dubbel-test"].passed


def test_grading_restores_a_lost_notebook_and_a_changed_copy(graded_class):
    LIVE.unlink()
    Path("autograded/s3/som/as-graded.json").write_text("{}")
    assert [bool(result.held) for result in results(graded_class, "som")] == [False, False, True]
    assert outcomes(graded_class, "som", "s3") == {}
    assert [result.points for result in grade(graded_class, "som")] == [20, 16, 16]
    assert LIVE.is_file()


@pytest.mark.parametrize("worth", [29, 5])
def test_a_manual_score_waits_after_its_cell_is_reweighed(graded_class, worth):
    course = graded_class
    tiny.mark(course, "s2", score=9)
    tiny.edit(course, tiny.reweigh("dubbel-test", worth))
    release(course, "som", checked=False)
    grade(course, "som")
    assert export(course, "som").show() == 1 and listed_points()["s2"] == ""
    assert needing_a_score(course) == ["s2"] and tiny.page(course, "s2") is None
    confirmed = min(9, worth)
    tiny.mark(course, "s2", score=confirmed)  # as the button Resolve does
    grade(course, "som", force=True, students=["s2"])
    assert export(course, "som").show() == 0 and listed_points()["s2"] == str(10 + confirmed)
    assert needing_a_score(course) == []


def test_a_score_that_was_set_aside_remembers_its_worth(graded_class):
    def regraded():
        (result,) = grade(graded_class, "som", students=["s2"])
        return result.held

    tiny.mark(graded_class, "s2", score=9)
    tiny.hand_in(graded_class, "s2")
    regraded()
    tiny.edit(graded_class, tiny.reweigh("dubbel-test", 29))
    tiny.hand_in(graded_class, "s2", dubbel=tiny.HALF)
    assert "dubbel-test (out of 10)" in regraded()
    tiny.edit(graded_class, tiny.reweigh("dubbel-test", 10))
    assert regraded() == ""


def test_a_score_above_the_worth_is_withheld_in_the_formgrader_too(graded_class):
    tiny.mark(graded_class, "s2", score=11)
    assert export(graded_class, "som").show() == 1 and needing_a_score(graded_class) == ["s2"]


def test_a_due_date_that_course_toml_writes_over_gets_a_warning(graded_class, caplog):
    Path("course.toml").write_text(DUE)
    export(graded_class, "som")
    assert not caplog.text
    with graded_class.gradebook() as book:
        book.update_or_create_assignment("som", duedate="2025-10-20 12:00:00 UTC")
    export(graded_class, "som")
    assert "the due date that was saved in the Formgrader" in caplog.text
    assert listed_points()["s3"] == "12"


def test_a_name_from_manage_students_is_in_the_export_and_on_the_pages(graded_class):
    Path("course.toml").write_text('[som.together]\ns1 = ["s2"]')
    with graded_class.gradebook() as book:
        book.update_or_create_student("s1", first_name="Student", last_name="<Een>")
    export(graded_class, "som")
    assert [row["name"] for row in table("export/som.csv")] == ["Student <Een>", "s2", "s3"]
    assert "Voor Student &lt;Een&gt;" in tiny.page(graded_class, "s1")
    assert "samen met Student &lt;Een&gt;" in tiny.page(graded_class, "s2")
