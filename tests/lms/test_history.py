"""export/history.csv has a row for every grade that left, whatever was done to that file."""

import getpass
import os
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

import tiny
from coursepack.course.errors import CourseError, explained
from coursepack.grading import grade
from coursepack.lms.export import export
from graded_class import DUE, table
from programs import run
from support import said, under

HISTORY = Path("export/history.csv")
FIRST = [("s1", "", "20"), ("s2", "", "16"), ("s3", "", "16")]


@pytest.fixture
def course(graded_class):
    export(graded_class, "som")
    return graded_class


def points(rows):
    return [(row["student"], row["old_points"], row["points"]) for row in rows]


def test_each_new_or_changed_grade_gets_a_row_that_says_why(course, capsys):
    first = table(HISTORY)[1]
    assert (first["assignment"], first["grade"], first["changed"]) == ("som", "8.2", "first export")
    assert first["account"] == os.environ.get("JUPYTERHUB_USER", getpass.getuser())
    assert datetime.now(UTC) - datetime.fromisoformat(first["time"]) < timedelta(hours=1)

    def added():
        before = HISTORY.read_bytes()
        known = len(table(HISTORY))
        assert export(course, "som").show() == 0
        assert HISTORY.read_bytes().startswith(before)
        return [(*points([row])[0], row["changed"]) for row in table(HISTORY)[known:]]

    assert added() == []
    tiny.mark(course, "s2", score=7.5)
    Path("course.toml").write_text(DUE)
    assert added() == [("s2", "16", "17.5", "a manual score"), ("s3", "16", "12", "lateness")]
    assert "last export (1):\n  s3: 16/20 is now 12/20 (lateness)" in capsys.readouterr().out
    assert table("export/som.csv")[1]["remarks"] == "a manual score counts for dubbel-test"

    tiny.hand_in(course, "s1", dubbel=tiny.HALF)
    grade(course, "som")
    assert added() == [("s1", "20", "16", "the submission")]
    tiny.edit(course, tiny.replace("dubbel-test", "(731, 905)", "(73, 95)"))
    grade(course, "som")
    assert added() == [("s1", "16", "20", "the tests"), ("s3", "12", "16", "the tests")]
    assert table(HISTORY)[-1]["tests"] != first["tests"]


def test_a_grade_that_is_withheld_gets_no_row_and_another_scale_does(course):
    tiny.mark(course, "s2", score=99)
    into = Path("cijfers.csv")
    into.write_text("Username,som [Total Pts: 50 Score] |9\ns1,\ns2,\ns3,\n")
    export(course, "som", into)
    rows = [(row["student"], row["uploaded"], row["changed"]) for row in table(HISTORY)[3:]]
    assert rows == [("s1", "50", "the upload"), ("s3", "40", "the upload")]
    assert "0 new rows" in said(export(course, "som"))


def test_nbgraders_export_is_recorded_too(course):
    tiny.mark(course, "s1", score=1)
    assert "s1: 20/20 is now 11/20" in run(course.root, "nbgrader", "export").stdout
    assert points(table(HISTORY)) == [*FIRST, ("s1", "20", "11")]
    refusal = run(course.root, "nbgrader", "export", f"--to={HISTORY}", check=False)
    assert refusal.returncode == 1 and len(table(HISTORY)) == 4


LOSSES = {
    "given a note": lambda old: HISTORY.write_bytes(old + "geëist".encode("cp1252")),
    "saved over by a spreadsheet that had it open": lambda old: HISTORY.write_bytes(old),
    "cut short": lambda old: HISTORY.write_bytes(old[: old.index(b"\n") + 1]),
    "deleted with its folder": lambda old: shutil.rmtree("export"),
    "saved as a workbook": lambda old: HISTORY.write_bytes(b"PK\x03\x04"),
    "without a column": lambda old: HISTORY.write_bytes(old.replace(b",id", b"")),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_lost_rows_come_back_and_an_edited_file_is_kept(course, loss):
    old = HISTORY.read_bytes()
    tiny.mark(course, "s2", score=1)
    export(course, "som")
    whole = HISTORY.read_bytes()
    LOSSES[loss](old)
    left = HISTORY.read_bytes() if HISTORY.exists() else b""
    assert "0 new rows" in said(export(course, "som"))
    assert HISTORY.read_bytes() == whole
    assert any(path.read_bytes().startswith(left) for path in Path("export").glob("history*"))


def test_it_outlives_the_gradebook(course):
    Path("gradebook.db").unlink()
    grade(course, "som")
    assert "0 new rows" in said(export(course, "som"))


def test_no_grade_leaves_while_the_history_is_locked(course, monkeypatch):
    def replace_as_on_windows(source, target, replace=os.replace):
        if Path(target).name == HISTORY.name:
            raise PermissionError(13, "Access is denied", str(source), None, str(target))
        replace(source, target)

    tiny.mark(course, "s2", score=1)
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace_as_on_windows)
        with pytest.raises(CourseError, match="history.csv.*Close the file"), explained():
            export(course, "som")
    assert os.listdir("export") == ["history.csv"]
    tiny.mark(course, "s2", score=2)
    export(course, "som")
    assert points(table(HISTORY)) == [*FIRST, ("s2", "16", "12")]


def test_an_export_that_dies_at_any_write_loses_no_row_and_doubles_none(course, monkeypatch):
    for survived in range(20):
        tiny.mark(course, "s1", score=9.5 - survived / 2)
        expected = [*points(table(HISTORY)), ("s1", *(f"{n - survived / 2:g}" for n in (20, 19.5)))]
        budget = iter(range(survived))

        def mortal(source, target, replace=os.replace, budget=budget):
            if next(budget, None) is None:
                raise KeyboardInterrupt
            replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", mortal)
            try:
                export(course, "som")
                break
            except KeyboardInterrupt:
                assert not Path("export/som.csv").exists() or points(table(HISTORY)) == expected
        assert len(under(export(course, "som"), "Lower")) == 1
        assert points(table(HISTORY)) == expected
    assert 5 <= survived < 19


def test_a_students_text_is_neither_a_formula_nor_a_control_character(course):
    tiny.hand_in(course, '=1+1,"\x1b[2J')
    tiny.submit(course, "s4", b"", "som", "\x1b[31m\n.pdf")
    grade(course, "som")
    export(course, "som")
    assert table(HISTORY)[-1]["student"] == "'=1+1,\" [2J"
    for row in table(HISTORY) + table("export/som.csv"):
        assert "".join(row.values()).isprintable()


def test_output_never_lands_on_the_history_or_on_another_file_of_the_export(course):
    into = Path("cijfers.csv")
    into.write_text("Username,Grade\ns1,\ns2,\ns3,\n")
    Path("link.csv").symlink_to(HISTORY)
    before = {path: path.read_bytes() for path in Path("export").iterdir()}
    for grade_file, output in [
        (into, "export/som.csv"),
        (into, "export/som-feedback.zip"),
        (into, "link.csv"),
        (None, "export/../export/History.csv"),
        (None, "export/som-feedback.zip"),
        (None, "submitted/.history.jsonl"),
    ]:
        with pytest.raises(CourseError, match="would overwrite"):
            export(course, "som", grade_file, Path(output))
    assert {path: path.read_bytes() for path in Path("export").iterdir()} == before
    assert export(course, "som", output=Path("export/som.csv")).status == 0
