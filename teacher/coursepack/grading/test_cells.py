"""Prepares the master's tests for the runner, once for a whole class."""

import ast
import functools
import marshal
import re
import warnings
from types import CodeType

from ..code import Code
from ..code.dependencies import needed
from ..master.kit import KIT_CLASSES, kit_calls
from .sandbox.inside.protocol import TEST_FILE

_KIT_IMPORT = re.compile(r"^\s*(from|import) ([\w ]+, *)*puzzlekit\b", re.M)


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


@functools.lru_cache(maxsize=16)
def kit_names(sources: frozenset[str]) -> frozenset[str]:
    """The global names that these cells import from puzzlekit or make with it, such as `test`."""
    # A master may import the two classes in a cell that is the student's.
    classes = KIT_CLASSES if any(map(kit_calls, sources)) else frozenset()
    names = set(classes)
    for name in {name for source in sources for name in Code.of(source).binds}:
        parts = needed([name], sources)
        if any(part.uses & classes or _KIT_IMPORT.search(part.text) for part in parts):
            names.add(name)
    return frozenset(names)


def uses_kit(source: str, names: frozenset[str]) -> bool:
    """Whether a cell imports puzzlekit, or needs one of these names that come from it."""
    code = Code.of(source)
    return bool(names & (code.uses - code.binds) or _KIT_IMPORT.search(source))
