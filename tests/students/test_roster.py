import pytest

from coursepack.lms.platforms import BRIGHTSPACE, CANVAS
from coursepack.master.assignment import Assignment
from coursepack.students.roster import Record, Roster, denotes
from platforms import bare_course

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
    course = bare_course(tmp_path)
    course.submitted("student-01", "caesar").mkdir(parents=True)
    roster = Roster(Assignment.load(course, "caesar"))
    roster.save("a", Record(BRIGHTSPACE.name, "501-9", "Student Dubbel", username="s2"))
    roster.save("b", Record(CANVAS.name, "502", "dubbelstudent", aliases=["s3", "a"]))
    expected = {"Student 01": ["student-01"], "a": ["a"], "501": ["a"], "S2": ["a"], "s3": ["b"]}
    expected |= {"Dubbel, Studént": ["a", "b"], "9": []}
    assert {
        key: Roster(Assignment.load(course, "caesar")).find(key) for key in expected
    } == expected


@pytest.mark.parametrize("text", ["{", "[]", '{"id": "1", "name": ""}', '{"platform": "Canvas"}'])
def test_a_damaged_record_is_named(tmp_path, text):
    course = bare_course(tmp_path)
    (tmp_path / "submitted/a").mkdir(parents=True)
    (tmp_path / "submitted/a/caesar.json").write_text(text)
    assert "caesar.json is damaged" in Roster(Assignment.load(course, "caesar")).unreadable["a"]
