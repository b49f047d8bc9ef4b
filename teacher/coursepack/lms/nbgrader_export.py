"""`nbgrader export` with its usual columns, but a withheld grade does not become a 0."""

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
from ..exporting.entries import Entry
from ..exporting.history import History
from ..exporting.paths import check_output
from ..exporting.scale import rounded
from ..exporting.spreadsheet import as_text
from ..results import Standing, settle_for_export
from ..students.roster import Roster
from ..terminal import warnings_shown
from ..terminal.lms import print_doubts, print_refusal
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
ENTRY = "entry"  # no column: the history's entry for a line with a score

# Some or all of the values in one line of the file, by column.
Fields = dict[str, object]


class Export(ExportPlugin):
    def export(self, gradebook: api.Gradebook) -> None:
        """Write the file and the history. If a grade is withheld or in doubt, exit with 1."""
        course = Course(self.parent.coursedir, self.config)
        target = Path(self.to or "grades.csv")
        unused: list[str] = []
        try:
            with explained(), warnings_shown(), course.lock():
                check_output(course, target, "--to")
                lines = list(self._lines(course, gradebook, unused))
                entries = [entry for line in lines if isinstance(entry := line.get(ENTRY), Entry)]
                history = History(course)
                went_down = history.went_down(entries)
                history.send(entries, {target: _as_csv(lines)})
        except CourseError as error:
            print_refusal(error)
            sys.exit(1)
        held = [
            f"{line['assignment']}, {line['student_id']}: {line['not_graded']}"
            for line in lines
            if line["not_graded"] not in ("", NOTHING)
        ]
        print_doubts(went_down=went_down, held=held, unused=unused)
        if held or unused:
            sys.exit(1)

    def _lines(
        self, course: Course, gradebook: api.Gradebook, unused: list[str]
    ) -> Iterator[Fields]:
        """A line for each assignment and student, or for those that the command names.

        It adds to `unused` the settings that reach nobody.
        """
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
                scores = _scores_from_results(Assignment.load(course, entry.name), unused)
                gradebook.db.refresh(entry)  # its due date may have followed course.toml
            else:
                scores = _scores_from_gradebook(entry)
            about_assignment = {
                "assignment": entry.name,
                "duedate": entry.duedate,
                "max_score": entry.max_score,
            }
            everyone = people.keys() | scores.keys()
            for student in sorted(set(wanted_students) or everyone):
                person = people.get(student, {})
                score = scores.get(student, absent)
                yield {**about_assignment, "student_id": student, **person, **score}


def _person(student: api.Student) -> Fields:
    return {column: getattr(student, column) for column in PERSON}


def _scores_from_results(assignment: Assignment, unused: list[str]) -> dict[str, Fields]:
    roster = Roster(assignment.course, assignment.name)
    scores = {}
    settled = settle_for_export(assignment)
    unused += [line for line in settled.unused if line not in unused]
    for result in settled.results:
        submitter = result.shares or result.student
        is_readable = result.standing != Standing.UNKNOWN
        scores[result.student] = _score(
            time=roster.time_of(submitter, assignment.settings.timezone) if is_readable else None,
            held=result.held,
            earned=result.marks.earned,
            penalty=result.marks.penalty,
        )
        if not result.held:
            scores[result.student][ENTRY] = Entry.of(assignment, result)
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
        scores[submission.student.id][ENTRY] = _entry_from_gradebook(submission)
        if submission.needs_manual_grade:
            waiting.append(submission.student.id)
    if waiting:
        log.warning(
            "%s is left to nbgrader, which counts a missing manual score as 0. "
            "These students lack one: %s.",
            entry.name,
            listed(sorted(waiting)),
        )
    return scores


def _scores_from_gradebook(entry: api.Assignment) -> dict[str, Fields]:
    """The scores of an assignment without a master, of which only the gradebook can tell."""
    scores = {}
    for submission in entry.submissions:
        held = "it needs a manual score in the Formgrader" if submission.needs_manual_grade else ""
        scores[submission.student.id] = _score(
            time=submission.timestamp,
            held=held,
            earned=submission.score,
            penalty=submission.late_submission_penalty,
        )
        if not held:
            scores[submission.student.id][ENTRY] = _entry_from_gradebook(submission)
    return scores


def _entry_from_gradebook(submission: api.SubmittedAssignment) -> Entry:
    penalty = submission.late_submission_penalty
    return Entry(
        submission.assignment.name,
        submission.student.id,
        points=rounded(max(0, submission.score - penalty), 2),
        max_points=rounded(submission.assignment.max_score, 2),
        basis={
            "the submission": str(submission.timestamp),
            "a score in the gradebook": f"{submission.score}/{submission.assignment.max_score}",
            "lateness": str(penalty),
        },
    )


def _score(time: datetime | None, held: str, earned: float, penalty: float) -> Fields:
    fields: Fields = {"timestamp": time, "not_graded": held}
    if not held:
        fields["raw_score"] = earned
        fields["late_submission_penalty"] = penalty
        fields["score"] = max(0.0, round(earned - penalty, 6))
    return fields


def _as_csv(lines: list[Fields]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, extrasaction="ignore")
    writer.writeheader()
    for line in lines:
        writer.writerow({column: _as_cell(value) for column, value in line.items()})
    return text.getvalue().encode(errors="replace")


def _as_cell(value: object) -> object:
    return as_text(value) if isinstance(value, str) else value
