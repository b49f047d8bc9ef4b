"""A master proves itself, and a teacher's edits and slips come out right or aloud."""

import errno
import os
import shutil
import stat
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

import tiny
from coursepack.check import check_master
from coursepack.cli import main
from coursepack.course import Course
from coursepack.course.errors import CourseError
from coursepack.grading import grade
from coursepack.init import init
from coursepack.master.assignment import Assignment
from coursepack.release import release
from coursepack.results import outcomes, results
from programs import run
from support import POINTS, ROOT, solved, submit

ME = "student-01"


@pytest.fixture
def said(small, monkeypatch, capsys):
    """Runs a command in the small course. Gives its exit code and all that it printed."""
    monkeypatch.chdir(small.root)

    def command(line):
        return main(line.split()), "".join(capsys.readouterr())

    return command


def released(course):
    paths = (course.root / "release").rglob("*")
    return {path: path.read_bytes() for path in paths if path.is_file() and path.suffix != ".pyc"}


def add(*cells):
    return lambda master: master.cells.extend(cells)


def plain(source, points=2, name="dubbel-test-plain"):
    return tiny.labelled(name, source, "grade locked", points)


@pytest.mark.parametrize("assignment", POINTS)
def test_our_masters_are_sound(pristine, assignment):
    proof = check_master(Assignment.load(pristine, assignment))
    assert (proof.points, proof.problems) == (POINTS[assignment], [])
    assert proof.warnings == []


class Slip(NamedTuple):
    change: Callable  # edits the master
    told: list[str]  # parts of what the teacher must read


SLIPS = {
    "wrong value": Slip(
        tiny.replace(
            "dubbel-test",
            "905):\n        test.call(x).returns(2",
            "905):\n        test.call(x).returns(3",
        ),
        ["cell dubbel-test", "`dubbel(731)` gives 1462, not 2193"],
    ),
    "typo in a hidden case": Slip(
        tiny.replace("dubbel-test", "(731, 905)", "(731, Flase)"),
        ["cell dubbel-test: the test breaks", "'groot'", "Flase"],
    ),
    "typo in a visible case": Slip(
        tiny.replace("dubbel-test", "returns(6)", "returns(Flase)"),
        ["cell dubbel-test: the test breaks", "`test.call(3).returns(Flase)`", "NameError"],
    ),
    "case without a result": Slip(
        tiny.replace("dubbel-test", "call(3).returns(6)", "run('x = dubbel(3)').returns(6)"),
        ["cell dubbel-test", "the last line of a case must be an expression"],
    ),
    "wrong model": Slip(
        tiny.replace("kwadraat", "x * x", '"FOUT"'), ["`kwadraat(3)` gives 'FOUT'"]
    ),
    "model with a syntax error": Slip(
        tiny.replace("kwadraat", "x * x", "x *"), ["cell kwadraat: Syn"]
    ),
    "no score": Slip(tiny.replace("dubbel-test", "test.score()", ""), ["not end with .score()"]),
    "package that is not installed": Slip(
        add(new_code_cell("import nergens")), ["imports nergens, which is not installed. Install"]
    ),
    "hidden tests in a manually graded answer": Slip(
        add(
            tiny.labelled("m", "### BEGIN HIDDEN TESTS\n### END HIDDEN TESTS", "grade solution", 1)
        ),
        ["its type is not Autograded tests"],
    ),
    "no set-up": Slip(lambda master: master.cells.pop(0), ["name 'Test' is not defined"]),
    "free points": Slip(add(plain("assert dubbel")), ["the blank handout earns 2 points"]),
    "hidden name in view": Slip(
        add(plain("### BEGIN HIDDEN TESTS\n_n = 2\n### END HIDDEN TESTS\nassert dubbel(1) == _n")),
        ["without the hidden tests", "_n"],
    ),
    "solution in an unmarked cell": Slip(
        add(new_code_cell("### BEGIN SOLUTION\nx = 1\n### END SOLUTION")),
        ["has a solution, but is not an answer cell"],
    ),
}


@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
def test_a_slip_fails_the_check_and_is_not_released(small, said, slip):
    before = released(small)
    tiny.edit(small, slip.change)
    for command in ("check", "release som"):
        code, text = said(command)
        assert code == 1 and all(part in text for part in slip.told), text
    assert released(small) == before


def test_unchecked_goes_ahead(small, said):
    tiny.edit(small, tiny.replace("dubbel-test", "returns(6)", "returns(7)"))
    code, _ = said("release --unchecked")
    assert code == 0
    assert "returns(7)" in (small.release("som") / "som.ipynb").read_text()


@pytest.mark.parametrize("slip", ["typo in a hidden case", "wrong value"])
def test_a_broken_test_is_named_once_and_gives_no_grade(small, said, slip):
    tiny.hand_in(small, ME)
    tiny.hand_in(small, "student-02")
    tiny.hand_in(small, "student-03", dubbel="")
    tiny.edit(small, SLIPS[slip].change)
    _, text = said("grade som")
    assert text.count("'groot'") == 1
    assert [result.points for result in results(small, "som")] == [None, None, 10]
    assert tiny.page(small, ME) is None
    tiny.mark(small, ME, score=10)
    assert [result.points for result in results(small, "som")] == [20, None, 10]
    nbformat.write(tiny.master(), small.master("som"))
    assert [result.points for result in grade(small, "som")] == [20, 20, 10]


def test_nbval_fails_when_a_model_solution_misses_a_point(small):
    shutil.copy(ROOT / "source" / "conftest.py", small.root / "source")
    tiny.edit(small, tiny.replace("kwadraat", "x * x", "x * x % 1000"))
    done = run(small.root, "pytest", "--nbval-lax", "source", check=False)
    assert "1 failed, 5 passed" in done.stdout and "kwadraat(731)" in done.stdout


def test_a_new_weight_in_the_panel_scales_the_groups(small):
    tiny.edit(small, tiny.reweigh("dubbel-test", 3))
    tiny.edit(small, tiny.reweigh("kwadraat-test", 17))
    release(small, "som")
    tiny.hand_in(small, ME)
    tiny.hand_in(small, "student-02", dubbel=tiny.HALF)
    assert [result.points for result in grade(small, "som")] == [20, 18.8]
    assert "groot (0/1,2)" in tiny.page(small, "student-02")
    submitted = small.submitted(ME, "som") / "som.ipynb"
    validated = run(small.root, "nbgrader", "validate", submitted, small.master("som"))
    assert validated.stdout.count("Success") == 2


def test_an_exercise_is_dropped_at_nobodys_cost_by_giving_it_no_points(course, caplog):
    submit(course, ME, solved(course, rot=""))
    tiny.edit(course, tiny.reweigh("rot-test", 0), "caesar")
    tiny.edit(course, tiny.reweigh("rot-rules", 0), "caesar")
    assert (grade(course, "caesar")[0].points, caplog.text) == (70, "")


NEEDS_DUBBEL = """own = dubbel
del dubbel
try:
    vier(1)
except NameError:
    pass
else:
    raise AssertionError("gebruik dubbel")
finally:
    dubbel = own"""


def test_plain_asserts_work_as_in_nbgrader(small):
    hidden = '### BEGIN HIDDEN TESTS\nassert vier(77) == 308, "geheim"\n### END HIDDEN TESTS'
    cells = [
        tiny.labelled(
            "vier", tiny.ANSWER.format(name="vier", value="dubbel(dubbel(x))"), "solution"
        ),
        plain(f'assert vier(3) == 12, "Twee keer dubbel."\n{hidden}', 4, "vier-test"),
        plain(NEEDS_DUBBEL, 1, "vier-test-dubbel"),
        tiny.labelled("q1", "### BEGIN SOLUTION\ngetal = 42\n### END SOLUTION", "solution"),
        plain("2 if getal == 42 else 0.5", 2, "q1-test"),
    ]
    tiny.edit(small, add(*cells))
    release(small, "som")
    tiny.hand_in(small, ME)
    tiny.hand_in(small, "student-02", vier="def vier(x):\n    return x", q1="getal = 1")
    tiny.hand_in(small, "student-03", vier="def vier(x):\n    return dubbel(dubbel(x % 10))")
    (small.root / "course.toml").write_text("[som]\nreveal = true")
    assert [result.points for result in grade(small, "som")] == [27, 20.5, 23]
    page = tiny.page(small, "student-02")
    assert "assert vier(3) == 12" in page and "<div>Twee keer dubbel.</div>" in page
    assert not any(text in tiny.page(small, "student-03") for text in ("geheim", "vier(77)"))


def test_each_ignored_setting_gets_one_warning(small, said):
    names = ["Autograde.create_student", "BaseConverter.pre_convert_hook", "Execute.timeout"]
    tiny.configure(small, "\n".join(f"c.{name} = False" for name in names))
    shutil.copytree(small.source("som"), small.source("nog"))
    (small.source("nog") / "som.ipynb").rename(small.master("nog"))
    code, text = said("release")
    assert code == 0 and [text.count(name) for name in names] == [1, 1, 1]
    assert text.count("is not used") == 3


def test_a_header_is_found_from_any_folder(small):
    header = new_notebook(cells=[tiny.labelled("kop", "EEN = 1", "locked")])
    nbformat.write(header, small.root / "source" / "header.ipynb")
    course = tiny.configure(small, 'c.IncludeHeaderFooter.header = "source/header.ipynb"')
    release(course, "som")
    tiny.hand_in(course, ME, dubbel="def dubbel(x):\n    return 2 * x * EEN")
    assert grade(course, "som")[0].points == 20 and len(outcomes(course, "som", ME)) == 2


@pytest.mark.skipif(os.name != "posix", reason="needs groups")
def test_groupshared_opens_what_a_run_writes_to_the_group(small):
    course = tiny.configure(small, "c.CourseDirectory.groupshared = True")
    tiny.hand_in(course, ME)
    grade(course, "som")
    paths = [course.root / ".coursepack.lock", course.root / "gradebook.db"]
    paths += [*course.root.glob("autograded/**/*"), *course.root.glob("feedback/**/*")]
    assert all(path.stat().st_mode & stat.S_IWGRP for path in paths if path.exists())
    assert course.autograded(ME, "som").stat().st_mode & stat.S_ISGID


def test_a_refusal_counts_the_masters_own_cells(small):
    header = new_notebook(cells=[new_code_cell("EEN = 1"), new_code_cell("TWEE = 2")])
    nbformat.write(header, small.root / "source" / "header.ipynb")
    course = tiny.configure(small, 'c.IncludeHeaderFooter.header = "source/header.ipynb"')
    tiny.edit(course, SLIPS["solution in an unmarked cell"].change)
    with pytest.raises(CourseError, match="cell 6 has a solution"):
        release(course, "som")


def test_a_second_notebook_with_graded_cells_is_refused(small, said):
    tiny.hand_in(small, ME)
    shutil.copy(small.master("som"), small.source("som") / "som-plot.ipynb")
    for command in ("check", "release som --unchecked", "grade som"):
        code, text = said(command)
        assert code == 1 and "som-plot.ipynb has graded cells" in text and "rename som." in text


def test_bare_pytest_collects_only_the_masters(course):
    submit(course, ME, solved(course))
    submit(course, ME, b"raise SystemExit", name="conftest.py")
    for arguments in ([], ["."]):
        done = run(course.root, "pytest", "--nbval", "--collect-only", "-q", *arguments)
        assert "source/caesar" in done.stdout and "submitted" not in done.stdout


def test_a_misnamed_master_is_said_aloud(small, said):
    small.source("nieuw").mkdir()
    shutil.copy(small.master("som"), small.source("nieuw") / "Untitled.ipynb")
    code, text = said("release")
    assert code == 0 and "to nieuw.ipynb" in text
    code, text = said("release nieuw")
    assert code == 1 and "Untitled.ipynb to nieuw.ipynb" in text


def test_a_full_disk_leaves_the_old_release_whole(small, said, monkeypatch):
    before = released(small)
    write = Path.write_bytes
    (small.source("som") / "data.txt").write_text("nieuw")
    tiny.edit(small, add(new_code_cell("# nieuw")))

    def fill_up(path, content):
        if path.name == ".som.zip.part":
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fill_up)
    code, text = said("release")
    assert code == 1 and "No space left" in text and released(small) == before


def test_a_folder_with_brackets_makes_a_whole_course(tmp_path, pristine):
    course = init(tmp_path / "Python [2026]")
    assert (course.root / "course.toml").is_file()
    assert (course.root / "source/conftest.py").is_file()
    assert list(released(course).values()) and len(released(course)) == len(released(pristine))
    assert Course.open(course.root).assignments() == list(POINTS)


def test_a_method_with_a_name_like_one_of_our_rules_is_left_alone(small, said):
    helper = "class _Kluis:\n    def require_pin(self, x):\n        return 2 * x\n"
    stand_in = f"{helper}_kluis = _Kluis()\ntest.stand_in(lambda x: _kluis.require_pin(x))\n### END"
    tiny.edit(small, tiny.replace("dubbel-test", "### END", stand_in))
    assert said("check som")[0] == 0
