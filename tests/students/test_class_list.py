"""students.csv tells who is who: in course.toml, in `status`, for a mailed file and on a page."""

import json
import subprocess
from pathlib import Path

import pytest

import tiny
from coursepack.accept import accept
from coursepack.course.errors import CourseError
from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.results import results
from coursepack.status import course_status
from coursepack.status.complaint import student_status
from coursepack.students.csv_table import Table
from graded_class import table
from platforms import PLATFORMS, Student, download, grade_file, saved, zipped
from programs import run
from support import said, solved, under

LIST = """Studentnummer;Voornaam;Tussenvoegsel;Achternaam;E-mailadres
500001;Studént;;O'Nul 01;student_01@example.org
500002;Studént;;O'Nul 02;student_02@example.org
500003;Student;van;Dubbel;student_03@example.org
500004;Student;van;Dubbel;student_04@example.org
"""
# Every attempt in a download comes after this.
LATE = "[som]\ndue = 2025-10-08T23:00:00\nlate_penalty = 10\n"


@pytest.fixture
def course(small, monkeypatch):
    monkeypatch.chdir(small.root)
    Path("students.csv").write_text(LIST, "cp1252")
    return small


def work(course, **answers):
    return json.dumps(solved(course, "som", **answers)).encode()


def collected(course, platform, numbers=(1, 2), **names):
    students = [Student(n, [{"som.ipynb": work(course)}], late=True, **names) for n in numbers]
    Path("in.zip").write_bytes(zipped(download(platform, students)))
    return collect(course, "som", Path("in.zip"))


def mailed(course, word):
    Path(f"{word}.ipynb").write_bytes(work(course, dubbel=tiny.HALF))
    return collect(course, "som", Path(f"{word}.ipynb"))


def formgrader_names(course):
    with course.gradebook() as book:
        return [(student.first_name, student.last_name) for student in book.students]


@pytest.mark.quick
@pytest.mark.parametrize(
    "text",
    [
        "Name,Student number\nStudent de Nul,s1",
        'Student,SIS User ID\n"de Nul, Student",s1',
        "Naam;Voornaam;Studentnr.\nde Nul;Student;s1",
        "Klas 1A\n\nRoepnaam\tVoorvoegsel\tAchternaam\tMail\n Student \tde\tNul\ts1\n\t\t\t",
        "Surname,Given name,Email address\nde Nul,Student,s1",
    ],
)
def test_any_table_with_a_name_and_an_id_will_do(tmp_path, text):
    found = Table(saved(tmp_path, text))
    (person,) = map(found.person, found.rows)
    assert (person.ids, person.first_name, person.last_name) == (["s1"], "Student", "de Nul")


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("word", ["500001", "STUDENT_01@example.org", "O'Nul 01, Student"])
def test_any_id_or_name_works_before_any_export(course, platform, word):
    Path("course.toml").write_text(f'{LATE}decided."{word}" = {{ points = 3 }}')
    assert under(course_status(course), "no effect") == []
    assert "3 of 20 points" in said(student_status(course, "som", word))
    collected(course, platform)
    assert [result.points for result in grade(course, "som")][0] == 3
    assert len(results(course, "som")) == 2


@pytest.mark.parametrize("platform", ["Brightspace", "Blackboard"])
def test_an_extension_by_student_number_applies_at_once(course, platform):
    Path("course.toml").write_text(LATE + "extension.500001 = 2025-10-20T12:00:00")
    collected(course, platform)
    first, second = grade(course, "som")
    assert (first.points, first.held) == (20, "") and second.points == 18
    assert under(course_status(course), "no effect") == []


@pytest.mark.parametrize(
    "word, named", [("Student van Dubbel", "several students"), ("500009", "matches no")]
)
def test_a_word_that_fits_two_students_or_nobody_is_reported(course, word, named):
    collected(course, "Blackboard", [3], first="Student", last="van Dubbel")
    Path("course.toml").write_text(f'[som.decided]\n"{word}" = {{ points = 0 }}')
    assert [result.points for result in grade(course, "som")] == [20]
    summary = export(course, "som")
    assert named in under(summary, "no effect")[0] and "may mean" in under(summary, "Withheld")[0]
    assert named in under(mailed(course, word), "Not collected")[0]
    assert len(course.students("som")) == 1
    with pytest.raises(CourseError, match=named):
        student_status(course, "som", word)


def test_a_setting_is_not_passed_over_while_a_submission_may_be_that_students(course):
    collected(course, "Moodle", [3], first="Student", last="van Dubbel")
    Path("course.toml").write_text("[som.decided]\n500003 = { points = 0 }")
    assert [result.points for result in grade(course, "som")] == [20]
    summary = export(course, "som")
    assert summary.status == 1 and "student-van-dubbel-1003" in under(summary, "no effect")[0]


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("has_list", [True, False])
def test_real_names_appear_everywhere(course, platform, has_list):
    name = "Studént O'Nul 01"
    if not has_list:
        Path("students.csv").unlink()
        name = {"Canvas": "onul01studént", "Moodle": "Studént ONul 01"}.get(platform, name)
    collected(course, platform, [1])
    assert [" ".join(parts).strip() for parts in formgrader_names(course)] == [name]
    (result,) = grade(course, "som")
    assert f"Voor {name}" in tiny.page(course, result.student).replace("&#39;", "'")
    export(course, "som")
    assert table("export/som.csv")[0]["name"] == name
    assert name in student_status(course, "som", result.student).lines[0]


def test_a_list_of_problems_has_real_names_too(course):
    empty = Student(2, [{"leeg.zip": zipped({})}])
    Path("in.zip").write_bytes(zipped(download("Brightspace", [empty])))
    assert "(Studént O'Nul 02): " in said(collect(course, "som", Path("in.zip")))
    collected(course, "Blackboard", [1])
    withheld = run(course.root, "nbgrader", "export", check=False).stdout
    assert "som, student_01@example.org (Studént O'Nul 01): " in withheld


def test_a_corrected_list_is_followed_but_a_name_that_the_teacher_entered_stays(course):
    collected(course, "Blackboard")
    with course.gradebook() as book:
        book.update_or_create_student("student_02@example.org", first_name="Roepnaam")
    Path("students.csv").write_text(LIST.replace("Studént;;", "Studént;de;"), "utf-8")
    grade(course, "som")
    assert set(formgrader_names(course)) == {("Studént", "de O'Nul 01"), ("Roepnaam", "O'Nul 02")}


@pytest.mark.parametrize("platform", PLATFORMS)
@pytest.mark.parametrize("word", ["Student O'Nul 01", "500001"])
def test_a_mailed_file_is_that_students_new_attempt(course, platform, word):
    if not word.isdecimal():
        Path("students.csv").unlink()
    collected(course, platform)
    assert "1 replaced" in said(mailed(course, word))
    assert [result.points for result in grade(course, "som")] == [16, 20]
    into = saved(course.root, grade_file(platform, [Student(1, []), Student(2, [])], "som"))
    assert "for 2 of its 2 students" in said(export(course, "som", into))


@pytest.mark.parametrize("platform", PLATFORMS)
def test_a_file_that_is_mailed_first_finds_its_row_and_is_joined_later(course, platform):
    assert "1 new" in said(mailed(course, "student_01@example.org"))
    grade(course, "som")
    into = saved(course.root, grade_file(platform, [Student(1, []), Student(2, [])], "som"))
    assert "for 1 of its 2 students" in said(export(course, "som", into))
    assert "may be newer" in said(collected(course, platform))
    assert len(grade(course, "som")) == 2
    accept(course, "som", ["student_01@example.org"])
    assert "for 2 of its 2 students" in said(export(course, "som", into))


def test_a_list_under_another_name_is_pointed_out(course):
    Path("students.xlsx").touch()
    assert under(course_status(course), "no effect") == []
    Path("students.csv").unlink()
    assert "Save it as students.csv" in under(course_status(course), "no effect")[0]


def test_git_ignores_the_files_that_name_students(copy_course):
    course = copy_course()
    (course.root / "students.csv").write_text(LIST, "utf-8")
    subprocess.run(["git", "init", "--quiet"], cwd=course.root, check=True)
    added = subprocess.check_output(["git", "add", "--dry-run", "."], cwd=course.root, text=True)
    assert "nbgrader_config.py" in added
    assert "course.toml" not in added and "students.csv" not in added


def test_a_canvas_groups_id_still_names_it_once_the_grade_file_is_known(course):
    Path("students.csv").unlink()
    collected(course, "Canvas", [1], first="Groep", last="A")
    Path("course.toml").write_text('[som.together]\n1001 = ["1002"]')
    grade(course, "som")
    into = saved(course.root, grade_file("Canvas", [Student(1, []), Student(2, [])], "som"))
    summary = export(course, "som", into)
    assert summary.status == 0 and "for 2 of its 2 students" in said(summary)


def test_decided_points_reach_the_row_of_a_student_without_a_submission(course):
    collected(course, "Blackboard", [1])
    grade(course, "som")
    Path("course.toml").write_text("[som]\npass_mark = 60\ndecided.500002 = { points = 12 }")
    into = saved(course.root, grade_file("Blackboard", [Student(1, []), Student(2, [])], "som"))
    assert export(course, "som", into).status == 0
    assert [list(row.values())[-1] for row in table("export/som-upload.csv")] == ["10", "5.5"]
