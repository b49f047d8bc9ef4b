"""Runs the groups of cases that a `Test` has collected, and finds what to say of a failure."""

import copy
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, NamedTuple

from . import rules, session, standins, student, texts
from .attempts import Attempt, Call, attempt
from .capture import Capture
from .cases import Case
from .causes import RUNAWAY, SETTLED, Cause, Kind
from .diagnosis import changed_file, runaway, unavailable
from .language import tr
from .limits import TimeUp
from .outcome import Failure, Group, Outcome
from .replacing import StandIn, in_place
from .slips import refined
from .tracer import Trace
from .values import plain_type


class Demand(NamedTuple):
    needed: int  # how many of the cases must pass: mostly one of one
    cases: list[Case]


@dataclass
class Plan:
    group: Group
    demands: list[Demand] = field(default_factory=list)

    @property
    def cases(self) -> list[Case]:
        return [case for demand in self.demands for case in demand.cases]


@dataclass
class Paper:
    """All that a test cell asks. Running it changes nothing here, so it serves a whole class."""

    name: str
    title: str
    seconds: float
    visible_seconds: float
    plans: list[Plan]  # the visible one first
    hints: list[tuple[str, Callable[..., bool]]] = field(default_factory=list)
    demanded: list[rules.Rule] = field(default_factory=list)
    stand_ins: standins.Offered = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # the content of the test's own, by path
    checksums: dict[str, int] = field(default_factory=dict)  # of the assignment's, by name


class _Miss(NamedTuple):
    """Why a group fails with one set of stand-ins."""

    failure: Failure
    case: Case | None = None
    got: Any = None

    @property
    def is_runaway(self) -> bool:
        return self.failure.kind in RUNAWAY


class Examination:
    """One run of a paper on the student's present code."""

    def __init__(self, paper: Paper) -> None:
        self._paper = paper
        self._ask = student.current.ask
        self._seconds_left = paper.seconds
        self._seconds: dict[Case, float] = {}  # of each case's latest attempt
        self._stood_in: list[str] = []  # the stand-ins that earned points
        self._changed_arguments = False

    def outcome(self) -> Outcome:
        paper = self._paper
        plans = [Plan(replace(plan.group), plan.demands) for plan in paper.plans]
        outcome = Outcome(paper.name, paper.title, [plan.group for plan in plans])
        is_exercise = paper.name in session.exercises
        if found := self._ask(_obstacles, paper.name, is_exercise, paper.demanded, paper.files):
            for group in outcome.groups:
                group.failure = found[0]
            return outcome
        self._run_groups(plans)
        self._judge_speed(plans[0])
        stood_in = dict.fromkeys(name.rpartition(".")[2] for name in self._stood_in)
        outcome.remarks = [tr(texts.STAND_IN, name=name) for name in stood_in]
        if self._changed_arguments:
            outcome.remarks.append(tr(texts.CHANGED_ARGUMENT))
        return outcome

    def _run_groups(self, plans: list[Plan]) -> None:
        """Give each group its failure, if any."""
        choices = standins.choices(self._paper.name)
        has_run_away = False
        for plan in plans:
            group = plan.group
            if has_run_away:
                group.failure = group.failure or Failure(Kind.BLOCKED, Cause.NOT_TRIED)
            elif not group.failure:
                with as_grader_fault(group):
                    self._run_group(plan, choices)
                has_run_away = bool(group.failure and group.failure.kind in RUNAWAY)

    def _run_group(self, plan: Plan, choices: list[list[StandIn]]) -> None:
        """Pass the group if it passes whole with any one set of stand-ins."""
        if not plan.demands and plan.group.points:
            raise ValueError("a group with points has no cases")
        name = self._paper.name
        seconds_before = self._seconds_left
        misses = []
        for stand_ins in choices:
            if not (miss := self._try(plan, stand_ins)):
                return
            misses.append((miss, stand_ins))
            if miss.is_runaway:
                break
        cases = "\n".join(case.text for case in plan.cases)
        if more := standins.untested(name, cases, choices[-1], self._paper.stand_ins):
            self._seconds_left = seconds_before  # one of those methods may have used it up
            if not (miss := self._try(plan, choices[-1] + more)):
                return
            misses.append((miss, choices[-1] + more))
        plan.group.lacks_attributes = standins.lacks_attributes(name, self._paper.stand_ins)
        # A method's own mistake shows best beside right methods, if those suit the class.
        is_last_best = "." in name and not plan.group.lacks_attributes
        miss, stand_ins = misses[-1 if is_last_best or misses[-1][0].is_runaway else 0]
        plan.group.failure = self._explained(miss, stand_ins)

    def _try(self, plan: Plan, stand_ins: list[StandIn]) -> _Miss | None:
        likely = [case.call for needed, cases in plan.demands for case in cases[:needed]]
        miss: _Miss | None = _Miss(runaway(Kind.TIMEOUT))
        with (
            suppress(TimeUp),
            student.current.running(likely, stand_ins, self._seconds_left) as make,
        ):
            miss = next(filter(None, (self._meet(demand, make) for demand in plan.demands)), None)
        if not miss:
            self._stood_in += [stand_in.name for stand_in in stand_ins]
        return miss

    def _meet(self, demand: Demand, make: Callable[[Call], Attempt]) -> _Miss | None:
        """Run cases until enough of them have passed, or no longer can."""
        needed, cases = demand
        misses: list[_Miss] = []
        for tried, case in enumerate(cases, start=1):
            made = make(case.call)
            self._seconds[case] = made.seconds
            self._seconds_left -= made.seconds
            self._changed_arguments |= made.changed_arguments
            if self._seconds_left < 0 and not made.failure:
                made = made._replace(failure=runaway(Kind.TIMEOUT))
            if failure := case.judge(made):
                misses.append(_Miss(failure, case, made.got))
                if misses[-1].is_runaway:
                    return misses[-1]
            if len(misses) > len(cases) - needed:
                return misses[0]
            if tried - len(misses) == needed:
                break
        return None

    def _explained(self, miss: _Miss, stand_ins: list[StandIn]) -> Failure:
        paper = self._paper
        failure, case, got = miss
        if not case or miss.is_runaway:
            return failure
        for name, checksum in paper.checksums.items():
            if name in case.text and (changed := changed_file(name, checksum)):
                return changed
        # Without the case, which has the expected value.
        bare = Failure(failure.kind, failure.cause, failure.about, failure.line)
        for slip in self._ask(_slips, replace(bare, result=failure.result), paper.name, stand_ins):
            failure = replace(failure, kind=slip.kind, cause=slip.cause)
            failure = replace(failure, about=slip.about, line=slip.line)
        if failure.cause in SETTLED:
            return replace(failure, hint="")
        # A function may give two types, each right for other input.
        types = {other.type for plan in paper.plans for other in plan.cases} - {case.type}
        if failure.kind == Kind.WRONG_TYPE and plain_type(got) in types and "." not in paper.name:
            failure = replace(failure, kind=Kind.WRONG_VALUE, cause=Cause.WRONG_VALUE)
        for text, when in paper.hints:
            with suppress(Exception):  # a result of a shape that this hint is not about
                if when(got, *copy.deepcopy(case.call.args)):
                    return replace(failure, hint=text)
        return failure

    def _judge_speed(self, visible: Plan) -> None:
        """Fail right answers that are slow in a handout, and say what slow code computes twice."""
        paper = self._paper
        group = visible.group

        def is_slow() -> bool:
            return 0 < paper.visible_seconds < sum(self._seconds.values())

        if len(paper.plans) == 1 and not group.failure and is_slow():
            self._seconds_left = paper.seconds
            self._run_groups([visible])  # once may be an import, or Python tidying its memory
            if is_slow():
                group.failure = Failure(Kind.TIMEOUT, Cause.TOO_SLOW)
        if visible.cases and group.failure and group.failure.kind == Kind.TIMEOUT:
            slowest = max(visible.cases, key=lambda case: self._seconds.get(case, 0))
            group.failure.call = slowest.text
            group.failure.hint = "".join(self._ask(_repeated_work, slowest.call))


@contextmanager
def as_grader_fault(group: Group) -> Iterator[None]:
    """Record an exception in the block as a fault of the test, and not of the student."""
    try:
        yield
    except Exception as error:
        group.failure = Failure(Kind.GRADER_FAULT, Cause.GRADER_FAULT, result=repr(error))


def write_files(files: dict[str, str]) -> None:
    for path, content in files.items():
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(content.encode())


# These three run beside the student's code.


def _obstacles(
    name: str, is_exercise: bool, demanded: list[rules.Rule], files: dict[str, str]
) -> Iterator[Failure]:
    """Get ready for the cases, and say why none should run."""
    if is_exercise:
        session.exercises.add(name)
    write_files(files)  # earlier code may have written in them
    if failure := unavailable(name):
        yield failure
    elif demanded:
        yield from rules.broken(name, demanded)


def _slips(failure: Failure, name: str, stand_ins: list[StandIn]) -> Iterator[Failure]:
    with in_place(stand_ins):
        yield refined(failure, name)


def _repeated_work(call: Call) -> Iterator[str]:
    yield Trace(partial(attempt, call, Capture())).repeated_work()
