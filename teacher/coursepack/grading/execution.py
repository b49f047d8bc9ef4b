"""Grades a notebook as Jupyter runs it and, after a failure, in three other ways too.

1. As written: top to bottom, with our tests in their places, going on past errors.
2. With each function put back after a try-out such as `f = f(3)` or `max = 25` took its name.
3. Likewise, but with all of the student's code first and the tests last.
4. With only the code that Jupyter runs, where an error ends its cell.

Each exercise takes its best run, its tests and rules together. A further run has only the checks of
the exercises that lost points, and is left out if none of those can gain by it.
"""

import threading
from collections.abc import Collection
from typing import Any

from nbformat import NotebookNode

from puzzlekit.causes import Kind
from puzzlekit.outcome import Outcome

from ..code import Code
from ..code.dependencies import needed
from ..course import dutch
from ..master.cells import Exercise, answer_names, grade_id, is_solution, is_supplied, is_test
from ..submission.own_code import Found
from ..submission.parsing import Submission
from ..submission.rebuild import Rebuilt, rebuild
from .reruns import Cell, must_agree
from .run import Run
from .sandbox import Sandbox
from .sandbox.inside.protocol import Role
from .script import Script


class Execution:
    """The runs of one notebook. A cell is known by its index in that notebook."""

    def __init__(self, rebuilt: Rebuilt, script: Script) -> None:
        self.notebook = rebuilt.notebook
        self.unanswered = rebuilt.unanswered
        self._student_cells = rebuilt.own
        self._master_cells = rebuilt.ours  # supplied code and tests, in the master's order
        self._script = script
        self._open: list[Exercise] = []  # those that may gain by another run
        to_run = sorted([*self._student_cells, *self._master_cells])
        self.codes = {index: Code.of(self.notebook.cells[index].source) for index in to_run}
        self.as_written = Run(script, self.notebook, self.codes)
        self.outcomes: dict[str, Outcome] = {}  # by the grade_id of each test cell
        self.taken: set[str] = set()  # the names that try-outs took from an answer
        self.code_first: list[str] = []  # the exercises that count with the tests last

    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        self.as_written.execute(sandbox, cancel)
        self.outcomes = self.as_written.outcomes()
        self._open = self._may_gain()
        if not self._open:
            return
        with_names_kept = self._rerun(self.codes, own_names=self._names_of_answers())
        for exercise in self._try(with_names_kept, sandbox, cancel):
            self._remark_on_taken_names(exercise, with_names_kept)
        with_tests_last = self._with_tests_last()
        for exercise in self._try(with_tests_last, sandbox, cancel):
            if not self._remark_on_taken_names(exercise, with_tests_last):
                self.code_first.append(exercise.name)
                self._remark(exercise, dutch.CODE_FIRST)
        self._try(self._with_errors_ending_cells(), sandbox, cancel)

    def _has_failed(self, exercise: Exercise) -> bool:
        return not all(self.outcomes[name].passed for name in self._tests_of(exercise))

    def _tests_of(self, exercise: Exercise) -> list[str]:
        return [name for name in exercise.points if name in self.outcomes]

    def _may_gain(self) -> list[Exercise]:
        failed = list(filter(self._has_failed, self._script.exercises))
        # A plain test can use and change any name.
        if (
            not failed
            or self._script.plain_tests
            or self._master_cells != sorted(self._master_cells)
        ):
            return failed
        places = {grade_id(self.notebook.cells[index]): index for index in self._master_cells}
        cells = [self._as_it_ran(i) for i in self.codes if not is_test(self.notebook.cells[i])]
        may_gain = []
        for exercise in failed:
            tests = self._tests_of(exercise)
            names = {exercise.name, *(self.outcomes[one].name.partition(".")[0] for one in tests)}
            if not must_agree(names, min(places[one] for one in tests), cells):
                may_gain.append(exercise)
        return may_gain

    def _as_it_ran(self, index: int) -> Cell:
        steps = [step for step in self.as_written.steps if step.request.cell == index]
        failed = {step.request.statement for step in steps if step.failure or not step.reply}
        if failed and steps[0].request.role == Role.SUPPLIED:
            failed = set(range(len(self.codes[index].statements)))
        is_ordinary = self._student_cells.get(index, Found.IN_OWN_CELL) == Found.IN_OWN_CELL
        return Cell(self.notebook.cells[index].source, index, is_ordinary, failed)

    def _rerun(self, codes: dict[int, Code], **options: Any) -> Run:
        self._open = list(filter(self._has_failed, self._open))
        again = {name for exercise in self._open for name in exercise.points}
        known = {name: outcome for name, outcome in self.outcomes.items() if name not in again}
        return Run(self._script, self.notebook, codes, known=known, **options)

    def _names_of_answers(self) -> set[str]:
        """The answers, the helpers in their cells, and what the master supplies."""
        names = answer_names(self.notebook)
        for index, code in self.codes.items():
            if is_solution(self.notebook.cells[index]):
                names |= code.defines
            elif is_supplied(self.notebook.cells[index]):
                names |= code.binds
        return names

    def _with_tests_last(self) -> Run:
        """The run with the supplied code, then the student's, and then the tests."""
        cells = self.notebook.cells
        supplied = [index for index in self._master_cells if is_supplied(cells[index])]
        student_code = [
            index
            for index, found in self._student_cells.items()
            if found != Found.OVER_SUPPLIED_CODE
        ]
        tests = [index for index in self._master_cells if is_test(cells[index])]
        codes = {index: self.codes[index] for index in supplied + student_code + tests}
        defined = {name for code in codes.values() for name in code.defines}
        return self._rerun(codes, own_names=self._names_of_answers() | defined)

    def _with_errors_ending_cells(self) -> Run:
        """The run with only the code that Jupyter would run."""
        codes = {
            index: code
            for index, code in self.codes.items()
            if self._student_cells.get(index) != Found.IN_TEXT_OR_TEST
        }
        return self._rerun(codes, error_ends_cell=True)

    def _try(self, run: Run, sandbox: Sandbox, cancel: threading.Event) -> list[Exercise]:
        """Takes over another run's outcomes for the exercises that gain, and gives those."""
        if not self._open:
            return []
        run.execute(sandbox, cancel)
        outcomes = run.outcomes()
        improved = []
        for exercise in self._open:
            offered = {name: outcomes[name] for name in exercise.points if name in outcomes}
            present = [self.outcomes[name] for name in offered]
            if _merit(list(offered.values())) > _merit(present):
                self.outcomes |= offered
                improved.append(exercise)
        return improved

    def _remark_on_taken_names(self, exercise: Exercise, run: Run) -> bool:
        """Names what this answer needs and the run had to put back. Says if there was any."""
        sources = [self.codes[index].python for index in self._student_cells]
        used = {name for statement in needed([exercise.name], sources) for name in statement.uses}
        taken = {name for step in run.steps if step.reply for name in step.reply.taken}
        taken &= {exercise.name, *used}
        for name in sorted(taken):
            self._remark(exercise, dutch.NAME_TAKEN.format(name=name))
        self.taken |= taken
        return bool(taken)

    def _remark(self, exercise: Exercise, remark: str) -> None:
        first_test = next(name for name in exercise.points if name in self.outcomes)
        self.outcomes[first_test].remarks.append(remark)


def _merit(outcomes: list[Outcome]) -> tuple[float, bool]:
    """What ranks the runs of an exercise: the score, and next that no test broke."""
    score = round(sum(outcome.score for outcome in outcomes), 6)
    is_sound = all(Kind.GRADER_FAULT not in outcome.kinds for outcome in outcomes)
    return score, is_sound


def with_model_answers(script: Script, model: NotebookNode, but: Collection[str] = ()) -> Execution:
    """The script's version of the master, submitted with the model's answers, `but` for a few."""
    submission = Submission.of(script.master)
    for cell, solved in zip(submission.cells, model.cells, strict=False):  # the model may go on
        if is_solution(solved) and cell.grade_id not in but:
            cell.source = solved.source
    return Execution(rebuild(script.master, submission), script)
