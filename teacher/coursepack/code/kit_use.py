"""Tells a cell that uses puzzlekit from one with plain Python, and reads the checks it makes."""

import ast
import functools
from dataclasses import dataclass
from typing import Any

from nbformat import NotebookNode

from .analysis import Code
from .dependencies import statements_in

KIT_CLASSES = frozenset({"Test", "Rules"})
_PARAMETERS = ("name", "points", "title")


@dataclass(frozen=True)
class KitCall:
    """One `Test(...)` or `Rules(...)`. An argument that is no constant is None."""

    is_rules: bool
    line: str  # the line of source on which it starts
    title: str | None  # or else its name
    points: float | None


def uses_kit(source: str) -> bool:
    """Whether a cell makes a check or imports puzzlekit."""
    return bool(kit_calls(source) or _imports_kit(Code.of(source)))


def makes_check(source: str, names: frozenset[str]) -> bool:
    """Whether a cell makes a check itself, or needs one of these `kit_names`."""
    code = Code.of(source)
    return bool(kit_calls(source) or names & (code.uses - code.binds))


def kit_names(sources: list[str]) -> frozenset[str]:
    """The global names of the checks in these cells, and of the helpers that make one."""
    statements = [one for source in sources for one in statements_in(source)]
    reached = {name for one in statements if kit_calls(one.text) for name in one.sets}
    while more := {name for one in statements if one.uses & reached for name in one.sets} - reached:
        reached |= more
    return frozenset(reached)


def _imports_kit(code: Code) -> bool:
    if "puzzlekit" not in code.python:  # most cells need no search
        return False
    modules = []
    for statement in code.statements:
        for node in ast.walk(statement):
            if isinstance(node, ast.Import):
                modules += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                modules.append(node.module or "")
    return any(module.partition(".")[0] == "puzzlekit" for module in modules)


def has_kit_call(cell: NotebookNode) -> bool:
    return bool(kit_calls(cell.source))


@functools.lru_cache(maxsize=256)
def kit_calls(source: str) -> tuple[KitCall, ...]:
    """The checks that a cell makes.

    An exercise may be a class that is itself called Test or Rules. So a call counts only if it
    states its points, or if the cell asks for a score.
    """
    if not any(name in source for name in KIT_CLASSES):  # most cells need no parsing
        return ()
    code = Code.of(source)
    lines = code.python.split("\n")
    calls = _calls_in(code)
    checks = [_as_kit_call(call, lines) for call in calls if _called_name(call) in KIT_CLASSES]
    if any(_is_score(call) for call in calls):
        return tuple(checks)
    return tuple(check for check in checks if check.points is not None)


def _calls_in(code: Code) -> list[ast.Call]:
    calls = []
    for statement in code.statements:
        calls += [node for node in ast.walk(statement) if isinstance(node, ast.Call)]
    return calls


def method_calls(source: str, method: str) -> list[ast.Call]:
    """A cell's calls of this method, such as `test.stand_in(...)`."""
    calls = _calls_in(Code.of(source))
    on_objects = [call for call in calls if isinstance(call.func, ast.Attribute)]
    return [call for call in on_objects if _called_name(call) == method]


def _is_score(call: ast.Call) -> bool:
    return isinstance(call.func, ast.Attribute) and call.func.attr == "score" and not call.args


def _called_name(call: ast.Call) -> str:
    match call.func:
        case ast.Name(id=name) | ast.Attribute(attr=name):
            return name
    return ""


def _as_kit_call(call: ast.Call, lines: list[str]) -> KitCall:
    arguments = dict(zip(_PARAMETERS, call.args, strict=False))
    for keyword in call.keywords:
        arguments[str(keyword.arg)] = keyword.value
    title = arguments.get("title", arguments.get("name"))
    return KitCall(
        is_rules=_called_name(call) == "Rules",
        line=lines[call.lineno - 1],
        title=_constant(title, str),
        points=_constant(arguments.get("points"), int, float),
    )


def _constant(node: ast.expr | None, *types: type) -> Any:
    """The value of a literal of one of these types, or else None."""
    if isinstance(node, ast.Constant) and isinstance(node.value, types):
        return node.value
    return None
