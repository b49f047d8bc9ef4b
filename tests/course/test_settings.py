"""A slip in course.toml gets one line that names it."""

import re
from datetime import datetime

import pytest

from coursepack.course import Course, settings
from coursepack.course.errors import CourseError

pytestmark = pytest.mark.quick


@pytest.fixture
def read(tmp_path):
    (tmp_path / "source" / "caesar").mkdir(parents=True)
    (tmp_path / "source" / "caesar" / "caesar.ipynb").touch()
    (tmp_path / "nbgrader_config.py").touch()

    def read_text(text, encoding="utf-8"):
        (tmp_path / "course.toml").write_bytes(text.encode(encoding))
        return settings.read(Course.open(tmp_path), "caesar")

    return read_text


def test_the_template_sets_nothing_until_its_lines_are_switched_on(read):
    assert read(settings.TEMPLATE) == settings.Settings()
    found = read(re.sub(r"^# (?=\[|[\w-]+ = )", "", settings.TEMPLATE, flags=re.M))
    assert found.due == datetime(2026, 10, 9, 21, 59)
    assert found.late_penalty == 10
    assert found.reveal is True
    assert [str(one) for one in found.decided.values()][1:] == [
        "withheld (with the exam board)",
        "2 days late",
    ]
    assert found.extension == {"student-03": datetime(2026, 10, 12, 21, 59)}
    assert found.together == {"student-01": ["student-02"]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_file_reads_however_it_was_saved(read, encoding):
    text = '[caesar.together]\r\n"Studént 01" = ["s2"]\r\n'
    assert read(text, encoding).together == {"Studént 01": ["s2"]}


def test_winter_time_and_a_stated_offset(read):
    zone = 'timezone = "Europe/Amsterdam"\n[caesar]\ndue = '
    assert read(zone + "2026-12-01T12:00:00").due == datetime(2026, 12, 1, 11)
    assert read(zone + "2026-12-01 12:00:00Z").due == datetime(2026, 12, 1, 12)


@pytest.mark.parametrize(
    "text, named",
    [
        ("[ceasar]", "ceasar. Did you mean caesar?"),
        ("[caesar]\nlate_penalti = 1", "caesar.late_penalti. Did you mean late_penalty?"),
        ("due = 2026-10-09T23:59:00", "due must be below a line such as [caesar]"),
        ("[caesar]\npass_mark = 0.6", "pass_mark must be a number from 1 to 99"),
        ("[caesar.decided]\ns1 = 0", "decided.s1 must be such as { points = 0"),
        ("[caesar.decided]\ns1 = { point = 0 }", "Did you mean points?"),
        ("[caesar.decided]\ns1 = { points = -1 }", "s1.points must be a number"),
        ('[caesar.decided]\ns1 = { reason = "copied" }', "must be given points"),
        ("[caesar.decided]\ns.een = { points = 0 }", 'decided.s must be in "quotes"'),
        ("caesar = 1", "caesar must be a table"),
        ('timezone = "Amsterdam"', "'Amsterdam' is unknown"),
        ("[caesar]\ndue = 2026-02-30T23:59:00\n", "at line 2"),
        ("[caesar]\ndue = 9-10-2026", "at line 2"),
        ("[caesar]\ndue = 2026-10-09", "caesar.due must be a date and a time"),
        ('[caesar]\ndue = "morgen"', "caesar.due must be a date and a time"),
        ("[caesar]\nlate_penalty = 110", "late_penalty must be a number"),
        ("[caesar]\nlate_penalty = true", "late_penalty must be a number"),
        ('[caesar]\nreveal = "no"', "reveal must be true or false"),
        ("[caesar.extension]\nreveal = true", "extension.reveal must be moved up"),
        ("[caesar.extension]\ns.een = 2026-10-09T23:59:00", 'extension.s must be in "quotes"'),
        ("[caesar]\ndue = 2026-10-09T23:59:00\nextension.s1 = 2026-09-12T23:59:00", "later than"),
        ('[caesar.together]\ns1 = "s2"', "together.s1 must be a list"),
        ('[caesar.together]\ns1 = ["../s2"]', "together.s1 must be a list of ids"),
        ('[caesar.together]\ns1 = ["s3"]\ns2 = ["s3"]', "s3 in caesar.together must be in one"),
    ],
)
def test_a_slip_is_named(read, text, named):
    with pytest.raises(CourseError, match=re.escape(named)) as refusal:
        read(text)
    assert "course.toml" in str(refusal.value) and "\n" not in str(refusal.value)
