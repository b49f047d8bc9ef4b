"""Compiles the master's tests for the runner, once for a whole class."""

import ast
import functools
import marshal
import warnings
from types import CodeType

from ..code import Code
from .sandbox.inside.protocol import TEST_FILE


@functools.lru_cache(maxsize=256)
def compiled(source: str) -> bytes:
    """A test cell as two code objects: its statements, and the expression that ends it."""
    statements = Code.of(source).statements
    last = ast.parse("None", mode="eval").body
    match statements:
        case [*others, ast.Expr(value=value)]:
            statements = others
            last = value
    with warnings.catch_warnings(action="ignore"):
        body = _compile(ast.Module(statements, []), "exec")
        result = _compile(ast.Expression(last), "eval")
    return marshal.dumps((body, result))


def _compile(tree: ast.Module | ast.Expression, mode: str) -> CodeType:
    # With its asserts, also if this Python was started with -O.
    code: CodeType = compile(tree, TEST_FILE, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, optimize=0)
    return code
