"""The process in which one student's code runs."""

import __future__

import ast
import builtins
import codeop
import functools
import importlib
import inspect
import linecache
import marshal
import os
import pickle
import random
import re
import sys
from contextlib import redirect_stderr, redirect_stdout, suppress
from types import CodeType, ModuleType
from typing import Any, TextIO

from puzzlekit import Rules, Test, session
from puzzlekit.capture import Capture
from puzzlekit.causes import Kind
from puzzlekit.diagnosis import from_error, runaway
from puzzlekit.limits import TimeLimit
from puzzlekit.render import Shown

from .apart import OwnModules, builtins_for_notebook
from .confinement import confine
from .data import bytes_in, restore_data, set_temporary_folder
from .protocol import TEST_FILE, Plan, Reply, Request, Role

_OUTCOME = (Shown.__module__, Shown.__name__)

Names = dict[str, Any]


class Runner:
    """Takes the steps of a plan, as a Jupyter kernel would."""

    def __init__(self, plan: Plan, spare_folder: str) -> None:
        self.plan = plan
        self.spare_folder = spare_folder
        self.folder = os.getcwd()
        restore_data(self.folder)
        self.failed_cells: set[int] = set()

        self.compiler = codeop.Compile()  # remembers `from __future__` imports
        self.compiler.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        # As in Python 3.14, a type hint is not evaluated, so it can't cost its definition.
        self.compiler.flags |= __future__.annotations.compiler_flag

        # What Jupyter adds. IPython itself starts only for code that asks for it.
        vars(builtins).update(get_ipython=self.ipython, display=lambda *items, **_: print(*items))
        sys.path.append(self.folder)  # for a module that the notebook itself writes

        session.exercises.update(plan.answers)
        session.tries_stand_ins = plan.tries_stand_ins
        self.own_modules = OwnModules()
        student_builtins = builtins_for_notebook()
        self.original_builtins = dict(vars(builtins))
        self.both_builtins = [vars(builtins), vars(student_builtins)]
        self.student = ModuleType("__main__")
        vars(self.student)["__builtins__"] = student_builtins
        sys.modules["__main__"] = self.student

        # Checks have their own globals. They find the student's names among their built-ins.
        self.check_builtins: Names = {}
        self.check_globals: Names = {"__builtins__": self.check_builtins, "__name__": "tests"}
        self.show_student_names_to_checks()

    @functools.cache  # noqa: B019 (there is one runner, and it lives as long as the process)
    def ipython(self) -> object:
        from IPython.core.interactiveshell import InteractiveShell

        shell: Any = InteractiveShell.instance(user_module=self.student)
        shell.register_magic_function(lambda line: None, magic_name="matplotlib")  # shows nothing
        return shell

    def run(self, request: Request) -> Reply:
        reply = Reply()
        if self.plan.error_ends_cell and request.cell in self.failed_cells:
            return reply
        functions = {} if self.plan.own_names is None else self.functions()
        output = Capture()
        try:
            with redirect_stdout(output), redirect_stderr(output):
                self.take_step(request, reply)
        except BaseException as error:
            self.failed_cells.add(request.cell)
            reply.line = _cut_test_frames(error)
            reply.failure = from_error(error)
        if self.plan.own_names is not None and request.role in (Role.STUDENT, Role.SUPPLIED):
            reply.taken = self.put_back(functions)
        reply.output = output.getvalue()
        return reply

    def take_step(self, request: Request, reply: Reply) -> None:
        """Does what the request asks, and puts what that gives in the reply."""
        match request.role:
            case Role.STUDENT:
                statement = self.statements_of(request.cell)[request.statement]
                self.run_code([statement], request)
            case Role.SUPPLIED:
                self.run_supplied(request)
            case Role.CHECK | Role.PLAIN_TEST:
                result = self.run_test(request)
                # A helper in a cell that is the student's to change gives their copy's Outcome.
                if (type(result).__module__, type(result).__name__) == _OUTCOME:
                    reply.outcome = result
                elif type(result) in (int, float):
                    reply.points = result

    def run_supplied(self, request: Request) -> None:
        """Runs a supplied cell for the student, and again for the checks."""
        statements = self.statements_of(request.cell)
        needed = [node for node in statements if not self.is_unused_kit_import(node)]
        try:
            self.run_code(needed, request)
        except Exception:
            with suppress(Exception):  # the first error is the one to report
                self.supply_checks(statements, request.cell)
            raise
        self.supply_checks(statements, request.cell)

    def supply_checks(self, statements: list[ast.stmt], cell: int) -> None:
        self.show_student_names_to_checks()
        _evaluate(self.compile(statements, cell), self.check_globals)

    def is_unused_kit_import(self, statement: ast.stmt) -> bool:
        """Whether only the tests need these names, which saves loading the student's puzzlekit."""
        if not isinstance(statement, ast.ImportFrom) or statement.module != "puzzlekit":
            return False
        words = re.findall(r"\w+", "\n".join(self.plan.sources.values()))
        return all(words.count(alias.asname or alias.name) == 1 for alias in statement.names)

    def statements_of(self, cell: int) -> list[ast.stmt]:
        return _parse(self.plan.sources[cell])

    def compile(self, statements: list[ast.stmt], cell: int) -> CodeType:
        source = self.plan.sources[cell]
        file = f"<cel {cell}>"
        # So that a failure can quote its line, and the rules can read the source.
        lines = [f"{line}\n" for line in source.split("\n")]
        linecache.cache[file] = (len(source), None, lines, file)
        return self.compiler(ast.Module(statements, []), file, "exec")  # type: ignore[arg-type]

    def run_code(self, statements: list[ast.stmt], request: Request) -> None:
        """Runs code among the student's names, and undoes what would harm the next step."""
        code = self.compile(statements, request.cell)
        recursion_limit = sys.getrecursionlimit()
        importlib.invalidate_caches()  # an earlier statement may have written a module
        try:
            with TimeLimit(request.seconds):
                _evaluate(code, vars(self.student))
        finally:
            for names in self.both_builtins:  # first, and without calling any of them
                names.update(self.original_builtins)
            sys.setrecursionlimit(max(recursion_limit, sys.getrecursionlimit()))

    def functions(self) -> Names:
        return {name: item for name, item in vars(self.student).items() if _is_function(item)}

    def put_back(self, functions: Names) -> list[str]:
        """Undoes a try-out such as `f = f(3)` or `max = 25`, and gives the names that it took."""
        names = vars(self.student)
        lost = {name: item for name, item in functions.items() if not _is_function(names.get(name))}
        names.update(lost)
        shadows = names.keys() & self.original_builtins.keys() - (self.plan.own_names or set())
        shadows = {name for name in shadows if not name.startswith("_")}
        for name in shadows:
            del names[name]
        return sorted({*lost, *shadows})

    def show_student_names_to_checks(self) -> None:
        """Lets the checks see the student's globals, except in place of a built-in or of ours."""
        self.check_builtins.update(self.without_kit(vars(self.student)))
        self.check_builtins.update(self.original_builtins)
        self.check_builtins["__import__"] = self.own_modules.import_for_checks
        # For a master that imports these in a cell that is not locked, and so is the student's.
        for name, ours in {"Test": Test, "Rules": Rules}.items():
            if name in self.plan.kit_names and name in vars(self.student):
                self.check_builtins[name] = ours

    def without_kit(self, names: Names) -> Names:
        return {name: item for name, item in names.items() if name not in self.plan.kit_names}

    def run_test(self, request: Request) -> Any:
        """Runs a test cell, and gives the value of its last line if that is an expression."""
        restore_data(self.folder)
        random.seed(0)
        session.verdict = request.reported or request.ended_by
        body, last = marshal.loads(self.plan.tests[request.cell])
        if request.role == Role.CHECK:
            self.show_student_names_to_checks()
            names = self.check_globals
            lent = {}
        else:
            # Among the student's names, as in nbgrader: such a test may replace or delete one.
            names = vars(self.student)
            shareable = self.without_kit(self.check_globals)
            lent = {name: item for name, item in shareable.items() if name not in names}
        # The tests' files go where a try-out can't have used up the room.
        set_temporary_folder(self.spare_folder)
        try:
            with session.replaced(lent):
                _evaluate(body, names)
                return _evaluate(last, names)
        finally:
            set_temporary_folder(self.folder)


def _is_function(item: object) -> bool:
    """Whether it is a function, a class or a module, and so no plain variable."""
    return callable(item) or isinstance(item, ModuleType)


def _evaluate(code: CodeType, names: Names) -> Any:
    result = eval(code, names)
    if code.co_flags & inspect.CO_COROUTINE:  # the code has a top-level `await`
        return importlib.import_module("asyncio").run(result)
    return result


def _cut_test_frames(error: BaseException) -> int:
    """Cuts a test's frames off the traceback, as they are not the student's.

    Returns the line of the test cell that was running, or 0 if there was none.
    """
    line = 0
    entry = error.__traceback__
    while entry:
        if entry.tb_frame.f_code.co_filename == TEST_FILE:
            error.__traceback__ = entry.tb_next
            if not line:
                line = entry.tb_lineno
        entry = entry.tb_next
    return line


@functools.lru_cache(maxsize=1)  # a cell's statements run one after the other
def _parse(source: str) -> list[ast.stmt]:
    return ast.parse(source).body


def _take_over_stdout() -> TextIO:
    """Gives the pipe to the grader, and leads the three standard streams nowhere."""
    to_grader = os.fdopen(os.dup(1), "w", buffering=1)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    return to_grader


def main() -> None:
    plan: Plan = pickle.load(sys.stdin.buffer)
    to_grader = _take_over_stdout()
    pid = os.getpid()
    spare_folder, guard = confine()
    runner = Runner(plan, spare_folder)
    to_grader.write(Reply().encode())  # ready
    for request in plan.requests:
        reply = runner.run(request)
        if os.getpid() != pid:  # the student's code forked
            break
        if guard:
            if bytes_in(runner.folder) > plan.scratch_bytes:
                reply = Reply(failure=runaway(Kind.MEMORY))
            reply.refused = guard.take_refusals()
        to_grader.write(reply.encode())
    os._exit(0)  # without waiting for the student's threads
