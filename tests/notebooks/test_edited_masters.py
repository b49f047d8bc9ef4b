"""A teacher removes an exercise's tests, or gives a test cell other points."""

import nbformat
import pytest

import tiny
from coursepack.grading import grade
from coursepack.master.cells import is_illustration
from coursepack.master.versions import read
from coursepack.release import release
from programs import run
from support import POINTS, ROOT, blank, cell, run_in_kernel, solved, submit

REMOVABLE = [
    (assignment, test.id)
    for assignment in POINTS
    for test in read(ROOT / "source" / assignment / f"{assignment}.ipynb").cells
    if "-test" in test.id and test.metadata.nbgrader.points
]


@pytest.fixture(scope="module")
def shared_course(copy_course):
    return copy_course()


def remove(course, pristine, assignment, test):
    """Returns the points that went with the test cell and its rules cell."""
    notebook = read(pristine.master(assignment))
    gone = [c for c in notebook.cells if c.id in (test, test.replace("-test", "-rules"))]
    notebook.cells = [c for c in notebook.cells if c not in gone]
    nbformat.write(notebook, course.master(assignment))
    release(course, assignment, checked=False)
    return sum(c.metadata.nbgrader.points for c in gone)


@pytest.mark.parametrize("assignment, test", REMOVABLE)
def test_the_other_exercises_stay_right(shared_course, pristine, assignment, test):
    points = remove(shared_course, pristine, assignment, test)
    submit(shared_course, "student-01", solved(shared_course, assignment), assignment)
    (result,) = grade(shared_course, assignment)
    assert result.points == result.max_points == POINTS[assignment] - points
    rows = {"caesar": 7, "inventaris": 6, "mendeleev": 5}[assignment]
    assert cell(blank(shared_course, assignment), "voortgang").source.count('\n    "') == rows


def test_the_overview_does_not_wait_for_a_removed_exercise(course, pristine):
    remove(course, pristine, "caesar", "rot-test")
    for notebook in (solved(course), read(course.master("caesar"))):
        notebook.cells = [c for c in notebook.cells if not c.id.startswith("figuur")]
        overview = cell(run_in_kernel(notebook, course.source("caesar")), "voortgang")
        assert overview.outputs[0].data["text/plain"] == "Geslaagd: 7 van 7"


def test_validate_follows_the_verdict_whatever_the_cell_is_worth(course, tmp_path):
    handout = solved(course, gensort="def gensort(L):\n    return L")
    edited = read(course.master("caesar"))
    for notebook, verdict in [(edited, "Success"), (handout, "VALIDATION FAILED ON 2 CELL")]:
        notebook.cells = [c for c in notebook.cells if not is_illustration(c)]
        for name, points in [("lcs-test", 4), ("rot-test", 20), ("gensort-test", 0.5)]:
            cell(notebook, name).metadata.nbgrader.points = points
            cell(notebook, name).metadata.nbgrader.pop("checksum", None)
        nbformat.write(notebook, tmp_path / "caesar.ipynb")
        assert verdict in run(course.root, "nbgrader", "validate", tmp_path / "caesar.ipynb").stdout


def test_a_master_reads_as_it_is_on_disk_now(small):
    path = small.master("som")
    cell(read(path), "dubbel-test").metadata.nbgrader.points = 1
    assert cell(read(path), "dubbel-test").metadata.nbgrader.points == 10
    tiny.edit(small, tiny.reweigh("dubbel-test", 12))
    assert cell(read(path), "dubbel-test").metadata.nbgrader.points == 12
