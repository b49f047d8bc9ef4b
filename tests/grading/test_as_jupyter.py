"""A notebook earns at least what Restart Kernel and Run All gives it, with the hidden tests in."""

import copy
import os
import random
import sys

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

from coursepack.assignment import Assignment
from coursepack.demo import model_answers
from coursepack.grading import grade
from coursepack.masters.cells import is_test
from coursepack.results import outcome_of
from support import RESET, blank, cell, solved, submit

NOTEBOOKS = int(os.environ.get("RANDOM_NOTEBOOKS", 20))
HARM = [
    'def {name}(*args):\n    """Anders."""\n    return args[0]',
    "def {name}(*args):\n    raise NotImplementedError",
    "{name} = {name}('a', 1)",
    "del {name}",
    "def gensort(L):\n    return sorted(L)",
    "def rem_one(L, e):\n    return L[1:]",
    "len = 3",
    "max, min = min, max",
    "score = 0",
    "LETTER_FREQUENTIES.clear()",
    "from itertools import *",
    "from math import *",
    "from operator import countOf as count",
]
# What may stand above it in its cell. Some of these make Jupyter skip the rest.
ABOVE = ["", "", "", "1 / 0", "assert rot('a', 1) == 'a'", "import nergens", "x = (", "print(1)"]
RESTART = f"""{RESET}
%xmode Minimal
import sys
for name in [name for name in sys.modules if name.startswith("puzzlekit")]:
    del sys.modules[name]"""


def untidy(course, rng):
    notebook, answers = solved(course), model_answers(course, "caesar")
    cells = notebook.cells = [c for c in notebook.cells if c.metadata.get("nbgrader")]
    for _ in range(rng.randint(2, 6)):
        name = rng.choice(list(answers))
        match rng.choice(["harm", "harm", "harm", "again", "move"]):
            case "harm":
                new = new_code_cell(f"{rng.choice(ABOVE)}\n{rng.choice(HARM).format(name=name)}")
            case "again":
                new = new_code_cell(f"{rng.choice(ABOVE)}\n{answers[name]}")
            case "move":
                new = cells.pop(cells.index(cell(notebook, name)))
        cells.insert(rng.randint(2, len(cells)), new)
    return notebook


def test_no_exercise_earns_less_than_in_a_real_kernel(course, tmp_path):
    caesar, rng = Assignment.load(course, "caesar"), random.Random(11)
    tests = {c.id: c.source for c in caesar.master.cells if is_test(c)}
    in_jupyter, everything = {}, []
    for number in range(NOTEBOOKS):
        notebook = untidy(course, rng)
        submit(course, student := f"student-{number:03}", notebook)
        in_jupyter[student] = {c.id: copy.deepcopy(c) for c in notebook.cells}
        for own in in_jupyter[student].values():
            own.source, own.id = tests.get(own.id, own.source), f"{student}-{own.id}"
        everything += [new_code_cell(RESTART), *in_jupyter[student].values()]
    session = new_notebook()
    session.cells = everything
    NotebookClient(session, allow_errors=True, resources={"metadata": {"path": tmp_path}}).execute()

    totals = set()
    for result in grade(course, "caesar"):
        assert not result.held, result
        for exercise in caesar.exercises:
            shown = [outcome_of(in_jupyter[result.student][name]) for name in exercise.points]
            jupyter = sum(outcome.score for outcome in shown if outcome)
            ours = sum(result.marks.scores[name] for name in exercise.points)
            assert ours >= jupyter, (result.student, exercise.name)
            totals.add((ours, jupyter))
    assert {(10, 10), (10, 0), (0, 0)} <= totals


def below(name, source):
    def change(notebook):
        place = notebook.cells.index(cell(notebook, name)) + 1 if name else len(notebook.cells)
        notebook.cells.insert(place, new_code_cell(source))

    return change


def edit(name, old, new):
    def change(notebook):
        assert old in cell(notebook, name).source
        cell(notebook, name).source = cell(notebook, name).source.replace(old, new, 1)

    return change


def ahead(name, source):
    return edit(name, f"def {name}(", f"{source}\ndef {name}(")


def inside(name, source):
    """As the function's first statement, after its docstring."""

    def change(notebook):
        head, _, rest = cell(notebook, name).source.rpartition('"""\n')
        cell(notebook, name).source = f'{head}"""\n    {source}\n{rest}'

    return change


def without(*names):
    return lambda notebook: [notebook.cells.remove(cell(notebook, name)) for name in names]


def two_spaces(notebook):
    own = cell(notebook, "Inventaris")
    own.source = own.source.replace("    ", "  ")


LETTERS = 'letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"'
FILL = "for n in range(200):\n    open(f'{n}.bin', 'wb').write(bytes(10**6))"
LINGO = "def lingo(s, t):\n    return sum(min(s.count(c), t.count(c)) for c in set(s))"
LAST = "return self.volledig() and"
# For each hand-in: its assignment, its points, a part of what the teacher is told, its changes.
CASES = {
    "star-import": ("caesar", 80, None, ahead("make_change", "from itertools import *")),
    "compared": ("caesar", 80, None, below("gensort-rules", "def gensort(L): return sorted(L)")),
    "second-try": ("caesar", 80, None, below(None, "def lcs(s, t):\n    return s[0]")),
    "own-rem_one": (
        *("caesar", 80, "restored cell supplied"),
        edit("supplied", "def rem_one(e, L):", "def rem_one(e, L, nog=0):"),
        edit("gensort", "rem_one(kleinste, L)", "rem_one(kleinste, L, 1)"),
    ),
    "module": (
        *("caesar", 80, None),
        ahead("rot", "import colorsys"),
        below("lingo-rules", "%%writefile hulp.py\nEEN = 1"),
        inside("make_change", "from hulp import EEN"),
    ),
    "imported-answer": (
        *("caesar", 79, "cell lingo was missing"),
        below("gensort-rules", "%%writefile eigen.py\n" + LINGO),
        without("lingo"),
        below("lingo-asserts", "from eigen import lingo"),
    ),
    "await": ("caesar", 80, None, ahead("rot", "import asyncio\nawait asyncio.sleep(0)")),
    "empty-helper": ("caesar", 80, "an error in lingo", ahead("lingo", "def hulp():\n    # later")),
    "one-space": (
        *("caesar", 80, "an error in lingo"),
        edit("lingo", "return lingo(s[1:], t)", "return lingo(s[1:], t)\n print(1)"),
    ),
    "cached-below": (
        *("caesar", 80, "lcs: counted with all code first"),
        edit("lcs", "def lcs(", "def _l("),
        below(None, "import functools\nlcs = functools.cache(_l)"),
    ),
    "skipped-in-jupyter": (
        *("caesar", 80, "an error in a cell of their own"),
        below("lcs", "1 / 0\ndef lcs(s, t):\n    return s"),
    ),
    "package-inside": (
        "caesar",
        70,
        "imports nergens, which is not",
        inside("lcs", "import nergens"),
    ),
    "package-elsewhere": (
        *("caesar", 70, "imports nergens, which is not"),
        below("rot", "import nergens"),
        inside("lcs", "nergens.x"),
    ),
    "newer-python": (
        *("caesar", 70, f"itertools.nieuw that Python 3.{sys.version_info.minor} lacks"),
        inside("lcs", "import itertools; itertools.nieuw"),
    ),
    "newer-syntax": (
        *("caesar", 70, "was written in 3.99"),
        inside("lcs", "nieuw ?? 1"),
        lambda notebook: notebook.metadata.language_info.update(version="3.99.1"),
    ),
    "own-file": ("caesar", 70, "reads woorden.txt", inside("lcs", "open('woorden.txt')")),
    "older-handout": (
        *("caesar", 70, "an older handout, since it has no cell for lcs"),
        without("lcs", "lcs-test", "lcs-rules"),
    ),
    "os": ("mendeleev", 60, None, below(None, "from os import *")),
    "name-reused": (
        *("mendeleev", 60, None),
        ahead("coordinaat2symbool", LETTERS),
        edit("coordinaat2symbool", 'chr(ord("A") + rij)', "letters[rij]"),
        below(None, "letters = []\nletters.append(1)"),
    ),
    "scratch-full": ("mendeleev", 60, "an error in", below("symbool2coordinaat", FILL)),
    "small-class": (
        "inventaris",
        50,
        None,
        below(None, "class Inventaris:\n    def f(s): return 1"),
    ),
    "patched": ("inventaris", 50, None, below(None, "Inventaris.__str__ = lambda self: 'x'")),
    "break": (
        "inventaris",
        40,
        "lost to a syntax error",
        edit("Inventaris", LAST, f"break; {LAST}"),
    ),
    "class-return": ("inventaris", 40, "an error in", edit("Inventaris", f"    {LAST}", LAST)),
    "two-spaces": (
        *("inventaris", 45, "an error in Inventaris"),
        edit("Inventaris", "def volledig(self):", "def volledig(self)"),
        two_spaces,
    ),
    "only-a-comment": (
        *("inventaris", 45, "an error in Inventaris"),
        edit("Inventaris", '"""Zeg of elk vakje gevuld is."""\n        return', "# later:"),
    ),
}


@pytest.fixture(scope="module")
def graded(copy_course):
    course = copy_course()
    for student, (assignment, _, _, *changes) in CASES.items():
        notebook = solved(course, assignment)
        for change in changes:
            change(notebook)
        submit(course, student, notebook, assignment)
    script = "\n\n".join(model_answers(course, "caesar").values())
    submit(course, "script", script.encode(), name="caesar.py")
    submit(course, "script", blank(course))
    found = [result for name in course.assignments() for result in grade(course, name)]
    return course, {result.student: result for result in found}


@pytest.mark.parametrize("student", CASES)
def test_an_untidy_hand_in_gets_its_points_and_the_teacher_the_cause(graded, student):
    _, points, told, *_ = CASES[student]
    result = graded[1][student]
    assert (result.points, result.held) == (points, "")
    assert told in "; ".join(result.remarks) if told else result.remarks == []


def test_a_hand_in_that_lacks_a_package_is_tried_again(graded):
    totals = []
    grade(graded[0], "caesar", progress=lambda done, total: totals.append(total))
    assert totals[0] == sum(student.startswith("package-") for student in CASES)


def test_a_script_beside_a_blank_notebook_is_graded(graded):
    result = graded[1]["script"]
    assert (result.points, result.remarks) == (80, ["graded caesar.py"])


def test_the_student_reads_when_the_second_reading_counted(graded):
    pages = {s: graded[0].feedback(s, "caesar").read_text() for s in ("cached-below", "compared")}
    assert [page.count("eerst al je code") for page in pages.values()] == [1, 0]
