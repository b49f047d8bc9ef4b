"""Model-written Inventaris classes: each storage, with any of the ordinary mistakes put in."""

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
        "one line": ('"\\n".join(regels)', '"".join(regels)'),
        "spaces between": ('"".join(rij)', '" ".join(rij)'),
        "always empty": ('["".join(rij) for', '["#" * self.m for'),
        "shared rows": ('[["#"] * m for _ in range(n)]', '[["#"] * m] * n'),
        "parameters swapped": ("(self, n, m", "(self, m, n"),
        "attributes swapped": ("self.n = n\n        self.m = m", "self.n = m\n        self.m = n"),
        "no self": ("self.aantallen = {}", "aantallen = {}"),
        "shared counts": ("self.aantallen = {}", "Inventaris.aantallen = {}"),
        "_init_": ("__init__", "_init_"),
        "init stops at once": ("self.n = n\n", "self.n = N\n"),
        "wrong filling": ('[["#"] * m for', '[["_"] * m for'),
        "a row short": ("in range(n)]", "in range(1, n)]"),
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
FULL = ADVISED[ADVISED.index("        for rij in self.rooster:") : ADVISED.index("\n    def zelf")]
# The changes that give the class another storage. They are made after the mistakes above.
STORAGES = {
    "advised": [],
    "asks a later method": [("not in self.aantallen", "not in self.opgelijste_voorkomens()")],
    "other names": [("rooster", "veld"), ("aantallen", "lijst"), ("self.n", "self.hoogte")],
    "other counts": [("aantallen", "lijst")],
    "a counter": [
        (FULL, "        return self.vrij == 0\n"),
        ("        self.rooster = ", "        self.vrij = n * m\n        self.rooster = "),
        ("        self.aantallen[", "        self.vrij -= len(zin)\n        self.aantallen["),
    ],
    "spaces": [('+ "-" +', '+ " " +'), ('"".join(rij)', '"".join(rij).replace(" ", "-")')],
    "dots": [
        ('[["#"]', '[["."]'),
        ('= "#"', '= "."'),
        ('"#" in', '"." in'),
        ('"".join(rij)', '"".join(rij).replace(".", "#")'),
    ],
    "strings": [
        ('[["#"] * m for', '["#" * m for'),
        ("[r][k] = teken", "[r] = self.rooster[r][:k] + teken + self.rooster[r][k + 1 :]"),
    ],
    "columns": [
        ('[["#"] * m for _ in range(n)]', '[["#"] * n for _ in range(m)]'),
        ("[r][k]", "[k][r]"),
        ("rij in self.rooster[::-1]]", "rij in list(zip(*self.rooster))[::-1]]"),
        ("rij in self.rooster]", "rij in zip(*self.rooster)]"),
    ],
    "a list of counts": [
        ("aantallen = {}", "aantallen = []"),
        ("not in self.aantallen", "not in dict(self.aantallen)"),
        ("[letter] = aantal - 1", " += [(letter, aantal - 1)]"),
        ("[letter] = aantal", " += [(letter, aantal)]"),
    ],
    "an array": [
        ('[["#"] * m for _ in range(n)]', 'numpy.full((n, m), "#")'),
        ("NAMEN = ", "import numpy\n\nNAMEN = "),
    ],
    "cells": [
        ('[["#"] * m for _ in', '{(r, k): "#" for k in range(m) for r in'),
        ("n)]\n", "n)}\n"),
        ("[r][k]", "[r, k]"),
        ("rij in self.rooster", "rij in self.rijen()"),
        (
            "    def volledig",
            "    def rijen(self):\n"
            "        kolommen = range(self.m)\n"
            "        return [[self.rooster[r, k] for k in kolommen] for r in range(self.n)]\n\n"
            "    def volledig",
        ),
    ],
}
OTHER_STORAGES = list(STORAGES)[2:]
# Mistakes that take another storage, by storage and method. They are made last.
OWN_MISTAKES = {
    "a counter": {
        "str": {"counter too high": ("= n * m", "= n * m + 1")},
        "plaats": {"counts down by one": ("-= len(zin)", "-= 1")},
        "volledig": {"one cell may stay empty": ("== 0", "<= 1")},
    },
    "spaces": {
        "waargenomen_voorkomens": {"skips dashes": ("teken.isupper()", 'teken not in "#-"')}
    },
    "dots": {
        "str": {"prints its dots": ('.replace(".", "#")', "")},
        "plaats": {"wants a #": ('== "."', '== "#"')},
        "volledig": {"looks for a #": ('"." in', '"#" in')},
    },
    "cells": {"volledig": {"loops over keys": ("rij in self.rijen():", "rij in self.rooster:")}},
}
# Pairs of which one undoes a part of the other, so that the class does more right with both.
CANCELLING = [
    {"row 1 refused", "off by one"},
    {"compares the methods", "only full"},
    {"parameters swapped", "attributes swapped"},
    {"always empty", "wrong filling"},
    {"counter too high", "one cell may stay empty"},
]


def by_name(by_method):
    return {name: edit for mistakes in by_method.values() for name, edit in mistakes.items()}


METHOD_OF = {
    name: method
    for by_method in (MISTAKES, *OWN_MISTAKES.values())
    for method, mistakes in by_method.items()
    for name in mistakes
}


def written(storage, mistakes):
    """The class, or None if these mistakes and this storage don't go together."""
    general, own = by_name(MISTAKES), by_name(OWN_MISTAKES.get(storage, {}))
    if not set(mistakes) <= {*general, *own}:
        return None
    code = _with(ADVISED, [general[name] for name in mistakes if name in general])
    if not code or (STORAGES[storage] and STORAGES[storage][0][0] not in code):
        return None
    for old, new in STORAGES[storage]:
        code = code.replace(old, new)
    return _with(code, [own[name] for name in mistakes if name in own])


def _with(code, edits):
    for right, wrong in edits:
        if code.count(right) != 1:
            return None
        code = code.replace(right, wrong)
    return code
