"""What release 1.3.0 (commit 53fe809) stored still works.

The archive is a course that this release made, without the packed handouts in release/ and the
saved outputs in notebooks/. Never make it again. It has a class list, and its submissions came from
Moodle. Those of caesar, in download.zip, were exported into worksheet.csv:

student-01-11  solved all three in the zip's notebook
student-02-12  solved all three in the one-file handout
student-03-13  is late, has a manual score and a comment for lingo, and an error in lcs
student-04-14  got 0 points by a decision
student-05-15  is withheld by a decision
student-06-16  was four minutes late, which a decision forgave
student-07-17  submitted a PDF
"""

import pytest

from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.results import outcomes, results
from frozen import grade_by_present_master, points, run_copied_notebooks, unpack
from graded_class import table
from puzzlekit.render import outcome_html
from support import POINTS, said

STUDENTS = [f"student-0{number}-1{number}" for number in range(1, 8)]
STORED = dict(zip(STUDENTS, [80, 80, 58.5, 0, 80, 80, None], strict=True))


@pytest.fixture
def course(tmp_path):
    return unpack("1.3.0", tmp_path)


def test_it_opens_with_its_names_scores_and_failures(course):
    found = results(course, "caesar")
    assert points(found) == STORED
    assert [result.name for result in found] == [f"Student 0{number}" for number in range(1, 8)]
    assert "another version" in found[0].held and "is a PDF" in found[6].held
    assert found[2].marks.comments == {"lingo": "Bijna: haal het getelde teken uit t."}
    shown = outcome_html(outcomes(course, "caesar", STUDENTS[2])["lcs-test"])
    assert "Deze twee types gaan niet samen." in shown and "regel " in shown


def test_the_week_goes_on_with_the_same_grades_and_the_same_history(course):
    history = course.root / "export/history.csv"
    upload = course.root / "export/caesar-upload.csv"
    before = table(history), table(upload)
    assert ": 7 unchanged." in said(collect(course, "caesar", course.root / "download.zip"))
    assert points(grade(course, "caesar")) == STORED
    export(course, "caesar", course.root / "worksheet.csv")
    assert (table(history), table(upload)) == before


@pytest.mark.parametrize("assignment", POINTS)
def test_both_old_handouts_earn_everything_under_the_present_master(course, pristine, assignment):
    found = grade_by_present_master(course, pristine, assignment, STUDENTS[:2])
    assert [(result.points, result.held) for result in found] == [(POINTS[assignment], "")] * 2


def test_the_notebooks_that_init_copied_run(course):
    grade(course, "caesar")
    shown = run_copied_notebooks(course)
    assert all(shown.values()) and "5 van de 7 studenten" in str(shown["klasoverzicht"])
