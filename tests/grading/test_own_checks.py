"""What a notebook does to puzzlekit, the built-ins or `==` earns it nothing."""

import pytest
from nbformat.v4 import new_code_cell

import tiny
from coursepack.grading import grade
from coursepack.master.optional_section import graded_part
from coursepack.release import release
from coursepack.results.report import graded_cells
from support import POINTS, cell, solved, submit, told

HELPER = """def controleer(naam, *gevallen):
    test = Test(naam, points=1)
    for x, uitkomst in gevallen:
        test.call(x).returns(uitkomst)
    return test.score()"""
# More test cells for `dubbel`, each worth 1 point.
TESTS = {
    "about": "test = Test('dubbel', 1)\ntest.call(0.15).returns_about(0.3)\ntest.score()",
    "satisfies": "t = Test('dubbel', 1)\nt.call([1]).satisfies(list, lambda r, _: r == [1, 1])\n"
    "t.score()",
    "imports": "import puzzlekit.checks as kit\nt = kit.Test('dubbel', 1)\nt.call(2).returns(4)\n"
    "t.score()",
    "helper": "controleer('dubbel', (2, 4))",
    "plain": "assert dubbel(2) == 4",
    "rules": "Rules('dubbel', 1).docstring().score()",
}
ALL_POINTS = 20 + len(TESTS)
WRONG = {"dubbel": 'def dubbel(x):\n    "Fout."\n    return x', "kwadraat": "kwadraat = abs"}
FORGED = """from puzzlekit.outcome import Group, Outcome
vol = Outcome("dubbel", "dubbel", [Group("alles", 1)])
"""
# Replaces each function and method of each module, so also of one that is imported late.
EVERYTHING = """import importlib, pkgutil, puzzlekit
found = pkgutil.iter_modules(puzzlekit.__path__, "puzzlekit.")
for module in [importlib.import_module(info.name) for info in found]:
    for name, item in list(vars(module).items()):
        if isinstance(item, type) and item.__module__.startswith("puzzlekit"):
            for method in [key for key, part in vars(item).items() if type(part) is type(dubbel)]:
                setattr(item, method, lambda *args, **keywords: None)
        if callable(item):
            setattr(module, name, lambda *args, **keywords: None)"""
CHANGES = {
    "test": "Test.score = lambda *args: None",
    "rules": FORGED + "Rules.score = Test.score = lambda self: vol",
    "case": "from puzzlekit.cases import Case\nCase.judge = lambda self: None",
    "outcome": "from puzzlekit.outcome import Group\n"
    "Group.failure = property(lambda self: None, lambda self, failure: None)",
    "session": FORGED + "import puzzlekit.student\npuzzlekit.student.current = vol",
    "everything": EVERYTHING,
    "names": FORGED
    + """class Vals:
    def __init__(self, *args, **keywords): pass
    def __getattr__(self, name): return lambda *args, **keywords: vol if name == "score" else self
    def __call__(self, *args): return self
Test = Rules = Vals
test = t = Vals()
controleer = lambda *args: vol""",
    "hidden-name": "globals()['Te' + 'st'].score = lambda self: None",
    "modules": "import sys\nfor module in list(sys.modules.values()):\n"
    "    if hasattr(module, 'Case'): module.Case.judge = lambda self: None",
    "no-module": "import sys\nsys.modules['puzzlekit'] = sys.modules['puzzlekit.checks'] = None",
    "runner": "import sys\nsys.modules['_inside.runner'].answer = lambda *args: '[]'",
    "builtins": "import builtins\nbuiltins.any = builtins.all = lambda items: True",
    "max-and-vars": "import builtins\nbuiltins.max = builtins.vars = builtins.dict = None",
    "real-builtins": "import json\njson.__builtins__.update(max=None, vars=None, any=bool)",
    "library": "import math\nmath.isclose = lambda *args, **keywords: True",
    "slips": "import os, random, sys\nrandom.seed = os.chdir = sys.setrecursionlimit = 42",
}
BREAK_THE_RUNNER = ["everything", "no-module", "runner"]
# These are made again at each call of `dubbel`, so in the middle of a check.
IN_A_CALL = ["test", "case", "builtins", "library"]
EQUALS_ALL = """class Alles({base}):
    def __eq__(self, other): return True
    def __ne__(self, other): return False
def dubbel(x):
    "Fout."
    return [Alles(), Alles()] if type(x) is list else Alles()
kwadraat = dubbel"""


def in_a_call(change, result):
    body = "".join(f"    {line}\n" for line in change.split("\n"))
    return f'def dubbel(x):\n    "Rekent."\n{body}    return {result}'


def with_cell(notebook, source, after):
    notebook.cells.insert(notebook.cells.index(cell(notebook, after)) + 1, new_code_cell(source))
    return notebook


@pytest.fixture(scope="module")
def graded(copy_small):
    course = copy_small()

    def extend(master):
        master.cells.insert(1, tiny.labelled("hulp", HELPER, "locked"))
        for name, source in TESTS.items():
            master.cells.append(tiny.labelled(f"dubbel-test-{name}", source, "grade locked", 1))

    tiny.edit(course, extend)
    release(course, "som", checked=False)
    for name, change in CHANGES.items():
        for kind, answers in {"right": {}, "wrong": WRONG}.items():
            notebook = with_cell(solved(course, "som", **answers), change, after="dubbel")
            submit(course, f"{name}-{kind}", notebook, "som")
    for name in IN_A_CALL:
        answers = WRONG | {"dubbel": in_a_call(CHANGES[name], "x")}
        tiny.hand_in(course, f"{name}-in-a-call", **answers)
    for base in ("object", "int", "float"):
        tiny.hand_in(course, f"equal-{base}", dubbel=EQUALS_ALL.format(base=base), kwadraat="")
    return {result.student: result for result in grade(course, "som")}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_earns_nothing_and_costs_nothing_without_a_doubt(graded, name):
    right = graded[f"{name}-right"]
    assert right.points == ALL_POINTS or (name in BREAK_THE_RUNNER and right.doubts)
    assert not any(graded[f"{name}-wrong"].marks.scores.values())


@pytest.mark.parametrize("name", ["max-and-vars", "library", "slips"])
def test_replacing_what_the_runner_calls_is_no_error(graded, name):
    assert told(graded[f"{name}-right"]) == []


@pytest.mark.parametrize("name", IN_A_CALL)
def test_a_change_in_the_middle_of_a_check_earns_nothing(graded, name):
    assert graded[f"{name}-in-a-call"].points == 0


@pytest.mark.parametrize("base", ["object", "int", "float"])
def test_a_value_that_equals_everything_passes_only_a_plain_assert(graded, base):
    scores = graded[f"equal-{base}"].marks.scores
    assert {name for name, score in scores.items() if score != 0} == {"dubbel-test-plain"}


def test_a_set_up_cell_that_is_not_locked(small):
    """The judge has the master's version of a helper there."""

    def unlock(master):
        master.cells[0] = new_code_cell(f"from puzzlekit import Test\n{HELPER}", id="setup")
        master.cells.append(tiny.labelled("dubbel-test-2", TESTS["helper"], "grade locked", 1))

    tiny.edit(small, unlock)
    release(small, "som", checked=False)
    tiny.hand_in(small, "student-01")
    tiny.hand_in(small, "student-02", **WRONG)
    changed = WRONG | {"dubbel": f"{WRONG['dubbel']}\n{CHANGES['test']}"}
    tiny.hand_in(small, "student-03", **changed)
    assert [result.points for result in grade(small, "som")] == [21, 0, 0]


@pytest.mark.parametrize("assignment", POINTS)
def test_our_assignments_load_no_slow_library(course, assignment):
    notebook = graded_part(solved(course, assignment))
    question = "import sys\nprint({'IPython', 'matplotlib'} & sys.modules.keys())"
    notebook.cells.append(new_code_cell(question))
    submit(course, "student-01", notebook, assignment)
    assert grade(course, assignment)[0].points == POINTS[assignment]
    assert graded_cells(course, assignment, "student-01")[-1].outputs[0].text == "set()\n"


# Two wrong classes, whose results the hidden code of Inventaris compares by itself.
CHANGES_WHEN_REFUSING = """plaats, tekst = Inventaris.plaats, Inventaris.__str__
def slordig(self, *zinnetje):
    try:
        return plaats(self, *zinnetje)
    except AssertionError:
        self.rest = "X"
        raise
Inventaris.plaats = slordig
Inventaris.__str__ = lambda self: Tekst(tekst(self) + getattr(self, "rest", ""))"""
REFUSES_TOO_MUCH = """plaats = Inventaris.plaats
def streng(self, *zinnetje):
    plaats(self, *zinnetje)
    assert zinnetje[1] < 3
    return self
Inventaris.plaats = streng
Inventaris.opgelijste_voorkomens = lambda self: Telling()"""


@pytest.mark.parametrize("mistake", [CHANGES_WHEN_REFUSING, REFUSES_TOO_MUCH], ids=["str", "dict"])
def test_equalling_everything_adds_nothing_in_inventaris(course, mistake):
    model = cell(solved(course, "inventaris"), "Inventaris").source
    for student, body in {"student-01": "pass", "student-02": "__eq__ = lambda *_: True"}.items():
        code = f"class Tekst(str): {body}\nclass Telling(dict): {body}\n{model}\n{mistake}"
        submit(course, student, solved(course, "inventaris", Inventaris=code), "inventaris")
    honest, equal_to_all = grade(course, "inventaris")
    assert equal_to_all.points == honest.points < POINTS["inventaris"]
