"""A notebook earns at least what Restart Kernel and Run All gives it, with the hidden tests in."""

import copy
import os
import random
import sys
from dataclasses import dataclass
from unittest.mock import patch

import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook
from nbgrader.utils import is_solution

from coursepack import grading
from coursepack.demo import model_answers
from coursepack.grading import grade
from coursepack.master.assignment import Assignment
from coursepack.master.cells import is_test
from coursepack.results.report import outcome_of
from support import RESET, blank, cell, solved, submit, told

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
    notebook = solved(course)
    cells = notebook.cells = [c for c in notebook.cells if c.metadata.get("nbgrader")]
    answers = {c.id: c.source for c in cells if is_solution(c)}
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


@dataclass
class Untidy:
    """A solved notebook with some changes, and what should come of it."""

    assignment: str
    points: int
    changes: list
    told: str = ""  # a part of what the teacher is told; if empty, they are told nothing
    waits: bool = False  # whether that is a doubt


LETTERS = 'letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"'
FILL = "for n in range(200):\n    open(f'{n}.bin', 'wb').write(bytes(10**6))"
LINGO = "def lingo(s, t):\n    return sum(min(s.count(c), t.count(c)) for c in set(s))"
LAST = "return self.volledig() and"
CASES = {
    "star-import": Untidy(
        "caesar",
        points=80,
        changes=[ahead("make_change", "from itertools import *")],
    ),
    "compared": Untidy(
        "caesar",
        points=80,
        changes=[below("gensort-rules", "def gensort(L): return sorted(L)")],
    ),
    "second-try": Untidy(
        "caesar",
        points=80,
        changes=[below(None, "def lcs(s, t):\n    return s[0]")],
    ),
    "own-rem_one": Untidy(
        "caesar",
        points=80,
        told="restored cell supplied",
        changes=[
            edit("supplied", "def rem_one(e, L):", "def rem_one(e, L, nog=0):"),
            edit("gensort", "rem_one(kleinste, L)", "rem_one(kleinste, L, 1)"),
        ],
    ),
    "module": Untidy(
        "caesar",
        points=80,
        changes=[
            ahead("rot", "import colorsys"),
            below("lingo-rules", "%%writefile hulp.py\nEEN = 1"),
            inside("make_change", "from hulp import EEN"),
        ],
    ),
    "imported-answer": Untidy(
        "caesar",
        points=70,  # the rules can't read it, as its visible check says
        told="missing cells: lingo",
        changes=[
            below("gensort-rules", "%%writefile eigen.py\n" + LINGO),
            without("lingo"),
            below("lingo-asserts", "from eigen import lingo"),
        ],
    ),
    "await": Untidy(
        "caesar",
        points=80,
        changes=[ahead("rot", "import asyncio\nawait asyncio.sleep(0)")],
    ),
    "empty-helper": Untidy(
        "caesar",
        points=80,
        told="an error in lingo",
        changes=[ahead("lingo", "def hulp():\n    # later")],
    ),
    "one-space": Untidy(
        "caesar",
        points=80,
        told="an error in lingo",
        changes=[edit("lingo", "return lingo(s[1:], t)", "return lingo(s[1:], t)\n print(1)")],
    ),
    "cached-below": Untidy(
        "caesar",
        points=80,
        told="lcs: earned more when all code ran before the tests",
        changes=[
            edit("lcs", "def lcs(", "def _l("),
            below(None, "import functools\nlcs = functools.cache(_l)"),
        ],
    ),
    "skipped-in-jupyter": Untidy(
        "caesar",
        points=80,
        told="an error in a cell of their own",
        changes=[below("lcs", "1 / 0\ndef lcs(s, t):\n    return s")],
    ),
    "package-inside": Untidy(
        "caesar",
        points=70,
        told="imports nergens, which is not",
        waits=True,
        changes=[inside("lcs", "import nergens")],
    ),
    "package-elsewhere": Untidy(
        "caesar",
        points=70,
        told="imports nergens, which is not",
        waits=True,
        changes=[below("rot", "import nergens"), inside("lcs", "nergens.x")],
    ),
    "newer-python": Untidy(
        "caesar",
        points=70,
        told=f"itertools.nieuw that Python 3.{sys.version_info.minor} lacks",
        waits=True,
        changes=[inside("lcs", "import itertools; itertools.nieuw")],
    ),
    "newer-syntax": Untidy(
        "caesar",
        points=70,
        told="a syntax error in lcs",
        changes=[inside("lcs", "nieuw ?? 1")],
    ),
    "own-file": Untidy(
        "caesar",
        points=70,
        told="reads woorden.txt",
        changes=[inside("lcs", "open('woorden.txt')")],
    ),
    "older-handout": Untidy(
        "caesar",
        points=70,
        told="an older handout, as it has no cell for lcs",
        waits=True,
        changes=[without("lcs", "lcs-test", "lcs-rules")],
    ),
    "os": Untidy("mendeleev", points=60, changes=[below(None, "from os import *")]),
    "name-reused": Untidy(
        "mendeleev",
        points=60,
        changes=[
            ahead("coordinaat2symbool", LETTERS),
            edit("coordinaat2symbool", 'chr(ord("A") + rij)', "letters[rij]"),
            below(None, "letters = []\nletters.append(1)"),
        ],
    ),
    "scratch-full": Untidy(
        "mendeleev",
        points=60,
        told="an error in",
        changes=[below("symbool2coordinaat", FILL)],
    ),
    "small-class": Untidy(
        "inventaris",
        points=50,
        changes=[below(None, "class Inventaris:\n    def f(s): return 1")],
    ),
    "patched": Untidy(
        "inventaris",
        points=50,
        changes=[below(None, "Inventaris.__str__ = lambda self: 'x'")],
    ),
    "break": Untidy(
        "inventaris",
        points=40,
        told="lost to a syntax error",
        changes=[edit("Inventaris", LAST, f"break; {LAST}")],
    ),
    "class-return": Untidy(
        "inventaris",
        points=40,
        told="an error in",
        changes=[edit("Inventaris", f"    {LAST}", LAST)],
    ),
    "two-spaces": Untidy(
        "inventaris",
        points=45,
        told="an error in Inventaris",
        changes=[edit("Inventaris", "def volledig(self):", "def volledig(self)"), two_spaces],
    ),
    "only-a-comment": Untidy(
        "inventaris",
        points=45,
        told="an error in Inventaris",
        changes=[
            edit("Inventaris", '"""Zeg of elk vakje gevuld is."""\n        return', "# later:")
        ],
    ),
}


@pytest.fixture(scope="module")
def graded(copy_course):
    course = copy_course()
    for student, case in CASES.items():
        notebook = solved(course, case.assignment)
        for change in case.changes:
            change(notebook)
        submit(course, student, notebook, case.assignment)
    script = "\n\n".join(model_answers(course, "caesar").values())
    submit(course, "script", script.encode(), name="caesar.py")
    submit(course, "script", blank(course))
    found = [result for name in course.assignments() for result in grade(course, name)]
    return course, {result.student: result for result in found}


@pytest.mark.parametrize("student", CASES)
def test_an_untidy_hand_in_gets_its_points_and_the_teacher_the_cause(graded, student):
    case = CASES[student]
    result = graded[1][student]
    assert (result.points, bool(result.doubts)) == (case.points, case.waits)
    assert case.told in "; ".join(told(result)) if case.told else told(result) == []


def test_a_hand_in_that_lacks_a_package_is_tried_again(graded):
    with patch.object(grading.command, "Job", wraps=grading.command.Job) as job:
        grade(graded[0], "caesar")
    assert job.call_count == sum(student.startswith("package-") for student in CASES)


def test_a_script_beside_a_blank_notebook_is_graded(graded):
    result = graded[1]["script"]
    assert (result.points, told(result)) == (80, ["graded caesar.py"])


def test_the_student_reads_when_the_second_reading_counted(graded):
    pages = {s: graded[0].feedback(s, "caesar").read_text() for s in ("cached-below", "compared")}
    assert [page.count("eerst al je code") for page in pages.values()] == [1, 0]
