"""One submission on its way through grading: repaired, run and stored."""

import threading

from nbformat import NotebookNode
from nbgrader.utils import is_grade

from puzzlekit.causes import Kind
from puzzlekit.outcome import Outcome

from ..course.errors import StudentErrors
from ..course.files import write_together
from ..master.assignment import Assignment
from ..master.cells import grade_id, is_graded_manually
from ..results.gradebook import AssignmentGradebook
from ..results.gradebook.manual import marked_work
from ..results.report import AS_GRADED, Report, notebook_digest, remove_notebook
from ..results.sync import adopt
from ..submission.folder import exchange_files
from ..submission.rebuild import rebuild
from ..submission.times import stamped_time
from ..submission.work import UNTOUCHED, is_untouched, read_submission
from . import findings, outputs
from .execution import Execution
from .jupyter import Shown, shown_by_jupyter
from .sandbox import Sandbox

_NOT_JUDGED = (Kind.NOT_STARTED, Kind.MISSING, Kind.BLOCKED)


class Job:
    def __init__(self, assignment: Assignment, student: str) -> None:
        self.student = student
        self._assignment = assignment
        self._errors = StudentErrors()  # after one, the submission is stored as not graded
        self._report = Report()
        self._shown: Shown | None = None
        with self._errors.catch(student):
            self._report = Report.begin(assignment, student)
            self._submission = read_submission(assignment, assignment.submitted(student))
            rebuilt = rebuild(assignment.master, self._submission)
            self._execution = Execution(rebuilt, assignment.exercises)

    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        if not self._errors:
            with self._errors.catch(self.student):
                self._execution.run(sandbox, cancel)
                if any(map(is_graded_manually, self._assignment.master.cells)):
                    handout = self._assignment.handout
                    self._shown = shown_by_jupyter(self._execution, handout, sandbox, cancel)

    def has_failure(self) -> bool:
        """Whether it could not be graded, or an answer that was attempted failed a test."""
        if self._errors:
            return True
        return any(map(_failed_groups, self._execution.outcomes.values()))

    def store(self, gradebook: AssignmentGradebook, model: dict[str, Outcome]) -> None:
        """Store the notebook, the scores and last the report. `model` has the model's outcomes."""
        folder = self._assignment.autograded(self.student)
        adopt(self._assignment, gradebook, self.student)
        Report().save(folder)  # a run that is killed from here on leaves this student to do
        if not self._errors:
            with self._errors.catch(self.student):
                self._fill_report(model)
                self._store_notebook()
                self._store_scores(gradebook)
        if self._errors:
            self._report.reason = self._errors[self.student]
            gradebook.roll_back()
            gradebook.withdraw(self.student)
            remove_notebook(self._assignment, self.student)
        self._report.save(folder)

    def _store_notebook(self) -> None:
        assignment = self._assignment
        notebook = outputs.as_json(self._execution, self._shown)
        self._report.notebook = notebook_digest(notebook)
        from_exchange = exchange_files(assignment.submitted(self.student))
        files = assignment.data | from_exchange
        files[f"{assignment.name}.ipynb"] = notebook
        files[AS_GRADED] = notebook
        folder = assignment.autograded(self.student)
        write_together({folder / name: content for name, content in files.items()})

    def _store_scores(self, gradebook: AssignmentGradebook) -> None:
        notebook = self._execution.notebook
        work = marked_work(notebook.cells, self._assignment.exercises, self._report.hand_in)
        submitted_at = stamped_time(self._assignment, self._assignment.submitted(self.student))
        gradebook.save(self.student, self._scores(notebook), work, submitted_at)

    def _fill_report(self, model: dict[str, Outcome]) -> None:
        execution = self._execution
        submission = self._submission
        report = self._report
        report.notes = [*submission.notes, *findings.notes(execution)]
        concerns = findings.concerns(execution, submission, self._assignment.exercises)
        report.concerns = [*submission.concerns, *concerns]
        if is_untouched(self._assignment, submission):
            report.concerns.append(UNTOUCHED)
        report.lacks_package = findings.lacks_package(execution)
        for cell, outcome in execution.outcomes.items():
            if Kind.GRADER_FAULT in outcome.kinds:
                report.broken[cell] = findings.cause_of(outcome)
            elif model and _failed_groups(outcome) & _failed_groups(model[cell]):
                cause = findings.cause_of(model[cell])
                report.broken[cell] = f"the model solution fails too: {cause}"

    def _scores(self, notebook: NotebookNode) -> dict[str, float | None]:
        """The score of each cell. None waits for the teacher: an essay, or a broken test."""
        scores: dict[str, float | None] = {}
        for cell in filter(is_grade, notebook.cells):
            name = grade_id(cell)
            if outcome := self._execution.outcomes.get(name):
                scores[name] = min(outcome.score, cell.metadata.nbgrader.points)
            elif name in self._execution.unanswered:
                scores[name] = 0
            else:
                scores[name] = None
        return scores | dict.fromkeys(self._report.broken)


def _failed_groups(outcome: Outcome) -> set[str]:
    """The names of the groups that judged an attempt at the exercise, and failed it."""
    return {
        group.name
        for group in outcome.groups
        if group.failure and group.failure.kind not in _NOT_JUDGED
    }
