"""One run through a notebook, step by step, so that a failure costs only its own step."""

import ast
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field

from nbformat import NotebookNode

from puzzlekit.causes import RUNAWAY, Cause, Kind
from puzzlekit.outcome import Failure, Outcome
from puzzlekit.syntax import filled, is_blank

from ..code import Code
from ..code.kit_use import kit_names, uses_kit
from ..course.errors import NotGraded
from ..course.findings import Why
from ..master.cells import answer_names, grade_id, is_graded_manually, is_supplied, is_test
from . import scoring
from .compiled_tests import compiled
from .limits import IMPORT_SECONDS, NOTEBOOK_SECONDS, SCRATCH_BYTES, STATEMENT_SECONDS
from .sandbox import Sandbox, process
from .sandbox.inside.protocol import Plan, Reply, Request, Role

DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


@dataclass(eq=False)
class Step:
    """A test cell, a supplied cell, or one top-level statement of the student's."""

    request: Request
    tries: set[str] = field(default_factory=set)  # the answers that a statement tries out
    reply: Reply | None = None

    @property
    def failure(self) -> Failure | None:
        return self.reply.failure if self.reply else None


class Run:
    def __init__(
        self,
        notebook: NotebookNode,
        codes: dict[int, Code],
        error_ends_cell: bool = False,
        own_names: set[str] | None = None,
    ) -> None:
        """`codes` has the cells to run, by their place in `notebook`, in the order to run them.

        With `own_names`, no try-out keeps a function's name, and only these may hide a built-in.
        """
        self._cells = notebook.cells
        self._answers = answer_names(notebook)
        self._sources: dict[int, str] = {}
        self._tests: dict[int, bytes] = {}
        ours = [cell.source for cell in self._cells if is_test(cell) or is_supplied(cell)]
        self._kit_names = kit_names(frozenset(ours)) - self._answers
        self._error_ends_cell = error_ends_cell
        self._own_names = own_names
        self.tries_stand_ins = False  # whether they take the place of their answers
        self._written: set[str] = set()  # what the student has defined in the steps so far
        self.steps: list[Step] = []
        for index, code in codes.items():
            self.steps += self._steps_of(index, code)

    def _steps_of(self, index: int, code: Code) -> Iterator[Step]:
        cell = self._cells[index]
        if is_test(cell):
            self._tests[index] = compiled(cell.source)
            is_check = uses_kit(cell.source, self._kit_names)
            yield Step(Request(Role.CHECK if is_check else Role.PLAIN_TEST, index))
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
        steps = self.steps
        while not all(step.reply for step in steps):
            plan = Plan(
                sources=self._sources,
                tests=self._tests,
                kit_names=self._kit_names,
                requests=[step.request for step in steps],
                error_ends_cell=self._error_ends_cell,
                own_names=self._own_names,
                answers=sorted(self._answers),
                tries_stand_ins=self.tries_stand_ins,
                scratch_bytes=SCRATCH_BYTES,
            )
            with closing(process.replies(sandbox, plan, cancel)) as replies:
                steps = _follow(replies, steps, deadline)

    def outcomes(self) -> dict[str, Outcome]:
        """The outcome of each test cell, by its grade_id."""
        outcomes = {}
        for step in self.steps:
            if step.request.role in (Role.CHECK, Role.PLAIN_TEST):
                cell = self._cells[step.request.cell]
                no_reply = Reply(failure=Failure(Kind.GRADER_FAULT, Cause.GRADER_FAULT))
                outcomes[grade_id(cell)] = scoring.scored(cell, step.reply or no_reply)
        return outcomes


def _follow(replies: Iterator[Reply], steps: list[Step], deadline: float) -> list[Step]:
    """Gives each step its reply, until code runs away. Returns the steps for a next process."""
    for step, reply in zip(steps, replies, strict=False):
        if time.monotonic() > deadline:
            raise NotGraded(Why.TOO_SLOW.of(seconds=str(NOTEBOOK_SECONDS)))
        request = step.request
        ran_away_before = bool(request.reported or request.ended_by)
        ended_by = reply.failure.kind if reply.failure and reply.failure.kind in RUNAWAY else None
        if ended_by and request.role == Role.CHECK and not ran_away_before:
            request.ended_by = ended_by  # the next process makes an outcome of it
            return steps
        step.reply = step.reply or reply  # after a restart, a step runs again just for its effect
        if ended_by:
            return _without(step, steps)
        if reply.outcome and RUNAWAY.intersection(reply.outcome.kinds) and not ran_away_before:
            request.reported = reply.outcome  # the check itself stopped the code
            return steps
    return steps


def _without(ran_away: Step, steps: list[Step]) -> list[Step]:
    """Drops a step, and the further try-outs of the same answer, which would only run away too."""
    remaining = []
    for step in steps:
        is_further_try_out = not step.reply and bool(step.tries & ran_away.tries)
        if step is not ran_away and not is_further_try_out:
            remaining.append(step)
    return remaining
