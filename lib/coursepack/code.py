"""What the code of one cell defines and needs, read without running it."""

import ast
import functools
import re
import symtable
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from puzzlekit.syntax import is_blank

MOST_SYNTAX_ERRORS = 20
_FILE = "<cell>"
_STATEMENT_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
_WRAPPING_MAGIC = re.compile(r"\A\s*%%(time|timeit|capture|prun)\b.*")
warnings.filterwarnings("ignore", module=_FILE)  # such as a student's "\d"


@dataclass(frozen=True)
class Code:
    python: str  # the source, with IPython's syntax translated
    statements: list[ast.stmt] = field(default_factory=list)
    binds: frozenset[str] = frozenset()  # every global name that it sets
    uses: frozenset[str] = frozenset()  # every global name that it reads
    defines: frozenset[str] = frozenset()  # its functions and classes
    started: frozenset[str] = frozenset()  # those that are more than a skeleton
    error: SyntaxError | None = None  # the first; `python` is what could be saved

    @staticmethod
    @functools.lru_cache(maxsize=256)
    def of(source: str) -> "Code":
        code = _analyse(_WRAPPING_MAGIC.sub("", source))
        if code.error and re.search(r"\A\s*[ \t]|^\s*[%!?]|^>>>|\?\s*$|= *[%!]", source, re.M):
            from IPython.core.inputtransformer2 import TransformerManager  # slow to import

            with suppress(Exception):  # its tokenizer fails in many ways
                code = _analyse(TransformerManager().transform_cell(code.python))
        return replace(_salvage(code), error=code.error)


def _salvage(code: Code) -> Code:
    """Blank each top-level statement that has a syntax error, so that its neighbours still run."""
    for _ in range(MOST_SYNTAX_ERRORS):
        if not code.error or not code.error.lineno:
            break
        lines = code.python.split("\n")
        starts = [n for n, line in enumerate(lines) if _STATEMENT_START.match(line)]
        first = max((n for n in starts if n < code.error.lineno), default=0)
        end = min((n for n in starts if n > first), default=len(lines))
        lines[first:end] = [""] * (end - first)
        code = _analyse("\n".join(lines))
    return Code("") if code.error else code


def _analyse(python: str) -> Code:
    try:
        statements = ast.parse(python, _FILE).body
        table = symtable.symtable(python, _FILE, "exec")
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return Code(python, error=error if isinstance(error, SyntaxError) else SyntaxError(error))
    definitions = [found for statement in statements for found in _definitions(statement)]
    return Code(
        python,
        statements,
        binds=frozenset(s.get_name() for s in table.get_symbols() if s.is_local()),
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
