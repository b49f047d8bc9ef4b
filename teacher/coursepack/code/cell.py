"""What the code of one cell defines and needs, read without running it."""

import ast
import functools
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from puzzlekit.syntax import filled, first_line, is_blank

from .salvage import salvage, syntax_error

_WRAPPING_MAGIC = re.compile(r"^%%(time|timeit|capture|prun)\b.*", re.M)
_IPYTHON_SYNTAX = re.compile(r"\A\s*[ \t]|^\s*[%!?]|^>>>|^In \[|\?\s*$|= *[%!]", re.M)


@dataclass(frozen=True)
class Code:
    python: str  # the source, with IPython's syntax translated
    statements: list[ast.stmt] = field(default_factory=list)
    binds: frozenset[str] = frozenset()  # every global name that it sets; "*" for `import *`
    uses: frozenset[str] = frozenset()  # every global name that it reads
    fills: frozenset[str] = frozenset()  # the tables and classes that it adds to
    defines: frozenset[str] = frozenset()  # its functions and classes
    started: frozenset[str] = frozenset()  # those that are more than a skeleton, or broken
    error: SyntaxError | None = None  # the first; `python` is what could be saved

    @staticmethod
    @functools.lru_cache(maxsize=1024)
    def of(source: str) -> "Code":
        python = _WRAPPING_MAGIC.sub("", source)
        error = syntax_error(python)
        if error and _IPYTHON_SYNTAX.search(source):
            from IPython.core.inputtransformer2 import TransformerManager  # slow to import

            with suppress(Exception):  # its tokenizer fails in many ways
                python = TransformerManager().transform_cell(python)
            error = syntax_error(python)
        if not error:
            return _analyse(python)
        lines = dict(enumerate(python.split("\n"), start=1))
        error.text = lines.get(error.lineno or 0, "")
        code = _analyse(salvage(python))
        broken = set(re.findall(r"^\s*(?:def|class) (\w+)", python, re.M)) - code.defines
        return replace(code, error=error, started=code.started | broken)

    def without(self, statements: Iterable[ast.stmt]) -> str:
        gone = {n for s in statements for n in range(first_line(s), (s.end_lineno or 0) + 1)}
        lines = enumerate(self.python.split("\n"), start=1)
        return "\n".join(line for number, line in lines if number not in gone)


def _analyse(python: str) -> Code:
    with warnings.catch_warnings(action="ignore"):
        statements = ast.parse(python).body
        try:
            table = symtable.symtable(python, "<cell>", "exec")
        except SyntaxError:  # it knows no top-level `await`
            table = symtable.symtable(re.sub(r"\b(await|async) ", "", python), "<cell>", "exec")
    definitions = [found for statement in statements for found in _definitions(statement)]
    star = ["*"] if re.search(r"^from .* import \*", python, re.M) else []
    return Code(
        python,
        statements,
        binds=frozenset([s.get_name() for s in table.get_symbols() if s.is_local()] + star),
        fills=frozenset(name for statement in statements for name in filled(statement)),
        uses=frozenset(_globals_read(table)),
        defines=frozenset(name for name, _ in definitions),
        started=frozenset(name for name, node in definitions if not is_blank(node)),
    )


def _definitions(statement: ast.stmt) -> Iterator[tuple[str, ast.AST]]:
    match statement:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
            yield name, statement
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda() | ast.Name()):
            yield name, statement
        case ast.If(body=body) | ast.Try(body=body) | ast.With(body=body):
            for inner in body:
                yield from _definitions(inner)


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced())
    for child in table.get_children():
        yield from _globals_read(child)
