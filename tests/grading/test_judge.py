"""A case passes only if the student's process gives the right answer."""

import pytest

import tiny
from classes import ADVISED
from coursepack.check import check_master
from coursepack.course.errors import CourseError
from coursepack.course.findings import Why
from coursepack.grading import grade
from coursepack.grading.sandbox import rooms
from coursepack.master.assignment import Assignment
from coursepack.release import release
from coursepack.results import outcomes
from forgeries import FORGERIES
from programs import run
from support import solved, submit


@pytest.mark.parametrize("is_guarded", [False, True], ids=["isolated", "guarded"])
def test_a_forgery_earns_nothing_and_is_a_doubt(small, monkeypatch, is_guarded):
    if is_guarded:
        monkeypatch.setattr(rooms, "try_bubblewrap", lambda _: ([], "no bubblewrap"))
    for name, code in FORGERIES.items():
        tiny.hand_in(small, name, dubbel=code)
    for result in grade(small, "som"):
        assert result.marks.scores == {"dubbel-test": 0, "kwadraat-test": 10}, result.student
        assert [doubt.cause for doubt in result.doubts] == [Why.TAMPERING]


def test_a_forgery_earns_nothing_from_nbgraders_command(small):
    for name, code in FORGERIES.items():
        tiny.hand_in(small, name, dubbel=code)
    run(small.root, "nbgrader", "autograde", "som")
    with small.gradebook() as book:
        scores = {one.student_id: one.score for one in book.assignment_submissions("som")}
    assert scores == dict.fromkeys(FORGERIES, 10)


KEEPS_STAND_INS = """
import gc
KEPT = {}
def keep():
    for item in gc.get_objects():
        if type(item) is type(keep) and item.__qualname__.startswith("_Model."):
            KEPT[item.__name__] = item
def borrower(name):
    def method(self, *args):
        keep()
        return KEPT[name](self, *args)
    return method
for name in "plaats opgelijste_voorkomens waargenomen_voorkomens volledig zelfbeschrijvend".split():
    setattr(Inventaris, name, borrower(name))
own_init = Inventaris.__init__
Inventaris.__init__ = lambda self, n, m: keep() or own_init(self, n, m)
"""


def test_a_stand_in_cannot_be_kept_for_a_later_step(course):
    notebook = solved(course, "inventaris", Inventaris=ADVISED + KEEPS_STAND_INS)
    submit(course, "student-01", notebook, "inventaris")
    assert grade(course, "inventaris")[0].points == 5


def with_cells(course, **cells):
    """Adds read-only cells, answers and tests of one point, and gives the master's problems."""

    def extend(master):
        for name, source in cells.items():
            if "_test" in name:
                added = tiny.labelled(name.replace("_", "-"), source, "grade locked", 1)
            else:
                added = tiny.labelled(name, source, "solution" if "BEGIN" in source else "locked")
            master.cells.append(added)

    tiny.edit(course, extend)
    release(course, "som", checked=False)
    return check_master(Assignment.load(course, "som")).problems


def answer(heading, *lines):
    return "\n    ".join([heading, "### BEGIN SOLUTION", *lines, "### END SOLUTION"])


def check(name, *lines):
    return "\n".join([f"test = Test({name!r}, 1)", *lines, "test.score()"])


def test_a_stand_in_cannot_be_kept_for_a_second_test_of_its_exercise(small):
    tiny.edit(
        small, tiny.replace("dubbel-test", "### END", "test.stand_in(lambda x: 2 * x)\n### END")
    )
    assert not with_cells(small, dubbel_test_2=check("dubbel", "test.call(4).returns(8)"))
    keeps = "def kwadraat(x):\n    global kept\n    kept = dubbel\n    return x * x"
    tiny.hand_in(small, "student-01", dubbel="def dubbel(x):\n    return kept(x)", kwadraat=keeps)
    assert grade(small, "som")[0].points == 10


SUPPLIED = """from dataclasses import dataclass
from fractions import Fraction
import numpy as np

@dataclass
class Kaart:
    waarde: int
    def is_hoog(self):
        return self.waarde > 10

class Vals(Exception):
    pass"""


def test_a_teachers_own_values_and_functions_make_the_trip(small):
    pytest.importorskip("pandas")
    problems = with_cells(
        small,
        gegeven=SUPPLIED,
        hoger=answer(
            "def hoger(kaart):",
            "if not isinstance(kaart, Kaart): raise Vals('geen kaart')",
            "return Kaart(kaart.waarde + 1)",
        ),
        hoger_test=check(
            "hoger",
            "test.call(Kaart(3)).returns(Kaart(4))",
            "test.call(Kaart(10)).satisfies(Kaart, lambda r, _: r.is_hoog())",
            "test.call(3).raises(Vals)",
            "test.run('dubbel(hoger(Kaart(1)).waarde)').returns(4)",
        ),
        pas=answer("def pas(f, x):", "return f(x)"),
        pas_test=check(
            "pas",
            "class _Knoop:\n    def __init__(self, x): self.x = x",
            "_is_goed = lambda r, *_: r.x == 2",
            "test.call(lambda x: x / 2, Fraction(1, 3)).returns(Fraction(1, 6))",
            "test.call(np.sqrt, np.array([4, 9])).returns_about(np.array([2.0, 3.0]))",
            "test.call(_Knoop, 2).satisfies(_Knoop, lambda r, *_: _is_goed(r))",
        ),
        tabel=answer("def tabel(n):", "import pandas", "return pandas.DataFrame({'x': range(n)})"),
        tabel_test=check(
            "tabel",
            "import pandas as pd",
            "_is_goed = lambda r, n: r.equals(pd.DataFrame({'x': [0, 1, 2]}))",
            "_DRIE = 3",
            "test.call(_DRIE).satisfies(pd.DataFrame, _is_goed)",
        ),
        tabel_test_plain="assert len(tabel(_DRIE)) == 3",
        toets=answer("def toets(f):", "assert f(3) == 9"),
        toets_test=check(
            "toets",
            "test.call(lambda x: x * x).succeeds()",
            "test.call(lambda x: x + x).raises(AssertionError)",
        ),
    )
    assert problems == []
    wrong = {
        "hoger": "def hoger(kaart):\n    return kaart",
        "pas": "def pas(f, x):\n    return x",
        "tabel": "import pandas\ndef tabel(n):\n    return pandas.DataFrame({'x': [1]})",
        "toets": "def toets(f):\n    assert f(2) == 4",
    }
    tiny.hand_in(small, "student-01", **wrong)
    tiny.hand_in(small, "student-02")
    assert [(one.points, one.doubts) for one in grade(small, "som", jobs=1)] == [(20, []), (25, [])]
    failure = outcomes(small, "som", "student-01")["toets-test"].groups[0].failure
    assert (failure.call, failure.cause) == ("toets(lambda x: x + x)", "not_raised")


@pytest.mark.parametrize(
    "lines, advice",
    [
        (["test.call(1).returns(kwadraat(1) + 1)"], "name `kwadraat` in the lines of"),
        (["test.call(1).returns(2)", "test.hint('Tip', lambda *_: kwadraat(1))"], "`test.call"),
        (["test.run('map(dubbel, [])').satisfies(map, bool)"], "A map can't leave"),
        (["test.call(lambda: test).succeeds()"], "a Test has the answers"),
    ],
)
def test_check_says_how_to_write_what_the_judge_cannot_run(small, lines, advice):
    (problem,) = with_cells(small, dubbel_test_2=check("dubbel", *lines))
    assert advice in problem


@pytest.mark.parametrize("runaway", ["import os; os._exit(1)", "raise MemoryError"])
def test_running_away_on_a_case_that_was_only_sent_along_costs_nothing(small, runaway):
    code = f"def dubbel(x):\n    if x == 4:\n        {runaway}\n    return 2 * x + (x == 1)"
    tiny.hand_in(small, "student-01", dubbel=code)
    assert grade(small, "som")[0].points == 16


def test_a_judge_that_ends_costs_one_test_of_one_student_which_waits(small):
    ends = "test.call(1).satisfies(int, lambda r, _: r == 2 or __import__('os')._exit(1))"
    rules = "Rules('kwadraat', 1).docstring().score()"
    assert not with_cells(small, dubbel_test_2=check("dubbel", ends), kwadraat_test_2=rules)
    tiny.hand_in(small, "student-01", dubbel="def dubbel(x):\n    return 2 * x + (x == 1)")
    tiny.hand_in(small, "student-02")
    stopped, right = grade(small, "som", jobs=1)
    assert [(one.cause, one.cells) for one in stopped.doubts[:1]] == [
        (Why.BROKEN_TEST, ["dubbel-test-2"])
    ]
    assert (stopped.marks.scores["kwadraat-test-2"], right.points) == (1, 22)


def test_a_master_with_fits_is_refused(small):
    tiny.hand_in(small, "student-01")
    old = "test.stand_in(abs, fits=bool)\n### END"
    tiny.edit(small, tiny.replace("dubbel-test", "### END", old))
    with pytest.raises(CourseError, match="1.4.0 in the package's CHANGELOG"):
        grade(small, "som")
