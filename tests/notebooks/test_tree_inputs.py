"""How many of the bank's wrong solutions show their mistake in the notebook's own call tree."""

import copy
import re
from collections import Counter
from contextlib import suppress

import pytest

from coursepack.master.versions import read, solutions
from support import ROOT, cell
from test_bank import WRONG

pytestmark = pytest.mark.quick

MASTER = ROOT / "source" / "caesar" / "caesar.ipynb"
ARGUMENTS = {
    "gensort": "[boom_lijst]",
    "lcs": "boom_woorden",
    "make_change": "[boom_bedrag, boom_munten]",
}
IN_RELEASE_1_1 = {"gensort": [[3, 1, 2]], "lcs": ["bos", "sok"], "make_change": [7, [5, 4, 3]]}
NO_TREE = ("not_started", "missing", "misspelt")


def default_input(exercise):
    names = {}
    exec(cell(read(MASTER), f"invoer-boom-{exercise}").source, names)
    return eval(ARGUMENTS[exercise], names)


def is_revealed(exercise, code, arguments):
    """Whether the top of the tree shows an error or a wrong result."""
    names = dict(vars(solutions(MASTER)))
    right = names[exercise](*arguments)
    exec(code, names)
    with suppress(Exception):
        result = names[exercise](*copy.deepcopy(arguments))
        if exercise == "make_change" and type(result) is list:
            # Both inputs can be paid in only one way.
            return Counter(map(repr, result)) != Counter(map(repr, right))
        if exercise == "lcs" and type(result) is str and len(result) == len(right):
            return not all(re.search(".*".join(result), word) for word in arguments)
        return result != right
    return True


@pytest.mark.parametrize("exercise, at_least", [("gensort", 7), ("lcs", 10), ("make_change", 12)])
def test_the_default_input_reveals_most_mistakes(exercise, at_least):
    wrong = [e for e in WRONG if e["exercise"] == exercise and e["verdict"] == "wrong"]
    codes = [entry["code"] for entry in wrong if entry["kind"] not in NO_TREE]
    before, now = (
        sum(is_revealed(exercise, code, arguments) for code in codes)
        for arguments in (IN_RELEASE_1_1[exercise], default_input(exercise))
    )
    print(f"{exercise}: {before} with the input of 1.1.0, and now {now}, of {len(codes)}")
    assert now >= at_least > before


@pytest.mark.parametrize(
    "exercise, right, wrong",
    [
        ("gensort", "rem_one(kleinste, L)", "[x for x in L if x != kleinste]"),
        ("lcs", ", key=len", ""),
        ("lcs", "lcs(s, t[1:]), lcs(s[1:], t)", "[lcs(s, t[1:])]"),
        ("lcs", "lcs(s, t[1:]), lcs(s[1:], t)", "[lcs(s[1:], t)]"),
        ("lcs", "s[0] + lcs(s[1:], t[1:])", "lcs(s[1:], t[1:]) + s[0]"),
        ("make_change", "coins[0], coins[1:])", "coins[0], coins)"),
    ],
)
def test_the_commonest_slips_are_revealed(exercise, right, wrong):
    model = cell(read(MASTER), exercise).source
    assert not is_revealed(exercise, model, default_input(exercise))
    assert is_revealed(exercise, model.replace(right, wrong), default_input(exercise))
