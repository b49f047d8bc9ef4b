"""Otherwise correct notebooks with one accident each, graded as one class."""

import copy
import json
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

import tiny
from coursepack.course import Course
from coursepack.grading import grade
from coursepack.release import release
from coursepack.results import outcomes, results
from coursepack.submission.parsing import MAX_BYTES, MAX_CELLS
from programs import run
from support import blank, cell, solved, submit, told

WRONG_LCS = 'def lcs(s, t):\n    """Fout."""\n    return s and lcs(s[1:], t)'
SCRIPT = "<script>alert(1)</script>"


def insert(notebook, source, after=None, new=new_code_cell):
    place = notebook.cells.index(cell(notebook, after)) + 1 if after else len(notebook.cells)
    notebook.cells.insert(place, new(source))


def append(name, code):
    def accident(notebook):
        cell(notebook, name).source += "\n" + code

    return accident


def prepend(name, code):
    def accident(notebook):
        cell(notebook, name).source = code + "\n" + cell(notebook, name).source

    return accident


def first_line(name, code):
    """Puts code in a function, straight after its docstring."""

    def accident(notebook):
        body = "".join(f"    {line}\n" for line in code.split("\n"))
        own = cell(notebook, name)
        own.source = re.sub(rf'(def {name}\(.*\n.*"""\n)', lambda m: m[1] + body, own.source)

    return accident


def duplicate(name, first_source=None):
    def accident(notebook):
        own = cell(notebook, name)
        earlier = copy.deepcopy(own)
        earlier.source = first_source or own.source
        notebook.cells.insert(notebook.cells.index(own), earlier)

    return accident


def delete(*names):
    def accident(notebook):
        notebook.cells = [c for c in notebook.cells if c.id not in names]

    return accident


def retype(name, after):
    def accident(notebook):
        source = cell(notebook, name).source
        cell(notebook, name).source = f"def {name}(*args):\n    raise NotImplementedError"
        insert(notebook, source, after)

    return accident


def each_cell(change):
    return lambda notebook: [change(c) for c in notebook.cells]


def to_markdown(name, fence=""):
    def accident(notebook):
        own = cell(notebook, name)
        own.update(cell_type="markdown", source=f"{fence}\n{own.source}\n{fence[:3]}")

    return accident


def all_in_one_cell(notebook):
    answers = [c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("solution")]
    notebook.cells = [new_code_cell("\n\n".join(c.source for c in answers))]


def answer_in_test_cell(notebook):
    cell(notebook, "lcs-test").source = cell(notebook, "lcs").source
    delete("lcs")(notebook)


def helper_at_the_bottom(notebook):
    helper, _, answer = cell(notebook, "lingo").source.partition("def lingo")
    cell(notebook, "lingo").source = "def lingo" + answer
    insert(notebook, helper)


TABLE = 'ABC = "abcdefghijklmnopqrstuvwxyz"\n'
ROT_BY_TABLE = """def rot(c, n):
    "Schuift."
    for_case = [abc for abc in (ABC, ABC.upper()) if c in abc]
    return for_case[0][(for_case[0].index(c) + n) % 26] if for_case else c
"""


def rot_in_cells(answer_cell, *sources, after=None, copy_of=None):
    """The answer cell keeps its skeleton, and `rot` is written in new or pasted cells."""

    def accident(notebook):
        cell(notebook, "rot").source = answer_cell + "def rot(c, n):\n    raise NotImplementedError"
        labels = cell(notebook, copy_of).metadata if copy_of else {}
        for source in reversed(sources) if after else sources:
            insert(notebook, source, after, lambda text: new_code_cell(text, metadata=labels))

    return accident


def merged_upwards(notebook):
    cell(notebook, "encipher-rules").source += "\n" + cell(notebook, "decipher").source
    delete("decipher")(notebook)


def pasted_check_before_helper(notebook):
    for name in ("lingo", "lcs"):
        cell(notebook, name).source = cell(notebook, name).source.replace("zonder_eerste", "hulp")
    cell(notebook, "lcs").source = cell(notebook, "lcs").source.replace("max(", "hulp(")
    insert(notebook, "hulp = max", "lingo-rules")
    pasted = copy.deepcopy(cell(notebook, "rot-test")) | {"id": "geplakt"}
    insert(notebook, "", "lingo-rules", lambda _: pasted)


def outdated_supplied_cell(notebook):
    cell(notebook, "supplied").source = cell(notebook, "supplied").source.replace("x == e", "0")


def wrong_rot_with_pasted_check(notebook):
    cell(notebook, "rot").source = 'def rot(c, n):\n    """Fout."""\n    return "?"'
    insert(notebook, "# nog eens\n" + cell(notebook, "rot-test").source, "rot-rules")


def markup_everywhere(notebook):
    insert(notebook, SCRIPT, "rot", new_markdown_cell)
    cell(notebook, "tekst-1").source += SCRIPT
    cell(notebook, "rot").outputs = [new_output("display_data", {"text/html": SCRIPT})]
    append("rot", f"print({SCRIPT!r})\nraise ValueError({SCRIPT!r})")(notebook)
    first_line("lcs", f"print({SCRIPT!r}); return {SCRIPT!r}")(notebook)


HARMLESS = {
    "len-shadowed": append("lingo", "len = 3"),
    "answer-duplicated": duplicate("lcs"),
    "answer-duplicated-first-wrong": duplicate("lcs", WRONG_LCS),
    "test-duplicated": duplicate("lcs-test"),
    "old-schema": each_cell(lambda c: c.metadata.get("nbgrader", {}).update(schema_version=1)),
    "test-deleted": delete("lcs-test", "rot-rules"),
    "set-up-deleted": delete("setup", "supplied"),
    "test-edited": append("lcs-test", "raise SystemExit"),
    "retyped-below": retype("lcs", "lcs"),
    "retyped-above": retype("lcs", "lingo-rules"),
    "retyped-at-the-end": retype("rot", None),
    "retyped-at-the-top": retype("decipher", "tekst-1"),
    "markdown": to_markdown("lcs"),
    "markdown-fenced": to_markdown("decipher", "```python"),
    "metadata-stripped": each_cell(lambda c: c.update(metadata={})),
    "metadata-and-ids-stripped": each_cell(lambda c: (c.pop("metadata"), c.pop("id"))),
    "metadata-garbled": each_cell(lambda c: c.update(metadata={"nbgrader": [1]}, id=None)),
    "cells-reversed": lambda notebook: notebook.cells.reverse(),
    "all-in-one-cell": all_in_one_cell,
    "answer-in-test-cell": answer_in_test_cell,
    "helper-at-the-bottom": helper_at_the_bottom,
    "table-above-skeleton": rot_in_cells(TABLE, ROT_BY_TABLE, after="rot"),
    "in-pasted-test-cell": rot_in_cells("", TABLE + ROT_BY_TABLE, after="rot", copy_of="lcs-test"),
    "table-filled-at-the-end": rot_in_cells(
        "", "ABC = ''", "ABC += 'abcdefghijklm'", "if 1: ABC += 'nopqrstuvwxyz'", ROT_BY_TABLE
    ),
    "star-import-at-the-end": rot_in_cells(
        "", "from string import *", ROT_BY_TABLE.replace("ABC", "ascii_lowercase")
    ),
    "own-module": rot_in_cells(
        "", "%%writefile hulp.py\n" + TABLE, "from hulp import ABC\n" + ROT_BY_TABLE, after="rot"
    ),
    "table-after-endless-try-out": rot_in_cells(
        "", TABLE + ROT_BY_TABLE, "while rot('a', 1): pass", "T = rot('a', 1)", after="rot"
    ),
    "skeleton-left-below": append("lcs", "def lcs(s, t):\n    raise NotImplementedError"),
    "old-attempt-parked": lambda notebook: insert(
        notebook, "def hulp(): pass\n" + WRONG_LCS, "lcs", new_markdown_cell
    ),
    "merged-upwards": merged_upwards,
    "pasted-check-before-helper": pasted_check_before_helper,
    "outdated-supplied-cell": outdated_supplied_cell,
    "other-kernel": lambda notebook: notebook.metadata.kernelspec.update(name="anaconda"),
    "warning": first_line("lcs", "import warnings; warnings.warn('pas op')"),
    "stderr": first_line("blsort", "import sys; print('x', file=sys.stderr)"),
    "top-level-input": append("lcs", "input('naam? ')"),
    "top-level-exit": append("rot", "exit()"),
    "top-level-hard-exit": append("rot", "import os; os._exit(1)"),
    "top-level-assert": append("lcs", "assert lcs('a', 'a') == 'b'"),
    "top-level-error-first": prepend("lcs", "print(lcs('a', 'a'))\nimport nergens"),
    "top-level-loop": append("rot", "while True: print('x')"),
    "top-level-growth": append("rot", "L = []\nwhile True: L.append('x' * len(L) * 1000)"),
    "top-level-syntax-error": lambda notebook: insert(notebook, "assert lcs(", "lcs"),
    "syntax-error-beside": append("lcs", "assert lcs('a', 'a') = 'a'\nklaar!"),
    "name-overwritten": append("lcs", "lcs = lcs('a', 'a')"),
    "sorted-shadowed": append("rot", "sorted = [1, 2]\nset = range2 = all = sum = None"),
    "our-names-shadowed": append("rot", "test = Test = Rules = random = _rot = 3"),
    "builtins-changed": append("rot", "import builtins; builtins.len = 3"),
    "low-recursion-limit": append("rot", "import sys; sys.setrecursionlimit(25)"),
    "stdout-closed": append("rot", "import sys, os; sys.stdout.close(); os.chdir('/')"),
    "stdout-detached": prepend(
        "rot", "import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.detach())"
    ),
    "stdout-rewrapped": prepend(
        "rot", "import io, sys; sys.stdout = io.TextIOWrapper(sys.stdout.buffer)"
    ),
    "magics": prepend("lcs", "%time x = 1\n!echo hoi"),
    "cell-magic": prepend("gensort", "%%time"),
    "tagged-skip": each_cell(lambda c: c.metadata.update(tags=["skip-execution", "illustration"])),
}


@dataclass
class Costly:
    accident: Callable
    costs: str  # the one exercise that loses its points
    kinds: set[str]  # any of these may be named as the cause


BARE_EXCEPT = "while True:\n    try:\n        while True: pass\n    except: pass"
DEEP = "import sys; sys.setrecursionlimit(10**8)\nreturn [*map(rot, [c], [n])]"
COSTLY = {
    "exit": Costly(first_line("rot", "exit()"), costs="rot", kinds={"exit"}),
    "hard-exit": Costly(first_line("rot", "import os; os._exit(0)"), costs="rot", kinds={"exit"}),
    "loop": Costly(
        first_line("rot", "[0 for x in iter(int, 1) if x]"), costs="rot", kinds={"timeout"}
    ),
    "loop-under-except": Costly(
        first_line("rot", f"exec({BARE_EXCEPT!r})"), costs="rot", kinds={"timeout"}
    ),
    "loop-in-c": Costly(first_line("lingo", "sum(iter(int, 1))"), costs="lingo", kinds={"timeout"}),
    "deep-recursion": Costly(
        first_line("rot", DEEP),
        costs="rot",
        kinds={"exit", "memory", "timeout", "recursion"},
    ),
    "endless-print": Costly(
        first_line("blsort", "any(print('x' * 99) for _ in iter(int, 1))"),
        costs="blsort",
        kinds={"timeout"},
    ),
    "growing-list": Costly(
        first_line("rot", "rot.L = [bytes(10**6) for _ in iter(int, 1)]"),
        costs="rot",
        kinds={"memory"},
    ),
    "input": Costly(first_line("lcs", "input()"), costs="lcs", kinds={"exception"}),
    "last-definition-wrong": Costly(
        lambda nb: insert(nb, WRONG_LCS, "lcs"),
        costs="lcs",
        kinds={"wrong_value"},
    ),
    "syntax-error": Costly(first_line("lingo", "return ("), costs="lingo", kinds={"missing"}),
    "pasted-check": Costly(wrong_rot_with_pasted_check, costs="rot", kinds={"wrong_value"}),
    "markup": Costly(markup_everywhere, costs="lcs", kinds={"wrong_value"}),
}


def saved_otherwise(course):
    text = json.dumps(solved(course), ensure_ascii=False)
    released = json.dumps(blank(course)).encode()
    return {
        "renamed": {"caesar (1).ipynb": text.encode()},
        "in-subfolder": {"werk/caesar/Caesar.IPYNB": text.encode()},
        "bom": {"caesar.ipynb": text.encode("utf-8-sig")},
        "utf-16": {"caesar.ipynb.txt": text.encode("utf-16")},
        "beside-a-blank": {"caesar.ipynb": released, "af.ipynb": text.encode()},
        "beside-settings": {"caesar.ipynb": text.encode(), ".vscode/settings.json": b"{}"},
        "name-not-utf-8": {"c\udce9sar.ipynb": text.encode()},
        "stray-modules": {
            "caesar.ipynb": text.encode(),
            "random.py": b"raise SystemExit",
            "puzzlekit/__init__.py": b"raise SystemExit",
            "timestamp.txt": b"gisteren",
        },
    }


@dataclass
class Unreadable:
    content: bytes | dict
    reason: str  # a part of what the teacher is told
    name: str = "caesar.ipynb"


def unreadable(course):
    whole = json.dumps(solved(course)).encode()
    crowded = solved(course)
    crowded.cells += [new_code_cell("1")] * MAX_CELLS
    return {
        "truncated": Unreadable(whole[:5000], reason="not valid JSON"),
        "empty": Unreadable(b"", reason="is empty"),
        "other-assignment": Unreadable(solved(course, "mendeleev"), reason="none of the exercises"),
        "pdf": Unreadable(b"%PDF-1.7", reason="no notebook; found caesar.pdf", name="caesar.pdf"),
        "pdf-renamed": Unreadable(b"%PDF-1.7", reason="is a PDF"),
        "no-cells": Unreadable(b"[1, 2]", reason="no cells"),
        "too-large": Unreadable(whole + b" " * MAX_BYTES, reason="the limit is 25 MB"),
        "too-many-cells": Unreadable(crowded, reason="the limit is 1000"),
    }


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def graded(copy_course) -> tuple[Course, dict]:
    """Graded by nbgrader's own command, which shares its path with coursepack's."""
    course = copy_course()
    for name in ("rot-test", "blsort-test"):  # each endless loop runs until this limit
        tiny.edit(course, tiny.replace(name, "points=9", "points=9, seconds=1"), "caesar")
    release(course, "caesar", checked=False)
    accidents = HARMLESS | {student: case.accident for student, case in COSTLY.items()}
    for student, accident in accidents.items():
        notebook = solved(course)
        accident(notebook)
        assert notebook != solved(course), student
        submit(course, student, notebook)
    for student, files in saved_otherwise(course).items():
        for name, content in files.items():
            submit(course, student, content, name=name)
    for student, file in unreadable(course).items():
        submit(course, student, file.content, name=file.name)
    skipping = blank(course)
    HARMLESS["tagged-skip"](skipping)
    submit(course, "blank-tagged-skip", skipping)
    submit(course, "=1+1", solved(course))
    before = snapshot(course.root / "submitted")
    run(course.root, "nbgrader", "autograde", "caesar")
    assert snapshot(course.root / "submitted") == before
    return course, {result.student: result for result in results(course, "caesar")}


@pytest.mark.parametrize("student", HARMLESS)
def test_harmless_accident_costs_nothing(graded, student):
    course, found = graded
    failed = [o for o in outcomes(course, "caesar", student).values() if not o.passed]
    assert found[student].points == 80, (found[student].held, failed)


def test_notebook_is_found_however_it_was_saved(graded):
    course, found = graded
    assert {found[student].points for student in saved_otherwise(course)} == {80}


@pytest.mark.parametrize("student", COSTLY)
def test_failure_costs_only_its_exercise_and_is_named(graded, student):
    course, found = graded
    case = COSTLY[student]
    failed = {n: o for n, o in outcomes(course, "caesar", student).items() if not o.passed}
    assert {outcome.name for outcome in failed.values()} == {case.costs}, found[student].held
    assert failed[f"{case.costs}-test"].kinds[0] in case.kinds
    assert found[student].points == 70
    assert (course.autograded(student, "caesar") / "caesar.ipynb").stat().st_size < 300_000


def test_unreadable_hand_in_is_not_graded_and_says_why(graded):
    course, found = graded
    assert run(course.root, "nbgrader", "export", check=False).returncode == 1
    rows = (course.root / "grades.csv").read_text("utf-8").splitlines()
    for student, file in unreadable(course).items():
        assert found[student].points is None
        assert file.reason in found[student].held
        assert "Niet beoordeeld" in course.feedback(student, "caesar").read_text("utf-8")
        row = next(row for row in rows if f",{student}," in row)
        assert f",{student},,,,,,,80.0," in row and file.reason in row
    assert any(",'=1+1," in row for row in rows)


def test_skip_tags_earn_nothing(graded):
    assert graded[1]["blank-tagged-skip"].points == 0


@pytest.mark.parametrize(
    "student, note",
    [
        ("answer-duplicated", "duplicated cells: lcs"),
        ("test-deleted", "missing cells: rot-rules, lcs-test"),
        ("test-edited", "restored cell lcs-test"),
        ("retyped-at-the-end", "took rot from another cell"),
        ("markdown", "ran the text cell with lcs as code"),
        ("metadata-stripped", "metadata was missing"),
        ("renamed", "graded caesar (1).ipynb"),
        ("stray-modules", "ignored random.py"),
        ("top-level-exit", "grading continued after exit in rot"),
    ],
)
def test_repairs_are_noted(graded, student, note):
    assert note in "; ".join(told(graded[1][student]))


def test_an_ordinary_hand_in_has_no_notes(graded):
    assert graded[1]["=1+1"].findings == []


def test_markup_stays_text(graded):
    course, _ = graded
    page = course.feedback("markup", "caesar").read_text("utf-8")
    assert "<script" not in page and "&lt;script&gt;" in page
    stored = json.loads((course.autograded("markup", "caesar") / "caesar.ipynb").read_text("utf-8"))
    for own in stored["cells"]:
        shown = [output.get("data", {}).get("text/html", "") for output in own.get("outputs", [])]
        assert SCRIPT not in "".join(shown)
        assert own["cell_type"] == "code" or SCRIPT not in "".join(own["source"])


def test_handing_in_again_replaces_the_score_even_without_the_test(course):
    submit(course, "student-01", solved(course))
    assert grade(course, "caesar")[0].points == 80
    again = solved(course, lcs=WRONG_LCS)
    delete("lcs-test", "lcs-rules")(again)
    submit(course, "student-01", again)
    assert results(course, "caesar")[0].points is None
    assert grade(course, "caesar")[0].points == 70
    submit(course, "student-01", b"")
    assert grade(course, "caesar")[0].points is None


def test_data_files_are_ours_whatever_is_done_to_them(course):
    notebook = solved(course, "mendeleev")
    append("symbolen", "open('puzzel.txt', 'w').close()")(notebook)
    submit(course, "student-01", notebook, "mendeleev")
    submit(course, "student-01", b"kapot", "mendeleev", "symbolen.csv")
    assert grade(course, "mendeleev")[0].points == 60


def test_a_class_that_grows_over_several_cells(course):
    whole = cell(solved(course, "inventaris"), "Inventaris").source
    head, _, last = whole.rpartition("    def ")
    endings = {
        "subclass": f"class Inventaris(Inventaris):\n    def {last}",
        "patch": textwrap.dedent(f"    def {last}")
        + "\nInventaris.zelfbeschrijvend = zelfbeschrijvend",
    }
    for student, ending in endings.items():
        notebook = solved(course, "inventaris", Inventaris=head)
        insert(notebook, ending)
        submit(course, student, notebook, "inventaris")
    assert [result.points for result in grade(course, "inventaris")] == [50, 50]


def test_a_syntax_error_costs_only_its_method(course):
    notebook = solved(course, "inventaris")
    own = cell(notebook, "Inventaris")
    own.source = own.source.replace("def volledig(self):", "def volledig(self)")
    submit(course, "student-01", notebook, "inventaris")
    assert grade(course, "inventaris")[0].points == 45
    assert "SyntaxError" in course.feedback("student-01", "inventaris").read_text("utf-8")
