"""What can be asked about one traced line of a visible case. In doubt, nothing is asked.

As in the tracer, a *step* is the start of one of the student's lines; steps count from 0.
"""

import ast
import itertools
from collections import Counter
from collections.abc import Iterator
from types import FrameType

from puzzlekit.tracer import Call, Trace

from .program import FILE, Body, Program, is_stored, lines_of, targets_of
from .questions import Ask, Question
from .values import HARMLESS_BUILTINS, value_in

# What fits in a head, and in a minute.
MOST_STEPS = 30
MOST_CALLS = 3
MOST_PASSES = 3
LONGEST_ANSWER = 45
LARGEST_NUMBER = 31  # above it lie the character codes, which nobody need know by heart

_SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return, ast.Assert)
_LOOPS = (ast.For, ast.While)
_COMPUTING = (ast.Call, ast.BinOp, ast.Subscript, ast.ListComp, ast.JoinedStr)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)

# By the step at which a statement starts, the values of expressions just then.
Snapshots = dict[int, dict[ast.expr, str]]


class Watcher:
    """Notes, while the code runs, the values that a question may ask for."""

    def __init__(self, bodies: dict[str, Body]) -> None:
        self.snapshots: Snapshots = {}
        self._bodies = bodies
        self._latest: dict[FrameType, ast.stmt] = {}

    def look(self, frame: FrameType, step: int) -> None:
        body = self._bodies.get(frame.f_code.co_name)
        if step > MOST_STEPS or not body or frame.f_lineno not in body.statement_at:
            return
        statement = body.statement_at[frame.f_lineno]
        previous = self._latest.get(frame)
        if statement is previous:  # it goes on, on another line or in a comprehension
            return
        self._latest[frame] = statement
        watched = [*_expressions(statement), *targets_of(statement)]
        if previous:
            watched += targets_of(previous)
        self.snapshots[step] = {node: value_in(frame, node) for node in watched}


class Walk:
    """The last line of a case, followed for as long as a student could."""

    def __init__(
        self,
        program: Program,
        trace: Trace,
        snapshots: Snapshots,
        unforeseeable: set[int],
        is_whole: bool,
    ) -> None:
        """`is_whole` says that the trace has the line's whole run."""
        self._program = program
        self._trace = trace
        self._snapshots = snapshots
        self._unforeseeable = unforeseeable
        self._can_count_calls = is_whole and unforeseeable.isdisjoint(trace.lines)

    def questions(self, has_set_up: bool) -> Iterator[Question]:
        """All that can be asked. `has_set_up` says that other lines of the case ran first."""
        horizon = self._horizon()
        for name in self._program.functions:
            for question in self._about_function(name, has_set_up):
                if question.steps <= horizon:
                    yield question

    def _horizon(self) -> int:
        """How many steps a student can follow."""
        for step, line in enumerate(self._trace.lines[:MOST_STEPS]):
            if line in self._unforeseeable:
                return step
        return MOST_STEPS

    def _about_function(self, name: str, has_set_up: bool) -> Iterator[Question]:
        # Not those that Python writes itself, such as a dataclass's __init__.
        printed = [call for call in self._trace.calls if call.code.co_filename == FILE]
        calls = [call for call in printed if call.code.co_name == name]
        if not calls:
            return
        # Behind a cache, only the very first call is sure to run the function.
        is_wrapped = self._program.is_wrapped(name)
        if is_wrapped and has_set_up:
            return
        most_calls = 1 if is_wrapped else MOST_CALLS
        is_only_call = len(calls) == 1 and self._can_count_calls
        for number, call in enumerate(calls[:most_calls], start=1):
            for question in self._about_call(call):
                question.call = 0 if is_only_call else number
                yield question
        if len(calls) > 1 and self._can_count_calls and not is_wrapped:
            yield Question(
                Ask.COUNT,
                function=name,
                answer=str(len(calls)),
                steps=len(self._trace.lines),
                is_easy=len(calls) == 2,
            )

    def _about_call(self, call: Call) -> Iterator[Question]:
        yield from _about_arguments(call)
        body = self._program.bodies.get(call.name)
        if body:  # a supplied function has none
            yield from self._about_exit(call, body)
            yield from self._about_values(call, body)

    def _about_exit(self, call: Call, body: Body) -> Iterator[Question]:
        if len(body.exits) < 2 or not call.steps:
            return
        lines = self._trace.lines
        last = body.statement_at.get(lines[call.steps[-1]])
        if not last or not self._has_ended_by(call, body, last):
            return
        # A return is decided once it is reached, and an assert only once it has run.
        if isinstance(last, ast.Return) and not self._program.is_in(last, ast.Try, *_LOOPS):
            in_last = [step for step in call.steps if body.statement_at.get(lines[step]) is last]
            steps = in_last[0] + 1
        else:
            steps = len(lines)
        yield Question(
            Ask.EXIT, function=call.name, answer=str(last.lineno), steps=steps, is_easy=steps < 3
        )

    def _has_ended_by(self, call: Call, body: Body, last: ast.stmt) -> bool:
        """Whether the last statement that a call ran is surely what ended it."""
        if isinstance(last, ast.Return):
            if call.result is None:  # it did not return
                return False
            # After `if a: return b` on one line, None may come from running off the end.
            return last in body.on_own_lines or call.result != "None"
        if last not in body.exits or not call.error:
            return False
        inner_calls = [inner for inner in self._trace.calls if inner.parent is call]
        return not any(inner.error is call.error for inner in inner_calls)

    def _about_values(self, call: Call, body: Body) -> Iterator[Question]:
        starts = [step for step in call.steps if step in self._snapshots]
        passes: Counter[ast.stmt] = Counter()
        for step, next_step in itertools.zip_longest(starts, starts[1:]):
            statement = body.statement_at[self._trace.lines[step]]
            passes[statement] += 1
            turn = passes[statement] if self._program.is_in(statement, *_LOOPS) else 0
            if statement not in body.on_own_lines or turn > MOST_PASSES:
                continue
            questions = [
                *self._about_variables(call, statement, step, next_step),
                *self._about_expressions(call, statement, step),
            ]
            for question in questions:
                if _is_telling(question.answer, call):
                    question.line = statement.lineno
                    question.turn = turn
                    yield question

    def _about_variables(
        self, call: Call, statement: ast.stmt, step: int, next_step: int | None
    ) -> Iterator[Question]:
        """Asks for the new value of each variable that the statement changed."""
        if next_step is None or self._program.is_in(statement, ast.Try):  # it may have raised
            return
        if not isinstance(statement, _SIMPLE) or not _reads_a_variable(statement):
            return
        before = self._snapshots[step]
        after = self._snapshots[next_step]
        for target in targets_of(statement):
            if after[target] != before[target]:
                yield Question(
                    Ask.VARIABLE,
                    function=call.name,
                    answer=after[target],
                    steps=next_step,
                    about=ast.unparse(target),
                    is_easy=not any(_expressions(statement)),
                )

    def _about_expressions(self, call: Call, statement: ast.stmt, step: int) -> Iterator[Question]:
        """Asks for the value of each part of the statement, just before that runs."""
        if not isinstance(statement, (*_SIMPLE, ast.If)):
            return
        for expression in _expressions(statement):
            if not self._unforeseeable.isdisjoint(lines_of(expression)):
                continue
            answer = self._snapshots[step][expression]
            operations = list(_expressions(expression))
            yield Question(
                Ask.EXPRESSION,
                function=call.name,
                answer=answer,
                steps=step,
                about=ast.unparse(expression),
                is_easy=len(operations) < 2 or answer in ("[]", "''"),
            )


def _about_arguments(call: Call) -> Iterator[Question]:
    """Asks for the arguments of an inner call, unless its caller only passes on its own."""
    given = {name: text for name, text in call.arguments.items() if name not in ("self", "cls")}
    if not call.parent or not given or not all(given.values()):
        return
    is_passed_on = set(given.values()) <= set(call.parent.arguments.values())
    if is_passed_on or len("".join(given.values())) > LONGEST_ANSWER:
        return
    answer = ", ".join(f"{name} = {text}" for name, text in given.items())
    yield Question(
        Ask.ARGUMENTS, function=call.name, answer=answer, steps=call.start, about=", ".join(given)
    )


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    """The parts of a statement that compute something, without those inside a comprehension."""
    if isinstance(node, _COMPUTING) and not is_stored(node):
        is_short = len(ast.unparse(node)) <= LONGEST_ANSWER
        if is_short:
            yield node
    if not isinstance(node, (*_COMPREHENSIONS, ast.Lambda, ast.JoinedStr)):
        for part in ast.iter_child_nodes(node):
            if not isinstance(part, ast.stmt):
                yield from _expressions(part)


def _reads_a_variable(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.AugAssign):
        return True
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)}
    return bool(read - {"self", *HARMLESS_BUILTINS})


def _is_telling(answer: str, call: Call) -> bool:
    """Whether an answer is short and can't be guessed.

    The call's input and result don't tell either, since the assignment's text gives those.
    """
    if not 0 < len(answer) <= LONGEST_ANSWER or answer in ("True", "False", "None"):
        return False
    if answer.isdecimal() and int(answer) > LARGEST_NUMBER:
        return False
    return answer != call.result and answer not in call.arguments.values()
