"""`nbgrader export` with its usual columns, but a withheld grade does not become a 0."""

import csv
import io
import sys
from collections.abc import Iterator
from pathlib import Path

from nbgrader import api
from nbgrader.plugins import ExportPlugin

from ..course import Course
from ..course.errors import CourseError, explained
from ..course.messages import Summary, harmless, warnings_shown
from ..course.settings import Settings
from ..lms.export.history import Entry, History
from ..lms.export.spreadsheet import as_text
from ..master.assignment import Assignment
from ..results import Standing
from ..results.scale import rounded
from ..results.sync import sync, write_names
from ..results.ways_out import WITHHELD, with_way_out
from ..students.collected import Collected
from ..students.person import Person
from .failed_runs import why_failed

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
        summary = Summary()
        try:
            with explained(), warnings_shown(), course.lock():
                history = History(course)
                history.refuse_as_output(target)
                lines = list(self._lines(course, gradebook, summary))
                entries = [entry for line in lines if isinstance(entry := line.get(ENTRY), Entry)]
                history.send(entries, {target: _as_csv(lines)}, summary)
        except CourseError as error:
            sys.exit(harmless(f"coursepack: {error}"))
        for line in lines:
            if line["not_graded"] not in ("", NOTHING):
                name = [str(line.get(part) or "") for part in ("first_name", "last_name")]
                title = Person([], *name).title(str(line["student_id"]))
                summary.fail(WITHHELD, f"{line['assignment']}, {title}: {line['not_graded']}")
        if summary.show():
            sys.exit(1)

    def _lines(
        self, course: Course, gradebook: api.Gradebook, summary: Summary
    ) -> Iterator[Fields]:
        """A line for each assignment and student, or for those that the command names."""
        wanted_assignments = [str(name) for name in self.assignment]
        wanted_students = [str(student) for student in self.student]
        for name in course.left_to_nbgrader():
            write_names(Assignment(course, name, Settings()))
        people = {student.id: _person(student) for student in gradebook.students}
        for entry in gradebook.assignments:
            if wanted_assignments and entry.name not in wanted_assignments:
                continue
            if entry.name in course.assignments() and entry.notebooks:
                scores = _scores_from_results(Assignment.load(course, entry.name), summary)
                gradebook.db.refresh(entry)  # its due date may have followed course.toml
            else:
                scores = _scores_from_gradebook(course, entry)
            about_assignment = {
                "assignment": entry.name,
                "duedate": entry.duedate,
                "max_score": entry.max_score,
            }
            everyone = people.keys() | scores.keys()
            for student in sorted(set(wanted_students) or everyone):
                person = people.get(student, {})
                score = scores.get(student, {"not_graded": NOTHING})
                yield {**about_assignment, "student_id": student, **person, **score}


def _person(student: api.Student) -> Fields:
    return {column: getattr(student, column) for column in PERSON}


def _scores_from_results(assignment: Assignment, summary: Summary) -> dict[str, Fields]:
    collected = Collected(assignment)
    scores = {}
    for result in sync(assignment, summary=summary):
        submitter = result.shares or result.student
        is_readable = result.standing != Standing.UNKNOWN
        doubts = [with_way_out(doubt, assignment.name, result.student) for doubt in result.doubts]
        fields: Fields = {"not_graded": ". ".join(doubts), ENTRY: Entry.of(assignment, result)}
        stamped = collected.time_of(submitter) if is_readable else None
        fields["timestamp"] = result.lateness.time or stamped
        if result.name:
            fields |= {"first_name": result.person.first_name, "last_name": result.person.last_name}
        if not result.doubts and result.decision.points is not None:
            fields |= _score(result.decision.points, penalty=0)
        elif not result.doubts:
            fields |= _score(result.marks.earned, result.marks.penalty)
        scores[result.student] = fields
    return scores


def _scores_from_gradebook(course: Course, entry: api.Assignment) -> dict[str, Fields]:
    """The scores of an assignment without a master, of which only the gradebook can tell."""
    scores: dict[str, Fields] = {
        student: {"not_graded": Standing.NEW.value} for student in course.students(entry.name)
    }
    for submission in entry.submissions:
        fields: Fields = {"timestamp": submission.timestamp, "not_graded": ""}
        if cause := why_failed(course, submission.student.id, entry.name):
            fields["not_graded"] = cause
        elif submission.needs_manual_grade:
            fields["not_graded"] = "it needs a manual score in the Formgrader"
        else:
            fields |= _score(submission.score, submission.late_submission_penalty)
            fields[ENTRY] = _entry_from_gradebook(submission)
        scores[submission.student.id] = fields
    return scores


def _score(earned: float, penalty: float) -> Fields:
    score = max(0.0, round(earned - penalty, 6))
    return {"raw_score": float(earned), "late_submission_penalty": penalty, "score": score}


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


def _as_csv(lines: list[Fields]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, COLUMNS, extrasaction="ignore")
    writer.writeheader()
    for line in lines:
        writer.writerow({column: _as_cell(value) for column, value in line.items()})
    return text.getvalue().encode(errors="replace")


def _as_cell(value: object) -> object:
    return as_text(value) if isinstance(value, str) else value
