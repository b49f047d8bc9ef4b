"""`coursepack status` says what `export` would do, and changes nothing."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_notebook

import tiny
from coursepack.cli import main
from coursepack.grading import grade
from coursepack.lms.export import export
from coursepack.release import release
from graded_class import DUE
from programs import run
from support import blank, said, submit, under


def snapshot():
    paths = Path().rglob("*")
    return {path: path.is_file() and (path.read_bytes(), path.stat().st_mtime_ns) for path in paths}


@pytest.fixture
def status(capsys):
    def lines(*arguments):
        capsys.readouterr()
        before = snapshot()
        assert main(["status", *arguments]) == 0
        assert snapshot() == before
        return [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[2:] if line]

    return lines


def test_it_follows_a_week_and_gives_the_next_command(graded_class, status):
    course = graded_class
    assert status() == ["som current none 3 0 0 3", "Next: coursepack export som"]
    export(course, "som")
    assert status() == [
        "som current none 3 0 0 0",
        "Next: nothing; every grade has been exported",
    ]

    Path("course.toml").write_text('timezone = "Europe/Amsterdam"\n' + DUE)
    submit(course, "s4", blank(course, "som"), "som")
    submit(course, "s4", b"2025-10-09 10:00:00 UTC", "som", "timestamp.txt")
    submit(course, "s5", b"{", "som")
    assert status("som") == [
        "som current 2025-10-09 14:00 3 2 0 1",
        "Waiting to be graded (2):",
        "s4: not graded yet",
        "s5: not graded yet",
        "Remarks, which hold back no grade (1):",
        "s3: 2 days late, costs 4 points",
        "Changed since the last export (1):",
        "s3: 16/20 is now 12/20 (lateness)",
        "Next: coursepack grade som",
    ]
    grade(course, "som")
    tiny.mark(course, "s1", score=11)
    row, *lines, step = status("som")
    assert row.endswith(" 3 0 2 2") and "Formgrader" in step
    assert "s4: no answer is filled in: it looks like the untouched handout" in lines
    report = export(course, "som")
    assert lines[1:3] == under(report, "Withheld") and "2 new rows" in said(report)


def test_it_names_a_setting_that_reaches_nobody(graded_class, status):
    Path("course.toml").write_text(DUE + "extension.s33 = 2025-10-12T12:00:00")
    *_, unused, step = status()
    assert "'s33' in som.extension" in unused and step.startswith("Next: fix course.toml")


def test_a_release_is_current_only_if_it_is_what_the_master_gives(graded_class, status):
    export(graded_class, "som")
    old_zip = Path("release/som.zip").read_bytes()
    tiny.edit(graded_class, tiny.replace("dubbel", "def dubbel", "# Let op.\ndef dubbel"))
    assert status() == ["som outdated none 3 0 0 0", "Next: coursepack release som"]
    release(graded_class, "som", checked=False)
    assert status()[0].startswith("som current")
    Path("release/som.zip").write_bytes(old_zip)
    assert status()[0].startswith("som outdated")


def test_a_broken_master_hides_no_other_assignment(graded_class, status):
    Path("source/klad").mkdir()
    Path("source/klad/klad.ipynb").write_text("{")
    broken, *rest = status()
    assert "can't be used" in broken
    assert rest == ["som current none 3 0 0 3", "Next: coursepack export som"]


def test_it_shows_an_assignment_that_is_left_to_nbgrader(graded_class, status):
    Path("source/ps1").mkdir()
    nbformat.write(new_notebook(), "source/ps1/problem1.ipynb")
    assert status() == [
        "som current none 3 0 0 3",
        "ps1 left to nbgrader",
        "Next: coursepack export som",
    ]


def test_it_makes_no_gradebook_lock_or_folder(graded_class):
    for name in ("release", "autograded", "feedback", "exchange", "fetched"):
        shutil.rmtree(name)
    for name in ("gradebook.db", ".coursepack.lock"):
        Path(name).unlink()
    before = snapshot()
    shown = run(graded_class.root, "coursepack", "status").stdout
    assert "som none none 0 3 0 0" in " ".join(shown.split())
    assert snapshot() == before
