"""From points to the number that goes out: a grade, or points on a column's scale."""

from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Decimal

from ..course.settings import USUAL_PASS_MARK
from .result import Result

LOWEST_GRADE = {10: 1, 20: 0}  # by the highest


@dataclass
class Scale:
    lowest: float
    highest: float
    is_points: bool  # and so no grade, to which the pass mark applies
    meaning: str  # such as "grades from 1 to 10"

    def grade(self, result: Result) -> str:
        """The result on this scale; empty if it may not go out."""
        if self.is_points:
            return rescale(replace(result, pass_mark=USUAL_PASS_MARK), 0, self.highest, places=2)
        return rescale(result, self.lowest, self.highest, places=1)


def grade_scale(highest: int) -> Scale:
    lowest = LOWEST_GRADE[highest]
    return Scale(lowest, highest, is_points=False, meaning=f"grades from {lowest} to {highest}")


def column_scale(maximum: float | None, *, total: float, highest_grade: int, points: bool) -> Scale:
    """The scale that suits a column with this maximum, for an assignment of `total` points.

    `highest_grade` and `points` are the teacher's --scale and --points.
    """
    if not points and maximum in (None, highest_grade, 20):
        return grade_scale(int(maximum or highest_grade))
    meaning = f"points out of {total:g}"
    if maximum is None or maximum == total:
        return Scale(0, total, is_points=True, meaning=meaning)
    return Scale(0, maximum, is_points=True, meaning=f"{meaning}, scaled to {maximum:g}")


def rescale(result: Result, lowest: float, highest: float, places: int) -> str:
    """The grade, on two straight lines that meet halfway, at the pass mark. Empty if withheld."""
    if result.points is None or result.doubts:
        return ""
    share = result.points / result.max_points if result.max_points else 0
    share = min(max(share, 0), 1)  # extra credit stops at the top
    passing = result.pass_mark / 100
    halves = share / passing if share < passing else 1 + (share - passing) / (1 - passing)
    return rounded(lowest + (highest - lowest) * halves / 2, places)


def rounded(number: float, places: int) -> str:
    """The number as text, with at most so many decimals. Halves round up: 5.45 is a 5.5."""
    exact = Decimal(f"{number:.9f}")
    step = Decimal(10) ** -places
    nearest = exact.quantize(step, ROUND_HALF_UP)
    return f"{float(nearest):g}"
