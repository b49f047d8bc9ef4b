from dataclasses import dataclass

import pytest

from coursepack.course.errors import CourseError
from coursepack.course.messages import Summary
from coursepack.lms.collect import collect
from coursepack.lms.export.column import grade_column
from coursepack.lms.export.gradefile import GradeFile
from coursepack.lms.export.matching import Matching
from coursepack.lms.export.upload import fill
from coursepack.lms.platforms import BLACKBOARD, BRIGHTSPACE, CANVAS, PLAIN, Platform
from coursepack.master.assignment import Assignment
from coursepack.results import Result
from coursepack.results.scale import column_scale
from coursepack.students.class_list import ClassList
from coursepack.students.collected import Collected, Record
from platforms import PLATFORMS, Student, bare_course, download, grade_file, saved, zipped
from support import under

pytestmark = pytest.mark.quick
CANVAS_TOP = "Student,ID,Section,caesar (9)\nPoints Possible,,,10\n"
GROUPS = """Identifier,Full name,Group,Grade
Participant 1,Student One,Group 1.2,
Participant 2,Student Two,Group 2.1,
Participant 3,Student Three,Group 1.2,
Participant 4,Student Four,A/B_c,
Participant 5,Student Five,Default group,
"""


@pytest.fixture
def course(tmp_path):
    return bare_course(tmp_path / "course")


@pytest.fixture
def filled(course, tmp_path):
    """From the names in a download and a grade file to its column, if all earn full marks."""

    def run(names, text):
        (tmp_path / "in.zip").write_bytes(zipped(dict.fromkeys(names, b"{}")))
        assert not collect(course, "caesar", tmp_path / "in.zip").status
        records = Collected(Assignment.load(course, "caesar")).records
        results = {student: Result(student, 80, 80) for student in records}
        file = GradeFile(saved(tmp_path, text))
        column = grade_column(file, "caesar", [])
        scale = column_scale(column.maximum, total=80, highest_grade=10, points=False)
        report = Summary()
        fill(column, results, records, ClassList(None), scale, report)
        return [column.read(row) for row in file.rows], report

    return run


def match(file, records):
    matching = Matching(file, records, shares={}, class_list=ClassList(None))
    return {student: row for row, student in matching.owners.items()}, matching.unmatched


def moodle(*folders):
    return [f"{folder}_assignsubmission_file/caesar.ipynb" for folder in folders]


@pytest.mark.parametrize("platform", PLATFORMS)
def test_collected_students_find_their_own_row(course, tmp_path, platform):
    work = [{"werk.ipynb": b"{}"}]
    students = [Student(n, work, last="Dubbel" if n > 2 else "") for n in range(1, 5)]
    (tmp_path / "in.zip").write_bytes(zipped(download(platform, students)))
    collect(course, "mendeleev", tmp_path / "in.zip")
    records = Collected(Assignment.load(course, "mendeleev")).records
    file = GradeFile(saved(tmp_path, grade_file(platform, students[::-1])))
    rows, unmatched = match(file, records)
    places = [
        file.rows.index(rows[student]) for student in sorted(rows, key=lambda s: records[s].id)
    ]
    if platform == "Brightspace":
        assert (places, list(unmatched.values())) == (
            [3, 2],
            ["2 rows of the grade file match"] * 2,
        )
    else:
        assert (places, unmatched) == ([3, 2, 1, 0], {})


@dataclass
class MatchCase:
    platform: Platform
    names: dict[str, str]  # by id
    rows: list[int | None]  # for each of those; None if unmatched


@pytest.mark.parametrize(
    "case",
    [
        MatchCase(BRIGHTSPACE, {"1-9": "student dubbel", "2-9": "student dubbel"}, rows=[0, 1]),
        MatchCase(BRIGHTSPACE, {"1-9": "student 08", "8-9": "Student 03"}, rows=[None, 2]),
        MatchCase(BRIGHTSPACE, {"1-9": "student 03", "2-9": "student dubbel"}, rows=[None, 1]),
        MatchCase(BRIGHTSPACE, {"1-9": "student 09", "2-9": "student dubbel"}, rows=[None, 1]),
        MatchCase(BLACKBOARD, {"s1": "Student Anders", "s2": "Student van Dubbel"}, rows=[None, 1]),
        MatchCase(PLAIN, {"S2": "", "003": ""}, rows=[1, 2]),
        MatchCase(PLAIN, {"s3": "", "student-03": "student-03"}, rows=[None, None]),
        MatchCase(CANVAS, {"9": "dubbelstudent"}, rows=[None]),
    ],
)
def test_matching_never_guesses(tmp_path, case):
    text = "OrgDefinedId,Username,Name\n#1,#s1,student dubbel\n#2,#s2,student dubbel\n"
    file = GradeFile(saved(tmp_path, text + "3.0,#s3,Studént 03\n"))
    records = {id: Record(case.platform.name, id, name) for id, name in case.names.items()}
    rows, unmatched = match(file, records)
    assert [None if id in unmatched else file.rows.index(rows[id]) for id in records] == case.rows


@dataclass
class GroupCase:
    folders: list[str]
    graded: tuple[int, ...] = ()  # the participants in GROUPS who get the grade
    unmatched: str = ""  # the reason


@pytest.mark.parametrize(
    "case",
    [
        GroupCase(["Group 1.2_2"], graded=(1, 3)),
        GroupCase(["AB c_1", "Default group"], graded=(4, 5)),
        GroupCase(["Group 2.1-Student Two_2"], graded=(2,)),
        GroupCase(["Group 9_2"], unmatched="belongs to Student Two"),
        GroupCase(["Student_2"], unmatched="belongs to Student Two"),
        GroupCase(["Student Two_7"], unmatched="ids differ per assignment"),
    ],
)
def test_a_moodle_groups_grade_goes_to_its_members(filled, case):
    cells, report = filled(moodle(*case.folders), GROUPS)
    assert cells == ["10" if participant in case.graded else "" for participant in range(1, 6)]
    assert bool(under(report, "Not matched")) == bool(case.unmatched)
    assert case.unmatched in "".join(under(report, "Not matched"))


def test_students_without_a_group_are_not_one(filled):
    cells, report = filled(moodle("Default group"), GROUPS + "Participant 6,Six,Default group,\n")
    assert not any(cells) and "`together`" in under(report, "Not matched")[0]


@pytest.mark.parametrize(
    ("in_download", "in_file", "grade"),
    [
        ("Student One", "Student Two", ""),
        ("Group A", "Student Two", ""),
        ("Łukasz Student", "?ukasz Student", "10"),
        ("Participant", "Student Two", "10"),
        ("Student Two", "", "10"),
    ],
)
def test_an_id_counts_only_if_the_name_agrees(filled, in_download, in_file, grade):
    text = f"Identifier,Full name,Grade\nParticipant 2,{in_file},\n"
    assert filled(moodle(f"{in_download}_2"), text)[0] == [grade]


@pytest.mark.parametrize("can_be_changed, written", [("No", ""), ("Yes", "10")])
def test_what_moodle_would_skip_is_not_called_written(filled, can_be_changed, written):
    text = f"Identifier,Grade,Grade can be changed\nParticipant 1,,{can_be_changed}\n"
    cells, report = filled(moodle("One_1"), text)
    assert cells == [written] and f"for {int(bool(written))} of its 1" in report.lines[0]
    assert bool(under(report, "would skip")) != bool(written)


def test_a_moodle_scale_is_refused(filled):
    with pytest.raises(CourseError, match="grade type to points"):
        filled(moodle("One_1"), 'Identifier,Grade,Scale\nParticipant 1,,"Slecht\nGoed"\n')


def test_canvas_groups_and_excused_students(filled):
    names = ["groupa_101_7001_caesar.ipynb", "three_103_7002_caesar.ipynb", "two_104_7_a.ipynb"]
    cells, report = filled(
        names, CANVAS_TOP + "One,101,A,\nTwo,102,A,\nThree,103,A,EX\nFour,104,A,\n"
    )
    assert cells == ["10", "", "EX", ""]
    assert under(report, "Excused") == [
        "three-103 (Three), 10: EX stays"
    ] and "104 (Four)" in under(report, "No submission found")
    assert (
        "submitted by One" in under(report, "a group's work")[0]
        and "belongs to Four" in under(report, "Not matched")[0]
    )


def test_those_without_a_hand_in_are_named(filled):
    _, report = filled(["groupa_101_7001_caesar.ipynb"], CANVAS_TOP + "One,101,A,\nTwo,102,A,\n")
    assert (under(report, "No submission found"), under(report, "Not matched")) == (
        ["102 (Two)"],
        [],
    )


def test_anonymous_canvas_work_is_matched_once_it_has_names(filled):
    text = CANVAS_TOP + "One,101,A,\nTwo,12345,A,\n"
    cells, report = filled(["LATE_anon_aB3dE_7001_caesar.ipynb", "anon_12345_7002_a.ipynb"], text)
    assert (
        cells == ["", ""]
        and ["hides who" in line for line in under(report, "Not matched")] == [True] * 2
    )
    cells, report = filled(["one_LATE_101_7001_caesar.ipynb", "two_12345_7002_a.ipynb"], text)
    assert (cells, under(report, "Not matched")) == (["10", "10"], [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Username,{}\n#s0002,\n#s0001,", ["", "10"]),
        ("OrgDefinedId,Last Name,First Name,{}\n#7,One,Student,", ["10"]),
        ("Username,Name,{}\n#s0002,Student One,\n#s0001,Student One,", ["", "10"]),
        ("Username,Name,{}\n#s0002,Student One,\n#s0001,Student Two,", ["", ""]),
    ],
)
def test_a_brightspace_name_may_hold_the_username(filled, text, expected):
    name = "501-9001 - s0001 - Student One- 10 October 2025 310 PM - caesar.ipynb"
    assert filled([name], text.format("caesar Points Grade <Numeric MaxPoints:10>"))[0] == expected
