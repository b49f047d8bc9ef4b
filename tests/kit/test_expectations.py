"""Floats, printed output and `input()`, and how long values are cut."""

import re
import sys
from html import unescape
from types import ModuleType

import pytest

from coursepack.grading.sandbox.inside.notebook_code import remember_source
from puzzlekit import Test, progress, session
from puzzlekit.causes import Cause, Kind
from puzzlekit.outcome import Failure, Group, Outcome
from puzzlekit.render import failure_html, outcome_html

pytestmark = pytest.mark.quick


@pytest.fixture
def attempt(monkeypatch):
    """Gives the failure of `def f(*args)` with this body, on the case that `expect` completes."""
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))
    monkeypatch.setattr(session, "checks", {})

    def run(body, expect):
        source = f"def f(*args):\n    {body}"
        remember_source(f"<{hash(source)}>", source)
        exec(compile(source, f"<{hash(source)}>", "exec"), session.namespace())
        test = Test("f", 1)
        expect(test.call())
        return test.score().groups[0].failure

    return run


def test_the_overview_of_a_graded_notebook_shows_no_hidden_case(attempt):
    attempt("return 1", lambda case: case.returns(1))
    test = Test("f", 2)
    test.call().returns(1)
    test.hidden("groep", 1, "")(lambda rng: test.call("geheim").returns(2))
    test.score()
    overview = progress("f").html
    assert "verkeerde uitkomst" in overview and "geheim" not in overview


def marks(failure):
    return [unescape(text) for text in re.findall("<mark[^>]*>(.*?)</mark>", failure_html(failure))]


@pytest.mark.parametrize(
    "result, expected, within, kind",
    [
        ("(0.1 + 0.2 + 0.3) / 3", 0.2, 0, None),
        ("0.1 + 0.2 - 0.3", 0.0, 0, None),
        ("2", 2.0, 0, None),
        ("0.31", 0.3, 0.01, None),
        ("[0.1 * 3, {'a': 0.7 * 3}, 'x']", [0.3, {"a": 2.1}, "x"], 0, None),
        ("0.2001", 0.2, 0, "wrong_value"),
        ("0.32", 0.3, 0.01, "wrong_value"),
        ("0", 0.2, 0, "wrong_value"),
        ("10**400", 0.2, 0, "wrong_value"),
        ("float('nan')", 0.2, 0, "wrong_value"),
        ("[0.3]", [0.3, 0.3], 0, "wrong_value"),
        ("True", 1.0, 0, "wrong_type"),
        ("'0.2'", 0.2, 0, "wrong_type"),
        ("print(0.2)", 0.2, 0, "printed"),
    ],
)
def test_about(attempt, result, expected, within, kind):
    failure = attempt(f"return {result}", lambda case: case.returns_about(expected, within))
    assert (failure and failure.kind) == kind


def test_a_float_is_shown_with_its_margin(attempt):
    failure = attempt("return 3.1428", lambda case: case.returns_about(3.1416, within=0.0001))
    assert failure.expected == "3.1416  (hoogstens 0.0001 ernaast)"


@pytest.mark.parametrize(
    "body, says",
    [
        ("print('Hallo,', 'Ada'); print('Dag')", None),
        ("print('Hallo, Ada  '); print('Dag', end='')", None),
        ("print(' Hallo, Ada'); print('Dag')", "iets anders"),
        ("print('Hallo, Ada'); print(); print('Dag')", "iets anders"),
        ("return 'Hallo, Ada\\nDag'", "Gebruik hier `print`"),
        ("x = 1", "drukt niets af"),
    ],
)
def test_prints(attempt, body, says):
    failure = attempt(body, lambda case: case.prints("Hallo, Ada\nDag\n"))
    assert says in failure.message if says else failure is None


def test_output_that_contains_or_satisfies(attempt):
    body = "print('Hallo, Ada!'); print('Je bent 36.')"
    assert attempt(body, lambda case: case.prints_containing("Ada", "36")) is None
    failure = attempt(body, lambda case: case.prints_containing("Ada", "37"))
    assert (failure.cause, failure.expected) == ("wrong_output", "uitvoer met daarin: 'Ada', '37'")

    def has_lines(count):
        return lambda case: case.prints_satisfying(lambda text: len(text.split("\n")) == count)

    assert attempt(body, has_lines(2)) is None
    assert attempt(body, has_lines(3)).cause == Cause.WRONG_OUTPUT
    assert attempt("return 2", has_lines(2)).cause == Cause.RETURNED_NOT_PRINTED


@pytest.mark.parametrize(
    "body, cause",
    [
        ("return int('x')", None),
        ("raise ValueError", None),
        ("return 1 / 0", Cause.EXCEPTION),
        ("return 1", Cause.NOT_RAISED),
        ("return ValueError('nee')", Cause.ERROR_RETURNED),
    ],
)
def test_an_exception_with_any_message(attempt, body, cause):
    failure = attempt(body, lambda case: case.raises(ValueError))
    assert (failure and failure.cause) == cause
    assert not failure or failure.expected == "ValueError"


def test_a_function_as_an_argument_is_shown_by_its_name():
    def _dubbel(x):
        return 2 * x

    case = Test("f", 0).call(_dubbel, lambda x: x + 1, lambda: 0, [len, str.upper], int)
    assert case.text == "f(dubbel, lambda x: x + 1, lambda: 0, [len, str.upper], int)"


def test_long_output_is_compared_whole_and_shown_from_its_first_difference(attempt):
    table = "\n".join(f"{n} x 7 = {n * 7}" for n in range(1000))
    body = "for n in range(1000): print(n, 'x 7 =', n * 7 + (n == {}))"
    assert attempt(body.format(-1), lambda case: case.prints(table)) is None
    failure = attempt(body.format(990), lambda case: case.prints(table))
    assert failure.result.startswith("…990 x 7 = 6931\n") and marks(failure) == ["0", "1"]


def test_input_answers_in_order_and_its_prompt_is_no_output(attempt):
    def expect(case):
        case.with_input(3, "4").prints("7").returns(7)

    total = "n = int(input('a? ')) + int(input('b? ')); print(n)"
    assert attempt(f"{total}; return n", expect) is None
    assert "geeft niets terug" in attempt(total, expect).message
    glued = attempt("print(input() + input())", expect)
    assert (glued.typed, marks(glued)) == ("3\n4", ["7", "34"])
    assert "meer invoer" in attempt("input(); input(); input()", expect).message
    assert "input" not in session.namespace()


def test_an_endless_print_is_cut(attempt):
    failure = attempt("for n in range(10_000): print('x' * 150)", lambda case: case.returns(1))
    assert len(failure.printed) < 600 and failure.printed.endswith("regels")


def test_a_long_list_is_shown_from_its_first_difference(attempt):
    failure = attempt("return [*range(500), 0]", lambda case: case.returns([*range(501)]))
    assert failure.expected == "[…, 500, …]  (501 in totaal)" and marks(failure) == ["500", "0"]


def test_a_case_hint_and_a_note(attempt):
    failure = attempt("return 2", lambda case: case.returns(1, hint="Tel na.", note="Eén ding."))
    assert "Tel na." in failure_html(failure) and "Eén ding." in failure_html(failure)
    assert "Eén ding." not in failure_html(failure, with_case=False)


def test_scaled_points_are_rounded():
    groups = [Group("a", 4 / 3, hidden=True), Group("b", 1, failure=Failure(Kind.EXIT, Cause.EXIT))]
    assert "(1,33/1,33)" in outcome_html(Outcome("f", "f", groups))
