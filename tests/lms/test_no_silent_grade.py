"""A slip in the settings, an upload or a grade file never gives a wrong grade without a word."""

import json
import os
from datetime import datetime
from pathlib import Path

import nbformat
import pytest

import tiny
from coursepack.course import settings
from coursepack.course.errors import CourseError
from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.master.assignment import Assignment
from coursepack.results import results
from coursepack.submission.times import stamped_time
from graded_class import DUE, listed_points, table
from platforms import Student, bare_course, download, zipped
from programs import run
from support import blank, said, solved, submit, told, under

LATER = "2025-10-12T12:00:00"
GRADE_FILE = """Last Name,First Name,Username,som [Total Pts: 20 Score] |9
Een,Student,s1,
Twee,Student,s2,
Drie,Student,s3,
Vier,Student,s4,
"""


def exported(course, toml, grade_file=None):
    Path("course.toml").write_text(toml)
    if grade_file:
        Path("cijfers.csv").write_text(grade_file)
    return export(course, "som", Path("cijfers.csv") if grade_file else None)


@pytest.mark.parametrize(
    "toml, named",
    [
        (DUE + f"extension.s33 = {LATER}", "'s33' in som.extension"),
        (DUE + 'together.s11 = ["s2"]', "'s11' in som.together"),
        (DUE + 'together.s4 = ["s2"]', "'s4' in som.together"),
        (
            DUE + 'together.s1 = ["s22"]',
            "'s22' in som.together matches nobody",
        ),
        (DUE + 'together.s1 = ["s2"]\ntogether.s3 = ["S2"]', "is named more than once"),
    ],
)
def test_a_setting_that_reaches_nobody_fails_the_export(graded_class, toml, named):
    report = exported(graded_class, toml, GRADE_FILE)
    assert report.status == 1 and named in under(report, "no effect")[0]


def test_an_extension_for_a_student_who_has_yet_to_submit_is_no_slip(graded_class):
    toml = DUE + f'extension."Student Vier" = {LATER}'
    assert exported(graded_class, toml, GRADE_FILE).status == 0
    tiny.hand_in(graded_class, "s4", "2025-10-11 12:00:00")
    grade(graded_class, "som")
    assert exported(graded_class, toml).status == 0 and listed_points()["s4"] == "20"


@pytest.mark.parametrize("partner, extended", [("Student Vier", "s4"), ("s4", "Vier, Student")])
def test_a_partners_extension_counts_under_any_word_in_their_row(graded_class, partner, extended):
    toml = DUE + f'together.s3 = ["{partner}"]\nextension."{extended}" = {LATER}'
    assert exported(graded_class, toml).status == 1
    assert exported(graded_class, toml, GRADE_FILE).status == 0
    assert listed_points()["s3"] == listed_points()[partner] == "16"
    assert results(graded_class, "som")[2].points == 16


@pytest.mark.parametrize("name", ["course.toml.txt", "course.txt", "course (1).toml"])
def test_settings_under_another_name_are_pointed_out(graded_class, name):
    Path(name).write_text(DUE)
    report = exported(graded_class, settings.TEMPLATE)
    assert report.status == 1 and under(report, "no effect")[0].startswith(f"{name} is not read")
    assert not any(listed_points().values())


def test_a_penalty_that_looks_like_a_fraction_gets_a_warning(graded_class, caplog):
    assert exported(graded_class, DUE.replace("= 10", "= 0.1")).status == 0
    assert "If you mean 10%, write 10." in caplog.text


@pytest.mark.parametrize("line", ["late_penalty = 7,5", "together.s1 = [“s2”]", "[som]"])
def test_a_line_that_is_no_toml_is_named(small, line):
    (small.root / "course.toml").write_text(f"[som]\n{line}\n", "utf-8")
    with pytest.raises(CourseError, match="at line 2.*straight"):
        settings.read(small, "som")


@pytest.mark.quick
@pytest.mark.parametrize(
    "stamp, zone, in_utc",
    [
        ("2025-10-09 23:30:00.000000 CEST", None, "2025-10-09 21:30"),
        ("2025-10-26 02:30:00.000000 CEST", "Europe/Amsterdam", "2025-10-26 00:30"),
        ("2025-10-26 02:30:00.000000 CET", "Europe/Amsterdam", "2025-10-26 01:30"),
        ("2025-10-09 23:30:00.000000 -03", None, "2025-10-10 02:30"),
        ("2025-10-09 23:30:00 +0200", None, "2025-10-09 21:30"),
        ("2025-12-09 23:30:00.000000 CST", "Asia/Shanghai", "2025-12-09 15:30"),
        ("2025-12-09 23:30:00.000000 CST", None, None),
        ("09-10-2025 15:10", None, None),
        ("19-10-2025 15:10", None, "2025-10-19 15:10"),
    ],
)
def test_a_stamp_is_read_in_its_own_zone(tmp_path, stamp, zone, in_utc):
    course = bare_course(tmp_path)
    (tmp_path / "course.toml").write_text(f'timezone = "{zone or "UTC"}"')
    (tmp_path / "timestamp.txt").write_text(stamp)
    expected = in_utc and datetime.fromisoformat(in_utc)
    assert stamped_time(Assignment.load(course, "caesar"), tmp_path) == expected


def test_the_exchanges_time_zone_makes_nobody_late(graded_class):
    course = tiny.configure(graded_class, 'c.Exchange.timezone = "Asia/Shanghai"')
    Path("course.toml").write_text(DUE)
    submit(course, "s3", b"2025-10-09 19:30:00.000000 CST", "som", "timestamp.txt")
    assert told(grade(course, "som")[2]) == []


def collected(course, attempts, platform="Blackboard"):
    files = [{name: json.dumps(notebook).encode()} for name, notebook in attempts]
    path = course.root / "download.zip"
    path.write_bytes(zipped(download(platform, [Student(1, files)])))
    return collect(course, "som", path)


@pytest.mark.parametrize("platform", ["Blackboard", "Moodle"])
def test_the_untouched_handout_replaces_nothing(small, platform):
    work = ("som.ipynb", solved(small, "som"))
    handout = nbformat.read(small.root / "release/som.ipynb", 4)
    handout.cells.append(nbformat.v4.new_code_cell("print('hallo')"))
    collected(small, [work], platform)
    for _ in range(2):
        report = collected(small, [work, ("som (1).ipynb", handout)], platform)
        assert (
            ": 1 unchanged." in said(report)
            and "untouched handout" in under(report, "Worth knowing")[0]
        )
    (result,) = grade(small, "som")
    assert result.points == 20 and "so an earlier one counts" in told(result)[0]


def test_the_untouched_handout_alone_is_listed(small):
    report = collected(small, [("som.ipynb", blank(small, "som"))])
    assert "untouched handout" in under(report, "Worth knowing")[0]
    assert grade(small, "som")[0].points == 0
    assert export(small, "som").status == 0
    assert "untouched handout" in small.root.joinpath("export/som.csv").read_text()


def test_a_locked_row_stays_under_moodles_dutch_headings(small):
    collected(small, [("som.ipynb", solved(small, "som"))], "Moodle")
    grade(small, "som")
    into = small.root / "cijfers.csv"
    into.write_text(
        "Nummer (ID),Volledige naam,Cijfer,Maximum cijfer,Het cijfer kan gewijzigd worden\n"
        "Deelnemer 1001,Student O'Nul 01,4,10,Nee\n"
    )
    report = export(small, "som", into)
    assert report.status == 1
    assert (
        under(report, "would skip these locked")
        and table(small.root / "export/som-upload.csv")[0]["Cijfer"] == "4"
    )


@pytest.mark.parametrize(
    "heading, cell",
    [("som Scheme Symbol", ""), ("som Scheme Symbol <MaxPoints:10>", "A"), ("som Symbool", "Goed")],
)
def test_a_column_of_words_is_refused(graded_class, heading, cell):
    with pytest.raises(CourseError, match="Download the grades as points"):
        exported(graded_class, "", f"Username,{heading},End-of-Line Indicator\n#s1,{cell},#\n")


@pytest.mark.parametrize(
    "text, advice",
    [
        (
            "First name,Last name,Email address,Assignment: som (Real)\na,b,s1,-",
            "grading worksheet",
        ),
        ("Student,ID,Section,som (9)\na,s1,A,", "Points Possible"),
        ("Username,som [Total Pts: 10 Percentage] |9\ns1,", "display to Score"),
    ],
)
def test_a_file_that_does_not_tell_what_to_write_is_refused(graded_class, text, advice):
    with pytest.raises(CourseError, match=advice):
        exported(graded_class, "", text)


def test_a_cell_that_waits_for_a_grade_is_empty(graded_class):
    cells = "s1,Needs Grading\ns2,Needs Grading(99.00)\ns3,In Progress"
    report = exported(graded_class, "", f"Username,Week 1 [Total Pts: 20 Score] |9\n{cells}")
    assert "for 3 of its 3" in said(report) and not under(report, "already had")


@pytest.mark.parametrize("name", ["som.json", "som.ipynb-1.txt"])
def test_a_later_notebook_counts_under_any_name(small, name):
    half = solved(small, "som", dubbel=tiny.HALF)
    collected(small, [("som.ipynb", half), (name, solved(small, "som"))])
    assert grade(small, "som")[0].points == 20


def test_a_virtual_environment_in_a_students_zip_does_not_count(small):
    files = {f"som/.venv/lib/{number}.py": b"" for number in range(6000)}
    inner = zipped(files | {"som/som.ipynb": json.dumps(solved(small, "som"))})
    (small.root / "in.zip").write_bytes(
        zipped(download("Moodle", [Student(1, [{"a.zip": inner}])]))
    )
    assert collect(small, "som", small.root / "in.zip").status == 0
    assert grade(small, "som")[0].points == 20


def test_the_computers_time_zone_does_not_make_an_attempt_new(small):
    collected(small, [("som.ipynb", solved(small, "som", dubbel=tiny.HALF))], "Brightspace")
    (student,) = small.students("som")
    tiny.hand_in(small, student)
    for zone in ("America/Los_Angeles", "Asia/Tokyo"):
        environment = os.environ | {"TZ": zone}
        done = run(small.root, "coursepack", "collect", "som", "download.zip", env=environment)
        assert "1 unchanged" in done.stdout
    assert grade(small, "som")[0].points == 20
