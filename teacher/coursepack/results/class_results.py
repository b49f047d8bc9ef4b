"""The one rule for what each student's grade is, and whether it may go out."""

from collections.abc import Iterator
from dataclasses import replace

from ..course import Course, settings
from ..course.findings import Finding, WayOut, Why
from ..master.assignment import Assignment
from ..students.arrangements import Arrangements
from ..students.collected import Collected
from ..students.lookup import People
from .gradebook import AssignmentGradebook, Marks, is_in_gradebook
from .gradebook.registered import Registered
from .own_result import OwnResults
from .report import Standing
from .result import Result
from .seen import Seen


class ClassResults:
    """Everyone's result in one assignment."""

    def __init__(self, assignment: Assignment, gradebook: AssignmentGradebook) -> None:
        self._assignment = assignment
        self._gradebook = gradebook
        self.registered = Registered(gradebook.db)
        self.people = People(Collected(assignment), self.registered.entered)
        self.arranged = Arrangements(self.people)
        self.seen = Seen(self.people, gradebook, self.arranged)
        self._own_results = OwnResults(self.people, gradebook, self.arranged)
        self.marks = self._own_results.marks
        self.deadlines = self._own_results.deadlines
        self._misnamed = settings.misnamed(assignment.course)
        # For each student who was asked about, the result of their own submission.
        self.own: dict[str, Result] = {}

    def unused(self) -> list[str]:
        """The settings that reach nobody, so that somebody's grade may be wrong."""
        files = self._misnamed.items()
        lines = [f"{name} is not read. Save it as {meant}, or remove it." for name, meant in files]
        return lines + self.arranged.unused

    def cautions(self) -> list[str]:
        """The settings that may do something else than the teacher expects."""
        own = self._assignment.settings
        cautions = self.arranged.cautions + self.deadlines.overruled()
        if own.late_penalty and own.late_penalty < 1:
            cautions.append(
                f"course.toml: {self._assignment.name}.late_penalty is only {own.late_penalty:g}% "
                f"a day. If you mean {own.late_penalty * 100:g}%, write {own.late_penalty * 100:g}."
            )
        if own.reveal and not self._own_results.reveal:
            cautions.append(
                "course.toml: `reveal` takes effect only after the deadline and the last extension."
            )
        return cautions

    def results(self, students: list[str] | None) -> list[Result]:
        """The results of these students, and then those of their partners. None is everyone."""
        shares = self.arranged.shares
        submitters = self.people.submitters
        decided = self.arranged.decisions
        with_points = [student for student in decided if decided[student].points is not None]
        wanted = dict.fromkeys(
            [*submitters, *shares, *with_points] if students is None else students
        )
        wanted |= {partner: None for partner in shares if shares[partner] in wanted}
        for student in {member for one in wanted for member in self.arranged.group(one)}:
            if student not in shares or student in submitters:
                self.own[student] = self._own_results.of(student)
        return [self._final(student) for student in wanted]

    def _final(self, student: str) -> Result:
        result = self._decided(self._of_group(student))
        result = result.with_findings(*self._about_settings(result))
        findings = [
            replace(finding, is_settled=True) if self._is_accepted(student, finding) else finding
            for finding in result.findings
        ]
        return replace(result, findings=findings)

    def _is_accepted(self, student: str, finding: Finding) -> bool:
        return finding.cause.way_out.can_be_accepted and self.seen.is_accepted(student, finding)

    def _of_group(self, student: str) -> Result:
        """Partners get the result of the one who submitted for the group."""
        submitter, *partners = self.arranged.group(student)
        shared = self.own[submitter]
        for partner in partners:
            if partner in self.own and _may_be_better(self.own[partner], shared):
                doubt = Why.PARTNER_WORK.of(submitter=submitter, partner=partner)
                shared = shared.with_findings(doubt)
        if student == submitter:
            return shared
        remark = Why.ALSO_SUBMITTED if student in self.own else Why.TOGETHER
        return replace(
            shared,
            student=student,
            person=self.people.person(student),
            shares=submitter,
            submitter_name=shared.name,
            findings=[remark.of(submitter=shared.title), *shared.doubts],
        )

    def _decided(self, result: Result) -> Result:
        """The teacher has the last word, on the work that they saw."""
        decision = self.arranged.decision(result.student)
        if not str(decision):
            return result
        result = replace(result, decision=decision)
        if decision.withhold:
            return result.with_findings(Why.WITHHELD.of(decision=str(decision)))
        if decision.points is not None:
            # The gradebook has the old maximum until the next grading.
            result = replace(result, max_points=sum(self._assignment.points.values()))
            if decision.points > result.max_points:
                return result.with_findings(Why.DECIDED_TOO_HIGH.of())
            result = self._with_points(result, decision.points)
        is_outdated = self.seen.is_decided_for_other_work(result.student)
        cause = Why.DECIDED_FOR_OTHER_WORK if is_outdated else Why.DECIDED
        return result.with_findings(cause.of(decision=str(decision)))

    def _with_points(self, result: Result, points: float) -> Result:
        if result.doubts:  # what was graded is not final, so none of it is shown
            no_scores = Marks(dict.fromkeys(self._gradebook.worth, 0))
            result = replace(result, hand_in="", marks=no_scores)
        remarks = [one for one in result.remarks if one.cause not in (Why.LATE, Why.LATE_FOR_FREE)]
        # Work that we have not collected is not the work that the teacher saw.
        unseen = [doubt for doubt in result.doubts if doubt.cause.way_out is WayOut.COLLECT]
        return replace(result, points=points, standing=Standing.CURRENT, findings=remarks + unseen)

    def _about_settings(self, result: Result) -> Iterator[Finding]:
        """A decision that reaches nobody was meant for somebody, and so was an extension."""
        for name, meant in self._misnamed.items():
            if meant == settings.FILE:
                yield Why.SETTINGS_NOT_READ.of(file=name)
        is_charged = any(finding.cause is Why.LATE for finding in result.findings)
        for word, table, may_mean in self.arranged.strays:
            matters = table == "decided" or (table == "extension" and is_charged)
            group = self.arranged.group(result.student)
            if matters and (may_mean is None or set(may_mean).intersection(group)):
                yield Why.MAY_BE_MEANT.of(word=repr(word), table=f"{self._assignment.name}.{table}")


def _may_be_better(own: Result, shared: Result) -> bool:
    if own.standing != Standing.CURRENT:
        return True
    return shared.points is not None and (own.points or 0) > shared.points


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
    """The result of each student. It changes nothing. Hand out no grade that has `doubts`."""
    loaded = Assignment.load(course, assignment)
    with course.gradebook() as book:
        return ClassResults(loaded, AssignmentGradebook(course, book, assignment)).results(None)


def cell_points(course: Course, assignment: str) -> dict[str, float]:
    """What each graded cell of the master is worth, by grade_id."""
    return Assignment.load(course, assignment).points
