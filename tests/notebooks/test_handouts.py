"""The three notebooks: what the master says, what is released, and what a student sees."""

import ast
import doctest
import html
import re
import subprocess
import sys
import zipfile

import nbformat
import pytest

from coursepack import master
from coursepack.course import Course
from coursepack.demo import MISTAKES, model_answers, sample_class
from coursepack.grading import grade
from coursepack.results import outcome_of
from programs import run
from support import POINTS, ROOT, blank, run_in_kernel, solved, submit

each_assignment = pytest.mark.parametrize("assignment", POINTS)


def handout(course, assignment, folder):
    with zipfile.ZipFile(course.root / "release" / f"{assignment}.zip") as archive:
        archive.extractall(folder)
    return folder / assignment


def outputs(notebook, kind):
    found = [out for cell in notebook.cells for out in cell.get("outputs", [])]
    return [out.data[kind] for out in found if kind in out.get("data", {})]


def secrets(course, assignment):
    """The telling lines of the model solutions and of the hidden tests."""
    region = re.compile(r"BEGIN (?:SOLUTION|HIDDEN TESTS)\n(.*?)### END", re.S)
    cells = master.read(course.master(assignment)).cells
    lines = {
        line.strip()
        for cell in cells
        for text in region.findall(cell.source)
        for line in text.split("\n")
    }
    # What a worked example or a visible check shows on purpose is no secret.
    public = "\n".join(region.sub("", cell.source) for cell in cells)
    return {line for line in lines if len(line) > 32 and line not in public}


@each_assignment
def test_examples_in_the_text_are_what_the_model_gives(assignment, monkeypatch):
    path = ROOT / "source" / assignment / f"{assignment}.ipynb"
    monkeypatch.chdir(path.parent)
    text = "\n".join(cell.source for cell in master.read(path).cells)
    examples = "\n".join(re.findall(r"```\w+\n(>>> .*?)```", text, re.S))
    names = vars(master.solutions(path))
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(examples, names, assignment, None, 0)
    )
    assert result.attempted > 20 and not result.failed
    suggestions = [cell.source for cell in master.read(path).cells if cell.id.endswith("-asserts")]
    assert len(suggestions) >= 6
    for source in suggestions:
        assert source.count("#assert") == 1
        exec(source.replace("#assert", "assert"), vars(master.solutions(path)))


def test_the_short_text_misleads_the_model_as_the_notebook_says():
    caesar = master.solutions(ROOT / "source" / "caesar" / "caesar.ipynb")
    assert caesar.decipher("Lvkeg lvyon") == "Tdsmo tdgwv"
    assert caesar.encipher("Blauw bloed", 10) == "Lvkeg lvyon"


@pytest.mark.quick
@pytest.mark.parametrize("length", [400, 3000, 30000])
def test_the_model_cracks_a_text_of_any_length(length):
    caesar = master.solutions(ROOT / "source" / "caesar" / "caesar.ipynb")
    text = ("De gemeente wil de oude haven binnen tien jaar opknappen. " * 600)[:length]
    assert caesar.decipher(caesar.encipher(text, 11)) == text


@each_assignment
def test_plumbing_is_folded_under_a_line_that_names_it(pristine, assignment):
    cells = blank(pristine, assignment).cells
    folded = [cell for cell in cells if cell.metadata.get("jupyter", {}).get("source_hidden")]
    plumbing = re.compile(r"\.score\(\)|drawing\(|^progress\(|^from puzzlekit", re.M)
    assert folded == [cell for cell in cells if plumbing.search(cell.source)]
    first_lines = {cell.source.partition("\n")[0] for cell in folded}
    assert len(first_lines) == len(folded) and all(line.startswith("# ") for line in first_lines)


@each_assignment
def test_committed_release_matches_source(pristine, assignment):
    made, committed = pristine.release(assignment), Course.open(ROOT).release(assignment)
    names = {path.name for path in made.iterdir() if path.is_file()}
    assert names == {path.name for path in committed.iterdir() if path.is_file()}
    for name in names:
        assert (made / name).read_bytes() == (committed / name).read_bytes(), "coursepack release"


def test_nbgraders_own_commands_work(course, pristine):
    path = course.release("caesar") / "caesar.ipynb"
    path.unlink()
    run(course.root, "nbgrader", "generate_assignment", "caesar", "--force")
    assert path.read_bytes() == (pristine.release("caesar") / "caesar.ipynb").read_bytes()
    own = submit(course, "student-01", solved(course))
    verdicts = run(course.root, "nbgrader", "validate", path, own).stdout
    assert verdicts.index("VALIDATION FAILED ON 16") < verdicts.index("Success")
    run(course.root, "nbgrader", "autograde", "caesar", "--student", "student-01")
    course.feedback("student-01", "caesar").unlink()
    run(course.root, "nbgrader", "generate_feedback", "caesar")
    assert "80 van de 80" in course.feedback("student-01", "caesar").read_text()


@each_assignment
def test_untouched_handout_runs_without_a_traceback(pristine, assignment, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # it would come before the handout's folder
    folder = handout(pristine, assignment, tmp_path)
    notebook = blank(pristine, assignment)
    notebook.cells[-2].source += "\nimport puzzlekit; print(puzzlekit.__file__)"
    run_in_kernel(notebook, folder)
    assert notebook.cells[-2].outputs[0].text.startswith(str(folder))
    for cell in notebook.cells[:-2]:
        if master.is_test(cell):
            assert set(outcome_of(cell).kinds) == {"not_started"}
            assert cell.outputs[0].data["text/plain"] == "0"
        elif "drawing(" in cell.source:
            assert "Deze figuur wacht op `" in cell.outputs[0].data["text/plain"]


@pytest.mark.parametrize(
    "assignment, figures", [("caesar", 5), ("inventaris", 2), ("mendeleev", 3)]
)
def test_solved_handout_passes_and_draws(pristine, assignment, figures, tmp_path):
    notebook = run_in_kernel(solved(pristine, assignment), handout(pristine, assignment, tmp_path))
    checks = [cell for cell in notebook.cells if master.is_test(cell)]
    assert sum(outcome_of(cell).score for cell in checks) == POINTS[assignment]
    assert len(outputs(notebook, "image/png")) == figures
    assert re.fullmatch(r"Geslaagd: (\d) van \1", outputs(notebook, "text/plain")[-1])


@each_assignment
def test_no_secret_reaches_a_student(course, assignment, tmp_path):
    hidden = secrets(course, assignment)
    assert len(hidden) > 50
    for number, notebook in enumerate(sample_class(course, assignment)):
        submit(course, f"student-{number}", notebook, assignment)
    results = grade(course, assignment)
    assert [results[0].points, results[1].points] == [POINTS[assignment], 0]
    assert all(0 < result.points < POINTS[assignment] for result in results[2:])

    folders = [handout(course, assignment, tmp_path), course.release(assignment)]
    for path in [path for folder in folders for path in folder.rglob("*.*")]:
        if path.suffix == ".ipynb":
            text = "\n".join(cell.source for cell in master.read(path).cells)
        else:
            text = path.read_text(errors="replace")
        assert not re.search("BEGIN (SOLUTION|HIDDEN)", text)
        assert not [line for line in hidden if line in text], path

    for result in results:
        page = course.feedback(result.student, assignment)
        assert [path.name for path in page.parent.iterdir()] == [page.name]
        text = page_text(page.read_text())
        own = (course.submitted(result.student, assignment) / f"{assignment}.ipynb").read_text()
        own = "\n".join(cell.source for cell in nbformat.reads(own, 4).cells)
        assert not [line for line in hidden if line in text and line not in own]
        assert not re.search(r"https?:|<script|<link|<img", page.read_text())


def page_text(page):
    return html.unescape(re.sub("<[^>]+>", "", page))


def test_a_hidden_failure_shows_its_name_and_reason_but_no_case(course):
    code = (
        'def lingo(s, t):\n    """Telt."""\n    assert len(s) < 13, s\n    return telling(s, t)\n'
    )
    code += "def telling(s, t):\n    return sum(min(s.count(c), t.count(c)) for c in set(s))"
    submit(course, "student-01", solved(course, lingo=code))
    assert grade(course, "caesar")[0].points == 78
    page = page_text(course.feedback("student-01", "caesar").read_text())
    assert "verborgen test: allerlei strings (0/2). Leeg, kort of lang" in page
    assert "regel 3:  assert len(s) < 13, s" in page
    assert "letterpuzzels" not in page and "programmeertaal" not in page


@each_assignment
def test_demo_mistakes_apply_to_the_model(pristine, assignment):
    answers = model_answers(pristine, assignment)
    assert all(right in answers[name] for name, right, _ in MISTAKES[assignment])


def test_puzzlekit_needs_only_the_standard_library_and_matplotlib(pristine, tmp_path):
    folder = handout(pristine, "caesar", tmp_path)
    subprocess.run([sys.executable, "-S", "-c", "import puzzlekit"], cwd=folder, check=True)
    for path in (folder / "puzzlekit").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            assert {name.split(".")[0] for name in names} <= {
                *sys.stdlib_module_names,
                "matplotlib",
            }
