"""The instructor loses nothing by a regrade, a corrected test, a crash or a second run."""

import os
import re
import shutil
import sqlite3
import subprocess
import time
from unittest.mock import patch

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

import tiny
from coursepack import grading, results
from coursepack.course import Course
from coursepack.course.errors import CourseError
from coursepack.demo import sample_class
from coursepack.grading import grade, sandbox
from coursepack.master.cells import is_illustration
from coursepack.release import release
from coursepack.results.gradebook import AssignmentGradebook
from programs import command, importing_from, run
from support import POINTS, ROOT, cell, solved, submit, told
from tiny import replace

MORE = "test.call(4).returns(8)\n"


def edit_master(course, change):
    tiny.edit(course, change, "caesar")


def graded_count(course, **options):
    with patch.object(grading.command, "Job", wraps=grading.command.Job) as job:
        grade(course, "som", **options)
    return job.call_count


def mark_by_hand(course):
    with course.gradebook() as book:
        book.find_grade("lcs-test", "caesar", "caesar", "student-01").manual_score = 4.5
        book.find_comment("lcs", "caesar", "caesar", "student-01").manual_comment = "Mooi <b>werk"
        book.db.commit()


def test_manual_scores_and_comments_survive_and_reach_the_page(course):
    submit(course, "student-01", solved(course))
    grade(course, "caesar")
    mark_by_hand(course)
    release(course, "caesar")
    assert grade(course, "caesar", force=True)[0].points == 75.5
    page = course.feedback("student-01", "caesar").read_text()
    assert "75,5 van de 80" in page and "Mooi &lt;b&gt;werk" in page
    with course.gradebook() as book:
        assert book.find_submission("caesar", "student-01").score == 75.5


def test_only_what_changed_is_graded_again(small):
    tiny.edit(small, lambda master: master.cells.insert(0, new_markdown_cell("# Titel")))
    release(small, "som", checked=False)
    for student in ("student-01", "student-02"):
        path = submit(small, student, solved(small, "som"), "som")
    assert [graded_count(small), graded_count(small)] == [2, 0]
    path.touch()
    assert graded_count(small) == 0
    tiny.hand_in(small, "student-02", dubbel="")
    assert [graded_count(small), graded_count(small, force=True)] == [1, 2]
    tiny.edit(small, replace("dubbel-test", "test.score()", MORE + "test.score()"))
    assert "the tests have changed" in told(results.results(small, "som")[0])[0]
    assert graded_count(small) == 2
    assert told(results.results(small, "som")[0]) == []
    tiny.edit(small, lambda master: master.cells[0].update(source="# Een andere titel"))
    assert graded_count(small) == 0
    (small.root / "gradebook.db").unlink()
    assert graded_count(small) == 2


def test_another_version_regrades_but_another_help_text_does_not(small, tmp_path):
    tiny.hand_in(small, "student-01")
    grade(small, "som")
    package = shutil.copytree(ROOT / "teacher/coursepack", tmp_path / "coursepack")

    def status_after(file, old, new):
        text = (package / file).read_text("utf-8")
        assert old in text
        (package / file).write_text(text.replace(old, new), "utf-8")
        return run(small.root, "coursepack", "status", "som", env=importing_from(tmp_path)).stdout

    assert "Next: coursepack export" in status_after("cli.py", "such as Dijkstra", "like Dijkstra")
    assert "another version" in status_after("__init__.py", '__version__ = "', '__version__ = "1')


def test_cells_can_be_added_and_removed_after_the_deadline(course):
    submit(course, "student-01", solved(course))
    grade(course, "caesar")
    mark_by_hand(course)

    def swap(master):
        old = cell(master, "rot-rules")
        old.id = old.metadata.nbgrader.grade_id = "rot-test-plain"
        old.metadata.nbgrader.points = 3
        old.source = "assert rot('b', 1) == 'c'"

    edit_master(course, swap)
    run(course.root, "nbgrader", "generate_assignment", "caesar", "--force")
    result = grade(course, "caesar")[0]
    assert (result.points, result.max_points) == (77.5, 82)

    edit_master(course, lambda master: master.cells.remove(cell(master, "lcs-test")))
    with pytest.raises(CourseError, match="lcs-test is gone .* manual scores"):
        release(course, "caesar", checked=False)
    assert results.results(course, "caesar")[0].points == 77.5


@pytest.mark.parametrize(
    "slip, message",
    [
        (replace("lcs-test", "BEGIN HIDDEN TESTS", "BEGIN HIDDEN TEST"), "don't pair up"),
        (replace("lcs", "### END SOLUTION", ""), "don't pair up"),
        (replace("supplied", "def count(e, L):", "def count(e, L)"), "syntax error on line"),
        (
            lambda master: cell(master, "lcs-test").metadata.clear(),
            "its type is not Autograded tests",
        ),
        (lambda master: master.cells.append(cell(master, "lcs")), "Duplicate"),
    ],
)
@pytest.mark.filterwarnings("ignore:Non-unique cell id")
def test_a_failed_release_leaves_the_previous_one(course, slip, message):
    files = {p: p.read_bytes() for p in (course.root / "release").rglob("*") if p.is_file()}
    edit_master(course, slip)
    with pytest.raises(CourseError, match=re.escape(message)):
        release(course, "caesar", checked=False)
    assert all(path.read_bytes() == content for path, content in files.items())


def test_late_penalties_follow_nbgraders_settings(course):
    with (course.root / "nbgrader_config.py").open("a") as config:
        config.write('c.LateSubmissionPlugin.penalty_method = "zero"\n')
    with course.gradebook() as book:
        book.update_or_create_assignment("caesar", duedate="2026-10-01 12:00:00 UTC")
    for student, day in [("student-01", "09-30"), ("student-02", "10-02")]:
        submit(course, student, solved(course))
        submit(course, student, f"2026-{day} 12:00:00 UTC".encode(), name="timestamp.txt")
    course = Course.open(course.root)
    assert [result.points for result in grade(course, "caesar")] == [80, 0]
    with course.gradebook() as book:
        book.update_or_create_assignment("caesar", duedate="2026-10-08 12:00:00 UTC")
    assert [result.points for result in grade(course, "caesar")] == [80, 80]


def test_a_copy_of_the_master_is_never_handed_out(course):
    secret = course.master("caesar").read_bytes()
    (course.source("caesar") / "caesar.ipynb.bak").write_bytes(secret)
    release(course, "caesar")
    assert not list(course.release("caesar").glob("*.bak"))
    (course.source("caesar") / "caesar.html").write_bytes(secret)
    with pytest.raises(CourseError, match="caesar.html would give students the solutions"):
        release(course, "caesar")


def test_the_model_is_graded_once_and_only_if_someone_fails(small):
    tiny.hand_in(small, "student-01")
    with patch.object(grading.command, "_grade_model", wraps=grading.command._grade_model) as trial:
        grade(small, "som")
        assert trial.call_count == 0
        for student in ("student-02", "student-03"):
            tiny.hand_in(small, student, dubbel=tiny.HALF)
        assert [result.points for result in grade(small, "som", jobs=1)] == [20, 16, 16]
        assert trial.call_count == 1


def test_a_sandbox_that_does_not_start_takes_no_grade_away(small, monkeypatch):
    tiny.hand_in(small, "student-01")
    grade(small, "som")
    monkeypatch.setattr(sandbox.process, "_START", "raise SystemExit")
    with pytest.raises(CourseError, match="the grading process did not start"):
        grade(small, "som", force=True)
    (result,) = results.results(small, "som")
    assert (result.points, result.held) == (20, "")


class Killed(BaseException):
    pass


def test_a_run_that_dies_at_any_write_is_finished_by_the_next(small, monkeypatch):
    tiny.hand_in(small, "student-01")
    grade(small, "som")
    tiny.mark(small, "student-01", score=4.5)
    for survived in range(100):
        tiny.hand_in(small, "student-01", kwadraat=f"# poging {survived}")
        budget = iter(range(survived))

        def mortal(write, budget=budget):
            def attempt(*args, **kwargs):
                if next(budget, None) is None:
                    raise Killed
                return write(*args, **kwargs)

            return attempt

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", mortal(os.replace))
            patch.setattr(AssignmentGradebook, "save", mortal(AssignmentGradebook.save))
            try:
                grade(small, "som")
                break
            except Killed:
                pass
        assert results.results(small, "som")[0].points in (None, 4.5)
        assert grade(small, "som")[0].points == 4.5
        assert "4,5 van de 20" in small.feedback("student-01", "som").read_text()
    assert 5 <= survived < 99


def test_a_killed_run_and_two_runs_at_once(small):
    for number in range(24):
        tiny.hand_in(small, f"student-{number:02}")
    arguments = command("coursepack", "grade", "som")
    with subprocess.Popen(arguments, cwd=small.root) as first:
        while first.poll() is None and len(list(small.root.glob("autograded/*"))) < 6:
            time.sleep(0.01)
        assert first.poll() is None
        first.kill()
    commands = [arguments, command("nbgrader", "autograde", "som", "--force")]
    both = [subprocess.Popen(c, cwd=small.root, stdout=subprocess.DEVNULL) for c in commands]
    assert [process.wait() for process in both] == [0, 0]
    assert [result.points for result in results.results(small, "som")] == [20] * 24
    database = sqlite3.connect(small.root / "gradebook.db")
    assert database.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert database.execute("SELECT count(*) FROM grade").fetchone() == (24 * 2,)


def test_plain_nbgrader_in_a_real_kernel_gives_the_same_grades(course):
    ours = {}
    for assignment in POINTS:
        for number, content in enumerate(sample_class(course, assignment)[:5]):
            notebook = nbformat.reads(content.decode(), 4)
            notebook.cells = [own for own in notebook.cells if not is_illustration(own)]  # slow
            submit(course, f"student-{number}", notebook, assignment)
        ours[assignment] = {result.student: result.points for result in grade(course, assignment)}
        assert len(set(ours[assignment].values())) == 5
    (course.root / "nbgrader_config.py").write_text("")
    (course.root / "gradebook.db").unlink()
    run(course.root, "nbgrader", "generate_assignment", "*", "--force")
    run(course.root, "nbgrader", "autograde", "*", "--force")
    with course.gradebook() as book:
        for assignment, points in ours.items():
            theirs = book.assignment_submissions(assignment)
            assert {own.student.id: own.score for own in theirs} == points
