"""The process in which one student's code runs."""

import __future__

import ast
import builtins
import codeop
import functools
import importlib
import marshal
import os
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from types import ModuleType
from typing import Any

from puzzlekit import session
from puzzlekit.capture import Capture
from puzzlekit.causes import Kind
from puzzlekit.diagnosis import from_error, runaway
from puzzlekit.limits import TimeLimit

from .answers import answer
from .apart import builtins_for_notebook, pin_libraries
from .confinement import confine
from .data import bytes_in, restore_data, set_temporary_folder
from .notebook_code import add_jupyters_names, evaluate, remember_source
from .protocol import TEST_FILE, Pipes, Plan, Reply, Request, Role, to_json

Names = dict[str, Any]


class Runner:
    """Takes the steps of a plan, as a Jupyter kernel would."""

    def __init__(self, plan: Plan, spare_folder: str, pipes: Pipes) -> None:
        self.plan = plan
        self.pipes = pipes
        self.spare_folder = spare_folder
        self.folder = os.getcwd()
        restore_data(self.folder)
        self.failed_cells: set[int] = set()

        self.compiler = codeop.Compile()  # remembers `from __future__` imports
        self.compiler.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        # As in Python 3.14, a type hint is not evaluated, so it can't cost its definition.
        self.compiler.flags |= __future__.annotations.compiler_flag

        sys.path.append(self.folder)  # for a module that the notebook itself writes
        self.exercises = set(plan.answers)
        self.student = sys.modules["__main__"] = ModuleType("__main__")
        add_jupyters_names(self.student)
        pin_libraries()
        student_builtins = vars(self.student)["__builtins__"] = builtins_for_notebook()
        self.original_builtins = dict(vars(builtins))
        self.both_builtins = [vars(builtins), vars(student_builtins)]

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
                statement = _parse(self.plan.sources[request.cell])[request.statement]
                self.run_code([statement], request)
            case Role.SUPPLIED:
                self.run_code(_parse(self.plan.sources[request.cell]), request)
            case Role.CHECK:
                with self.testing():
                    while question := self.pipes.read():
                        self.pipes.write(answer(question))
            case Role.PLAIN_TEST:
                codes = marshal.loads(self.plan.plain_tests[request.cell])
                with self.testing():  # among the student's names, as in nbgrader
                    result = evaluate(vars(self.student), *codes)
                reply.points = result if type(result) in (int, float) else None

    def run_code(self, statements: list[ast.stmt], request: Request) -> None:
        """Runs code among the student's names, and undoes what would harm the next step."""
        file = f"<cel {request.cell}>"
        remember_source(file, self.plan.sources[request.cell])
        code = self.compiler(ast.Module(statements, []), file, "exec")  # type: ignore[arg-type]
        recursion_limit = sys.getrecursionlimit()
        importlib.invalidate_caches()  # an earlier statement may have written a module
        try:
            with TimeLimit(request.seconds):
                evaluate(vars(self.student), code)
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

    @contextmanager
    def testing(self) -> Iterator[None]:
        """Gives each test the same start."""
        restore_data(self.folder)
        random.seed(0)
        session.exercises = set(self.exercises)  # without those of a `Test` of the student's own
        # The tests' files go where a try-out can't have used up the room.
        set_temporary_folder(self.spare_folder)
        try:
            yield
        finally:
            set_temporary_folder(self.folder)
            self.exercises = set(session.exercises)


def _is_function(item: object) -> bool:
    """Whether it is a function, a class or a module, and so no plain variable."""
    return callable(item) or isinstance(item, ModuleType)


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


def main() -> None:
    pipes = Pipes()
    spare_folder, guard = confine()
    pipes.write(to_json(Reply()))  # ready
    plan: Plan = pipes.read()
    runner = Runner(plan, spare_folder, pipes)
    for request in plan.requests:
        reply = runner.run(request)
        if guard:
            if bytes_in(runner.folder) > plan.scratch_bytes:
                reply = Reply(failure=runaway(Kind.MEMORY))
            reply.refused = guard.take_refusals()
        pipes.write(to_json(reply))
    os._exit(0)  # without waiting for the student's threads
