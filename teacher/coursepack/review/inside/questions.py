"""What can be asked about one traced line of a visible case. In doubt, nothing is asked."""

import ast
import builtins
import copy
import itertools
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import StrEnum
from types import FrameType, SimpleNamespace
from typing import Any

from puzzlekit.tracer import Call, Trace

from .program import FILE, Program, lines_of, statements_in, targets_of

# What fits in a head, and in a minute.
MOST_STEPS = 30
MOST_CALLS = 3
MOST_PASSES = 3
LONGEST_ANSWER = 45
LONGEST_OPERAND = 90
LARGEST_NUMBER = 31  # above it lie the character codes, which nobody need know by heart

_SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return, ast.Assert)
_LOOPS = (ast.For, ast.While)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_HARMLESS = """abs all any bool chr dict divmod enumerate int isinstance len list max min ord range
    reversed set sorted str sum tuple zip""".split()


class Ask(StrEnum):
    VARIABLE = "variable"  # its value after a line
    EXPRESSION = "expression"  # its value before a line
    EXIT = "exit"  # the line that ends a call
    ARGUMENTS = "arguments"  # of a later call
    COUNT = "count"  # of a function's calls


@dataclass
class Question:
    kind: Ask
    function: str
    answer: str
    steps: int  # how far one must follow the code
    call: int = 0  # which call of the function, from 1; 0 if there is just one
    line: int = 0
    turn: int = 0  # which pass through the line within that call, from 1; 0 outside a loop
    about: str = ""  # the variable, the expression or the parameters
    is_easy: bool = False  # only to be asked if there is nothing better
    case: str = ""
    files: dict[str, str] = field(default_factory=dict)


def written(value: object) -> str:
    """Plain data as Python writes it, a set in order. Empty for anything else."""
    with suppress(ValueError, RecursionError):
        return _written(value)
    return ""


def _written(value: Any) -> str:
    kind = type(value)
    if kind in (str, int, bool, type(None)) or (kind is float and len(repr(value)) < 5):
        return repr(value)
    if kind not in (list, tuple, dict, set) or len(value) > LONGEST_OPERAND:
        raise ValueError
    if kind is dict:
        return "{" + ", ".join(f"{_written(k)}: {_written(v)}" for k, v in value.items()) + "}"
    parts = [_written(part) for part in value]
    if kind is set:
        return "{" + ", ".join(sorted(parts)) + "}" if parts else "set()"
    if kind is list:
        return f"[{', '.join(parts)}]"
    return f"({parts[0]},)" if len(parts) == 1 else f"({', '.join(parts)})"


class Body:
    """One of the student's functions, line by line."""

    def __init__(self, function: ast.FunctionDef) -> None:
        statements = list(statements_in(function))
        self.exits = [s for s in statements if isinstance(s, ast.Return | ast.Raise | ast.Assert)]
        self.at = {line: statement for statement in statements for line in lines_of(statement)}
        # A tracer can't tell apart the statements in `if a: b` or `a; b`.
        sharing = Counter(line for statement in statements for line in _head(statement))
        self.clear = {s for s in statements if all(sharing[line] == 1 for line in _head(s))}


def _head(statement: ast.stmt) -> range:
    """Its lines, without those of the block below it."""
    match statement:
        case ast.If(test=last) | ast.While(test=last) | ast.For(iter=last):
            return range(statement.lineno, lines_of(last).stop)
    return lines_of(statement)[:1] if hasattr(statement, "body") else lines_of(statement)


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    """The parts of a statement that compute something, without those inside a comprehension."""
    if isinstance(node, ast.Call | ast.BinOp | ast.Subscript | ast.ListComp | ast.JoinedStr):
        is_read = not isinstance(getattr(node, "ctx", None), ast.Store)
        if is_read and len(ast.unparse(node)) <= LONGEST_ANSWER:
            yield node
    if not isinstance(node, (*_COMPREHENSIONS, ast.Lambda, ast.JoinedStr)):
        for part in ast.iter_child_nodes(node):
            if not isinstance(part, ast.stmt):
                yield from _expressions(part)


def _value(expression: ast.expr, frame: FrameType) -> str:
    """Worked out on copies of plain data, so that looking changes nothing."""
    visible = frame.f_globals | dict.fromkeys(frame.f_code.co_varnames, object) | {**frame.f_locals}
    scope: dict[str, Any] = {}
    for node in ast.walk(expression):
        match node:
            case ast.Attribute(ast.Name("self"), name):
                value = getattr(visible.get("self"), "__dict__", {}).get(name, object)
                if _is_small(value):
                    setattr(scope.setdefault("self", SimpleNamespace()), name, value)
            case ast.Name(name) if name in visible and _is_small(visible[name]):
                scope[name] = visible[name]
    if not scope:  # it is the same for any input
        return ""
    harmless = {name: vars(builtins)[name] for name in _HARMLESS if name not in visible}
    copies = copy.deepcopy(scope)
    with suppress(Exception):
        value = eval(ast.unparse(expression), copies | {"__builtins__": harmless})
        return written(value) if copies == scope else ""
    return ""


def _is_small(value: object) -> bool:
    return 0 < len(written(value)) <= LONGEST_OPERAND


class Walk:
    """The last line of a case, followed for as long as a student could."""

    def __init__(self, program: Program, bodies: dict[str, Body], unforeseeable: set[int]) -> None:
        self._program, self._bodies, self._unforeseeable = program, bodies, unforeseeable
        self._seen: dict[int, dict[ast.expr, str]] = {}  # by step
        self._previous: dict[FrameType, ast.stmt] = {}

    def look(self, frame: FrameType, step: int) -> None:
        body = self._bodies.get(frame.f_code.co_name)
        if step > MOST_STEPS or not body or frame.f_lineno not in body.at:
            return
        statement, before = body.at[frame.f_lineno], self._previous.get(frame)
        if statement is not before:
            self._previous[frame] = statement
            watched = [*_expressions(statement), *targets_of(statement)]
            watched += targets_of(before) if before else []
            self._seen[step] = {node: _value(node, frame) for node in watched}

    def questions(self, trace: Trace, is_whole: bool, has_set_up: bool) -> Iterator[Question]:
        """`is_whole` says that the trace holds the line's whole run."""
        unclear = (n for n, line in enumerate(trace.lines) if line in self._unforeseeable)
        horizon = min(next(unclear, MOST_STEPS), MOST_STEPS)
        is_whole = is_whole and self._unforeseeable.isdisjoint(trace.lines)
        # Not those that Python writes itself, such as a dataclass's __init__.
        printed = [call for call in trace.calls if call.code.co_filename == FILE]
        for name in self._program.functions:
            calls = [call for call in printed if call.code.co_name == name]
            is_wrapped = bool(calls) and self._program.is_wrapped(name)
            if is_wrapped and has_set_up:
                continue
            found = []
            for number, call in enumerate(calls[: 1 if is_wrapped else MOST_CALLS], start=1):
                about_call = list(self._arguments(call))
                if name in self._bodies:
                    about_call += [*self._exit(call, trace), *self._values(call, trace)]
                for question in about_call:
                    question.call = 0 if len(calls) == 1 and is_whole else number
                found += about_call
            if len(calls) > 1 and is_whole and not is_wrapped:
                count = Question(Ask.COUNT, name, str(len(calls)), len(trace.lines))
                found.append(replace(count, is_easy=len(calls) == 2))
            yield from (question for question in found if question.steps <= horizon)

    def _arguments(self, call: Call) -> Iterator[Question]:
        given = {name: text for name, text in call.arguments.items() if name not in ("self", "cls")}
        if call.parent and given and all(given.values()):
            answer = ", ".join(f"{name} = {text}" for name, text in given.items())
            is_passed_on = set(given.values()) <= set(call.parent.arguments.values())
            if len("".join(given.values())) <= LONGEST_ANSWER and not is_passed_on:
                yield Question(Ask.ARGUMENTS, call.name, answer, call.start, about=", ".join(given))

    def _exit(self, call: Call, trace: Trace) -> Iterator[Question]:
        body = self._bodies[call.name]
        if len(body.exits) < 2 or not call.steps:
            return
        last = body.at.get(trace.lines[call.steps[-1]])
        if isinstance(last, ast.Return):
            # After `if a: return b` on one line, None may come from running off the end.
            has_ended = call.result is not None and (last in body.clear or call.result != "None")
        else:
            is_passing = any(c.error is call.error and c.parent is call for c in trace.calls)
            has_ended = last in body.exits and bool(call.error) and not is_passing
        if last and has_ended:
            # A return is decided once it is reached, and an assert only once it has run.
            own = (n for n in reversed(call.steps) if body.at.get(trace.lines[n]) is last)
            steps = min(own) + 1 if self._is_final(last) else len(trace.lines)
            yield Question(Ask.EXIT, call.name, str(last.lineno), steps, is_easy=steps < 3)

    def _is_final(self, statement: ast.stmt) -> bool:
        may_go_on = self._program.is_in(statement, ast.Try, *_LOOPS)
        return isinstance(statement, ast.Return) and not may_go_on

    def _values(self, call: Call, trace: Trace) -> Iterator[Question]:
        body = self._bodies[call.name]
        entries = [step for step in call.steps if step in self._seen]
        passed: list[ast.stmt] = []
        for step, following in itertools.zip_longest(entries, entries[1:]):
            statement = body.at[trace.lines[step]]
            passed.append(statement)
            turn = passed.count(statement) if self._program.is_in(statement, *_LOOPS) else 0
            if statement not in body.clear or turn > MOST_PASSES:
                continue
            before, found = self._seen[step], []
            is_done = following and not self._program.is_in(
                statement, ast.Try
            )  # it may have raised
            if isinstance(statement, _SIMPLE) and is_done and _reads_a_variable(statement):
                after = self._seen[following]
                changed = [node for node in targets_of(statement) if after[node] != before[node]]
                found += [(Ask.VARIABLE, node, after[node], following) for node in changed]
            if isinstance(statement, (*_SIMPLE, ast.If)):
                nodes = _expressions(statement)
                clear = [n for n in nodes if self._unforeseeable.isdisjoint(lines_of(n))]
                found += [(Ask.EXPRESSION, node, before[node], step) for node in clear]
            for kind, node, answer, steps in found:
                if _is_telling(answer, call):
                    line, about = statement.lineno, ast.unparse(node)
                    if kind == Ask.VARIABLE:
                        is_easy = not any(_expressions(statement))
                    else:
                        is_easy = len([*_expressions(node)]) < 2 or answer in ("[]", "''")
                    yield Question(kind, call.name, answer, steps, 0, line, turn, about, is_easy)


def _reads_a_variable(statement: ast.stmt) -> bool:
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    read = {name.id for name in names if isinstance(name.ctx, ast.Load)} - {"self", *_HARMLESS}
    return bool(read) or isinstance(statement, ast.AugAssign)


def _is_telling(answer: str, call: Call) -> bool:
    """Not to be guessed, and not the input or the result, which the assignment's text gives."""
    if not 0 < len(answer) <= LONGEST_ANSWER or answer in ("True", "False", "None"):
        return False
    if answer.isdecimal() and int(answer) > LARGEST_NUMBER:
        return False
    return answer != call.result and answer not in call.arguments.values()
