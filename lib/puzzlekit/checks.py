"""A test cell: groups of cases that are collected first and run by `score`."""

import ast
import copy
import random
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from inspect import isfunction
from typing import Any, NamedTuple

from . import recheck, rules, session, standins, texts
from .cases import Case
from .diagnosis import prints_only, runaway, unavailable
from .limits import TimeLimit, TimeUp, guards
from .notebook import brief_stop
from .outcome import RUNAWAY, Failure, Group, Kind, Outcome
from .scratch import Scratch, checksum_of
from .tracer import Trace
from .values import plain_type

Generator = Callable[[random.Random], None]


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
    In a handout, visible cases that take over `visible_seconds` are too slow for the hidden ones.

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

    def __init__(
        self,
        name: str,
        points: float,
        title: str = "",
        seconds: float = 3,
        visible_seconds: float = 0,
    ) -> None:
        self.name = name
        self.title = title or name
        self.seconds = seconds
        self.visible_seconds = visible_seconds
        self._subject = name.partition(".")[0]
        if points:
            session.exercises.add(name)
        self._visible = _Plan(Group(texts.EXAMPLES, points))
        self._plans = [self._visible]
        self._filling = self._visible  # the plan that new cases go to
        self._hints: list[tuple[str, Callable[..., bool]]] = []
        self._rules: list[rules.Rule] = []
        self._stand_ins: dict[str, Callable[..., object]] = {}
        self._scratch = Scratch()
        self._checksums: dict[str, int] = {}  # of the assignment's own files, by name

    @property
    def cases(self) -> list[Case]:
        """The cases so far. Those of a hidden group come when `score` runs."""
        demands = [demand for plan in self._plans for demand in plan.demands]
        return [case for demand in demands for case in demand.cases]

    def call(self, *args: Any) -> Case:
        """A case that calls the function with a copy of `args`."""
        text = f"{self.name}({', '.join(map(repr, args))})"

        def action(*copies: Any) -> Any:
            return session.namespace()[self.name](*copies)

        return self._add(text, action, args)

    def run(self, *lines: str, **values: Any) -> Case:
        """A case that runs `lines` of code, which can use `values`. The last gives the result."""
        text = "\n".join(textwrap.dedent(part).strip() for part in lines)

        def action() -> Any:
            *set_up, last = ast.parse(text).body
            subject = session.namespace()[self._subject]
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
        self._rules.append(partial(rules.forbidden_use, {*rules.READY_MADE_SORTS, *also}))

    def forbid_loops(self) -> None:
        """Give no points to code with `for` or `while`, in helpers too. Comprehensions are fine."""
        self._rules.append(rules.loop)

    def require_recursion(self) -> None:
        """Give no points unless the function or a helper calls itself."""
        self._rules.append(rules.missing_recursion)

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

    def stand_in(self, correct: Any, fits: Callable[[], bool | None] = lambda: True) -> None:
        """Let later tests call `correct`, if the student's function or method fails its own.

        For a method, a class gives all its methods at once. `fits()` says whether the student's
        class gives their attributes the same meaning. If not, no method that uses one is helped.
        None means that this can't be told: the method is helped, and the teacher hears of a loss.
        """
        session.fits[self._subject] = fits
        if isinstance(correct, type) and self._subject != self.name:
            methods = {key: item for key, item in vars(correct).items() if isfunction(item)}
            self._stand_ins = {f"{self._subject}.{key}": item for key, item in methods.items()}
        else:
            self._stand_ins = {self.name: correct}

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
                outcome.remarks += recheck.passed_over(outcome) + recheck.earlier_mistake(outcome)
        session.stand_ins.update(self._stand_ins)
        subject = session.namespace().get(self._subject)
        check = session.Check(lambda: self._outcome([self._visible_plan()]), outcome, subject)
        session.checks[self.name, self.title] = check
        return outcome

    def _visible_plan(self) -> _Plan:
        group = Group(self._visible.group.name, self._visible.group.points)
        return _Plan(group, demands=self._visible.demands)

    def _outcome(self, plans: list[_Plan]) -> Outcome:
        outcome = Outcome(self.name, self.title, [plan.group for plan in plans])
        try:
            if failure := self._obstacle():
                for group in outcome.groups:
                    group.failure = failure
            else:
                self._scratch.restore()
                self._generate(plans)
                stood_in = self._run_groups(plans)
                self._judge_speed(plans[0])
                outcome.remarks = [texts.STAND_IN.format(name=name) for name in stood_in]
                if any(case.changed_arguments for case in self.cases):
                    outcome.remarks.append(texts.CHANGED_ARGUMENT)
        finally:
            self._scratch.remove()
        return outcome

    def _obstacle(self) -> Failure | None:
        """Why no case is run at all."""
        if isinstance(session.verdict, Kind):
            return runaway(session.verdict)
        if failure := unavailable(self.name):
            return failure
        return rules.first_broken(self.name, self._rules) if self._rules else None

    def _generate(self, plans: list[_Plan]) -> None:
        """Add the cases of the hidden groups, shortest first."""
        for plan in plans:
            if plan.generate:
                self._filling = plan
                with _as_grader_fault(plan.group):
                    plan.generate(random.Random(f"{self.title}/{plan.group.name}"))
                    plan.demands.sort(key=lambda demand: len(demand.cases[0].text))

    def _run_groups(self, plans: list[_Plan]) -> list[str]:
        """Give each group its failure, if any. Returns the stand-ins that earned points."""
        waiting = [plan for plan in plans if not plan.group.failure]
        stood_in: list[str] = []
        with suppress(TimeUp), guards(), TimeLimit(self.seconds) as limit:
            choices = standins.choices(self.name)
            while waiting and not limit.expired:
                plan = waiting[0]
                with _as_grader_fault(plan.group):
                    stood_in += self._run_group(plan, choices, limit)
                del waiting[0]
                if _is_runaway(plan.group.failure):
                    break
        ran_away = any(_is_runaway(plan.group.failure) for plan in plans)
        for plan in waiting:
            not_tried = Failure(Kind.BLOCKED, texts.NOT_TRIED)
            plan.group.failure = not_tried if ran_away else runaway(Kind.TIMEOUT)
        return list(dict.fromkeys(name.rpartition(".")[2] for name in stood_in))

    def _run_group(self, plan: _Plan, choices: standins.Choices, limit: TimeLimit) -> list[str]:
        """Pass the group if it passes whole with any one set of stand-ins, and give that set."""
        if not plan.demands and plan.group.points:
            raise ValueError("a group with points has no cases")
        for names in choices.options:
            with standins.in_place(names):
                failures = (self._meet(demand, limit) for demand in plan.demands)
                failure = next(filter(None, failures), None)
            if not failure:
                plan.group.failure = None
                return names
            if names == choices.telling or not plan.group.failure:
                plan.group.failure = failure
            if _is_runaway(failure):
                break
        plan.group.because = choices.unhelped
        return []

    def _meet(self, demand: _Demand, limit: TimeLimit) -> Failure | None:
        """Run cases until enough of them have passed, or no longer can."""
        needed, cases = demand
        failures: list[Failure] = []
        for tried, case in enumerate(cases, start=1):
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

    def _judge_speed(self, visible: _Plan) -> None:
        """Fail right answers that are slow in a handout, and say what slow code computes twice."""
        group = visible.group
        cases = [case for demand in visible.demands for case in demand.cases]
        if self.visible_seconds and len(self._plans) == 1 and not group.failure:
            slowest = max(cases, key=lambda case: case.seconds)
            if self._is_slow(cases):
                group.failure = Failure(Kind.TIMEOUT, texts.TOO_SLOW, call=slowest.text)
        if group.failure and group.failure.kind == Kind.TIMEOUT:
            trace = Trace()
            with suppress(TimeUp), guards(), TimeLimit(1):
                trace.run(max(cases, key=lambda case: case.seconds).attempt)
            group.failure.hint = trace.repeated_work() or group.failure.hint

    def _is_slow(self, cases: list[Case]) -> bool:
        """Whether they take too long twice: once may be an import, or Python tidying its memory."""
        if sum(case.seconds for case in cases) > self.visible_seconds:
            self._run_groups([self._visible_plan()])
        return sum(case.seconds for case in cases) > self.visible_seconds


def _is_runaway(failure: Failure | None) -> bool:
    return failure is not None and failure.kind in RUNAWAY


@contextmanager
def _as_grader_fault(group: Group) -> Iterator[None]:
    """Record an exception in the block as a fault of the test, and not of the student."""
    try:
        yield
    except Exception as error:
        group.failure = Failure(Kind.GRADER_FAULT, texts.GRADER_FAULT, result=repr(error))
