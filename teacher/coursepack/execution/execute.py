"""Grades a notebook as Jupyter runs it, and reads it in other ways only where that may earn more.

1. As written: top to bottom, with our tests in their places, going on past errors.
2. With each answer put back after a try-out such as `f = f(3)`, if there is such a try-out.
3. With all of the student's code first and the tests last, if the order could matter.
4. With an error ending its cell, if going on past one ran code that Jupyter skips.

Each exercise takes its best reading, its tests and rules together.
"""

import ast
import threading

from puzzlekit.outcome import Kind, Outcome

from .. import dutch
from ..code.cell import Code
from ..masters.cells import Exercise, grade_id, is_supplied, is_test
from ..submissions.pieces import Found
from ..submissions.rebuild import Rebuilt
from .figures import drawing_cells
from .reading import DECLARATIONS, Reading
from .sandbox import Sandbox


class Execution:
    """The readings of one notebook. A cell is known by its index in that notebook."""

    def __init__(self, rebuilt: Rebuilt, exercises: list[Exercise]) -> None:
        self.notebook = rebuilt.notebook
        self.unanswered = rebuilt.unanswered
        self._student_cells = rebuilt.own
        self._master_cells = rebuilt.ours  # supplied code and tests, in the master's order
        self._exercises = exercises
        to_run = sorted([*self._student_cells, *self._master_cells])
        self.codes = {index: Code.of(self.notebook.cells[index].source) for index in to_run}
        self.drawing_cells = drawing_cells(self.notebook.cells)
        self.as_written = Reading(self.notebook, self.codes, drawing_cells=self.drawing_cells)
        self.outcomes: dict[str, Outcome] = {}  # by the grade_id of each test cell
        self.code_first: list[str] = []  # the exercises that count with the tests last

    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        self.as_written.run(sandbox, cancel)
        self.outcomes = self.as_written.outcomes()

        if self._failed_tests() and self._undid_an_answer():
            reading = Reading(self.notebook, self.codes, keeps_answers=True)
            reading.run(sandbox, cancel)
            self._take_better(reading.outcomes())

        if any(self._order_could_matter(test) for test in self._failed_tests()):
            reading = self._with_tests_last()
            reading.run(sandbox, cancel)
            for exercise in self._take_better(reading.outcomes()):
                self._note_code_first(exercise)

        if any(self._ran_more_than_jupyter(test) for test in self._failed_tests()):
            reading = self._with_errors_ending_cells()
            reading.run(sandbox, cancel)
            self._take_better(reading.outcomes())

    def _with_tests_last(self) -> Reading:
        """The reading with the supplied code, then the student's, and then the tests."""
        cells = self.notebook.cells
        supplied = [index for index in self._master_cells if is_supplied(cells[index])]
        student_code = [
            index
            for index, found in self._student_cells.items()
            if found != Found.OVER_SUPPLIED_CODE
        ]
        tests = [index for index in self._master_cells if is_test(cells[index])]
        codes = {index: self.codes[index] for index in supplied + student_code + tests}
        return Reading(self.notebook, codes, keeps_answers=True)

    def _with_errors_ending_cells(self) -> Reading:
        """The reading with only the code that Jupyter would run."""
        codes = {
            index: code
            for index, code in self.codes.items()
            if self._student_cells.get(index) != Found.IN_TEXT_OR_TEST
        }
        return Reading(self.notebook, codes, error_ends_cell=True)

    def _take_better(self, outcomes: dict[str, Outcome]) -> list[Exercise]:
        """Takes over another reading's outcomes for the exercises that gain, and gives those."""
        improved = []
        for exercise in self._exercises:
            offered = {name: outcomes[name] for name in exercise.points if name in outcomes}
            present = [self.outcomes[name] for name in offered]
            if _merit(list(offered.values())) > _merit(present):
                self.outcomes |= offered
                improved.append(exercise)
        return improved

    def _note_code_first(self, exercise: Exercise) -> None:
        self.code_first.append(exercise.name)
        first_test = next(name for name in exercise.points if name in self.outcomes)
        self.outcomes[first_test].remarks.append(dutch.CODE_FIRST)

    def _failed_tests(self) -> list[int]:
        """The index of each test cell that has not passed in any reading that counts."""
        failed = {name for name, outcome in self.outcomes.items() if not outcome.passed}
        cells = self.notebook.cells
        return [index for index in self._master_cells if grade_id(cells[index]) in failed]

    def _undid_an_answer(self) -> bool:
        return any(step.reply and step.reply.undoes_answer for step in self.as_written.steps)

    def _exercise_of(self, test: int) -> str:
        owners = {name: exercise.name for exercise in self._exercises for name in exercise.points}
        return owners[grade_id(self.notebook.cells[test])]

    def _order_could_matter(self, test: int) -> bool:
        """Whether running the tests last might give this test another outcome.

        It can't if our cells are as we gave them, and below the test come only new names.
        """
        if self._master_cells != sorted(self._master_cells):
            return True
        if Found.OVER_SUPPLIED_CODE in self._student_cells.values():
            return True
        used: set[str] = set()  # by the test, and by the student's code above it
        for index, code in self.codes.items():
            if index == test:
                used |= {self._exercise_of(test), "*", *code.uses}
            elif is_supplied(self.notebook.cells[index]):
                if code.binds & used:
                    return True
            elif index in self._student_cells:
                if index < test:
                    used |= code.uses
                elif code.binds & used or _may_have_effects(code):
                    return True
        return False

    def _ran_more_than_jupyter(self, test: int) -> bool:
        """Whether the first reading may have run code above this test that Jupyter skips."""
        for index, found in self._student_cells.items():
            code = self.codes[index]
            if index > test or not code.statements:
                continue
            if found == Found.IN_TEXT_OR_TEST or code.error or self._went_past_an_error(index):
                return True
        return False

    def _went_past_an_error(self, index: int) -> bool:
        """Whether this cell has code below a statement that failed, or below a skipped assert."""
        failed = {
            step.request.statement
            for step in self.as_written.steps
            if step.request.cell == index and step.failure
        }
        may_have_ended = False
        for number, node in enumerate(self.codes[index].statements):
            if isinstance(node, ast.Assert):
                may_have_ended = True
            elif may_have_ended:
                return True
            elif number in failed:
                may_have_ended = True
        return False


def _may_have_effects(code: Code) -> bool:
    """Whether a cell does more than define, import and assert."""
    return not all(isinstance(node, (*DECLARATIONS, ast.Assert)) for node in code.statements)


def _merit(outcomes: list[Outcome]) -> tuple[float, bool]:
    """What ranks the readings of an exercise: the score, and next that no test broke."""
    score = round(sum(outcome.score for outcome in outcomes), 6)
    is_sound = all(Kind.GRADER_FAULT not in outcome.kinds for outcome in outcomes)
    return score, is_sound
