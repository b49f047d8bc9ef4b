"""The one grading path, behind `coursepack grade`, `nbgrader autograde` and the Formgrader."""

import json
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.utils import is_solution

from puzzlekit.outcome import RUNAWAY, Kind

from . import feedback, master
from .course import Course, CourseError, log, write_whole
from .execution.execute import Execution
from .execution.sandbox import Sandbox
from .gradebook import Ledger, save_master
from .repair import handin
from .repair.handin import NotGraded
from .repair.rebuild import rebuild
from .results import Report, Result, grader_digest, outcome_of

Progress = Callable[[int, int], None]


@dataclass
class _Job:
    student: str
    report: Report
    execution: Execution | None = None


def grade(
    course: Course,
    assignment: str,
    jobs: int | None = None,
    force: bool = False,
    students: list[str] | None = None,
    progress: Progress = lambda done, total: None,
) -> list[Result]:
    """Grade what has changed, or with `force` everything, and write the feedback."""
    course.require(assignment)
    students = course.students(assignment) if students is None else students
    for stray in (course.root / course.directory.submitted_directory).glob("*/*.ipynb"):
        log.warning("%s is in no assignment's folder, so it is not graded.", stray)
    if not students:
        raise CourseError(
            f"Nobody has handed in {assignment}. Run `coursepack collect {assignment} PATH` first."
        )
    with course.lock(), course.gradebook() as book, tempfile.TemporaryDirectory() as folder:
        notebook = master.for_grading(course, assignment)
        save_master(book, assignment, notebook)
        ledger = Ledger(course, book, assignment)
        sandbox = Sandbox(course, master.companions(course, assignment), Path(folder))
        if sandbox.warning:
            log.warning(sandbox.warning)
        run = _Run(course, assignment, notebook, ledger)
        todo = students if force else run.changed(students)
        progress(0, len(todo))
        for done, job in enumerate(run.execute(todo, sandbox, jobs or _cores()), start=1):
            run.store(job)
            progress(done, len(todo))
        return feedback.write_pages(course, assignment, students)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Run:
    """Worker threads only watch the students' processes. All reading and writing is done here."""

    def __init__(self, course: Course, assignment: str, notebook: NotebookNode, ledger: Ledger):
        self._course, self._assignment = course, assignment
        self._master, self._ledger = notebook, ledger
        self._grader = grader_digest(course, assignment, ledger)
        companions = master.companions(course, assignment).items()
        self._data = {name: data for name, data in companions if not name.startswith("puzzlekit/")}

    def _fresh_report(self, student: str) -> Report:
        return Report(
            handin.digest(self._course.submitted(student, self._assignment)), self._grader
        )

    def changed(self, students: list[str]) -> list[str]:
        graded = self._ledger.marks()

        def is_current(student: str) -> bool:
            folder = self._course.autograded(student, self._assignment)
            old, new = Report.load(folder) or Report(), self._fresh_report(student)
            stored = student in graded and (folder / f"{self._assignment}.ipynb").is_file()
            return stored and (old.hand_in, old.grader) == (new.hand_in, new.grader)

        return [student for student in students if not is_current(student)]

    def execute(self, students: list[str], sandbox: Sandbox, jobs: int) -> Iterator[_Job]:
        running: dict[Future[None], _Job] = {}
        cancel = threading.Event()

        def finished() -> Iterator[_Job]:
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job = running.pop(future)
                if error := future.exception():
                    job.report.reason = _reason(error)
                yield job

        with ThreadPoolExecutor(jobs) as pool:
            try:
                for job in map(self._prepare, students):
                    if not job.execution:
                        yield job
                        continue
                    running[pool.submit(job.execution.run, sandbox, cancel)] = job
                    if len(running) >= 2 * jobs:
                        yield from finished()
                while running:
                    yield from finished()
            finally:
                cancel.set()

    def _prepare(self, student: str) -> _Job:
        job = _Job(student, self._fresh_report(student))
        folder = self._course.submitted(student, self._assignment)
        try:
            hand_in = handin.read(folder, self._assignment, master.answer_names(self._master))
            job.execution = Execution(rebuild(self._master, hand_in))
            job.report.notes, job.report.concerns = hand_in.notes, hand_in.concerns
        except Exception as error:  # one hand-in never stops the class
            job.report.reason = _reason(error)
        return job

    def store(self, job: _Job) -> None:
        submitted = self._course.submitted(job.student, self._assignment)
        folder = self._course.autograded(job.student, self._assignment)
        path = folder / f"{self._assignment}.ipynb"
        Report().save(folder)  # a run that is killed from here on leaves this student to do
        if job.report.reason or not job.execution:
            path.unlink(missing_ok=True)
        else:
            notebook = job.execution.notebook
            job.report.notes += job.execution.finish()
            job.report.concerns += _concerns(notebook)
            write_whole(path, json.dumps(notebook).encode())
            for name, content in (self._data | handin.receipts(submitted)).items():
                write_whole(folder / name, content)
            self._ledger.save(job.student, notebook, handin.timestamp(submitted))
        job.report.save(folder)


def _reason(error: BaseException) -> str:
    return str(error) if isinstance(error, NotGraded) else f"the grader failed on it: {error!r}"


def _concerns(notebook: NotebookNode) -> Iterator[str]:
    """Where a teacher may see more than the tests did."""
    doubtful = {*RUNAWAY, Kind.GRADER_FAULT, Kind.MISSPELT, Kind.MISSING}
    for cell in notebook.cells:
        if is_solution(cell) and "ModuleNotFoundError" in str(cell.get("outputs")):
            yield f"{master.grade_id(cell)}: imports a module that is not installed here"
        if outcome := outcome_of(cell):
            kinds = doubtful & {*outcome.kinds}
            if Kind.BLOCKED in outcome.kinds and any(group.excused for group in outcome.groups):
                kinds.add(Kind.BLOCKED)
            if kinds:
                yield f"{master.grade_id(cell)}: {', '.join(sorted(kinds))}"
