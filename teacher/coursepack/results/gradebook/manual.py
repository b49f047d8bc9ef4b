"""A manual score or comment belongs to the code that it was given for, and to the cell's worth.

After a change of worth, its row gets nbgrader's `needs_manual_grade`. The Formgrader then shows a
button Resolve beside the score, which clears that flag, as entering another score does.
"""

import hashlib
from dataclasses import asdict, dataclass, field
from itertools import takewhile
from typing import Any

from nbformat import NotebookNode
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from ...code import Code
from ...code.dependencies import needed
from ...code.kit_use import has_kit_call
from ...master.cells import Exercise, grade_id, is_added, is_grade, is_own_code, is_solution
from .schema import GRADES, NOTEBOOKS, SUBMISSIONS, Memos


@dataclass
class ManualScore:
    """What a teacher entered for one cell, and the work that they saw."""

    cell: str
    score: float | None = None
    extra: float | None = None
    comment: str | None = None
    hand_in: str = ""  # a digest of the submitted files
    code: str = ""  # a digest of the exercise's code
    worth: float | None = None  # of the cell, when the score was given

    def __str__(self) -> str:
        parts = []
        if self.score is not None:
            parts.append(f"score {self.score:g}")
        if self.extra:
            parts.append(f"extra credit {self.extra:g}")
        if self.comment:
            parts.append(f"comment {self.comment!r}")
        return f"{self.cell}: {', '.join(parts)}"


@dataclass
class MarkedWork:
    """What a student's entries in the gradebook are about, and the entries for other work."""

    hand_in: str = ""  # a digest of the submitted files
    code: dict[str, str] = field(default_factory=dict)  # by cell, a digest of its exercise's code
    aside: list[ManualScore] = field(default_factory=list)

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "MarkedWork":
        aside = [ManualScore(**mark) for mark in data["aside"]]
        return cls(data["hand_in"], data["code"], aside)

    def to_data(self) -> dict[str, Any]:
        return asdict(self)

    def take_over(self, earlier: "MarkedWork", marks: list[ManualScore]) -> list[ManualScore]:
        """Give the manual scores and comments that fit this work, and set the others aside.

        It chooses among `marks`, which were given for `earlier`, and those set aside before.
        """
        for mark in marks:
            mark.hand_in = earlier.hand_in
            mark.code = earlier.code.get(mark.cell, "")
        newest = {(mark.cell, mark.code): mark for mark in [*earlier.aside, *marks]}
        fitting = {mark.cell: mark for mark in newest.values() if self._fits(mark)}
        self.aside = [mark for mark in newest.values() if fitting.get(mark.cell) is not mark]
        return list(fitting.values())

    def _fits(self, mark: ManualScore) -> bool:
        if mark.cell not in self.code:
            return False
        return mark.hand_in == self.hand_in or mark.code == self.code[mark.cell]


def marked_work(cells: list[NotebookNode], exercises: list[Exercise], hand_in: str) -> MarkedWork:
    """The digests of a graded notebook.

    An exercise's code is its answer cell, and each statement elsewhere that the answer needs.
    """
    answers = {grade_id(cell): cell.source for cell in cells if is_solution(cell)}
    own_sources = [cell.source for cell in cells if is_own_code(cell)]
    work = MarkedWork(hand_in)
    for exercise in exercises:
        if exercise.name in answers:
            # Another exercise's answer is not followed: it has its own manual scores.
            names = _names_under_test(exercise, cells) - answers.keys()
            helpers = needed({exercise.name, *names}, own_sources, not_into=answers)
            parts = _answer_sources(exercise, cells) + [helper.text for helper in helpers]
        else:  # a task is about the whole notebook
            texts = [cell.source for cell in cells if is_added(cell) and not is_own_code(cell)]
            parts = [*answers.values(), *own_sources, *texts]
        digest = hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:16]
        work.code |= dict.fromkeys([exercise.name, *exercise.points], digest)
    return work


def _answer_sources(exercise: Exercise, cells: list[NotebookNode]) -> list[str]:
    """The answer cell. One that is graded manually may run on in the student's cells below it."""
    answer = []
    for number, cell in enumerate(cells):
        if grade_id(cell) == exercise.name:
            answer.append(cell)
            if is_grade(cell):
                answer += takewhile(is_added, cells[number + 1 :])
    return [cell.source.strip() for cell in answer]


def _names_under_test(exercise: Exercise, cells: list[NotebookNode]) -> set[str]:
    """The names that the answer cell sets, and those that its plain tests read."""
    names: set[str] = set()
    for cell in cells:
        if grade_id(cell) == exercise.name:
            if cell.cell_type == "code":
                names |= Code.of(cell.source).binds
        elif grade_id(cell) in exercise.points and not has_kit_call(cell):
            names |= Code.of(cell.source).uses
    return names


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
