"""What `coursepack grade` shows."""

from ..course import Course
from ..course.findings import in_words
from ..course.messages import Summary
from ..results import Result, Standing
from ..results.ways_out import WITHHELD, doubt_lines


def summary_of(course: Course, assignment: str, results: list[Result]) -> Summary:
    summary = Summary()
    width = max(len(assignment), *(len(result.title) for result in results))
    summary.say(f"{assignment:{width}}  {'points':>10}  remarks")
    summary.note("Broken tests", *broken_tests(results))
    for result in results:
        remarks = ["withheld" if result.doubts and result.points is not None else ""]
        remarks.append(in_words(result.remarks))
        line = f"{result.title:{width}}  {_points(result):>10}  {'; '.join(filter(None, remarks))}"
        summary.say(line.rstrip())
        if result.page_fault:
            summary.fail("Without a page", f"{result.title}: {result.page_fault}")
    has_error = any(result.standing == Standing.UNKNOWN for result in results)
    (summary.fail if has_error else summary.note)(WITHHELD, *doubt_lines(assignment, results))
    summary.closing = f"Feedback: {course.feedback('<student>', assignment)}"
    return summary


def _points(result: Result) -> str:
    if result.points is None:
        return "not graded"
    return f"{round(result.points, 2):g}/{result.max_points:g}"


def broken_tests(results: list[Result]) -> list[str]:
    """A line for each broken test, with one cause, however many students met it."""
    causes = {cell: why for result in reversed(results) for cell, why in result.broken.items()}
    return [f"{cell}: {why}" for cell, why in causes.items()]
