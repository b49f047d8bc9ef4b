"""What a check tells a student, in a real kernel."""

from dataclasses import dataclass

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from puzzlekit.causes import Cause, Kind
from puzzlekit.outcome import MIME_TYPE, Failure, Outcome
from puzzlekit.render import failure_html
from support import run_in_kernel

CHECK = 'test = Test("dubbel", 1, seconds=0.3)\ntest.call([1]).returns([1, 1])\ntest.score()'


@dataclass(frozen=True, kw_only=True)
class Attempt:
    code: str
    check: str = CHECK
    kind: str | None  # of the mistake
    message: str  # a part of what the student reads


def dubbel(*lines):
    """The code of a function `dubbel` whose body has these lines."""
    return "\n    ".join(["def dubbel(L):", *lines])


ATTEMPTS = {
    "right": Attempt(code=dubbel("return L + L"), kind=None, message="alle controles geslaagd"),
    "in-place": Attempt(
        code=dubbel("L *= 2; return L"),
        kind=None,
        message="verandert een van de argumenten",
    ),
    "skeleton": Attempt(
        code=dubbel("raise NotImplementedError"),
        kind="not_started",
        message="nog niet begonnen",
    ),
    "pass": Attempt(code=dubbel("pass"), kind="not_started", message="nog niet begonnen"),
    "print": Attempt(code=dubbel("print(L + L)"), kind="printed", message="in plaats van"),
    "no-return": Attempt(code=dubbel("L + L"), kind="wrong_type", message="None"),
    "tuple": Attempt(code=dubbel("return (1, 1)"), kind="wrong_type", message="een tuple"),
    "booleans": Attempt(
        code=dubbel("return [True, True]"),
        kind="wrong_type",
        message="hun type niet",
    ),
    "value": Attempt(code=dubbel("return [1, 2]"), kind="wrong_value", message="dubbel([1])"),
    "exception": Attempt(
        code=dubbel("x = 1", "return L[x]"),
        kind="exception",
        message="regel 3:  return L[x]",
    ),
    "recursion": Attempt(code=dubbel("return dubbel(L)"), kind="recursion", message="basisgeval"),
    "loop": Attempt(code=dubbel("while True: pass"), kind="timeout", message="tijdslimiet"),
    "loop-under-except": Attempt(
        code=dubbel("while True:", "    try:", "        while True: pass", "    except: pass"),
        kind="timeout",
        message="tijdslimiet",
    ),
    "caught-once": Attempt(
        code=dubbel("try:", "    while True: pass", "except: return [1, 1]"),
        kind="timeout",
        message="lang",
    ),
    "sleeping": Attempt(
        code=dubbel("import time", "while True: time.sleep(0.01)"),
        kind="timeout",
        message="tijdslimiet",
    ),
    "printing": Attempt(
        code=dubbel("while True: print('x')"),
        kind="timeout",
        message="tijdslimiet",
    ),
    "exit": Attempt(code=dubbel("exit()"), kind="exit", message="exit()"),
    "input": Attempt(
        code=dubbel("return input()"),
        kind="exception",
        message="in plaats van input()",
    ),
    "missing": Attempt(code="del dubbel", kind="missing", message="bestaat niet"),
    "misspelt": Attempt(code="def Dubel(L): return L + L", kind="misspelt", message="Dubel"),
    "overwritten": Attempt(code="dubbel = 3", kind="wrong_type", message="geen functie meer"),
    "banned": Attempt(
        code="s = sorted\ndef dubbel(L): return s(L + L)",
        check=CHECK.replace("\n", "\ntest.forbid_sorting()\n", 1),
        kind="rule",
        message="regel 2",
    ),
    "own-fault": Attempt(
        code=dubbel("return L + L"),
        check=CHECK.replace("returns([1, 1])", "satisfies(list, lambda r, L: 1 / 0)"),
        kind="grader_fault",
        message="ligt niet aan jou",
    ),
    "early-rules": Attempt(
        code="def half(): 1",
        check='Rules("half", 1).score()',
        kind="blocked",
        message="Voer eerst",
    ),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    sources = [source for attempt in ATTEMPTS.values() for source in (attempt.code, attempt.check)]
    cells = map(new_code_cell, ["from puzzlekit import Rules, Test", *sources])
    notebook = run_in_kernel(new_notebook(cells=list(cells)), tmp_path_factory.mktemp("kernel"))
    return {name: cell.outputs for name, cell in zip(ATTEMPTS, notebook.cells[2::2], strict=True)}


@pytest.mark.parametrize("name", ATTEMPTS)
def test_feedback_names_the_kind_of_mistake(answers, name):
    attempt = ATTEMPTS[name]
    (output,) = answers[name]
    assert Outcome.from_data(output.data[MIME_TYPE]).kinds == (
        [attempt.kind] if attempt.kind else []
    )
    assert output.data["text/plain"] == ("0" if attempt.kind else "1")
    assert attempt.message in output.data["text/html"]


@pytest.mark.parametrize(
    "expected, result, marked",
    [
        ("'Dit is een zin'", "'Dit is eXn zin'", ["e", "X"]),
        ("'abcd'", "'abd'", ["c"]),
        ("###\n#A#\n###", "###\n##A\n###", ["A", "#", "#", "A"]),
        (
            "{(0, 2): 3, (1, 0): 3}",
            "{(0, 2): 3, (1, 0): '3'}",
            ["(1, 0): 3", "(1, 0): &#x27;3&#x27;"],
        ),
        ("{'H', 'HE'}", "{'H', 'HE', '<b>'}", [", &#x27;&lt;b&gt;&#x27;"]),
    ],
)
def test_differences_are_marked(expected, result, marked):
    html = failure_html(
        Failure(Kind.WRONG_VALUE, Cause.WRONG_VALUE, expected=expected, result=result)
    )
    assert [part.split(">", 1)[1].split("</mark")[0] for part in html.split("<mark")[1:]] == marked
