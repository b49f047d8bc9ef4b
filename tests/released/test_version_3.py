"""What release 1.2.0 (commit ebf932e) stored still works.

The archive is a course that this release made, without the packed handouts in release/ and the
saved outputs in notebooks/. Never make it again. Its submissions came from Brightspace, and those
of caesar, in download.zip, were exported twice into a grade file:

student-01-1001  solved all three in the zip's notebook, and has a name under Manage Students
student-02-1002  solved all three in the one-file handout, and has an extension by student number
student-03-1003  is late, has a manual score and a comment for lingo, and works with 500004
"""

import pytest

from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.results import outcomes, results
from frozen import grade_by_present_master, points, run_copied_notebooks, unpack
from graded_class import table
from platforms import Student, grade_file, saved
from programs import run
from support import POINTS, said

ONE = "student-01-1001"
TWO = "student-02-1002"
THREE = "student-03-1003"
STORED = {ONE: 80, TWO: 80, THREE: 68.5, "500004": 68.5}
CLASS = [Student(number, [], first="Student", last=f"{number:02}") for number in range(1, 6)]


@pytest.fixture
def course(tmp_path):
    return unpack("1.2.0", tmp_path)


def test_it_opens_unchanged_and_is_held_until_it_is_graded_again(course):
    found = results(course, "caesar")
    assert points(found) == STORED
    assert all("another version" in result.held for result in found)
    assert found[0].name == "Student Een"
    assert found[2].marks.comments == {"lingo": "Bijna: haal het getelde teken uit t."}
    stored = outcomes(course, "caesar", THREE)
    assert len(stored) == 16 and stored["lingo-test"].kinds[0] == "wrong_value"


def test_the_week_goes_on_with_the_same_grades_and_the_same_history(course, tmp_path):
    history = course.root / "export/history.csv"
    rows = table(history)
    assert ": 3 unchanged." in said(collect(course, "caesar", course.root / "download.zip"))
    assert points(grade(course, "caesar")) == STORED
    summary = export(course, "caesar", saved(tmp_path, grade_file("Brightspace", CLASS)))
    assert summary.status == 0 and "for 4 of its 5 students" in said(summary)
    assert "/course.toml" in (course.root / ".gitignore").read_text().split()
    assert len(rows) == 6 and table(history) == rows
    assert not list(history.parent.glob("history-saved*"))
    assert results(course, "caesar")[0].name == "Student Een"


@pytest.mark.parametrize("assignment", POINTS)
def test_both_old_handouts_earn_everything_under_the_present_master(course, pristine, assignment):
    found = grade_by_present_master(course, pristine, assignment, [ONE, TWO])
    assert [(result.points, result.doubts) for result in found] == [(POINTS[assignment], [])] * 2


def test_the_old_inventaris_changes_nothing_and_points_to_the_changelog(course):
    def stored():
        folders = [course.root / name for name in ("autograded", "feedback")]
        paths = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
        return {path: path.read_bytes() for path in [*paths, course.root / "gradebook.db"]}

    before = stored()
    done = run(course.root, "coursepack", "grade", "inventaris", check=False)
    assert done.returncode and "CHANGELOG.md" in done.stderr
    assert stored() == before
    assert all(outcome.passed for outcome in outcomes(course, "inventaris", ONE).values())
    assert points(results(course, "inventaris"))[ONE] == 50


def test_the_files_that_init_copied_run(course):
    grade(course, "caesar")
    shown = run_copied_notebooks(course)
    assert all(shown.values()) and "4 van de 4 studenten" in str(shown["klasoverzicht"])
    assert "1 passed" in run(course.root, "pytest", "source/mendeleev").stdout
