"""One student's grade as it stands now."""

from dataclasses import dataclass, field

from ..course.messages import counted
from ..course.settings import USUAL_PASS_MARK, Decision
from ..students.person import Person
from .gradebook import Marks
from .lateness import Lateness
from .report import Standing


@dataclass(frozen=True)
class Result:
    student: str
    points: float | None  # None is "not graded"; with manual scores and any late penalty
    max_points: float
    reason: str = ""  # why there are no points
    notes: list[str] = field(default_factory=list)  # what was repaired
    concerns: list[str] = field(default_factory=list)  # what the teacher should look at
    marks: Marks = field(default_factory=Marks)
    held: str = ""  # why the grade may not go out, and the next step; empty if it may
    standing: Standing = Standing.CURRENT
    broken: dict[str, str] = field(default_factory=dict)  # tests without a score, and the cause
    lateness: Lateness = Lateness()
    shares: str = ""  # for a partner: whose submission this is
    reveal: bool = False  # whether the page shows the failing call of a hidden group
    person: Person = field(default_factory=Person)
    submitter_name: str = ""  # for `shares`
    decision: Decision = Decision()
    pass_mark: float = USUAL_PASS_MARK
    hand_in: str = ""  # a digest of the files that were graded
    page_fault: str = ""  # why the feedback page could not be written just now

    def failed(self, cause: str) -> "Result":
        """The result of this student whose files can't be used."""
        return Result(
            self.student,
            points=None,
            max_points=self.max_points,
            reason=cause,
            held=cause,
            standing=Standing.UNKNOWN,
            shares=self.shares,
            person=self.person,
            pass_mark=self.pass_mark,
        )

    @property
    def name(self) -> str:
        return self.person.name

    @property
    def title(self) -> str:
        return self.person.title(self.student)

    @property
    def late(self) -> str:
        """How late the work came and what that costs. Empty if it was on time."""
        if self.decision.points is not None:
            return ""
        if self.lateness.doubt:
            return "" if self.lateness.is_unknown else f"{self.lateness.doubt}; no penalty"
        if self.lateness.is_unknown:
            return "the submission time is unknown, so there is no late penalty"
        if not self.lateness.seconds:
            return ""
        if not self.marks.penalty:
            return f"{self.lateness.in_words()}, no penalty"
        return f"{self.lateness.in_words()}, costs {counted(self.marks.penalty, 'point')}"

    @property
    def remarks(self) -> list[str]:
        """All that there is to tell the teacher, each thing once."""
        everything = [self.held, self.page_fault, self.late, *self.concerns, *self.notes]
        return [remark for remark in dict.fromkeys(everything) if remark]


def untimed(results: list[Result]) -> list[str]:
    """A sentence on the submissions that escape a late penalty, if there are any."""
    number = sum(bool(one.lateness.is_unknown and one.late and not one.shares) for one in results)
    sentence = (
        f"There is no late penalty for {counted(number, 'submission')} whose time is unknown."
    )
    return [sentence] if number else []
