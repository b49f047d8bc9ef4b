import pytest

from coursepack.course import Course
from coursepack.students.roster import Record, Roster, denotes

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("key", "known", "expected"),
    [
        ("Nul, Studént de", "student de nul", True),
        ("Student de Nul", "denulstudent", True),
        ("S007", "#s007", True),
        ("007", "7", True),
        ("student-01", "student-10", False),
        ("Student Lun", "nulstudent", False),
        ("Student", "Student Nul", False),
        ("", "", False),
        ("-", "?", False),
    ],
)
def test_what_a_key_denotes(key, known, expected):
    assert denotes(key, "someone else", known) == expected


def test_finding_a_students_folder(tmp_path):
    (tmp_path / "nbgrader_config.py").touch()
    course = Course.open(tmp_path)
    course.submitted("student-01", "caesar").mkdir(parents=True)
    roster = Roster(course, "caesar")
    roster.save("a", Record("Brightspace", "501-9", "Student Dubbel", username="s2"))
    roster.save("b", Record("Canvas", "502", "dubbelstudent", aliases=["s3", "a"]))
    expected = {"Student 01": ["student-01"], "a": ["a"], "501": ["a"], "S2": ["a"], "s3": ["b"]}
    expected |= {"Dubbel, Studént": ["a", "b"], "9": []}
    assert {key: Roster(course, "caesar").find(key) for key in expected} == expected
