"""`Test`, with which a teacher writes a test cell. It collects the cases that `score` runs."""

import os
import random
import textwrap
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from inspect import isfunction
from typing import Any, NoReturn

from . import recheck, rules, session, student
from .arguments import argument_text
from .attempts import Call, compiled
from .cases import Case
from .examination import Demand, Examination, Paper, Plan, as_grader_fault, write_files
from .language import tr
from .outcome import Group, Outcome

Generator = Callable[[random.Random], None]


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
        self._subject = name.partition(".")[0]
        if points:
            session.exercises.add(name)
        self._visible = Plan(Group(tr("voorbeelden"), points))
        self._paper = Paper(name, self.title, seconds, visible_seconds, [self._visible])
        self._filling = self._visible  # the plan that new cases go to
        self._generators: list[tuple[Plan, Generator]] = []  # of the hidden groups without cases
        self._folder: Any = None  # a temporary one, once there is a file

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Test has the answers, so a case's input or a stand-in can't use it")

    @property
    def cases(self) -> list[Case]:
        """The cases so far. Those of a hidden group come when `score` runs."""
        return [case for plan in self._paper.plans for case in plan.cases]

    def call(self, *args: Any) -> Case:
        """A case that calls the function with a copy of `args`."""
        text = f"{self.name}({', '.join(map(argument_text, args))})"
        return self._add(text, Call(self.name, args))

    def run(self, *lines: str, **values: Any) -> Case:
        """A case that runs `lines` of code, which can use `values`. The last gives the result."""
        text = "\n".join(textwrap.dedent(part).strip() for part in lines)
        return self._add(text, Call(self._subject, code=compiled(text), values=values))

    def _add(self, text: str, call: Call) -> Case:
        for path in self._paper.files:  # a student sees only the file's name
            text = text.replace(repr(path), repr(os.path.basename(path)))
        case = Case(text, call, is_first=not self._filling.demands)
        self._filling.demands.append(Demand(1, [case]))
        return case

    def at_least(self, count: int, cases: list[Case]) -> None:
        """Demand only `count` of these `cases`, for answers that may be wrong now and then."""
        others = [demand for demand in self._filling.demands if demand.cases[0] not in cases]
        self._filling.demands = [*others, Demand(count, cases)]

    def file(self, name: str, content: str) -> str:
        """The path of a file with this `name` and `content`, which lasts as long as this test."""
        from tempfile import TemporaryDirectory  # slow to import

        self._folder = self._folder or TemporaryDirectory(ignore_cleanup_errors=True)
        path = student.current.path(os.path.join(self._folder.name, name))
        write_files({path: content})
        self._paper.files[path] = content
        return path

    def needs_file(self, name: str, checksum: int) -> None:
        """Don't blame the code for a case on the file `name` if that has lost this `checksum`."""
        self._paper.checksums[name] = checksum

    def hint(self, text: str, when: Callable[..., bool]) -> None:
        """Show `text` with each failure that `when(result or exception, *arguments)` recognises."""
        self._paper.hints.append((text, when))

    def forbid_sorting(self, *also: str) -> None:
        """Give no points to code that uses a ready-made sort, or a function named in `also`."""
        banned = {*rules.READY_MADE_SORTS, *also}
        self._paper.demanded.append(partial(rules.forbidden_use, banned))

    def forbid_loops(self) -> None:
        """Give no points to code with `for` or `while`, in helpers too. Comprehensions are fine."""
        self._paper.demanded.append(rules.loop)

    def require_recursion(self, *given: str) -> None:
        """Give no points unless the function or a helper calls itself. The `given` don't count."""
        self._paper.demanded.append(partial(rules.missing_recursion, given=given))

    def hidden(self, name: str, points: float, reason: str) -> Callable[[Generator], None]:
        """A decorator for a function that adds a group's cases, given a seeded random generator.

        The group earns `points` of the cell's. Students see its `name`, and `reason` if it fails.
        """

        def register(generate: Generator) -> None:
            plan = Plan(Group(name, points, hidden=True, reason=reason))
            self._paper.plans.append(plan)
            self._generators.append((plan, generate))
            left = self._visible.group.points - points
            self._visible.group.points = left if abs(left) > 1e-9 else 0  # 1 - 0.8 - 0.2 is not 0
            if self._visible.group.points < 0:
                raise ValueError(f"The hidden groups of {self.title} are worth more than its cell")

        return register

    def stand_in(self, correct: Any) -> None:
        """Let other tests call `correct`, if the student's function or method fails its own.

        For a method, a class gives all its methods at once.
        """
        if isinstance(correct, type) and self._subject != self.name:
            methods = {key: item for key, item in vars(correct).items() if isfunction(item)}
            stand_ins: dict[str, Any] = {f"{self._subject}.{key}": methods[key] for key in methods}
        else:
            stand_ins = {self.name: correct}
        self._paper.stand_ins = stand_ins

    def score(self) -> Outcome:
        """Run the cases. End the cell with this: the result is its score and its feedback."""
        while self._generators:
            self._filling, generate = self._generators.pop(0)
            with as_grader_fault(self._filling.group):
                generate(random.Random(f"{self.title}/{self._filling.group.name}"))
                self._filling.demands.sort(key=lambda demand: len(demand.cases[0].text))
        return student.current.examine(Scoring(self._paper))


class Scoring:
    """Runs a test cell's cases when it is called, and tells the later cells what it found."""

    def __init__(self, paper: Paper) -> None:
        self.paper = paper

    def __call__(self) -> Outcome:
        # What an earlier run of this cell found no longer applies, even if this one is stopped.
        session.checks.pop((self.paper.name, self.paper.title), None)
        outcome = Examination(self.paper).outcome()
        outcome.remarks += recheck.passed_over(outcome) + recheck.earlier_mistake(outcome)
        self.record(outcome, student.current.ask(rules.origin, self.paper.name))
        return outcome

    def record(self, outcome: Outcome, origin: list[str] | None = None) -> None:
        session.stand_ins.update(self.paper.stand_ins)
        check = session.Check(self._repeat, outcome, origin)
        session.checks[self.paper.name, self.paper.title] = check

    def _repeat(self) -> Outcome:
        return Examination(replace(self.paper, plans=self.paper.plans[:1])).outcome()
