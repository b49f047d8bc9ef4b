"""An assignment's master notebook, and the versions that are made from it."""

import functools
import logging
import re
import textwrap
from fnmatch import fnmatch
from pathlib import Path
from types import ModuleType

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator, SchemaTooNewError, SchemaTooOldError
from nbgrader.utils import is_grade, is_locked, is_solution

import puzzlekit

from ..code import Code
from ..course import Course
from ..course.errors import CourseError
from ..course.files import Files, files_in
from .cells import grade_id, is_test
from .kit import ends_with_score, kit_calls
from .overview import FillOverview

# A solution region whose first marker is not indented.
_TOP_LEVEL_SOLUTION = re.compile(r"^#+ BEGIN SOLUTION.*?END SOLUTION[^\n]*\n?", re.M | re.S)
_QUIET = logging.Logger("preprocessors", logging.WARNING)  # they log each cell's checksum


class ClearHelpers(preprocessors.NbGraderPreprocessor):
    """Drops a model's imports and helpers without a stub, which would raise at top level."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict[str, object], index: int
    ) -> tuple[NotebookNode, dict[str, object]]:
        without_helpers = _TOP_LEVEL_SOLUTION.sub("", cell.source)
        if is_solution(cell) and "BEGIN SOLUTION" in without_helpers:
            cell.source = without_helpers
        return cell, resources


class CheckMaster(preprocessors.NbGraderPreprocessor):
    """Refuses the slips that would leak a secret or give a wrong grade."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: dict[str, object], index: int
    ) -> tuple[NotebookNode, dict[str, object]]:
        name = f"cell {grade_id(cell) or index + 1}"
        for region in ("SOLUTION", "HIDDEN TESTS"):
            if cell.source.count(f"BEGIN {region}") != cell.source.count(f"END {region}"):
                raise ValueError(f"in {name}, BEGIN {region} and END {region} don't pair up")
        if "HIDDEN TESTS" in cell.source and not is_grade(cell):
            raise ValueError(f"{name} has hidden tests, but its type is not Autograder tests")
        if cell.cell_type == "code" and is_locked(cell):
            error = Code.of(cell.source).error
            if error:
                raise ValueError(f"{name} has a syntax error on line {error.lineno}")
        if re.search(r"^#+ (HASHED )?AUTOTEST", cell.source, re.M):
            raise ValueError(f"{name} uses AUTOTEST, which this course does not expand")
        checks = kit_calls(cell.source) if is_test(cell) else ()
        states_points = any(check.points is not None for check in checks)
        if states_points and not ends_with_score(cell.source):
            raise ValueError(f"{name} must end with .score()")
        if "BEGIN SOLUTION" in cell.source and not is_solution(cell):
            raise ValueError(f"{name} has a solution, but is not an answer cell")
        return cell, resources


def read(path: Path) -> NotebookNode:
    """A notebook with valid nbgrader metadata, as a copy that the caller may change."""
    try:
        return _copy(_validated(path.read_text("utf-8-sig")))
    except SchemaTooOldError as error:
        advice = f'Keep a copy, and run `nbgrader update "{path}"`.'
        raise CourseError(f"{path} was made with an older nbgrader. {advice}") from error
    except SchemaTooNewError as error:
        raise CourseError(f"{path} was made with a newer nbgrader. Upgrade yours.") from error
    except Exception as error:
        cause = textwrap.shorten(str(error), 200)
        raise CourseError(f"{path} can't be used ({cause}). Fix it in JupyterLab.") from error


@functools.lru_cache(maxsize=16)
def _validated(text: str) -> NotebookNode:
    """The notebook in this text, once nbgrader has accepted its metadata.

    It is cached, since that check is slow and the Formgrader reads a master for every page.
    """
    notebook: NotebookNode = nbformat.reads(text, as_version=4)
    MetadataValidator().validate_nb(notebook)
    return notebook


def _copy(notebook: NotebookNode) -> NotebookNode:
    deep_copy: NotebookNode = nbformat.from_dict(notebook)
    return deep_copy


def whole(course: Course, assignment: str) -> NotebookNode:
    """The master with its solutions, between the course's header and footer notebooks."""
    frame = preprocessors.IncludeHeaderFooter(config=course.config)
    notebook = read(course.master(assignment))
    if frame.header:
        notebook.cells = read(course.root / frame.header).cells + notebook.cells
    if frame.footer:
        notebook.cells += read(course.root / frame.footer).cells
    return notebook


def without_solutions(notebook: NotebookNode, course: Course, assignment: str) -> NotebookNode:
    steps = [
        CheckMaster,
        FillOverview,
        preprocessors.LockCells,
        ClearHelpers,
        preprocessors.ClearSolutions,
        preprocessors.ClearOutput,
        preprocessors.ComputeChecksums,
    ]
    return _apply(steps, notebook, course, assignment)


def without_hidden_tests(notebook: NotebookNode, course: Course, assignment: str) -> NotebookNode:
    steps = [
        preprocessors.ClearHiddenTests,
        preprocessors.ClearMarkScheme,
        preprocessors.ComputeChecksums,
    ]
    return _apply(steps, notebook, course, assignment)


def _apply(
    steps: list[type], notebook: NotebookNode, course: Course, assignment: str
) -> NotebookNode:
    notebook = _copy(notebook)
    try:
        for step in steps:
            preprocessor = step(config=course.config, log=_QUIET)
            notebook, _ = preprocessor.preprocess(notebook, {})
    except (RuntimeError, ValueError) as error:
        path = course.master(assignment)
        raise CourseError(f"{path} can't be used ({error}). Fix it in JupyterLab.") from error
    return notebook


def companions(course: Course, assignment: str) -> Files:
    """The files that lie beside the notebook: the master's data files, and puzzlekit."""
    source = course.source(assignment)
    ignored = [*course.directory.ignore, "*.ipynb*", "puzzlekit"]
    paths = {name: path for name, path in files_in(source).items() if not _matches(name, ignored)}
    paths |= _puzzlekit_files()
    contents = {name: paths[name].read_bytes() for name in sorted(paths)}
    for name, content in contents.items():
        if re.search(rb"BEGIN (SOLUTION|HIDDEN TESTS)", content):
            raise CourseError(f"{source / name} would give students the solutions. Move it away.")
    return contents


def _matches(name: str, patterns: list[str]) -> bool:
    """Whether a file, or a folder on the way to it, matches one of these patterns."""
    return any(fnmatch(part, pattern) for part in name.split("/") for pattern in patterns)


def _puzzlekit_files() -> dict[str, Path]:
    """Each module, by the path that it has in a handout."""
    package = Path(puzzlekit.__file__).parent
    return {path.relative_to(package.parent).as_posix(): path for path in package.rglob("*.py")}


def solutions(path: Path | str) -> ModuleType:
    """The master's model solutions and supplied code, as a module."""
    module = ModuleType(Path(path).stem)
    for cell in read(Path(path)).cells:
        if cell.cell_type != "code" or is_test(cell):
            continue
        if is_solution(cell) or is_locked(cell):
            compiled = compile(cell.source, f"<{grade_id(cell)}>", "exec")
            exec(compiled, vars(module))
    return module
