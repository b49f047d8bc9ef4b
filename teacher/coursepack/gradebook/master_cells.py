"""Keeps the gradebook's list of cells equal to the master's."""

import json
from typing import Any

from nbformat import NotebookNode
from nbgrader import api, utils
from sqlalchemy import delete, or_, select

from ..course import CourseError
from ..masters.cells import grade_id
from .tables import COMMENTS, GRADES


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
    source = {"source": cell.source, "checksum": meta.get("checksum")}
    source |= {"cell_type": cell.cell_type, "locked": utils.is_locked(cell)}
    entries: dict[type, dict[str, Any]] = {}
    graded = {"max_score": float(meta.get("points", 0)), "cell_type": cell.cell_type}
    if utils.is_grade(cell):
        entries[api.GradeCell] = graded
    if utils.is_task(cell):
        entries[api.TaskCell] = graded
    if utils.is_solution(cell):
        entries[api.SolutionCell] = {}
    return entries | {api.SourceCell: source}
