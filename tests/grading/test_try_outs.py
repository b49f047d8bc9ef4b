"""A try-out that takes an answer's name, and what a plain test tells the student."""

import re
from unittest.mock import patch

import nbformat
import pytest
from nbformat.v4 import new_code_cell

import tiny
from coursepack.demo import sample_class
from coursepack.grading import grade
from coursepack.grading.judging import Judge
from coursepack.grading.run import Run
from coursepack.release import release
from support import POINTS, cell, solved, submit, told

TRY_OUT = "dubbel = dubbel(2)\nprint(dubbel + 1)"
# Where the try-out stands, and `kwadraat`, which needs the variable or the function.
STUDENTS = {
    "above-its-test": ("dubbel", "def kwadraat(x):\n    return x * x"),
    "below-its-test": ("dubbel-test", "def kwadraat(x):\n    return x * x"),
    "variable-in-use": ("dubbel-test", "def kwadraat(x):\n    return x * x * dubbel // 4"),
    "function-in-use": ("dubbel-test", "def kwadraat(x):\n    return dubbel(x * x) // 2"),
    "table": ("dubbel-test", "TWEE = dubbel(1)\ndef kwadraat(x):\n    return x**TWEE"),
}


def test_a_try_out_costs_nothing_and_shows_only_the_errors_of_jupyter(small):
    for student, (after, kwadraat) in STUDENTS.items():
        notebook = solved(small, "som", kwadraat=kwadraat)
        place = notebook.cells.index(cell(notebook, after)) + 1
        notebook.cells.insert(place, new_code_cell(TRY_OUT))
        submit(small, student, notebook, "som")
    assert {result.points for result in grade(small, "som")} == {20}
    assert [name for name in STUDENTS if 'class="error"' in tiny.page(small, name)] == ["table"]


def with_plain_test(course, source, points):
    added = tiny.labelled("dubbel-test-plain", source, "grade locked", points)
    tiny.edit(course, lambda master: master.cells.append(added))
    release(course, "som", checked=False)


@pytest.mark.parametrize(
    "line", ["assert dubbel(731) == 1462", "if dubbel(731) != 1462: raise AssertionError(1462)"]
)
def test_a_hidden_plain_test_that_fails_is_named_as_one(small, line):
    with_plain_test(small, f"### BEGIN HIDDEN TESTS\n{line}\n### END HIDDEN TESTS", 1)
    tiny.hand_in(small, "student-01", dubbel=tiny.HALF)
    assert grade(small, "som")[0].points == 16
    page = tiny.page(small, "student-01")
    assert "Je code slaagt niet voor een verborgen test." in page
    assert "klopt niet" not in page and "1462" not in page


def test_partial_credit_that_adds_up_but_for_rounding(small):
    with_plain_test(small, "0.1 + 0.2", 0.3)
    tiny.hand_in(small, "student-01")
    (result,) = grade(small, "som")
    assert (result.points, result.held) == (20.3, "")


SQUARE = "def kwadraat(x):\n    return max([x * x, len([])])"
TAKING = {
    "max = 25": "max",
    "len = len('abc')": "len",
    "for max in range(3): pass": "max",
    "def max(a, b):\n    return a": "max",
    "kwadraat = kwadraat(3)": "kwadraat",
    "from operator import add as max": "max",
}


def test_a_try_out_that_takes_a_name_costs_nothing_wherever_it_stands(small):
    names = {}
    for number, (try_out, name) in enumerate(TAKING.items()):
        for place in range(6):
            notebook = solved(small, "som", kwadraat=SQUARE)
            notebook.cells.insert(place, new_code_cell(try_out))
            submit(small, f"s{number}-{place}", notebook, "som")
        names[f"s{number}-4"] = name  # just above the test
    found = {result.student: result for result in grade(small, "som")}
    assert {result.points for result in found.values()} == {20}
    for student, name in names.items():
        assert f"took the name of {name}" in " ".join(told(found[student]))
        assert re.search(f"de naam <code[^>]*>{name}<", tiny.page(small, student))


def test_a_wrong_helper_with_a_built_ins_name_is_no_try_out(small):
    tiny.hand_in(small, "s1", kwadraat=f"def max(L):\n    return L[-1]\n{SQUARE}")
    assert grade(small, "som")[0].points == 10


@pytest.mark.parametrize("try_out", ["max = 25", "count = 3", "from numpy import *"])
def test_a_try_out_in_caesar_costs_nothing(course, try_out):
    notebook = solved(course)
    notebook.cells.insert(notebook.cells.index(cell(notebook, "rot")), new_code_cell(try_out))
    submit(course, "s1", notebook)
    assert grade(course, "caesar")[0].points == 80


def test_an_error_in_a_later_cell_repeats_no_hidden_input(small):
    logging = "gezien = []\ndef dubbel(x):\n    gezien.append(x)\n    return 2 * x"
    notebook = solved(small, "som", dubbel=logging)
    notebook.cells.append(new_code_cell("{}[gezien[-1]]"))
    submit(small, "s1", notebook, "som")
    grade(small, "som")
    assert "KeyError: 905" in (small.autograded("s1", "som") / "som.ipynb").read_text()
    assert "KeyError" in tiny.page(small, "s1") and "905" not in tiny.page(small, "s1")


@pytest.mark.parametrize("assignment", ["caesar", "mendeleev"])
def test_the_handouts_own_examples_cause_no_further_runs(course, assignment):
    wrong = nbformat.reads(sample_class(course, assignment)[3].decode(), 4)
    submit(course, "s1", wrong, assignment)
    with patch.object(Run, "execute", autospec=True, side_effect=Run.execute) as execute:
        (result,) = grade(course, assignment)
    assert result.points < POINTS[assignment]
    assert execute.call_count == 2  # the student's, and the model's


def test_a_further_run_has_only_the_checks_that_may_gain(small):
    tiny.hand_in(small, "s1", dubbel=f"{tiny.HALF}\nx = dubbel(2)\nprint(x)\nassert x == 5\n1 / 0")
    tiny.hand_in(small, "s2", dubbel=tiny.HALF, kwadraat=f"{SQUARE}\nmax = 3")
    for student, checks in {"s1": [], "s2": ["kwadraat-test"]}.items():
        with patch.object(Judge, "verdict", autospec=True, side_effect=Judge.verdict) as verdict:
            assert grade(small, "som", students=[student])[0].points == 16
        both = ["dubbel-test", "kwadraat-test"]  # for the first run, and for the model's
        assert [call.args[1] for call in verdict.call_args_list] == both + checks + both


def test_a_table_that_a_try_out_fills_below_the_test_still_counts(small):
    ways = {"vul()": "def vul():\n    TABEL[0] = 2", "vul(TABEL)": "def vul(t):\n    t[0] = 2"}
    for number, (try_out, helper) in enumerate(ways.items()):
        code = f"TABEL = {{}}\n{helper}\ndef dubbel(x):\n    return TABEL[0] * x"
        notebook = solved(small, "som", dubbel=code)
        notebook.cells.append(new_code_cell(try_out))
        submit(small, f"s{number}", notebook, "som")
    assert [result.points for result in grade(small, "som")] == [20, 20]
