"""What Inventaris promises, for single mistakes and a seeded sample of pairs of them."""

import itertools
import random

import pytest

from coursepack.grading import grade
from support import solved, submit

PREFIX = "Inventaris-test-"
ADVISED = """
NAMEN = "ONE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN ELEVEN TWELVE".split()

class Inventaris:
    def __init__(self, n, m):
        self.n = n
        self.m = m
        self.rooster = [["#"] * m for _ in range(n)]
        self.aantallen = {}

    def __str__(self):
        regels = ["".join(rij) for rij in self.rooster]
        return "\\n".join(regels)

    def plaats(self, letter, aantal, positie):
        assert letter in list("ABCDEFGHIJKLMNOPQRSTUVWXYZ"), "ongeldige letter"
        assert letter not in self.aantallen, "letter reeds gebruikt"
        a, _, b = positie[1:].partition(":")
        assert positie[:1] in ("H", "V") and a.isdigit() and b.isdigit(), "ongeldige positie"
        a, b = int(a) - 1, int(b) - 1
        zin = NAMEN[aantal - 1] + "-" + letter
        vakjes = [(a, b + i) if positie[0] == "H" else (a + i, b) for i in range(len(zin))]
        for r, k in vakjes:
            assert 0 <= r < self.n and 0 <= k < self.m, "ongeldige positie"
        for r, k in vakjes:
            assert self.rooster[r][k] == "#", "positie reeds gebruikt"
        for (r, k), teken in zip(vakjes, zin):
            self.rooster[r][k] = teken
        self.aantallen[letter] = aantal
        return self

    def opgelijste_voorkomens(self):
        return dict(self.aantallen)

    def waargenomen_voorkomens(self):
        tekens = [teken for rij in self.rooster for teken in rij]
        return {teken: tekens.count(teken) for teken in tekens if teken.isupper()}

    def volledig(self):
        for rij in self.rooster:
            if "#" in rij:
                return False
        return True

    def zelfbeschrijvend(self):
        klopt = self.opgelijste_voorkomens() == self.waargenomen_voorkomens()
        return self.volledig() and klopt
"""
# By the method's first step: the text that is right, and the text that takes its place.
MISTAKES = {
    "str": {
        "final newline": ('"\\n".join(regels)', '"\\n".join(regels) + "\\n"'),
        "str prints": ('return "\\n".join(regels)', 'print("\\n".join(regels))'),
        "rows upside down": ("for rij in self.rooster]", "for rij in self.rooster[::-1]]"),
        "shared rows": ('[["#"] * m for _ in range(n)]', '[["#"] * m] * n'),
        "parameters swapped": ("(self, n, m", "(self, m, n"),
        "attributes swapped": ("self.n = n\n        self.m = m", "self.n = m\n        self.m = n"),
        "no self": ("self.aantallen = {}", "aantallen = {}"),
        "shared counts": ("self.aantallen = {}", "Inventaris.aantallen = {}"),
        "_init_": ("__init__", "_init_"),
    },
    "plaats": {
        "exact fit refused": ("k < self.m,", "k < self.m - 1,"),
        "row 1 refused": ("0 <= r", "0 < r"),
        "no lower bound": ("0 <= k", "k"),
        "refuses everything": ("assert letter in list(", "assert False and list("),
        "off by one": ("int(a) - 1, int(b) - 1", "int(a), int(b)"),
        "directions swapped": ('positie[0] == "H"', 'positie[0] == "V"'),
        "returns nothing": ("        return self\n", ""),
        "a space": ('+ "-" +', '+ " " +'),
        "misspelt number": ("TWELVE", "TWELF"),
        "notes a wrong count": ("[letter] = aantal", "[letter] = aantal - 1"),
        "no overlap check": ('assert self.rooster[r][k] == "#"', "assert True"),
    },
    "opgelijste_voorkomens": {
        "pairs": ("dict(self.aantallen)", "list(self.aantallen.items())"),
        "listed not written": ("return dict(self.aantallen)", "raise NotImplementedError"),
    },
    "waargenomen_voorkomens": {
        "counts spaces": ("teken.isupper()", 'teken != "#"'),
        "each letter once": ("tekens.count(teken)", "1"),
    },
    "volledig": {
        "no return True": ("        return True\n", ""),
        "first row only": ("        return True\n", "            return True\n"),
    },
    "zelfbeschrijvend": {
        "no brackets": ("self.volledig() and", "self.volledig and"),
        "compares the methods": (
            "() == self.waargenomen_voorkomens()",
            " == self.waargenomen_voorkomens",
        ),
        "only full": (" and klopt", ""),
    },
}
METHOD_OF = {name: method for method, mistakes in MISTAKES.items() for name in mistakes}
EDITS = {name: edit for mistakes in MISTAKES.values() for name, edit in mistakes.items()}
STORAGES = {
    "advised": [],
    "asks a later method": [("not in self.aantallen", "not in self.opgelijste_voorkomens()")],
    "other names": [("rooster", "veld"), ("aantallen", "lijst")],
    "other counts": [("aantallen", "lijst")],
    "dots": [('"#"', '"."'), ('"".join(rij)', '"".join(rij).replace(".", "#")')],
}
OTHER_STORAGES = ["other names", "other counts", "dots"]


def written(storage, mistakes):
    """The class, or None if two of the mistakes are in the same words."""
    code = ADVISED
    for name in mistakes:
        right, wrong = EDITS[name]
        if code.count(right) != 1:
            return None
        code = code.replace(right, wrong)
    for old, new in STORAGES[storage]:
        code = code.replace(old, new)
    return code


def sample():
    """Each mistake alone, pairs of mistakes, and what those pairs are compared with."""
    rng = random.Random(0)
    pairs = [pair for pair in itertools.combinations(EDITS, 2) if written("advised", pair)]
    pairs = [pair for pair in pairs if METHOD_OF[pair[0]] != METHOD_OF[pair[1]]]
    classes = [(storage, ()) for storage in STORAGES]
    classes += [("advised", (name,)) for name in EDITS]
    for storage in STORAGES:
        for pair in rng.sample(pairs, 30 if storage == "advised" else 4):
            classes += [(storage, pair), (storage, pair[:1]), (storage, pair[1:])]
    return list(dict.fromkeys(classes + [("advised", mix) for mix in KNOWN_SCORES]))


THREE = ("exact fit refused", "no return True", "compares the methods")
KNOWN_SCORES = {THREE: 31, (*THREE, "final newline"): 26, ("shared rows",): 45}


@pytest.fixture(scope="module")
def graded(copy_course):
    course = copy_course()
    classes = {f"s{number:03}": key for number, key in enumerate(sample())}
    for student, key in classes.items():
        notebook = solved(course, "inventaris", Inventaris=written(*key))
        submit(course, student, notebook, "inventaris")
    return {classes[result.student]: result for result in grade(course, "inventaris")}


def charged(result, graded):
    """The methods whose steps lost points."""
    full = graded["advised", ()].marks.scores
    cells = [cell for cell, score in result.marks.scores.items() if score < full[cell]]
    return {cell.removeprefix(PREFIX).replace("fouten", "plaats") for cell in cells}


def test_a_right_class_earns_everything_with_any_storage(graded):
    assert [graded[storage, ()].points for storage in STORAGES] == [50] * len(STORAGES)


def test_the_advised_storage_pays_for_exactly_the_wrong_methods(graded):
    for (storage, mistakes), result in graded.items():
        if storage not in OTHER_STORAGES:
            assert charged(result, graded) == {METHOD_OF[name] for name in mistakes}, mistakes


def test_a_wrong_method_never_passes_with_other_storage(graded):
    for (storage, mistakes), result in graded.items():
        readers = {METHOD_OF[name] for name in mistakes} - {"str", "plaats"}
        assert readers <= charged(result, graded), (storage, mistakes)
        assert (result.points < 50) == bool(mistakes), (storage, mistakes)


def test_an_extra_mistake_never_raises_the_score(graded):
    for (storage, mistakes), result in graded.items():
        if storage == "dots" and "_init_" in mistakes:
            continue  # it never makes its dots, so it runs on the advised storage as far as it can
        for fewer in itertools.combinations(mistakes, 1) if mistakes else []:
            assert result.points <= graded[storage, fewer].points, (storage, mistakes)


def test_a_step_that_pays_for_an_earlier_one_is_listed(graded):
    paid = 0
    for (storage, mistakes), result in graded.items():
        is_listed = any("may also have cost points" in line for line in result.concerns)
        methods = charged(result, graded)
        if len(methods) > 1 and methods - {METHOD_OF[name] for name in mistakes}:
            assert is_listed, (storage, mistakes)
            paid += 1
    assert paid


@pytest.mark.parametrize("mistakes", KNOWN_SCORES, ids=", ".join)
def test_known_scores(graded, mistakes):
    assert graded["advised", mistakes].points == KNOWN_SCORES[mistakes]
