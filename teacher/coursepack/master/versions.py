"""An assignment's master notebook, and the versions that are made from it."""

import functools
import re
import textwrap
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from types import ModuleType
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors
from nbgrader.nbgraderformat import MetadataValidator, SchemaTooNewError, SchemaTooOldError

import puzzlekit

from ..code import Code
from ..code.kit_use import has_kit_call
from ..course import Course, dutch
from ..course.errors import CourseError
from ..course.files import Files, files_in
from ..course.messages import quiet
from .cells import PLACE, cell_name, grade_id, is_locked, is_solution, is_test
from .overview import fill_overviews
from .passages import speaks_english

# A solution region whose first marker is not indented.
_TOP_LEVEL_SOLUTION = re.compile(r"^#+ BEGIN SOLUTION.*?END SOLUTION[^\n]*\n?", re.M | re.S)
_GRADED_CELL = re.compile(rb'"(grade|task)":\s*true')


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
    notebook = _numbered(course.master(assignment))
    if frame.header:
        notebook.cells = _numbered(course.root / frame.header, "header").cells + notebook.cells
    if frame.footer:
        notebook.cells += _numbered(course.root / frame.footer, "footer").cells
    return notebook


def _numbered(path: Path, part: str = "") -> NotebookNode:
    notebook = read(path)
    for number, cell in enumerate(notebook.cells, start=1):
        cell.metadata[PLACE] = f"{number} of the {part}" if part else str(number)
    return notebook


def without_solutions(notebook: NotebookNode, course: Course, assignment: str) -> NotebookNode:
    notebook = _copy(notebook)
    for cell in notebook.cells:
        if slip := next(_slips(cell), None):
            raise _unusable(course, assignment, f"cell {cell_name(cell)} {slip}")
        # Imports and helpers go without a stub, which would raise at top level.
        without_helpers = _TOP_LEVEL_SOLUTION.sub("", cell.source)
        if "BEGIN SOLUTION" in without_helpers:
            cell.source = without_helpers
        _fold_and_tag(cell)
    fill_overviews(notebook)
    steps = [
        preprocessors.LockCells,
        preprocessors.ClearSolutions,
        preprocessors.ClearOutput,
    ]
    notebook = _apply(steps, notebook, course, assignment)
    if any(speaks_english(cell.source) for cell in notebook.cells):
        for cell in filter(is_solution, notebook.cells):
            for stub in (dutch.CODE_STUB, dutch.TEXT_STUB):
                cell.source = cell.source.replace(stub, dutch.tr.english(stub))
    return _apply([preprocessors.ComputeChecksums], notebook, course, assignment)


def _fold_and_tag(cell: NotebookNode) -> None:
    """A check would show its tips in advance, and an unfinished answer would stop Run All."""
    if is_test(cell) and has_kit_call(cell):
        cell.metadata.setdefault("jupyter", {})["source_hidden"] = True
    elif is_solution(cell) and cell.cell_type == "code":
        cell.metadata["tags"] = sorted({*cell.metadata.get("tags", []), "raises-exception"})


def _slips(cell: NotebookNode) -> Iterator[str]:
    """What would leak a secret or give a wrong grade."""
    for region in ("SOLUTION", "HIDDEN TESTS"):
        if cell.source.count(f"BEGIN {region}") != cell.source.count(f"END {region}"):
            yield f"has a BEGIN {region} and END {region} that don't pair up"
    if "HIDDEN TESTS" in cell.source and not is_test(cell):
        yield "has hidden tests, but its type is not Autograded tests"
    if "BEGIN SOLUTION" in cell.source and not is_solution(cell):
        yield "has a solution, but is not an answer cell"
    if cell.cell_type == "code" and is_locked(cell) and (error := Code.of(cell.source).error):
        yield f"has a syntax error on line {error.lineno}"
    if re.search(r"^#+ (HASHED )?AUTOTEST", cell.source, re.M):
        yield "uses AUTOTEST, which this course does not expand"


def without_hidden_tests(notebook: NotebookNode, course: Course, assignment: str) -> NotebookNode:
    steps = [
        preprocessors.ClearHiddenTests,
        preprocessors.ClearMarkScheme,
        preprocessors.ComputeChecksums,
    ]
    return _apply(steps, _copy(notebook), course, assignment)


def _apply(
    steps: list[type], notebook: NotebookNode, course: Course, assignment: str
) -> NotebookNode:
    try:
        for step in steps:
            notebook, _ = step(config=course.config, log=quiet).preprocess(notebook, {})
    except (RuntimeError, ValueError) as error:
        raise _unusable(course, assignment, error) from error
    for cell in notebook.cells:  # a pasted picture goes with the text that showed it
        for name in list(cell.get("attachments", [])):
            if f"attachment:{name}" not in unquote(cell.source):
                del cell.attachments[name]
    return notebook


def _unusable(course: Course, assignment: str, cause: object) -> CourseError:
    path = course.master(assignment)
    return CourseError(f"{path} can't be used ({cause}). Fix it in JupyterLab.")


def companions(course: Course, assignment: str) -> Files:
    """The files that lie beside the notebook: the master's data files, and puzzlekit."""
    source = course.source(assignment)
    for path in source.glob("*.ipynb"):
        if path.stem != assignment and _GRADED_CELL.search(path.read_bytes()):
            raise CourseError(
                f"{path} has graded cells, but an assignment is one notebook. Move its cells into "
                f"{assignment}.ipynb, or move it out of the folder. To leave the assignment to "
                f"nbgrader, which takes several notebooks, rename {assignment}.ipynb."
            )
    ignored = [*course.directory.ignore, "*.ipynb*", "*.po", "*.po~", "*.pot", "*.mo", "puzzlekit"]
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
    """Each module and the compiled catalog, by the path that it has in a handout."""
    package = Path(puzzlekit.__file__).parent
    paths = [*package.rglob("*.py"), *package.glob("*.mo")]
    return {path.relative_to(package.parent).as_posix(): path for path in paths}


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
