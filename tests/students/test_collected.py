import pytest

from coursepack.master.assignment import Assignment
from coursepack.students.collected import Collected
from coursepack.students.name_matching import Index
from platforms import bare_course

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("key", "known", "expected"),
    [
        ("Nul, Studént de", "student de nul", True),
        ("Student de Nul", "denulstudent", True),
        ("S007", "#s007", True),
        ("007", "7", True),
        ("500001", "500.001", True),
        ("student-01", "student-10", False),
        ("Student Lun", "nulstudent", False),
        ("Student", "Student Nul", False),
        ("", "", False),
        ("-", "?", False),
    ],
)
def test_what_a_key_denotes(key, known, expected):
    index = Index()
    index.add("them", [known], ["someone else", known])
    assert bool(index.find(key)) == expected


@pytest.mark.parametrize("text", ["{", "[]", '{"id": "1", "name": ""}', '{"platform": "Canvas"}'])
def test_a_damaged_record_is_named(tmp_path, text):
    course = bare_course(tmp_path)
    (tmp_path / "submitted/a").mkdir(parents=True)
    (tmp_path / "submitted/a/caesar.json").write_text(text)
    assert "caesar.json is damaged" in str(
        Collected(Assignment.load(course, "caesar")).unreadable["a"]
    )
