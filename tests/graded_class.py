"""A small graded class, made once, of which each test gets its own copy as the current folder."""

import csv
import io
import locale
import shutil
from pathlib import Path

import pytest

import tiny
from coursepack.course import Course
from coursepack.grading import grade

DUE = "[som]\ndue = 2025-10-09T12:00:00Z\nlate_penalty = 10\n"


@pytest.fixture(scope="session")
def graded_once(copy_small):
    """s1 has 20 points and s2 16. So has s3, who is two days late once `DUE` is set."""
    course = copy_small()
    tiny.hand_in(course, "s1", "2025-10-09 10:00:00")
    tiny.hand_in(course, "s2", "2025-10-09 10:00:00", dubbel=tiny.HALF)
    tiny.hand_in(course, "s3", "2025-10-11 12:00:00", dubbel=tiny.HALF)
    grade(course, "som")
    return course


@pytest.fixture
def graded_class(graded_once, tmp_path, monkeypatch):
    monkeypatch.setattr(locale, "localeconv", lambda: {"decimal_point": "."})
    monkeypatch.chdir(shutil.copytree(graded_once.root, tmp_path / "course"))
    return Course.open()


def table(path, encoding="utf-8-sig", **dialect):
    return list(csv.DictReader(io.StringIO(Path(path).read_text(encoding)), **dialect))


def listed_points():
    return {row["student"]: row["points"] for row in table("export/som.csv")}
