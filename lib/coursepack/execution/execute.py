"""Runs a rebuilt notebook step by step, so that a failure costs only the step that caused it."""

import ast
import re
import threading
import time
from dataclasses import asdict, dataclass, field
from typing import Any

from nbformat import NotebookNode, from_dict
from nbgrader.utils import is_locked

from puzzlekit import texts
from puzzlekit.diagnosis import runaway
from puzzlekit.outcome import RUNAWAY, Failure, Group, Kind, Outcome
from puzzlekit.render import outcome_html
from puzzlekit.syntax import filled

from ..master import answer_names, grade_id, is_illustration, is_test
from ..repair.code import Code
from ..repair.handin import NotGraded
from .sandbox import Sandbox, Stopped

STATEMENT_SECONDS = 2
IMPORT_SECONDS = 6
NOTEBOOK_SECONDS = 300
OUTPUT_CHARACTERS = 2000


@dataclass(eq=False)
class Step:
    """A test cell, a supplied cell, or one top-level statement of the student's."""

    role: str
    cell: int
    statement: int = 0
    seconds: float = IMPORT_SECONDS
    tries: set[str] = field(default_factory=set)  # the answers that a statement tries out
    verdict: Outcome | Kind | None = None  # known for a test that must not run away again
    done: bool = False
    output: str = ""
    failure: Failure | None = None
    outcome: Outcome | None = None

    def request(self) -> dict[str, Any]:
        verdict = asdict(self.verdict) if isinstance(self.verdict, Outcome) else self.verdict
        keys = ("role", "cell", "statement", "seconds")
        return {key: getattr(self, key) for key in keys} | {"verdict": verdict}


class Execution:
    def __init__(self, notebook: NotebookNode) -> None:
        self.notebook = notebook
        self._answers = answer_names(notebook)
        self._sources = [""] * len(notebook.cells)
        self._steps: list[Step] = []
        for index, cell in enumerate(notebook.cells):
            if cell.cell_type == "code" and not is_illustration(cell):
                self._sources[index] = Code.of(cell.source).python
                self._steps += self._plan(index, cell)

    def _plan(self, index: int, cell: NotebookNode) -> list[Step]:
        if is_locked(cell):
            return [Step("test" if is_test(cell) else "supplied", index)]
        code, steps = Code.of(cell.source), []
        if error := code.error:
            message = texts.EXCEPTION.format(error=type(error).__name__)
            line = f"{error.lineno}: {(error.text or '').strip()}"
            failure = Failure(Kind.EXCEPTION, message, line, result=f"SyntaxError: {error.msg}")
            steps.append(Step("student", index, done=True, failure=failure))
        for number, node in enumerate(code.statements):
            if isinstance(node, ast.Import | ast.ImportFrom | ast.FunctionDef | ast.ClassDef):
                steps.append(Step("student", index, number))
            elif not isinstance(node, ast.Assert):  # own asserts earn nothing and may hang
                names = {n.id for n in ast.walk(node) if isinstance(n, ast.Name)}
                builds = isinstance(node, ast.Assign) or any(filled(node))
                tries = set() if builds else names & self._answers
                steps.append(Step("student", index, number, STATEMENT_SECONDS, tries))
        return steps

    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        """After runaway code, start afresh and replay the notebook without that code."""
        deadline = time.monotonic() + NOTEBOOK_SECONDS
        steps = [step for step in self._steps if not step.done]
        while not all(step.done for step in steps):
            plan = {"sources": self._sources, "answers": sorted(self._answers)}
            with sandbox.start(plan | {"steps": [s.request() for s in steps]}, cancel) as process:
                for step in steps:
                    if time.monotonic() > deadline:
                        raise NotGraded(f"its code runs past the limit of {NOTEBOOK_SECONDS} s")
                    try:
                        verdict = self._record(step, process.reply())
                    except Stopped as stopped:
                        verdict = stopped.kind
                    if verdict and not (step.done and step.verdict == verdict):
                        steps = self._without(step, verdict, steps)
                        break

    def _record(self, step: Step, reply: dict[str, Any]) -> Outcome | Kind | None:
        """Keep the step's first result. Returns a verdict if the process can't be trusted now."""
        failure = outcome = None
        try:
            if data := reply.get("failure"):
                failure = Failure(**{key: str(text) for key, text in data.items()})  # type: ignore[arg-type]
                failure.kind = Kind(failure.kind)
            if step.role == "test":
                outcome = _outcome(self.notebook.cells[step.cell], reply, failure)
        except Exception:  # only the student's code can have garbled it
            return Kind.EXIT
        if not step.done:
            step.done, step.output = True, str(reply.get("output", ""))
            step.failure, step.outcome = failure, outcome
        if failure and failure.kind in RUNAWAY:
            return failure.kind
        return outcome if outcome and not step.verdict and RUNAWAY & {*outcome.kinds} else None

    def _without(self, step: Step, verdict: Outcome | Kind, steps: list[Step]) -> list[Step]:
        cell = self.notebook.cells[step.cell]
        if step.role == "test" and not step.verdict and _uses_puzzlekit(cell):
            step.verdict = verdict
            return steps
        if not step.done and isinstance(verdict, Kind):
            step.done, step.failure = True, runaway(verdict)
            step.outcome = _failed(cell, step.failure) if step.role == "test" else None
        # Further try-outs of the same answer would only run away too.
        return [s for s in steps if s is not step and (s.done or not s.tries & step.tries)]

    def finish(self) -> list[str]:
        """Write the results in the notebook's cells. Returns a note on each cell that failed."""
        notes = []
        for index, cell in enumerate(self.notebook.cells):
            if cell.cell_type != "code":
                continue
            steps = [step for step in self._steps if step.cell == index]
            outputs: list[dict[str, Any]] = []
            if is_test(cell):
                outcome = steps[0].outcome or _failed(cell, _FAULT)
                data = outcome._repr_mimebundle_() | {"text/html": outcome_html(outcome, True)}
                outputs.append({"output_type": "execute_result", "data": data})
                outputs[0].update(metadata={}, execution_count=None)
            else:
                if text := _clean("".join(step.output for step in steps)):
                    outputs.append({"output_type": "stream", "name": "stdout", "text": text})
                for failure in [step.failure for step in steps if step.failure][:1]:
                    outputs.append(_error_output(failure))
                    if failure.kind != Kind.NOT_STARTED:
                        notes.append(
                            f"went on after {failure.kind} in {grade_id(cell) or 'a cell'}"
                        )
            cell.outputs = from_dict(outputs)
        return notes


_FAULT = Failure(Kind.GRADER_FAULT, texts.GRADER_FAULT)


def _uses_puzzlekit(cell: NotebookNode) -> bool:
    return bool(re.search(r"\b(Test|Rules)\(", cell.source))


def _failed(cell: NotebookNode, failure: Failure) -> Outcome:
    name = grade_id(cell)
    return Outcome(name, name, [Group(name, cell.metadata.nbgrader.points, True, failure=failure)])


def _outcome(cell: NotebookNode, reply: dict[str, Any], failure: Failure | None) -> Outcome:
    """Points come only from a test that ran to its end and reported them."""
    name, worth = grade_id(cell), cell.metadata.nbgrader.points
    if "outcome" in reply:
        outcome = Outcome.from_data(reply["outcome"])
        outcome_html(outcome, reveal=True)  # raises unless every field has its type
    elif _uses_puzzlekit(cell):
        return _failed(
            cell, Failure(**{**vars(_FAULT), "result": failure.result if failure else ""})
        )
    elif failure:
        return _failed(cell, failure)
    else:  # a plain nbgrader cell, which may end with its partial credit
        points = worth if reply["points"] is None else reply["points"]
        outcome = Outcome(name, name, [Group(name, points)])
        if points < worth:
            missed = Failure(Kind.WRONG_VALUE, texts.WRONG_VALUE)
            outcome.groups.append(Group(name, worth - points, True, failure=missed))
    return outcome if 0 <= outcome.score <= worth else _failed(cell, _FAULT)


def _clean(text: str) -> str:
    return text[:OUTPUT_CHARACTERS].encode(errors="replace").decode()


def _error_output(failure: Failure) -> dict[str, Any]:
    lines = [_clean(text) for text in (failure.result or failure.message, failure.line) if text]
    return {"output_type": "error", "ename": failure.kind, "evalue": "", "traceback": lines}
