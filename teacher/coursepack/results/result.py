"""One student's grade as it stands now."""

from dataclasses import dataclass, field

from ..gradebook import Marks
from ..gradebook.deadlines import Lateness
from ..gradebook.report import Standing
from ..words import counted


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

    @property
    def late(self) -> str:
        """How late the work came and what that costs. Empty if it was on time."""
        if self.lateness.is_unknown:
            return "no time of hand-in is known, so no late penalty"
        if not self.lateness.seconds:
            return ""
        parts = zip(self.lateness.parts(), ("day", "hour", "minute"), strict=True)
        how_late = " ".join(counted(number, unit) for number, unit in parts if number)
        if not self.marks.penalty:
            return f"{how_late} late, no penalty"
        return f"{how_late} late, costs {counted(self.marks.penalty, 'point')}"

    @property
    def remarks(self) -> list[str]:
        """All that there is to tell the teacher, each thing once."""
        everything = [self.held, self.late, *self.concerns, *self.notes]
        return [remark for remark in dict.fromkeys(everything) if remark]
