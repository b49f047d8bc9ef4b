"""The class overview, in a course with all that a teacher may add."""

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from coursepack.course import Course
from coursepack.grading import grade
from platforms import small_course, work
from support import ROOT, run_in_kernel, submit

WRITTEN = {"grade": True, "solution": True, "locked": False, "points": 5, "schema_version": 3}
WRITTEN = {"nbgrader": WRITTEN | {"grade_id": "uitleg"}}
SETTINGS = """[caesar]
together.student-01 = ["student-06"]
decided.student-07.points = 15
decided.student-08.withhold = true
"""


def test_only_grades_that_may_go_out_count(tmp_path):
    root = small_course(tmp_path).root
    nbformat.write(new_notebook(cells=[new_markdown_cell("Kop")]), root / "source/kop.ipynb")
    with (root / "nbgrader_config.py").open("a") as config:
        config.write('c.IncludeHeaderFooter.header = "source/kop.ipynb"\n')
    (root / "course.toml").write_text(SETTINGS)
    course = Course.open(root)
    master = nbformat.read(course.master("caesar"), 4)
    master.cells.append(new_markdown_cell("Model", metadata=WRITTEN))
    nbformat.write(master, course.master("caesar"))
    for number, body in enumerate(["return 0", "return 0", "return 2 * x", "return 0"], start=1):
        notebook = nbformat.reads(work(body)["caesar.ipynb"].decode(), 4)
        notebook.cells.append(new_markdown_cell("Omdat", metadata=WRITTEN))
        submit(course, f"student-{number:02}", notebook)
    for student in ("student-05", "student-07", "student-08"):
        submit(course, student, b"{")
    grade(course, "caesar")
    by_hand = [("01", "uitleg", 5), ("02", "uitleg", 0), ("02", "dubbel-test", 10)]
    with course.gradebook() as book:
        for number, cell, score in [*by_hand, ("03", "uitleg", 5)]:
            mark = book.find_grade(cell, "caesar", "caesar", f"student-{number}")
            mark.manual_score, mark.needs_manual_grade = score, False
        book.db.commit()

    notebook = nbformat.read(ROOT / "notebooks/klasoverzicht.ipynb", 4)
    notebook.cells.append(nbformat.v4.new_code_cell("sorted(cijfers.elements()), geslaagd"))
    (root / "notebooks").mkdir()
    cells = run_in_kernel(notebook, root / "notebooks").cells
    count, _, _, mistakes, numbers = (c.outputs[-1].data for c in cells if c.get("outputs"))
    assert "5 van de 8" in count["text/markdown"]
    assert "**1**: je hebt besloten" in count["text/markdown"]
    assert "**1**: er ontbreekt een" in count["text/markdown"]
    assert "**1**: de inlevering is niet te lezen" in count["text/markdown"]
    assert numbers["text/plain"] == "([4, 4, 7, 10, 10], [50.0, 75.0])"
    assert ">2</td>" in mistakes["text/html"]
    assert "Dat gebeurt bij <code>assert dubbel(2) == 4</code>." in mistakes["text/html"]
    assert "student-0" not in str([count, mistakes])
