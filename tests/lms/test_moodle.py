"""Lateness, drafts and groups, from the times in Moodle's worksheet."""

import locale
import os
import shutil
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from coursepack.course import Course
from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.status import assignment_status, student_status
from graded_class import table
from moodle import worksheet
from platforms import Student, as_csv, download, saved, small_course, work, zipped
from support import said, under

RIGHT = work("return 2 * x")
PENALTY = 'timezone = "Europe/Amsterdam"\n[caesar]\nlate_penalty = 10\n'
DUE = PENALTY + "due = 2025-12-18T23:59:00\n"


def december(day, hour=23, minute=59):
    return datetime(2025, 12, day, hour, minute)


def student(number, submitted, **facts):
    return Student(number, facts.pop("attempts", [RIGHT]), submitted=submitted, **facts)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    return small_course(tmp_path_factory.mktemp("moodle") / "course")


@pytest.fixture
def course(released, tmp_path, monkeypatch):
    monkeypatch.setattr(locale, "localeconv", lambda: {"decimal_point": "."})
    monkeypatch.chdir(shutil.copytree(released.root, tmp_path / "course"))
    Path("course.toml").write_text(DUE)
    return Course.open()


def collected(course, students, downloaded=None):
    Path("in.zip").write_bytes(zipped(download("Moodle", students)))
    moment = (downloaded or december(30)).replace(tzinfo=ZoneInfo("Europe/Amsterdam")).timestamp()
    os.utime("in.zip", (moment, moment))
    collect(course, "caesar", Path("in.zip"))
    grade(course, "caesar")


def uploaded(course, students, is_dutch=False):
    """The summary, and the points in each row."""
    into = saved(course.root, as_csv(worksheet(students, is_dutch=is_dutch)))
    summary = export(course, "caesar", into, points=True)
    return summary, [
        row.get("Grade", row.get("Cijfer")) for row in table("export/caesar-upload.csv")
    ]


@pytest.mark.parametrize("is_dutch", [False, True])
def test_each_deadline_is_the_latest_one_and_counts_once(course, is_dutch):
    points_and_students = [
        ("10", student(1, december(17, 14, 0))),
        ("9", student(2, december(19, 2, 4), late=True)),
        ("8", student(3, december(20, 0, 19), late=True)),  # a day and twenty minutes
        ("10", student(4, december(21, 12, 0), extension=december(22))),
        ("10", student(5, december(21, 13, 0), due=december(22))),
        ("8", student(6, december(22, 1, 59), extension=december(20), late=True)),
        ("", student(7, december(17, 16, 0), state="draft")),
        ("", student(8, december(29), state="reopened", late=True)),
        ("", student(9, december(16), state="reopened", attempts=[])),
        ("", student(10, december(31), attempts=[], state="none")),
    ]
    everyone = [replace(one, due=one.due or december(18)) for _, one in points_and_students]
    collected(course, everyone)
    assert "--into WORKSHEET" in assignment_status(course, "caesar").closing
    for settings in (PENALTY, DUE, DUE + "extension.1006 = 2025-12-20T23:59:00"):
        Path("course.toml").write_text(settings)
        summary, cells = uploaded(course, everyone, is_dutch)
        assert cells == [points for points, _ in points_and_students], settings
    draft, reopened = under(summary, "Withheld")
    assert "is a draft" in draft and "reopened" in reopened
    assert "O'Nul 09" in under(summary, "Reopened with nothing new")[0]
    page = course.feedback("student-onul-01-1001", "caesar").read_text("utf-8")
    assert "op tijd ingeleverd, op 17-12-2025 om 14:00" in page
    assert "2025-12-19 02:04:00: this one counts" in said(student_status(course, "caesar", "1002"))

    Path("course.toml").write_text(PENALTY + "due = 2025-12-19T23:59:00")
    assert uploaded(course, everyone, is_dutch)[1][:3] == ["10", "10", "9"]


def test_a_worksheet_without_due_dates_needs_ours_and_must_agree_with_it(course):
    everyone = [student(1, december(19, 9)), student(2, december(20, 9), late=True)]
    collected(course, everyone)
    Path("course.toml").write_text(PENALTY)
    summary, cells = uploaded(course, everyone)
    assert cells == ["10", ""] and "add `due`" in under(summary, "Withheld")[0]
    Path("course.toml").write_text(DUE)
    summary, cells = uploaded(course, everyone)
    assert cells == ["", "8"] and "doesn't mark it late" in under(summary, "Withheld")[0]


def test_the_download_and_the_worksheet_must_be_of_the_same_attempt(course):
    first = student(1, december(17, 9))
    second = student(1, december(20, 9), attempts=[work("return x + x")], late=True)
    collected(course, [first], downloaded=december(18, 9))
    assert "changed their submission after" in said(uploaded(course, [second])[0])
    collected(course, [second])
    assert "only a new Moodle worksheet" in said(uploaded(course, [first])[0])
    summary, cells = uploaded(course, [second])
    assert cells == [""] and "may have been on time" in under(summary, "Withheld")[0]


def test_an_older_download_after_a_newer_one_is_a_doubt(course):
    Path("course.toml").unlink()
    collected(course, [student(1, december(17))])
    collected(course, [student(1, december(16), attempts=[work("return 0")])], december(16))
    assert "may be newer" in under(export(course, "caesar"), "Withheld")[0]


@pytest.mark.parametrize("step", [1, -1])
def test_one_members_extension_counts_for_the_group_and_a_sanction_for_that_member(course, step):
    everyone = [
        student(1, december(21, 13), group="Groep 3", extension=december(22)),
        student(2, december(21, 13), group="Groep 3", late=True),
        student(3, december(20, 2), group="Équipe d'été_2", late=True),
        student(4, december(20, 2), group="Équipe d'été_2", late=True),
    ][::step]
    collected(course, everyone)
    assert uploaded(course, everyone)[1][::step] == ["10", "10", "8", "8"]
    settings = 'extension."student_04@example.org" = 2025-12-19T23:59:00\ndecided.1002.points = 0'
    Path("course.toml").write_text(DUE + settings)
    summary, cells = uploaded(course, everyone)
    assert (cells[::step], summary.status) == (["10", "0", "9", "9"], 0)


def test_a_namesake_is_known_by_the_address_in_the_participants_export(course):
    everyone = [student(number, december(17), first="Student", last="Dubbel") for number in (1, 2)]
    rows = [[one.first, one.last, one.username, ""] for one in everyone]
    Path("students.csv").write_text(
        as_csv([["First name", "Last name", "Email address", "Groups"], *rows])
    )
    Path("course.toml").write_text(DUE + 'decided."student_02@example.org".points = 3')
    collected(course, everyone)
    summary, cells = uploaded(course, everyone)
    assert (cells, summary.status) == (["10", "3"], 0)
