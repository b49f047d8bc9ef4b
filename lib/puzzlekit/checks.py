"""A test cell: groups of cases that are collected first and run by `score`."""

import ast
import copy
import random
import textwrap
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from . import session, standing, standins, texts
from .cases import Blocked, Case
from .diagnosis import prints_only, runaway, unavailable
from .limits import TimeLimit, TimeUp, guards
from .notebook import brief_stop
from .outcome import RUNAWAY, Failure, Group, Kind, Outcome
from .rules import READY_MADE_SORTS, forbidden_use
from .scratch import Scratch, checksum_of
from .values import plain_type

Generator = Callable[[random.Random], None]
# One way to run a case: with some stand-ins in place, or with none.
Setting = Callable[[], AbstractContextManager[None]]


class _Demand(NamedTuple):
    needed: int  # how many of the cases must pass: mostly one of one
    cases: list[Case]


@dataclass
class _Plan:
    group: Group
    generate: Generator | None = None  # adds the cases of a hidden group
    demands: list[_Demand] = field(default_factory=list)


class Test:
    """The checks for the function, class or `Class.method` called `name`.

    Each hidden group earns its share of `points`, all or nothing. The visible cases earn the rest,
    so in a released notebook they are worth the whole cell, as nbgrader's Validate requires.
    `title` replaces the name in the feedback. `seconds` is the CPU time for the whole cell.

    Example:
        def square(number):
            return number * number

        test = Test("square", points=5)
        test.call(3).returns(9)

        @test.hidden("negatief", 4, "Een kwadraat is nooit negatief.")
        def _(rng):
            number = rng.randint(-99, -1)
            test.call(number).returns(number**2)

        test.score()
    """

    __test__ = False  # not one for pytest

    def __init__(self, name: str, points: float, title: str = "", seconds: float = 3) -> None:
        self.name = name
        self.title = title or name
        self.seconds = seconds
        self._subject = name.partition(".")[0]
        self._visible = _Plan(Group(texts.EXAMPLES, points))
        self._plans = [self._visible]
        self._filling = self._visible  # the plan that new cases, and blame, go to
        self._hints: list[tuple[str, Callable[..., bool]]] = []
        self._banned: set[str] = set()
        self._stand_in: Callable[..., object] | None = None
        self._support: Callable[[Any], object] | None = None
        self._wrapped: Any = None
        self._scratch = Scratch()
        self._checksums: dict[str, int] = {}  # of the assignment's own files, by name

    @property
    def cases(self) -> list[Case]:
        """The cases so far. Those of a hidden group come when `score` runs."""
        demands = [demand for plan in self._plans for demand in plan.demands]
        return [case for demand in demands for case in demand.cases]

    @property
    def files(self) -> dict[str, str]:
        """The content of each file that `file` made, by its name."""
        return self._scratch.contents

    def call(self, *args: Any) -> Case:
        """A case that calls the function with a copy of `args`."""
        text = f"{self.name}({', '.join(map(repr, args))})"

        def action(*copies: Any) -> Any:
            function = self._wrapped or session.namespace()[self.name]
            return function(*copies)

        return self._add(text, action, args)

    def run(self, *lines: str, **values: Any) -> Case:
        """A case that runs `lines` of code, which can use `values`. The last gives the result."""
        text = "\n".join(textwrap.dedent(part).strip() for part in lines)

        def action() -> Any:
            *set_up, last = ast.parse(text).body
            subject = self._wrapped or session.namespace()[self._subject]
            scope = copy.deepcopy(values) | {self._subject: subject}
            try:
                exec(compile(ast.Module(set_up, []), "<test>", "exec"), scope)
            except Exception as error:
                vars(error)["in_set_up"] = True
                raise
            if not isinstance(last, ast.Expr):
                raise SyntaxError("the last line of a case must be an expression")
            return eval(compile(ast.Expression(last.value), "<test>", "eval"), scope)

        return self._add(text, action)

    def _add(self, text: str, action: Callable[..., Any], args: tuple[Any, ...] = ()) -> Case:
        case = Case(self._scratch.without_folder(text), action, args)
        case.is_first = not self._filling.demands
        self._filling.demands.append(_Demand(1, [case]))
        return case

    def at_least(self, count: int, cases: list[Case]) -> None:
        """Demand only `count` of these `cases`, for answers that may be wrong now and then."""
        others = [demand for demand in self._filling.demands if demand.cases[0] not in cases]
        self._filling.demands = [*others, _Demand(count, cases)]

    def file(self, name: str, content: str) -> str:
        """The path of a file with this `name` and `content`, which lasts as long as this test."""
        return self._scratch.add(name, content)

    def needs_file(self, name: str, checksum: int) -> None:
        """Don't blame the code for a case on the file `name` if that has lost this `checksum`."""
        self._checksums[name] = checksum

    def hint(self, text: str, when: Callable[..., bool]) -> None:
        """Show `text` with each failure that `when(result or exception, *arguments)` recognises."""
        self._hints.append((text, when))

    def forbid_sorting(self, *also: str) -> None:
        """Give no points to code that uses a ready-made sort, or a function named in `also`."""
        self._banned |= {*READY_MADE_SORTS, *also}

    def hidden(self, name: str, points: float, reason: str) -> Callable[[Generator], None]:
        """A decorator for a function that adds a group's cases, given a seeded random generator.

        The group earns `points` of the cell's. Students see its `name`, and `reason` if it fails.
        """

        def register(generate: Generator) -> None:
            group = Group(name, points, hidden=True, reason=reason)
            self._plans.append(_Plan(group, generate))
            left = self._visible.group.points - points
            self._visible.group.points = left if abs(left) > 1e-9 else 0  # 1 - 0.8 - 0.2 is not 0
            if self._visible.group.points < 0:
                raise ValueError(f"The hidden groups of {self.title} are worth more than its cell")

        return register

    def stand_in(self, correct: Callable[..., object]) -> None:
        """Let later exercises call the function `correct`, if the student's fails its tests."""
        self._stand_in = correct

    def support(self, wrap: Callable[[Any], object]) -> None:
        """Run each case on `wrap(the student's class)`, which stands in for failed methods."""
        self._support = wrap

    def blame(self, title: str) -> None:
        """Note that `support` helps or excuses this case for a mistake in the step `title`."""
        if title not in self._filling.group.because:
            self._filling.group.because.append(title)

    @staticmethod
    def failed(name: str) -> bool:
        """Whether a test cell for the exercise called `name` has failed."""
        return any(outcome.name == name and not outcome.passed for outcome in _outcomes_so_far())

    def score(self) -> Outcome:
        """Run the cases. End the cell with this: the result is its score and its feedback."""
        # What an earlier run of this cell found no longer applies, even if this one is stopped.
        session.checks.pop((self.name, self.title), None)
        if isinstance(session.verdict, Outcome):
            outcome = session.verdict
            self._scratch.remove()
        else:
            with brief_stop():
                outcome = self._outcome(self._plans)
                outcome.remarks += standing.passed_over(outcome)
                if not self._support:  # which has stood in for the earlier mistakes
                    outcome.remarks += standing.earlier_mistake(outcome)
        if self._stand_in:
            session.stand_ins[self.name] = self._stand_in
        subject = session.namespace().get(self._subject)
        check = session.Check(self._visible_outcome, outcome, subject)
        session.checks[self.name, self.title] = check
        return outcome

    def _visible_outcome(self) -> Outcome:
        group = Group(self._visible.group.name, self._visible.group.points)
        return self._outcome([_Plan(group, demands=self._visible.demands)])

    def _outcome(self, plans: list[_Plan]) -> Outcome:
        outcome = Outcome(self.name, self.title, [plan.group for plan in plans])
        try:
            if failure := self._obstacle():
                for group in outcome.groups:
                    group.failure = failure
            else:
                self._scratch.restore()
                self._generate(plans)
                choices = standins.choices(self._subject)
                self._run_groups(plans, self._settings(choices))
                outcome.remarks = self._remarks(stood_in=choices[0])
        finally:
            self._scratch.remove()
        return outcome

    def _obstacle(self) -> Failure | None:
        """Why no case is run at all."""
        if isinstance(session.verdict, Kind):
            return runaway(session.verdict)
        if failure := unavailable(self.name):
            return failure
        return forbidden_use(self.name, self._banned) if self._banned else None

    def _generate(self, plans: list[_Plan]) -> None:
        """Add the cases of the hidden groups, shortest first."""
        for plan in plans:
            if plan.generate:
                self._filling = plan
                with _as_grader_fault(plan.group):
                    plan.generate(random.Random(f"{self.title}/{plan.group.name}"))
                    plan.demands.sort(key=lambda demand: len(demand.cases[0].text))

    def _settings(self, choices: list[dict[str, Any]]) -> list[Setting]:
        if self._support:
            return [self._supported, partial(self._supported, everywhere=True), nullcontext]
        return [partial(session.replaced, choice) for choice in choices]

    @contextmanager
    def _supported(self, everywhere: bool = False) -> Iterator[None]:
        """Give the case the wrapped class; with `everywhere`, the student's code gets it too.

        `super(Inventaris, self)` needs their class, and `Inventaris.volledig(self)` needs ours.
        """
        assert self._support
        self._wrapped = self._support(session.namespace()[self._subject])
        try:
            with session.replaced({self._subject: self._wrapped} if everywhere else {}):
                yield
        finally:
            self._wrapped = None

    def _run_groups(self, plans: list[_Plan], settings: list[Setting]) -> None:
        waiting = [plan for plan in plans if not plan.group.failure]
        with suppress(TimeUp), guards(), TimeLimit(self.seconds) as limit:
            while waiting and not limit.expired:
                plan = self._filling = waiting[0]
                with _as_grader_fault(plan.group):
                    self._run_group(plan, settings, limit)
                del waiting[0]
                if _is_runaway(plan.group.failure):
                    break
            if self._support:
                with suppress(Exception):  # such as from a result that can't be compared
                    self._try_unaided(plans, limit)
        ran_away = any(_is_runaway(plan.group.failure) for plan in plans)
        for plan in waiting:
            not_tried = Failure(Kind.BLOCKED, texts.NOT_TRIED)
            plan.group.failure = not_tried if ran_away else runaway(Kind.TIMEOUT)

    def _run_group(self, plan: _Plan, settings: list[Setting], limit: TimeLimit) -> None:
        """Pass the group if it passes whole in any one setting, or else keep its first failure."""
        if not plan.demands and plan.group.points:
            raise ValueError("a group with points has no cases")
        for setting in settings:
            failure, excused = self._meet_all(plan.demands, setting, limit)
            if setting is settings[0] or not failure:
                plan.group.failure = failure
                plan.group.excused = excused
            if not failure or _is_runaway(failure):
                break
        if self._support:
            group = plan.group
            group.because = group.because or [step.title for step in self._failed_steps()]
            group.helped = not group.failure and bool(group.because or group.excused)

    def _failed_steps(self) -> list[Outcome]:
        failed = [outcome for outcome in _outcomes_so_far() if not outcome.passed]
        return [outcome for outcome in failed if outcome.name.partition(".")[0] == self._subject]

    def _try_unaided(self, plans: list[_Plan], limit: TimeLimit) -> None:
        """Find out which groups needed their support. This comes last, so it costs no points."""
        groups = [plan.group for plan in plans]
        groups += [group for step in self._failed_steps() for group in step.groups]
        if any(_is_runaway(group.failure) for group in groups):
            return
        for plan in plans:
            if plan.group.helped or not (plan.group.hidden or plan.group.failure):
                failure, excused = self._meet_all(plan.demands, nullcontext, limit)
                plan.group.helped = bool(failure or excused)
                if not plan.group.helped:
                    plan.group.excused = 0
                    plan.group.because.clear()

    def _meet_all(
        self, demands: list[_Demand], setting: Setting, limit: TimeLimit
    ) -> tuple[Failure | None, int]:
        """The first failure, and the number of demands that could not be judged."""
        failure = None
        excused = 0
        for demand in demands:
            try:
                if failure := self._meet(demand, setting, limit):
                    break
            except Blocked:
                # Only `support` has a reason to raise it; otherwise it is the student's code.
                excused = excused + 1 if self._support else len(demands)
        if demands and excused >= len(demands):
            so_far = [self.title, *(outcome.title for outcome in _outcomes_so_far())]
            if set(self._filling.group.because).issubset(so_far):  # no later step judges them
                failure = Failure(Kind.BLOCKED, texts.BLOCKED)
        return failure, excused

    def _meet(self, demand: _Demand, setting: Setting, limit: TimeLimit) -> Failure | None:
        """Run cases until enough of them have passed, or no longer can."""
        needed, cases = demand
        failures: list[Failure] = []
        for tried, case in enumerate(cases, start=1):
            with setting():
                failure = case.attempt()
            if _is_runaway(failure):
                return failure
            if limit.expired:
                raise TimeUp  # the student's code caught it, and carried on
            if failure:
                failures.append(self._explained(failure, case))
            if len(failures) > len(cases) - needed:
                return failures[0]
            if tried - len(failures) == needed:
                break
        return None

    def _explained(self, failure: Failure, case: Case) -> Failure:
        for name, checksum in self._checksums.items():
            if name in case.text and checksum_of(name) != checksum:
                return Failure(Kind.BLOCKED, texts.FILE_CHANGED.format(name=name))
        if failure.kind == Kind.PRINTED and not prints_only(self.name):
            failure.kind = Kind.WRONG_TYPE
            failure.message = texts.NOTHING_RETURNED
        elif failure.kind == Kind.WRONG_TYPE and self._is_type_of_other_case(case):
            failure.kind = Kind.WRONG_VALUE
            failure.message = texts.WRONG_VALUE
        for text, when in self._hints:
            with suppress(Exception):  # a result of a shape that this hint is not about
                if when(case.got, *case.args):
                    failure.hint = text
                    break
        return failure

    def _is_type_of_other_case(self, case: Case) -> bool:
        """Whether the result's type is right for other input: a function may give two types."""
        if self._subject != self.name:  # a method
            return False
        other_types = {other.type for other in self.cases} - {case.type}
        return plain_type(case.got) in other_types

    def _remarks(self, stood_in: dict[str, Any]) -> list[str]:
        remarks = []
        if any(case.changed_arguments for case in self.cases):
            remarks.append(texts.CHANGED_ARGUMENT)
        return remarks + [texts.STAND_IN.format(name=name) for name in stood_in]


def _outcomes_so_far() -> list[Outcome]:
    return [check.outcome for check in session.checks.values()]


def _is_runaway(failure: Failure | None) -> bool:
    return failure is not None and failure.kind in RUNAWAY


@contextmanager
def _as_grader_fault(group: Group) -> Iterator[None]:
    """Record an exception in the block as a fault of the test, and not of the student."""
    try:
        yield
    except Exception as error:
        group.failure = Failure(Kind.GRADER_FAULT, texts.GRADER_FAULT, result=repr(error))
