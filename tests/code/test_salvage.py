"""A syntax error costs only the statement, function or method that contains it."""

import ast
import random
import warnings
from typing import NamedTuple

import pytest

from coursepack.code import Code

pytestmark = pytest.mark.quick

CLASS = '''class K:
    """Een klasse."""

    def een(self):
        """Tekst
die aan de kant staat."""
        return [
1, 2]

    @property
    def twee(self):
        if self:
            return 2
        else:
            return 3

    def drie(self):
        return 3

def los():
    return 4
'''


class Slip(NamedTuple):
    right: str
    wrong: str


SLIPS = {
    "no colon": Slip("def twee(self):", "def twee(self)"),
    "open bracket": Slip("return 2", "return (2"),
    "open string": Slip("return 2", 'return "2'),
    "open docstring": Slip("if self:", '"""Doet iets.\n        if self:'),
    "break": Slip("return 2", "break"),
    "bad else": Slip("        else:", "         else:"),
    "assignment": Slip("if self:", "if self = 1:"),
    "only a comment": Slip(
        "if self:\n            return 2\n        else:\n            return 3",
        "# later",
    ),
    "def too deep": Slip("    def twee", "     def twee"),
    "def at the margin": Slip("    @property\n    def twee", "def twee"),
}


def functions(code):
    nodes = [node for top in code.statements for node in ast.walk(top)]
    return {node.name for node in nodes if isinstance(node, ast.FunctionDef)}


@pytest.mark.parametrize("indent", ["    ", "  ", "\t", "        "], ids=repr)
@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
def test_a_slip_costs_its_method(slip, indent):
    source = CLASS.replace(slip.right, slip.wrong).replace("    ", indent)
    code = Code.of(source)
    assert code.error and code.defines == {"K", "los"}
    assert functions(code) == {"een", "drie", "los"}
    assert code.python.count("\n") == source.count("\n")


@pytest.mark.parametrize(
    "stray", ["    return 5", "print(1)", "   x = 1", "      print(1)", "nee!"]
)
def test_a_stray_line_in_a_class_costs_no_method(stray):
    code = Code.of(CLASS.replace("    def drie", f"{stray}\n    def drie"))
    assert code.error and functions(code) == {"een", "twee", "drie", "los"}


@pytest.mark.parametrize(
    "source, kept",
    [
        ("def f():\n    return 1\n print(f())", {"f"}),
        (" print(1)\ndef f():\n    return 1\ndef g(:", {"f"}),
        ("def hulp():\n    # later\ndef f():\n    return 1", {"f"}),
        ("def f():\n    x = 1\n   return x\ndef g(): pass", {"g"}),
        ("@cache\ndef f(:\n    pass\n@cache\ndef g(): pass", {"g"}),
        ("class K\n    def f(self): pass\ndef g(): pass", {"g"}),
        ("class K:\n    def f(self) pass", set()),
        ("%time x = 1\ndef f(): pass\ndef g(:", {"f"}),
        ("x = 1\0\ndef f(): pass", {"f"}),
    ],
)
def test_neighbours_are_kept(source, kept):
    code = Code.of(source)
    assert code.error and functions(code) == kept


def test_any_one_lost_character_spares_the_other_functions():
    rng = random.Random(1)
    start = CLASS.index("if self")
    end = CLASS.index("\n\n    def drie")
    for place in rng.sample(range(start, end), 60):
        code = Code.of(CLASS[:place] + CLASS[place + 1 :])
        assert {"een", "drie", "los"} <= functions(code), place


def test_a_broken_function_counts_as_started_and_a_skeleton_does_not():
    code = Code.of("def f(:\n    pass\ndef g():\n    raise NotImplementedError")
    assert (code.started, code.defines) == ({"f"}, {"g"})


def test_await_and_odd_escapes_are_no_error_and_no_warning():
    with warnings.catch_warnings(action="error"):
        code = Code.of('import asyncio\nawait asyncio.sleep(0)\np = "\\d" is "x"')
    assert not code.error and code.binds == {"asyncio", "p"}
