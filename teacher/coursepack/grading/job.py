"""One submission on its way through grading: repaired, run and stored."""

import threading

from nbformat import NotebookNode

from puzzlekit.causes import Kind
from puzzlekit.language import speaking
from puzzlekit.outcome import Outcome

from ..course.errors import StudentErrors
from ..course.files import write_together
from ..course.findings import Why
from ..master.assignment import Assignment
from ..master.cells import grade_id, is_grade, is_graded_manually
from ..results.gradebook import AssignmentGradebook
from ..results.gradebook.manual import marked_work
from ..results.report import (
    AS_GRADED,
    Attempt,
    Report,
    notebook_digest,
    other_attempts,
    remove_notebook,
)
from ..results.sync import adopt
from ..submission.answers import Answers, answers_of, count_answers
from ..submission.folder import exchange_files, real_files
from ..submission.rebuild import rebuild
from ..submission.times import stamped_time
from ..submission.work import is_untouched, read_submission, work_in
from . import outputs
from .doubts import doubts
from .execution import Execution
from .failures import cause_of
from .jupyter import Shown, shown_by_jupyter
from .remarks import remarks
from .sandbox import Sandbox
from .script import Script

_NOT_JUDGED = (Kind.NOT_STARTED, Kind.MISSING, Kind.BLOCKED)


class Job:
    def __init__(self, assignment: Assignment, script: Script, student: str) -> None:
        self.student = student
        self._assignment = assignment
        self._errors = StudentErrors()  # after one, the submission is stored as not graded
        self._report = Report()
        self._shown: Shown | None = None
        with self._errors.catch(student):
            self._report = Report.begin(assignment, student)
            self._submission = read_submission(assignment, assignment.submitted(student))
            self._report.language = self._submission.language
            with speaking(self._submission.language):
                rebuilt = rebuild(assignment.master, self._submission)
            self._execution = Execution(rebuilt, script)

    def run(self, sandbox: Sandbox, cancel: threading.Event) -> None:
        if not self._errors:
            with self._errors.catch(self.student):
                self._execution.run(sandbox, cancel)
                if any(map(is_graded_manually, self._assignment.master.cells)):
                    with speaking(self._submission.language):
                        self._shown = shown_by_jupyter(
                            self._execution, self._assignment, sandbox, cancel
                        )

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
            self._report.findings = self._errors[self.student].findings
            self._report.is_graded = False
            gradebook.roll_back()
            gradebook.withdraw(self.student)
            remove_notebook(self._assignment, self.student)
        self._report.save(folder)

    def _store_notebook(self) -> None:
        assignment = self._assignment
        with speaking(self._submission.language):
            notebook = outputs.as_json(self._execution, self._shown, assignment.language)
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
        exercises = self._assignment.exercises
        report.findings = [*submission.findings, *remarks(execution, exercises)]
        report.findings += doubts(execution, submission, exercises)
        if is_untouched(self._assignment, submission):
            report.findings.append(Why.UNTOUCHED.of())
        for cell, outcome in execution.outcomes.items():
            if Kind.GRADER_FAULT in outcome.kinds:
                report.findings.append(Why.BROKEN_TEST.of([cell], error=cause_of(outcome)))
            elif model and _failed_groups(outcome) & _failed_groups(model[cell]):
                error = f"the model solution fails too: {cause_of(model[cell])}"
                report.findings.append(Why.BROKEN_TEST.of([cell], error=error))
        for folder in other_attempts(self._assignment, self.student):
            report.attempts[folder.name] = self._compared(
                *work_in(self._assignment, real_files(folder))
            )

    def _compared(self, count: int, answers: Answers) -> Attempt:
        skeletons = self._assignment.skeletons
        if not count:
            return Attempt.NONE
        if count > count_answers(self._submission, skeletons):
            return Attempt.MORE
        return Attempt.SAME if answers == answers_of(self._submission, skeletons) else Attempt.OTHER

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
        broken = [one for one in self._report.findings if one.cause is Why.BROKEN_TEST]
        return scores | {cell: None for finding in broken for cell in finding.cells}


def _failed_groups(outcome: Outcome) -> set[str]:
    """The names of the groups that judged an attempt at the exercise, and failed it."""
    return {
        group.name
        for group in outcome.groups
        if group.failure and group.failure.kind not in _NOT_JUDGED
    }
