"""The result of one submission by itself: before partners, decisions and acceptances."""

from collections.abc import Iterator
from dataclasses import replace

from ..course.errors import StudentErrors
from ..course.findings import Finding, WayOut, Why
from ..course.messages import counted
from ..students.arrangements import Arrangements
from ..students.lookup import People
from .deadlines import Deadlines
from .gradebook import AssignmentGradebook, Marks
from .gradebook.manual import MarkedWork
from .lateness import DAY_SECONDS, Lateness, arrival_of, earlier_arrivals
from .penalty import Penalty
from .report import Attempt, Report, standing
from .result import Result


class OwnResults:
    def __init__(self, people: People, gradebook: AssignmentGradebook, arranged: Arrangements):
        self._assignment = people.collected.assignment
        self._people = people
        self._gradebook = gradebook
        self._days_late = arranged.days_late
        self._penalty = Penalty(self._assignment, gradebook.max_points)
        self.deadlines = Deadlines(people, gradebook, arranged)
        self.marks = gradebook.marks()
        self.reveal = self._assignment.settings.reveal and self.deadlines.have_passed()

    def of(self, student: str) -> Result:
        """The result, or else what kept us from knowing it."""
        blank = Result(
            student,
            points=None,
            max_points=self._gradebook.max_points,
            person=self._people.person(student),
            pass_mark=self._assignment.settings.pass_mark,
        )
        if student not in self._people.submitters:
            return blank.failed(Why.NO_SUBMISSION.of())
        if error := self._people.collected.unreadable.get(student):
            return blank.failed(*error.findings)
        errors = StudentErrors()
        with errors.catch(student):
            return self._as_stored(blank)
        return blank.failed(*errors[student].findings)

    def _as_stored(self, blank: Result) -> Result:
        student = blank.student
        marks = self.marks.get(student)
        state, report = standing(self._assignment, self._gradebook, student, marks)
        outdated = [Why.OUTDATED.of(standing=state.value)] if state.value else []
        result = replace(blank, standing=state, findings=outdated)
        if not state.is_this_work:
            return result
        if not report.is_graded or not marks:
            return result.with_findings(*report.findings, *self._set_aside(student, marks))

        lateness, about_time = self._lateness(student, report)
        penalty = self._penalty.of(student, marks.earned, lateness.seconds)
        marks = replace(marks, penalty=penalty)
        findings = [
            *self._about_attempts(student, report),
            *_about_scores(marks, report),
            *_late_remark(lateness, penalty),
            *about_time,
            *self._set_aside(student, marks),
        ]
        result = result.with_findings(*(self._unless_scored(one, marks) for one in findings))
        result = replace(result, hand_in=report.hand_in, marks=marks, lateness=lateness)
        result = replace(result, language=report.language)
        return replace(result, points=None if result.broken else marks.total, reveal=self.reveal)

    def _lateness(self, student: str, report: Report) -> tuple[Lateness, list[Finding]]:
        """How late the work is, and the doubts about that. Without a penalty those don't matter."""
        arrival = arrival_of(self._people, student)
        doubts = [arrival.doubt.of()] if arrival.doubt else []
        lateness = arrival.against(self.deadlines.of(student))
        if student in self._days_late:
            seconds = self._days_late[student] * DAY_SECONDS
            return replace(lateness, seconds=seconds, doubt=None), doubts
        if not lateness.seconds and not lateness.doubt:
            return lateness, doubts

        may_be_on_time = False
        for name, other in earlier_arrivals(self._people, student).items():
            earlier = other.against(lateness.deadline)
            answers = report.attempts.get(name, Attempt.NONE)
            if answers is Attempt.SAME and not earlier.seconds and not earlier.doubt:
                return earlier, doubts  # the same work was there in time
            is_late = earlier.seconds or other.is_marked_late
            may_be_on_time |= answers is not Attempt.NONE and not is_late
        if not self._penalty.is_set:
            if lateness.doubt is Why.MARKED_LATE:
                doubts.append(Why.LATE_FOR_FREE.of(time="marked late"))
            return replace(lateness, doubt=None), doubts
        if lateness.doubt:
            doubts.append(lateness.doubt.of())
        if may_be_on_time and (lateness.seconds or arrival.is_marked_late):
            doubts.append(replace(Why.ON_TIME_ATTEMPT.of(), is_settled=self._is_chosen(student)))
        return lateness, doubts

    def _is_chosen(self, student: str) -> bool:
        return self._people.collected.record_of(student).why is Why.CHOSEN

    def _about_attempts(self, student: str, report: Report) -> Iterator[Finding]:
        record = self._people.collected.record_of(student)
        if record.why:
            yield record.why.of()
        if record.may_be_older:
            yield Why.MAY_BE_OLDER.of()
        if Attempt.MORE in report.attempts.values() and not self._is_chosen(student):
            yield Why.FEWER_ANSWERS.of()

    def _set_aside(self, student: str, marks: Marks | None) -> Iterator[Finding]:
        """What the teacher entered for other code, until they enter something new for that cell."""
        entered_anew = marks.by_hand | marks.comments.keys() if marks else set()
        for mark in (self._gradebook.work(student) or MarkedWork()).aside:
            if mark.cell in entered_anew:
                continue
            if mark.cell in self._gradebook.worth and (mark.score is not None or mark.extra):
                yield Why.SCORE_SET_ASIDE.of([mark.cell], mark=str(mark))
            else:
                yield Why.COMMENT_SET_ASIDE.of(mark=str(mark))

    def _unless_scored(self, finding: Finding, marks: Marks) -> Finding:
        """The finding with just the cells that still need a manual score. With none, it is over."""
        way_out = finding.cause.way_out
        if way_out not in (WayOut.SCORE_LOSSES, WayOut.SCORE_CELLS):
            return finding
        worth = self._gradebook.worth
        cells = [cell for cell in finding.cells or worth if worth.get(cell)]
        if way_out is WayOut.SCORE_LOSSES:
            cells = [cell for cell in cells if marks.scores.get(cell, 0) < worth[cell]]
        cells = [cell for cell in cells if cell not in marks.by_hand]
        return replace(finding, cells=cells, is_settled=not cells)


def _about_scores(marks: Marks, report: Report) -> Iterator[Finding]:
    broken = set()
    for finding in report.findings:
        if finding.cause is not Why.BROKEN_TEST:
            yield finding
        elif marks.to_review.intersection(finding.cells):
            broken.update(finding.cells)
            yield finding
    for cell in sorted(marks.to_review - broken):
        yield Why.UNSCORED.of([cell])
    if marks.too_high:
        yield Why.TOO_HIGH.of(sorted(marks.too_high))
    for cell, worth in marks.reweighed.items():
        if cell not in marks.too_high:
            yield Why.REWEIGHED.of([cell], worth=f"{worth:g}")


def _late_remark(lateness: Lateness, penalty: float) -> Iterator[Finding]:
    if penalty:
        yield Why.LATE.of(time=lateness.in_words(), penalty=counted(penalty, "point"))
    elif lateness.seconds:
        yield Why.LATE_FOR_FREE.of(time=lateness.in_words())
