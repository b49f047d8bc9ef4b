"""One run through a notebook, step by step, so that a failure costs only its own step."""

import ast
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field

from nbformat import NotebookNode

from puzzlekit import texts
from puzzlekit.diagnosis import runaway
from puzzlekit.outcome import RUNAWAY, Failure, Kind, Outcome
from puzzlekit.syntax import filled, is_blank

from ..code.cell import Code
from ..masters.cells import answer_names, grade_id, is_supplied, is_test
from ..masters.check_cells import is_check
from ..submissions.parsing import NotGraded
from . import scoring
from .inside.protocol import Plan, Reply, Request, Role
from .process import NOTEBOOK_SECONDS, ProcessEnded
from .sandbox import Sandbox

STATEMENT_SECONDS = 2
IMPORT_SECONDS = 6
DECLARATIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


@dataclass(eq=False)
class Step:
    """A test cell, a supplied cell, or one top-level statement of the student's."""

    request: Request
    tries: set[str] = field(default_factory=set)  # the answers that a statement tries out
    reply: Reply | None = None  # the first; after a restart it only runs again for its effect


class Reading:
    def __init__(
        self, notebook: NotebookNode, codes: dict[int, Code], error_ends_cell: bool = False
    ) -> None:
        """`codes` has the cells to run, by their place in `notebook`, in the order to run them."""
        self._cells, self._answers = notebook.cells, answer_names(notebook)
        self._sources = {index: code.python for index, code in codes.items()}
        self._error_ends_cell = error_ends_cell
        self._written: set[str] = set()
        self.steps = [step for index, code in codes.items() for step in self._plan(index, code)]

    def _plan(self, index: int, code: Code) -> Iterator[Step]:
        cell = self._cells[index]
        if is_test(cell):
            yield Step(Request(Role.CHECK if is_check(cell) else Role.PLAIN_TEST, index))
        elif is_supplied(cell):
            yield Step(Request(Role.SUPPLIED, index, seconds=IMPORT_SECONDS))
        elif not (code.error and self._error_ends_cell):
            for number, node in enumerate(code.statements):
                if self._is_worth_running(node):
                    yield self._statement(index, number, node)

    def _is_worth_running(self, node: ast.stmt) -> bool:
        match node:
            case ast.Assert():  # it earns nothing and may hang; all it can do is end its cell
                return self._error_ends_cell
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) if is_blank(node):
                is_skeleton = name in self._answers or "NotImplementedError" in ast.dump(node)
                return not (is_skeleton and name in self._written)  # it never replaces an answer
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                self._written.add(name)
            case ast.Assign(targets=[ast.Name(id=name)]) if name in self._answers:
                self._written.add(name)
        return True

    def _statement(self, index: int, number: int, node: ast.stmt) -> Step:
        if isinstance(node, DECLARATIONS):
            return Step(Request(Role.STUDENT, index, number, IMPORT_SECONDS))
        step = Step(Request(Role.STUDENT, index, number, STATEMENT_SECONDS))
        if not isinstance(node, ast.Assign) and not any(filled(node)):
            step.tries = {n.id for n in ast.walk(node) if isinstance(n, ast.Name)} & self._answers
        return step

    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        """After runaway code, start afresh and replay the notebook without that code."""
        deadline = time.monotonic() + NOTEBOOK_SECONDS
        steps = list(self.steps)
        while not all(step.reply for step in steps):
            requests = [step.request for step in steps]
            plan = Plan(self._sources, sorted(self._answers), requests, self._error_ends_cell)
            with sandbox.start(plan, cancel) as process:
                for step in steps:
                    try:
                        reply = process.reply()
                    except ProcessEnded as stopped:
                        reply = Reply(failure=runaway(stopped.kind))
                    if time.monotonic() > deadline:
                        raise NotGraded(f"its code runs past the limit of {NOTEBOOK_SECONDS} s")
                    if not self._keep(step, reply, steps):
                        break

    def _keep(self, step: Step, reply: Reply, steps: list[Step]) -> bool:
        """Returns whether the process can go on. If not, `steps` is made fit for the next."""
        request = step.request
        is_replay = bool(request.reported or request.ended_by)
        if reply.failure and reply.failure.kind in RUNAWAY:
            if request.role == Role.CHECK and not is_replay:
                request.ended_by = reply.failure.kind
                return False
            step.reply = step.reply or reply
            # Further try-outs of the same answer would only run away too.
            steps[:] = [s for s in steps if s is not step and (s.reply or not s.tries & step.tries)]
            return False
        step.reply = step.reply or reply
        if reply.outcome and RUNAWAY & {*reply.outcome.kinds} and not is_replay:
            request.reported = reply.outcome
            return False
        return True

    def outcomes(self) -> dict[str, Outcome]:
        """By the grade_id of each test cell."""
        found = {}
        for step in self.steps:
            cell = self._cells[step.request.cell]
            if step.request.role in (Role.CHECK, Role.PLAIN_TEST):
                no_reply = Reply(failure=Failure(Kind.GRADER_FAULT, texts.GRADER_FAULT))
                found[grade_id(cell)] = scoring.scored(cell, step.reply or no_reply)
        return found
