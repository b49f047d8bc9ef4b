"""Makes nbgrader's own pages safe, for an assignment that is left to nbgrader.

A student's text and outputs become inert, in the feedback and in the Formgrader. The feedback also
loses the hidden tests. No score is touched.
"""

import builtins
import html
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.preprocessors import Preprocessor
from nbformat import NotebookNode
from nbformat.v4 import new_output
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import ClearHiddenTests

from puzzlekit.language import ENGLISH, speaking

from ..course import Course
from ..course.files import files_in
from ..course.messages import quiet
from ..master.cells import grade_id
from ..submission import inert
from ..submission.folder import EXCHANGE_FILES


class SafePage(Preprocessor):
    def preprocess(self, nb: NotebookNode, resources: Any) -> tuple[NotebookNode, Any]:
        for_student = resources.get("nbgrader", {})  # the Formgrader has other resources
        assignment = for_student.get("assignment") or resources.get("assignment_id")
        name = for_student.get("notebook") or resources.get("notebook_id")
        course = Course(CourseDirectory(config=self.config), self.config)
        if not assignment or assignment in course.assignments():
            return nb, resources
        teachers = _teachers_cells(course, assignment, name)
        nb.metadata = NotebookNode(language_info=NotebookNode(name="python"))
        with speaking(ENGLISH):  # as nbgrader's pages are
            nb.cells = [_inert(cell, number, teachers) for number, cell in enumerate(nb.cells)]
        if for_student:
            self._remove_hidden_tests(nb)
        return nb, resources

    def _remove_hidden_tests(self, notebook: NotebookNode) -> None:
        """Any output of a run with hidden tests may repeat them, so only the errors' names stay."""
        clear = ClearHiddenTests(config=self.config, log=quiet, enforce_metadata=False)
        tests = [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("grade")]
        before = [cell.source for cell in tests]
        for cell in tests:
            if not cell.metadata.nbgrader.get("solution"):
                clear.preprocess_cell(cell, {}, 0)
        if before != [cell.source for cell in tests]:
            for cell in notebook.cells:
                if "outputs" in cell:
                    cell.outputs = [_name_of(one) for one in cell.outputs if "evalue" in one]


def _teachers_cells(course: Course, assignment: str, name: str) -> list[NotebookNode]:
    paths = [folder(assignment) / f"{name}.ipynb" for folder in (course.source, course.release)]
    return [cell for path in paths if path.is_file() for cell in nbformat.read(path, 4).cells]


def _inert(cell: NotebookNode, number: int, teachers: list[NotebookNode]) -> NotebookNode:
    """A new cell. Of its metadata only nbgrader's stays, and only for a cell of the teacher's."""
    safe = NotebookNode(cell_type=cell.cell_type, id=f"cell-{number}", metadata=NotebookNode())
    if grade_id(cell) and grade_id(cell) in map(grade_id, teachers):
        safe.metadata.nbgrader = cell.metadata.nbgrader
    given = (
        one for one in teachers if (one.cell_type, one.source) == (cell.cell_type, cell.source)
    )
    if cell.cell_type == "code":
        safe.update(source=cell.source, outputs=inert.outputs(cell.outputs), execution_count=None)
    elif original := next(given, None):
        safe.update({key: original[key] for key in ("source", "attachments") if key in original})
    elif cell.cell_type == "markdown":
        safe.source = inert.formatted(cell.source, cell.get("attachments", {}))
    else:
        safe.source = f"<pre>{html.escape(cell.source)}</pre>"
    return safe


def _name_of(error: NotebookNode) -> NotebookNode:
    name = error.evalue.partition(":")[0]
    name = name if isinstance(getattr(builtins, name, None), type) else "Error"
    output: NotebookNode = new_output("error", ename=name, evalue="", traceback=[name])
    return output


def remove_students_files(course: Course, assignment: str) -> None:
    """nbgrader copies all that a run left to the feedback folder, where it may be handed out."""
    release = course.release(assignment)
    pages = {f"{path.stem}.html" for path in course.source(assignment).glob("*.ipynb")}
    for student in course.students(assignment):
        for name, path in files_in(course.feedback(student, assignment).parent).items():
            if name not in {*pages, *EXCHANGE_FILES} and not _is_copy(path, release / name):
                path.unlink()


def _is_copy(path: Path, original: Path) -> bool:
    return original.is_file() and original.read_bytes() == path.read_bytes()
