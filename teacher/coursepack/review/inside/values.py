"""The values in a student's running code, as text. Only small, plain data has one."""

import ast
import builtins
import copy
from contextlib import suppress
from types import FrameType, SimpleNamespace
from typing import Any

LONGEST_OPERAND = 90
LONGEST_FLOAT = 4  # characters, as in 3.14
HARMLESS_BUILTINS = """abs all any bool chr dict divmod enumerate int isinstance len list max min
    ord range reversed set sorted str sum tuple zip""".split()
_NO_VALUE = object()


def written(value: object) -> str:
    """Plain data as Python writes it, a set in order. Empty for anything else."""
    with suppress(ValueError, RecursionError):
        return _written(value)
    return ""


def _written(value: Any) -> str:
    """Raises ValueError if any part of the value is not plain data."""
    kind = type(value)
    if kind in (str, int, bool, type(None)):
        return repr(value)
    if kind is float and len(repr(value)) <= LONGEST_FLOAT:
        return repr(value)
    if kind not in (list, tuple, dict, set) or len(value) > LONGEST_OPERAND:
        raise ValueError
    if kind is dict:
        pairs = [f"{_written(key)}: {_written(item)}" for key, item in value.items()]
        return "{" + ", ".join(pairs) + "}"
    parts = [_written(part) for part in value]
    if kind is set:
        return "{" + ", ".join(sorted(parts)) + "}" if parts else "set()"
    if kind is list:
        return "[" + ", ".join(parts) + "]"
    if len(parts) == 1:
        return f"({parts[0]},)"
    return "(" + ", ".join(parts) + ")"


def value_in(frame: FrameType, expression: ast.expr) -> str:
    """The expression's value in this frame, written out. Empty if it is nothing to ask for.

    It is worked out on copies of plain data, so that looking changes nothing.
    """
    variables = _variables(frame)
    operands = _operands(expression, variables)
    if not operands:  # it is the same for any input
        return ""
    harmless = {name: vars(builtins)[name] for name in HARMLESS_BUILTINS if name not in variables}
    copies = copy.deepcopy(operands)
    with suppress(Exception):
        value = eval(ast.unparse(expression), copies | {"__builtins__": harmless})
        if copies == operands:  # not so after a `pop`, say
            return written(value)
    return ""


def _variables(frame: FrameType) -> dict[str, Any]:
    """What each name means in this frame. A local hides a global even before it has a value."""
    not_yet_set = dict.fromkeys(frame.f_code.co_varnames, _NO_VALUE)
    return {**frame.f_globals, **not_yet_set, **frame.f_locals}


def _operands(expression: ast.expr, variables: dict[str, Any]) -> dict[str, Any]:
    """The small values that an expression names. A stand-in for `self` has its attributes."""
    operands: dict[str, Any] = {}
    for node in ast.walk(expression):
        match node:
            case ast.Attribute(ast.Name("self"), name):
                attributes = getattr(variables.get("self"), "__dict__", {})
                value = attributes.get(name, _NO_VALUE)
                if _is_small(value):
                    stand_in = operands.setdefault("self", SimpleNamespace())
                    setattr(stand_in, name, value)
            case ast.Name(name) if name in variables and _is_small(variables[name]):
                operands[name] = variables[name]
    return operands


def _is_small(value: object) -> bool:
    return 0 < len(written(value)) <= LONGEST_OPERAND
