"""What release 1.1.0 (commit 0ca0dcd) stored still works.

The archive is a course that this release made, without the packed handouts in release/ and the
saved outputs in notebooks/. Never make it again. Its submissions came from Blackboard, and those
of caesar are graded, with a deadline in course.toml:

student-01  solved all three assignments in the zip's notebook
student-02  solved all three in the one-file handout, and has an extension for caesar
student-03  is late, has a manual score and a comment for lingo, and works with student-05
student-04  got a manual score and a comment for lcs, and then handed in other code
"""

import shutil

import nbformat
import pytest

import tiny
from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.release import release
from coursepack.results import outcomes, results
from frozen import grade_by_present_master, points, run_copied_notebooks, unpack
from programs import run
from support import POINTS, cell, told

STORED = {
    "student-01": 80,
    "student-02": 80,
    "student-03": 60.5,
    "student-04": 80,
    "student-05": 60.5,
}
COMMENT = "Bijna: haal het getelde teken uit t."
COMMENT_SET_ASIDE = "Vergelijk op lengte."


@pytest.fixture
def course(tmp_path):
    return unpack("1.1.0", tmp_path)


@pytest.fixture(scope="module")
def regraded(tmp_path_factory):
    """For tests that change nothing."""
    course = unpack("1.1.0", tmp_path_factory.mktemp("regraded"))
    grade(course, "caesar")
    return course


def contents(course):
    return {path: path.read_bytes() for path in course.root.rglob("*") if path.is_file()}


def assert_as_stored(found):
    assert points(found) == STORED
    assert [result.marks.penalty for result in found] == [0, 0, 16, 0, 16]
    assert [result.shares for result in found] == ["", "", "", "", "student-03"]
    _, _, scored, replaced, _ = found
    assert scored.marks.scores["lingo-test"] == 6.5
    assert scored.marks.by_hand == {"lingo-test"}
    assert scored.marks.comments == {"lingo": COMMENT}
    assert not replaced.marks.by_hand and not replaced.marks.comments
    score, comment = (concern for concern in told(replaced) if "for other code" in concern)
    assert "lcs-test: score 7" in score
    assert COMMENT_SET_ASIDE in comment


def test_it_opens_unchanged_and_is_held_until_it_is_graded_again(course):
    before = contents(course)
    found = results(course, "caesar")
    assert_as_stored(found)
    assert all("another version" in result.held for result in found)
    stored = outcomes(course, "caesar", "student-03")
    assert len(stored) == 16 and stored["lingo-test"].kinds[0] == "wrong_value"
    assert contents(course) == before


def test_grading_again_gives_the_same_grades_and_asks_about_the_score_for_other_code(regraded):
    found = results(regraded, "caesar")
    assert_as_stored(found)
    assert [result.student for result in found if result.doubts] == ["student-04"]
    for student in ("student-03", "student-05"):
        assert COMMENT in regraded.feedback(student, "caesar").read_text("utf-8")


def test_a_score_that_was_set_aside_returns_with_its_code_in_another_file(course, tmp_path):
    """Only the stored digest of lcs and its helper can tell that this is the same code."""
    earlier = course.submitted("student-04", "caesar").with_suffix(".earlier")
    notebook = nbformat.read(earlier / "replaced" / "caesar.ipynb", 4)
    cell(notebook, "rot").source += "\n# Nog eens nagekeken."
    download = tmp_path / "download"
    download.mkdir()
    name = "caesar_student-04_attempt_2025-10-09-18-00-00_caesar.ipynb"
    nbformat.write(notebook, download / name)
    assert collect(course, "caesar", download).show() == 0
    (result,) = grade(course, "caesar", students=["student-04"])
    assert (result.points, result.held, result.doubts) == (77, "", [])
    assert result.marks.comments == {"lcs": COMMENT_SET_ASIDE}


@pytest.mark.parametrize("assignment", ["caesar", "mendeleev"])
def test_old_masters_release_and_grade(course, assignment):
    release(course, assignment)
    assert grade(course, assignment, students=["student-01"])[0].points == POINTS[assignment]


@pytest.mark.parametrize("assignment", POINTS)
def test_both_old_handouts_earn_everything_under_the_present_master(course, pristine, assignment):
    found = grade_by_present_master(course, pristine, assignment, ["student-01", "student-02"])
    assert [(result.points, result.doubts) for result in found] == [(POINTS[assignment], [])] * 2


def test_the_notebooks_that_init_copied_run_after_the_upgrade_step(regraded, pristine):
    name = "notebooks/klasoverzicht.ipynb"
    shutil.copy(pristine.root / name, regraded.root / name)
    shown = run_copied_notebooks(regraded)
    assert all(shown.values())
    overview = str(shown["klasoverzicht"])
    assert "4 van de 5 studenten" in overview and "Bij 1 van hen" in overview


def test_the_conftest_that_init_copied_fails_a_master_that_misses_a_point(course):
    tiny.edit(course, tiny.replace("rot", "% 26", "% 25"), "caesar")
    done = run(course.root, "pytest", "source/caesar", "source/mendeleev", check=False)
    assert "1 failed, 1 passed" in done.stdout and "FAILED source/caesar" in done.stdout
