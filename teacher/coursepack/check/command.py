"""`coursepack check`: says of each master whether it can be released."""

from ..course import Course
from ..course.ignored_settings import warn_of_ignored_settings
from ..course.messages import Summary
from ..master.assignment import Assignment
from .verdict import check_master


def check_all(course: Course, assignments: list[str]) -> Summary:
    summary = Summary()
    warn_of_ignored_settings(course)
    for name in course.chosen(assignments):
        verdict = check_master(Assignment.load(course, name))
        if not verdict.problems:
            earned = f"the model solution earns all {verdict.points:g} automatic points"
            summary.say(f"{name}: {earned}, and the blank handout none.")
        summary.fail(f"{name}: FAILS", *verdict.problems)
        summary.note(f"{name}: warnings", *verdict.warnings)
    return summary
