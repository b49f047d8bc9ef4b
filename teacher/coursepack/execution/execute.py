"""Grades a notebook as Jupyter runs it, and reads it in other ways only where that may earn more.

1. As written: top to bottom, with our tests in their places, going on past errors.
2. With all of the student's code first and the tests last, if the order could matter.
3. With an error ending its cell, if going on past one ran code that Jupyter skips.

Each exercise takes its best reading, its tests and rules together.
"""

import ast
import threading
from collections.abc import Iterator

from puzzlekit.outcome import Kind, Outcome

from .. import dutch
from ..code.cell import Code
from ..masters.cells import Exercise, grade_id, is_supplied, is_test
from ..submissions.pieces import Found
from ..submissions.rebuild import Rebuilt
from .reading import DECLARATIONS, Reading
from .sandbox import Sandbox


class Execution:
    def __init__(self, rebuilt: Rebuilt, exercises: list[Exercise]) -> None:
        self.notebook, self.unanswered = rebuilt.notebook, rebuilt.unanswered
        self._own, self._ours, self._exercises = rebuilt.own, rebuilt.ours, exercises
        self.codes = {
            index: Code.of(self.notebook.cells[index].source)
            for index in sorted([*self._own, *self._ours])
        }
        self.as_written = Reading(self.notebook, self.codes)
        self.outcomes: dict[str, Outcome] = {}  # by the grade_id of each test cell
        self.code_first: list[str] = []  # the exercises for which the second reading counts

    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        self.as_written.run(sandbox, cancel)
        self.outcomes = self.as_written.outcomes()
        if any(self._order_could_matter(*lost) for lost in self._lost()):
            reading = self._reading(self._tests_last())
            for exercise in self._take_better(reading, sandbox, cancel):
                self.code_first.append(exercise.name)
                first = next(name for name in exercise.points if name in self.outcomes)
                self.outcomes[first].remarks.append(dutch.CODE_FIRST)
        if any(self._ran_more_than_jupyter(test) for _, test in self._lost()):
            order = [i for i in self.codes if self._own.get(i) != Found.IN_TEXT_OR_TEST]
            self._take_better(self._reading(order, error_ends_cell=True), sandbox, cancel)

    def _reading(self, order: list[int], error_ends_cell: bool = False) -> Reading:
        return Reading(self.notebook, {i: self.codes[i] for i in order}, error_ends_cell)

    def _take_better(
        self, reading: Reading, sandbox: Sandbox, cancel: threading.Event
    ) -> list[Exercise]:
        reading.run(sandbox, cancel)
        other, better = reading.outcomes(), []
        for exercise in self._exercises:
            names = [name for name in exercise.points if name in other]
            if _merit([other[n] for n in names]) > _merit([self.outcomes[n] for n in names]):
                self.outcomes |= {name: other[name] for name in names}
                better.append(exercise)
        return better

    def _lost(self) -> Iterator[tuple[str, int]]:
        """Each test that has not passed: its exercise, and its place in the notebook."""
        owners = {name: one.name for one in self._exercises for name in one.points}
        for index in self._ours:
            name = grade_id(self.notebook.cells[index])
            if name in self.outcomes and not self.outcomes[name].passed:
                yield owners[name], index

    def _tests_last(self) -> list[int]:
        cells = self.notebook.cells
        return [
            *(index for index in self._ours if is_supplied(cells[index])),
            *(index for index, found in self._own.items() if found != Found.OVER_SUPPLIED_CODE),
            *(index for index in self._ours if is_test(cells[index])),
        ]

    def _order_could_matter(self, exercise: str, test: int) -> bool:
        """It can't if our cells are as we gave them, and below the test come only new names."""
        if self._ours != sorted(self._ours) or Found.OVER_SUPPLIED_CODE in self._own.values():
            return True
        used: set[str] = set()
        for index, code in self.codes.items():
            if index == test:
                used |= {exercise, "*", *code.uses}
            elif is_supplied(self.notebook.cells[index]):
                if code.binds & used:
                    return True
            elif index in self._own and index < test:
                used |= code.uses
            elif index in self._own and (code.binds & used or _acts(code)):
                return True
        return False

    def _ran_more_than_jupyter(self, test: int) -> bool:
        failed = {
            (step.request.cell, step.request.statement)
            for step in self.as_written.steps
            if step.reply and step.reply.failure
        }
        for index, found in self._own.items():
            statements = self.codes[index].statements
            if index > test or not statements:
                continue
            if found == Found.IN_TEXT_OR_TEST or self.codes[index].error:
                return True
            may_end = False
            for number, node in enumerate(statements):
                if may_end and not isinstance(node, ast.Assert):
                    return True
                may_end = may_end or isinstance(node, ast.Assert) or (index, number) in failed
        return False


def _acts(code: Code) -> bool:
    return not all(isinstance(node, (*DECLARATIONS, ast.Assert)) for node in code.statements)


def _merit(outcomes: list[Outcome]) -> tuple[float, bool]:
    is_sound = all(Kind.GRADER_FAULT not in outcome.kinds for outcome in outcomes)
    return round(sum(outcome.score for outcome in outcomes), 6), is_sound
