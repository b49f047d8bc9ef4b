"""One run through a notebook, step by step, so that a failure costs only its own step."""

import ast
import pickle
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from nbformat import NotebookNode

from puzzlekit.causes import RUNAWAY, Kind
from puzzlekit.diagnosis import runaway
from puzzlekit.outcome import Failure, Outcome
from puzzlekit.syntax import filled, is_blank

from ..code import Code
from ..course.errors import NotGraded
from ..course.findings import Why
from ..master.cells import answer_names, grade_id, is_graded_manually, is_supplied, is_test
from . import scoring
from .judging import Judge
from .limits import IMPORT_SECONDS, NOTEBOOK_SECONDS, SCRATCH_BYTES, STATEMENT_SECONDS
from .reruns import keeps_state
from .sandbox import Sandbox
from .sandbox.inside.orders import Again
from .sandbox.inside.protocol import Plan, Reply, Request, Role, pickled
from .sandbox.process import Process, started
from .script import Script

_END_OF_CHECK = pickle.dumps(None)
DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


@dataclass(eq=False)
class Step:
    """A test cell, a supplied cell, or one top-level statement of the student's."""

    request: Request
    tries: set[str] = field(default_factory=set)  # the answers that a statement tries out
    reply: Reply | None = None
    outcome: Outcome | None = None  # of a test
    is_batched: bool = True  # whether a check may send several calls at once

    @property
    def failure(self) -> Failure | None:
        return self.reply.failure if self.reply else None


class Run:
    def __init__(
        self,
        script: Script,
        notebook: NotebookNode,
        codes: dict[int, Code],
        error_ends_cell: bool = False,
        own_names: set[str] | None = None,
        known: dict[str, Outcome] | None = None,
    ) -> None:
        """`codes` has the cells to run, by their place in `notebook`, in the order to run them.

        With `own_names`, no try-out keeps a function's name, and only these may hide a built-in.
        A check with a `known` outcome, by its grade_id, is not run.
        """
        self._cells = notebook.cells
        self._answers = answer_names(notebook)
        self._sources: dict[int, str] = {}
        self._script = script
        self._known = known or {}
        self._plain_tests: dict[int, bytes] = {}
        self._error_ends_cell = error_ends_cell
        self._own_names = own_names
        self._written: set[str] = set()  # what the student has defined in the steps so far
        self.steps: list[Step] = []
        # A call that is sent along, and turns out not to be needed, must leave no trace.
        own = [self._cells[index] for index in codes if not is_test(self._cells[index])]
        self._is_batched = not any(keeps_state(cell.source) for cell in own)
        for index, code in codes.items():
            self.steps += self._steps_of(index, code)

    def _steps_of(self, index: int, code: Code) -> Iterator[Step]:
        cell = self._cells[index]
        if is_test(cell):
            if plain := self._script.plain_tests.get(grade_id(cell)):
                self._plain_tests[index] = plain
                yield Step(Request(Role.PLAIN_TEST, index))
            else:
                yield Step(Request(Role.CHECK, index), outcome=self._known.get(grade_id(cell)))
            return
        self._sources[index] = code.python
        if is_supplied(cell):
            yield Step(Request(Role.SUPPLIED, index, seconds=IMPORT_SECONDS))
        elif code.error and self._error_ends_cell:
            return  # Jupyter runs nothing of a cell with a syntax error
        else:
            for number, node in enumerate(code.statements):
                if self._is_worth_running(node):
                    self._note_written(node)
                    yield self._statement_step(index, number, node)

    def _is_worth_running(self, node: ast.stmt) -> bool:
        match node:
            case ast.Assert():  # it earns nothing and may hang; all it can do is end its cell
                return self._error_ends_cell
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) if is_blank(node):
                is_skeleton = name in self._answers or "NotImplementedError" in ast.dump(node)
                return not (is_skeleton and name in self._written)  # it never replaces an answer
        return True

    def _note_written(self, node: ast.stmt) -> None:
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) if not is_blank(node):
                self._written.add(name)
            case ast.Assign(targets=[ast.Name(id=name)]) if name in self._answers:
                self._written.add(name)

    def _statement_step(self, index: int, number: int, node: ast.stmt) -> Step:
        if isinstance(node, DECLARATIONS):
            return Step(Request(Role.STUDENT, index, statement=number, seconds=IMPORT_SECONDS))
        seconds = IMPORT_SECONDS if is_graded_manually(self._cells[index]) else STATEMENT_SECONDS
        step = Step(Request(Role.STUDENT, index, statement=number, seconds=seconds))
        if not isinstance(node, ast.Assign) and not any(filled(node)):
            names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
            step.tries = names & self._answers
        return step

    def execute(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        """Runs the steps. After runaway code, a new process replays them without that code."""
        deadline = time.monotonic() + NOTEBOOK_SECONDS
        judge = Judge.of_worker(sandbox, self._script, cancel)
        steps = self.steps
        while not all(step.reply or step.outcome for step in steps):
            steps = [one for one in steps if not (one.outcome and one.request.role == Role.CHECK)]
            plan = Plan(
                sources=self._sources,
                plain_tests=self._plain_tests,
                requests=[step.request for step in steps],
                error_ends_cell=self._error_ends_cell,
                own_names=self._own_names,
                answers=sorted(self._answers),
                scratch_bytes=SCRATCH_BYTES,
            )
            with sandbox.room() as room, started(room, "runner", cancel) as process:
                process.send(pickled(plan))
                steps = self._follow(process, judge, steps, deadline)

    def _follow(
        self, process: Process, judge: Judge, steps: list[Step], deadline: float
    ) -> list[Step]:
        """Takes steps while the process can be used. Returns the steps for a next one."""
        lent: set[str] = set()
        for step in steps:
            if time.monotonic() > deadline:
                raise NotGraded(Why.TOO_SLOW.of(seconds=str(NOTEBOOK_SECONDS)))
            if step.request.role == Role.CHECK:
                if not self._check(step, process, judge, lent):
                    return steps
                continue
            reply = _reply_of(process)
            if not step.reply:  # after a restart, a step runs again just for its effect
                step.reply = reply
                if step.request.role == Role.PLAIN_TEST:
                    step.outcome = scoring.of_plain_test(self._cells[step.request.cell], reply)
            if reply.failure and reply.failure.kind in RUNAWAY:
                return _without(step, steps)
        return steps

    def _check(self, step: Step, process: Process, judge: Judge, lent: set[str]) -> bool:
        """Has the judge run a check. Returns whether the process can go on."""
        cell = self._cells[step.request.cell]
        earlier = self._outcomes(self.steps[: self.steps.index(step)])
        is_batched = self._is_batched and step.is_batched
        verdict = judge.verdict(grade_id(cell), process, earlier, lent, is_batched)
        if verdict.again:
            step.is_batched &= verdict.again != Again.RAN_AHEAD
            return False
        lent.update(verdict.lent)
        if not verdict.ended_by:
            process.send(_END_OF_CHECK)
            step.reply = _reply_of(process)
            if step.failure and verdict.outcome:  # it filled the disk, or meddled with the pipe
                groups = [replace(one, failure=step.failure) for one in verdict.outcome.groups]
                verdict = replace(verdict, outcome=replace(verdict.outcome, groups=groups))
        step.outcome = scoring.of_check(cell, verdict)
        return not (verdict.ended_by or step.failure or RUNAWAY.intersection(step.outcome.kinds))

    def outcomes(self) -> dict[str, Outcome]:
        """The outcome of each test cell, by its grade_id."""
        return self._outcomes(self.steps)

    def _outcomes(self, steps: list[Step]) -> dict[str, Outcome]:
        return {
            grade_id(self._cells[step.request.cell]): step.outcome for step in steps if step.outcome
        }


def _reply_of(process: Process) -> Reply:
    """A line that is cut short or garbled means that the student's code has ended the process."""
    line = process.line()
    try:
        return Reply.decode(line)
    except Exception:
        return Reply(failure=runaway(process.ended_by or Kind.EXIT))


def _without(ran_away: Step, steps: list[Step]) -> list[Step]:
    """Drops a step, and the further try-outs of the same answer, which would only run away too."""
    remaining = []
    for step in steps:
        is_further_try_out = not step.reply and bool(step.tries & ran_away.tries)
        if step is not ran_away and not is_further_try_out:
            remaining.append(step)
    return remaining
