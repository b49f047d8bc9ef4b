"""What we do in a quicker way than a library does, gives what that library gives."""

import itertools

import nbgrader.utils
import pytest
from nbformat.v4 import new_code_cell
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

import tiny
from coursepack.feedback.highlighting import highlighted
from coursepack.grading import grade
from coursepack.master import cells
from test_bank import BANK

LABELS = ["solution", "grade", "task", "locked"]
UNUSUAL = [
    "if (n := len(s)) > 3: print(f'{s!r:>{n}} {s[1:]}', end = '')",
    "match  punt :\n    case (0, y) | [y, 0]: pass\n    case _: pass",
    "from  . import (a ,\n    b as c)\nclass  A (B) : '''Tekst.'''\n@ f\ndef  g ( ) -> None : ...",
    "x = [1, 'open\n  y = {2 : \\\n 3}  # [a] (b)",
]


@pytest.mark.quick
def test_code_gets_the_colours_that_pygments_gives_it():
    lexer, formatter = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)
    for code in [*UNUSUAL, *(entry["code"].rstrip().expandtabs(4) for entry in BANK)]:
        expected = highlight(code, lexer, formatter).split("\n")[:-1]
        assert [line for line, _ in highlighted(code)] == expected


@pytest.mark.quick
@pytest.mark.parametrize("label", LABELS)
def test_a_cell_is_what_nbgrader_says_it_is(label):
    ours, theirs = getattr(cells, f"is_{label}"), getattr(nbgrader.utils, f"is_{label}")
    assert ours(new_code_cell()) is False
    for values in itertools.product([True, False, None], repeat=len(LABELS)):
        given = {name: on for name, on in zip(LABELS, values, strict=True) if on is not None}
        cell = new_code_cell(metadata={"nbgrader": given})
        assert ours(cell) == theirs(cell), given


def test_a_students_process_starts_without_the_slow_modules(small):
    slow = {"difflib", "matplotlib", "nbformat", "numpy", "pathlib", "tempfile"}
    code = f"from sys import modules\ndef dubbel(x):\n    return {slow} & set(modules) or 2 * x"
    tiny.hand_in(small, "student-01", dubbel=code)
    assert grade(small, "som")[0].points == 20
