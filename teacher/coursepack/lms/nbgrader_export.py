"""`nbgrader export` with its usual columns, but a grade that is held back is no 0."""

import csv
import io
import sys
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from nbgrader import api
from nbgrader.plugins import ExportPlugin

from ..assignment import Assignment
from ..course import Course, CourseError, explained, log
from ..exporting.listing import as_text
from ..files import write_whole
from ..results import settle
from ..students.roster import Roster
from ..terminal import warnings_shown
from ..terminal.lms import print_held, print_refusal
from ..words import listed

PERSON = ["last_name", "first_name", "email"]
COLUMNS = [
    "assignment",
    "duedate",
    "timestamp",
    "student_id",
    *PERSON,
    "raw_score",
    "late_submission_penalty",
    "score",
    "max_score",
    "not_graded",
]
NOTHING = "nothing handed in"

# Some or all of the values in one line of the file, by column.
Fields = dict[str, object]


class Export(ExportPlugin):
    def export(self, gradebook: api.Gradebook) -> None:
        """Write the file. If a grade is held back, write the others and exit with 1."""
        course = Course(self.parent.coursedir, self.config)
        try:
            with explained(), warnings_shown(), course.lock():
                lines = list(self._lines(course, gradebook))
                write_whole(Path(self.to or "grades.csv"), _as_csv(lines))
        except CourseError as error:
            print_refusal(error)
            sys.exit(1)
        held = [
            f"{line['assignment']}, {line['student_id']}: {line['not_graded']}"
            for line in lines
            if line["not_graded"] not in ("", NOTHING)
        ]
        if held:
            print_held(held)
            sys.exit(1)

    def _lines(self, course: Course, gradebook: api.Gradebook) -> Iterator[Fields]:
        """A line for each assignment and student, or for those that the command names."""
        wanted_assignments = [str(name) for name in self.assignment]
        wanted_students = [str(student) for student in self.student]
        people = {student.id: _person(student) for student in gradebook.students}
        for entry in gradebook.assignments:
            if wanted_assignments and entry.name not in wanted_assignments:
                continue
            absent: Fields = {"not_graded": NOTHING}
            if entry.name in course.left_to_nbgrader():
                scores = _scores_as_nbgrader_gives(entry)
                absent = _score(time=None, held="", earned=0.0, penalty=0.0) | absent
            elif entry.name in course.assignments() and entry.notebooks:
                scores = _scores_from_results(Assignment.load(course, entry.name))
                gradebook.db.refresh(entry)  # its due date may have followed course.toml
            else:
                scores = _scores_from_gradebook(entry)
            about_assignment = {
                "assignment": entry.name,
                "duedate": entry.duedate,
                "max_score": entry.max_score,
            }
            everyone = people.keys() | scores.keys()
            for student in sorted(wanted_students or everyone):
                person = people.get(student, {})
                score = scores.get(student, absent)
                yield {**about_assignment, "student_id": student, **person, **score}


def _person(student: api.Student) -> Fields:
    return {column: getattr(student, column) for column in PERSON}


def _scores_from_results(assignment: Assignment) -> dict[str, Fields]:
    roster = Roster(assignment.course, assignment.name)
    scores = {}
    for result in settle(assignment):
        submitter = result.shares or result.student
        scores[result.student] = _score(
            time=roster.time_of(submitter, assignment.settings.timezone),
            held=result.held,
            earned=result.marks.earned,
            penalty=result.marks.penalty,
        )
    return scores


def _scores_as_nbgrader_gives(entry: api.Assignment) -> dict[str, Fields]:
    """The scores of an assignment that is left to nbgrader, which withholds none."""
    scores = {}
    waiting = []
    for submission in entry.submissions:
        scores[submission.student.id] = _score(
            time=submission.timestamp,
            held="",
            earned=submission.score,
            penalty=submission.late_submission_penalty,
        )
        if submission.needs_manual_grade:
            waiting.append(submission.student.id)
    if waiting:
        log.warning(
            "%s is left to nbgrader, which counts a missing manual score as 0. It does so for %s.",
            entry.name,
            listed(sorted(waiting)),
        )
    return scores


def _scores_from_gradebook(entry: api.Assignment) -> dict[str, Fields]:
    """The scores of an assignment without a master, of which only the gradebook can tell."""
    scores = {}
    for submission in entry.submissions:
        held = "it waits for your mark in the Formgrader" if submission.needs_manual_grade else ""
        scores[submission.student.id] = _score(
            time=submission.timestamp,
            held=held,
            earned=submission.score,
            penalty=submission.late_submission_penalty,
        )
    return scores


def _score(time: datetime | None, held: str, earned: float, penalty: float) -> Fields:
    fields: Fields = {"timestamp": time, "not_graded": held}
    if not held:
        fields["raw_score"] = earned
        fields["late_submission_penalty"] = penalty
        fields["score"] = max(0.0, round(earned - penalty, 6))
    return fields


def _as_csv(lines: list[Fields]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS)
    writer.writeheader()
    for line in lines:
        writer.writerow({column: _as_cell(value) for column, value in line.items()})
    return text.getvalue().encode(errors="replace")


def _as_cell(value: object) -> object:
    return as_text(value) if isinstance(value, str) else value
