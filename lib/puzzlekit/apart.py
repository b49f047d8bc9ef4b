"""Runs the cells with a check, a figure or the overview apart from the student's own.

Such a cell starts by importing what it calls from puzzlekit.
It finds a name first in the cells of its own kind, then among Python's built-ins, and only then
among the student's. It takes none of the student's names, and runs in the set-up cell's folder.
"""

import ast
import builtins
import os
from contextlib import ExitStack, chdir, suppress
from itertools import takewhile
from types import ModuleType
from typing import Any

from . import session
from .syntax import parse

_MAKE_A_CHECK = {"Test", "Rules", "drawing", "progress"}


class Apart:
    """Made while a cell imports puzzlekit, which may be a check that is the first to run."""

    def __init__(self, shell: Any, kit: dict[str, object]) -> None:
        self._shell = shell
        self._folder = os.getcwd()
        self._beyond: dict[str, Any] = {}  # where Python looks for a name that is not ours
        self._module = ModuleType("checks")
        vars(self._module).update(kit, __builtins__=self._beyond)
        self._undo = ExitStack()
        shell.events.register("pre_run_cell", self._before_cell)
        shell.events.register("post_run_cell", self._after_cell)
        self._start(shell.history_manager.input_hist_parsed[-1])

    def _before_cell(self, info: Any) -> None:
        self._undo.close()  # the stop button may have kept the last cell from doing so
        self._start(info.raw_cell)

    def _after_cell(self, _: object) -> None:
        self._undo.close()

    def _start(self, source: str) -> None:
        cell = parse(source)
        if _is_check(cell):
            self._enter()
        elif _imported(cell):  # the set-up cell
            self._folder = os.getcwd()

    def _enter(self) -> None:
        self._beyond.clear()
        self._beyond.update(session.namespace() | vars(builtins))
        # IPython keeps its outputs in `_oh`, and leaves the student's `_` alone if ours is taken.
        vars(self._module).update(_oh=self._shell.history_manager.output_hist, _=None)
        for attribute, ours in {"user_module": self._module, "user_ns": vars(self._module)}.items():
            self._undo.callback(setattr, self._shell, attribute, getattr(self._shell, attribute))
            setattr(self._shell, attribute, ours)
        with suppress(OSError):  # it has been renamed
            self._undo.enter_context(chdir(self._folder))


def _imported(cell: ast.Module) -> set[str]:
    """What the imports at the top of a cell take from puzzlekit."""
    top = takewhile(lambda node: isinstance(node, ast.Import | ast.ImportFrom | ast.Try), cell.body)
    imports = [node for part in top for node in ast.walk(part) if isinstance(node, ast.ImportFrom)]
    return {alias.name for node in imports if node.module == "puzzlekit" for alias in node.names}


def _is_check(cell: ast.Module) -> bool:
    """A cell that also has the answer that it checks is the student's."""
    ours = _imported(cell) & _MAKE_A_CHECK
    calls = [node for node in ast.walk(cell) if isinstance(node, ast.Call)]
    checks = [call for call in calls if getattr(call.func, "id", "") in ours]
    texts = [arg.value for call in checks for arg in call.args if isinstance(arg, ast.Constant)]
    subjects = {str(text).partition(".")[0] for text in texts}
    return bool(checks) and not any(getattr(node, "name", None) in subjects for node in cell.body)
