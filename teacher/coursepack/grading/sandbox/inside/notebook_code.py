"""Runs a notebook's code as a kernel would, for the student's process and the judge alike."""

import ast
import builtins
import functools
import importlib
import inspect
import linecache
from types import CodeType, ModuleType
from typing import Any


def add_jupyters_names(main: ModuleType) -> None:
    """IPython itself starts only for code that asks for it."""

    @functools.cache
    def get_ipython() -> object:
        from IPython.core.interactiveshell import InteractiveShell

        shell: Any = InteractiveShell.instance(user_module=main)
        shell.register_magic_function(lambda line: None, magic_name="matplotlib")  # shows nothing
        return shell

    vars(builtins).update(get_ipython=get_ipython, display=lambda *items, **_: print(*items))


def remember_source(file: str, source: str) -> None:
    """So that a failure can quote its line, and the rules can read the source."""
    linecache.cache[file] = (len(source), None, [f"{line}\n" for line in source.split("\n")], file)


def compiled_cell(statements: list[ast.stmt], file: str) -> tuple[CodeType, CodeType]:
    """A cell's statements, and the expression that ends it."""
    last = ast.parse("None", mode="eval").body
    match statements:
        case [*others, ast.Expr(value=value)]:
            statements = others
            last = value
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    # With its asserts, also if this Python was started with -O.
    body = compile(ast.Module(statements, []), file, "exec", flags, optimize=0)
    return body, compile(ast.Expression(last), file, "eval", flags, optimize=0)


def evaluate(names: dict[str, Any], *codes: CodeType) -> Any:
    """Runs each of the codes, and gives the value of the last."""
    for code in codes:
        result = eval(code, names)
        if code.co_flags & inspect.CO_COROUTINE:  # the code has a top-level `await`
            result = importlib.import_module("asyncio").run(result)
    return result
