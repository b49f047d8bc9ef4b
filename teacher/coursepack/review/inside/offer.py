"""Runs the visible cases of one test cell on a student's code, and offers questions about it."""

import ast
import builtins
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from puzzlekit import Test, session
from puzzlekit.limits import TimeLimit, TimeUp, guards
from puzzlekit.tracer import Trace

from .program import Program, is_set
from .questions import Body, Question, Walk, written

MOST_CASES = 4  # that give questions
MOST_LINES, LONGEST_LINE, LONGEST_FILE = 3, 60, 120
TRACED_STEPS = 1500
TRACE_SECONDS = 1


@dataclass
class Inquiry:
    exercise: str
    check: str  # a test cell that uses puzzlekit, as students have it
    plain_cases: list[str]  # or else what a cell's plain asserts call
    statements: list[tuple[int, str]]  # the code to run, each with the number of its first line
    own_lines: int  # higher numbers are of supplied code
    seed: str


@dataclass
class Offer:
    questions: list[Question] = field(default_factory=list)
    failing_case: str = ""  # the first that does not run to its end
    error: str = ""  # the name of what it raised


def offer(message: dict[str, Any], checks: dict[str, Any]) -> dict[str, Any]:
    """The Offer for an Inquiry, both as plain data. `checks` has the test cells' global names."""
    inquiry = Inquiry(**message)
    test = _test_of(inquiry, checks)
    cases = _Cases(inquiry, test.name.partition(".")[0], test.files)
    found = Offer()
    texts = list(dict.fromkeys(case.text for case in test.cases))
    sound = cases.try_out(texts, test.seconds, found)
    # Each line of a case is worth asking about, after the lines before it.
    openings = list(dict.fromkeys(opening for text in sound for opening in _openings(text)))
    random.Random(inquiry.seed).shuffle(openings)
    with suppress(TimeUp), guards(), TimeLimit(TRACE_SECONDS) as limit:
        for lines in openings:
            questions = cases.questions(lines)
            if limit.expired:  # the code may have taken another path because of it
                break
            found.questions += questions
            if len({question.case for question in found.questions}) == MOST_CASES:
                break
    return asdict(found)


def _test_of(inquiry: Inquiry, checks: dict[str, Any]) -> Test:
    """A test with the cell's visible cases, none of which has run."""
    if not inquiry.check:
        test = Test(inquiry.exercise, points=0)
        for text in inquiry.plain_cases:
            test.run(text)
        return test
    session.namespace().clear()  # so the cell's `score()` finds nothing to try its cases on
    earlier = [item for item in checks.values() if isinstance(item, Test)]
    exec(inquiry.check, checks)
    made = [item for item in checks.values() if isinstance(item, Test) and item not in earlier]
    return made[-1]


def _openings(text: str) -> Iterator[tuple[str, ...]]:
    lines: tuple[str, ...] = ()
    for statement in ast.parse(text).body[:MOST_LINES]:
        line = ast.unparse(statement)
        if len(line) > LONGEST_LINE or "\n" in line:
            return
        lines = (*lines, line)
        yield lines


class _Cases:
    """Runs a case's text, as the page prints it."""

    def __init__(self, inquiry: Inquiry, subject: str, files: dict[str, str]) -> None:
        self._program, self._subject, self._files = Program(inquiry.statements), subject, files
        self._all_files = {*files, *(path.as_posix() for path in Path().rglob("*"))}
        functions = self._program.functions.items()
        self._bodies = {name: Body(f) for name, f in functions if f.lineno <= inquiry.own_lines}
        self._unforeseeable: dict[bool, set[int]] = {}

    def _fresh(self) -> dict[str, Any]:
        """Starts the student's code anew. Gives the global names for a case."""
        for name, content in self._files.items():
            Path(name).write_bytes(content.encode())
        names = self._program.load()
        names.setdefault("input", _no_input)
        return {name: names[name] for name in names.keys() & {self._subject}}

    def try_out(self, texts: list[str], seconds: float, found: Offer) -> list[str]:
        """The cases that run to their end, or to a refusal of the student's own."""
        sound, errors = [], {}
        with suppress(TimeUp), guards(), TimeLimit(seconds) as limit:
            for text in filter(self._stands_alone, texts):
                errors[text] = TimeUp.__name__
                error = self._error_of(text)
                if limit.expired:
                    break
                errors[text] = error
                if not error:
                    sound.append(text)
        failing = [pair for pair in errors.items() if pair[1] not in ("", _WantsInput.__name__)]
        if failing:
            found.failing_case, found.error = failing[0]
        return sound

    def _error_of(self, text: str) -> str:
        try:
            exec(text, self._fresh())
        except BaseException as error:
            return "" if self._is_refusal(error) else type(error).__name__
        return ""

    def _stands_alone(self, text: str) -> bool:
        """It doesn't if the test passes it values, or has an argument that can't be typed."""
        try:
            names = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)]
        except SyntaxError:
            return False
        known = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        return {name.id for name in names} <= {*known, self._subject, *vars(builtins)}

    def _is_refusal(self, error: BaseException) -> bool:
        last = error.__traceback__
        while last and last.tb_next:
            last = last.tb_next
        body = self._bodies.get(last.tb_frame.f_code.co_name) if last else None
        if not last or not body or isinstance(error, NotImplementedError):
            return False
        statement = body.at.get(last.tb_lineno)
        if isinstance(statement, ast.Assert):
            return isinstance(error, AssertionError)
        return isinstance(statement, ast.Raise)

    def questions(self, lines: tuple[str, ...]) -> list[Question]:
        case = "\n".join(lines)
        nodes = list(ast.walk(ast.parse(case)))
        named = {node.value for node in nodes if isinstance(node, ast.Constant)} & self._all_files
        files = {name: text for name, text in self._files.items() if name in named}
        if len(files) < len(named) or any(len(text) > LONGEST_FILE for text in files.values()):
            return []
        has_set = any(is_set(node, {"set", "frozenset"}) for node in nodes)
        if has_set not in self._unforeseeable:
            self._unforeseeable[has_set] = self._program.unforeseeable(self._all_files, has_set)
        unforeseeable = self._unforeseeable[has_set]
        if not all(map(self._program.is_in_function, unforeseeable)):
            return []
        scope = self._fresh()
        *set_up, last = lines
        before = Trace(TRACED_STEPS, lambda _: "")
        before.run(partial(exec, "\n".join(set_up), scope))
        if before.error or unforeseeable.intersection(before.lines):
            return []
        walk = Walk(self._program, self._bodies, unforeseeable)
        trace = Trace(TRACED_STEPS, written, walk.look).run(partial(exec, last, scope))
        is_whole = len(trace.lines) < TRACED_STEPS
        found = walk.questions(trace, is_whole, bool(set_up))
        return [replace(question, case=case, files=files) for question in found]


class _WantsInput(BaseException):
    """What a user types is not in a case's text."""


def _no_input(*_: object) -> None:
    raise _WantsInput
