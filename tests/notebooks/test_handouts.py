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
from nbclient.exceptions import CellExecutionError

from coursepack.course import Course
from coursepack.demo import MISTAKES, model_answers, sample_class
from coursepack.grading import grade
from coursepack.master.cells import is_test
from coursepack.master.versions import read, solutions
from coursepack.results.report import outcome_of
from programs import run
from puzzlekit.outcome import MIME_TYPE, Outcome
from student import WARM_UP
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
    cells = read(course.master(assignment)).cells
    lines = {
        line.strip()
        for cell in cells
        for text in region.findall(cell.source)
        for line in text.split("\n")
    }
    # What a worked example or a visible check shows on purpose is no secret.
    public = "\n".join(region.sub("", cell.source) for cell in cells)
    return {line for line in lines if len(line) > 32 and line not in public}


def steps_so_far(model, skeleton, text):
    """The class of a student who has written the methods that the steps in this text ask for."""
    asked = " ".join(re.findall(r"^## \d\..*", text, re.M))
    asked += "`lees_positie`"  # which the model's `plaats` calls
    written, unwritten = (ast.parse(source).body for source in (model, skeleton))
    for index, method in enumerate(written[-1].body):
        if isinstance(method, ast.FunctionDef) and f"`{method.name}`" not in asked:
            written[-1].body[index] = unwritten[-1].body[index]
    return ast.unparse(written)


@each_assignment
@pytest.mark.parametrize("restarts", [False, True])
def test_each_example_works_with_the_steps_so_far(pristine, assignment, restarts, monkeypatch):
    """An example below **Opgave** is typed once that exercise is solved."""
    monkeypatch.chdir(pristine.release(assignment))
    cells = blank(pristine, assignment).cells
    model = model_answers(pristine, assignment)
    names, code, read = {}, [], ""
    runner = doctest.DocTestRunner()

    def execute(source):
        code.append(source)
        exec(source, names)

    def type_examples(text):
        examples = "\n".join(re.findall(r"```\w+\n(>>> .*?)```", text, re.S))
        test = doctest.DocTestParser().get_doctest(examples, {}, assignment, None, 0)
        test.globs = names
        runner.run(test, clear_globs=False)

    for index, cell in enumerate(cells):
        if cell.id.startswith(("setup", "supplied")):
            execute(cell.source)
        elif cell.id.endswith("-asserts"):
            assert cell.source.count("#assert") == 1
            exec(cell.source.replace("#assert", "assert"), names)
        elif cell.cell_type == "markdown":
            if restarts:
                names.clear()
                exec("\n".join(code), names)
            read += f"\n{cell.source}"
            _, _, task = cell.source.partition("**Opgave.**")
            if task and assignment == "inventaris" and "## Verder" not in read:
                skeleton = next(other.source for other in cells if other.id == "Inventaris")
                execute(steps_so_far(model["Inventaris"], skeleton, read))
            elif "`grootste_som(L)`" in task:
                execute(WARM_UP)
            elif task:
                execute(next(model[other.id] for other in cells[index:] if other.id in model))
            type_examples(task)
    assert runner.tries > 20 and not runner.failures
    assert sum(cell.id.endswith("-asserts") for cell in cells) >= 6


def test_a_python_that_is_too_old_gets_one_line(pristine, tmp_path):
    """The start of puzzlekit has only old syntax, and refuses before it imports anything."""
    ast.parse((ROOT / "lib/puzzlekit/__init__.py").read_text("utf-8"), feature_version=(3, 6))
    pretend = (
        "import enum, sys\ndel enum.StrEnum\nsys.version_info = (3, 9, 0)\nsys.version = '3.9.0 x'"
    )
    notebook = blank(pristine)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(pretend))
    with pytest.raises(CellExecutionError):
        run_in_kernel(notebook, tmp_path)
    (error,) = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    (line,) = error.traceback
    assert "Python 3.11 of nieuwer nodig, en dit is 3.9.0." in line
    for path in ("README.md", "notebooks/rondleiding.ipynb"):
        assert "Python 3.11" in (ROOT / path).read_text("utf-8")


def test_the_short_text_misleads_the_model_as_the_notebook_says():
    caesar = solutions(ROOT / "source" / "caesar" / "caesar.ipynb")
    assert caesar.decipher("Lvkeg lvyon") == "Tdsmo tdgwv"
    assert caesar.encipher("Blauw bloed", 10) == "Lvkeg lvyon"


@pytest.mark.quick
@pytest.mark.parametrize("length", [400, 3000, 30000])
def test_the_model_cracks_a_text_of_any_length(length):
    caesar = solutions(ROOT / "source" / "caesar" / "caesar.ipynb")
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
    notebook.cells.append(nbformat.v4.new_code_cell("import puzzlekit; print(puzzlekit.__file__)"))
    run_in_kernel(notebook, folder)
    assert notebook.cells[-1].outputs[0].text.startswith(str(folder))
    for cell in notebook.cells:
        if cell.source.endswith(".score()"):
            assert set(Outcome.from_data(cell.outputs[0].data[MIME_TYPE]).kinds) == {"not_started"}
            assert cell.outputs[0].data["text/plain"] == "0"
        elif cell.id == "figuur-boom-verdubbel":
            assert "image/png" in cell.outputs[0].data
        elif "drawing(" in cell.source:
            assert "Deze figuur wacht op `" in cell.outputs[0].data["text/plain"]


@pytest.mark.parametrize(
    "assignment, figures", [("caesar", 7), ("inventaris", 3), ("mendeleev", 5)]
)
def test_solved_handout_passes_and_draws(pristine, assignment, figures, tmp_path):
    notebook = run_in_kernel(solved(pristine, assignment), handout(pristine, assignment, tmp_path))
    checks = [cell for cell in notebook.cells if is_test(cell)]
    assert sum(outcome_of(cell).score for cell in checks) == POINTS[assignment]
    assert len(outputs(notebook, "image/png")) == figures
    shown = [Outcome.from_data(data) for data in outputs(notebook, MIME_TYPE)]
    unanswered = ["tegenvoorbeeld"] * 2 + ["grootste_som"] * (assignment == "caesar")
    assert [outcome.name for outcome in shown if not outcome.passed] == unanswered
    assert len(shown) == sum(cell.source.endswith(".score()") for cell in notebook.cells)
    overviews = [text for text in outputs(notebook, "text/plain") if text.startswith("Geslaagd")]
    assert overviews and all(re.fullmatch(r"Geslaagd: (\d) van \1", text) for text in overviews)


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
            text = "\n".join(cell.source for cell in read(path).cells)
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
    code = 'def lingo(s, t):\n    """Telt."""\n    len(s) < 15 or t != "arm" or {}[s]\n'
    code += "    return telling(s, t)\n"
    code += "def telling(s, t):\n    return sum(min(s.count(c), t.count(c)) for c in set(s))"
    submit(course, "student-01", solved(course, lingo=code))
    assert grade(course, "caesar")[0].points == 78
    page = page_text(course.feedback("student-01", "caesar").read_text())
    assert "verborgen test: allerlei strings (0/2). Leeg, kort of lang" in page
    assert "regel 3:  len(s) < 15 or" in page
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
