"""Reads and writes nbgrader's gradebook, one transaction for each change.

nbgrader's own calls commit cell by cell, and each of its objects sums the whole class's grades as
it loads. So submissions go straight to its tables, which keeps a run linear and all-or-nothing.
"""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nbformat import NotebookNode
from nbgrader import api, utils
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import Table, delete, insert, or_, select, update

from .course import Course, CourseError
from .master import grade_id

STUDENTS, SUBMISSIONS, NOTEBOOKS, GRADES, COMMENTS = (
    model.__table__
    for model in (
        api.Student,
        api.SubmittedAssignment,
        api.SubmittedNotebook,
        api.Grade,
        api.Comment,
    )
)


@dataclass
class Marks:
    """What the gradebook holds for one submission, by grade_id."""

    scores: dict[str, float] = field(default_factory=dict)
    by_hand: set[str] = field(default_factory=set)
    to_review: set[str] = field(default_factory=set)
    comments: dict[str, str] = field(default_factory=dict)
    penalty: float = 0

    @property
    def total(self) -> float:
        return max(0, round(sum(self.scores.values()) - self.penalty, 6))


def save_master(book: api.Gradebook, assignment: str, master: NotebookNode) -> None:
    """Make the gradebook's cells match the master's, also when there are submissions."""
    entry = book.update_or_create_assignment(assignment)
    notebook = next((nb for nb in entry.notebooks if nb.name == assignment), None)
    notebook = notebook or api.Notebook(name=assignment, assignment=entry)
    book.db.add(notebook)
    notebook.kernelspec = json.dumps(master.metadata.get("kernelspec", {}))
    known = {(type(c), c.name): c for c in [*notebook._base_cells, *notebook.source_cells]}
    for cell in filter(grade_id, master.cells):
        for model, values in _entries(cell).items():
            name = grade_id(cell)
            row = known.pop((model, name), None) or model(name=name, notebook=notebook)
            for key, value in values.items():
                setattr(row, key, value)
            book.db.add(row)
    for (_, name), row in known.items():
        by_hand = or_(GRADES.c.manual_score.is_not(None), GRADES.c.extra_credit != 0)
        for table, manual in ((GRADES, by_hand), (COMMENTS, COMMENTS.c.manual_comment != "")):
            if book.db.execute(select(table.c.id).where(table.c.cell_id == row.id, manual)).first():
                book.db.rollback()
                raise CourseError(
                    f"Cell {name} is gone from {assignment}, but has manual scores or comments. "
                    "Put the cell back, or first clear those in the Formgrader."
                )
            book.db.execute(delete(table).where(table.c.cell_id == row.id))
        book.db.delete(row)
    book.db.commit()


def _entries(cell: NotebookNode) -> dict[type, dict[str, Any]]:
    meta = cell.metadata.nbgrader
    graded = {"max_score": float(meta.get("points", 0)), "cell_type": cell.cell_type}
    source = {"source": cell.source, "checksum": meta.get("checksum")}
    source |= {"cell_type": cell.cell_type, "locked": utils.is_locked(cell)}
    wanted = {
        api.GradeCell: utils.is_grade(cell) and graded,
        api.TaskCell: utils.is_task(cell) and graded,
        api.SolutionCell: utils.is_solution(cell) and {"name": grade_id(cell)},
        api.SourceCell: source,
    }
    return {model: values for model, values in wanted.items() if isinstance(values, dict)}


class Ledger:
    """The submissions of one assignment in an open gradebook."""

    def __init__(self, course: Course, book: api.Gradebook, assignment: str) -> None:
        self._course, self._db, self._assignment = course, book.db, assignment
        try:
            notebook = book.find_notebook(assignment, assignment)
        except api.MissingEntry:
            raise CourseError(
                f"{assignment} is not in the gradebook. Run `coursepack grade {assignment}` first."
            ) from None
        self._notebook_id, self._assignment_id = notebook.id, notebook.assignment_id
        self.duedate = notebook.assignment.duedate
        self.max_points = float(notebook.max_score)
        self._graded = {c.name: c.id for c in notebook.grade_cells + notebook.task_cells}
        self._commented = {c.name: c.id for c in notebook.solution_cells + notebook.task_cells}

    def save(self, student: str, notebook: NotebookNode, handed_in: datetime | None) -> None:
        """Store the automatic scores. Manual scores and comments stay as they are."""
        self._put(STUDENTS, {"id": student})
        keys = {"assignment_id": self._assignment_id, "student_id": student}
        submission = self._put(SUBMISSIONS, keys, timestamp=handed_in)
        keys = {"assignment_id": submission, "notebook_id": self._notebook_id}
        submitted = self._put(NOTEBOOKS, keys, late_submission_penalty=None)
        for cell in filter(grade_id, notebook.cells):
            if cell_id := self._graded.get(grade_id(cell)):
                keys = {"notebook_id": submitted, "cell_id": cell_id}
                score = utils.determine_grade(cell)[0] if utils.is_grade(cell) else None
                grade = self._put(GRADES, keys, auto_score=score, needs_manual_grade=score is None)
                overruled = GRADES.c.id == grade, GRADES.c.manual_score.is_not(None)
                self._db.execute(update(GRADES).where(*overruled).values(needs_manual_grade=True))
            if cell_id := self._commented.get(grade_id(cell)):
                self._put(COMMENTS, {"notebook_id": submitted, "cell_id": cell_id})
        self._db.commit()
        if handed_in and self.duedate and handed_in > self.duedate:
            names = {"notebook": self._assignment, "assignment": self._assignment}
            names |= {"student": student, "db_url": self._course.directory.db_url}
            penalties = AssignLatePenalties(config=self._course.config)
            penalties.preprocess(notebook, {"nbgrader": names})

    def _put(self, table: Table, keys: dict[str, Any], **values: Any) -> str:
        found = self._db.execute(select(table.c.id).filter_by(**keys)).scalar()
        if found is None:
            return str(self._db.execute(insert(table), keys | values).inserted_primary_key[0])
        if values:
            self._db.execute(update(table).where(table.c.id == found), values)
        return str(found)

    def marks(self) -> dict[str, Marks]:
        """By student, for everyone who has been graded."""
        marks: dict[str, Marks] = defaultdict(Marks)
        names = {cell: name for name, cell in [*self._graded.items(), *self._commented.items()]}
        columns = SUBMISSIONS.c.student_id, NOTEBOOKS.c.late_submission_penalty
        ours = select(*columns).select_from(SUBMISSIONS.join(NOTEBOOKS))
        ours = ours.where(NOTEBOOKS.c.notebook_id == self._notebook_id)
        for row in self._db.execute(ours.add_columns(GRADES).join(GRADES)):
            if row.auto_score is None and row.manual_score is None and not row.needs_manual_grade:
                continue
            entry, name = marks[row.student_id], names[row.cell_id]
            entry.penalty = row.late_submission_penalty or 0
            score = row.auto_score if row.manual_score is None else row.manual_score
            entry.scores[name] = (score or 0) + (row.extra_credit or 0)
            if row.manual_score is not None or row.extra_credit:
                entry.by_hand.add(name)
            if row.needs_manual_grade:
                entry.to_review.add(name)
        for row in self._db.execute(ours.add_columns(COMMENTS).join(COMMENTS)):
            if row.manual_comment and row.student_id in marks:
                marks[row.student_id].comments[names[row.cell_id]] = row.manual_comment
        # A run of plain nbgrader that failed leaves a submission in which nothing has a score.
        return {
            student: entry
            for student, entry in marks.items()
            if entry.scores.keys() - entry.to_review or entry.by_hand or not self._graded
        }
