"""The figure of a student's own recursion."""

import re
import sys
from typing import NamedTuple

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from puzzlekit import figures, session
from support import run_in_kernel

LCS = """
def lcs(s, t):
    if s == "" or t == "":
        return ""
    if s[0] == t[0]:
        return s[0] + lcs(s[1:], t[1:])
    return max([lcs(s, t[1:]), lcs(s[1:], t)], key=lambda w: len(w))
"""
STUBBORN = """
def f(n):
    while True:
        try:
            while True:
                n += 1
        except:
            pass
"""


class Node(NamedTuple):
    call: str
    result: str


def nodes(texts):
    """The nodes that these texts make up. In the figure, each call is followed by its result."""
    return [Node(call, result) for call, result in zip(texts[::2], texts[1::2], strict=True)]


@pytest.fixture
def draw(monkeypatch):
    """Draws `f(*arguments)` for a student's source. Gives the texts in the figure."""
    monkeypatch.setitem(sys.modules, "__main__", type(sys)("__main__"))

    def texts(source, *arguments):
        exec(source, session.namespace())
        before = sys.getprofile()
        figure = figures.call_tree(session.namespace()["f"], *arguments)
        assert sys.getprofile() is before
        return [text.get_text() for text in figure.axes[0].texts if text.get_text()]

    return texts


@pytest.mark.quick
def test_calls_results_and_repeats(draw):
    assert nodes(draw(f"{LCS}f = lcs", "ab", "cd")[:14]) == [
        Node(call="lcs('ab', 'cd')", result="→ ''"),
        Node(call="lcs('ab', 'd')", result="→ ''"),
        Node(call="lcs('ab', '')", result="→ ''"),
        Node(call="lcs('b', 'd')", result="→ ''"),
        Node(call="lcs('b', '')", result="→ ''"),
        Node(call="lcs('', 'd')", result="→ ''"),
        Node(call="lcs('b', 'cd')", result="→ ''"),
    ]
    texts = draw("", "ab", "cd")
    assert texts.count("al eerder") == 3 and texts[-2].startswith("11 aanroepen, waarvan 3 ")


@pytest.mark.quick
def test_it_follows_helpers_and_shows_arguments_as_they_were_passed(draw):
    source = "def g(L):\n    return [L.pop()] + g(L) if L else []\nf = lambda L: g(L)"
    given = [1, 2]
    assert nodes(draw(source, given)[:-1]) == [
        Node(call="lambda([1, 2])", result="→ [2, 1]"),
        Node(call="g([1, 2])", result="→ [2, 1]"),
        Node(call="g([1])", result="→ [1]"),
        Node(call="g([])", result="→ []"),
    ]
    assert given == [1, 2]


@pytest.mark.quick
def test_a_cache_does_not_empty_the_second_drawing(draw):
    source = "import functools\n@functools.cache\ndef f(n):\n    return n and f(n - 1)"
    assert draw(source, 2) == draw("", 2) != []


@pytest.mark.quick
@pytest.mark.parametrize(
    ("source", "wanted"),
    [
        (
            "def f(n):\n    return n and f(n - 1) + f(n - 1)",
            "511 aanroepen.*ingekort: je ziet er 30",
        ),
        ("def f(n):\n    return f(n + 1)", r"^f\(8\) niet klaar f\(9\).*RecursionError"),
        ("def f(n):\n    while True:\n        n += 1", r"^f\(8\) niet klaar.*eindigt niet"),
        ("def f(n):\n    return 1 / (n - 6) + f(n - 1)", r"f\(6\) ← hier: ZeroDivisionError"),
        ("def f(n):\n    return 1 / (n + 30) + f(n - 1)", r"De fout ontstaat in f\(-30\)"),
        ("def f(n):\n    print(n and f(n - 1))", r"^f\(8\) → None"),
        ("def f(n):\n    return [[x for x in 'ab'] for _ in 'ab']", r"^f\(8\) → .* 1 aanroep\.$"),
        ("def f(n):\n    return [][n]", r"^f\(8\) ← hier: IndexError.*out of range$"),
    ],
)
def test_large_wrong_and_flat(draw, source, wanted):
    assert re.search(wanted, " ".join(draw(source, 8)))


@pytest.mark.quick
def test_ten_numbers_are_drawn_whole_down_to_the_base_case(draw):
    source = "def f(L):\n    return L and [min(L)] + f([x for x in L if x != min(L)])"
    texts = draw(source, [7, 9, 4, 3, 0, 5, 2, 6, 1, 8])
    assert texts[1] == f"→ {list(range(10))}" and texts[-3:] == ["f([])", "→ []", "11 aanroepen."]
    assert "…" not in "".join(texts)


@pytest.mark.quick
def test_the_picture_is_as_wide_as_its_texts(draw):
    draw(f"{LCS}f = lcs", "", "")
    for words, widest in [(("staat", "spat"), 4.6), (("a" * 90, "ab"), 5.9)]:
        figure = figures.call_tree(session.namespace()["lcs"], *words)
        right = max(text.get_window_extent().x1 for text in figure.axes[0].texts) / figure.dpi
        assert 0.75 * figure.get_figwidth() < right < figure.get_figwidth() < widest


def test_in_a_kernel_stubborn_code_ends_and_no_tracer_stays(pristine):
    sources = [
        f"import sys\nfrom puzzlekit import drawing, figures, drawings\n{LCS}{STUBBORN}",
        "with drawing('lcs'):\n    display(figures.call_tree(lcs, '$a', '<b>'))",
        "drawings.FIGURE_SECONDS = 1",
        "with drawing('f'):\n    display(figures.call_tree(f, 1))",
        "assert sys.gettrace() is None and sys.getprofile() is None",
    ]
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    cells = run_in_kernel(notebook, pristine.release("caesar")).cells
    assert ["image/png" in output.data for output in cells[1].outputs] == [True]
    assert len(cells[3].outputs) == 1


@pytest.mark.quick
def test_a_shortened_tree_prefers_new_work_and_says_how_to_see_the_rest(draw):
    texts = draw("def f(n):\n    return n if n < 2 else f(n - 1) + f(n - 2)", 7)
    assert {f"f({n})" for n in range(8)} <= set(texts)
    assert "ingekort" in " ".join(texts) and "met die invoer" in " ".join(texts)
