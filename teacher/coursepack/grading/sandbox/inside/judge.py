"""The process that runs the master's checks. It has the answers, and none of the student's code."""

import ast
import os
import random
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

from puzzlekit import session, student
from puzzlekit.causes import Kind
from puzzlekit.checks import Scoring
from puzzlekit.diagnosis import runaway
from puzzlekit.limits import RECURSION_LIMIT
from puzzlekit.outcome import Outcome

from .answers import replace_answers
from .confinement import confine
from .data import restore_data, set_temporary_folder
from .notebook_code import add_jupyters_names, compiled_cell, evaluate, remember_source
from .orders import Again, Order, Part, Verdict
from .protocol import Pipes, to_json
from .remote import Gone, RanAhead, Remote


@dataclass
class _Check:
    """A test cell that has run, up to the point where it needs a student."""

    scored: list[Callable[[], Outcome]]  # the last gives the cell's outcome
    names: dict[str, Any]  # the globals at its end, which a later cell may have changed
    tries_stand_ins: bool

    @property
    def tests(self) -> list[Scoring]:
        return [one for one in self.scored if isinstance(one, Scoring)]

    def lost_to(self, kind: Kind) -> Outcome | None:
        """The outcome of a `Test` during which the student's process ended."""
        if not isinstance(last := self.scored[-1], Scoring):
            return None
        groups = [replace(plan.group, failure=runaway(kind)) for plan in last.paper.plans]
        outcome = Outcome(last.paper.name, last.paper.title, groups)
        last.record(outcome)
        return outcome


class Judge:
    def __init__(self, pipes: Pipes) -> None:
        self._remote = student.current = Remote(pipes)
        self._checks: dict[str, _Check] = {}
        self._folder = os.getcwd()
        sys.path.append(self._folder)
        main = sys.modules["__main__"] = ModuleType("__main__")
        add_jupyters_names(main)
        self._names = vars(main)

    def prepare(self, part: Part) -> Verdict:
        """Runs a cell of the master."""
        restore_data(self._folder)
        random.seed(0)
        file = f"<{part.name or hash(part.source)}>"
        remember_source(file, part.source)
        self._remote.scored = []
        try:
            statements = ast.parse(part.source).body
            if not part.name:
                self._define(statements, file, part.is_shared)
                return Verdict()
            result = evaluate(self._names, *compiled_cell(statements, file))
        except Exception as error:
            places = traceback.walk_tb(error.__traceback__)
            lines = [line for frame, line in places if frame.f_code.co_filename == file]
            return Verdict(error=_in_words(error), line=lines[0] if lines else 0)
        if not self._remote.scored or result is not self._remote.scored[-1]:
            return Verdict(error="it does not end with .score()")
        check = _Check(self._remote.scored, dict(self._names), part.tries_stand_ins)
        self._checks[part.name] = check
        return Verdict()

    def _define(self, statements: list[ast.stmt], file: str, is_shared: bool) -> None:
        for statement in statements:
            with suppress(Exception):  # it may need the student's code, which no check does
                evaluate(self._names, *compiled_cell([statement], file))
            name = getattr(statement, "name", "")
            if is_shared and isinstance(self._names.get(name), type):
                self._remote.shared.add(self._names[name])

    def examine(self, order: Order) -> Verdict:
        if order.earlier is not None:
            self._start_over(order.earlier)
        check = self._checks[order.name]
        if any(_overlap(test.paper.name, lent) for test in check.tests for lent in order.lent):
            return Verdict(again=Again.HAS_STAND_IN)
        self._names.clear()
        self._names.update(check.names)
        self._remote.begin(order.is_batched)
        try:
            outcome = self._outcome(check)
        except RanAhead:
            return Verdict(again=Again.RAN_AHEAD)
        except Gone as gone:
            return Verdict(check.lost_to(gone.kind), ended_by=gone.kind)
        except Exception as error:
            return Verdict(error=_in_words(error), lent=sorted(self._remote.lent))
        return Verdict(outcome, lent=sorted(self._remote.lent))

    def _start_over(self, earlier: dict[str, Outcome]) -> None:
        session.checks.clear()
        session.stand_ins.clear()
        for name, outcome in earlier.items():
            for test in self._checks[name].tests[-1:] if name in self._checks else []:
                test.record(outcome)

    def _outcome(self, check: _Check) -> Outcome:
        for test in check.tests if check.tries_stand_ins else []:
            test.paper.demanded.clear()  # a stand-in need not keep the exercise's rules
            self._remote.ask(replace_answers, session.stand_ins | test.paper.stand_ins)
        return [scored() for scored in check.scored][-1]


def _overlap(one: str, other: str) -> bool:
    """Whether these are the same name, or a class and one of its methods."""
    return f"{one}.".startswith(f"{other}.") or f"{other}.".startswith(f"{one}.")


def _in_words(error: Exception) -> str:
    return traceback.format_exception_only(error)[-1].strip()


def main() -> None:
    pipes = Pipes()
    spare_folder, _ = confine()
    set_temporary_folder(spare_folder)
    sys.setrecursionlimit(3 * RECURSION_LIMIT)  # for a value as deep as the student's code can make
    judge = Judge(pipes)
    pipes.write(to_json(Verdict()))  # ready
    with suppress(EOFError):
        while True:
            message = pipes.read()
            is_part = isinstance(message, Part)
            pipes.write(to_json(judge.prepare(message) if is_part else judge.examine(message)))
