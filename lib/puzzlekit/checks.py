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
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from . import recheck, render, rules, session, standins, texts
from .cases import Case
from .causes import RUNAWAY, SETTLED, Cause, Kind
from .diagnosis import changed_file, runaway, unavailable
from .limits import TimeLimit, TimeUp, guards
from .notebook import brief_stop
from .outcome import Failure, Group, Outcome
from .slips import refined
from .tracer import Trace
from .values import plain_type

Generator = Callable[[random.Random], None]
_Demand = tuple[int, list[Case]]  # how many of these cases must pass: mostly one of one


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
        self._visible = _Plan(Group("voorbeelden", points))
        self._plans = [self._visible]
        self._filling = self._visible  # the plan that new cases go to
        self._hints: list[tuple[str, Callable[..., bool]]] = []
        self._rules: list[rules.Rule] = []
        self._stand_ins: dict[str, Callable[..., object]] = {}
        self._folder: TemporaryDirectory[str] | None = None
        self._files: dict[Path, str] = {}  # the content of each one that `file` made
        self._checksums: dict[str, int] = {}  # of the assignment's own files, by name

    @property
    def cases(self) -> list[Case]:
        """The cases so far. Those of a hidden group come when `score` runs."""
        return [case for plan in self._plans for _, cases in plan.demands for case in cases]

    def call(self, *args: Any) -> Case:
        """A case that calls the function with a copy of `args`."""
        text = f"{self.name}({', '.join(map(repr, args))})"
        return self._add(text, lambda *copies: session.namespace()[self.name](*copies), args)

    def run(self, *lines: str, **values: Any) -> Case:
        """A case that runs `lines` of code, which can use `values`. The last gives the result."""
        text = "\n".join(textwrap.dedent(part).strip() for part in lines)

        def action() -> Any:
            *set_up, last = ast.parse(text).body
            subject = session.namespace()[self._subject]
            scope = copy.deepcopy(values) | {self._subject: subject}
            try:
                for statement in set_up:
                    exec(compile(ast.Module([statement], []), "<test>", "exec"), scope)
            except Exception as error:
                vars(error)["in_set_up"] = "\n".join(text.split("\n")[: statement.end_lineno])
                raise
            if not isinstance(last, ast.Expr):
                raise SyntaxError("the last line of a case must be an expression")
            return eval(compile(ast.Expression(last.value), "<test>", "eval"), scope)

        return self._add(text, action)

    def _add(self, text: str, action: Callable[..., Any], args: tuple[Any, ...] = ()) -> Case:
        for path in self._files:  # a student sees only the file's name
            text = text.replace(repr(str(path)), repr(path.name))
        case = Case(text, action, args)
        case.is_first = not self._filling.demands
        self._filling.demands.append((1, [case]))
        return case

    def at_least(self, count: int, cases: list[Case]) -> None:
        """Demand only `count` of these `cases`, for answers that may be wrong now and then."""
        others = [(needed, own) for needed, own in self._filling.demands if own[0] not in cases]
        self._filling.demands = [*others, (count, cases)]

    def file(self, name: str, content: str) -> str:
        """The path of a file with this `name` and `content`, which lasts as long as this test."""
        self._folder = self._folder or TemporaryDirectory(ignore_cleanup_errors=True)
        path = Path(self._folder.name, name)
        path.write_bytes(content.encode())
        self._files[path] = content
        return str(path)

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

    def require_recursion(self, *given: str) -> None:
        """Give no points unless the function or a helper calls itself. The `given` don't count."""
        self._rules.append(partial(rules.missing_recursion, given=given))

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

    def stand_in(self, correct: Any, fits: Callable[[str], bool | None] = lambda _: None) -> None:
        """Let later tests call `correct`, if the student's function or method fails its own.

        For a method, a class gives all its methods at once. `fits(method)` is True if the student's
        class stores its data as those do. With None, the teacher hears if that method fails.
        With False, it also gets no stand-ins, since their storage would hide its mistake.
        """
        session.fits[self._subject] = fits
        if isinstance(correct, type) and self._subject != self.name:
            methods = {key: item for key, item in vars(correct).items() if isfunction(item)}
            self._stand_ins = {f"{self._subject}.{key}": item for key, item in methods.items()}
        else:
            self._stand_ins = {self.name: correct}
        if session.tries_stand_ins:
            standins.replace_answer(
                self._subject if isinstance(correct, type) else self.name, correct
            )

    def score(self) -> Outcome:
        """Run the cases. End the cell with this: the result is its score and its feedback."""
        # What an earlier run of this cell found no longer applies, even if this one is stopped.
        session.checks.pop((self.name, self.title), None)
        if isinstance(session.verdict, Outcome):
            outcome = session.verdict
        else:
            with brief_stop():
                outcome = self._outcome(self._plans)
                outcome.remarks += recheck.passed_over(outcome) + recheck.earlier_mistake(outcome)
        session.stand_ins.update(self._stand_ins)
        subject = session.namespace().get(self._subject)
        session.checks[self.name, self.title] = session.Check(self._repeat, outcome, subject)
        return render.Shown(**vars(outcome))

    def _repeat(self) -> Outcome:
        group = Group(self._visible.group.name, self._visible.group.points)
        return self._outcome([_Plan(group, demands=self._visible.demands)])

    def _outcome(self, plans: list[_Plan]) -> Outcome:
        outcome = Outcome(self.name, self.title, [plan.group for plan in plans])
        if failure := self._obstacle():
            for group in outcome.groups:
                group.failure = failure
            return outcome
        for path, content in self._files.items():  # earlier code may have written in it
            path.write_bytes(content.encode())
        self._generate(plans)
        stood_in = self._run_groups(plans)
        self._judge_speed(plans[0])
        outcome.remarks = [texts.STAND_IN.format(name=name) for name in stood_in]
        if any(case.changed_arguments for case in self.cases):
            outcome.remarks.append(texts.CHANGED_ARGUMENT)
        return outcome

    def _obstacle(self) -> Failure | None:
        """Why no case is run at all."""
        if isinstance(session.verdict, Kind):
            return runaway(session.verdict)
        if session.tries_stand_ins:  # which need not keep the exercise's rules
            return unavailable(self.name)
        return unavailable(self.name) or next(rules.broken(self.name, self._rules), None)

    def _generate(self, plans: list[_Plan]) -> None:
        """Add the cases of the hidden groups, shortest first."""
        for plan in plans:
            if plan.generate:
                self._filling = plan
                with _as_grader_fault(plan.group):
                    plan.generate(random.Random(f"{self.title}/{plan.group.name}"))
                    plan.demands.sort(key=lambda demand: len(demand[1][0].text))

    def _run_groups(self, plans: list[_Plan]) -> list[str]:
        """Give each group its failure, if any. Returns the stand-ins that earned points."""
        waiting = [plan for plan in plans if not plan.group.failure]
        stood_in: list[str] = []
        untried = runaway(Kind.TIMEOUT)
        with suppress(TimeUp), guards(), TimeLimit(self.seconds) as limit:
            choices = standins.choices(self.name)
            while waiting and not limit.expired:
                with _as_grader_fault(waiting[0].group):
                    stood_in += self._run_group(waiting[0], choices, limit)
                if _is_runaway(waiting.pop(0).group.failure):
                    untried = Failure(Kind.BLOCKED, Cause.NOT_TRIED)
                    break
        for plan in waiting:
            plan.group.failure = untried
        return list(dict.fromkeys(name.rpartition(".")[2] for name in stood_in))

    def _run_group(self, plan: _Plan, choices: standins.Choices, limit: TimeLimit) -> list[str]:
        """Pass the group if it passes whole with any one set of stand-ins, and give that set."""
        if not plan.demands and plan.group.points:
            raise ValueError("a group with points has no cases")
        for names in choices.options:
            with standins.in_place(names):
                failures = (self._meet(*demand, limit) for demand in plan.demands)
                failure = next(filter(None, failures), None)
            if not failure:
                plan.group.failure = None
                return names
            if names == choices.telling or not plan.group.failure:
                plan.group.failure = failure
            if _is_runaway(failure):
                return []
        plan.group.because = standins.may_pay_for(self.name)
        return []

    def _meet(self, needed: int, cases: list[Case], limit: TimeLimit) -> Failure | None:
        """Run cases until enough of them have passed, or no longer can."""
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
            if name in case.text and (changed := changed_file(name, checksum)):
                return changed
        failure = refined(failure, self.name)
        if failure.cause in SETTLED:
            return failure
        # A function may give two types, each right for other input.
        other_types = {other.type for other in self.cases if "." not in self.name} - {case.type}
        if failure.kind == Kind.WRONG_TYPE and plain_type(case.got) in other_types:
            failure.kind = Kind.WRONG_VALUE
            failure.cause = Cause.WRONG_VALUE
        for text, when in self._hints:
            with suppress(Exception):  # a result of a shape that this hint is not about
                if when(case.got, *case.args):
                    failure.hint = text
                    break
        return failure

    def _judge_speed(self, visible: _Plan) -> None:
        """Fail right answers that are slow in a handout, and say what slow code computes twice."""
        group = visible.group
        cases = [case for _, cases in visible.demands for case in cases]

        def is_slow() -> bool:
            return 0 < self.visible_seconds < sum(case.seconds for case in cases)

        if len(self._plans) == 1 and not group.failure and is_slow():
            self._run_groups([visible])  # once may be an import, or Python tidying its memory
            if is_slow():
                group.failure = Failure(Kind.TIMEOUT, Cause.TOO_SLOW)
        if cases and group.failure and group.failure.kind == Kind.TIMEOUT:
            slowest = max(cases, key=lambda case: case.seconds)
            group.failure.call = slowest.text
            group.failure.hint = Trace(slowest.attempt).repeated_work()


def _is_runaway(failure: Failure | None) -> bool:
    return failure is not None and failure.kind in RUNAWAY


@contextmanager
def _as_grader_fault(group: Group) -> Iterator[None]:
    """Record an exception in the block as a fault of the test, and not of the student."""
    try:
        yield
    except Exception as error:
        group.failure = Failure(Kind.GRADER_FAULT, Cause.GRADER_FAULT, result=repr(error))
