"""How a notebook teaches: a quick start, examples that run, predictions, and Zoek de fout."""

import itertools
import re
import shutil
from typing import NamedTuple

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.utils import is_solution

from coursepack.check import check_master
from coursepack.demo import model_answers
from coursepack.grading import grade
from coursepack.master import solutions
from coursepack.master.assignment import Assignment
from student import Student, start_kernel
from support import POINTS, ROOT, blank, cell, run_in_kernel, solved, submit, told


class Bug(NamedTuple):
    """What a student finds under Zoek de fout."""

    harmless: str  # an input on which the function is right
    exposing: str
    repair: list[tuple[str, str]]
    half_repair: list[tuple[str, str]]  # right for the exposing input, but not for all


BUGS = {
    "mendeleev": Bug(
        harmless="'ijzer'",
        exposing="'boor'",
        repair=[
            ("letter in woord:", "plaats, letter in enumerate(woord):"),
            ("woord.index(letter)", "plaats"),
        ],
        half_repair=[
            ("woord.index(letter)", "woord.index(letter) + (woord.index(letter) in plaatsen)")
        ],
    ),
    "inventaris": Bug(
        harmless="'vakje'",
        exposing="'lepel'",
        repair=[("range(len(woord))", "range(1, len(woord))")],
        half_repair=[("range(len(woord))", "range(2, len(woord))")],
    ),
    "caesar": Bug(
        harmless="'negen'",
        exposing="'neen'",
        repair=[("len(s) == 1", "len(s) <= 1")],
        half_repair=[("len(s) == 1", "len(s) <= 2")],
    ),
}
each_assignment = pytest.mark.parametrize("assignment", BUGS)
PASSED = "alle controles geslaagd"
ENDLESS = "while True:\n    pass"
FIGURE_INPUTS = ("mijn-", "invoer-", "geheime-tekst", "voorbeeld-verdubbel")
ZOEK_DE_FOUT = ["zoek-functie", "zoek-tegenvoorbeeld", "zoek-controle-1", "zoek-controle-2"]


@pytest.fixture(scope="module")
def kernel():
    with start_kernel() as started:
        yield started


def counterexample(value):
    return f"def tegenvoorbeeld():\n    return {value}"


def edited(source, edits):
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return source


@each_assignment
def test_at_most_400_words_stand_before_the_first_answer(pristine, assignment):
    """Folded tips count too. Blocks of code and pictures don't."""
    cells = blank(pristine, assignment).cells
    opening = itertools.takewhile(lambda one: not is_solution(one), cells)
    text = "\n".join(one.source for one in opening if one.cell_type == "markdown")
    prose = re.sub(r"```.*?```|!\[.*?\)|<[^>\n]+>", " ", text, flags=re.S)
    words = [word for word in prose.split() if re.search(r"\w", word)]
    assert 100 < len(words) <= 400


@each_assignment
def test_the_handout_explains_jupyter_itself(pristine, assignment):
    """A student who fetches it through nbgrader has no tour."""
    text = "\n".join(one.source for one in blank(pristine, assignment).cells)
    assert "kreeg je een zip? Begin dan met `rondleiding.ipynb`" in text
    assert text.count("Hulp bij Jupyter") == text.count("Zo kijken we na") == 1


@each_assignment
def test_the_examples_run_before_anything_is_solved(pristine, assignment, tmp_path):
    """nbval can't tell, since they are tagged to let Run All go on past a student's change."""
    notebook = blank(pristine, assignment)
    run_in_kernel(notebook, shutil.copytree(pristine.release(assignment), tmp_path / "copy"))
    examples = [one for one in notebook.cells if one.id.startswith(("voorbeeld-", "voorspel-"))]
    assert len(examples) >= 5
    for example in examples:
        assert {output.output_type for output in example.outputs} == {"stream"}, example.id
        assert "illustration" not in example.metadata.tags, "an answer may use what it defines"


@each_assignment
def test_the_text_holds_only_required_results_with_one_call_to_a_line(pristine, assignment):
    notebook = blank(pristine, assignment)
    answers = "\n".join(one.source for one in notebook.cells if is_solution(one))
    asked = "|".join(re.findall(r"(?:def|class) (\w+)", answers))
    for one in notebook.cells:
        lesson, _, task = one.source.partition("**Opgave.**")
        assert not re.search("^>>> ", lesson, re.M), one.id
        for line in re.findall("^>>> .*", task, re.M):
            assert len(re.findall(rf"\b(?:{asked})\(", line)) <= 1, line


@each_assignment
def test_each_prediction_has_its_answer_folded_below(pristine, assignment):
    cells = blank(pristine, assignment).cells
    places = [place for place, one in enumerate(cells) if one.id.startswith("voorspel-")]
    assert 2 <= len(places) <= 3
    for place in places:
        assert cells[place - 1].source.split("\n")[-1].startswith("**Voorspel.**")
        assert cells[place + 1].source.startswith("<details><summary><b>Antwoord")


@each_assignment
def test_the_function_with_the_bug_passes_its_examples(kernel, pristine, assignment):
    student = Student(kernel, pristine, assignment)
    promised = re.findall(r"# hoort (.*) te zijn$", student.cells["zoek-functie"], re.M)
    assert len(promised) == 3
    assert student.run("zoek-functie").split() == " ".join(promised).split()


@each_assignment
def test_the_first_step_accepts_exactly_the_inputs_that_expose_the_bug(pristine, assignment):
    notebook = blank(pristine, assignment)
    source = cell(notebook, "zoek-functie").source
    name = re.match(r"def (\w+)", source)[1]
    buggy, repaired = {}, {}
    exec(source, buggy)
    exec(edited(source, BUGS[assignment].repair), repaired)
    accepts = eval(
        re.search(r"^    (lambda r: .*),$", cell(notebook, "zoek-controle-1").source, re.M)[1]
    )
    for size in range(6):
        for word in map("".join, itertools.product("aeb", repeat=size)):
            try:
                is_exposed = buggy[name](word) != repaired[name](word)
            except IndexError:
                is_exposed = True
            assert accepts(word) == is_exposed, word


@each_assignment
def test_both_steps_fail_at_first_and_pass_when_solved(kernel, pristine, assignment):
    student, bug = Student(kernel, pristine, assignment), BUGS[assignment]
    student.run("zoek-functie", "zoek-tegenvoorbeeld")
    assert "nog niet begonnen" in student.run("zoek-controle-1")
    too_early = student.run("zoek-controle-2")
    assert "wacht op stap" in too_early and "Verwacht" not in too_early

    student.type("zoek-tegenvoorbeeld", counterexample(bug.harmless))
    assert "klopt het antwoord" in student.run("zoek-controle-1")
    assert "wacht op stap" in student.run("zoek-controle-2")
    student.type("zoek-tegenvoorbeeld", counterexample(bug.exposing))
    assert PASSED in student.run("zoek-controle-1")
    assert re.match("✗ stap . van Zoek de fout", student.run("zoek-controle-2"))

    student.type("zoek-functie", edited(student.cells["zoek-functie"], bug.half_repair))
    assert "verkeerde uitkomst" in student.run("zoek-controle-2")
    student.type("zoek-functie", edited(student.cells["zoek-functie"], bug.repair))
    assert PASSED in student.run("zoek-controle-2")
    assert PASSED in student.run("zoek-controle-1"), "the repair does not undo the first step"
    overview = student.run("voortgang")
    assert "Geslaagd: 0 van" in overview and "Zoek de fout" not in overview


@each_assignment
@pytest.mark.parametrize("value", ["None", "5", "[None]", "'ab'", "{}"])
def test_a_useless_counterexample_is_refused(kernel, pristine, assignment, value):
    student = Student(kernel, pristine, assignment)
    student.type("zoek-tegenvoorbeeld", counterexample(value))
    shown = student.run("zoek-controle-1")
    assert "✗" in shown and "controle zelf" not in shown


@each_assignment
def test_nothing_under_zoek_de_fout_costs_a_point_or_gets_listed(course, assignment):
    bug = BUGS[assignment]
    function = cell(blank(course, assignment), "zoek-functie").source

    def with_cells(*sources):
        return solved(course, assignment, **dict(zip(ZOEK_DE_FOUT, sources, strict=False)))

    removed = with_cells()
    removed.cells = [one for one in removed.cells if "zoek" not in one.id]
    added = with_cells()
    added.cells.insert(added.cells.index(cell(added, "zoek-controle-1")), new_code_cell(ENDLESS))
    notebooks = {
        "skipped": with_cells(),
        "solved": with_cells(edited(function, bug.repair), counterexample(bug.exposing)),
        "broken": with_cells("def f(:", "import numpy_plus\n1 / 0"),
        "endless": with_cells(f"{function}\n{ENDLESS}", ENDLESS, ENDLESS),
        "removed": removed,
        "added": added,
    }
    for student, notebook in notebooks.items():
        submit(course, student, notebook, assignment)
    results = grade(course, assignment)
    assert len(results) == len(notebooks)
    for result in results:
        assert (result.points, result.max_points) == (POINTS[assignment],) * 2, result.student
        assert (result.doubts, result.held) == ([], ""), result.student
        if result.student in ("skipped", "solved", "removed"):
            assert told(result) == [], result.student
        assert "Zoek de fout" not in course.feedback(result.student, assignment).read_text("utf-8")


@each_assignment
def test_the_master_gets_no_warning(pristine, assignment):
    proof = check_master(Assignment.load(pristine, assignment))
    assert proof.problems + proof.warnings == []


@each_assignment
def test_each_folded_cell_speaks_dutch_after_a_restart(kernel, pristine, assignment):
    student = Student(kernel, pristine, assignment)
    folded = [one for one in blank(pristine, assignment).cells if "jupyter" in one.metadata]
    for one in folded[1:]:
        student.forget()
        shown = student.run(one.id)
        assert student.outputs and "Error" not in shown, one.id


@each_assignment
def test_a_folded_cell_takes_no_name_that_a_helper_may_have(kernel, pristine, assignment):
    student = Student(kernel, pristine, assignment)
    names = (
        "import re; print(*sorted(name for name in globals() if not re.match(r'_i*\\d*$', name)))"
    )
    folded = [one.id for one in blank(pristine, assignment).cells if "jupyter" in one.metadata]
    for name in student.model:
        student.solve(name)
    student.run(*(name for name in student.cells if name.startswith(FIGURE_INPUTS)))
    before = student.type("try", names).split()
    student.run(*folded)
    assert student.type("try", names).split() == before


@pytest.mark.parametrize(
    "assignment, answer, right, wrong, check, tip",
    [
        (
            "mendeleev",
            "symbool2coordinaat",
            "letters = symbool.upper()",
            "symbool.upper(); letters = symbool",
            "symbool2coordinaat-test",
            "bewaar de uitkomst",
        ),
        (
            "mendeleev",
            "symbolen",
            "in cellen if",
            "in cellen[:2] if",
            "symbolen-test",
            "hoe vaak je lus rondgaat",
        ),
        (
            "mendeleev",
            "alle_coordinaten",
            "lees_puzzel(bestand))",
            "lees_puzzel(bestand)[:1])",
            "alle_coordinaten-test",
            "hoe vaak je lus rondgaat",
        ),
        (
            "mendeleev",
            "verborgen_naam",
            "in volgorde)",
            "in volgorde[:1])",
            "verborgen_naam-test",
            "hoe vaak je lus rondgaat",
        ),
        (
            "inventaris",
            "Inventaris",
            "= zinnetje[i]",
            "= zinnetje[i]; return self",
            "Inventaris-test-plaats",
            "staat binnen een lus",
        ),
        (
            "inventaris",
            "Inventaris",
            "not in rij for rij in self.rooster",
            "not in rij for rij in self.rooster[:1]",
            "Inventaris-test-volledig",
            "elk vakje van elke rij",
        ),
        (
            "inventaris",
            "Inventaris",
            "int(delen[2]), int(delen[3])",
            "delen[2], delen[3]",
            "controle-lees_positie",
            "Maak getallen",
        ),
        (
            "caesar",
            "encipher",
            "list_to_str([rot(c, n) for c in s])",
            "rot(s[0], n) + encipher(s[1:], n)",
            "encipher-test",
            "basisgeval",
        ),
        ("caesar", "decipher", ", key=log_score", "", "decipher-test", "je score mee"),
        ("caesar", "gensort", "[kleinste] +", "kleinste +", "gensort-test", "[getal] wel"),
        ("caesar", "make_change", "use_it is False", "not use_it", "make_change-test", "gelukt is"),
    ],
)
def test_a_common_slip_gets_a_tip(kernel, pristine, assignment, answer, right, wrong, check, tip):
    student = Student(kernel, pristine, assignment)
    for name in student.model:
        student.solve(name)
    student.solve(answer, right, wrong)
    assert tip in student.run(check)


def test_a_class_without_the_helper_earns_everything(course):
    with_helper = model_answers(course, "inventaris")["Inventaris"]
    renamed = with_helper.replace("lees_positie", "ontleed")
    helper = "\n    def lees_positie(self, positie):\n        "
    classes = {
        "absent": renamed,
        "skeleton": f"{renamed}{helper}raise NotImplementedError",
        "wrong": f"{renamed}{helper}return 1 / 0",
    }
    for student, source in classes.items():
        submit(course, student, solved(course, "inventaris", Inventaris=source), "inventaris")
    results = grade(course, "inventaris")
    assert [(result.points, told(result)) for result in results] == [(50, [])] * 3


@pytest.mark.parametrize("handout", ["folder", "one file"])
def test_each_file_that_a_check_names_is_in_the_folder(pristine, handout, tmp_path):
    checks = [one.source for one in blank(pristine, "mendeleev").cells if ".score()" in one.source]
    folder = pristine.release("mendeleev")
    if handout == "one file":
        alone = nbformat.read(pristine.root / "release" / "mendeleev.ipynb", 4)
        alone.cells = [cell(alone, "setup")]
        run_in_kernel(alone, tmp_path)
        folder = tmp_path
    named = set(re.findall(r"\w+\.(?:txt|csv)", " ".join(checks)))
    assert len(named) == 7 and named <= {path.name for path in folder.iterdir()}

    # A check reads its own copy, so the call that it shows can be repeated only if they agree.
    copies = {}
    for check in checks:
        source = check.replace("test.file(", "copies.setdefault(")
        exec(source.removesuffix("test.score()"), {"copies": copies})
    assert copies.keys() == named - {"puzzel.txt", "symbolen.csv"}
    for name, content in copies.items():
        assert (folder / name).read_text() == content


def test_the_second_puzzle_hides_a_name_that_the_handout_does_not_give(pristine):
    folder = ROOT / "source" / "mendeleev"
    model = solutions(folder / "mendeleev.ipynb")
    elements = model.symbolen(folder / "symbolen.csv", 2)
    assert model.verborgen_naam(folder / "raadsel.txt", elements) == "ALFREDNOBEL"
    assert "nobelium" in (folder / "symbolen.csv").read_text()
    text = "\n".join(one.source for one in blank(pristine, "mendeleev").cells)
    assert not re.search("alfred|nobel", text, re.I)
