"""The `coursepack` command: its help, its errors, and the wheel that carries it."""

import os
import shutil
import sys
import zipfile

import pytest

from coursepack.cli import main
from support import ROOT, run

COMMANDS = ["init", "demo", "release", "collect", "grade", "export", "puzzle"]


@pytest.mark.parametrize("name", COMMANDS)
def test_help(name, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([name, "--help"])
    assert f"usage: coursepack {name}" in capsys.readouterr().out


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
        (line,) = done.stderr.splitlines()
        assert done.returncode and message in line


def test_a_damaged_gradebook_gets_one_line(course):
    (course.root / "gradebook.db").write_bytes(b"geen database" * 100)
    done = run(course.root, "coursepack", "release", check=False)
    assert done.returncode and done.stderr.count("\n") == 1 and "gradebook.db" in done.stderr


def test_demo_runs_from_the_wheel_alone(tmp_path):
    run(ROOT, "hatchling", "build", "--target", "wheel", "--directory", tmp_path)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    shutil.rmtree(tmp_path / "installed" / "coursepack" / "template" / "source" / "inventaris")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    done = run(tmp_path, "coursepack", "demo", "cursus", env=environment)
    assert "80/80" in done.stdout and "60/60" in done.stdout and "0/80" in done.stdout
    assert "inventaris" not in done.stdout, f"{sys.executable} ran the checkout, not the wheel"
    assert (tmp_path / "cursus" / "feedback" / "student-05" / "caesar" / "caesar.html").is_file()
    assert (tmp_path / "cursus" / "notebooks" / "klasoverzicht.ipynb").is_file()
