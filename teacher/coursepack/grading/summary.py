"""What `coursepack grade` shows."""

from ..course import Course
from ..course.messages import Summary
from ..results import Result, Standing
from ..results.result import untimed

LOOK = "These submissions need a look from you"


def summary_of(course: Course, assignment: str, results: list[Result]) -> Summary:
    summary = Summary()
    width = max(len(assignment), *(len(result.title) for result in results))
    summary.say(f"{assignment:{width}}  {'points':>10}  notes")
    summary.note("Broken tests", *broken_tests(results))
    for result in results:
        is_late = result.late and not result.lateness.is_unknown
        notes = [result.late, *result.notes] if is_late else result.notes
        summary.say(f"{result.title:{width}}  {_points(result):>10}  {'; '.join(notes)}".rstrip())
        has_error = result.standing == Standing.UNKNOWN or result.page_fault
        add = summary.fail if has_error else summary.note
        add(LOOK, *(f"{result.title}: {why}" for why in needs_a_look(result)))
    summary.say(*untimed(results))
    summary.closing = f"Feedback: {course.feedback('<student>', assignment)}"
    return summary


def _points(result: Result) -> str:
    if result.points is None:
        return "not graded"
    if result.held:
        return "withheld"
    return f"{round(result.points, 2):g}/{result.max_points:g}"


def needs_a_look(result: Result) -> list[str]:
    """The reasons for which the teacher should look at this submission."""
    not_graded = f"not graded: {result.reason}" if result.reason else ""
    return [why for why in (not_graded, *result.concerns, result.page_fault) if why]


def broken_tests(results: list[Result]) -> list[str]:
    """A line for each broken test, with one cause, however many students met it."""
    causes = {cell: why for result in reversed(results) for cell, why in result.broken.items()}
    return [f"{cell}: {why}" for cell, why in causes.items()]
