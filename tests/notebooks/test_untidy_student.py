"""What a handout says to a student who runs, skips, stops and edits cells, in one real kernel."""

import re
import shutil
import textwrap

import pytest

from student import Student, start_kernel

RUN_ABOVE = "alle cellen hierboven uit"


@pytest.fixture(scope="module")
def kernel():
    with start_kernel() as started:
        yield started


@pytest.fixture
def caesar(kernel, pristine):
    student = Student(kernel, pristine, "caesar")
    student.solve("rot")
    student.run("rot-test", "rot-rules")
    return student


@pytest.fixture
def inventaris(kernel, pristine):
    return Student(kernel, pristine, "inventaris")


@pytest.fixture
def mendeleev(kernel, pristine):
    student = Student(kernel, pristine, "mendeleev")
    for name in student.model:
        student.solve(name)
        student.run(f"{name}-test")
    student.run("mijn-puzzel")
    return student


def test_the_overview_follows_the_code_and_not_the_last_check(caesar):
    assert "1 van 8" in caesar.run("voortgang")
    caesar.solve("rot", "% 26", "")
    assert "rot — verkeerde uitkomst" in caesar.run("voortgang")
    caesar.solve("rot", '"""Geef', '# """Geef')
    assert "rot — spelregel overtreden" in caesar.run("voortgang")
    caesar.solve("rot")
    assert "1 van 8" in caesar.run("voortgang")


def test_the_overview_sees_a_changed_helper_and_repeats_checks_on_files(mendeleev):
    assert "6 van 6" in mendeleev.run("voortgang")
    mendeleev.type("new", "def lees_puzzel(bestand):\n    return []")
    assert "3 van 6" in mendeleev.run("voortgang")


def test_the_overview_waits_for_a_skipped_rules_cell(caesar):
    caesar.solve("blsort")
    shown = caesar.run("blsort-test", "voortgang")
    assert "1 van 8" in shown and "blsort — spelregels nog niet gecontroleerd" in shown
    assert "2 van 8" in caesar.run("blsort-rules", "voortgang")


def test_a_stopped_check_takes_one_line_and_counts_for_nothing(caesar):
    hangs = "def rot(c, n):\n    print('nu', file=out, flush=True)\n    time.sleep(60)"
    caesar.type("rot", f"import sys, time\nout = sys.stdout\n{hangs}")
    shown = caesar.type("rot-test", caesar.cells["rot-test"], stop=True)
    assert shown == "Je hebt deze cel gestopt voordat hij klaar was." and not caesar.goes_on
    shown = caesar.run("voortgang")
    assert "0 van 8" in shown and "rot — nog niet gecontroleerd" in shown


def test_a_cell_with_a_syntax_error_leaves_old_code(caesar):
    for right, wrong in [("n):", "n)"), ("def rot", "de rot")]:
        assert "SyntaxError" in caesar.solve("rot", right, wrong)
        for cell in ("rot-test", "voortgang"):
            assert "Python kent alleen je oude code" in caesar.run(cell)
        assert "geslaagd" not in caesar.run("rot-rules")
        caesar.solve("rot")
        assert "1 van 8" in caesar.run("rot-test", "rot-rules", "voortgang")


def test_an_error_below_the_definition_leaves_the_new_code(caesar):
    caesar.type("rot", caesar.model["rot"] + "\nassert rot('a', 1) == 'x'")
    assert "alle controles geslaagd" in caesar.run("rot-test")


def test_a_helper_that_left_the_notebook_is_old_code(caesar):
    caesar.solve("lingo")
    caesar.type("lingo", caesar.model["lingo"].partition("\n\n\n")[2])
    assert "zonder_eerste staat niet meer in de cel" in caesar.run("lingo-test")


@pytest.mark.parametrize("skeleton_ran", [False, True])
def test_a_forgotten_colon_points_at_its_cell(caesar, skeleton_ran):
    if skeleton_ran:
        caesar.run("make_change")
    caesar.solve("make_change", "coins):", "coins)")
    shown = caesar.run("make_change-test")
    assert "cel met make_change gaf een foutmelding" in shown and "exact_change" not in shown


def test_a_misspelt_name_beside_the_skeleton(caesar):
    caesar.run("lingo")
    caesar.type("lingo", caesar.model["lingo"].replace("lingo", "Lingo"))
    assert "naam verkeerd gespeldlingo is nog leeg, Lingo niet" in caesar.run("lingo-test")


def test_another_exercise_is_no_misspelling_and_a_skeleton_blocks_its_caller(caesar):
    caesar.solve("decipher")
    assert "encipher: nog niet begonnen" in caesar.run("encipher", "encipher-test")
    shown = caesar.run("decipher-test")
    assert "decipher: nog niet te controleren" in shown and "encipher nodig" in shown


def test_a_check_that_runs_first_says_what_to_do(caesar):
    for cell in ("rot-test", "rot-rules", "figuur-letters", "voortgang"):
        caesar.forget()
        shown = caesar.run(cell)
        assert re.search("[Vv]oer [^.]* uit", shown) and "Error" not in shown


def test_debug_prints_under_a_figure_are_cut(caesar):
    caesar.solve("rot", "    if", "    print(c)\n    if")
    caesar.solve("encipher")
    caesar.solve("decipher")
    figure, *printed = caesar.run("geheime-tekst", "figuur-letters").strip().split("\n")
    assert figure.startswith("<Figuur") and printed == [*"Aadxa", "… en nog meer regels"]


def test_an_error_under_a_figure_shows_the_students_own_line(caesar):
    caesar.type("decipher", "def decipher(s):\n    return s[1000]")
    assert RUN_ABOVE in caesar.run("figuur-letters")
    shown = caesar.run("geheime-tekst", "decipher-test", "figuur-letters")
    assert "regel 2:  return s[1000]" in shown and "controle van decipher slaagt nog niet" in shown
    caesar.type("decipher", "def decipher(s):\n    return 3")
    shown = caesar.run("figuur-letters")
    assert "Elke tekst moet een string zijn" in shown and "Jouw code" not in shown


def test_the_counts_figure_uses_the_present_class(inventaris):
    inventaris.solve("Inventaris")
    assert "alles klopt" in inventaris.run("mijn-zinnetjes", "figuur-tellingen")
    inventaris.solve("Inventaris", "teken.isupper()", "teken != '#'")
    assert "1 verschil>" in inventaris.run("figuur-tellingen")


def test_init_with_single_underscores(inventaris):
    inventaris.solve("Inventaris", "__init__", "_init_")
    assert "twee liggende streepjes" in inventaris.run("Inventaris-test-init")


def test_a_figure_does_not_report_the_mistake_of_old_code(mendeleev):
    mendeleev.solve("alle_coordinaten", "int(cijfer)", "1 / 0")
    mendeleev.solve("alle_coordinaten", "int(cijfer)", "int(cijfer")
    shown = mendeleev.run("figuur-puzzel")
    assert "je nieuwe code is niet ingelezen" in shown and "ZeroDivisionError" not in shown


def test_a_wrong_name_is_not_called_the_solution(mendeleev):
    assert mendeleev.run("figuur-mendeleev") == "<Figuur: Jouw code vindt: MENDELEEV>"
    assert mendeleev.run("figuur-oplossing") == "<Figuur: Jouw code vindt: ALFREDNOBEL>"
    mendeleev.solve("verborgen_naam", ", key=cirkels.get", "")
    shown = mendeleev.run("figuur-mendeleev")
    assert "De controle van verborgen_naam slaagt nog niet" in shown
    assert "Jouw code vindt: DEENEVLEM" in shown


def test_a_wrong_file_name_is_not_blamed_on_the_code(mendeleev):
    mendeleev.type("mijn-puzzel", "mijn_puzzel = 'puzel.txt'")
    shown = mendeleev.run("figuur-oplossing")
    assert "geen bestand met die naam" in shown and "parameter" not in shown


def test_a_long_result_shows_its_first_differences(mendeleev):
    mendeleev.solve("alle_coordinaten", 'cijfer != "0"', "cijfer != 0")
    shown = mendeleev.run("alle_coordinaten-test")
    assert "{…, (0, 0): 0, (0, 1): 0, (0, 2): 0, (0, 3): 0, (0, 4): 0, …}  (676 in totaal)" in shown
    assert "{(0, 20): 2, (1, 1): 1, (2, 2): 7, (14, 7): 2, (17, 17): 3}" in shown
    assert len(shown) < 400 and "<mark" not in mendeleev.outputs[0]["text/html"]


ENDLESS = "def {}(*_):\n    return any(False for _ in iter(int, 1))"  # a `while` would not be run


def with_little_time(student, name):
    cell = f"{name}-test"
    student.cells[cell] = student.cells[cell].replace(
        "test.score()", "test.seconds = 0.2\ntest.score()"
    )


def test_a_time_out_leaves_nothing_behind(caesar):
    with_little_time(caesar, "decipher")
    caesar.type("encipher", ENDLESS.format("encipher"))
    caesar.solve("decipher")
    assert "tijdslimiet" in caesar.run("decipher-test")
    caesar.solve("encipher")
    caesar.solve("gensort")
    assert (
        caesar.run("geheime-tekst", "figuur-letters") == "<Figuur: Hoe vaak komt elke letter voor?>"
    )
    shown = caesar.run("invoer-boom-gensort", "figuur-boom-gensort")
    assert shown == "<Figuur: De aanroepen van gensort>"
    assert "decipher — spelregels nog niet" in caesar.run("voortgang")


def test_the_overview_finds_a_new_endless_loop(caesar):
    with_little_time(caesar, "lingo")
    caesar.solve("lingo")
    caesar.run("lingo-test")
    caesar.type("lingo", ENDLESS.format("lingo"))
    assert "lingo — tijdslimietJe code was te lang bezig" in caesar.run("voortgang")


@pytest.mark.parametrize("right, wrong", [("n):", "n)"), ("def rot", "def draai")])
@pytest.mark.parametrize("set_up_between", [True, False])
def test_code_that_ran_before_the_set_up_cell_can_be_old_too(caesar, right, wrong, set_up_between):
    caesar.forget()
    caesar.solve("rot")
    if set_up_between:
        assert "alle controles geslaagd" in caesar.run("setup", "rot-test")
    caesar.solve("rot", right, wrong)
    assert "Python kent alleen je oude code" in caesar.run("setup", "rot-test")


def test_a_skeleton_from_before_the_set_up_cell_is_known_but_not_mistaken(caesar):
    caesar.forget()
    assert "nog niet begonnen" in caesar.run("lingo", "setup", "lcs", "lingo-test")
    caesar.run("lingo")
    caesar.type("lingo", "pass")
    assert "lingo staat niet meer in de cel" in caesar.run("lingo-test")


@pytest.mark.parametrize("line", ["import string", "string = 'abc'", "def string(): pass"])
def test_any_name_that_left_the_notebook_is_old_code(caesar, line):
    caesar.type("new", line)
    caesar.solve("rot", "    if", "    string\n    if")
    caesar.type("new", f"{line}\nassert False")
    assert "alle controles geslaagd" in caesar.run("rot-test")
    caesar.type("new", "6 * 7")
    assert "string staat niet meer in de cel" in caesar.run("rot-test")
    caesar.type("new", f"%%time\n{line}")
    assert "alle controles geslaagd" in caesar.run("rot-test")
    caesar.deleted = ["new"]
    assert "is weggehaald" in caesar.run("rot-test")


def test_a_deletion_that_was_undone_does_not_count(caesar):
    for cell, source in [("rot", caesar.model["rot"]), ("rot-test", caesar.cells["rot-test"])]:
        caesar.deleted = ["rot"]  # Run All sends the same list with each cell
        shown = caesar.type(cell, source)
    assert "alle controles geslaagd" in shown


def test_an_import_that_another_cell_has_too_is_not_old(caesar):
    caesar.solve("rot", "def rot(c, n):", "import math\ndef rot(c, n, pi=math.pi):")
    caesar.solve("encipher")
    caesar.solve("decipher")
    caesar.type("new", "import math")
    caesar.type("new", "")
    assert "alle controles geslaagd" in caesar.run("decipher-test")


def test_a_helper_is_blamed_only_while_it_is_wrong(caesar):
    caesar.forget()
    assert "bestaat niet" in caesar.run("setup", "supplied", "rot-test")
    caesar.solve("rot")
    caesar.type("encipher", "def encipher(s, n):\n    return rot(s[0], n)")
    assert "Begin daar" not in caesar.run("encipher-test")
    caesar.solve("rot", "% 26", "")
    assert "Dit bouwt voort op rot" in caesar.run("encipher-test")


def test_after_a_restart_no_correct_line_is_blamed(caesar):
    caesar.forget()
    caesar.run("setup")
    caesar.solve("gensort")
    for cell in ("gensort-test", "voortgang", "figuur-boom-gensort"):
        shown = caesar.run("invoer-boom-gensort", cell)
        assert shown.count("Python kent de naam rem_one niet") == 1 and RUN_ABOVE in shown
        assert "Jouw code" not in shown and "✗" not in shown and "<Figuur" not in shown
    assert RUN_ABOVE in caesar.type("gensort-asserts", "assert gensort([1]) == [1]")
    assert "alle controles geslaagd" in caesar.run("supplied", "gensort-test")


def test_a_typing_error_gets_the_name_that_was_meant(caesar):
    caesar.type("rot", "def rot(c, n):\n    letter = c\n    return leter")
    shown = caesar.run("rot-test")
    assert "de naam leter" in shown and "Bedoel je letter?" in shown


def test_a_renamed_function_in_colab(kernel, pristine):
    student = Student(kernel, pristine, "caesar", "colab")
    student.solve("rot")
    student.solve("rot", "def rot", "def draai")
    assert "rot staat niet meer in de cel" in student.run("rot-test")


def test_a_debug_print_is_not_taken_for_the_answer(caesar):
    caesar.type("rot", "def rot(c, n):\n    print(c)\n    if c == 'z':\n        return 'a'")
    shown = caesar.run("rot-test")
    assert "Heeft elk geval een return" in shown and "in plaats van" not in shown


def test_the_overview_gives_a_second_definition_as_the_reason(caesar):
    caesar.solve("gensort")
    assert "alle controles geslaagd" in caesar.run("gensort-test")
    caesar.type("new", "def rem_one(e, s):\n    return s.replace(e, '', 1)")
    shown = caesar.run("voortgang")
    assert "gensort — foutmelding" in shown and "rem_one staat er twee keer" in shown
    assert "rem_one staat er twee keer" in caesar.run("supplied", "gensort-test")


def test_an_answer_above_its_skeleton(caesar):
    caesar.type("rot", f"{caesar.model['rot']}\n{caesar.cells['rot']}")
    assert "rot staat er twee keer" in caesar.run("rot-test")
    caesar.type("new", caesar.model["blsort"])
    assert "blsort staat er twee keer" in caesar.run("blsort", "blsort-test")


VOLLEDIG = "def volledig(self):\n    return True\n"


def indented(method, more):
    """A change to the class, which moves one whole method to the left or the right."""

    def move(match):
        return textwrap.indent(textwrap.dedent(match[0]), " " * (4 + more))

    return lambda source: re.sub(
        rf"    def {method}\(.*?(?=\n    def |\Z)", move, source, flags=re.S
    )


def followed_by(body):
    return lambda source: f"{source}\n    def volledig(self): {body}"


@pytest.mark.parametrize(
    "change, check, says",
    [
        (indented("volledig", -4), "volledig", "volledig staat buiten de klasse"),
        (indented("volledig", -4), "zelfbeschrijvend", "zelfbeschrijvend staat binnen volledig"),
        (indented("volledig", 4), "volledig", "volledig staat binnen waargenomen_voorkomens"),
        (indented("__init__", -4), "init", "__init__ staat buiten de klasse"),
        (indented("__str__", -4), "str", "__str__ staat buiten de klasse"),
        (followed_by("raise NotImplementedError"), "volledig", "volledig staat er twee keer"),
        (followed_by("raise NotImplementedError"), "zelfbeschrijvend", "staat er twee keer"),
        (followed_by("return False"), "volledig", "volledig staat er twee keer"),
    ],
)
def test_a_method_in_the_wrong_place(inventaris, change, check, says):
    inventaris.type("Inventaris", change(inventaris.model["Inventaris"]))
    shown = inventaris.run(f"Inventaris-test-{check}")
    assert shown.count(says) == 1
    assert "bestaat niet" not in shown and "nog niet begonnen" not in shown
    inventaris.solve("Inventaris")
    assert inventaris.run(f"Inventaris-test-{check}").endswith("alle controles geslaagd")


def test_a_method_in_a_cell_of_its_own(inventaris):
    inventaris.run("Inventaris")
    inventaris.type("new", VOLLEDIG)
    assert "volledig staat buiten de klasse" in inventaris.run("Inventaris-test-volledig")


@pytest.mark.parametrize(
    "right, wrong, first, later, named",
    [
        ('"#" not in', '"#" in', "volledig", "zelfbeschrijvend", "volledig"),
        ("kolom + i)", "kolom + i + 1)", "plaats", "volledig", "plaats"),
        ('"\\n".join', '" ".join', "str", "plaats", "__str__"),
    ],
)
def test_a_step_points_at_the_step_that_it_builds_on(inventaris, right, wrong, first, later, named):
    inventaris.solve("Inventaris", right, wrong)
    assert "bouwt voort" not in inventaris.run(f"Inventaris-test-{first}")
    assert f"Dit bouwt voort op {named}," in inventaris.run(f"Inventaris-test-{later}")


def test_a_function_builds_only_on_the_methods_that_it_calls(inventaris):
    inventaris.solve("Inventaris", "([HV])", "([H])")
    inventaris.run(*(name for name in inventaris.cells if name.startswith("Inventaris-test")))
    inventaris.solve("plekken")
    assert "Dit bouwt voort op plaats," in inventaris.run("plekken-test")
    inventaris.solve("Inventaris", "assert letter not in self.aantallen", "assert True")
    assert "Dit bouwt voort op plaats," in inventaris.run("plekken-test")
    inventaris.solve("Inventaris", '"#" not in', '"#" in')
    inventaris.solve("plekken", '"HV"', '"H"')
    assert "bouwt voort" not in inventaris.run("plekken-test")


def test_a_loop_in_an_unchecked_exercise_is_named(caesar):
    caesar.forget()
    caesar.run("setup", "supplied")
    caesar.solve("rot", "    if", "    for _ in c: pass\n    if")
    caesar.solve("encipher")
    assert "De lus staat in rot" in caesar.run("encipher-test")
    assert "alle controles geslaagd" in caesar.run("rot-test", "encipher-test")


def test_a_tree_offers_the_case_that_fails(caesar):
    caesar.solve("lcs", ", key=len", "")
    shown = caesar.run("lcs-test", "invoer-boom-lcs", "figuur-boom-lcs")
    assert "lcs('zab', 'abz')" in shown and "Teken de boom eens met deze invoer" in shown
    assert shown.endswith("<Figuur: De aanroepen van lcs>")


def test_a_figures_input_is_not_blamed_on_the_code(caesar):
    caesar.solve("lcs")
    caesar.type("invoer-boom-lcs", 'boom_woorden = ("bos")')
    shown = caesar.run("figuur-boom-lcs")
    assert "Heb je de invoer veranderd?" in shown and "code" not in shown


@pytest.mark.parametrize("content", ["", "1" * 26, None])
def test_a_changed_data_file_is_not_blamed_on_the_code(mendeleev, tmp_path, content):
    folder = shutil.copytree(mendeleev.folder, tmp_path / "copy")
    mendeleev.type("new", f"%cd -q {folder}")
    mendeleev.run("setup")
    says = f"puzzel.txt in de map {folder}" if content is None else "is leeg of veranderd"
    (folder / "puzzel.txt").unlink()
    if content is not None:
        (folder / "puzzel.txt").write_text(content)
    for cell in ("alle_coordinaten-test", "verborgen_naam-test", "voortgang"):
        shown = mendeleev.run(cell)
        assert says in shown and "✗" not in shown
    shown = mendeleev.run("figuur-puzzel")
    assert says in shown and "Jouw code" not in shown


def test_a_mistake_on_an_unchanged_data_file_is_the_codes(mendeleev):
    for name in ("symbolen", "alle_coordinaten", "geldige_coordinaten", "verborgen_naam"):
        only_own_files = "    assert bestand not in ('puzzel.txt', 'symbolen.csv')\n    return "
        start, _, end = mendeleev.model[name].rpartition("    return ")
        mendeleev.type(name, start + only_own_files + end)
        assert f"{name}: foutmelding" in mendeleev.run(f"{name}-test")


def test_a_very_long_expression_troubles_no_diagnosis(inventaris):
    long = " + ".join(["1"] * 450)
    code = inventaris.model["Inventaris"].replace("return all(", f"print({long}) == all(")
    assert inventaris.type("Inventaris", f"{code}\nsom = {long}") == ""
    assert "volledig: print in plaats van return" in inventaris.run("Inventaris-test-volledig")


def test_the_set_up_cell_says_that_it_ran(caesar):
    assert caesar.run("setup") == "De controles staan klaar.\n"
