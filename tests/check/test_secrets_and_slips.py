"""No secret reaches a handout, and `check` names the slips in the panel and in a stand-in."""

import re

import pytest
from nbformat.v4 import new_code_cell, new_raw_cell

import tiny
from coursepack.check import check_master
from coursepack.check.panel import panel_slips
from coursepack.cli import main
from coursepack.course.errors import CourseError
from coursepack.grading import grade
from coursepack.master.assignment import Assignment
from coursepack.master.leaks import leaks
from coursepack.release import release
from support import cell

BEGIN = "### BEGIN HIDDEN TESTS\n"
TWICE = "def _twice(x):\n    return x + x\n"


def markers(new):
    def change(master):
        test = cell(master, "dubbel-test")
        test.source = re.sub(r"### (BEGIN|END) HIDDEN TESTS", new, test.source)

    return change


def around_marker(above="", below=""):
    return tiny.replace("dubbel-test", BEGIN, f"{above}\n{BEGIN}{below}\n")


def add(*cells):
    return lambda master: master.cells.extend(cells)


def plain(source, points=1):
    return tiny.labelled("los", source, "grade locked", points)


GROUP = "dubbel-test: students would get a hidden group"
LEAKS = {
    "no S": (markers(r"### \1 HIDDEN TEST"), GROUP),
    "lower case": (markers(lambda marker: marker[0].lower()), GROUP),
    "no markers": (markers(""), GROUP),
    "group in a comment": (around_marker('# @test.hidden("oud", 1, "Oud.")'), GROUP),
    "group in a raw cell": (add(new_raw_cell('@t.hidden("oud", 1, "")')), "cell 6: students"),
    "stand-in": (around_marker("test.stand_in(lambda x: 2 * x)"), "would get a stand-in"),
    "its function": (around_marker(TWICE, "test.stand_in(_twice)"), "would get `_twice`"),
    "its helper": (around_marker(TWICE, "test.stand_in(lambda x: _twice(x))"), "get `_twice`"),
    "plain asserts": (
        add(plain("### begin hidden tests\nassert dubbel(4) == 8\n### end hidden tests")),
        "cell los: students would get `### begin hidden tests`",
    ),
    "in Dutch": (
        add(plain("### BEGIN VERBORGEN TESTS\nassert dubbel(4) == 8\n### END VERBORGEN TESTS")),
        "cell los: students would get `### BEGIN VERBORGEN TESTS`",
    ),
    "in other words": (
        add(plain("### BEGIN SECRET\nassert dubbel(4) == 8\n### END SECRET")),
        "cell los: students would get `### BEGIN SECRET`",
    ),
    "solution in lower case": (
        add(tiny.labelled("drie", tiny.ANSWER.format(name="drie", value=3).lower(), "solution")),
        "cell drie: students would not get the lines above `### begin solution`",
    ),
    "second solution": (
        tiny.replace("dubbel", "def", "### Begin Solution\nTWEE = 2\n### End Solution\ndef"),
        "cell dubbel: students would get `### Begin Solution`",
    ),
}


def released(course):
    return {path: path.read_bytes() for path in course.root.glob("release/**/*.*")}


@pytest.mark.parametrize("change, told", LEAKS.values(), ids=LEAKS)
def test_a_secret_is_not_released_even_unchecked(small, change, told):
    before = released(small)
    tiny.edit(small, change)
    with pytest.raises(CourseError, match=re.escape(told)) as refusal:
        release(small, "som", checked=False)
    assert "HIDDEN TESTS" in str(refusal.value) and "--unchecked" not in str(refusal.value)
    assert released(small) == before


def test_a_secret_fails_the_check_but_does_not_stop_grading(small):
    tiny.hand_in(small, "student-01", dubbel=tiny.HALF)
    tiny.edit(small, markers(""))
    assert GROUP in check_master(Assignment.load(small, "som")).problems[0]
    assert grade(small, "som")[0].points == 16


def test_the_reference_class_of_inventaris_stays_hidden_without_its_markers(course):
    def change(master):
        shared = cell(master, "Inventaris-test-init")
        shared.source = re.sub(r"### (BEGIN|END) HIDDEN TESTS", "", shared.source)

    tiny.edit(course, change, "inventaris")
    with pytest.raises(CourseError, match=r"Inventaris-test-init: .* stand-in"):
        release(course, "inventaris", checked=False)


def test_what_only_looks_like_a_secret_is_none(small):
    tiny.edit(small, add(new_code_cell("# Start hier\nbord.hidden(1, 2)\nlaag @ net.hidden(x)")))
    tiny.edit(small, tiny.replace("setup", "from", f"{TWICE}from"))
    tiny.edit(small, around_marker(below="test.stand_in(lambda x: _twice(x))"))
    assignment = Assignment.load(small, "som")
    assert list(leaks(assignment.master, assignment.handout)) == []


def test_release_lists_the_other_files(small, monkeypatch, capsys):
    (small.source("som") / "som.py").write_text(TWICE)
    monkeypatch.chdir(small.root)
    assert main(["release", "--unchecked"]) == 0
    assert "students get: som.py, puzzlekit/\n" in capsys.readouterr().out


@pytest.mark.parametrize(
    "stand_in, cause",
    [("len", "TypeError"), ("lambda x: x % 100 * 2", "62, not 1462")],
)
def test_a_wrong_stand_in_fails_the_check(small, stand_in, cause):
    tiny.edit(small, around_marker(below=f"test.stand_in({stand_in})"))
    (problem,) = check_master(Assignment.load(small, "som")).problems
    assert "cell dubbel-test: the stand-in fails" in problem and cause in problem


def test_the_answer_itself_is_no_stand_in(small):
    tiny.edit(small, around_marker(below="test.stand_in(dubbel)"))
    (problem,) = check_master(Assignment.load(small, "som")).problems
    assert "uses `dubbel` from an answer cell" in problem and "Write a stand-in" in problem


def renamed(old, new):
    return lambda master: cell(master, old).metadata.nbgrader.update(grade_id=new)


RULES = 'Rules("dubbel", points=1).docstring().score()'
PANEL = {
    "no points": (
        tiny.reweigh("dubbel-test", 0),
        "0 points in the Create Assignment panel",
    ),
    "plain without points": (add(plain("assert dubbel(1) == 2", 0)), "los: it has 0 points"),
    "essay without points": (add(tiny.essay(0)), "uitleg: it has 0 points"),
    "no type": (add(new_code_cell(RULES)), "cell 6: its check earns nothing"),
    "read-only": (add(tiny.labelled("r", RULES, "locked")), "cell r: its check earns nothing"),
    "the panel's ID": (renamed("dubbel", "cell-57c4"), "cell cell-57c4: give it the ID dubbel,"),
    "another ID": (renamed("dubbel", "vraag1"), "cell vraag1: give it the ID dubbel,"),
}


@pytest.mark.parametrize("change, told", PANEL.values(), ids=PANEL)
def test_a_slip_in_the_panel_gets_one_warning(small, caplog, change, told):
    tiny.edit(small, change)
    release(small, "som", checked=False)
    (warning,) = caplog.messages
    assert told in warning


@pytest.mark.parametrize("kind, points", [("grade locked", 0), ("locked", None)])
def test_an_exercise_that_is_meant_to_earn_nothing_gets_no_warning(small, kind, points):
    answer = tiny.labelled("verder", tiny.ANSWER.format(name="drie", value="3 * x"), "solution")
    check = 'test = Test("drie", points=0)\ntest.call(1).returns(3)\ntest.score()'
    tiny.edit(small, add(answer, tiny.labelled("drie-test", check, kind, points)))
    assert list(panel_slips(Assignment.load(small, "som"))) == []
