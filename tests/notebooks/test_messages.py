"""What a student reads after the commonest slips, in a real kernel."""

import pytest

from student import Student, start_kernel


@pytest.fixture(scope="module")
def kernel():
    with start_kernel() as started:
        yield started


@pytest.fixture
def caesar(kernel, pristine):
    student = Student(kernel, pristine, "caesar")
    for name in ("rot", "encipher", "decipher", "blsort", "gensort"):
        student.solve(name)
    return student


@pytest.fixture
def inventaris(kernel, pristine):
    return Student(kernel, pristine, "inventaris")


@pytest.mark.parametrize(
    "right, wrong, step, meant",
    [
        ("rij in self.rooster)", "rij in rooster)", "str", "self.rooster"),
        ("return self.volledig()", "return volledig()", "zelfbeschrijvend", "self.volledig"),
        ("rij in self.rooster)", "rij in self.roster)", "str", "rooster"),
    ],
)
def test_a_forgotten_self_and_a_misspelt_attribute(inventaris, right, wrong, step, meant):
    inventaris.solve("Inventaris", right, wrong)
    shown = inventaris.run(f"Inventaris-test-{step}")
    assert shown.startswith("✗") and wrong in shown and f"Bedoel je {meant}?" in shown


def test_a_typo_is_quoted_with_the_number_that_its_line_has_in_the_cell(caesar):
    caesar.type("gensort", "\n\ndef gensort(L):\n    return L and [min(l)] + gensort(L[1:])")
    shown = caesar.run("gensort-test")
    assert shown.startswith("✗") and "Bedoel je L?" in shown and "regel 4:  return L and" in shown
    assert "alle cellen" not in shown


def test_a_name_without_a_value_is_red(caesar):
    caesar.type("blsort", "def blsort(lijst):\n    return L")
    shown = caesar.run("blsort-test")
    assert shown.startswith("✗") and "de naam L niet" in shown and "return L" in shown


@pytest.mark.parametrize("name, check", [("count", "blsort"), ("max", "decipher")])
def test_a_variable_that_took_a_functions_name(caesar, name, check):
    caesar.type("new", f"{name} = 25")
    shown = caesar.run(f"{check}-test")
    assert f"{name} is geen functie meer" in shown and f"del {name}" in shown
    assert "Jouw code" not in shown
    assert f"'{name}' is geen functie meer" in caesar.type("other", f"{name}(1, [1])")
    caesar.type("new", f"del {name}")
    assert "alle controles geslaagd" in caesar.run("supplied", f"{check}-test")


def test_a_figure_does_not_wait_for_a_function_whose_name_was_taken(caesar):
    caesar.type("new", "score = score('hallo')")
    shown = caesar.run("geheime-tekst", "figuur-scores")
    assert shown.count("score is geen functie meer") == 1 and "wacht" not in shown


@pytest.mark.parametrize("value", ["score(s)", "[score(t) for t in s]", "max([s], key=score)"])
def test_a_local_variable_with_the_name_of_a_helper(caesar, value):
    caesar.solve("decipher", "    rotaties =", f"    score = {value}\n    rotaties =")
    shown = caesar.run("decipher-test")
    assert shown.startswith("✗") and "ook als variabele" in shown and "Error: cannot" in shown


def test_an_assert_that_is_the_wrong_way_round(inventaris):
    inventaris.solve("Inventaris", "letter not in self", "letter in self")
    shown = inventaris.run("Inventaris-test-fouten")
    assert "weigert een geldige aanroep" in shown
    assert "plaats('N', 2, 'H3:5')Verwachtgeen foutmelding" in shown


def test_an_error_in_a_cell_reaches_the_editor(caesar):
    assert "AssertionError" in caesar.type("new", "assert rot('a', 1) == 'x'")
    assert not caesar.goes_on


@pytest.mark.parametrize("body", ["return L and gensort(L[1:])", "return L[0], gensort(L[1:])"])
def test_the_tree_of_wrong_code_is_not_called_wrong(caesar, body):
    caesar.type("gensort", f"def gensort(L):\n    {body}")
    caesar.type("invoer-boom-gensort", "boom_lijst = []")
    shown = caesar.run("gensort-test", "figuur-boom-gensort")
    assert shown.endswith("<Figuur: De aanroepen van gensort>")
    assert "fout zijn" not in shown and "veranderd" not in shown


def test_a_loop_is_red_at_once_and_costs_only_its_own_exercise(caesar):
    caesar.solve("rot", "    if", "    for _ in c: pass\n    if")
    shown = caesar.run("rot-test")
    assert shown.startswith("✗") and "for _ in c: pass" in shown
    assert "alle controles geslaagd" in caesar.run("encipher-test")


def test_code_that_is_too_slow_is_told_what_it_computes_twice(caesar):
    caesar.type("lcs", caesar.model["lcs"].replace("max(", "max(lcs(s[1:], t), "))
    caesar.cells["lcs-test"] = caesar.cells["lcs-test"].replace("=1.2", "=1e-9")
    shown = caesar.run("lcs-test")
    assert "te traag" in shown and "lcs rekent lcs(" in shown and "meer dan eens" in shown
