"""A manual score belongs to what its cell was worth when it was given.

After a change, its row gets nbgrader's `needs_manual_grade`. The Formgrader then shows a button
Resolve beside the score, which clears that flag, as entering another score does.
"""

from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from .manual import ManualScore
from .schema import GRADES, NOTEBOOKS, SUBMISSIONS, Memos


class Reweighed:
    """The manual scores that were given for another worth. The caller commits."""

    def __init__(self, db: Session, assignment: str) -> None:
        self._db = db
        self._memos = Memos(db, assignment, "worth")

    def given_for(self, student: str, cell: str, grade: Any, present_worth: float) -> float:
        """What the cell was worth when the teacher last entered or confirmed this row's score."""
        noted = self._memos.all.get(student, {}).get(cell)
        if noted and grade.needs_manual_grade and grade.manual_score == noted["score"]:
            return float(noted["worth"])
        return present_worth

    def note(self, student: str, mark: ManualScore) -> None:
        noted = self._memos.all.get(student, {})
        self._memos.put(student, noted | {mark.cell: {"score": mark.score, "worth": mark.worth}})

    def before_change(self, cell: Any, new_worth: float) -> None:
        """Ask for a confirmation of each manual score of a gradebook cell that gets a new worth."""
        grades = select(GRADES, SUBMISSIONS.c.student_id)
        grades = grades.select_from(SUBMISSIONS.join(NOTEBOOKS).join(GRADES))
        grades = grades.where(GRADES.c.cell_id == cell.id, GRADES.c.manual_score.is_not(None))
        for grade in self._db.execute(grades).all():
            worth = self.given_for(grade.student_id, cell.name, grade, cell.max_score)
            self.note(grade.student_id, ManualScore(cell.name, grade.manual_score, worth=worth))
            flag = {"needs_manual_grade": worth != new_worth}
            self._db.execute(update(GRADES).where(GRADES.c.id == grade.id), flag)
