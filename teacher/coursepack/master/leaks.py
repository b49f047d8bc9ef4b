"""Finds what a student version still has of the hidden tests, however its markers were spelt."""

import ast
import re
from collections.abc import Iterator

from nbformat import NotebookNode

from ..code import Code
from ..code.dependencies import needed
from ..code.kit_use import method_calls
from .cells import cell_name, is_solution, is_test

_HIDE_IT = "Put it between the lines `### BEGIN HIDDEN TESTS` and `### END HIDDEN TESTS`"
_TEST_VARIABLE = re.compile(r"\b(\w+) *= *(?:puzzlekit\.)?Test\(")
_SECRET_CALL = re.compile(r"(^[ \t#]*@)?\b(\w+)\.(hidden|stand_in) *\(", re.M)
# nbgrader removes each marker that it knows. Of plain asserts, one that is left is the only sign.
_MARKER = re.compile(
    r"""
    ^ [ \t]* [\#=]+ [ \t]* (begin|start|end|einde?) [ _-]*
    ((hid+en|verborgen|geheime?) [ _-]* \w* | solutions? | oplossing | uitwerking
     | mark\w* [ _-]* scheme)
    [ \t\#=:]* $
    """,
    re.I | re.M | re.VERBOSE,
)
_MARKER_IN_TEST = re.compile(r"^[ \t]*##+ *(begin|start|end|einde?)\b.*", re.I | re.M)


def leaks(master: NotebookNode, handout: NotebookNode) -> Iterator[str]:
    """For each cell of the handout that has a secret, what that is and how to fix it."""
    variables = {name for cell in handout.cells for name in _TEST_VARIABLE.findall(cell.source)}
    stand_ins = _stand_ins(master)
    names = {stand_in.id for stand_in in stand_ins if isinstance(stand_in, ast.Name)}
    parts = _parts_of(stand_ins, master)
    for original, cell in zip(master.cells, handout.cells, strict=True):
        # A stand-in may use supplied code, which is there for the students too.
        secret_names = parts if is_test(cell) else names
        secret = _secret_call(cell.source, variables) or _secret_definition(cell, secret_names)
        name = cell_name(cell)
        if secret:
            place = "" if is_test(cell) else ", in a cell of the type Autograded tests"
            yield f"cell {name}: students would get {secret}. {_HIDE_IT}{place}"
        elif slip := _unknown_marker(original, cell):
            yield (
                f"cell {name}: {slip}. "
                "Write BEGIN and END with HIDDEN TESTS, SOLUTION or MARK SCHEME, in capitals"
            )


def _unknown_marker(original: NotebookNode, cell: NotebookNode) -> str:
    """What a marker does that nbgrader doesn't know: it stays, or its whole answer cell goes."""
    left = _MARKER.search(cell.source) or (is_test(cell) and _MARKER_IN_TEST.search(cell.source))
    if left:
        return f"students would get `{left[0].strip()}` and what it marks"
    first = _MARKER.search(original.source)
    if is_solution(cell) and first and original.source[: first.start()].strip() not in cell.source:
        return f"students would not get the lines above `{first[0].strip()}`"
    return ""


def _secret_call(source: str, test_variables: set[str]) -> str:
    """What a cell adds to a test that must stay hidden. A comment gives it away as well."""
    for at_sign, owner, method in _SECRET_CALL.findall(source):
        if at_sign or owner in test_variables:
            return "a hidden group" if method == "hidden" else f"a stand-in (`{owner}.{method}`)"
    return ""


def _secret_definition(cell: NotebookNode, secret_names: set[str]) -> str:
    if cell.cell_type != "code" or is_solution(cell):
        return ""
    defined = Code.of(cell.source).started & secret_names
    return f"`{min(defined)}`, which is part of a stand-in" if defined else ""


def _stand_ins(master: NotebookNode) -> list[ast.expr]:
    """Each stand-in as it is written: the `_rot` of `test.stand_in(_rot)`."""
    arguments = []
    for cell in filter(is_test, master.cells):
        for call in method_calls(cell.source, "stand_in"):
            arguments += [*call.args, *(keyword.value for keyword in call.keywords)]
    return arguments


def _parts_of(stand_ins: list[ast.expr], master: NotebookNode) -> set[str]:
    """The names in the test cells of all that these stand-ins are made of."""
    tests = [cell.source for cell in master.cells if is_test(cell)]
    used = {name for stand_in in stand_ins for name in Code.of(ast.unparse(stand_in)).uses}
    return {name for statement in needed(used, tests) for name in statement.sets}
