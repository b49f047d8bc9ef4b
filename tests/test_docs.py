"""Follows docs/authoring.md, and the links between the pages."""

import re

import nbformat
import pytest

from coursepack.course.errors import CourseError
from coursepack.grading import grade
from coursepack.new import new
from coursepack.release import release
from programs import run
from support import ROOT, blank, solved, submit
from tiny import edit, labelled

RIGHT = {
    "klinkers": 'def klinkers(woord):\n    """Telt."""\n    return sum(map(woord.count, "aeiou"))',
    "toets": "def toets(kwadraat):\n    assert kwadraat(3) == kwadraat(-3) == 9",
}
WRONG = {
    "klinkers": 'def klinkers(woord):\n    return len(set(woord) & set("aeiou"))',
    "toets": "def toets(kwadraat):\n    assert kwadraat(3) == 9",
}


def checks_on_the_page():
    page = (ROOT / "docs" / "authoring.md").read_text("utf-8")
    test, own_test, rules = re.findall(r"^```python\n(.*?)\n```", page, re.S | re.M)
    head, body = RIGHT["toets"].split("\n")
    answer = f"{head}\n    ### BEGIN SOLUTION\n{body}\n    ### END SOLUTION"
    return [
        labelled("klinkers-test", test, "grade locked", 10),
        labelled("klinkers-rules", rules, "grade locked", 1),
        labelled("toets", answer, "solution"),
        labelled("toets-test", own_test, "grade locked", 5),
    ]


def test_a_new_assignment_is_released_as_it_comes(course, tmp_path):
    run(course.root, "coursepack", "new", "woorden")
    run(course.root, "coursepack", "release", "woorden")
    handout = blank(course, "woorden")
    assert "aeiou" not in str(handout) and "banaan" not in str(handout)
    *_, answer, test, overview = handout.cells
    assert answer.metadata.tags == ["raises-exception"] and test.metadata.jupyter.source_hidden
    assert overview.source.endswith('progress(\n    "klinkers",\n)')
    nbformat.write(solved(course, "woorden"), tmp_path / "student-01.ipynb")
    run(course.root, "coursepack", "collect", "woorden", tmp_path / "student-01.ipynb")
    graded = run(course.root, "coursepack", "grade", "woorden")
    assert re.search(r"student-01 +10/10", graded.stdout)


@pytest.mark.parametrize("name", ["caesar", "Caesar", "../elders", "caesar-en", "tour", ""])
def test_new_refuses_a_name_that_is_taken_or_unusable(pristine, name):
    before = sorted(pristine.root.rglob("*.ipynb"))
    with pytest.raises(CourseError, match="name"):
        new(pristine, name)
    assert sorted(pristine.root.rglob("*.ipynb")) == before


def test_the_checks_on_the_page(course):
    new(course, "woorden")

    def change(master):
        answer = master.cells[-3]
        answer.source = answer.source.replace("    return", '    """Telt."""\n    return')
        master.cells[-2:-1] = checks_on_the_page()

    edit(course, change, "woorden")
    release(course, "woorden")
    submit(course, "student-01", solved(course, "woorden", **RIGHT), "woorden")
    submit(course, "student-02", solved(course, "woorden", **WRONG), "woorden")
    assert [result.points for result in grade(course, "woorden")] == [16, 3]


def test_a_manually_graded_answer_waits_for_the_teacher_and_stays_text(course):
    master = nbformat.read(course.master("caesar"), 4)
    meta = {"grade": True, "solution": True, "locked": False, "points": 5, "schema_version": 3}
    essay = nbformat.v4.new_markdown_cell(
        "Model", metadata={"nbgrader": meta | {"grade_id": "uitleg"}}
    )
    master.cells.append(essay)
    nbformat.write(master, course.master("caesar"))
    release(course, "caesar")
    submit(course, "student-01", solved(course, uitleg="<script>omdat"))
    (result,) = grade(course, "caesar")
    assert (result.points, result.held) == (80, "uitleg needs a manual score in the Formgrader")
    graded = nbformat.read(course.autograded("student-01", "caesar") / "caesar.ipynb", 4)
    nbformat.validate(graded)
    assert graded.cells[-1].source.endswith(">&lt;script&gt;omdat</pre>")


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [ROOT / "README.md", *(ROOT / "docs").glob("*.md")], ids=str)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"
