"""What release 1.0.0 (commit e6682ba) stored still works.

The archive is a course that this release made: three Moodle hand-ins of caesar (solved, half
right, cut short), graded, with a score and a comment by hand. Never make it again.
"""

import csv
import inspect
import pkgutil
import tarfile
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import steps
from coursepack.course import Course
from coursepack.grading import grade
from coursepack.release import release
from coursepack.results import outcomes, results
from programs import run
from support import POINTS, RESET, cell, run_in_kernel, solved, submit

STORED = {"student-01-1": 80, "student-02-2": 64.5, "student-03-3": None}
COMMENT = "Bijna: haal het getelde teken uit t."


@pytest.fixture
def course(tmp_path):
    with tarfile.open(Path(__file__).with_name("course-1.0.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return Course.open(tmp_path / "course")


def points(found):
    return {result.student: result.points for result in found}


def test_gradebook_reports_and_outcomes_open_unchanged(course):
    found = results(course, "caesar")
    assert points(found) == STORED
    assert found[1].marks.comments == {"lingo": COMMENT}
    assert "cut short" in found[2].reason
    stored = outcomes(course, "caesar", "student-02-2")
    assert len(stored) == 16 and stored["lingo-test"].kinds[0] == "wrong_value"


def test_grading_again_keeps_the_marks_and_exports(course):
    assert points(grade(course, "caesar", force=True)) == STORED
    assert COMMENT in course.feedback("student-02-2", "caesar").read_text("utf-8")
    run(course.root, "coursepack", "export", "caesar", check=False)
    with (course.root / "export" / "caesar.csv").open(encoding="utf-8-sig") as file:
        rows = {row["platform_id"]: row["points"] for row in csv.DictReader(file)}
    assert rows == {"1": "80", "2": "64.5", "3": ""}


@pytest.mark.parametrize("assignment", POINTS)
def test_old_masters_release_and_grade(course, assignment):
    release(course, assignment)
    assert grade(course, assignment)[0].points == POINTS[assignment]


@pytest.mark.parametrize("assignment", POINTS)
def test_an_old_handout_earns_everything_under_the_present_master(course, pristine, assignment):
    course.master(assignment).write_bytes(pristine.master(assignment).read_bytes())
    result = grade(course, assignment)[0]
    assert (result.points, result.concerns) == (POINTS[assignment], [])


def test_an_old_inventaris_forgives_as_it_did_and_says_so(course):
    release(course, "inventaris")
    model = cell(solved(course, "inventaris"), "Inventaris").source
    upwards = model.replace("(rij + i, kolom)", "(rij - i, kolom)")
    submit(course, "student-04", solved(course, "inventaris", Inventaris=upwards), "inventaris")
    assert grade(course, "inventaris", students=["student-04"])[0].points == 48
    boxes = steps.boxes(course, "student-04")
    assert "voorbeelden (1/1), overgeslagen gevallen: 1" in boxes["een zinnetje neerzetten"]
    assert "volledig: geslaagd met hulp" in boxes["volledig"]
    assert "een fout in ‘een zinnetje neerzetten’" in boxes["volledig"]


def test_an_old_handout_runs_with_the_present_puzzlekit(course, tmp_path):
    notebook = nbformat.read(course.submitted("student-01-1", "caesar") / "caesar.ipynb", 4)
    overview = run_in_kernel(notebook, tmp_path).cells[-2]
    assert "8 van 8" in overview.outputs[-1].data["text/plain"]


def test_the_notebooks_that_init_copied_run(course):
    """In one kernel, since each would import nbgrader and matplotlib again."""
    folder, session = course.root / "notebooks", new_notebook()
    names = [*(f"nabespreking-{a}" for a in POINTS), "rondleiding", "klasoverzicht"]
    cells = {name: nbformat.read(folder / f"{name}.ipynb", 4).cells for name in names}
    session.cells = [c for own in cells.values() for c in (new_code_cell(RESET), *own)]
    run_in_kernel(session, folder)
    shown = {name: [o for c in own for o in c.get("outputs", [])] for name, own in cells.items()}
    assert all(shown.values()) and "2 van de 3 inleveringen" in str(shown["klasoverzicht"])


SIGNATURES = """
course:write_whole path content
demo:model_answers course assignment
demo:hand_in course assignment answers
demo:sample_class course assignment
demo:submit_class course
feedback:write_pages course assignment students
grading:grade course assignment jobs force students progress
init:init folder
lms.collect:collect course assignment path
lms.export:export course assignment into output scale column points
lms.nbgrader_export:Export.export self gradebook
master:solutions path
plugin:plug_in config
puzzle:hide name elements seed
puzzle:write_puzzle course name output seed
release:release course assignment database
results:Result student points max_points reason notes concerns marks
results:graded_cells course assignment student
results:outcome_of cell
results:outcomes course assignment student
results:results course assignment students
"""


@pytest.mark.parametrize("line", SIGNATURES.strip().splitlines())
def test_released_calls_keep_their_place_and_arguments(line):
    path, *released = line.split()
    item = pkgutil.resolve_name(f"coursepack.{path}")
    parameters = list(inspect.signature(item).parameters.values())
    assert [parameter.name for parameter in parameters[: len(released)]] == released
    assert all(added.default is not added.empty for added in parameters[len(released) :])
