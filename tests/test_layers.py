"""The packages keep the shape that docs/architecture.md describes."""

import ast
import graphlib
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from importlib.util import resolve_name

import pytest

from support import ROOT

pytestmark = pytest.mark.quick

FRONT_DOORS = "__main__ cli plugin lms puzzle master report terminal"
# From the top down. A part imports only from its own line and the lines below it.
LAYERS = [
    FRONT_DOORS,
    "init demo release grading status",
    "puzzle_maker collecting exporting review check",
    "feedback results gradebook",
    "execution",
    "students",
    "assignment submissions masters code",
    "course settings unhonoured platforms files words dutch",
]
LEVEL = {part: number for number, line in enumerate(LAYERS) for part in line.split()}


def nodes(path):
    return list(ast.walk(ast.parse(path.read_bytes())))


def imports(path, folder):
    """The full name of all that a file imports, wherever in the file that stands."""
    package = ".".join(path.relative_to(ROOT / folder).parts[:-1])
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imported_by(folder):
    return {name for path in (ROOT / folder).rglob("*.py") for name in imports(path, folder)}


def files_by_part():
    package = ROOT / "teacher" / "coursepack"
    for path in package.rglob("*.py"):
        part = path.relative_to(package).parts[0].removesuffix(".py")
        if part != "__init__":
            yield part, path


@pytest.fixture(scope="module")
def uses():
    """For each part of coursepack, the other parts that it imports."""
    found = {}
    for part, path in files_by_part():
        ours = [name for name in imports(path, "teacher") if name.startswith("coursepack.")]
        others = {name.split(".")[1] for name in ours} - {part, "__version__"}
        found.setdefault(part, set()).update(others)
    return found


def test_each_part_has_a_layer(uses):
    assert uses.keys() == LEVEL.keys()


def test_no_import_points_upwards(uses):
    pairs = [(part, other) for part in uses for other in uses[part]]
    assert [(part, other) for part, other in pairs if LEVEL[other] < LEVEL[part]] == []


def test_no_parts_import_each_other_in_a_circle(uses):
    assert set(graphlib.TopologicalSorter(uses).static_order()) == uses.keys()


def test_only_the_front_doors_print():
    def prints(node):
        return isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print"

    printing = {part for part, path in files_by_part() if any(map(prints, nodes(path)))}
    assert printing <= set(FRONT_DOORS.split())


def test_lib_holds_only_puzzlekit_which_needs_only_matplotlib():
    assert {path.relative_to(ROOT).parts[1] for path in ROOT.glob("lib/**/*.py")} == {"puzzlekit"}
    needed = {name.split(".")[0] for name in imported_by("lib")}
    assert needed - sys.stdlib_module_names == {"puzzlekit", "matplotlib"}


def test_each_package_that_we_import_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    declared = {re.match(r"[\w-]+", line)[0] for line in project["dependencies"]}
    names = {name.split(".")[0] for name in imported_by("teacher")}
    assert "unittest" not in names
    # Only pytest itself loads check/pytest_item.py.
    names -= {*sys.stdlib_module_names, "coursepack", "puzzlekit", "pytest"}
    distributions = packages_distributions()
    assert {distributions[name][0].lower().replace("_", "-") for name in names} <= declared


def test_the_files_that_init_copies_import_only_public_modules():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    promise = " ".join(page.split()).partition("these modules of")[2]
    public = {f"coursepack.{name}" for name in re.findall(r"`([\w.]+)`", promise)}
    public |= {"puzzlekit", "puzzlekit.figures"}
    copied = [ROOT / "nbgrader_config.py"]
    for folder in ("source", "notebooks"):
        copied += [*(ROOT / folder).rglob("*.py"), *(ROOT / folder).rglob("*.ipynb")]
    text = "\n".join(path.read_text("utf-8") for path in copied)
    imported = set(re.findall(r"from ((?:coursepack|puzzlekit)[\w.]*) import", text))
    assert "coursepack.results" in imported
    assert imported <= public
