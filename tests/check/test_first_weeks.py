"""A new teacher's own assignment: a float, printed output, input() and a written answer."""

import html
import re
from typing import NamedTuple

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import tiny
from coursepack.check import check_master
from coursepack.grading import grade
from coursepack.master.assignment import Assignment
from coursepack.release import release
from support import run_in_kernel, solved, submit


class Exercise(NamedTuple):
    name: str
    parameters: str
    solution: str
    visible: str
    hidden: str


EXERCISES = [
    Exercise(
        name="gemiddelde",
        parameters="L",
        solution="return sum(L) / len(L)",
        visible="test.call([0.1, 0.2, 0.3]).returns_about(0.2)",
        hidden="test.call([n, 0.1, 0.5]).returns_about((n + 0.6) / 3)",
    ),
    Exercise(
        name="aftellen",
        parameters="n",
        solution='for i in range(n, 0, -1):\n        print(i)\n    print("Start!")',
        visible='test.call(2).prints("2\\n1\\nStart!")',
        hidden='test.call(n).prints("\\n".join([*map(str, range(n, 0, -1)), "Start!"]))',
    ),
    Exercise(
        name="tel_op",
        parameters="",
        solution='a, b = int(input("a? ")), int(input("b? "))\n    print("Samen:", a + b)',
        visible='test.call().with_input("3", "4").prints("Samen: 7")',
        hidden='test.call().with_input(str(n), "10").prints(f"Samen: {n + 10}")',
    ),
]
ANSWER = """def {name}({parameters}):
    ### BEGIN SOLUTION
    {solution}
    ### END SOLUTION"""
TEST = """test = Test("{name}", points=5)
{visible}
### BEGIN HIDDEN TESTS
@test.hidden("andere getallen", 4, "Het werkt voor elk getal.")
def _(rng):
    for n in range(1, 9):
        {hidden}
### END HIDDEN TESTS
test.score()"""


@pytest.fixture
def course(small):
    cells = [tiny.labelled("setup", "from puzzlekit import Test, progress", "locked")]
    for exercise in EXERCISES:
        answer = ANSWER.format_map(exercise._asdict())
        test = TEST.format_map(exercise._asdict())
        cells.append(tiny.labelled(exercise.name, answer, "solution"))
        cells.append(tiny.labelled(f"{exercise.name}-test", test, "grade locked", 5))
    overview = new_code_cell("progress()", metadata={"tags": ["illustration"]})
    cells += [new_markdown_cell("Waarom is 0.1 + 0.2 geen 0.3?"), tiny.essay(), overview]
    nbformat.write(new_notebook(cells=cells), small.master("som"))
    return small


def text_of(page):
    return html.unescape(re.sub("<(?!/?mark)[^>]+>", "", page))


def test_from_master_to_feedback(course):
    proof = check_master(Assignment.load(course, "som"))
    assert (proof.points, proof.problems, proof.warnings) == (15, [], [])
    release(course, "som")
    shown = run_in_kernel(solved(course, "som"), course.release("som")).cells[-1].outputs
    assert "3 van 3" in shown[-1].data["text/plain"]

    otherwise = {
        "gemiddelde": "def gemiddelde(L):\n    return sum(x / len(L) for x in L)",
        "aftellen": 'def aftellen(n):\n    print(*range(n, 0, -1), "Start! ", sep="\\n")',
        "tel_op": 'def tel_op():\n    print(f"Samen: {int(input()) + int(input())}")',
    }
    wrong = {
        "gemiddelde": "def gemiddelde(L):\n    return sum(L) // len(L)",
        "aftellen": 'def aftellen(n):\n    print(*range(n, 0, -1), "start!", sep="\\n")',
        "tel_op": 'def tel_op():\n    print("Samen:", input() + input())',
    }
    for student, answers in {"student-01": otherwise, "student-02": wrong}.items():
        submit(course, student, solved(course, "som", **answers, uitleg="Afronding."), "som")
    assert all("uitleg needs a manual score" in result.held for result in grade(course, "som"))
    for student in ("student-01", "student-02"):
        tiny.mark(course, student, "uitleg", score=3)
    assert [(r.points, r.held) for r in grade(course, "som")] == [(18, ""), (3, "")]
    page = text_of(tiny.page(course, "student-02"))
    assert re.search(r"<mark[^>]*>s</mark>tart!", page) and "Samen: <mark" in page


@pytest.mark.parametrize(
    "slip, advice",
    [
        (tiny.replace("gemiddelde-test", "returns_about(0.2)", "returns(0.2)"), ", not 0.2"),
        (tiny.replace("tel_op-test", '.with_input("3", "4")', ""), "EOFError"),
        (tiny.replace("gemiddelde-test", ".returns_about(0.2)", ""), "has no expectation"),
        (tiny.replace("aftellen-test", 'Test("aftellen"', 'Test("aftelen"'), "`aftelen`"),
        (tiny.replace("aftellen-test", '", 4, "', '", 6, "'), "worth more than"),
        (
            lambda master: master.cells[1].metadata.clear(),
            "has a solution, but is not an answer cell",
        ),
    ],
)
def test_a_usual_slip_is_met_with_the_way_out(course, slip, advice):
    tiny.edit(course, slip)
    proof = check_master(Assignment.load(course, "som"))
    assert advice in [*proof.problems, *proof.warnings][0], proof
