"""`coursepack export` as a function."""

from pathlib import Path

from ..course import Course
from ..exporting.export import export_grades
from ..exporting.scale import LOWEST_GRADE, rescale
from ..exporting.spreadsheet import as_text
from ..terminal.lms import print_exported

__all__ = ["LOWEST_GRADE", "as_text", "export", "export_grades", "rescale"]


def export(
    course: Course,
    assignment: str,
    into: Path | None = None,
    output: Path | None = None,
    scale: int = 10,
    column: str | None = None,
    points: bool = False,
) -> int:
    """Export as the command does: print the report, and return the exit status."""
    report = export_grades(
        course, assignment, into=into, output=output, scale=scale, column=column, points=points
    )
    return print_exported(report)
