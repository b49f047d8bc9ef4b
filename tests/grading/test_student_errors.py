"""Nothing that happens to one submission stops the others. A full disk does."""

import errno
import pkgutil
import shutil
import sqlite3
import sys
import zipfile
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell
from sqlalchemy.exc import OperationalError

import tiny
from coursepack.cli import main
from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.review import review
from graded_class import listed_points
from support import solved, submit, under


def fail_once(monkeypatch, name, error):
    """Let the first call of a function raise, after it has done its work."""
    place, _, attribute = name.rpartition(".")
    owner = pkgutil.resolve_name(f"coursepack.{place}")
    real = getattr(owner, attribute)
    errors = [error]

    def failing(*arguments, **options):
        value = real(*arguments, **options)
        if errors:
            raise errors.pop()
        return value

    monkeypatch.setattr(owner, attribute, failing)


def test_code_that_python_runs_but_cannot_write_back_is_graded(small):
    notebook = solved(small, "som")
    notebook.cells.append(new_code_cell("som = " + " + ".join(["1"] * 400)))
    notebook.cells.append(new_code_cell("é = 1; tekst = f'{\"a\xa0b\"}'"))
    notebook.cells[0].source += "\nlang = " + " + ".join(["1"] * 400)
    submit(small, "s1", notebook, "som")
    assert [result.points for result in grade(small, "som")] == [20]


@pytest.mark.parametrize(
    "step",
    [
        "grading.job.rebuild",
        "grading.job.marked_work",
        "results.gradebook.AssignmentGradebook.remember",
    ],
)
def test_a_fault_in_grading_is_named_and_loses_no_manual_score(graded_class, monkeypatch, step):
    tiny.mark(graded_class, "s1", score=3)
    fail_once(monkeypatch, step, RuntimeError("odd"))
    first, second = grade(graded_class, "som", jobs=1, force=True, students=["s1", "s2"])
    failed, other = (first, second) if first.held else (second, first)
    assert failed.points is None and "odd" in failed.held and not other.held
    assert [result.points for result in grade(graded_class, "som")] == [13, 16, 16]


def blocked(path):
    shutil.rmtree(path)
    Path(path).touch()


@pytest.mark.parametrize(
    "damage, cause, points",
    [
        (lambda: blocked("autograded/s2"), "autograded/s2", ""),
        (lambda: Path("submitted/s2/som.json").write_text("{"), "som.json is damaged", ""),
        (lambda: blocked("feedback/s2"), "the feedback page was not written", "16"),
    ],
)
def test_a_students_damaged_files_are_named(graded_class, capsys, damage, cause, points):
    damage()
    for command in ("grade", "export"):
        assert main([command, "som"]) == 1
        assert any("s2: " in line and cause in line for line in capsys.readouterr().out.split("\n"))
    assert listed_points() == {"s1": "20", "s2": points, "s3": "16"}
    with zipfile.ZipFile("export/som-feedback.zip") as pages:
        assert pages.namelist() == ["s1/som.html", "s3/som.html"]
    assert main(["status", "som"]) == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
def test_a_folder_whose_name_is_no_utf_8_is_named(graded_class, capsys):
    tiny.hand_in(graded_class, "s\udce9")
    assert [main([command, "som"]) for command in ("grade", "export", "review")] == [1, 1, 0]
    assert "s?: the name of the student's folder is not UTF-8" in capsys.readouterr().out
    assert listed_points() == {"s1": "20", "s2": "16", "s3": "16", "s ": ""}


@pytest.mark.parametrize("step", ["archive.Download._add_file", "command.laid_out"])
def test_a_fault_in_collecting_is_named(small, tmp_path, monkeypatch, step):
    for student in ("s1", "s2"):
        (tmp_path / f"{student}.py").write_text(tiny.HALF)
    fail_once(monkeypatch, f"lms.collect.{step}", RuntimeError("odd"))
    (problem,) = under(collect(small, "som", tmp_path), "Not collected")
    assert problem.startswith("s1") and "odd" in problem and "s2" in small.students("som")


@pytest.mark.parametrize("step", ["Listing", "questions_about"])
def test_a_fault_in_the_review_is_named(graded_class, monkeypatch, step):
    fail_once(monkeypatch, f"review.command.{step}", RuntimeError("odd"))
    summary = review(graded_class, "som")
    (unread,) = under(summary, "can't be read")
    assert unread.startswith("s1") and "odd" in unread and "3 students" in summary.lines[0]


@pytest.mark.parametrize(
    "error",
    [OSError(errno.ENOSPC, "Disk full"), OperationalError("", {}, sqlite3.OperationalError())],
)
def test_a_full_disk_or_a_broken_gradebook_stops_the_run(graded_class, monkeypatch, error):
    tiny.mark(graded_class, "s1", score=3)
    fail_once(monkeypatch, "feedback.publishing.write_together", error)
    with pytest.raises(type(error)):
        export(graded_class, "som")
