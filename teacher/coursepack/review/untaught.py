"""The imports and constructs in a student's code that the assignment itself never uses."""

import ast
import re
from collections.abc import Iterator

from ..code import Code
from ..master.assignment import Assignment
from ..master.cells import is_illustration, is_test

# Each as a student would write it.
_CONSTRUCTS: dict[type, str] = {
    ast.Lambda: "lambda",
    ast.NamedExpr: ":=",
    ast.IfExp: "… if … else …",
    ast.ListComp: "[… for …]",
    ast.SetComp: "{… for …}",
    ast.DictComp: "{…: … for …}",
    ast.GeneratorExp: "(… for …)",
    ast.Starred: "*",
    ast.Yield: "yield",
    ast.YieldFrom: "yield from",
    ast.While: "while",
    ast.Try: "try",
    ast.With: "with",
    ast.Match: "match",
    ast.Global: "global",
    ast.Nonlocal: "nonlocal",
}
_CODE_IN_TEXT = re.compile(r"```\w*\n(.*?)```|`([^`\n]+)`", re.S)


class Taught:
    """What the handout's text and examples use, or the model solution."""

    def __init__(self, assignment: Assignment) -> None:
        sources: list[str] = []
        for cell in assignment.model.cells:
            if cell.cell_type != "code":
                sources += map("".join, _CODE_IN_TEXT.findall(cell.source))
            elif not is_test(cell) and not is_illustration(cell):
                sources.append(cell.source)
        self._words = set(re.findall(r"\w+", " ".join(sources)))
        statements = [statement for source in sources for statement in Code.of(source).statements]
        self._constructs = {type(node) for one in statements for node in ast.walk(one)}

    def untaught_import(self, node: ast.AST, imported: dict[str, str]) -> str:
        """What this node uses of the student's imports, if that was not taught."""
        match node:
            case ast.Attribute(ast.Name(name), attribute) if name in imported:
                return "" if attribute in self._words else f"{name}.{attribute}"
            case ast.Name(name) if name in imported and imported[name] not in self._words:
                return name
        return ""

    def untaught_construct(self, node: ast.AST) -> str:
        written = _CONSTRUCTS.get(type(node), "")
        return "" if type(node) in self._constructs or written in self._words else written


def imports_in(source: str) -> Iterator[tuple[str, str]]:
    """Each name that an import sets, with the real name of what it stands for."""
    for statement in Code.of(source).statements:
        for node in ast.walk(statement):
            if isinstance(node, ast.alias):
                yield node.asname or node.name.partition(".")[0], node.name.partition(".")[0]
