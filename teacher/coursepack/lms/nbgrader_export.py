"""`nbgrader export` with its usual columns, but a grade that is held back is no 0."""

import csv
import io
import sys
from collections.abc import Iterator
from pathlib import Path

from nbgrader import api
from nbgrader.plugins import ExportPlugin

from ..assignment import Assignment
from ..course import Course, CourseError, explained
from ..exporting.listing import as_text
from ..files import write_whole
from ..results import settle
from ..students.roster import Roster
from ..terminal import warnings_shown
from ..terminal.lms import print_held, print_refusal

PERSON = ["last_name", "first_name", "email"]
COLUMNS = ["assignment", "duedate", "timestamp", "student_id", *PERSON, "raw_score"]
COLUMNS += ["late_submission_penalty", "score", "max_score", "not_graded"]
NOTHING = "nothing handed in"

Row = dict[str, object]


class Export(ExportPlugin):
    def export(self, gradebook: api.Gradebook) -> None:
        """Exits with 1 if a grade is held back, after writing the others."""
        course = Course(self.parent.coursedir, self.config)
        try:
            with explained(), warnings_shown(), course.lock():
                rows = list(self._rows(course, gradebook))
                write_whole(Path(self.to or "grades.csv"), _table(rows))
        except CourseError as error:
            print_refusal(error)
            sys.exit(1)
        if held := [row for row in rows if row["not_graded"] not in ("", NOTHING)]:
            print_held(f"{r['assignment']}, {r['student_id']}: {r['not_graded']}" for r in held)
            sys.exit(1)

    def _rows(self, course: Course, gradebook: api.Gradebook) -> Iterator[Row]:
        wanted = [str(name) for name in self.assignment]
        people = {
            student.id: {key: getattr(student, key) for key in PERSON}
            for student in gradebook.students
        }
        for entry in gradebook.assignments:
            if wanted and entry.name not in wanted:
                continue
            if entry.name in course.assignments() and entry.notebooks:
                scores = _ours(Assignment.load(course, entry.name))
                gradebook.db.refresh(entry)  # its due date may have followed course.toml
            else:
                scores = _nbgraders_own(entry)
            shared = {"assignment": entry.name, "duedate": entry.duedate}
            shared["max_score"] = entry.max_score
            for student in sorted(map(str, self.student or people.keys() | scores.keys())):
                score = scores.get(student, {"not_graded": NOTHING})
                yield shared | {"student_id": student} | people.get(student, {}) | score


def _ours(assignment: Assignment) -> dict[str, Row]:
    roster, rows = Roster(assignment.course, assignment.name), {}
    for result in settle(assignment):
        time = roster.time_of(result.shares or result.student, assignment.settings.timezone)
        rows[result.student] = _score(time, result.held, result.marks.earned, result.marks.penalty)
    return rows


def _nbgraders_own(entry: api.Assignment) -> dict[str, Row]:
    """Without a master, only the gradebook can tell."""
    rows = {}
    for own in entry.submissions:
        held = "it waits for your mark in the Formgrader" if own.needs_manual_grade else ""
        rows[own.student.id] = _score(own.timestamp, held, own.score, own.late_submission_penalty)
    return rows


def _score(time: object, held: str, earned: float, penalty: float) -> Row:
    row: Row = {"timestamp": time, "not_graded": held}
    if not held:
        score = max(0.0, round(earned - penalty, 6))
        row.update(raw_score=earned, late_submission_penalty=penalty, score=score)
    return row


def _table(rows: list[Row]) -> bytes:
    text = io.StringIO()
    table = csv.DictWriter(text, COLUMNS)
    table.writeheader()
    for row in rows:
        table.writerow({key: as_text(v) if isinstance(v, str) else v for key, v in row.items()})
    return text.getvalue().encode(errors="replace")
