"""What a student reads after the commonest slips, in a real kernel."""

import pytest

from student import WARM_UP, Student, start_kernel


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


def test_an_endless_recursion_in_an_own_cell_takes_a_few_lines(caesar):
    caesar.type("lingo", "def lingo(s, t):\n    return lingo(s, t)")
    shown = caesar.type("lingo-asserts", "assert lingo('a', 'b') == 0")
    assert shown.count("\n") < 8 and not caesar.goes_on
    assert "regel 2:  return lingo(s, t)" in shown and "Is er een basisgeval" in shown


def test_an_own_cell_is_told_of_print_for_return(caesar):
    caesar.solve(
        "gensort", "return [kleinste] + gensort(rem_one(kleinste, L))", "print(gensort(L[1:]) + L)"
    )
    assert "'return' in plaats van 'print'" in caesar.type("new", "gensort([2, 1])")


def test_a_print_for_debugging_is_not_blamed(caesar):
    caesar.solve("gensort", "    if L == []:\n        return []", "    print(L)")
    shown = caesar.run("gensort-test")
    assert "ValueError" in shown and "in plaats van print" not in shown


def test_a_type_that_became_a_variable_is_named_without_any_error(caesar):
    caesar.solve(
        "blsort", "    return", "    if type(L) is not list:\n        return []\n    return"
    )
    caesar.type("new", "list = [1, 0]")
    assert "list is geen functie meer" in caesar.run("blsort-test")


def test_an_own_function_with_the_name_of_a_built_in(caesar):
    caesar.type("new", "def min(a, b):\n    return a if a < b else b")
    assert "Je hebt zelf een functie min gemaakt" in caesar.run("gensort-test")


def test_the_warm_up_asks_for_recursion_and_both_branches(caesar):
    assert "nog niet begonnen" in caesar.run("oefening-grootste_som", "controle-grootste_som")
    for right, wrong, says in [
        ("", "", "alle controles geslaagd"),
        ("L[2:]", "L[1:]", "naast elkaar staan"),
        (", grootste_som(L[1:])", ", 0", "beter laten vallen"),
        ("grootste_som(L[", "sum(L[", "moet recursief zijn"),
    ]:
        caesar.type("oefening-grootste_som", WARM_UP.replace(right, wrong))
        assert says in caesar.run("controle-grootste_som")


def test_a_long_result_says_that_it_is_an_excerpt(kernel, pristine):
    student = Student(kernel, pristine, "mendeleev")
    student.solve("alle_coordinaten", '!= "0"', "!= 0")
    assert "alleen de eerste verschillen" in student.run("alle_coordinaten-test")


def test_a_method_that_is_chosen_and_called_later_is_not_blamed(inventaris):
    chosen = "kies = self.volledig if self.n else self.__str__\n        return kies() or "
    inventaris.solve("Inventaris", "return self.volledig() and ", chosen)
    shown = inventaris.run("Inventaris-test-zelfbeschrijvend")
    assert "verkeerde uitkomst" in shown and "haakjes" not in shown


def test_a_print_is_not_blamed_for_another_error(caesar):
    caesar.type(
        "encipher", "def hulp(s):\n    print(s)\ndef encipher(s, n):\n    return s.x + hulp(s)"
    )
    shown = caesar.run("encipher-test")
    assert "AttributeError" in shown and "print in plaats van return" not in shown


def test_a_misspelt_definition_is_not_offered_as_the_right_name(kernel, pristine):
    student = Student(kernel, pristine, "caesar")
    student.type("new", "def rott(c, n):\n    return c")
    student.run("rot-test")
    student.solve("encipher")
    assert "Bedoel je rott" not in student.run("encipher-test")
