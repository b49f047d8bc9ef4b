"""An assignment's master notebook, and the versions that are made from it."""

import re
import textwrap
from pathlib import Path
from types import ModuleType

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.utils import find_all_files, is_grade, is_locked, is_solution

import puzzlekit

from .course import Course, CourseError
from .repair.code import Code

_TOP_LEVEL_SOLUTION = re.compile(r"^#+ BEGIN SOLUTION.*?END SOLUTION[^\n]*\n?", re.M | re.S)
_STATED_POINTS = re.compile(r"\b(?:Test|Rules)\([^,()]+,\s*(?:points=)?([\d.]+)")


class ClearHelpers(preprocessors.NbGraderPreprocessor):
    """Drop a model's imports and helpers without a stub, which would raise at top level."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict[str, object], index: int
    ) -> tuple[NotebookNode, dict[str, object]]:
        rest = _TOP_LEVEL_SOLUTION.sub("", cell.source)
        if is_solution(cell) and "BEGIN SOLUTION" in rest:
            cell.source = rest
        return cell, resources


class CheckMaster(preprocessors.NbGraderPreprocessor):
    """Refuse the slips that would leak a secret or give a wrong grade."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict[str, object], index: int
    ) -> tuple[NotebookNode, dict[str, object]]:
        name = f"cell {grade_id(cell) or index + 1}"
        for region in ("SOLUTION", "HIDDEN TESTS"):
            if cell.source.count(f"BEGIN {region}") != cell.source.count(f"END {region}"):
                raise ValueError(f"in {name}, BEGIN {region} and END {region} don't pair up")
        if "HIDDEN TESTS" in cell.source and not is_grade(cell):
            raise ValueError(f"{name} has hidden tests, but is no test cell")
        if cell.cell_type == "code" and is_locked(cell) and (error := Code.of(cell.source).error):
            raise ValueError(f"{name} has a syntax error on line {error.lineno}")
        if re.search(r"^#+ (HASHED )?AUTOTEST", cell.source, re.M):
            raise ValueError(f"{name} uses AUTOTEST, which this course does not expand")
        if is_test(cell) and (stated := _STATED_POINTS.search(cell.source)):
            if float(stated[1]) != (points := cell.metadata.nbgrader.points):
                raise ValueError(f"{name} is worth {points} points, but its code says {stated[1]}")
            if not cell.source.rstrip().endswith(".score()"):
                raise ValueError(f"{name} must end with .score()")
        return cell, resources


def read(path: Path) -> NotebookNode:
    try:
        notebook: NotebookNode = nbformat.reads(path.read_text("utf-8-sig"), as_version=4)
        MetadataValidator().validate_nb(notebook)
    except Exception as error:
        cause = textwrap.shorten(str(error), 200)
        raise CourseError(f"{path} can't be used ({cause}). Mend it in JupyterLab.") from error
    return notebook


def for_grading(course: Course, assignment: str) -> NotebookNode:
    """The master with its hidden tests, but without its solutions."""
    steps = [
        preprocessors.IncludeHeaderFooter,
        CheckMaster,
        preprocessors.LockCells,
        ClearHelpers,
        preprocessors.ClearSolutions,
        preprocessors.ClearOutput,
        preprocessors.ComputeChecksums,
    ]
    return _apply(steps, read(course.master(assignment)), course, assignment)


def for_students(course: Course, assignment: str) -> NotebookNode:
    steps = [
        preprocessors.ClearHiddenTests,
        preprocessors.ClearMarkScheme,
        preprocessors.ComputeChecksums,
    ]
    return _apply(steps, for_grading(course, assignment), course, assignment)


def _apply(
    steps: list[type], notebook: NotebookNode, course: Course, assignment: str
) -> NotebookNode:
    try:
        for step in steps:
            notebook, _ = step(config=course.config).preprocess(notebook, {})
    except (RuntimeError, ValueError) as error:
        path = course.master(assignment)
        raise CourseError(f"{path} can't be used ({error}). Mend it in JupyterLab.") from error
    return notebook


def companions(course: Course, assignment: str) -> dict[str, bytes]:
    """The files that lie beside the notebook: the master's data files, and puzzlekit."""
    source, kit = course.source(assignment), Path(puzzlekit.__file__).parent
    ignore = [*course.directory.ignore, "*.ipynb*", "puzzlekit", ".DS_Store"]
    files = {Path(name).relative_to(source): name for name in find_all_files(str(source), ignore)}
    files |= {path.relative_to(kit.parent): str(path) for path in kit.rglob("*.py")}
    contents = {path.as_posix(): Path(files[path]).read_bytes() for path in sorted(files)}
    for name, content in contents.items():
        if re.search(rb"BEGIN (SOLUTION|HIDDEN TESTS)", content):
            raise CourseError(f"{source / name} would give students the solutions. Move it away.")
    return contents


def grade_id(cell: NotebookNode) -> str:
    return str(cell.metadata.get("nbgrader", {}).get("grade_id", ""))


def answer_names(notebook: NotebookNode) -> set[str]:
    return {grade_id(cell) for cell in notebook.cells if is_solution(cell)}


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and is_grade(cell) and not is_solution(cell)


def is_illustration(cell: NotebookNode) -> bool:
    """Whether a cell only shows something. It earns no points, so grading does not run it."""
    return "illustration" in cell.metadata.get("tags", [])


def solutions(path: Path | str) -> ModuleType:
    """The master's model solutions and supplied code, as a module."""
    module = ModuleType(Path(path).stem)
    for cell in read(Path(path)).cells:
        if (
            cell.cell_type == "code"
            and not is_test(cell)
            and (is_solution(cell) or is_locked(cell))
        ):
            exec(compile(cell.source, f"<{grade_id(cell)}>", "exec"), vars(module))
    return module
