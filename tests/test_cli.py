"""The `coursepack` command: its help, its errors, and the wheel that carries it."""

import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version

import pytest

from coursepack.cli import main
from programs import importing_from, run
from shortcuts import NAMES, PRINT_SHORTCUTS, without_shortcuts
from support import ROOT, solved, submit

COMMANDS = ["init", "demo", "check", "release", "collect", "grade", "export", "puzzle", "status"]


@pytest.mark.parametrize("name", COMMANDS)
def test_help(name, capsys):
    assert main([name, "--help"]) == 0
    assert f"Usage: coursepack {name}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("grade ceasar", "Choose from: caesar, inventaris, mendeleev"),
        ("release caesar ../x", "Choose from"),
        ("grade caesar", "coursepack collect caesar"),
        ("export caesar", "coursepack collect caesar"),
        ("collect caesar nergens.zip", "nergens.zip"),
        ("init .", "new or empty folder"),
        ("demo source", "new or empty folder"),
        ("init nbgrader_config.py/x", "Check the path"),
    ],
)
def test_a_mistake_gets_one_line(course, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(course.root)
    assert main(arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


def test_wrong_folder_and_wrong_flag(tmp_path):
    for arguments, message in [([], "coursepack init DIR"), (["--jobs", "0"], "--help")]:
        done = run(tmp_path, "coursepack", "grade", "caesar", *arguments, check=False)
        assert done.returncode and message in done.stderr and "Traceback" not in done.stderr


def test_a_damaged_gradebook_gets_one_line(course):
    (course.root / "gradebook.db").write_bytes(b"geen database" * 100)
    done = run(course.root, "coursepack", "release", check=False)
    assert done.returncode and done.stderr.count("\n") == 1 and "gradebook.db" in done.stderr


def shortcuts_in(environment):
    probe = [sys.executable, "-c", PRINT_SHORTCUTS]
    return subprocess.check_output(probe, env=environment, text=True)


def test_demo_runs_from_the_wheel_alone(tmp_path):
    run(ROOT, "hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    shutil.rmtree(tmp_path / "installed" / "coursepack" / "template" / "source" / "inventaris")
    usual = importing_from(tmp_path / "installed")
    environment = without_shortcuts(usual)
    assert shortcuts_in(usual) == f"shortcuts: {NAMES}\n"
    assert shortcuts_in(environment) == "shortcuts: []\n"
    done = run(tmp_path, "coursepack", "demo", "cursus", env=environment)
    assert "80/80" in done.stdout and "60/60" in done.stdout and "0/80" in done.stdout
    assert "inventaris" not in done.stdout, f"{sys.executable} ran the checkout, not the wheel"
    assert (tmp_path / "cursus" / "feedback" / "student-05" / "caesar" / "caesar.html").is_file()
    assert (tmp_path / "cursus" / "notebooks" / "klasoverzicht.ipynb").is_file()


def test_version(capsys):
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"coursepack {version('letterpuzzels')}\n"


IMPORT_ALL = """
import importlib, os, pkgutil, sys, warnings
import IPython, matplotlib.figure, nbgrader.apps, pytest  # these set filters of their own
before = os.environ["PATH"], list(warnings.filters)
for name in ("coursepack", "puzzlekit"):
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
        if not module.name.endswith("__main__"):
            importlib.import_module(module.name)
sys.exit((os.environ["PATH"], warnings.filters) != before)
"""


def test_importing_changes_neither_path_nor_warning_filters():
    assert subprocess.run([sys.executable, "-c", IMPORT_ALL]).returncode == 0


def test_a_terminal_escape_in_a_file_name_is_printed_as_text(small, monkeypatch, capsys):
    submit(small, "student-01", solved(small, "som"), "som", "\x1b[2Jwerk.ipynb")
    (small.root / "submitted" / "student-01" / "\x1b[2Jlos.ipynb").touch()
    monkeypatch.chdir(small.root)
    assert main(["grade", "som"]) == 0
    said = "".join(capsys.readouterr())
    assert "?[2Jwerk.ipynb" in said and "?[2Jlos.ipynb" in said and "\x1b" not in said


@pytest.mark.parametrize("name", ["blok%201", "blok 1?"])
def test_a_course_folder_may_have_any_name(small, tmp_path, name):
    submit(small, "s1", solved(small, "som"), "som")
    folder = shutil.copytree(small.root, tmp_path / name)
    assert "20/20" in run(folder, "coursepack", "grade", "som").stdout
    run(folder, "nbgrader", "export")
    assert "s1,,,,20.0" in (folder / "grades.csv").read_text()
    assert list(tmp_path.iterdir()) == [folder]
