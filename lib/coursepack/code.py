"""What the code of one cell defines and needs, read without running it."""

import ast
import functools
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field

from puzzlekit.syntax import is_blank

_FILE = "<cell>"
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
    error: SyntaxError | None = None

    @staticmethod
    @functools.lru_cache(maxsize=256)
    def of(source: str) -> "Code":
        code = _analyse(_WRAPPING_MAGIC.sub("", source))
        if code.error and re.search(r"\A\s*[ \t]|^\s*[%!?]|^>>>|\?\s*$|= *[%!]", source, re.M):
            from IPython.core.inputtransformer2 import TransformerManager  # slow to import

            try:
                return _analyse(TransformerManager().transform_cell(code.python))
            except Exception:  # its tokenizer fails in many ways; the syntax error says more
                return code
        return code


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
