"""One student's grade as it stands now."""

from dataclasses import dataclass, field, replace

from ..course.findings import Finding, Why, in_words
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
    findings: list[Finding] = field(default_factory=list)
    marks: Marks = field(default_factory=Marks)
    standing: Standing = Standing.CURRENT
    lateness: Lateness = Lateness()
    shares: str = ""  # for a partner: whose submission this is
    reveal: bool = False  # whether the page shows the failing call of a hidden group
    person: Person = field(default_factory=Person)
    submitter_name: str = ""  # for `shares`
    decision: Decision = Decision()
    pass_mark: float = USUAL_PASS_MARK
    hand_in: str = ""  # a digest of the files that were graded
    language: str = ""  # of those, if it is known
    page_fault: str = ""  # why the feedback page could not be written just now

    def with_findings(self, *findings: Finding) -> "Result":
        return replace(self, findings=[*self.findings, *findings])

    def failed(self, *causes: Finding) -> "Result":
        """The result of this student whose files can't be used."""
        return Result(
            self.student,
            points=None,
            max_points=self.max_points,
            findings=list(causes),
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
    def doubts(self) -> list[Finding]:
        """While there is one, the grade goes nowhere."""
        return [finding for finding in self.findings if finding.is_doubt]

    @property
    def remarks(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.is_doubt]

    @property
    def held(self) -> str:
        """The doubts in words. The class overview in a course folder reads this and `broken`."""
        return in_words(self.doubts)

    @property
    def broken(self) -> dict[str, str]:
        """The cause for each test that broke, and has no manual score."""
        found = [doubt for doubt in self.doubts if doubt.cause is Why.BROKEN_TEST]
        return {cell: str(doubt.about["error"]) for doubt in found for cell in doubt.cells}
