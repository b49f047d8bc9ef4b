"""The submissions of one assignment in the gradebook. Each change is one transaction."""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader import api
from sqlalchemy import Table, insert, select, update

from ...course import Course
from ...course.errors import CourseError
from .manual import ManualScore, MarkedWork, Reweighed
from .marks import Marks
from .schema import COMMENTS, GRADES, NOTEBOOKS, STUDENTS, SUBMISSIONS, Memos


class AssignmentGradebook:
    def __init__(self, course: Course, book: api.Gradebook, assignment: str) -> None:
        self.db = book.db
        self.assignment = assignment
        try:
            notebook = book.find_notebook(assignment, assignment)
        except api.MissingEntry:
            raise CourseError(
                f"{assignment} is not in the gradebook. Run `coursepack grade {assignment}` first."
            ) from None
        self.notebook_id = notebook.id
        self.assignment_id = notebook.assignment_id
        self.duedate: datetime | None = notebook.assignment.duedate
        self.max_points = float(notebook.max_score)
        graded = notebook.grade_cells + notebook.task_cells
        self.worth = {cell.name: cell.max_score for cell in graded}
        commented = notebook.solution_cells + notebook.task_cells
        # Per table, the id of each cell that has a row there, by grade_id.
        self._cell_ids = {
            GRADES: {cell.name: cell.id for cell in graded},
            COMMENTS: {cell.name: cell.id for cell in commented},
        }
        self._names = {cell.id: cell.name for cell in graded + commented}
        self._read_memos()

    def _read_memos(self) -> None:
        self._work = Memos(self.db, self.assignment, "work")
        self._reweighed = Reweighed(self.db, self.assignment)

    def roll_back(self) -> None:
        """Undo what a change that failed has done so far."""
        self.db.rollback()
        self._read_memos()

    def work(self, student: str) -> MarkedWork | None:
        """What the student's entries are about. None if nbgrader or release 1.0 stored them."""
        data = self._work.all.get(student)
        return MarkedWork.from_data(data) if data else None

    def remember(self, student: str, work: MarkedWork) -> None:
        self._work.put(student, work.to_data())

    def save(
        self,
        student: str,
        scores: dict[str, float | None],
        work: MarkedWork,
        submitted_at: datetime | None,
    ) -> None:
        """Store the automatic scores, and keep only the manual ones that fit this work."""
        self._put(STUDENTS, {"id": student})
        keys = {"assignment_id": self.assignment_id, "student_id": student}
        submission = self._put(SUBMISSIONS, keys, timestamp=submitted_at)
        keys = {"assignment_id": submission, "notebook_id": self.notebook_id}
        notebook = self._put(NOTEBOOKS, keys)
        self._store(student, notebook, scores, work)

    def withdraw(self, student: str) -> None:
        """Leave no score for work that is gone. Manual scores are set aside."""
        notebooks = self._submissions(student).add_columns(NOTEBOOKS.c.id)
        for row in self.db.execute(notebooks).all():
            self._store(student, row.id, {}, MarkedWork())

    def _store(
        self, student: str, notebook: str, scores: dict[str, float | None], work: MarkedWork
    ) -> None:
        grades = self._rows(GRADES, notebook)
        comments = self._rows(COMMENTS, notebook)
        earlier = self.work(student) or MarkedWork()
        entered = self._entered(student, grades, comments)
        kept = {mark.cell: mark for mark in work.take_over(earlier, entered)}
        unconfirmed = {name for name, mark in kept.items() if self._is_for_other_worth(mark)}
        for name in unconfirmed:
            self._reweighed.note(student, kept[name])

        def grade_values(name: str) -> dict[str, Any]:
            mark = kept.get(name, ManualScore(name))
            is_unscored = scores.get(name) is None and mark.score is None
            return {
                "auto_score": scores.get(name),
                "manual_score": mark.score,
                "extra_credit": mark.extra,
                "needs_manual_grade": is_unscored or name in unconfirmed,
            }

        def comment_values(name: str) -> dict[str, Any]:
            return {"manual_comment": kept.get(name, ManualScore(name)).comment}

        self._write(GRADES, notebook, grades, grade_values)
        self._write(COMMENTS, notebook, comments, comment_values)
        self.remember(student, work)
        self.db.commit()

    def _entered(
        self, student: str, grades: dict[str, Any], comments: dict[str, Any]
    ) -> list[ManualScore]:
        """What the teacher entered in these rows."""
        marks: dict[str, ManualScore] = {}
        for name, row in grades.items():
            if _is_manual(row):
                worth = self._reweighed.given_for(student, name, row, self.worth[name])
                marks[name] = ManualScore(name, row.manual_score, row.extra_credit, worth=worth)
        for name, row in comments.items():
            if row.manual_comment:
                marks.setdefault(name, ManualScore(name)).comment = row.manual_comment
        return list(marks.values())

    def _is_for_other_worth(self, mark: ManualScore) -> bool:
        return mark.score is not None and mark.worth not in (None, self.worth.get(mark.cell))

    def _rows(self, table: Table, notebook: str) -> dict[str, Any]:
        """One notebook's rows in this table, by grade_id."""
        rows = select(table).where(table.c.notebook_id == notebook, self._of_our_cells(table))
        return {self._names[row.cell_id]: row for row in self.db.execute(rows)}

    def _of_our_cells(self, table: Table) -> Any:
        """A condition that spares SQLite the whole table, as its index starts with the cell."""
        return table.c.cell_id.in_(self._names)

    def _entries(self, table: Table, student: str | None) -> Any:
        rows = self._submissions(student).add_columns(table).join(table)
        return self.db.execute(rows.where(self._of_our_cells(table)))

    def _write(
        self,
        table: Table,
        notebook: str,
        rows: dict[str, Any],
        values_of: Callable[[str], dict[str, Any]],
    ) -> None:
        """Give each cell a row with these values. `rows` are those that are there now."""
        new_rows = []
        for name, cell_id in self._cell_ids[table].items():
            values = values_of(name)
            if name not in rows:
                new_rows.append({"notebook_id": notebook, "cell_id": cell_id, **values})
            elif any(getattr(rows[name], column) != values[column] for column in values):
                self.db.execute(update(table).where(table.c.id == rows[name].id), values)
        if new_rows:
            self.db.execute(insert(table), new_rows)

    def _put(self, table: Table, keys: dict[str, Any], **values: Any) -> str:
        """Insert or update the row with these keys, and give its id."""
        row_id = self.db.execute(select(table.c.id).filter_by(**keys)).scalar()
        if row_id is None:
            row_id = self.db.execute(insert(table), keys | values).inserted_primary_key[0]
        elif values:
            self.db.execute(update(table).where(table.c.id == row_id), values)
        return str(row_id)

    def _submissions(self, student: str | None) -> Any:
        """A query for this student's submission, or for everyone's."""
        columns = SUBMISSIONS.c.student_id, NOTEBOOKS.c.late_submission_penalty
        query = select(*columns).select_from(SUBMISSIONS.join(NOTEBOOKS))
        if student is not None:
            query = query.where(SUBMISSIONS.c.assignment_id == self.assignment_id)
            query = query.where(SUBMISSIONS.c.student_id == student)
        return query.where(NOTEBOOKS.c.notebook_id == self.notebook_id)

    def marks(self, student: str | None = None) -> dict[str, Marks]:
        """The marks of this student, or of everyone who has a submission in the gradebook."""
        marks: dict[str, Marks] = defaultdict(Marks)
        for row in self.db.execute(self._submissions(student).add_columns(SUBMISSIONS.c.timestamp)):
            marks[row.student_id].time = row.timestamp
            marks[row.student_id].penalty = row.late_submission_penalty or 0
        for row in self._entries(GRADES, student):
            self._add_grade(marks[row.student_id], row)
        for row in self._entries(COMMENTS, student):
            if row.manual_comment:
                marks[row.student_id].comments[self._names[row.cell_id]] = row.manual_comment
        return dict(marks)

    def _add_grade(self, marks: Marks, row: Any) -> None:
        name = self._names[row.cell_id]
        score = row.auto_score if row.manual_score is None else row.manual_score
        marks.scores[name] = (score or 0) + (row.extra_credit or 0)
        if _is_manual(row):
            marks.by_hand.add(name)
        if score is None:
            marks.to_review.add(name)
        if row.manual_score is not None and row.manual_score > self.worth[name]:
            marks.too_high.add(name)
        if row.needs_manual_grade:
            marks.flagged.add(name)
            worth = self._reweighed.given_for(row.student_id, name, row, self.worth[name])
            if worth != self.worth[name]:
                marks.reweighed[name] = worth

    def flag(self, student: str, cells: set[str]) -> None:
        """Let the Formgrader ask for a manual score in just these cells. The caller commits."""
        for row in self._entries(GRADES, student).all():
            flag = {"needs_manual_grade": self._names[row.cell_id] in cells}
            self.db.execute(update(GRADES).where(GRADES.c.id == row.id), flag)

    def stamp(self, student: str, time: datetime) -> None:
        """Store when the work was submitted. The caller commits."""
        keys = {"assignment_id": self.assignment_id, "student_id": student}
        self.db.execute(update(SUBMISSIONS).filter_by(**keys).values(timestamp=time))

    def charge(self, student: str, penalty: float) -> None:
        """Store a late penalty. The caller commits."""
        keys = {"assignment_id": self.assignment_id, "student_id": student}
        submission = select(SUBMISSIONS.c.id).filter_by(**keys).scalar_subquery()
        change = update(NOTEBOOKS).where(NOTEBOOKS.c.assignment_id == submission)
        self.db.execute(change.values(late_submission_penalty=penalty or None))


def is_in_gradebook(course: Course, assignment: str) -> bool:
    """Asking makes no gradebook, as opening one would."""
    scheme, _, file = course.directory.db_url.partition(":///")
    if scheme == "sqlite" and not (Path(file).is_file() and Path(file).stat().st_size):
        return False
    with course.gradebook() as book:
        notebooks = select(api.Notebook.id).join(api.Assignment)
        notebooks = notebooks.where(api.Assignment.name == assignment)
        return book.db.execute(notebooks).first() is not None


def _is_manual(grade: Any) -> bool:
    return grade.manual_score is not None or bool(grade.extra_credit)
