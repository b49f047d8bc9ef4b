"""When nbgrader can't autograde a student, this gives the cause in one line, and keeps it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbclient.exceptions import DeadKernelError
from nbgrader.nbgraderformat import SchemaTooNewError, SchemaTooOldError
from nbgrader.preprocessors.execute import UnresponsiveKernelError
from sqlalchemy.exc import DatabaseError

from .. import patches
from ..course import Course
from ..course.errors import CourseError
from ..course.files import write_whole
from ..course.messages import counted, log


def _path(course: Course, student: str, assignment: str) -> Path:
    return course.autograded(student, assignment).with_name(f"{assignment}.failed.txt")


def why_failed(course: Course, student: str, assignment: str) -> str:
    """Why this student's last autograding failed. Empty if it did not."""
    path = _path(course, student, assignment)
    return path.read_text("utf-8") if path.is_file() else ""


@contextmanager
def noting_failures(course: Course, assignment: str) -> Iterator[None]:
    """Within this, trouble with one student's notebook gives no traceback and stops nobody else."""
    causes: dict[str, str] = {}

    def convert(app: Any, notebook: str) -> None:
        student = app.init_single_notebook_resources(notebook)["nbgrader"]["student"]
        if student in causes:
            return
        _path(course, student, assignment).unlink(missing_ok=True)
        try:
            patches.AUTOGRADE_NOTEBOOK.original(app, notebook)
        except (DeadKernelError, UnresponsiveKernelError):
            causes[student] = f"the kernel died or hung in {Path(notebook).name}"
        except (DatabaseError, SchemaTooOldError, SchemaTooNewError):
            raise  # these concern everyone, and nbgrader explains them
        except Exception as error:  # such as a cell that gives more points than it is worth
            causes[student] = f"nbgrader can't grade {Path(notebook).name} ({str(error):.200})"

    try:
        with patches.AUTOGRADE_NOTEBOOK.replaced_by(convert):
            yield
    finally:
        for student, cause in causes.items():
            shutil.rmtree(course.autograded(student, assignment), ignore_errors=True)
            write_whole(_path(course, student, assignment), cause.encode(errors="replace"))
            log.error("%s is not graded: %s.", student, cause)
    if causes:
        raise CourseError(
            f"No grade for {counted(len(causes), 'student')}, named above. "
            "Correct the submission or the test, and autograde again."
        )
