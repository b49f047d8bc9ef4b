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
from types import CodeType, ModuleType
from typing import Any, TextIO

from puzzlekit import session
from puzzlekit.diagnosis import from_error, runaway
from puzzlekit.limits import Capture, TimeLimit
from puzzlekit.outcome import Kind, Outcome

from .guard import Guard, bytes_in
from .protocol import Plan, Reply, Request, Role, encode

DATA = Path(__file__).resolve().parents[1] / "data"
TEST_FILE = "<test>"

Names = dict[str, Any]


class Runner:
    """Takes the steps of a plan, as a Jupyter kernel would."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.folder = Path.cwd()
        self.data_files = _data_files(self.folder)
        self.failed_cells: set[int] = set()

        self.compiler = codeop.Compile()  # remembers `from __future__` imports
        self.compiler.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

        self.student = ModuleType("__main__")
        sys.modules["__main__"] = self.student
        sys.path.append(str(self.folder))  # for a module that the notebook itself writes
        # What Jupyter adds. IPython itself starts only for code that asks for it.
        vars(builtins).update(get_ipython=self.ipython, display=print)
        self.original_builtins = dict(vars(builtins))

        # Checks have their own globals. They find the student's names among their built-ins.
        self.check_builtins = dict(self.original_builtins)
        self.check_globals: Names = {"__builtins__": self.check_builtins, "__name__": "tests"}

    @functools.cache  # noqa: B019 (there is one runner, and it lives as long as the process)
    def ipython(self) -> object:
        from IPython.core.interactiveshell import InteractiveShell

        return InteractiveShell.instance(user_module=self.student)

    def run(self, request: Request) -> Reply:
        reply = Reply()
        if self.plan.error_ends_cell and request.cell in self.failed_cells:
            return reply
        output = Capture()
        start = time.process_time()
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
            reply.line = _cut_test_frames(error)
            reply.failure = from_error(error)
        reply.output = output.getvalue()
        reply.seconds = time.process_time() - start
        return reply

    def run_code(self, request: Request) -> None:
        """Runs a student's statement or a supplied cell, and undoes what would harm the tests."""
        code = self.compile_step(request)
        recursion_limit = sys.getrecursionlimit()
        session_records = _session_records()
        answers = self.callable_answers()
        importlib.invalidate_caches()  # an earlier statement may have written a module
        try:
            with TimeLimit(request.seconds):
                result = eval(code, vars(self.student))
                if inspect.iscoroutine(result):  # the code has a top-level `await`
                    importlib.import_module("asyncio").run(result)
        finally:
            # These two first, since any call of ours may depend on them.
            sys.setrecursionlimit(max(recursion_limit, sys.getrecursionlimit()))
            vars(builtins).update(self.original_builtins)
            _restore_session(session_records)
            self.restore_answers(answers)
        if request.role == Role.SUPPLIED:  # the checks get their own copy of what it defines
            self.show_student_names_to_checks()
            exec(code, self.check_globals)

    def compile_step(self, request: Request) -> CodeType:
        source = self.plan.sources[request.cell]
        file = f"<cel {request.cell}>"
        # So that a failure can quote its line, and the rules can read the source.
        lines = [f"{line}\n" for line in source.split("\n")]
        linecache.cache[file] = (len(source), None, lines, file)
        statements = _parse(source)
        if request.role == Role.STUDENT:
            statements = [statements[request.statement]]
        return self.compiler(ast.Module(statements, []), file, "exec")  # type: ignore[arg-type]

    def callable_answers(self) -> Names:
        names = vars(self.student)
        return {name: names[name] for name in self.plan.answers if callable(names.get(name))}

    def restore_answers(self, answers: Names) -> None:
        """Puts back each answer that a try-out such as `symbolen = symbolen(...)` has undone."""
        names = vars(self.student)
        for name, answer in answers.items():
            if not callable(names.get(name)):
                names[name] = answer

    def show_student_names_to_checks(self) -> None:
        """Lets the checks see the student's globals, except those that hide a built-in."""
        self.check_builtins.update(vars(self.student) | self.original_builtins)

    def run_test(self, request: Request) -> Reply:
        self.restore_files()
        random.seed(0)
        session.verdict = request.reported or request.ended_by
        source = self.plan.sources[request.cell]
        # The tests' files go where a try-out can't have used up the room.
        tempfile.tempdir = self.plan.spare_folder
        try:
            if request.role == Role.CHECK:
                self.show_student_names_to_checks()
                result = _evaluate(source, self.check_globals)
            else:
                # Among the student's names, as in nbgrader: such a test may replace or delete one.
                with session.replaced(self.names_only_checks_have()):
                    result = _evaluate(source, vars(self.student))
        finally:
            tempfile.tempdir = None
        if isinstance(result, Outcome):
            return Reply(outcome=result)
        if type(result) in (int, float):
            return Reply(points=result)
        return Reply()

    def names_only_checks_have(self) -> Names:
        taken = vars(self.student)
        return {name: value for name, value in self.check_globals.items() if name not in taken}

    def run_call(self, request: Request) -> Reply:
        self.restore_files()
        module, _, name = request.function.partition(":")
        function = getattr(importlib.import_module(module), name)
        return Reply(result=function(request.argument, self.check_globals))

    def restore_files(self) -> None:
        """Puts back the data files: one exercise's `open(name, "w")` must not cost the next."""
        with suppress(OSError):
            os.chdir(self.folder)
            for path, content in self.data_files.items():
                if not _is_intact(path, content):
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content)


def _data_files(folder: Path) -> dict[Path, bytes]:
    """The content of each of the assignment's files, by the path that it gets in `folder`."""
    files = [path for path in DATA.rglob("*") if path.is_file()]
    return {folder / path.relative_to(DATA): path.read_bytes() for path in files}


def _is_intact(path: Path, content: bytes) -> bool:
    # The size first, since the student's code may have made the file huge.
    return path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content


def _session_records() -> list[tuple[Names, Names]]:
    """Each of the session's dicts, with a copy of it.

    A pasted check runs as the student's code, and must not change what the real ones found.
    """
    shared = [value for name, value in vars(session).items() if not name.startswith("__")]
    return [(record, dict(record)) for record in shared if isinstance(record, dict)]


def _restore_session(records: list[tuple[Names, Names]]) -> None:
    for record, before in records:
        record.clear()
        record.update(before)


def _evaluate(source: str, names: Names) -> Any:
    """Runs a test cell, and gives the value of its last line if that is an expression."""
    statements = ast.parse(source).body
    last = statements[-1] if statements else None
    if not isinstance(last, ast.Expr):
        exec(compile(ast.Module(statements, []), TEST_FILE, "exec"), names)
        return None
    exec(compile(ast.Module(statements[:-1], []), TEST_FILE, "exec"), names)
    return eval(compile(ast.Expression(last.value), TEST_FILE, "eval"), names)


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


def _limit_resources(limits: dict[str, int]) -> None:
    if sys.platform != "win32":
        import resource

        for name, value in limits.items():
            with suppress(ValueError, OSError):  # macOS refuses some
                resource.setrlimit(getattr(resource, name), (value, value))


def _take_over_stdout() -> TextIO:
    """Gives the pipe to the grader, and leads the three standard streams nowhere."""
    to_grader = os.fdopen(os.dup(1), "w")
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    return to_grader


def _send(reply: Reply, to_grader: TextIO) -> None:
    to_grader.write(encode(reply))
    to_grader.flush()


def main() -> None:
    plan = Plan.decode(sys.stdin.readline())
    _limit_resources(plan.rlimits)
    to_grader = _take_over_stdout()
    pid = os.getpid()
    runner = Runner(plan)
    runner.restore_files()
    guard = Guard(plan.access, plan.refusal) if plan.access else None
    if guard:
        guard.install()
    _send(Reply(), to_grader)  # ready
    for request in plan.requests:
        reply = runner.run(request)
        if os.getpid() != pid:  # the student's code forked
            break
        if guard:
            if bytes_in(str(runner.folder)) > plan.scratch_bytes:
                reply = Reply(failure=runaway(Kind.MEMORY))
            reply.refused = guard.take_refusals()
        _send(reply, to_grader)
    os._exit(0)  # without waiting for the student's threads
