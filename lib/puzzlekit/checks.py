"""A test cell: groups of cases that are collected first and run by `score`."""

import ast
import copy
import random
import tempfile
import textwrap
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import session, standins, texts
from .cases import Blocked, Case
from .diagnosis import plain_type, runaway, unavailable
from .limits import TimeLimit, TimeUp, guards
from .outcome import RUNAWAY, Failure, Group, Kind, Outcome
from .rules import READY_MADE_SORTS, forbidden_use

Generator = Callable[[random.Random], None]


@dataclass
class _Plan:
    group: Group
    generate: Generator | None = None
    # Each entry holds cases and how many of them must pass: mostly one of one.
    demands: list[tuple[int, list[Case]]] = field(default_factory=list)


class Test:
    """The checks for the function, class or `Class.method` called `name`.

    Each hidden group earns its own points, all or nothing. The visible cases earn the rest,
    so in a released notebook they are worth the whole cell, as nbgrader's Validate requires.
    """

    __test__ = False  # not one for pytest

    def __init__(self, name: str, points: float, title: str = "", seconds: float = 3) -> None:
        self.name = name
        self.title = title or name
        self.seconds = seconds
        self._subject = name.partition(".")[0]
        self._plans = [_Plan(Group(texts.EXAMPLES, points))]
        self._open = self._plans[0]
        self._hints: list[tuple[str, Callable[..., bool]]] = []
        self._banned: set[str] = set()
        self._stand_in: Callable[..., object] | None = None
        self._support: Callable[[Any], object] | None = None
        self._choices: list[dict[str, Any]] = []
        self._folder: Path | None = None
        self._cleanup = ExitStack()

    def call(self, *args: Any) -> Case:
        """A case that calls the function with a copy of these arguments."""
        text = f"{self.name}({', '.join(map(repr, args))})"
        if self._folder:
            text = text.replace(repr(str(self._folder / "_"))[1:-2], "")
        return self._add(Case(text, lambda *own: session.namespace()[self.name](*own), args))

    def run(self, *lines: str, **values: Any) -> Case:
        """A case that runs lines of code, which can use `values`. The last gives the result."""
        text = "\n".join(textwrap.dedent(part).strip() for part in lines)

        def action() -> Any:
            *set_up, last = ast.parse(text).body
            scope = copy.deepcopy(values) | {self._subject: session.namespace()[self._subject]}
            try:
                exec(compile(ast.Module(set_up, []), "<test>", "exec"), scope)
            except Exception as error:
                vars(error)["in_set_up"] = True
                raise
            return eval(ast.unparse(last), scope)

        return self._add(Case(text, action))

    def _add(self, case: Case) -> Case:
        case.is_first = not self._open.demands
        self._open.demands.append((1, [case]))
        return case

    def at_least(self, count: int, cases: list[Case]) -> None:
        """Demand only `count` of these cases, for answers that may be wrong now and then."""
        others = [demand for demand in self._open.demands if demand[1][0] not in cases]
        self._open.demands = [*others, (count, cases)]

    def file(self, name: str, content: str) -> str:
        """The path of a temporary file that lasts as long as this test."""
        if not self._folder:
            folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            self._folder = Path(self._cleanup.enter_context(folder))
        (self._folder / name).write_bytes(content.encode())
        return str(self._folder / name)

    def hint(self, text: str, when: Callable[..., bool]) -> None:
        """A hint for each failure that `when(result or exception, *arguments)` recognises."""
        self._hints.append((text, when))

    def forbid_sorting(self, *also: str) -> None:
        """Any ready-made sort, or a function named in `also`, costs all points."""
        self._banned |= {*READY_MADE_SORTS, *also}

    def hidden(self, name: str, points: float, reason: str) -> Callable[[Generator], None]:
        """Decorates a function that adds a group's cases, given a seeded random generator."""

        def register(generate: Generator) -> None:
            self._plans.append(_Plan(Group(name, points, hidden=True, reason=reason), generate))
            self._plans[0].group.points -= points
            if self._plans[0].group.points < 0:
                raise ValueError(f"The hidden groups of {self.title} are worth more than its cell")

        return register

    def stand_in(self, correct: Callable[..., object]) -> None:
        """What later exercises get to call if this function fails its tests."""
        self._stand_in = correct

    def support(self, wrap: Callable[[Any], object]) -> None:
        """Run each case on `wrap(the student's class)`, which stands in for failed methods."""
        self._support = wrap

    @staticmethod
    def failed(name: str) -> bool:
        """Whether a test cell for this exercise has failed."""
        return any(o.name == name and not o.passed for o in session.outcomes.values())

    def score(self) -> Outcome:
        """Run the cases. End the cell with this: the result is its score and its feedback."""
        outcome = Outcome(self.name, self.title, [plan.group for plan in self._plans])
        session.outcomes.pop(self.title, None)
        with self._cleanup:
            if isinstance(session.verdict, Outcome):
                outcome = session.verdict
            elif failure := self._obstacle():
                for group in outcome.groups:
                    group.failure = failure
            else:
                self._choices = standins.choices(self._subject)
                self._run_groups()
                outcome.remarks = self._remarks(outcome)
        if self._stand_in:
            session.stand_ins[self.name] = self._stand_in
        session.outcomes[self.title] = outcome
        session.tested[self.name] = session.namespace().get(self._subject), outcome
        return outcome

    def _obstacle(self) -> Failure | None:
        if isinstance(session.verdict, Kind):
            return runaway(session.verdict)
        failure = unavailable(self.name)
        return failure or (forbidden_use(self.name, self._banned) if self._banned else None)

    def _run_groups(self) -> None:
        for plan in self._plans:
            self._open = plan
            with _own_faults(plan.group):
                if plan.generate:
                    plan.generate(random.Random(f"{self.title}/{plan.group.name}"))
                    plan.demands.sort(key=lambda demand: len(demand[1][0].text))
        waiting = [plan for plan in self._plans if not plan.group.failure]
        with suppress(TimeUp), guards(), TimeLimit(self.seconds) as limit:
            while waiting and not limit.expired:
                plan = waiting[0]
                with _own_faults(plan.group):
                    self._run_group(plan, limit)
                if waiting.pop(0).group.failure and _is_runaway(plan.group.failure):
                    break
        stopped = any(_is_runaway(plan.group.failure) for plan in self._plans)
        for plan in waiting:
            not_tried = Failure(Kind.BLOCKED, texts.NOT_TRIED)
            plan.group.failure = not_tried if stopped else runaway(Kind.TIMEOUT)

    def _run_group(self, plan: _Plan, limit: TimeLimit) -> None:
        """A group passes if it does so as a whole, with any one choice of stand-ins."""
        if not plan.demands and plan.group.points:
            raise ValueError("a group with points has no cases")
        choices: list[Callable[[], dict[str, Any]]] = [choice.copy for choice in self._choices]
        if self._support:
            choices = [self._supported, dict]
        for choice in choices:
            failure, excused = None, 0
            for needed, cases in plan.demands:
                try:
                    if failure := self._meet(needed, cases, choice, limit):
                        break
                except Blocked:
                    # Only `support` has a reason to raise it; otherwise it is the student's code.
                    excused = excused + 1 if self._support else len(plan.demands)
            if plan.demands and excused >= len(plan.demands):
                failure = Failure(Kind.BLOCKED, texts.BLOCKED)
            if choice is choices[0] or not failure:
                plan.group.failure, plan.group.excused = failure, excused
            if not failure or _is_runaway(failure):
                return

    def _supported(self) -> dict[str, Any]:
        assert self._support
        return {self._subject: self._support(session.namespace()[self._subject])}

    def _meet(
        self, needed: int, cases: list[Case], choice: Callable[[], dict[str, Any]], limit: TimeLimit
    ) -> Failure | None:
        """Run cases until `needed` of them have passed, or no longer can."""
        failures: list[Failure] = []
        for tried, case in enumerate(cases, start=1):
            with session.replaced(choice()):
                failure = case.attempt()
            if _is_runaway(failure):
                return failure
            if limit.expired:
                raise TimeUp  # the student's code caught it, and carried on
            failures += [self._explained(failure, case)] if failure else []
            if len(failures) > len(cases) - needed:
                return failures[0]
            if tried - len(failures) == needed:
                break
        return None

    def _explained(self, failure: Failure, case: Case) -> Failure:
        if failure.kind == Kind.WRONG_TYPE and plain_type(case.got) in self._types() - {case.type}:
            failure.kind, failure.message = Kind.WRONG_VALUE, texts.WRONG_VALUE
        for text, when in reversed(self._hints):
            with suppress(Exception):  # a result of a shape that this hint is not about
                failure.hint = text if when(case.got, *case.args) else failure.hint
        return failure

    def _cases(self) -> list[Case]:
        return [case for plan in self._plans for _, cases in plan.demands for case in cases]

    def _types(self) -> set[type | None]:
        """What the function gives for some input: `make_change` gives a list or a bool."""
        return {case.type for case in self._cases()} if self._subject == self.name else set()

    def _remarks(self, outcome: Outcome) -> list[str]:
        remarks = [texts.CHANGED_ARGUMENT] * any(case.changed_arguments for case in self._cases())
        for name in standins.used_by(self._subject):
            if name in self._choices[0]:
                remarks.append(texts.STAND_IN.format(name=name))
            elif not outcome.passed and not session.tested[name][1].passed:
                remarks.append(texts.BUILDS_ON.format(name=name))
        return remarks


def _is_runaway(failure: Failure | None) -> bool:
    return failure is not None and failure.kind in RUNAWAY


@contextmanager
def _own_faults(group: Group) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        group.failure = Failure(Kind.GRADER_FAULT, texts.GRADER_FAULT, result=repr(error))
