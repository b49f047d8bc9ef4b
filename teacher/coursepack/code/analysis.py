"""What the code of one cell defines and needs, read without running it."""

import ast
import functools
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from puzzlekit.syntax import first_line, is_blank

from .salvage import salvage, syntax_error

# A cell magic that runs the rest of its cell as ordinary Python.
_WRAPPING_MAGIC = re.compile(r"^%%(time|timeit|capture|prun)\b.*", re.M)
_IPYTHON_SYNTAX = re.compile(
    r"""
      \A\s*[ \t]      # an indented first line
    | ^\s*[%!?]       # %time, !ls or ?len
    | ^>>> | ^In\ \[  # a pasted prompt
    | \?\s*$          # len?
    | =\ *[%!]        # files = !ls
    """,
    re.M | re.VERBOSE,
)
ANYTHING = "*"  # what `import *` sets, or a cell that writes a module
_DEFINED_NAME = re.compile(r"^\s*(?:def|class) (\w+)", re.M)
_STAR_IMPORT = re.compile(r"^from .* import *\*", re.M)


@dataclass(frozen=True)
class Code:
    """The code of one cell. Make one with `Code.of(source)`."""

    python: str  # the source, with IPython's syntax translated
    statements: list[ast.stmt] = field(default_factory=list)
    binds: frozenset[str] = frozenset()  # every global name that it sets; ANYTHING for `import *`
    uses: frozenset[str] = frozenset()  # every global name that it reads
    defines: frozenset[str] = frozenset()  # its functions and classes
    started: frozenset[str] = frozenset()  # its definitions that are no skeleton, or broken
    error: SyntaxError | None = None  # the first one; `python` then has only what can run

    @staticmethod
    @functools.lru_cache(maxsize=1024)
    def of(source: str) -> "Code":
        python = _WRAPPING_MAGIC.sub("", source)
        error = syntax_error(python)
        if error and _IPYTHON_SYNTAX.search(source):
            python = _translate_ipython(python)
            error = syntax_error(python)
        if error:
            return _analyse_broken(python, error)
        return _analyse(python)

    def part(self, statement: ast.stmt) -> "Code":
        """One statement by itself. It is cut out, as `ast.unparse` fails on some valid code."""
        lines = self.python.encode().split(b"\n")  # a node's columns count bytes
        lines = lines[statement.lineno - 1 : statement.end_lineno]
        lines[-1] = lines[-1][: statement.end_col_offset]
        lines[0] = lines[0][statement.col_offset :]
        return Code.of(b"\n".join(lines).decode())

    def without(self, statements: Iterable[ast.stmt]) -> str:
        """The Python source without the lines of these statements."""
        dropped: set[int] = set()
        for statement in statements:
            last_line = statement.end_lineno or 0
            dropped.update(range(first_line(statement), last_line + 1))
        lines = enumerate(self.python.split("\n"), start=1)
        return "\n".join(line for number, line in lines if number not in dropped)


def _translate_ipython(source: str) -> str:
    """The Python that IPython makes of a cell, or the cell as it is if IPython can't."""
    from IPython.core.inputtransformer2 import TransformerManager  # slow to import

    with suppress(Exception):  # its tokenizer fails in many ways
        source = TransformerManager().transform_cell(source)
    return source


def _analyse_broken(python: str, error: SyntaxError) -> Code:
    """Analyses what can run of a cell with a syntax error. A lost definition counts as started."""
    lines = dict(enumerate(python.split("\n"), start=1))
    error.text = lines.get(error.lineno or 0, "")
    code = _analyse(salvage(python))
    lost = set(_DEFINED_NAME.findall(python)) - code.defines
    return replace(code, error=error, started=code.started | lost)


def _analyse(python: str) -> Code:
    with warnings.catch_warnings(action="ignore"):
        statements = ast.parse(python).body
        table = _symbol_table(python)
    binds = [symbol.get_name() for symbol in table.get_symbols() if symbol.is_local()]
    if _STAR_IMPORT.search(python):
        binds.append(ANYTHING)
    definitions = list(_definitions(statements))
    return Code(
        python,
        statements,
        binds=frozenset(binds),
        uses=frozenset(_globals_read(table)),
        defines=frozenset(name for name, _ in definitions),
        started=frozenset(name for name, node in definitions if not is_blank(node)),
    )


def _symbol_table(python: str) -> symtable.SymbolTable:
    try:
        return symtable.symtable(python, "<cell>", "exec")
    except SyntaxError:  # it knows no top-level `await`
        without_await = re.sub(r"\b(await|async) ", "", python)
        return symtable.symtable(without_await, "<cell>", "exec")


def _definitions(statements: list[ast.stmt]) -> Iterator[tuple[str, ast.AST]]:
    """Each function or class with its name. `f = lambda: 1` and `f = g` count as well."""
    for statement in statements:
        match statement:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                yield name, statement
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda() | ast.Name()):
                yield name, statement
            case ast.If(body=body) | ast.Try(body=body) | ast.With(body=body):
                yield from _definitions(body)


def _globals_read(table: symtable.SymbolTable) -> Iterator[str]:
    for symbol in table.get_symbols():
        if symbol.is_global() and symbol.is_referenced():
            yield symbol.get_name()
    for child in table.get_children():
        yield from _globals_read(child)
