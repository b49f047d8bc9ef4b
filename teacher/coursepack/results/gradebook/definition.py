"""Keeps the gradebook's list of cells equal to the master's."""

import json
from typing import Any

from nbformat import NotebookNode
from nbgrader import api, utils
from sqlalchemy import delete, or_, select

from ...course.errors import CourseError
from ...master.cells import grade_id
from .manual import Reweighed
from .schema import COMMENTS, GRADES

# For each table, which of its rows have something that a teacher entered.
_IS_MANUAL = {
    GRADES: or_(GRADES.c.manual_score.is_not(None), GRADES.c.extra_credit != 0),
    COMMENTS: COMMENTS.c.manual_comment != "",
}


def save_master(book: api.Gradebook, assignment: str, master: NotebookNode) -> None:
    """Make the gradebook's cells match the master's, also when there are submissions."""
    notebook = _notebook(book, assignment)
    notebook.kernelspec = json.dumps(master.metadata.get("kernelspec", {}))
    rows = [*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells]
    rows += notebook.source_cells
    unused = {(type(row), row.name): row for row in rows}
    reweighed = Reweighed(book.db, assignment)
    for cell in filter(grade_id, master.cells):
        name = grade_id(cell)
        for model, values in _rows_for(cell).items():
            row = unused.pop((model, name), None) or model(name=name, notebook=notebook)
            if "max_score" in values and row.max_score not in (None, values["max_score"]):
                reweighed.before_change(row, values["max_score"])
            for column, value in values.items():
                setattr(row, column, value)
            book.db.add(row)
    for row in unused.values():
        _remove(book, assignment, row)
    book.db.commit()


def _notebook(book: api.Gradebook, assignment: str) -> api.Notebook:
    """The gradebook's entry for the assignment's notebook, which is made if it is not there."""
    entry = book.update_or_create_assignment(assignment)
    for notebook in entry.notebooks:
        if notebook.name == assignment:
            return notebook
    notebook = api.Notebook(name=assignment, assignment=entry)
    book.db.add(notebook)
    return notebook


def _rows_for(cell: NotebookNode) -> dict[type, dict[str, Any]]:
    """The rows that nbgrader keeps for a cell: their classes, and their values."""
    labels = cell.metadata.nbgrader
    graded = {"max_score": float(labels.get("points", 0)), "cell_type": cell.cell_type}
    rows: dict[type, dict[str, Any]] = {}
    if utils.is_grade(cell):
        rows[api.GradeCell] = graded
    if utils.is_task(cell):
        rows[api.TaskCell] = graded
    if utils.is_solution(cell):
        rows[api.SolutionCell] = {}
    rows[api.SourceCell] = {
        "source": cell.source,
        "checksum": labels.get("checksum"),
        "cell_type": cell.cell_type,
        "locked": utils.is_locked(cell),
    }
    return rows


def _remove(book: api.Gradebook, assignment: str, cell: Any) -> None:
    """Remove a cell's row with its scores, unless a teacher's entries would be lost."""
    name = cell.name
    for table, is_manual in _IS_MANUAL.items():
        of_this_cell = table.c.cell_id == cell.id
        if book.db.execute(select(table.c.id).where(of_this_cell, is_manual)).first():
            book.db.rollback()
            raise CourseError(
                f"Cell {name} is gone from {assignment}, but has manual scores or comments. "
                "Put the cell back, or first clear those in the Formgrader."
            )
        book.db.execute(delete(table).where(of_this_cell))
    book.db.delete(cell)
