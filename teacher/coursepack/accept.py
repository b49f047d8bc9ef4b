"""`coursepack accept`: the teacher has looked, and these grades may go out."""

from .course import Course
from .course.findings import in_words
from .course.messages import Summary
from .feedback import publish
from .lms.export.history import Entry, History
from .master.assignment import Assignment
from .results import Result, Standing
from .results.class_results import ClassResults
from .results.gradebook import AssignmentGradebook
from .results.scale import rounded
from .results.sync import sync
from .results.ways_out import doubt_lines

STILL_WITHHELD = "Still withheld, since accepting doesn't end these doubts"


def accept(course: Course, name: str, words: list[str]) -> Summary:
    """Accept the doubts about these students' present work. One unknown student stops it all."""
    assignment = Assignment.load(course, name)
    summary = Summary()
    with course.lock():
        history = History(course)
        with course.gradebook() as book:
            everyone = ClassResults(assignment, AssignmentGradebook(course, book, name))
            students = [everyone.arranged.named(word) for word in words]
            entries = []
            for result in everyone.results(students):
                doubts = [one for one in result.doubts if one.cause.way_out.can_be_accepted]
                if result.student not in students:
                    continue
                if not result.doubts:
                    summary.say(f"{result.title} has no doubt, so there is nothing to accept.")
                elif doubts and result.standing == Standing.CURRENT:
                    everyone.seen.accept(result.student, doubts)
                    entries.append(_entry(name, result, in_words(doubts)))
                    summary.say(f"Accepted for {result.title}: {in_words(doubts)}.")
            if entries:
                history.add(entries, {})
            book.db.commit()
        results = publish(assignment, sync(assignment))
    asked = [result for result in results if result.student in students]
    summary.fail(STILL_WITHHELD, *doubt_lines(name, asked))
    for result in asked:
        if not result.doubts:
            summary.say(f"{result.title}: {result.points:g} of {result.max_points:g} points.")
    return summary


def _entry(assignment: str, result: Result, doubts: str) -> Entry:
    return Entry(
        assignment,
        result.student,
        points="",
        max_points=rounded(result.max_points, 2),
        title=result.title,
        basis={"the submission": result.hand_in},
        changed=f"accepted: {doubts}",
        is_acceptance=True,
    )
