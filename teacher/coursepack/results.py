"""Each student's grade as it stands now, and the one rule for whether it may go out."""

import json
from dataclasses import dataclass, field, replace

from nbformat import NotebookNode
from nbgrader.api import Gradebook

from puzzlekit.outcome import MIME_TYPE, Outcome

from .assignment import Assignment
from .course import Course, log
from .gradebook import Ledger, Marks
from .gradebook.deadlines import Deadlines, Lateness
from .gradebook.manual import MarkedWork, marked_work
from .gradebook.report import Report as Report  # released under this name
from .gradebook.report import Standing, standing
from .masters.cells import grade_id, is_test
from .students.people import People
from .students.roster import Roster
from .words import counted, listed


@dataclass(frozen=True)
class Result:
    student: str
    points: float | None  # None is "not graded"; with manual scores and any late penalty
    max_points: float
    reason: str = ""  # why there are no points
    notes: list[str] = field(default_factory=list)
    concerns: list[str] = field(default_factory=list)
    marks: Marks = field(default_factory=Marks)
    held: str = ""  # why the grade may not go out, and the next step; empty if it may
    standing: Standing = Standing.CURRENT
    broken: dict[str, str] = field(default_factory=dict)  # tests without a score, and the cause
    lateness: Lateness = Lateness()
    shares: str = ""  # for a partner: whose hand-in this is
    reveal: bool = False  # whether the page shows the failing call of a hidden group

    @property
    def late(self) -> str:
        """How late it came, and what that costs."""
        if self.lateness.is_unknown:
            return "no time of hand-in is known, so no late penalty"
        if not self.lateness.seconds:
            return ""
        parts = zip(self.lateness.parts(), ("day", "hour", "minute"), strict=True)
        how_late = " ".join(counted(number, unit) for number, unit in parts if number)
        cost = (
            f"costs {counted(self.marks.penalty, 'point')}" if self.marks.penalty else "no penalty"
        )
        return f"{how_late} late, {cost}"

    @property
    def remarks(self) -> list[str]:
        """All that there is to tell the teacher, each thing once."""
        return list(
            dict.fromkeys(filter(None, [self.held, self.late, *self.concerns, *self.notes]))
        )


def results(course: Course, assignment: str, students: list[str] | None = None) -> list[Result]:
    """Changes nothing. Hand out only the grades that are not `held`."""
    return present(Assignment.load(course, assignment), students)


def present(assignment: Assignment, students: list[str] | None = None) -> list[Result]:
    with assignment.course.gradebook() as book:
        ledger = Ledger(assignment.course, book, assignment.name)
        return Cohort(assignment, ledger).results(students)


def settle(assignment: Assignment, students: list[str] | None = None) -> list[Result]:
    """The results, with the gradebook brought in line with them. Hold the course's lock."""
    with assignment.course.gradebook() as book:
        return settle_in(book, assignment, students)


def settle_in(book: Gradebook, assignment: Assignment, students: list[str] | None) -> list[Result]:
    ledger = Ledger(assignment.course, book, assignment.name)
    cohort = Cohort(assignment, ledger)
    for warning in cohort.warnings():
        log.warning(warning)
    found = cohort.results(students)
    cohort.deadlines.write_through()
    for student, own in cohort.own.items():
        stored = cohort.marks.get(student)
        if stored and not _has_graded_work(own):
            if stored.by_hand or stored.comments or stored.scores.keys() - stored.to_review:
                adopt(assignment, ledger, student)
                ledger.withdraw(student)
            assignment.graded_notebook(student).unlink(missing_ok=True)
        if stored and stored.penalty != own.marks.penalty:
            ledger.charge(student, own.marks.penalty)
    ledger.db.commit()
    return found


def _has_graded_work(result: Result) -> bool:
    return result.points is not None or bool(result.broken)


def adopt(assignment: Assignment, ledger: Ledger, student: str) -> None:
    """Note what work the gradebook's entries are about, if release 1.0 or nbgrader made them."""
    if ledger.work(student) or not assignment.autograded(student).is_dir():
        return
    report = Report.load(assignment.autograded(student)) or Report()
    cells = graded_cells(assignment.course, assignment.name, student)
    work = (
        marked_work(cells, assignment.exercises, report.hand_in)
        if cells
        else MarkedWork(report.hand_in)
    )
    ledger.remember(student, work)
    ledger.db.commit()


class Cohort:
    """Everyone's standing in one assignment."""

    def __init__(self, assignment: Assignment, ledger: Ledger) -> None:
        self._assignment, self._ledger = assignment, ledger
        self._handed_in = assignment.course.students(assignment.name)
        self._people = People(assignment, ledger.people(), self._handed_in)
        self.marks = ledger.marks()
        self.deadlines = Deadlines(assignment, ledger, self._people.extensions)
        self._roster = Roster(assignment.course, assignment.name)
        self._reveal = assignment.settings.reveal and self.deadlines.have_passed()
        self.own: dict[str, Result] = {}  # of each hand-in that was asked about

    def warnings(self) -> list[str]:
        settings, found = self._assignment.settings, list(self._people.warnings)
        if not self.deadlines.due and (settings.late_penalty or settings.extension):
            found.append(f"course.toml: {self._assignment.name} has no `due`, so nobody is late.")
        if settings.reveal and not self._reveal:
            found.append("course.toml: `reveal` waits for the deadline and the last extension.")
        return found

    def results(self, students: list[str] | None) -> list[Result]:
        shares = self._people.shares
        wanted = list(self._handed_in if students is None else students)
        wanted += [p for p, giver in shares.items() if giver in wanted and p not in wanted]
        for student in {*wanted, *(shares[s] for s in wanted if s in shares)}:
            if student not in shares or student in self._handed_in:
                self.own[student] = self._result(student)
        return [self._shared(s, shares[s]) if s in shares else self.own[s] for s in wanted]

    def refreshed(self, student: str) -> list[Result]:
        """Of one student and their partners, after the hand-in was stored anew."""
        self.marks |= self._ledger.marks(student)
        return self.results([student])

    def _shared(self, partner: str, giver: str) -> Result:
        result = self.own[giver]
        concerns = [result.held] if result.held and result.points is not None else []
        if partner in self.own:
            concerns.append(f"handed in too, but the work of {giver} counts")
        notes = [f"together with {giver}"]
        return replace(result, student=partner, shares=giver, notes=notes, concerns=concerns)

    def _result(self, student: str) -> Result:
        assignment, most = self._assignment, self._ledger.max_points
        state, report = standing(assignment, self._ledger, student, self.marks.get(student))
        stale = f"{state.value}; run `coursepack grade {assignment.name}`" if state.value else ""
        handed_in = self._roster.time_of(student, assignment.settings.timezone)
        late = self.deadlines.lateness(student, handed_in)
        if not state.is_this_work:
            return Result(student, None, most, stale, held=stale, standing=state, lateness=late)
        aside = self._set_aside(student)
        if report.reason:
            held = stale or f"{report.reason}; collect another file, or grade it yourself"
            return Result(
                student, None, most, report.reason, [], aside, Marks(), held, state, lateness=late
            )
        marks = self.marks[student]
        marks = replace(marks, penalty=self.deadlines.penalty(student, marks.earned, late))
        broken = {cell: why for cell, why in report.broken.items() if cell in marks.to_review}
        held = stale or _unfinished(marks, broken)
        notes = [*self._roster.notes(student), *report.notes]
        result = Result(student, marks.total, most, "", notes, report.concerns + aside, marks)
        result = replace(result, held=held, standing=state, lateness=late, reveal=self._reveal)
        if broken:
            return replace(result, points=None, reason=held, broken=broken)
        return replace(result, concerns=[held, *result.concerns]) if held else result

    def _set_aside(self, student: str) -> list[str]:
        """Until the teacher has marked that cell anew."""
        marks, work = self.marks.get(student, Marks()), self._ledger.work(student) or MarkedWork()
        return [
            f"set aside, as it was for other code: {mark}"
            for mark in work.aside
            if mark.cell not in marks.by_hand and mark.cell not in marks.comments
        ]


def _unfinished(marks: Marks, broken: dict[str, str]) -> str:
    if broken:
        return f"{listed(broken)} broke; mend the master and grade again, or score it by hand"
    if marks.to_review:
        verb = "waits" if len(marks.to_review) == 1 else "wait"
        return f"{listed(sorted(marks.to_review))} {verb} for your mark in the Formgrader"
    if marks.too_high:
        cells = listed(sorted(marks.too_high))
        return f"your score for {cells} is more than it is worth; change it in the Formgrader"
    return ""


def graded_cells(course: Course, assignment: str, student: str) -> list[NotebookNode]:
    path = course.autograded(student, assignment) / f"{assignment}.ipynb"
    if not path.is_file():
        return []
    cells: list[NotebookNode] = json.loads(path.read_bytes(), object_hook=NotebookNode)["cells"]
    for cell in cells:
        cell.source = "".join(cell.source)
    return cells


def outcome_of(cell: NotebookNode) -> Outcome | None:
    data = [output.get("data", {}).get(MIME_TYPE) for output in cell.get("outputs", [])]
    return Outcome.from_data(data[-1]) if is_test(cell) and data and data[-1] else None


def outcomes(course: Course, assignment: str, student: str) -> dict[str, Outcome]:
    """The outcome of each test cell, by grade_id."""
    cells = graded_cells(course, assignment, student)
    return {grade_id(cell): found for cell in cells if (found := outcome_of(cell))}
