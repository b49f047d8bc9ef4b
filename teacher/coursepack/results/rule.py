"""The one rule for what each student's grade is, and whether it may go out."""

from dataclasses import replace

from ..course import settings
from ..course.errors import StudentErrors
from ..course.messages import listed
from ..master.assignment import Assignment
from ..students.people import People
from ..students.roster import Roster
from .gradebook import AssignmentGradebook, Marks, has_gradebook, names_in, people_in
from .gradebook.manual import MarkedWork
from .lateness import Deadlines, Lateness
from .one_student import Result
from .report import Report, standing


class ClassResults:
    """Everyone's result in one assignment."""

    def __init__(self, assignment: Assignment, gradebook: AssignmentGradebook) -> None:
        self._assignment = assignment
        self._gradebook = gradebook
        self._submitters = assignment.course.students(assignment.name)
        self._people = People(assignment, gradebook.people(), self._submitters)
        self._roster = Roster(assignment)
        self._names = names_in(gradebook.db)
        self.marks = gradebook.marks()
        self.deadlines = Deadlines(assignment, gradebook, self._people.extensions)
        self._reveal = assignment.settings.reveal and self.deadlines.have_passed()
        # For each student who was asked about, the result of their own submission.
        self.own: dict[str, Result] = {}

    def unused(self) -> list[str]:
        """The settings that reach nobody, so that somebody's grade may be wrong."""
        own = self._assignment.settings
        unused = settings.misnamed(self._assignment.course) + self._people.unused
        needs_deadline = own.late_penalty or own.extension
        if needs_deadline and not self.deadlines.due:
            unused.append(
                f"course.toml: {self._assignment.name} has a late penalty or an extension but no "
                "`due`, so nobody is late. Add `due`."
            )
        return unused

    def cautions(self) -> list[str]:
        """The settings that may do something else than the teacher expects."""
        own = self._assignment.settings
        cautions = self._people.cautions + self.deadlines.overruled()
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
        shares = self._people.shares
        wanted = list(self._submitters if students is None else students)
        for partner, submitter in shares.items():
            if submitter in wanted and partner not in wanted:
                wanted.append(partner)
        submitters = {shares[student] for student in wanted if student in shares}
        for student in submitters.union(wanted):
            if student not in shares or student in self._submitters:
                self.own[student] = self._guarded_result(student)
        return [self._result_that_counts(student) for student in wanted]

    def _result_that_counts(self, student: str) -> Result:
        """A partner gets the result of the one who submitted for the group."""
        submitter = self._people.shares.get(student)
        if not submitter:
            return self.own[student]
        result = self.own[submitter]
        concerns = []
        if result.held and result.points is not None:
            concerns.append(result.held)
        if student in self.own:
            concerns.append(f"also submitted, but the group's submission by {submitter} counts")
        notes = [f"together with {submitter}"]
        return replace(
            result,
            student=student,
            name=self._names.get(student, ""),
            shares=submitter,
            submitter_name=result.name,
            notes=notes,
            concerns=concerns,
        )

    def _guarded_result(self, student: str) -> Result:
        """The result of the student's own submission, or else what kept us from knowing it."""
        name = self._names.get(student, "")
        blank = Result(student, points=None, max_points=self._gradebook.max_points, name=name)
        if cause := self._roster.unreadable.get(student):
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
        ungraded = replace(blank, held=stale, standing=state, lateness=self._lateness(student))
        if not state.is_this_work:
            return replace(ungraded, reason=stale)
        if report.reason:
            way_out = "collect another file, or enter a grade on the platform"
            held = stale or f"{report.reason}; {way_out}"
            concerns = self._set_aside(student)
            return replace(ungraded, reason=report.reason, held=held, concerns=concerns)
        return self._with_scores(ungraded, report)

    def _lateness(self, student: str) -> Lateness:
        lateness = self.deadlines.lateness(student, self._roster.time_of(student))
        if not lateness.is_unknown:
            return lateness
        # Such as a file that came by e-mail.
        earlier_times = list(filter(None, self._roster.earlier_times(student).values()))
        if not earlier_times:
            return lateness
        return replace(lateness, replaced=self.deadlines.lateness(student, max(earlier_times)))

    def _with_scores(self, ungraded: Result, report: Report) -> Result:
        student = ungraded.student
        marks = self.marks[student]
        penalty = self.deadlines.penalty(student, marks.earned, ungraded.lateness)
        marks = replace(marks, penalty=penalty)
        broken = {cell: why for cell, why in report.broken.items() if cell in marks.to_review}
        held = ungraded.held or _why_unfinished(marks, broken)
        concerns = [*report.concerns, *self._set_aside(student)]
        if ungraded.lateness.replaced:
            concerns.append(ungraded.late)
        result = replace(
            ungraded,
            hand_in=report.hand_in,
            marks=marks,
            held=held,
            notes=[*self._roster.notes(student), *report.notes],
            concerns=concerns,
            reveal=self._reveal,
        )
        if broken:
            return replace(result, reason=held, broken=broken)
        if held:
            return replace(result, points=marks.total, concerns=[held, *result.concerns])
        return replace(result, points=marks.total)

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


def people_of(assignment: Assignment) -> People:
    """Who is who, also before the gradebook has this assignment."""
    course = assignment.course
    submitters = course.students(assignment.name)
    if not has_gradebook(course):
        return People(assignment, {}, submitters)
    with course.gradebook() as book:
        return People(assignment, people_in(book.db), submitters)
