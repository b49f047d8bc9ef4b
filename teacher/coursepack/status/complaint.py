"""`coursepack status ASSIGNMENT STUDENT`: all that one grade rests on. It changes nothing."""

import os
import shlex
from collections.abc import Iterator
from datetime import UTC, datetime

from ..course import Course
from ..course.errors import CourseError, NotGraded
from ..course.messages import Summary, counted
from ..grading.findings import cause_of
from ..lms.export.history import History
from ..master.assignment import Assignment
from ..results import Result, Standing, outcomes
from ..results.class_results import class_results, people_of
from ..students.arrangements import Arrangements
from ..students.collected import Collected


def student_status(course: Course, name: str, word: str) -> Summary:
    assignment = Assignment.load(course, name)
    everyone = class_results(assignment)
    people = everyone.people if everyone else people_of(assignment)
    arranged = Arrangements(people)
    try:
        person = people.find(word)
    except NotGraded as several:
        raise CourseError(f"{word!r} {several}. Give an id or a folder's name.") from None
    if not person:
        raise CourseError(f"{word!r} matches no student. Give a folder's name, an id or a name.")
    student = people.folder_of(person, otherwise=word)
    submitter = arranged.shares.get(student, student)

    summary = Summary()
    summary.note("Attempts", *_attempts(people.collected, submitter))
    result = Result(student, None, 0, held=Standing.NEW.value)
    deadline = arranged.extensions.get(submitter, assignment.settings.due)
    if everyone:
        result = everyone.results([student])[0]
        deadline = everyone.deadlines.of(submitter)
    score = result.held or f"{result.points:g} of {result.max_points:g} points"
    summary.say(f"{person.title(student)}, {name}: {score}")
    if deadline:
        summary.say(f"Deadline: {_local(assignment, deadline)}")
    summary.note("Lost points", *_losses(assignment, result))
    summary.note("Manual scores and comments", *_by_hand(result))
    summary.note("Remarks and decisions", *(one for one in result.remarks if one != result.held))
    for entry in History(course).of(name, student):
        numbers = {"grade": entry.grade, "uploaded as": entry.uploaded}
        parts = [entry.score, *(f"{what} {numbers[what]}" for what in numbers if numbers[what])]
        summary.note("Exported", f"{entry.time}: {', '.join(parts)} ({entry.changed})")
    if "Exported" not in summary.lists:
        summary.closing = "Nothing has been exported for this student."
    return summary


def _local(assignment: Assignment, time: datetime | None) -> str:
    if not time:
        return "time unknown"
    return f"{time.replace(tzinfo=UTC).astimezone(assignment.settings.timezone):%Y-%m-%d %H:%M:%S}"


def _attempts(collected: Collected, student: str) -> Iterator[str]:
    assignment = collected.assignment
    times = collected.earlier_times(student)
    for folder in sorted(times, key=lambda folder: times[folder] or datetime.min):
        path = os.path.relpath(folder, assignment.course.root).replace(os.sep, "/")
        command = shlex.join(["coursepack", "collect", assignment.name, path])
        is_late = collected.record_of(student).earlier.get(folder.name, {}).get("late")
        when = _local(assignment, times[folder]) + (", marked late" if is_late else "")
        yield f"{when}: to count this one, run {command}"
    if assignment.submitted(student).is_dir():
        yield f"{_local(assignment, collected.time_of(student))}: this one counts"


def _losses(assignment: Assignment, result: Result) -> Iterator[str]:
    """A line for each cell that lost points, with its failed groups and the first failing call."""
    if not result.hand_in:
        return
    found = outcomes(assignment.course, assignment.name, result.shares or result.student)
    for cell, worth in assignment.points.items():
        lost = round(worth - result.marks.scores.get(cell, worth), 2)
        if lost <= 0 or cell in result.marks.to_review:
            continue
        why = "your manual score" if cell in result.marks.by_hand else "not answered"
        if cell in found and cell not in result.marks.by_hand:
            failed = [group for group in found[cell].groups if group.failure and group.points]
            groups = ", ".join(f"{group.name} {round(group.points, 2):g}" for group in failed)
            why = f"{groups}; {cause_of(found[cell])}"
        yield f"{cell}, {counted(lost, 'point')}: {why}"


def _by_hand(result: Result) -> Iterator[str]:
    for cell in sorted(result.marks.by_hand):
        yield f"{cell}: {counted(result.marks.scores[cell], 'point')}"
    for cell, comment in result.marks.comments.items():
        yield f"{cell}: {comment!r}"
