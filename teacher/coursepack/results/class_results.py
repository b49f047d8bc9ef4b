"""The one rule for what each student's grade is, and whether it may go out."""

import shlex
from dataclasses import replace

from ..course import Course, settings
from ..course.errors import StudentErrors
from ..course.messages import listed
from ..master.assignment import Assignment
from ..students.arrangements import Arrangements
from ..students.collected import Collected
from ..students.lookup import People
from .gradebook import AssignmentGradebook, Marks, is_in_gradebook
from .gradebook.manual import MarkedWork
from .gradebook.registered import Registered
from .lateness import Deadlines
from .report import Report, Standing, standing
from .result import Result


class ClassResults:
    """Everyone's result in one assignment."""

    def __init__(self, assignment: Assignment, gradebook: AssignmentGradebook) -> None:
        self._assignment = assignment
        self._gradebook = gradebook
        self.registered = Registered(gradebook.db)
        self._collected = Collected(assignment)
        self.people = People(self._collected, self.registered.entered)
        self._arranged = Arrangements(self.people)
        self.marks = gradebook.marks()
        self.deadlines = Deadlines(self._collected, gradebook, self._arranged)
        self._reveal = assignment.settings.reveal and self.deadlines.have_passed()
        # For each student who was asked about, the result of their own submission.
        self.own: dict[str, Result] = {}

    def unused(self) -> list[str]:
        """The settings that reach nobody, so that somebody's grade may be wrong."""
        own = self._assignment.settings
        unused = [*settings.misnamed(self._assignment.course), *self._arranged.unused]
        needs_deadline = (own.late_penalty or own.extension) and not self.deadlines.due
        if needs_deadline and any(map(self._collected.time_of, self.people.submitters)):
            unused.append(
                f"course.toml: {self._assignment.name} has a late penalty or an extension but no "
                "`due`, so nobody is late. Add `due`."
            )
        return unused

    def cautions(self) -> list[str]:
        """The settings that may do something else than the teacher expects."""
        own = self._assignment.settings
        cautions = self._arranged.cautions + self.deadlines.overruled()
        if own.late_penalty and own.late_penalty < 1:
            cautions.append(
                f"course.toml: {self._assignment.name}.late_penalty is only {own.late_penalty:g}% "
                f"a day. If you mean {own.late_penalty * 100:g}%, write {own.late_penalty * 100:g}."
            )
        if own.reveal and not self._reveal:
            cautions.append(
                "course.toml: `reveal` takes effect only after the deadline and the last extension."
            )
        return cautions

    def results(self, students: list[str] | None) -> list[Result]:
        """The results of these students, and then those of their partners. None is everyone."""
        shares = self._arranged.shares
        submitters = self.people.submitters
        decided = self._arranged.decisions
        with_points = [student for student in decided if decided[student].points is not None]
        wanted = dict.fromkeys(
            [*submitters, *shares, *with_points] if students is None else students
        )
        wanted |= {partner: None for partner in shares if shares[partner] in wanted}
        for student in {*wanted, *(shares.get(student, student) for student in wanted)}:
            if student not in shares or student in submitters:
                self.own[student] = self._guarded_result(student)
        return [self._decided(self._result_that_counts(student)) for student in wanted]

    def _decided(self, result: Result) -> Result:
        """The teacher has the last word. A partner's own decision goes before the group's."""
        decisions = self._arranged.decisions
        decision = decisions.get(result.student) or decisions.get(result.shares)
        if not decision or not str(decision):
            return result
        result = replace(result, decision=decision, notes=[*result.notes, f"decided: {decision}"])
        if decision.withhold:
            return replace(result, held=f"decided: {decision}")
        if decision.points is None:
            return result
        if decision.points > result.max_points:
            too_high = f"the points that you decided in {settings.FILE} are above the maximum"
            return replace(result, held=too_high, decision=replace(decision, withhold=True))
        if result.held:  # what was graded is not final, so none of it is shown
            result = replace(
                result, hand_in="", marks=Marks(dict.fromkeys(self._gradebook.worth, 0))
            )
        final = replace(result, held="", reason="", standing=Standing.CURRENT, broken={})
        return replace(final, points=decision.points, concerns=[])

    def _result_that_counts(self, student: str) -> Result:
        """A partner gets the result of the one who submitted for the group."""
        submitter = self._arranged.shares.get(student)
        if not submitter:
            return self.own[student]
        result = self.own[submitter]
        concerns = []
        if result.held and result.points is not None:
            concerns.append(result.held)
        if student in self.own:
            concerns.append(f"also submitted, but the group's submission by {result.title} counts")
        notes = [f"together with {result.title}"]
        return replace(
            result,
            student=student,
            person=self.people.person(student),
            shares=submitter,
            submitter_name=result.name,
            notes=notes,
            concerns=concerns,
        )

    def _guarded_result(self, student: str) -> Result:
        """The result of the student's own submission, or else what kept us from knowing it."""
        blank = Result(
            student,
            points=None,
            max_points=self._gradebook.max_points,
            person=self.people.person(student),
            pass_mark=self._assignment.settings.pass_mark,
        )
        if student not in self.people.submitters:
            return blank.failed("has no submission")
        if cause := self._collected.unreadable.get(student):
            return blank.failed(cause)
        errors = StudentErrors()
        with errors.catch(student):
            return self._own_result(blank)
        return blank.failed(errors[student])

    def _own_result(self, blank: Result) -> Result:
        assignment = self._assignment
        student = blank.student
        state, report = standing(assignment, self._gradebook, student, self.marks.get(student))
        stale = f"{state.value}; run `coursepack grade {assignment.name}`" if state.value else ""
        ungraded = replace(
            blank, held=stale, standing=state, lateness=self.deadlines.lateness(student)
        )
        if not state.is_this_work:
            return replace(ungraded, reason=stale)
        if report.reason:
            way_out = "collect another file, or enter a grade on the platform"
            held = stale or f"{report.reason}; {way_out}"
            concerns = self._set_aside(student)
            return replace(ungraded, reason=report.reason, held=held, concerns=concerns)
        return self._with_scores(ungraded, report)

    def _with_scores(self, ungraded: Result, report: Report) -> Result:
        student = ungraded.student
        marks = self.marks[student]
        penalty = self.deadlines.penalty(student, marks.earned, ungraded.lateness)
        marks = replace(marks, penalty=penalty)
        broken = {cell: why for cell, why in report.broken.items() if cell in marks.to_review}
        held = ungraded.held or _why_unfinished(marks, broken) or self._why_undecided(ungraded)
        # A teacher who has scored each cell that lost points has had a look.
        worth = self._gradebook.worth
        lost = {cell for cell, score in marks.scores.items() if score < worth[cell]}
        is_seen = marks.by_hand and lost <= marks.by_hand
        concerns = [*([] if is_seen else report.concerns), *self._set_aside(student)]
        notes = list(filter(None, [self._collected.record_of(student).note, *report.notes]))
        is_late = ungraded.lateness.seconds or ungraded.lateness.doubt
        if is_late and self.deadlines.has_penalty and self.deadlines.had_attempt_on_time(student):
            command = shlex.join(["coursepack", "status", self._assignment.name, student])
            concerns.append(f"an earlier attempt was on time; `{command}` shows how to count it")
        result = replace(
            ungraded,
            hand_in=report.hand_in,
            marks=marks,
            held=held,
            notes=notes,
            concerns=concerns,
            reveal=self._reveal,
        )
        if broken:
            return replace(result, reason=held, broken=broken)
        if held:
            return replace(result, points=marks.total, concerns=[held, *result.concerns])
        return replace(result, points=marks.total)

    def _why_undecided(self, result: Result) -> str:
        if not result.lateness.doubt or not self.deadlines.has_penalty:
            return ""
        table = f"[{self._assignment.name}.decided] in {settings.FILE}"
        return f"{result.lateness.doubt}; give days_late under {table}, or an extension"

    def _set_aside(self, student: str) -> list[str]:
        """A line for each manual score or comment that was given for other code.

        It goes away once the teacher has entered something new for that cell.
        """
        marks = self.marks.get(student, Marks())
        work = self._gradebook.work(student) or MarkedWork()
        entered_anew = marks.by_hand | marks.comments.keys()
        return [
            f"set aside, because you entered it in the Formgrader for other code: {mark}"
            for mark in work.aside
            if mark.cell not in entered_anew
        ]


def _why_unfinished(marks: Marks, broken: dict[str, str]) -> str:
    """What the teacher must still do before a current grade may go out. Empty if nothing."""
    if broken:
        return (
            f"{listed(broken)} broke; fix the master and grade again, "
            "or give a manual score in the Formgrader"
        )
    if marks.to_review:
        verb = "needs" if len(marks.to_review) == 1 else "need"
        return f"{listed(sorted(marks.to_review))} {verb} a manual score in the Formgrader"
    if marks.too_high:
        cells = listed(sorted(marks.too_high))
        return (
            f"your manual score for {cells} is more than the cell is worth; "
            "change it in the Formgrader"
        )
    if marks.reweighed:
        cells = listed(f"{cell} (out of {worth:g})" for cell, worth in marks.reweighed.items())
        return (
            f"the points have changed since you gave a manual score for {cells}; "
            "change that score in the Formgrader, or press Resolve there to keep it"
        )
    return ""


def class_results(assignment: Assignment) -> ClassResults | None:
    """For a command that changes nothing. None if the gradebook lacks this assignment."""
    course = assignment.course
    if not is_in_gradebook(course, assignment.name):
        return None
    with course.gradebook() as book:
        return ClassResults(assignment, AssignmentGradebook(course, book, assignment.name))


def people_of(assignment: Assignment) -> People:
    everyone = class_results(assignment)
    return everyone.people if everyone else People(Collected(assignment), {})


def results(course: Course, assignment: str) -> list[Result]:
    """The result of each student. It changes nothing. Hand out no grade that is `held`."""
    loaded = Assignment.load(course, assignment)
    with course.gradebook() as book:
        return ClassResults(loaded, AssignmentGradebook(course, book, assignment)).results(None)


def cell_points(course: Course, assignment: str) -> dict[str, float]:
    """What each graded cell of the master is worth, by grade_id."""
    return Assignment.load(course, assignment).points
