"""What the tests in released/ do with the course that each released version made."""

import tarfile

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from coursepack.course import Course
from coursepack.grading import grade
from support import POINTS, RESET, ROOT, run_in_kernel

NOTEBOOKS = [*(f"nabespreking-{name}" for name in POINTS), "rondleiding", "klasoverzicht"]


def unpack(version, folder):
    with tarfile.open(ROOT / "tests" / "released" / f"course-{version}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return Course.open(folder / "course")


def points(found):
    return {result.student: result.points for result in found}


def grade_by_present_master(course, pristine, assignment, students):
    course.master(assignment).write_bytes(pristine.master(assignment).read_bytes())
    return grade(course, assignment, students=students)


def run_copied_notebooks(course):
    """Gives the outputs of each. They share a kernel, to import nbgrader and matplotlib once."""
    folder = course.root / "notebooks"
    cells = {name: nbformat.read(folder / f"{name}.ipynb", 4).cells for name in NOTEBOOKS}
    session = new_notebook()
    session.cells = [c for own in cells.values() for c in (new_code_cell(RESET), *own)]
    run_in_kernel(session, folder)
    return {name: [o for c in own for o in c.get("outputs", [])] for name, own in cells.items()}
