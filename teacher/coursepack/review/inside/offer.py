"""Runs the visible cases of one test cell on a student's code, and offers questions about it."""

import ast
import builtins
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from puzzlekit import Test, session
from puzzlekit.limits import TimeLimit, TimeUp, guards
from puzzlekit.tracer import Trace

from .program import SET_TYPES, Program, is_set, word
from .questions import Question
from .values import written
from .walk import Walk, Watcher

MOST_CASES = 4  # that give questions
MOST_LINES = 3  # of a case
LONGEST_LINE = 60
LONGEST_FILE = 120
TRACED_STEPS = 1500
TRACE_SECONDS = 1


@dataclass
class Inquiry:
    """What the sandbox is asked about one test cell."""

    exercise: str
    check: str  # a test cell that uses puzzlekit, as students have it
    plain_cases: list[str]  # or else what a cell's plain asserts call
    statements: list[tuple[int, str]]  # the code to run, each with the number of its first line
    last_own_line: int  # higher numbers are of supplied code
    seed: str


@dataclass
class Offer:
    """The sandbox's answer to an inquiry."""

    questions: list[Question] = field(default_factory=list)
    failing_case: str = ""  # the first that does not run to its end
    error: str = ""  # the name of what it raised

    @classmethod
    def from_data(cls, data: Any) -> "Offer":
        """Raises TypeError if the data is not that of an offer."""
        as_sent = cls(**data)
        questions = [Question(**fields) for fields in data.get("questions", [])]
        return replace(as_sent, questions=questions)


def offer(message: dict[str, Any], check_globals: dict[str, Any]) -> dict[str, Any]:
    """The Offer for an Inquiry, both as plain data."""
    inquiry = Inquiry(**message)
    test = _test_of(inquiry, check_globals)
    cases = _Cases(Program(inquiry.statements, inquiry.last_own_line), test)
    errors = cases.try_out()
    sound = [text for text, error in errors.items() if not error]
    failing = [text for text, error in errors.items() if error not in ("", _WantsInput.__name__)]
    answer = Offer(_questions(cases, sound, inquiry.seed))
    if failing:
        answer.failing_case = failing[0]
        answer.error = errors[answer.failing_case]
    return asdict(answer)


def _test_of(inquiry: Inquiry, check_globals: dict[str, Any]) -> Test:
    """A test with the cell's visible cases, none of which has run."""
    if not inquiry.check:
        test = Test(inquiry.exercise, points=0)
        for text in inquiry.plain_cases:
            test.run(text)
        return test
    session.namespace().clear()  # so the cell's `score()` finds nothing to try its cases on
    earlier = _tests_in(check_globals)
    exec(inquiry.check, check_globals)
    new = [test for test in _tests_in(check_globals) if test not in earlier]
    return new[-1]


def _tests_in(names: dict[str, Any]) -> list[Test]:
    return [value for value in names.values() if isinstance(value, Test)]


def _questions(cases: "_Cases", texts: list[str], seed: str) -> list[Question]:
    """The questions about a few of these cases, taken by chance."""
    # Each line of a case is worth asking about, after the lines before it.
    openings = list(dict.fromkeys(opening for text in texts for opening in _openings(text)))
    random.Random(seed).shuffle(openings)
    questions = []
    with suppress(TimeUp), guards(), TimeLimit(TRACE_SECONDS) as limit:
        for lines in openings:
            new = cases.questions(lines)
            if limit.expired:  # the code may have taken another path because of it
                break
            questions += new
            if len({question.case for question in questions}) == MOST_CASES:
                break
    return questions


def _openings(text: str) -> Iterator[tuple[str, ...]]:
    """A case's first line, its first two, and so on, for as long as they fit on a sheet."""
    lines = []
    for statement in ast.parse(text).body[:MOST_LINES]:
        line = ast.unparse(statement)
        if len(line) > LONGEST_LINE or "\n" in line:
            return
        lines.append(line)
        yield tuple(lines)


class _Cases:
    """Runs a test's cases from their text, as the page prints it."""

    def __init__(self, program: Program, test: Test) -> None:
        self._program = program
        self._test = test
        self._subject = test.name.partition(".")[0]  # the function or class that is tested
        on_disk = {path.as_posix() for path in Path().rglob("*")}
        self._all_files = on_disk.union(test.files)
        self._unforeseeable = cache(partial(program.unforeseeable, self._all_files))

    def _start_afresh(self) -> dict[str, Any]:
        """Starts the student's code anew. Gives the global names for a case."""
        for name, content in self._test.files.items():
            Path(name).write_bytes(content.encode())
        names = self._program.load()
        names.setdefault("input", _no_input)
        if self._subject not in names:
            return {}
        return {self._subject: names[self._subject]}

    def try_out(self) -> dict[str, str]:
        """Runs the cases until time is up. Gives the name of each one's error, by its text.

        The name is empty if the case runs to its end, or to a refusal of the student's own.
        """
        texts = dict.fromkeys(case.text for case in self._test.cases)
        errors = {}
        with suppress(TimeUp), guards(), TimeLimit(self._test.seconds) as limit:
            for text in filter(self._stands_alone, texts):
                errors[text] = TimeUp.__name__  # unless it ends in time
                error = self._error_of(text)
                if limit.expired:
                    break
                errors[text] = error
        return errors

    def _error_of(self, text: str) -> str:
        try:
            exec(text, self._start_afresh())
        except BaseException as error:
            return "" if self._is_refusal(error) else type(error).__name__
        return ""

    def _stands_alone(self, text: str) -> bool:
        """Whether a case can run from its text alone.

        It can't if the test passes it values, or has an argument that can't be typed.
        """
        try:
            tree = ast.parse(text)
        except SyntaxError:
            return False
        names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
        assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        known = {*assigned, self._subject, *vars(builtins)}
        return all(name.id in known for name in names)

    def _is_refusal(self, error: BaseException) -> bool:
        """Whether the error comes from a `raise` or an `assert` that the student wrote."""
        innermost = error.__traceback__
        if not innermost or isinstance(error, NotImplementedError):
            return False
        while innermost.tb_next:
            innermost = innermost.tb_next
        body = self._program.bodies.get(innermost.tb_frame.f_code.co_name)
        if not body:
            return False
        statement = body.statement_at.get(innermost.tb_lineno)
        if isinstance(statement, ast.Assert):
            return isinstance(error, AssertionError)
        return isinstance(statement, ast.Raise)

    def questions(self, lines: tuple[str, ...]) -> list[Question]:
        """The questions about the last of these lines, if a reader can follow them all."""
        case = "\n".join(lines)
        nodes = list(ast.walk(ast.parse(case)))
        constants = {node.value for node in nodes if isinstance(node, ast.Constant)}
        file_names = constants & self._all_files
        files = {
            name: content
            for name, content in self._test.files.items()
            if name in file_names and len(content) <= LONGEST_FILE
        }
        if len(files) < len(file_names):  # the sheet can't show them all
            return []
        unforeseeable = self._unforeseeable(any(is_set(node, SET_TYPES) for node in nodes))
        if not all(map(self._program.functions_at, unforeseeable)):
            return []
        questions, lines_run = self._follow(lines, unforeseeable)
        needs = sorted({*map(word, nodes), *self._program.functions_at(*lines_run)})
        return [replace(question, case=case, files=files, needs=needs) for question in questions]

    def _follow(
        self, lines: tuple[str, ...], unforeseeable: set[int]
    ) -> tuple[list[Question], list[int]]:
        """Traces the lines. Gives what can be asked about the last, and the code lines that ran."""
        *set_up, last = lines
        names = self._start_afresh()
        set_up_trace = Trace(TRACED_STEPS, show=lambda _: "")
        set_up_trace.run(partial(exec, "\n".join(set_up), names))
        if set_up_trace.error or unforeseeable.intersection(set_up_trace.lines):
            return [], []
        watcher = Watcher(self._program.bodies)
        trace = Trace(TRACED_STEPS, show=written, look=watcher.look)
        trace.run(partial(exec, last, names))
        is_whole = len(trace.lines) < TRACED_STEPS
        walk = Walk(self._program, trace, watcher.snapshots, unforeseeable, is_whole)
        return list(walk.questions(has_set_up=bool(set_up))), set_up_trace.lines + trace.lines


class _WantsInput(BaseException):
    """Ends a case that asks for input, since what a user types is not in a case's text."""


def _no_input(*_: object) -> None:
    raise _WantsInput
