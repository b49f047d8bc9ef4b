"""A teacher's own nbgrader assignments live beside ours, and nbgrader handles them."""

import csv
import re
import shutil

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbconvert import HTMLExporter
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_raw_cell
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
from nbgrader.converters.base import NbGraderException

import tiny
from coursepack.cli import main
from coursepack.course import Course
from coursepack.course.errors import CourseError
from coursepack.grading import grade, sandbox
from coursepack.release import release
from graded_class import table
from programs import run
from support import submit

PLUG_IN = "from coursepack.plugin import plug_in; plug_in(c)"
WARNING = "ps1 is left to nbgrader, so its submissions are not repaired"
STEPS = ["generate_assignment", "autograde", "generate_feedback"]


def add_plain(course, name="ps1", notebook="problem1"):
    answer = tiny.labelled("een", "### BEGIN SOLUTION\neen = 1\n### END SOLUTION", "solution")
    cells = [answer, tiny.labelled("een-test", "assert een == 1", "grade locked", 1)]
    course.source(name).mkdir(parents=True)
    nbformat.write(new_notebook(cells=cells), course.source(name) / f"{notebook}.ipynb")


def half_right(course):
    """A submission of ps1 with the model's first answer, and no other."""
    for path in course.release("ps1").glob("*.ipynb"):
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            if cell.source.startswith("def squares"):
                cell.source = "def squares(n):\n    return [i * i for i in range(1, n + 1)]"
        submit(course, "hacker", notebook, "ps1", path.name)


def pages(course):
    """The feedback on ps1, without the ids that differ from run to run."""
    paths = course.feedback("hacker", "ps1").parent.glob("*.html")
    return {path.name: re.sub(r'"cell-id=[^"]*"', "", path.read_text("utf-8")) for path in paths}


def exported(course):
    with (course.root / "grades.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["assignment"] == "ps1"]
    for row in rows:
        row.pop("not_graded", None)
    return sorted(rows, key=lambda row: row["student_id"])


def test_the_quickstart_course_gets_plain_nbgraders_scores(tmp_path):
    run(tmp_path, "nbgrader", "quickstart", "plain")
    plain = Course.open(tmp_path / "plain")
    with plain.gradebook() as book:
        book.update_or_create_student("absent")
    mixed = Course.open(shutil.copytree(plain.root, tmp_path / "mixed"))
    mixed = tiny.configure(mixed, f"{PLUG_IN}; c.Execute.timeout = 99")
    mixed.source("som").mkdir()
    nbformat.write(tiny.master(), mixed.master("som"))
    assert (mixed.assignments(), mixed.left_to_nbgrader()) == (["som"], ["ps1"])

    logs = {}
    for step in STEPS:
        run(plain.root, "nbgrader", step, "ps1")
        logs[step] = run(mixed.root, "nbgrader", step, "*").stderr
        if step == "generate_assignment":
            half_right(plain)
            half_right(mixed)
            tiny.hand_in(mixed, "hacker", dubbel=tiny.HALF)
    assert [log.count(WARNING) for log in logs.values()] == [1, 1, 1]
    assert "Execute.timeout is not used, except for ps1" in logs["autograde"]

    run(plain.root, "nbgrader", "export")
    assert "needs a manual score" in run(mixed.root, "nbgrader", "export", check=False).stdout
    assert [row["score"] for row in exported(plain)] == ["0.0", "1.0"]
    assert [row["score"] for row in exported(mixed)] == ["", ""]
    with mixed.gradebook() as book:
        assert book.find_submission("ps1", "hacker").score == 1
    for name, page in pages(plain).items():
        assert re.findall("Score: [^<]*", page) == re.findall("Score: [^<]*", pages(mixed)[name])
    assert len(pages(mixed)) == 2
    assert "16 van de 20" in tiny.page(mixed, "hacker")
    assert "HIDDEN" not in tiny.page(mixed, "hacker")


def convert(converter, course):
    course.directory.assignment_id = "ps1"
    converter(coursedir=course.directory, config=course.config, force=True).start()


def hand_in_plain(course, student, answer):
    notebook = nbformat.read(course.release("ps1") / "problem1.ipynb", 4)
    notebook.cells[0].source = answer
    submit(course, student, notebook, "ps1", "problem1.ipynb")


def scores(course):
    with course.gradebook() as book:
        return {one.student_id: one.score for one in book.find_assignment("ps1").submissions}


@pytest.mark.parametrize("isolation", ["bubblewrap", "guard"])
def test_nbgraders_kernel_reaches_only_its_own_folder(small, isolation, monkeypatch):
    if isolation == "guard":
        monkeypatch.setattr(sandbox.rooms, "try_bubblewrap", lambda _: ([], "this test says so"))
    add_plain(small)
    (small.source("ps1") / "data.txt").write_text("1")
    course = tiny.configure(small, "c.Execute.timeout = 3")
    convert(GenerateAssignment, course)
    model = str(course.source("ps1") / "problem1.ipynb")
    answers = {
        "ordinary": "open('eigen.txt', 'w').close()\neen = int(open('data.txt').read())",
        "endless": "een = 1\nwhile True: pass",
        "reads": f"open({model!r})\neen = 1",
        "writes": f"import os\nos.symlink({model!r}, 'link')\nopen('../../../nieuw', 'w')",
    }
    for student, answer in answers.items():
        hand_in_plain(course, student, answer)
    convert(Autograde, course)
    assert scores(course) == {"ordinary": 1, "endless": 1, "reads": 0, "writes": 0}
    assert (course.autograded("ordinary", "ps1") / "eigen.txt").exists()
    assert not (course.autograded("writes", "ps1") / "link").exists()
    assert not (course.root / "nieuw").exists()


def test_a_model_that_fails_in_the_sandbox_stops_autograding(small, tmp_path):
    (tmp_path / "data.txt").write_text("1")
    add_plain(small)
    answer = f"een = int(open({str(tmp_path / 'data.txt')!r}).read())"
    model = small.source("ps1") / "problem1.ipynb"
    model.write_text(model.read_text().replace("een = 1", answer))
    convert(GenerateAssignment, small)
    hand_in_plain(small, "student-01", answer)
    with pytest.raises(NbGraderException, match=r"fails een-test after \w+Error.*data.txt"):
        convert(Autograde, small)
    assert scores(small) == {}
    convert(Autograde, tiny.configure(small, 'c.Coursepack.unisolated = ["ps1"]'))
    assert scores(small) == {"student-01": 1}


def with_test(course, source, points):
    add_plain(course)
    path = course.source("ps1") / "problem1.ipynb"
    notebook = nbformat.read(path, 4)
    notebook.cells[1] = tiny.labelled("een-test", source, "grade locked", points)
    notebook.cells.append(new_markdown_cell("Zie [de uitleg](https://example.org/uitleg)."))
    nbformat.write(notebook, path)
    convert(GenerateAssignment, course)


def test_nbgraders_pages_have_no_hidden_test_and_none_of_the_students_html(small):
    hidden = "### BEGIN HIDDEN TESTS\nassert een == 731 - 730, 'geheim'\n### END HIDDEN TESTS"
    with_test(small, f"assert een\n{hidden}", 1)
    notebook = nbformat.read(small.release("ps1") / "problem1.ipynb", 4)
    notebook.cells[0].source = "een = 2"
    script = "<script>kwaad()</script><img src=x onerror=kwaad()>"
    code = f"from IPython.display import HTML\nopen('x.html', 'w')\nprint(In)\nHTML({script!r})"
    text = (
        f"**Omdat** {script}\n\n```\n\n[klik](javascript:kwaad())\n```\n[klik](javascript:kwaad())"
    )
    notebook.cells += [new_code_cell(code), new_markdown_cell(text), new_raw_cell(script)]
    submit(small, "hacker", notebook, "ps1", "problem1.ipynb")
    convert(Autograde, small)
    convert(GenerateFeedback, small)
    (feedback,) = pages(small).values()
    assert "731" not in feedback and "geheim" not in feedback and "AssertionError" in feedback

    graded = small.autograded("hacker", "ps1") / "problem1.ipynb"
    as_the_formgrader = {"assignment_id": "ps1", "notebook_id": "problem1"}
    exporter = HTMLExporter(config=small.config, template_name="basic", extra_template_basedirs=[])
    for_teacher, _ = exporter.from_filename(str(graded), resources=as_the_formgrader)
    assert "geheim" in for_teacher
    for page in (feedback, for_teacher):
        tags = BeautifulSoup(page, "html.parser").find_all(True)
        assert not [tag for tag in tags if "kwaad" in str(tag.attrs)]
        assert not [tag for tag in tags if tag.name == "script" and "kwaad" in tag.text]
        assert "<strong>Omdat</strong>" in page and 'href="https://example.org/uitleg"' in page


def test_odd_points_and_a_dead_kernel_are_one_students_error(small):
    with_test(small, "2 * een", 3)  # so the model earns 2 of the 3
    answers = {"right": "een = 1", "too-much": "een = 2", "dies": "import os\nos._exit(1)"}
    for student, answer in answers.items():
        hand_in_plain(small, student, answer)
    done = run(small.root, "nbgrader", "autograde", "ps1", check=False)
    assert done.returncode == 1 and "Traceback" not in done.stderr
    run(small.root, "nbgrader", "export", check=False)
    rows = table(small.root / "grades.csv")
    dies, right, too_much = (row for row in rows if row["assignment"] == "ps1")
    assert right["score"] == "2.0" and "kernel died" in dies["not_graded"]
    assert "greater than maximum points" in too_much["not_graded"]


def test_a_pattern_releases_nbgraders_pages_and_none_of_ours_that_is_stale(small):
    add_plain(small)
    tiny.hand_in(small, "student-01")
    for name in ("som", "ps1"):
        for folder in (
            small.submitted("student-01", name),
            small.feedback("student-01", name).parent,
        ):
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "timestamp.txt").write_text("2026-10-09 12:00:00 UTC")
            (folder / "submission_secret.txt").write_text(name)
    grade(small, "som")
    small.feedback("student-01", "ps1").with_stem("problem1").write_text("by nbgrader")
    # With a broken master, the page of som can't be brought up to date or be removed.
    small.master("som").write_text("{")
    done = run(small.root, "nbgrader", "release_feedback", "*", check=False)
    released = small.root.glob("exchange/*/feedback/*.html")
    assert done.returncode == 1 and [path.read_text() for path in released] == ["by nbgrader"]


@pytest.mark.parametrize("has_import", [True, False])
def test_a_misnamed_master_never_falls_through(small, has_import):
    add_plain(small)
    add_plain(small, "nieuw", "a")
    master = tiny.master()
    master.cells = master.cells if has_import else master.cells[1:]
    nbformat.write(master, small.source("nieuw") / "b.ipynb")
    assert small.left_to_nbgrader() == ["ps1"]
    done = run(small.root, "nbgrader", "generate_assignment", "*", check=False)
    assert done.returncode == 1 and "b.ipynb to nieuw.ipynb" in done.stderr
    assert small.release("ps1").exists() and not small.release("nieuw").exists()


def test_our_commands_say_which_of_nbgraders_to_use(small, monkeypatch, capsys):
    add_plain(small)
    monkeypatch.chdir(small.root)
    for command in ("release", "check", "grade", "export", "review"):
        assert main([command, "ps1"]) == 1
        assert "`nbgrader autograde ps1`" in capsys.readouterr().err
    assert main(["release", "--unchecked"]) == 0
    assert capsys.readouterr().err.count("ps1 is left to nbgrader") == 1
    (small.root / "course.toml").write_text("[ps1]\nreveal = true")
    assert main(["release", "som"]) == 1
    assert "does not apply to ps1" in capsys.readouterr().err


@pytest.mark.parametrize(
    "structure",
    [
        "{nbgrader_step}/{assignment_id}/{student_id}",
        "{assignment_id}/{nbgrader_step}/{student_id}",
    ],
)
def test_another_directory_structure_is_refused_by_name_but_only_for_ours(small, structure):
    course = tiny.configure(small, f"c.CourseDirectory.directory_structure = {structure!r}")
    add_plain(course)
    add_plain(course, "een", "een")
    assert course.left_to_nbgrader() == ["ps1"]
    with pytest.raises(CourseError, match="directory_structure"):
        release(course, "een")


def test_an_older_schema_is_sent_to_nbgrader_update(small):
    tiny.edit(small, lambda master: master.cells[0].metadata.nbgrader.update(schema_version=2))
    with pytest.raises(CourseError, match="`nbgrader update"):
        release(small, "som")
    run(small.root, "nbgrader", "update", small.master("som"))
    assert release(small, "som", checked=False).is_file()
