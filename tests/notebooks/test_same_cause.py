"""The notebook and the feedback page name the same slip in the same work."""

import re
from typing import NamedTuple

import pytest
from nbformat.v4 import new_code_cell

from coursepack.course import dutch
from coursepack.demo import model_answers
from coursepack.grading import grade
from programs import run
from puzzlekit import texts
from puzzlekit.causes import Cause
from student import Student, start_kernel, words
from support import cell, solved, submit


class Slip(NamedTuple):
    answer: str
    right: str
    wrong: str
    check: str
    says: str
    line: str = ""  # the start of the quoted line, if that is not the wrong text


ENCIPHER = "return list_to_str([rot(c, n) for c in s])"
BASE = 'if s == "":\n        {}("")\n    {}(rot(s[0], n) + encipher(s[1:], n))'
ROT = "return chr(begin + (ord(c) - begin + n) % 26)"
PRINT = "Gebruik return in plaats van print"
GRID = '        self.rooster = [["#"] * m for _ in range(n)]'
SLIPS = {
    "caesar": [
        Slip("encipher", ENCIPHER, BASE.format("print", "print"), "", PRINT, 'print("")'),
        Slip("encipher", ENCIPHER, BASE.format("return", "print"), "", PRINT, "print(rot"),
        Slip("encipher", ENCIPHER, BASE.format("print", "return"), "", PRINT, 'print("")'),
        Slip("gensort", "return []", "print([])", "", PRINT),
        Slip("lcs", 'return ""', 'print("")', "", PRINT),
        Slip("lingo", 'return s.replace(c, "", 1)', 'print(s.replace(c, "", 1))', "", PRINT),
        Slip("rot", ROT, 'return "abc"(n)', "", "geen functie is"),
        Slip("rot", ROT, "return c(0)", "", "met vierkante haken: c[…]"),
        Slip("rot", ROT, "return n(0)", "", "haakjes achter n, maar dat is geen functie"),
        Slip("rot", ROT, 'return "n(" + n', "", "types gaan niet samen"),
        Slip("rot", ROT, "return n[0]", "", "vierkante haken achter iets"),
        Slip("rot", ROT, "return c in n", "", "elementen langslopen"),
        Slip("rot", ROT, "return {[c]: n}", "", "kan geen sleutel zijn"),
    ],
    "inventaris": [
        Slip("Inventaris", GRID, GRID.replace("self.", ""), "-str", "Schrijf self.rooster"),
        Slip("Inventaris", "self.n = n", "n = n", "-plaats", "Schrijf self.n"),
        Slip("Inventaris", "def volledig(self)", "def volledig()", "-volledig", "mist self"),
        Slip("Inventaris", "def plaats(self, ", "def plaats(", "-plaats", "plaats mist self"),
        Slip("Inventaris", "def __init__(self, ", "def __init__(", "-str", "__init__ mist self"),
        Slip("Inventaris", 'return "\\n".join("".join(rij) for rij in self.rooster)',
             "print(self.rooster)", "-str", PRINT),
        Slip("Inventaris", "return self.volledig() ", "return self.volledig ",
             "-zelfbeschrijvend", "Zonder haakjes roep je de methode volledig niet aan"),
        Slip("Inventaris", "self.m = m", "self.m = self.volledig = m", "-volledig",
             "self.volledig heet net zo als een methode"),
    ],
    "mendeleev": [
        Slip("verborgen_naam", 'return "".join(', "for plek in volgorde:\n        return str(", "",
             "staat binnen een lus", "return str("),
    ],
}  # fmt: skip


@pytest.fixture(scope="module")
def kernel():
    with start_kernel() as started:
        yield started


def page_of(course, student, assignment="caesar"):
    return words(course.feedback(student, assignment).read_text("utf-8"))


@pytest.mark.parametrize("assignment", SLIPS)
def test_both_name_the_slip_and_quote_its_line(kernel, course, assignment):
    student = Student(kernel, course, assignment)
    slips = dict(enumerate(SLIPS[assignment]))
    for number, slip in slips.items():
        code = student.model[slip.answer].replace(slip.right, slip.wrong, 1)
        submit(course, f"s{number}", solved(course, assignment, **{slip.answer: code}), assignment)
    # A class that lacks an attribute and loses points waits for the teacher's look.
    if waiting := [result.student for result in grade(course, assignment) if result.doubts]:
        run(course.root, "coursepack", "accept", assignment, *waiting)
    for number, slip in slips.items():
        for name in student.model:
            student.solve(name)
        student.solve(slip.answer, slip.right, slip.wrong)
        in_notebook = student.run(f"{slip.answer}-test{slip.check}")
        line = re.escape(slip.line or slip.wrong.strip())
        for shown in (in_notebook, page_of(course, f"s{number}", assignment)):
            assert slip.says in shown and re.search(rf"regel \d+:  {line}", shown), (slip, shown)
        assert "basisgeval" not in in_notebook


@pytest.mark.parametrize(
    "assignment, answer, right, wrong",
    [
        ("caesar", "rot", "def rot(c, n):", "def rot(c, n)"),
        ("inventaris", "Inventaris", "def volledig(self):", "def volledig(self)"),
        ("inventaris", "Inventaris", "def __str__(self):", "def __str__(self)"),
    ],
)
def test_the_page_gives_a_syntax_error_with_its_line(course, assignment, answer, right, wrong):
    code = model_answers(course, assignment)[answer].replace(right, wrong)
    submit(course, "student-01", solved(course, assignment, **{answer: code}), assignment)
    grade(course, assignment)
    checks, _, _ = page_of(course, "student-01", assignment).partition(f"{wrong}\n")
    assert re.search(r"niet lezen, en meldt: expected ':'\.Jouw coderegel \d+:  def ", checks)
    assert "staat niet in je notebook" not in checks


def test_the_page_tells_nobody_to_run_a_cell(course):
    # The grader never gives these.
    live = {Cause.CELL_FAILED, Cause.NO_LONGER_WRITTEN, Cause.CELL_REMOVED}
    for cause, message in (texts.MESSAGES | dutch.AFTER_HANDING_IN).items():
        assert cause in live or not re.search(r"\b[Vv]oer\b|kernel", message), cause

    notebook = solved(course, lcs="def lcs(s, t):\n    raise NotImplementedError")
    cell(notebook, "lcs-asserts").source = "print(1 / 0)"
    cell(notebook, "rot-asserts").source = "print(roteer_alles('a'))"
    submit(course, "student-01", notebook)
    grade(course, "caesar")
    page = page_of(course, "student-01")
    assert not re.search(r"\b[Vv]oer\b", page) and "In lcs staat geen code van jou" in page
    assert "lcs: niet gemaakt" in page and "nog niet" not in page
    assert page.count(dutch.COST_NOTHING) == 2


def test_a_loop_counts_only_if_the_answer_uses_it(course):
    model = model_answers(course, "caesar")
    try_out = "\n{0} = 0\nfor getal in [1, 2]:\n    {0} += 1"
    with_default = model["lingo"].replace("def lingo(s, t)", "def lingo(s, t, totaal=0)")
    shared = "sum(min(map(count, c * 2, [s, t])) for c in {*s})"
    lingo = f'def lingo(s, t):\n    "Telt."\n    return {shared}'
    table = 'def blsort(L):\n    "Sorteert."\n    return [x for x in BITS for y in L if x == y]'
    answers = {
        "sum": {"lingo": lingo + try_out.format("sum")},
        "count": {"blsort": model["blsort"] + try_out.format("count")},
        "passed-on": {"lingo": lingo + try_out.format("count")},
        "default": {"lingo": with_default + try_out.format("totaal")},
        "table": {"blsort": f"BITS = []\nfor bit in (0, 1):\n    BITS.append(bit)\n{table}"},
    }
    for student, own in answers.items():
        submit(course, student, solved(course, **own))
    points = {result.student: result.points for result in grade(course, "caesar")}
    assert points == dict.fromkeys(answers, 80) | {"table": 70}


def test_the_supplied_recursion_is_not_the_students(course):
    code = """from itertools import combinations
def make_change(amount, coins):
    "Probeert alles."
    choices = [c for size in range(len(coins) + 1) for c in combinations(coins, size)]
    return exact_change(amount, coins) and next(list(c) for c in choices if sum(c) == amount)
"""
    notebook = solved(course, make_change=code)
    notebook.cells.append(new_code_cell("make_change(3, [1, 2])"))
    submit(course, "student-01", notebook)
    assert grade(course, "caesar")[0].points == 70
    assert "make_change moet recursief zijn" in page_of(course, "student-01")
