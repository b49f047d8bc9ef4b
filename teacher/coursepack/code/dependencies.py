"""Which of a notebook's top-level statements a name is made of."""

import ast
import functools
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from puzzlekit.syntax import filled, first_line

from .analysis import ANYTHING, Code


@dataclass(frozen=True)
class Statement:
    text: str  # with the comments right above it
    sets: frozenset[str]  # the global names that it makes or changes
    uses: frozenset[str]


@functools.lru_cache(maxsize=256)
def statements_in(source: str) -> list[Statement]:
    """A cell's statements. Their digests are stored, so their text and names must not change."""
    code = Code.of(source)
    if code.error:  # the broken part is just what a teacher gives a manual score for
        return [Statement(source.strip(), code.binds | code.started, code.uses)]
    lines = code.python.split("\n")
    found = []
    for node in code.statements:
        first = first_line(node) - 1
        while first and lines[first - 1].startswith("#"):
            first -= 1
        text = "\n".join(lines[first : node.end_lineno])
        sets = _names_set(code, node)
        if isinstance(node, ast.Expr) and "writefile" in text:
            sets.add(ANYTHING)
        mentioned = code.uses.intersection(re.findall(r"\w+", text))
        found.append(Statement(text, frozenset(sets), mentioned))
    return found


def _names_set(code: Code, node: ast.stmt) -> set[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return {node.name}
    return {*code.part(node).binds, *filled(node)}


def needed(
    names: Iterable[str], sources: Iterable[str], not_into: Collection[str] = ()
) -> list[Statement]:
    """The statements in these cells that set the names, and those that they use in turn.

    A use of a name in `not_into` is not followed.
    """
    statements = [statement for source in sources for statement in statements_in(source)]
    reached = {ANYTHING, *names}
    while True:
        setters = [statement for statement in statements if statement.sets & reached]
        used = {name for statement in setters for name in statement.uses}
        used = used.difference(not_into)
        if used <= reached:
            return setters
        reached |= used
