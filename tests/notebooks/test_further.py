"""The section `## Verder` is handed out and checked, and has no part in any grade."""

import zipfile

import pytest
from nbconvert import PythonExporter
from nbformat.v4 import new_code_cell, new_markdown_cell

import tiny
from coursepack.check import check_master
from coursepack.demo import model_answers
from coursepack.grading import grade
from coursepack.master.assignment import Assignment
from coursepack.master.optional_section import graded_part
from coursepack.review import review
from programs import run
from student import Student, start_kernel
from support import POINTS, blank, cell, solved, submit, told

TASKS = {"caesar": "lcs_snel", "inventaris": "plekken", "mendeleev": "maak_puzzel"}
ENDLESS = "while True:\n    pass"


@pytest.fixture(scope="module")
def kernel():
    with start_kernel() as started:
        yield started


def without_metadata(notebook):
    for number, own in enumerate(notebook.cells):
        own.update(metadata={}, id=f"plain-{number}")
    return notebook


def remove_the_section(notebook):
    notebook.cells = graded_part(notebook).cells


@pytest.mark.parametrize("assignment, task", TASKS.items())
def test_nothing_in_it_costs_a_point_or_a_remark(course, assignment, task):
    def with_task(source):
        return solved(course, assignment, **{task: source})

    tried_out = with_task(f"def {task}(*args):\n    return 1 / 0")
    tried_out.cells += [new_code_cell(f"{task}()"), new_code_cell(ENDLESS)]
    moved_up = with_task(f"def {task}():\n    return 1\n{ENDLESS}")
    moved_up.cells.sort(key=lambda own: own.id != task)
    notebooks = {
        "solved": solved(course, assignment),
        "skipped": with_task(cell(blank(course, assignment), task).source),
        "broken": with_task(f"def {task}(:\n    import numpy_plus"),
        "tried-out": tried_out,
        "moved-up": moved_up,
        "older-handout": graded_part(solved(course, assignment)),
    }
    for student, notebook in notebooks.items():
        submit(course, student, notebook, assignment)

    for result in grade(course, assignment):
        assert (result.points, result.max_points) == (POINTS[assignment],) * 2
        assert told(result) == [], result.student
        assert task not in course.feedback(result.student, assignment).read_text("utf-8")
    assert task not in cell(blank(course, assignment), "voortgang").source


def test_it_is_recognised_without_metadata_and_in_a_script(course):
    notebook = solved(course, lcs_snel=f"def lcs_snel(s, t):\n    return 1\n{ENDLESS}")
    script, _ = PythonExporter().from_notebook_node(notebook)
    submit(course, "student-01", script.encode(), name="caesar.py")
    submit(course, "student-02", without_metadata(notebook))
    assert [(result.points, told(result)) for result in grade(course, "caesar")] == [
        (80, ["graded caesar.py"]),
        (80, ["all cell metadata was missing"]),
    ]


def test_an_answer_at_the_very_end_still_counts_with_its_helper(course):
    helper, _, answer = model_answers(course, "caesar")["lingo"].partition("def lingo")
    notebook = solved(course, lingo=cell(blank(course), "lingo").source)
    notebook.cells += [new_code_cell(helper), new_code_cell(f"def lingo{answer}")]
    submit(course, "student-01", notebook)
    (result,) = grade(course, "caesar")
    assert result.points == 80
    assert "took lingo from another cell" in told(result)


def test_the_review_leaves_it_out(course):
    submit(course, "student-01", solved(course))
    review(course, "caesar")
    with zipfile.ZipFile(course.root / "export/caesar-code.zip") as archive:
        code = archive.read("student-01.py").decode()
    assert "def make_change" in code
    assert "lcs_snel" not in code + (course.root / "export/caesar-review.html").read_text("utf-8")


@pytest.mark.parametrize("assignment", TASKS)
def test_adding_it_makes_no_grade_stale(course, assignment):
    with_section = Assignment.load(course, assignment).digest
    tiny.edit(course, remove_the_section, assignment)
    assert Assignment.load(course, assignment).digest == with_section


def test_nbgrader_grades_the_handout_without_the_plug_in(course):
    submit(course, "student-01", solved(course, "mendeleev"), "mendeleev")
    (course.root / "nbgrader_config.py").write_text("")
    run(course.root, "nbgrader", "autograde", "mendeleev")
    with course.gradebook() as book:
        submission = book.find_submission("mendeleev", "student-01")
        assert (submission.score, submission.needs_manual_grade) == (60, False)


def test_check_runs_its_model_solution(course):
    tiny.edit(course, tiny.replace("maak_puzzel", "start=1", "start=0"), "mendeleev")
    (problem,) = check_master(Assignment.load(course, "mendeleev")).problems
    assert problem.startswith("cell maak_puzzel-test") and "the model solution fails" in problem


def test_such_a_heading_above_points_changes_nothing(small):
    tiny.edit(small, lambda master: master.cells.insert(3, new_markdown_cell("## Verder")))
    assert Assignment.load(small, "som").points == {"dubbel-test": 10, "kwadraat-test": 10}


@pytest.mark.parametrize(
    "assignment, right, wrong",
    [
        ("caesar", "[s, t]", "[s + t]"),
        ("caesar", ", key=len", ""),
        ("inventaris", "m + 1", "n + 1"),
        ("mendeleev", "randint(1, 9)", "randint(1, 10)"),
        ("mendeleev", "randint(1, 9)", "randint(0, 9)"),
        ("mendeleev", "randint(1, 9)", "randint(1, 8)"),
        ("mendeleev", "for rij in range(26)", "for rij in range(25)"),
    ],
)
def test_its_check_catches_a_likely_slip(kernel, pristine, assignment, right, wrong):
    student = Student(kernel, pristine, assignment)
    task = TASKS[assignment]
    for name in student.model:
        student.solve(name)
    assert "alle controles geslaagd" in student.run(f"{task}-test")
    slip = student.model[task].replace(right, wrong)
    if wrong == "[s + t]":
        slip = slip.replace("(s, t) in", "s + t in")
    student.type(task, slip)
    assert "verkeerde uitkomst" in student.run(f"{task}-test")
