"""Follows docs/authoring.md, and the links between the pages."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from coursepack.grading import grade
from coursepack.release import release
from programs import run
from support import ROOT, solved, submit

TYPES = {"Read-only": "locked", "Autograded answer": "solution", "Autograded tests": "grade locked"}


def cells_on_the_page():
    page = (ROOT / "docs" / "authoring.md").read_text("utf-8")
    pattern = r"^\*\*([^*]+)\*\*, ID `([^`]+)`(?:, (\d+) point)?.*?```python\n(.*?)\n```"
    for kind, name, points, source in re.findall(pattern, page, re.S | re.M):
        meta = {flag: flag in TYPES[kind] for flag in ("grade", "locked", "solution", "task")}
        meta |= {"grade_id": name, "schema_version": 3} | (
            {"points": int(points)} if points else {}
        )
        yield new_code_cell(source, metadata={"nbgrader": meta})


def test_a_new_assignment(course, tmp_path):
    course.source("woorden").mkdir()
    nbformat.write(new_notebook(cells=list(cells_on_the_page())), course.master("woorden"))
    run(course.root, "coursepack", "release", "woorden")
    assert "aeiou" not in (course.release("woorden") / "woorden.ipynb").read_text()
    nbformat.write(solved(course, "woorden"), tmp_path / "student-01.ipynb")
    run(course.root, "coursepack", "collect", "woorden", tmp_path / "student-01.ipynb")
    assert re.search(
        r"student-01 +10/10", run(course.root, "coursepack", "grade", "woorden").stdout
    )


def test_a_new_exercise(course):
    master = nbformat.read(course.master("caesar"), 4)
    master.cells[-3:-3] = list(cells_on_the_page())[1:]
    nbformat.write(master, course.master("caesar"))
    release(course, "caesar")
    wrong = 'def klinkers(woord):\n    """Telt."""\n    return len(set(woord) & set("aeiou"))'
    submit(course, "student-01", solved(course))
    submit(course, "student-02", solved(course, klinkers=wrong))
    assert [result.points for result in grade(course, "caesar")] == [90, 82]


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
