"""What release 1.0.0 (commit e6682ba) stored still works.

The archive is a course that this release made: three Moodle hand-ins of caesar (solved, half
right, cut short), graded, with a score and a comment by hand. Never make it again.
"""

import csv

import nbformat
import pytest

from coursepack.grading import grade
from coursepack.release import release
from coursepack.results import outcomes, results
from frozen import grade_by_present_master, points, run_copied_notebooks, unpack
from programs import run
from support import POINTS, run_in_kernel

STORED = {"student-01-1": 80, "student-02-2": 64.5, "student-03-3": None}
COMMENT = "Bijna: haal het getelde teken uit t."


@pytest.fixture
def course(tmp_path):
    return unpack("1.0.0", tmp_path)


def test_gradebook_reports_and_outcomes_open_unchanged(course):
    found = results(course, "caesar")
    assert points(found) == STORED
    assert found[1].marks.comments == {"lingo": COMMENT}
    assert "cut short" in found[2].held
    stored = outcomes(course, "caesar", "student-02-2")
    assert len(stored) == 16 and stored["lingo-test"].kinds[0] == "wrong_value"


def test_grading_again_keeps_the_marks_and_exports(course):
    assert points(grade(course, "caesar", force=True)) == STORED
    assert COMMENT in course.feedback("student-02-2", "caesar").read_text("utf-8")
    run(course.root, "coursepack", "export", "caesar", check=False)
    with (course.root / "export" / "caesar.csv").open(encoding="utf-8-sig") as file:
        rows = {row["platform_id"]: row["points"] for row in csv.DictReader(file)}
    assert rows == {"1": "80", "2": "64.5", "3": ""}


@pytest.mark.parametrize("assignment", ["caesar", "mendeleev"])
def test_old_masters_release_and_grade(course, assignment):
    release(course, assignment)
    assert grade(course, assignment)[0].points == POINTS[assignment]


@pytest.mark.parametrize("assignment", POINTS)
def test_an_old_handout_earns_everything_under_the_present_master(course, pristine, assignment):
    (result,) = grade_by_present_master(course, pristine, assignment, ["student-01-1"])
    assert (result.points, result.doubts) == (POINTS[assignment], [])


def test_an_old_handout_runs_with_the_present_puzzlekit(course, tmp_path):
    notebook = nbformat.read(course.submitted("student-01-1", "caesar") / "caesar.ipynb", 4)
    overview = run_in_kernel(notebook, tmp_path).cells[-2]
    assert "8 van 8" in overview.outputs[-1].data["text/plain"]


def test_the_notebooks_that_init_copied_run(course):
    shown = run_copied_notebooks(course)
    assert all(shown.values()) and "2 van de 3 inleveringen" in str(shown["klasoverzicht"])
