"""The talk with one student: three questions, and the code that they are about."""

import threading
from dataclasses import asdict
from pathlib import Path

from nbformat import NotebookNode

from .. import dutch
from ..assignment import Assignment
from ..code.cell import Code
from ..execution.inside.protocol import Reply, Request, Role
from ..execution.reading import Reading, Step
from ..execution.sandbox import Sandbox
from ..masters.cells import is_supplied
from ..submissions.mishaps import Mishaps
from ..submissions.parsing import NotGraded
from .choice import Candidate, Listing, choose
from .inside.offer import Inquiry, Offer
from .inside.questions import Question
from .own_code import SUPPLIED_LINE, OwnCode, Printed, narrowed
from .visible import VisibleTest

PACKAGES = {"_review": Path(__file__).with_name("inside")}  # for the sandbox
_FAULTS = {"NotImplementedError": dutch.UNFINISHED, "TimeUp": dutch.TOO_SLOW}


class Talk:
    """A job for the pool. `own_code` is None if the submission can't be read."""

    def __init__(
        self,
        assignment: Assignment,
        tests: list[VisibleTest],
        student: str,
        own_code: OwnCode | None,
        mishaps: Mishaps,
    ) -> None:
        self.student = student
        self.own_code = own_code
        self.questions: list[Question] = []
        self.code: list[Printed] = []  # all that the questions need
        self.faults: dict[str, str] = {}  # by exercise, in Dutch
        self._supplied = [cell for cell in assignment.master.cells if is_supplied(cell)]
        self._tests = tests
        self._mishaps = mishaps
        self._seed = f"{assignment.name}/{student}"

    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        with self._mishaps.of(self.student):
            self._prepare(sandbox, cancel)

    def _prepare(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        if not self.own_code:
            return
        listings = self._listings(self.own_code)
        if not listings:
            return
        steps = {test: self._inquiry_step(test, listing) for test, listing in listings.items()}
        self._take_steps(list(steps.values()), sandbox, cancel)
        candidates = []
        for test, step in steps.items():
            for question in self._read_offer(test.exercise, step.reply):
                candidates.append(Candidate(question, listings[test]))
        self._choose(candidates)

    def _listings(self, own_code: OwnCode) -> dict[VisibleTest, Listing]:
        """The code that each test needs. An exercise without an attempt gets a fault instead."""
        listings = {}
        for test in self._tests:
            needed = own_code.needed(test.exercise, test.name)
            if _is_started(test.exercise, needed):
                listings[test] = tuple(needed)
            elif test.exercise in own_code.broken:
                self.faults[test.exercise] = dutch.SYNTAX_ERROR
            else:
                self.faults[test.exercise] = dutch.NOT_MADE
        return listings

    def _inquiry_step(self, test: VisibleTest, listing: Listing) -> Step:
        """The step that asks the sandbox for the questions about one test's cases."""
        inquiry = Inquiry(
            exercise=test.exercise,
            check=test.source,
            plain_cases=list(test.plain_cases),
            statements=[(statement.line, statement.text) for statement in listing],
            last_own_line=SUPPLIED_LINE - 1,
            seed=self._seed,
        )
        request = Request(
            Role.CALL,
            cell=len(self._supplied),  # it belongs to none of them
            function="_review.offer:offer",
            argument=asdict(inquiry),
        )
        return Step(request)

    def _take_steps(self, steps: list[Step], sandbox: Sandbox, cancel: threading.Event) -> None:
        """Runs our supplied cells, which the tests need, and then these steps."""
        codes = {index: Code.of(cell.source) for index, cell in enumerate(self._supplied)}
        reading = Reading(NotebookNode(cells=self._supplied), codes)
        reading.steps += steps
        try:
            reading.run(sandbox, cancel)
        except NotGraded:  # the steps that did get a reply still count
            if cancel.is_set():
                raise

    def _read_offer(self, exercise: str, reply: Reply | None) -> list[Question]:
        """Gives the questions in a reply, and notes the exercise's first fault."""
        result = reply.result if reply else None
        try:
            offer = Offer.from_data(result)
        except TypeError:  # there is no result, or the student's code has garbled it
            self.faults.setdefault(exercise, dutch.COULD_NOT_RUN)
            return []
        if offer.error:
            fault = _FAULTS.get(offer.error, dutch.RAISES)
            last_lines = offer.failing_case.split("\n")[-2:]
            sentence = fault.format(case="; ".join(last_lines), error=offer.error)
            self.faults.setdefault(exercise, sentence)
        return offer.questions

    def _choose(self, candidates: list[Candidate]) -> None:
        chosen = choose(candidates, self._seed)
        self.questions = [candidate.question for candidate in chosen]
        statements = {statement for candidate in chosen for statement in candidate.listing}
        needs = {name for question in self.questions for name in question.needs}
        self.code = narrowed(sorted(statements, key=lambda statement: statement.line), needs)


def _is_started(name: str, statements: list[Printed]) -> bool:
    """Whether the student has made more of this name than a skeleton."""
    for statement in statements:
        code = statement.code
        is_assigned = name in code.binds and name not in code.defines
        if statement.is_own and (name in code.started or is_assigned):
            return True
    return False
