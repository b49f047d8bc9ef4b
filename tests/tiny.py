"""A small assignment, for tests that are about the course and not about its three notebooks."""

import shutil

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from coursepack.course import Course
from coursepack.release import release
from support import ROOT, cell, solved, submit

ANSWER = """def {name}(x):
    ### BEGIN SOLUTION
    "Rekent."
    return {value}
    ### END SOLUTION"""
TEST = """test = Test("{name}", points=10)
test.call(3).returns({three})
### BEGIN HIDDEN TESTS
@test.hidden("klein", 4, "Kleine getallen.")
def _(rng):
    for x in range(5):
        test.call(x).returns({value})

@test.hidden("groot", 4, "Grote getallen.")
def _(rng):
    for x in (731, 905):
        test.call(x).returns({value})
### END HIDDEN TESTS
test.score()"""
# Right for small numbers only: 6 of the 10 points.
HALF = "def dubbel(x):\n    return x % 100 * 2"


def labelled(name, source, kind, points=None, new=new_code_cell):
    meta = {flag: flag in kind for flag in ("grade", "locked", "solution", "task")}
    meta |= {"grade_id": name, "schema_version": 3} | ({} if points is None else {"points": points})
    return new(source, id=name, metadata={"nbgrader": meta})


def essay(points=5):
    return labelled("uitleg", "Omdat.", "grade solution", points, new_markdown_cell)


def master():
    cells = [labelled("setup", "from puzzlekit import Rules, Test", "locked")]
    for name, value, three in [("dubbel", "2 * x", 6), ("kwadraat", "x * x", 9)]:
        cells.append(labelled(name, ANSWER.format(name=name, value=value), "solution"))
        test = TEST.format(name=name, value=value, three=three)
        cells.append(labelled(f"{name}-test", test, "grade locked", 10))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def make(folder):
    (folder / "source" / "som").mkdir(parents=True)
    shutil.copy(ROOT / "nbgrader_config.py", folder)
    course = Course.open(folder)
    nbformat.write(master(), course.master("som"))
    release(course, "som", checked=False)
    return course


def edit(course, change, assignment="som"):
    notebook = nbformat.read(course.master(assignment), 4)
    change(notebook)
    nbformat.write(notebook, course.master(assignment))


def replace(name, old, new):
    def change(notebook):
        assert old in cell(notebook, name).source
        cell(notebook, name).source = cell(notebook, name).source.replace(old, new)

    return change


def reweigh(name, points):
    return lambda notebook: cell(notebook, name).metadata.nbgrader.update(points=points)


def hand_in(course, student, at=None, **answers):
    """`at` is the time of hand-in, in UTC."""
    submit(course, student, solved(course, "som", **answers), "som")
    if at:
        submit(course, student, f"{at} UTC".encode(), "som", "timestamp.txt")


def mark(course, student, name="dubbel-test", score=None, comment=None):
    """As the Formgrader stores it."""
    with course.gradebook() as book:
        if score is not None:
            grade = book.find_grade(name, "som", "som", student)
            grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            answer = name.removesuffix("-test")
            book.find_comment(answer, "som", "som", student).manual_comment = comment
        book.db.commit()


def configure(course, line):
    with (course.root / "nbgrader_config.py").open("a") as config:
        print(line, file=config)
    return Course.open(course.root)


def page(course, student):
    path = course.feedback(student, "som")
    return " ".join(path.read_text("utf-8").split()) if path.exists() else None
