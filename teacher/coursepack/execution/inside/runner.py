"""The process in which one student's code runs."""

import ast
import builtins
import codeop
import functools
import importlib
import inspect
import linecache
import os
import random
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from puzzlekit import session
from puzzlekit.diagnosis import from_error, runaway
from puzzlekit.limits import Capture, TimeLimit
from puzzlekit.outcome import Kind, Outcome

from .guard import Guard, bytes_in
from .protocol import Plan, Reply, Request, Role, encode

DATA = Path(__file__).resolve().parents[1] / "data"
TEST_FILE = "<test>"


class Runner:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.folder = Path.cwd()
        files = [path for path in DATA.rglob("*") if path.is_file()]
        self.data = {self.folder / path.relative_to(DATA): path.read_bytes() for path in files}
        self.compile = codeop.Compile()  # remembers `from __future__` imports
        self.compile.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.failed_cells: set[int] = set()
        self.student = ModuleType("__main__")
        # What Jupyter adds. IPython itself starts only for code that asks for it.
        vars(builtins).update(get_ipython=self.ipython, display=print)
        self.builtins = dict(vars(builtins))
        # Checks have their own globals. They see the student's names, but built-ins win.
        self.fallback = dict(self.builtins)
        self.checks: dict[str, Any] = {"__builtins__": self.fallback, "__name__": "tests"}
        sys.modules["__main__"] = self.student
        sys.path.append(str(self.folder))  # for a module that the notebook itself writes

    @functools.cache  # noqa: B019 (there is one runner, and it lives as long as the process)
    def ipython(self) -> object:
        from IPython.core.interactiveshell import InteractiveShell

        return InteractiveShell.instance(user_module=self.student)

    def run(self, request: Request) -> Reply:
        output, reply, start = Capture(), Reply(), time.process_time()
        if self.plan.error_ends_cell and request.cell in self.failed_cells:
            return reply
        try:
            with redirect_stdout(output), redirect_stderr(output):
                if request.role in (Role.CHECK, Role.PLAIN_TEST):
                    reply = self.run_test(request)
                elif request.role == Role.CALL:
                    reply = self.run_call(request)
                else:
                    self.run_code(request)
        except BaseException as error:
            self.failed_cells.add(request.cell)
            reply.line = _leave_test_code(error)
            reply.failure = from_error(error)
        reply.output, reply.seconds = output.getvalue(), time.process_time() - start
        return reply

    def run_code(self, request: Request) -> None:
        source, file = self.plan.sources[request.cell], f"<cel {request.cell}>"
        linecache.cache[file] = (len(source), None, [f"{x}\n" for x in source.split("\n")], file)
        body = _parse(source)
        if request.role == Role.STUDENT:
            body = [body[request.statement]]
        code = self.compile(ast.Module(body, []), file, "exec")  # type: ignore[arg-type]
        names = vars(self.student)
        answers = {name: names[name] for name in self.plan.answers if callable(names.get(name))}
        depth = sys.getrecursionlimit()
        # A pasted check runs as the student's code, and must not change what the real ones found.
        shared = [item for name, item in vars(session).items() if not name.startswith("__")]
        records = [(record, dict(record)) for record in shared if isinstance(record, dict)]
        importlib.invalidate_caches()  # an earlier statement may have written a module
        try:
            with TimeLimit(request.seconds):
                if inspect.iscoroutine(awaiting := eval(code, names)):
                    importlib.import_module("asyncio").run(awaiting)
        finally:
            sys.setrecursionlimit(max(depth, sys.getrecursionlimit()))
            vars(builtins).update(self.builtins)
            for record, before in records:
                record.clear()
                record.update(before)
            # `symbolen = symbolen(...)` in a try-out does not undo the answer.
            names.update({k: v for k, v in answers.items() if not callable(names.get(k))})
        if request.role == Role.SUPPLIED:
            self.fallback.update(names | self.builtins)
            exec(code, self.checks)

    def run_test(self, request: Request) -> Reply:
        self.restore_files()
        random.seed(0)
        session.verdict = request.reported or request.ended_by
        source = self.plan.sources[request.cell]
        # The tests' files go where a try-out can't have used up the room.
        tempfile.tempdir = self.plan.spare_folder
        try:
            if request.role == Role.CHECK:
                self.fallback.update(vars(self.student) | self.builtins)
                result = _evaluate(source, self.checks)
            else:
                # Among the student's names, as in nbgrader: such a test may replace or delete one.
                names = vars(self.student)
                with session.replaced({k: v for k, v in self.checks.items() if k not in names}):
                    result = _evaluate(source, names)
        finally:
            tempfile.tempdir = None
        if isinstance(result, Outcome):
            return Reply(outcome=result)
        return Reply(points=result if type(result) in (int, float) else None)

    def run_call(self, request: Request) -> Reply:
        self.restore_files()
        module, _, name = request.function.partition(":")
        function = getattr(importlib.import_module(module), name)
        return Reply(result=function(request.argument, self.checks))

    def restore_files(self) -> None:
        """One exercise's `open(name, "w")` must not cost the next."""
        with suppress(OSError):
            os.chdir(self.folder)
            for path, content in self.data.items():
                if not path.is_file() or path.stat().st_size != len(content):
                    path.parent.mkdir(parents=True, exist_ok=True)
                elif path.read_bytes() == content:
                    continue
                path.write_bytes(content)


def _evaluate(source: str, names: dict[str, Any]) -> Any:
    """Run a cell, and give the value of its last line."""
    body = ast.parse(source).body
    last = body[-1] if body else None
    if not isinstance(last, ast.Expr):
        return exec(compile(ast.Module(body, []), TEST_FILE, "exec"), names)
    exec(compile(ast.Module(body[:-1], []), TEST_FILE, "exec"), names)
    return eval(compile(ast.Expression(last.value), TEST_FILE, "eval"), names)


def _leave_test_code(error: BaseException) -> int:
    """Cut a test's frames off the traceback, as they are not the student's. Returns its line."""
    line, frames = 0, error.__traceback__
    while frames:
        if frames.tb_frame.f_code.co_filename == TEST_FILE:
            line, error.__traceback__ = line or frames.tb_lineno, frames.tb_next
        frames = frames.tb_next
    return line


@functools.lru_cache(maxsize=1)
def _parse(source: str) -> list[ast.stmt]:
    return ast.parse(source).body


def _limit_resources(limits: dict[str, int]) -> None:
    if sys.platform != "win32":
        import resource

        for name, value in limits.items():
            with suppress(ValueError, OSError):  # macOS refuses some
                resource.setrlimit(getattr(resource, name), (value, value))


def main() -> None:
    plan = Plan.decode(sys.stdin.readline())
    _limit_resources(plan.rlimits)
    replies = os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    runner, pid = Runner(plan), os.getpid()
    runner.restore_files()
    guard = Guard(plan.access, plan.refusal) if plan.access else None
    if guard:
        guard.install()
    replies.write(encode(Reply()))
    replies.flush()
    for request in plan.requests:
        reply = runner.run(request)
        if os.getpid() != pid:  # the student's code forked
            break
        if guard:
            if bytes_in(str(runner.folder)) > plan.scratch_bytes:
                reply = Reply(failure=runaway(Kind.MEMORY))
            reply.refused = guard.take_refusals()
        replies.write(encode(reply))
        replies.flush()
    os._exit(0)  # without waiting for the student's threads
