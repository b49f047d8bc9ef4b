"""No name, folder or style of the student's changes what a check or a figure shows."""

import ast
import builtins
import keyword
import random
import re
import shutil

import pytest

from student import WARM_UP, Student, start_kernel
from support import POINTS, blank

BUILT_INS = [name for name in dir(builtins) if name[0] != "_" and not keyword.iskeyword(name)]
OURS = "test Test Rules drawing figures progress display Path _opbouw _afleiders _LEEG".split()
INPUTS = ("mijn-", "invoer-", "geheime-tekst", "voorbeeld-verdubbel", "zoek-functie")
PASSED = "alle controles geslaagd"
each_assignment = pytest.mark.parametrize("assignment", POINTS)


@pytest.fixture(scope="module")
def kernel():
    with start_kernel() as started:
        yield started


class _Spared(ast.NodeTransformer):
    def visit_Name(self, node):
        if node.id in BUILT_INS and isinstance(node.ctx, ast.Load):
            return ast.Attribute(ast.Name("python", ast.Load()), node.id, ast.Load())
        return node


def spared(source):
    """The same answer, which works whatever has become of the built-ins' names."""
    code = ast.unparse(_Spared().visit(ast.parse(source)))
    return f"# Met een eigen strategie.\nimport builtins as python\n{code}"


def solved_student(kernel, course, assignment, change=str):
    student = Student(kernel, course, assignment)
    for name, source in student.cells.items():
        if name.startswith(("supplied", *INPUTS)) or name in student.model:
            student.type(name, change(student.model.get(name, source)))
    student.type("oefening-grootste_som", change(WARM_UP))
    return student


def our_cells(course, assignment):
    return [one.id for one in blank(course, assignment).cells if "jupyter" in one.metadata][1:]


def seen(student, cell):
    """The words and the pictures under a cell."""
    student.type("seed", "import random; random.seed(0)")  # one puzzle has random digits
    return student.run(cell), [data.get("image/png") for data in student.outputs]


@each_assignment
def test_every_check_and_figure_ignores_the_students_names(kernel, pristine, assignment):
    student = solved_student(kernel, pristine, assignment, spared)
    cells = our_cells(pristine, assignment)
    before = {cell: seen(student, cell) for cell in cells}
    assert all(PASSED in before[cell][0] for cell in cells if re.search("-(test|rules)", cell))
    assert all(any(before[cell][1]) for cell in cells if cell.startswith("figuur"))

    rng = random.Random(assignment)
    names = rng.sample(BUILT_INS + OURS, len(BUILT_INS + OURS))
    try:
        for name in names:
            student.type(f"own-{name}", f"{name} = {rng.choice(['7', '[1]', 'lambda: 0'])}")
            users = [cell for cell in cells if re.search(rf"\b{name}\b", student.cells[cell])]
            for cell in rng.sample(users, min(len(users), 1)):
                assert seen(student, cell) == before[cell], (name, cell)
        student.type("own-test", "test = 'van mij'")
        for cell in cells:  # with all names taken
            assert seen(student, cell) == before[cell], cell
        assert student.type("try", "test") == "'van mij'"
    finally:
        student.type("tidy", "\n".join(f"{name} = 0; del {name}" for name in names))


@each_assignment
def test_an_answer_that_needs_a_taken_name_is_told_so(kernel, pristine, assignment):
    student = solved_student(kernel, pristine, assignment)
    checks = [cell for cell in our_cells(pristine, assignment) if "-test" in cell]
    needed = set(re.findall(r"(?<![.\w])(\w+)\(", "\n".join(student.model.values())))
    for name in sorted(needed.intersection(BUILT_INS) - {"ValueError"}):
        student.type("new", f"{name} = 7")
        failed = [shown for shown in map(student.run, checks) if PASSED not in shown]
        student.type("new", f"del {name}")
        assert failed and all(f"{name} is geen functie meer" in shown for shown in failed), name


def test_a_check_that_runs_first_is_apart_too(kernel, pristine):
    student = Student(kernel, pristine, "caesar")
    student.forget()
    student.run("supplied")
    student.solve("gensort")
    student.type("new", "list = test = 7")
    assert PASSED in student.run("gensort-test")
    assert student.type("try", "list + test") == "14"


def test_an_answer_inside_a_check_is_still_the_students(kernel, pristine):
    student = Student(kernel, pristine, "caesar")
    mixed = student.cells["rot-test"].replace("test = ", f"{student.model['rot']}\ntest = ")
    assert PASSED in student.type("rot-test", mixed)
    student.type("blsort", f"{student.model['blsort']}\nprogress()")
    assert PASSED in student.run("blsort-test")


def test_another_folder_and_style_change_nothing(kernel, pristine, tmp_path):
    student = solved_student(kernel, pristine, "mendeleev")
    cells = ["symbolen-test", "verborgen_naam-test", "figuur-mendeleev"]
    before = [seen(student, cell) for cell in cells]
    student.type("new", f"import os, matplotlib.style\nos.chdir({str(tmp_path)!r})")
    student.type("new", "matplotlib.style.use(['dark_background', {'text.usetex': True}])")
    try:
        assert [seen(student, cell) for cell in cells] == before
        theirs = student.type("try", "print(os.getcwd(), matplotlib.rcParams['text.usetex'])")
        assert theirs.split() == [str(tmp_path), "True"]
    finally:
        student.type("new", "matplotlib.rcdefaults()")


def test_a_kernel_that_starts_in_another_folder_names_it(kernel, pristine, tmp_path):
    student = solved_student(kernel, pristine, "mendeleev")
    student.type("new", f"%cd -q {tmp_path}")
    shown = student.run("setup", "symbolen-test")
    assert shown.startswith("○") and f"symbolen.csv in de map {tmp_path}" in shown
    student.type("new", f"%cd -q {shutil.copytree(student.folder, tmp_path / 'copy')}")
    assert PASSED in student.run("setup", "symbolen-test")
