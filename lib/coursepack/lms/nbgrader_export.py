"""`nbgrader export` with its usual columns, but "not graded" is no 0 and a name is no formula."""

import csv
from collections.abc import Iterator

from nbgrader.api import Assignment, Gradebook
from nbgrader.plugins import ExportPlugin

from ..course import Course
from ..repair.folder import timestamp
from ..results import results
from .listing import as_text

PERSON = ["last_name", "first_name", "email"]
COLUMNS = ["assignment", "duedate", "timestamp", "student_id", *PERSON, "raw_score"]
COLUMNS += ["late_submission_penalty", "score", "max_score", "not_graded"]


class Export(ExportPlugin):
    def export(self, gradebook: Gradebook) -> None:
        wanted = [str(name) for name in self.assignment]
        entries = [entry for entry in gradebook.assignments if entry.name in wanted or not wanted]
        rows = [row for entry in entries for row in self._rows(gradebook, entry)]
        with open(self.to or "grades.csv", "w", newline="", encoding="utf-8") as file:
            table = csv.DictWriter(file, COLUMNS)
            table.writeheader()
            table.writerows(rows)

    def _rows(self, gradebook: Gradebook, entry: Assignment) -> Iterator[dict[str, object]]:
        course = Course(self.parent.coursedir, self.config)
        people = {student.id: student for student in gradebook.students}
        found = {result.student: result for result in results(course, entry.name)}
        for student in sorted(map(str, self.student or people.keys() | found.keys())):
            result = found.get(student)
            row: dict[str, object] = {
                "assignment": entry.name,
                "duedate": entry.duedate,
                "timestamp": timestamp(course.submitted(student, entry.name)),
                "student_id": as_text(student),
                **{key: as_text(getattr(people.get(student), key, "") or "") for key in PERSON},
                "max_score": entry.max_score,
                "not_graded": as_text(result.reason) if result else "nothing handed in",
            }
            if result and result.points is not None:
                row.update(raw_score=sum(result.marks.scores.values()), score=result.points)
                row.update(late_submission_penalty=result.marks.penalty)
            yield row
