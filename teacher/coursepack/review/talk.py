"""The talk with one student: three questions, and the code that they are about."""

import ast
import random
import threading
from dataclasses import asdict, dataclass
from pathlib import Path

from nbformat import NotebookNode

from .. import dutch
from ..assignment import Assignment
from ..code.cell import Code
from ..execution.inside.protocol import Reply, Request, Role
from ..execution.reading import Reading, Step
from ..execution.sandbox import Sandbox
from ..masters.cells import grade_id, is_supplied, is_test
from ..masters.check_cells import checks_in, is_check
from ..submissions.parsing import NotGraded
from .inside.offer import Inquiry, Offer
from .inside.questions import Ask, Question
from .own_code import SUPPLIED_LINE, OwnCode, Printed

PACKAGES = {"_review": Path(__file__).with_name("inside")}  # for the sandbox
QUESTIONS = 3
BEST_STEPS = 8  # a question that takes fewer is chosen less often
# Following the code says more than working out a piece of one line.
_WEIGHTS = {Ask.VARIABLE: 4, Ask.ARGUMENTS: 3, Ask.EXIT: 3, Ask.COUNT: 2, Ask.EXPRESSION: 1}
_FAULTS = {"NotImplementedError": dutch.UNFINISHED, "TimeUp": dutch.TOO_SLOW}


@dataclass(frozen=True)
class VisibleTest:
    """A test cell as students have it, so without its hidden cases."""

    name: str
    exercise: str
    source: str = ""  # if it uses puzzlekit
    plain_cases: tuple[str, ...] = ()  # if it has plain asserts


def visible_checks(assignment: Assignment) -> list[VisibleTest]:
    owners = {cell: one.name for one in assignment.exercises for cell in one.points}
    found = []
    for cell in filter(is_test, assignment.handout.cells):
        exercise, code = owners[grade_id(cell)], Code.of(cell.source)
        if not is_check(cell):
            found.append(VisibleTest(grade_id(cell), exercise, plain_cases=_plain_cases(code)))
        elif not all(check.is_rules for check in checks_in(cell.source)):
            found.append(VisibleTest(grade_id(cell), exercise, code.python))
    return found


def _plain_cases(code: Code) -> tuple[str, ...]:
    """What each of a cell's asserts calls, after the lines above it."""
    cases = []
    set_up: list[str] = []
    for node in code.statements:
        if tried := _asserted(node):
            cases.append("\n".join([*set_up, ast.unparse(tried)]))
        elif isinstance(node, ast.Assign | ast.Expr):
            set_up.append(ast.unparse(node))
    return tuple(cases)


def _asserted(node: ast.stmt) -> ast.expr | None:
    match node:
        case ast.Assert(test=ast.Compare(left=tried)) | ast.Assert(test=tried):
            return tried
        case ast.Expr(ast.Call(ast.Name(name), [tried, *_])) if name.startswith("assert"):
            return tried
    return None


class Talk:
    """A job for the pool. `work` is None if the hand-in can't be read."""

    def __init__(
        self, assignment: Assignment, checks: list[VisibleTest], student: str, work: OwnCode | None
    ) -> None:
        self.student, self.work = student, work
        self.questions: list[Question] = []
        self.code: list[Printed] = []  # all that the questions need
        self.faults: dict[str, str] = {}  # by exercise, in Dutch
        self._handout, self._checks = assignment.handout, checks
        self._seed = f"{assignment.name}/{student}"
        self._needs: dict[VisibleTest, list[Printed]] = {}

    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        if not self.work:
            return
        for check in self._checks:
            needed = self.work.needed(check.exercise, check.name)
            if check.exercise in self.work.broken and not _is_started(check.exercise, needed):
                self.faults[check.exercise] = dutch.SYNTAX_ERROR
            elif not _is_started(check.exercise, needed):
                self.faults[check.exercise] = dutch.NOT_MADE
            else:
                self._needs[check] = needed
        if not self._needs:
            return
        reading, steps = self._reading()
        try:
            reading.run(sandbox, cancel)
        except NotGraded:
            if cancel.is_set():
                raise
        self._choose([(c, q) for c, step in steps.items() for q in self._offered(c, step.reply)])

    def _reading(self) -> tuple[Reading, dict[VisibleTest, Step]]:
        """Our supplied cells, which the checks need, and then an inquiry for each check."""
        cells = [cell for cell in self._handout.cells if is_supplied(cell)]
        codes = {number: Code.of(cell.source) for number, cell in enumerate(cells)}
        steps = {}
        for check, needed in self._needs.items():
            statements = [(statement.line, statement.text) for statement in needed]
            inquiry = Inquiry(
                exercise=check.exercise,
                check=check.source,
                plain_cases=list(check.plain_cases),
                statements=statements,
                own_lines=SUPPLIED_LINE - 1,
                seed=self._seed,
            )
            request = Request(
                Role.CALL, len(cells), function="_review.offer:offer", argument=asdict(inquiry)
            )
            steps[check] = Step(request)
        reading = Reading(NotebookNode(cells=cells), codes)
        reading.steps += steps.values()
        return reading, steps

    def _offered(self, check: VisibleTest, reply: Reply | None) -> list[Question]:
        try:
            offer = Offer(**(reply or Reply()).result)
            questions = [Question(**data) for data in offer.questions]  # type: ignore[arg-type]
        except TypeError:
            self.faults.setdefault(check.exercise, dutch.COULD_NOT_RUN)
            return []
        if offer.error:
            fault = _FAULTS.get(offer.error, dutch.RAISES)
            case = "; ".join(offer.failing_case.split("\n")[-2:])
            self.faults.setdefault(check.exercise, fault.format(case=case, error=offer.error))
        return questions

    def _choose(self, offered: list[tuple[VisibleTest, Question]]) -> None:
        """Each next question differs from the earlier ones in as many ways as it can."""
        rng = random.Random(self._seed)
        while offered and len(self.questions) < QUESTIONS:
            least = min(self._drawbacks(question) for _, question in offered)
            best = [(c, q) for c, q in offered if self._drawbacks(q) == least]
            # First a function and a kind, so that one with many lines does not crowd out the rest.
            topics = sorted({(question.function, question.kind) for _, question in best})
            (topic,) = rng.choices(topics, [_WEIGHTS[kind] for _, kind in topics])
            best = [(c, q) for c, q in best if (q.function, q.kind) == topic]
            weights = [min(question.steps + 1, BEST_STEPS) ** 2 for _, question in best]
            ((check, question),) = rng.choices(best, weights)
            self.questions.append(question)
            self.code = sorted({*self.code, *self._needs[check]}, key=lambda s: s.line)
            agreeing = {c for c in self._needs if _agree(self._needs[c], self._needs[check])}
            offered = [(c, q) for c, q in offered if c in agreeing and not _repeats(q, question)]

    def _drawbacks(self, question: Question) -> tuple[int, ...]:
        """The gravest first."""
        same_kind = sum(question.kind == asked.kind for asked in self.questions)
        twins = [
            q for q in self.questions if (q.function, q.kind) == (question.function, question.kind)
        ]
        same_line = sum(question.line == twin.line for twin in twins)
        same_subject = sum(question.about == twin.about for twin in twins)
        return (
            same_line + same_subject,
            same_kind + 1 if question.is_easy else same_kind,
            question.is_easy,
            sum(question.case == asked.case for asked in self.questions),
            sum(question.function == asked.function for asked in self.questions),
        )


def _is_started(name: str, statements: list[Printed]) -> bool:
    codes = [statement.code for statement in statements if statement.is_own]
    return any(name in code.started | (code.binds - code.defines) for code in codes)


def _repeats(one: Question, other: Question) -> bool:
    """Whether the answer to one gives away the other."""
    return one.case == other.case and (one.answer, one.function) == (other.answer, other.function)


def _agree(one: list[Printed], other: list[Printed]) -> bool:
    """Two exercises can't share a page if a name means something else in each."""
    for own, rest in ((one, other), (other, one)):
        names = {name for statement in own for name in statement.code.binds | statement.code.uses}
        if any(statement.code.binds & names for statement in rest if statement not in own):
            return False
    return True
