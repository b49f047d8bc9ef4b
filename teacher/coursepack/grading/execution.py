"""Grades a notebook as Jupyter runs it and, after a failure, in three other ways too.

1. As written: top to bottom, with our tests in their places, going on past errors.
2. With each function put back after a try-out such as `f = f(3)` or `max = 25` took its name.
3. Likewise, but with all of the student's code first and the tests last.
4. With only the code that Jupyter runs, where an error ends its cell.

Each exercise takes its best run, its tests and rules together.
"""

import ast
import builtins
import threading
from collections.abc import Collection

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from puzzlekit.causes import Kind
from puzzlekit.outcome import Outcome

from ..code import ANYTHING, Code
from ..code.dependencies import needed
from ..course import dutch
from ..master.cells import Exercise, answer_names, exercises, grade_id, is_supplied, is_test
from ..submission.own_code import Found
from ..submission.parsing import Submission
from ..submission.rebuild import Rebuilt, rebuild
from .run import DECLARATIONS, Run
from .sandbox import Sandbox
from .sandbox.inside.protocol import Role


class Execution:
    """The runs of one notebook. A cell is known by its index in that notebook."""

    def __init__(self, rebuilt: Rebuilt, exercises: list[Exercise]) -> None:
        self.notebook = rebuilt.notebook
        self.unanswered = rebuilt.unanswered
        self._student_cells = rebuilt.own
        self._master_cells = rebuilt.ours  # supplied code and tests, in the master's order
        self._examples = rebuilt.examples
        self._exercises = exercises
        to_run = sorted([*self._student_cells, *self._master_cells])
        self.codes = {index: Code.of(self.notebook.cells[index].source) for index in to_run}
        self.as_written = Run(self.notebook, self.codes)
        self.outcomes: dict[str, Outcome] = {}  # by the grade_id of each test cell
        self.taken: set[str] = set()  # the names that try-outs took from an answer
        self.code_first: list[str] = []  # the exercises that count with the tests last

    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        self.as_written.execute(sandbox, cancel)
        self.outcomes = self.as_written.outcomes()
        if self._has_passed() or self._only_defines():
            return
        with_names_kept = Run(self.notebook, self.codes, own_names=self._names_of_answers())
        for exercise in self._try(with_names_kept, sandbox, cancel):
            self._remark_on_taken_names(exercise, with_names_kept)
        with_tests_last = self._with_tests_last()
        for exercise in self._try(with_tests_last, sandbox, cancel):
            if not self._remark_on_taken_names(exercise, with_tests_last):
                self.code_first.append(exercise.name)
                self._remark(exercise, dutch.CODE_FIRST)
        self._try(self._with_errors_ending_cells(), sandbox, cancel)

    def _has_passed(self) -> bool:
        return all(outcome.passed for outcome in self.outcomes.values())

    def _only_defines(self) -> bool:
        """Whether all runs must agree: the cells define new names, each above its first use."""
        is_in_place = set(self._student_cells.values()) <= {Found.IN_OWN_CELL}
        if not is_in_place or self._master_cells != sorted(self._master_cells):
            return False
        if any(
            step.failure and step.request.role == Role.STUDENT for step in self.as_written.steps
        ):
            return False
        owners = {name: exercise.name for exercise in self._exercises for name in exercise.points}
        mentioned = {ANYTHING, *vars(builtins)}
        for index, code in self.codes.items():
            cell = self.notebook.cells[index]
            if is_test(cell):
                mentioned |= {owners[grade_id(cell)], *code.uses}
                continue
            only_defines = not code.error and all(map(_is_definition, code.statements))
            is_ours = is_supplied(cell) or cell.source in self._examples
            if code.binds & mentioned or not (only_defines or is_ours):
                return False
            mentioned |= code.binds | code.uses
        return True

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
        return Run(self.notebook, codes, own_names=self._names_of_answers() | defined)

    def _with_errors_ending_cells(self) -> Run:
        """The run with only the code that Jupyter would run."""
        codes = {
            index: code
            for index, code in self.codes.items()
            if self._student_cells.get(index) != Found.IN_TEXT_OR_TEST
        }
        return Run(self.notebook, codes, error_ends_cell=True)

    def _try(self, run: Run, sandbox: Sandbox, cancel: threading.Event) -> list[Exercise]:
        """Takes over another run's outcomes for the exercises that gain, and gives those."""
        if self._has_passed():
            return []
        run.execute(sandbox, cancel)
        outcomes = run.outcomes()
        improved = []
        for exercise in self._exercises:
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


def _is_definition(statement: ast.stmt) -> bool:
    """Whether it is an import, a function, a class or a variable that gets a plain value."""
    match statement:
        case ast.Assign(targets=[ast.Name()], value=value):
            return not any(isinstance(node, ast.Call) for node in ast.walk(value))
    return isinstance(statement, DECLARATIONS)


def _merit(outcomes: list[Outcome]) -> tuple[float, bool]:
    """What ranks the runs of an exercise: the score, and next that no test broke."""
    score = round(sum(outcome.score for outcome in outcomes), 6)
    is_sound = all(Kind.GRADER_FAULT not in outcome.kinds for outcome in outcomes)
    return score, is_sound


def with_model_answers(
    master: NotebookNode, model: NotebookNode, but: Collection[str] = ()
) -> Execution:
    """This version of the master, submitted with the model's answers, `but` for a few."""
    submission = Submission.of(master)
    for cell, solved in zip(submission.cells, model.cells, strict=False):  # the model may go on
        if is_solution(solved) and cell.grade_id not in but:
            cell.source = solved.source
    return Execution(rebuild(master, submission), exercises(master))
