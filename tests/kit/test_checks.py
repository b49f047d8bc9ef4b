"""What a check tells a student, in a real kernel."""

import pytest
from nbformat.v4 import new_code_cell, new_notebook

from puzzlekit.outcome import MIME_TYPE, Failure, Kind, Outcome
from puzzlekit.render import failure_html
from support import run_in_kernel

CHECK = 'test = Test("dubbel", 1, seconds=0.3)\ntest.call([1]).returns([1, 1])\ntest.score()'
SWALLOWS = "while True:\n        try:\n            while True: pass\n        except: pass"
# The body of `dubbel`, the kind of mistake, and a part of what the student reads.
BODIES = {
    "right": ("return L + L", None, "alle controles geslaagd"),
    "in-place": ("L *= 2; return L", None, "verandert een van de argumenten"),
    "skeleton": ("raise NotImplementedError", "not_started", "nog niet begonnen"),
    "pass": ("pass", "not_started", "nog niet begonnen"),
    "print": ("print(L + L)", "printed", "in plaats van"),
    "no-return": ("L + L", "wrong_type", "None"),
    "tuple": ("return (1, 1)", "wrong_type", "een tuple"),
    "booleans": ("return [True, True]", "wrong_type", "hun type niet"),
    "value": ("return [1, 2]", "wrong_value", "dubbel([1])"),
    "exception": ("x = 1\n    return L[x]", "exception", "regel 3:  return L[x]"),
    "recursion": ("return dubbel(L)", "recursion", "basisgeval"),
    "loop": ("while True: pass", "timeout", "tijdslimiet"),
    "loop-under-except": (SWALLOWS, "timeout", "tijdslimiet"),
    "caught-once": ("try:\n        while True: pass\n    except: return [1, 1]", "timeout", "lang"),
    "sleeping": ("import time\n    while True: time.sleep(0.01)", "timeout", "tijdslimiet"),
    "printing": ("while True: print('x')", "timeout", "tijdslimiet"),
    "exit": ("exit()", "exit", "exit()"),
    "input": ("return input()", "exception", "in plaats van input()"),
}
CASES = {
    name: (f"def dubbel(L):\n    {body}", CHECK, *rest) for name, (body, *rest) in BODIES.items()
}
RIGHT = CASES["right"][0]
CASES |= {
    "missing": ("del dubbel", CHECK, "missing", "bestaat niet"),
    "misspelt": ("def Dubel(L): return L + L", CHECK, "misspelt", "Dubel"),
    "overwritten": ("dubbel = 3", CHECK, "wrong_type", "geen functie meer"),
    "banned": (
        "s = sorted\ndef dubbel(L): return s(L + L)",
        CHECK.replace("\n", "\ntest.forbid_sorting()\n", 1),
        "rule",
        "regel 2",
    ),
    "own-fault": (
        RIGHT,
        CHECK.replace("returns([1, 1])", "satisfies(list, lambda r, L: 1 / 0)"),
        "grader_fault",
        "ligt niet aan jou",
    ),
    "early-rules": ("def half(): 1", 'Rules("half", 1).score()', "blocked", "Voer eerst"),
}


@pytest.fixture(scope="module")
def answers(tmp_path_factory):
    sources = [source for code, check, *_ in CASES.values() for source in (code, check)]
    cells = map(new_code_cell, ["from puzzlekit import Rules, Test", *sources])
    notebook = run_in_kernel(new_notebook(cells=list(cells)), tmp_path_factory.mktemp("kernel"))
    return {name: cell.outputs for name, cell in zip(CASES, notebook.cells[2::2], strict=True)}


@pytest.mark.parametrize("name", CASES)
def test_feedback_names_the_kind_of_mistake(answers, name):
    *_, kind, text = CASES[name]
    (output,) = answers[name]
    assert Outcome.from_data(output.data[MIME_TYPE]).kinds == ([kind] if kind else [])
    assert output.data["text/plain"] == ("0" if kind else "1")
    assert text in output.data["text/html"]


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
    html = failure_html(Failure(Kind.WRONG_VALUE, "", expected=expected, result=result))
    assert [part.split(">", 1)[1].split("</mark")[0] for part in html.split("<mark")[1:]] == marked
