"""`coursepack status ASSIGNMENT STUDENT`: all that one grade rests on. It changes nothing."""

import os
import shlex
from collections.abc import Iterator
from datetime import UTC, datetime

from ..course import Course
from ..course.findings import Why
from ..course.messages import Summary, counted
from ..grading.failures import cause_of
from ..lms.export.history import History
from ..master.assignment import Assignment
from ..results import Result, Standing, outcomes
from ..results.class_results import class_results, people_of
from ..results.lateness import arrival_of
from ..results.ways_out import with_way_out
from ..students.arrangements import Arrangements
from ..students.lookup import People
from ..submission.folder import folder_digest


def student_status(course: Course, name: str, word: str) -> Summary:
    assignment = Assignment.load(course, name)
    everyone = class_results(assignment)
    people = everyone.people if everyone else people_of(assignment)
    arranged = everyone.arranged if everyone else Arrangements(people)
    student = arranged.named(word)
    submitter = arranged.submitter(student)

    summary = Summary()
    summary.note("Attempts", *_attempts(people, submitter))
    result = Result(student, None, 0, [Why.OUTDATED.of(standing=Standing.NEW.value)])
    deadline = arranged.extensions.get(submitter, assignment.settings.due)
    if everyone:
        result = everyone.results([student])[0]
        deadline = everyone.deadlines.of(submitter)
    summary.say(f"{people.title(student)}, {name}: {_score(result)}")
    if deadline:
        summary.say(f"Deadline: {_local(assignment, deadline)}")
    summary.note("Doubts", *(with_way_out(doubt, name, student) for doubt in result.doubts))
    summary.note("Lost points", *_losses(assignment, result))
    summary.note("Manual scores and comments", *_by_hand(result))
    summary.note("Remarks and decisions", *map(str, result.remarks))
    history = History(course)
    for entry in history.acceptances(name, student):
        summary.note("Accepted", f"{entry.time}: {entry.changed}")
    for entry in history.of(name, student):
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


def _score(result: Result) -> str:
    if result.points is None:
        return "not graded"
    score = f"{result.points:g} of {result.max_points:g} points"
    return f"{score}, withheld" if result.doubts else score


def _attempts(people: People, student: str) -> Iterator[str]:
    """Each attempt once, also if it has counted before and so has a copy."""
    collected = people.collected
    assignment = collected.assignment
    counting = assignment.submitted(student)
    shown = {folder_digest(counting)}
    times = collected.earlier_times(student)
    for folder in sorted(times, key=lambda folder: times[folder] or datetime.min):
        if (digest := folder_digest(folder)) in shown:
            continue
        shown.add(digest)
        path = os.path.relpath(folder, assignment.course.root).replace(os.sep, "/")
        command = shlex.join(["coursepack", "collect", assignment.name, path])
        is_late = collected.record_of(student).earlier.get(folder.name, {}).get("late")
        when = _local(assignment, times[folder]) + (", marked late" if is_late else "")
        yield f"{when}: to count this one, run {command}"
    if counting.is_dir():
        yield f"{_local(assignment, arrival_of(people, student).time)}: this one counts"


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
