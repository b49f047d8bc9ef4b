"""How the arguments of a case are shown to a student."""

import ast
import linecache
from types import FunctionType
from typing import Any

from .syntax import parse


def argument_text(value: Any) -> str:
    """A function goes by its name, and a lambda by its code."""
    if type(value) is list and any(map(callable, value)):
        return f"[{', '.join(map(argument_text, value))}]"
    if not callable(value) or not hasattr(value, "__name__"):
        return repr(value)
    if isinstance(value, FunctionType) and value.__name__ == "<lambda>":
        return _lambda_text(value)
    if hasattr(value, "__objclass__"):  # such as `str.upper`
        return str(value.__qualname__)
    return str(value.__name__).lstrip("_")


def _lambda_text(function: FunctionType) -> str:
    code = function.__code__
    cell = parse("".join(linecache.getlines(code.co_filename)))
    spans = set(code.co_positions())
    for node in [node for node in ast.walk(cell) if isinstance(node, ast.Lambda)]:
        parts = [part for part in ast.walk(node.body) if isinstance(part, ast.expr)]
        if any((p.lineno, p.end_lineno, p.col_offset, p.end_col_offset) in spans for p in parts):
            return ast.unparse(node)
    return "lambda"
