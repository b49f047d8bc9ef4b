"""The process in which one student's code runs."""

import ast
import builtins
import codeop
import functools
import importlib
import inspect
import linecache
import marshal
import os
import random
import re
import sys
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from types import CodeType, ModuleType
from typing import Any, TextIO

from puzzlekit import Rules, Test, session
from puzzlekit.capture import Capture
from puzzlekit.diagnosis import from_error, runaway
from puzzlekit.limits import TimeLimit
from puzzlekit.outcome import Kind, Outcome

from . import gallery
from .apart import OwnModules, builtins_for_notebook
from .data import DataFiles, set_temporary_folder
from .protocol import TEST_FILE, Plan, Reply, Request, Role, encode

GALLERY = gallery.GALLERY
_OUTCOME = (Outcome.__module__, Outcome.__name__)

Names = dict[str, Any]


class Runner:
    """Takes the steps of a plan, as a Jupyter kernel would."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.folder = os.getcwd()
        self.data_files = DataFiles(self.folder)
        self.cell = -1  # the one that is running
        self.failed_cells: set[int] = set()
        self.drawing_cells = {step.cell for step in plan.requests if step.role == Role.FIGURES}

        self.compiler = codeop.Compile()  # remembers `from __future__` imports
        self.compiler.flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT

        # What Jupyter adds. IPython itself starts only for code that asks for it.
        vars(builtins).update(get_ipython=self.ipython, display=GALLERY.display)
        sys.path.append(self.folder)  # for a module that the notebook itself writes

        session.exercises.update(plan.answers)
        self.own_modules = OwnModules()
        if self.drawing_cells:
            os.environ["MPLBACKEND"] = "module://_inside.backend"
            sys.modules[gallery.__name__] = gallery  # so that the backend gets this very gallery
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
        # Figures go to the gallery, also after `%matplotlib inline` and from IPython's `display`.
        shell.register_magic_function(lambda line: None, magic_name="matplotlib")
        formatter = shell.display_formatter.ipython_display_formatter
        formatter.for_type_by_name("matplotlib.figure", "Figure", GALLERY.keep)
        return shell

    def run(self, request: Request) -> Reply:
        reply = Reply()
        if self.plan.error_ends_cell and request.cell in self.failed_cells:
            return reply
        functions = self.functions() if self.plan.keeps_names else {}
        output = Capture()
        start = time.process_time()
        try:
            with redirect_stdout(output), redirect_stderr(output):
                self.take_step(request, reply)
        except BaseException as error:
            self.failed_cells.add(request.cell)
            reply.line = _cut_test_frames(error)
            reply.failure = from_error(error)
        if self.plan.keeps_names and request.role in (Role.STUDENT, Role.SUPPLIED):
            reply.taken = self.put_back(functions)
        reply.output = output.getvalue()
        reply.seconds = time.process_time() - start
        return reply

    def take_step(self, request: Request, reply: Reply) -> None:
        """Does what the request asks, and puts what that gives in the reply."""
        if request.cell != self.cell:
            self.cell = request.cell
            GALLERY.begin_cell(is_open=request.cell in self.drawing_cells)
        match request.role:
            case Role.STUDENT:
                self.run_statement(request)
            case Role.SUPPLIED:
                self.run_supplied(request)
            case Role.CHECK | Role.PLAIN_TEST:
                result = self.run_test(request)
                # A helper in a cell that is the student's to change gives their copy's Outcome.
                if (type(result).__module__, type(result).__name__) == _OUTCOME:
                    reply.outcome = result
                elif type(result) in (int, float):
                    reply.points = result
            case Role.FIGURES:
                reply.figures = GALLERY.figures  # first, so that a failure below leaves these
                with TimeLimit(request.seconds):
                    GALLERY.show()

    def run_statement(self, request: Request) -> None:
        statements = self.statements_of(request.cell)
        statement = statements[request.statement]
        tree: ast.AST = ast.Module([statement], [])
        if request.cell in self.drawing_cells:
            if "IPython.display" in sys.modules:
                self.ipython()
            if statement is statements[-1] and isinstance(statement, ast.Expr):
                tree = ast.Expression(statement.value)  # Jupyter shows its value
        self.run_code(tree, request)

    def run_supplied(self, request: Request) -> None:
        """Runs a supplied cell for the student, and again for the checks."""
        statements = self.statements_of(request.cell)
        needed = [node for node in statements if not self.is_unused_kit_import(node)]
        try:
            self.run_code(ast.Module(needed, []), request)
        except Exception:
            with suppress(Exception):  # the first error is the one to report
                self.supply_checks(statements, request.cell)
            raise
        self.supply_checks(statements, request.cell)

    def supply_checks(self, statements: list[ast.stmt], cell: int) -> None:
        self.show_student_names_to_checks()
        _evaluate(self.compile(ast.Module(statements, []), cell), self.check_globals)

    def is_unused_kit_import(self, statement: ast.stmt) -> bool:
        """Whether only the tests need these names, which saves loading the student's puzzlekit."""
        if not isinstance(statement, ast.ImportFrom) or statement.module != "puzzlekit":
            return False
        words = re.findall(r"\w+", "\n".join(self.plan.sources.values()))
        return all(words.count(alias.asname or alias.name) == 1 for alias in statement.names)

    def statements_of(self, cell: int) -> list[ast.stmt]:
        return _parse(self.plan.sources[cell])

    def compile(self, tree: ast.AST, cell: int) -> CodeType:
        source = self.plan.sources[cell]
        file = f"<cel {cell}>"
        # So that a failure can quote its line, and the rules can read the source.
        lines = [f"{line}\n" for line in source.split("\n")]
        linecache.cache[file] = (len(source), None, lines, file)
        mode = "eval" if isinstance(tree, ast.Expression) else "exec"
        return self.compiler(tree, file, mode)  # type: ignore[arg-type]

    def run_code(self, tree: ast.AST, request: Request) -> None:
        """Runs code among the student's names, and undoes what would harm the next step."""
        code = self.compile(tree, request.cell)
        recursion_limit = sys.getrecursionlimit()
        importlib.invalidate_caches()  # an earlier statement may have written a module
        try:
            with TimeLimit(request.seconds):
                GALLERY.keep(_evaluate(code, vars(self.student)))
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
        shadows = names.keys() & self.original_builtins.keys() - set(self.plan.own_names)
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
        self.data_files.restore()
        random.seed(0)
        session.verdict = request.reported or request.ended_by
        body, last = marshal.loads(bytes.fromhex(self.plan.tests[request.cell]))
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
        set_temporary_folder(self.plan.spare_folder)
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
    guard = None
    if plan.access:
        from .guard import Guard, bytes_in

        guard = Guard(plan.access, plan.refusal)
    runner = Runner(plan)
    runner.data_files.restore()
    if guard:
        guard.install()
    _send(Reply(), to_grader)  # ready
    for request in plan.requests:
        reply = runner.run(request)
        if os.getpid() != pid:  # the student's code forked
            break
        if guard:
            if bytes_in(runner.folder) > plan.scratch_bytes:
                reply = Reply(failure=runaway(Kind.MEMORY))
            reply.refused = guard.take_refusals()
        _send(reply, to_grader)
    os._exit(0)  # without waiting for the student's threads
