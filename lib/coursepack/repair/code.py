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

MOST_SYNTAX_ERRORS = 20
_FILE = "<cell>"
_STATEMENT_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_METHOD_START = re.compile(r"(    |\t)def |" + _STATEMENT_START.pattern)
_WRAPPING_MAGIC = re.compile(r"^%%(time|timeit|capture|prun)\b.*", re.M)
_IPYTHON_SYNTAX = re.compile(r"\A\s*[ \t]|^\s*[%!?]|^>>>|^In \[|\?\s*$|= *[%!]", re.M)
warnings.filterwarnings("ignore", module=_FILE)  # such as a student's "\d"


@dataclass(frozen=True)
class Code:
    python: str  # the source, with IPython's syntax translated
    statements: list[ast.stmt] = field(default_factory=list)
    binds: frozenset[str] = frozenset()  # every global name that it sets; "*" for `import *`
    uses: frozenset[str] = frozenset()  # every global name that it reads
    fills: frozenset[str] = frozenset()  # the tables and classes that it adds to
    defines: frozenset[str] = frozenset()  # its functions and classes
    started: frozenset[str] = frozenset()  # those that are more than a skeleton
    error: SyntaxError | None = None  # the first; `python` is what could be saved

    @staticmethod
    @functools.lru_cache(maxsize=1024)
    def of(source: str) -> "Code":
        code = _analyse(_WRAPPING_MAGIC.sub("", source))
        if code.error and _IPYTHON_SYNTAX.search(source):
            from IPython.core.inputtransformer2 import TransformerManager  # slow to import

            with suppress(Exception):  # its tokenizer fails in many ways
                code = _analyse(TransformerManager().transform_cell(code.python))
        return replace(_salvage(code), error=code.error)

    def without(self, statements: Iterable[ast.stmt]) -> str:
        gone = {n for s in statements for n in range(first_line(s), (s.end_lineno or 0) + 1)}
        lines = enumerate(self.python.split("\n"), start=1)
        return "\n".join(line for number, line in lines if number not in gone)


def _salvage(code: Code) -> Code:
    """Blank each statement or method that has a syntax error, so that its neighbours still run."""
    for _ in range(MOST_SYNTAX_ERRORS):
        if not code.error or not code.error.lineno:
            break
        lines = code.python.split("\n")
        first, end = _block(lines, code.error.lineno, _STATEMENT_START)
        if lines[first].startswith("class "):
            first, end = _block(lines, code.error.lineno, _METHOD_START)
        lines[first:end] = [""] * (end - first)
        code = _analyse("\n".join(lines))
    return Code("") if code.error else code


def _block(lines: list[str], number: int, start: re.Pattern[str]) -> tuple[int, int]:
    starts = [n for n, line in enumerate(lines) if start.match(line)]
    first = max((n for n in starts if n < number), default=0)
    return first, min((n for n in starts if n > first), default=len(lines))


def _analyse(python: str) -> Code:
    try:
        statements = ast.parse(python, _FILE).body
        table = symtable.symtable(python, _FILE, "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return Code(python, error=error if isinstance(error, SyntaxError) else SyntaxError(error))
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
