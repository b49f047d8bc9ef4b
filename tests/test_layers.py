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

# From the top down. A part imports only from its own line and the lines below it.
LAYERS = [
    "cli plugin",
    "init new demo accept status puzzle",
    "release handouts check review",
    "lms",
    "grading",
    "feedback results",
    "students",
    "submission",
    "master",
    "code course",
    "patches",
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
        if part not in ("__init__", "__main__"):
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


@pytest.mark.parametrize("folder", ["lib", "teacher"])
def test_no_modules_import_each_other_in_a_circle(folder):
    """Also not by an import inside a function."""
    paths = {module_of(path, folder): path for path in (ROOT / folder).rglob("*.py")}
    needs = {module: set() for module in paths}
    for module, path in paths.items():
        for name in imports(path, folder):
            source = name if name in paths else name.rpartition(".")[0]
            if source in paths and source != module and not name.endswith("__version__"):
                needs[module].add(source)
    assert set(graphlib.TopologicalSorter(needs).static_order()) == paths.keys()


def module_of(path, folder):
    return ".".join(path.relative_to(ROOT / folder).with_suffix("").parts).removesuffix(".__init__")


def test_a_package_only_gathers_its_names():
    for path in [*ROOT.glob("lib/**/__init__.py"), *ROOT.glob("teacher/**/__init__.py")]:
        assert not any(isinstance(n, ast.FunctionDef | ast.ClassDef) for n in nodes(path)), path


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


def test_conda_and_pip_get_the_same_lowest_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for_conda = re.findall(r"^  - (\S+)", (ROOT / "environment.yml").read_text("utf-8"), re.M)
    as_for_pip = {re.sub("^python-(?=tz)|-base", "", line).replace("_", "-") for line in for_conda}
    assert all(">=" in line for line in project["dependencies"])
    assert set(project["dependencies"]) <= as_for_pip
