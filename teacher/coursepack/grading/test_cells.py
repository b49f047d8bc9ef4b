"""Prepares the master's tests for the runner, once for a whole class."""

import ast
import functools
import marshal
import warnings
from types import CodeType

from ..code import Code
from ..code.dependencies import needed
from ..master.kit import KIT_CLASSES, kit_calls
from .sandbox.inside.protocol import TEST_FILE


@functools.lru_cache(maxsize=256)
def compiled(source: str) -> str:
    """A test cell as two code objects, in hex: its statements, and the expression that ends it."""
    statements = Code.of(source).statements
    last = ast.parse("None", mode="eval").body
    match statements:
        case [*others, ast.Expr(value=value)]:
            statements = others
            last = value
    with warnings.catch_warnings(action="ignore"):
        body = _compile(ast.Module(statements, []), "exec")
        result = _compile(ast.Expression(last), "eval")
    return marshal.dumps((body, result)).hex()


def _compile(tree: ast.Module | ast.Expression, mode: str) -> CodeType:
    # With its asserts, also if this Python was started with -O.
    code: CodeType = compile(tree, TEST_FILE, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, optimize=0)
    return code


@functools.lru_cache(maxsize=16)
def kit_names(sources: frozenset[str]) -> frozenset[str]:
    """The global names that these cells import from puzzlekit or make with it, such as `test`."""
    imported = {name for source in sources for name in _imported_from_kit(source)}
    if any(map(kit_calls, sources)):  # wherever these two are imported
        imported |= KIT_CLASSES
    made = {name for source in sources for name in Code.of(source).binds}
    from_kit = {
        name
        for name in made
        if any(statement.uses & imported for statement in needed([name], sources))
    }
    return frozenset(imported | from_kit)


def uses_kit(source: str, names: frozenset[str]) -> bool:
    """Whether a cell imports puzzlekit, or needs one of these names that come from it."""
    code = Code.of(source)
    return bool(names & (code.uses - code.binds) or _imported_from_kit(source))


@functools.lru_cache(maxsize=256)
def _imported_from_kit(source: str) -> list[str]:
    if "puzzlekit" not in source:  # which saves the search below
        return []
    names = []
    for node in ast.walk(ast.Module(Code.of(source).statements, [])):
        match node:
            case ast.ImportFrom(module=str(module)) if module.startswith("puzzlekit"):
                names += [alias.asname or alias.name for alias in node.names]
            case ast.Import(names=aliases):
                ours = [alias for alias in aliases if alias.name.startswith("puzzlekit")]
                names += [alias.asname or "puzzlekit" for alias in ours]
    return names
