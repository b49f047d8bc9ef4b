"""docs/teaching.md and the README say what the masters say."""

import re

import pytest

from coursepack.code.kit_use import kit_calls
from coursepack.course import Course
from coursepack.master.assignment import Assignment
from coursepack.master.cells import is_test
from support import POINTS, ROOT

GUIDE = (ROOT / "docs/teaching.md").read_text("utf-8")
pytestmark = [pytest.mark.quick, pytest.mark.parametrize("assignment", POINTS)]


def master_of(assignment):
    return Assignment.load(Course.open(ROOT), assignment).master


def points_by_title(assignment):
    points = {}
    for cell in filter(is_test, master_of(assignment).cells):
        (check,) = kit_calls(cell.source)
        points[check.title] = points.get(check.title, 0) + cell.metadata.nbgrader.points
    return {title: worth for title, worth in points.items() if worth}


def test_the_table_of_goals_has_each_exercise_once_with_its_points(assignment):
    points = points_by_title(assignment)
    named = []
    for exercises, worth in re.findall(rf"^\| {assignment} \|.*\|(.*)\| (\d+) \|$", GUIDE, re.M):
        titles = re.findall("`(.*?)`", exercises)
        assert sum(points[title] for title in titles) == int(worth)
        named += titles
    assert sorted(named) == sorted(points)


def test_each_exercise_has_its_mistakes_and_a_question(assignment):
    section = GUIDE.partition(f"### {assignment}\n")[2].partition("\n#")[0]
    entries = re.findall(r"^- \*\*`(.*?)`\.\*\*[^*]+\*[^*]+\?\*$", section, re.M)
    assert entries == list(points_by_title(assignment))


def test_the_hours_are_those_of_the_notebook(assignment):
    readme = (ROOT / "README.md").read_text("utf-8")
    [(least, most)] = re.findall(rf"^\| \*\*{assignment}\*\*.*\| (\d) to (\d) \|", readme, re.M)
    assert f"ongeveer {least} tot {most} uur" in master_of(assignment).cells[0].source
