"""The submissions of one assignment in the gradebook. Each change is one transaction."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbgrader import api
from sqlalchemy import Table, insert, select, update

from ..course import Course, CourseError
from .manual import Mark, MarkedWork
from .tables import COMMENTS, GRADES, NOTEBOOKS, STUDENTS, SUBMISSIONS, Memos


@dataclass
class Marks:
    """What the gradebook holds for one submission, by grade_id."""

    scores: dict[str, float] = field(default_factory=dict)
    by_hand: set[str] = field(default_factory=set)
    to_review: set[str] = field(default_factory=set)  # no score yet, automatic or by hand
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0
    too_high: set[str] = field(default_factory=set)  # scored by hand when the cell was worth more

    @property
    def earned(self) -> float:
        return round(sum(self.scores.values()), 6)

    @property
    def total(self) -> float:
        return max(0, round(self.earned - self.penalty, 6))


class Ledger:
    def __init__(self, course: Course, book: api.Gradebook, assignment: str) -> None:
        self.db, self.assignment = book.db, assignment
        try:
            notebook = book.find_notebook(assignment, assignment)
        except api.MissingEntry:
            raise CourseError(
                f"{assignment} is not in the gradebook. Run `coursepack grade {assignment}` first."
            ) from None
        self.notebook_id, self.assignment_id = notebook.id, notebook.assignment_id
        self.duedate: datetime | None = notebook.assignment.duedate
        self.max_points = float(notebook.max_score)
        graded = notebook.grade_cells + notebook.task_cells
        self.worth = {cell.name: cell.max_score for cell in graded}
        self._graded = {cell.name: cell.id for cell in graded}
        self._commented = {c.name: c.id for c in notebook.solution_cells + notebook.task_cells}
        self._names = {id: name for name, id in [*self._graded.items(), *self._commented.items()]}
        self._work = Memos(self.db, assignment, "work")

    def work(self, student: str) -> MarkedWork | None:
        """None for a submission that another program stored, or release 1.0."""
        data = self._work.all.get(student)
        return MarkedWork.from_data(data) if data else None

    def remember(self, student: str, work: MarkedWork) -> None:
        self._work.put(student, work.to_data())

    def save(
        self,
        student: str,
        scores: dict[str, float | None],
        work: MarkedWork,
        handed_in: datetime | None,
    ) -> None:
        """Store the automatic scores, and keep only the marks by hand that fit this work."""
        self._put(STUDENTS, {"id": student})
        keys = {"assignment_id": self.assignment_id, "student_id": student}
        submission = self._put(SUBMISSIONS, keys, timestamp=handed_in)
        notebook = self._put(
            NOTEBOOKS, {"assignment_id": submission, "notebook_id": self.notebook_id}
        )
        self._store(student, notebook, scores, work)

    def withdraw(self, student: str) -> None:
        """Leave no score for work that is gone. Marks by hand are set aside."""
        for row in self.db.execute(self._submissions(student).add_columns(NOTEBOOKS.c.id)).all():
            self._store(student, row.id, {}, MarkedWork())

    def _store(
        self, student: str, notebook: str, scores: dict[str, float | None], work: MarkedWork
    ) -> None:
        grades, comments = self._rows(GRADES, notebook), self._rows(COMMENTS, notebook)
        entered: dict[str, Mark] = {}
        for name, row in grades.items():
            if row.manual_score is not None or row.extra_credit:
                entered[name] = Mark(name, row.manual_score, row.extra_credit)
        for name, row in comments.items():
            if row.manual_comment:
                entered.setdefault(name, Mark(name)).comment = row.manual_comment
        kept = work.take_over(self.work(student) or MarkedWork(), list(entered.values()))
        marks = {name: Mark(name) for name in self._names.values()} | {m.cell: m for m in kept}
        grade_values = {
            name: {
                "auto_score": scores.get(name),
                "manual_score": marks[name].score,
                "extra_credit": marks[name].extra,
                "needs_manual_grade": scores.get(name) is None and marks[name].score is None,
            }
            for name in self._graded
        }
        comment_values = {name: {"manual_comment": marks[name].comment} for name in self._commented}
        self._write(GRADES, notebook, self._graded, grades, grade_values)
        self._write(COMMENTS, notebook, self._commented, comments, comment_values)
        self.remember(student, work)
        self.db.commit()

    def _rows(self, table: Table, notebook: str) -> dict[str, Any]:
        rows = select(table).where(table.c.notebook_id == notebook, self._of_our_cells(table))
        return {self._names[row.cell_id]: row for row in self.db.execute(rows)}

    def _of_our_cells(self, table: Table) -> Any:
        """nbgrader's index starts with the cell, so without this SQLite reads the whole table."""
        return table.c.cell_id.in_(self._names)

    def _entries(self, table: Table, student: str | None) -> Any:
        rows = self._submissions(student).add_columns(table).join(table)
        return self.db.execute(rows.where(self._of_our_cells(table)))

    def _write(
        self,
        table: Table,
        notebook: str,
        cells: dict[str, str],
        rows: dict[str, Any],
        values: dict[str, dict[str, Any]],
    ) -> None:
        new = []
        for name, own in values.items():
            if name not in rows:
                new.append({"notebook_id": notebook, "cell_id": cells[name], **own})
            elif any(getattr(rows[name], key) != value for key, value in own.items()):
                self.db.execute(update(table).where(table.c.id == rows[name].id), own)
        if new:
            self.db.execute(insert(table), new)

    def _put(self, table: Table, keys: dict[str, Any], **values: Any) -> str:
        found = self.db.execute(select(table.c.id).filter_by(**keys)).scalar()
        if found is None:
            return str(self.db.execute(insert(table), keys | values).inserted_primary_key[0])
        if values:
            self.db.execute(update(table).where(table.c.id == found), values)
        return str(found)

    def _submissions(self, student: str | None) -> Any:
        columns = SUBMISSIONS.c.student_id, NOTEBOOKS.c.late_submission_penalty
        ours = select(*columns).select_from(SUBMISSIONS.join(NOTEBOOKS))
        if student is not None:
            ours = ours.where(SUBMISSIONS.c.assignment_id == self.assignment_id)
            ours = ours.where(SUBMISSIONS.c.student_id == student)
        return ours.where(NOTEBOOKS.c.notebook_id == self.notebook_id)

    def marks(self, student: str | None = None) -> dict[str, Marks]:
        """By student: for this one, or for everyone who has a submission in the gradebook."""
        marks: dict[str, Marks] = defaultdict(Marks)
        for row in self.db.execute(self._submissions(student)):
            marks[row.student_id].penalty = row.late_submission_penalty or 0
        for row in self._entries(GRADES, student):
            entry, name = marks[row.student_id], self._names[row.cell_id]
            score = row.auto_score if row.manual_score is None else row.manual_score
            entry.scores[name] = (score or 0) + (row.extra_credit or 0)
            if row.manual_score is not None or row.extra_credit:
                entry.by_hand.add(name)
            if score is None:
                entry.to_review.add(name)
            elif row.manual_score is not None and row.manual_score > self.worth[name]:
                entry.too_high.add(name)
        for row in self._entries(COMMENTS, student):
            if row.manual_comment:
                marks[row.student_id].comments[self._names[row.cell_id]] = row.manual_comment
        return dict(marks)

    def charge(self, student: str, penalty: float) -> None:
        """Store a late penalty. The caller commits."""
        keys = {"assignment_id": self.assignment_id, "student_id": student}
        submission = select(SUBMISSIONS.c.id).filter_by(**keys).scalar_subquery()
        ours = update(NOTEBOOKS).where(NOTEBOOKS.c.assignment_id == submission)
        self.db.execute(ours.values(late_submission_penalty=penalty or None))

    def people(self) -> dict[str, list[str]]:
        """What nbgrader knows each of its students by."""
        return {
            row.id: [row.id, row.email or "", row.lms_user_id or "", _full_name(row)]
            for row in self.db.execute(select(STUDENTS))
        }


def _full_name(student: Any) -> str:
    return f"{student.first_name or ''} {student.last_name or ''}".strip()
