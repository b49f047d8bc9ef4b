"""A right result always passes, and one of another value or type never does."""

import copy
import json
import random
import sys
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from pathlib import Path
from types import ModuleType

import pytest

from coursepack.grading.sandbox.inside.decoding import Foreign, decoded
from coursepack.grading.sandbox.inside.encoding import encoded
from puzzlekit import Test, session, texts

pytestmark = pytest.mark.quick
numpy = pytest.importorskip("numpy")  # matplotlib brings it along

SIMPLE = [0, 1, 7, 0.0, 1.0, 2.5, False, True, "", "a", "1", b"a", None]
Pair = namedtuple("Pair", "x y")


class Node:
    def __init__(self, value, other=None):
        self.value = value
        self.other = other


@dataclass
class Box:
    content: object


@dataclass(frozen=True, slots=True)
class Point:
    x: int


Colour = Enum("Colour", "RED BLUE")


def liar(base, *content, like=0):
    """An instance of a subclass of `base` that equals everything, and hashes as `like` does."""
    members = {"__eq__": lambda *_: True, "__ne__": lambda *_: False}
    members |= {"__hash__": lambda _: hash(like), "__repr__": lambda _: repr(like)}
    return type("Liar", (base,), members)(*content)


@pytest.fixture
def outcome(monkeypatch):
    """Gives the outcome of a function on the one case that `expect` completes."""
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))

    def run(function, expect, *args):
        session.namespace()["f"] = function
        test = Test("f", 1)
        expect(test.call(*args))
        found = test.score()
        assert "grader_fault" not in found.kinds, found
        return found

    return run


def as_data(value):
    """The value as the judge gets it."""
    return decoded(json.loads(json.dumps(encoded(value))))


@pytest.fixture(params=[lambda value: value, as_data], ids=["in a notebook", "at the judge"])
def passes(outcome, request, monkeypatch):
    monkeypatch.chdir(Path(__file__).parent)  # so that the classes here are the assignment's own
    return lambda result, expect: outcome(lambda: request.param(result), expect).passed


def nested(rng, depth, hashable=False):
    kinds = [tuple, frozenset] if hashable else [list, tuple, set, dict]
    if not depth or rng.random() < 0.2:
        return rng.choice(SIMPLE)
    kind = rng.choice(kinds)
    size = rng.randint(0, 3)
    if kind is dict:
        return {nested(rng, depth - 1, True): nested(rng, depth - 1) for _ in range(size)}
    return kind(nested(rng, depth - 1, hashable or kind is set) for _ in range(size))


def restated(rng, value):
    """The same value, in another order where that is free, and sometimes in a subclass."""
    if isinstance(value, dict):
        pairs = [(restated(rng, key), restated(rng, item)) for key, item in value.items()]
        return rng.choice([dict, OrderedDict])(rng.sample(pairs, len(pairs)))
    if not isinstance(value, list | tuple | set | frozenset):
        return value
    items = [restated(rng, item) for item in value]
    if isinstance(value, set | frozenset):
        rng.shuffle(items)
    if isinstance(value, tuple) and len(items) == 2:
        return Pair(*items)
    return type(value)(items)


def spoilt(rng, value):
    """The value with one part replaced: by another value or type, or by one that equals all."""
    if isinstance(value, list | tuple | set | frozenset | dict) and value and rng.random() < 0.8:
        items = list(value.items() if isinstance(value, dict) else value)
        place = rng.randrange(len(items))
        if not isinstance(value, dict):
            items[place] = spoilt(rng, items[place])
        elif rng.random() < 0.5:
            items[place] = spoilt(rng, items[place][0]), items[place][1]
        else:
            items[place] = items[place][0], spoilt(rng, items[place][1])
        return type(value)(items)
    like = value if type(value).__hash__ and value in SIMPLE else 0
    liars = [liar(object, like=like), liar(str, "?", like=like), liar(int, 99, like=like)]
    liars += [liar(float, 99, like=like), liar(list, [99]), liar(tuple, [99]), liar(dict, {9: 9})]
    others = [other for other in SIMPLE if repr(other) != repr(value)]
    twins = [other for other in others if other == value]  # such as 1.0 and True for 1
    return rng.choice(rng.choice([liars, others, twins or others]))


@pytest.mark.parametrize("seed", range(4))
def test_only_the_right_nested_value_passes(passes, seed):
    rng = random.Random(seed)
    for _ in range(100):
        expected = nested(rng, 3)
        right = restated(rng, expected)
        wrong = spoilt(rng, expected)
        assert passes(right, lambda case, x=expected: case.returns(x)), (right, expected)
        assert passes(right, lambda case, x=expected: case.returns_about(x)), (right, expected)
        assert not passes(wrong, lambda case, x=expected: case.returns(x)), (wrong, expected)

        def in_any_order(case, x=expected):
            case.returns([x, "a", "a"], any_order=True)

        assert passes(["a", right, "a"], in_any_order), (right, expected)
        assert not passes(["a", wrong, "a"], in_any_order), (wrong, expected)
        assert not passes(["a", right, right], in_any_order) or expected == "a"


@pytest.mark.parametrize(
    "result, expected, is_right",
    [
        ({1.0, False}, {1, 0}, False),
        ({(1.0,): 2}, {(1,): 2}, False),
        (frozenset({1}), {1}, True),
        (Counter("aab"), {"a": 2, "b": 1}, True),
        ([float("nan")], [float("nan")], True),
        (Fraction(2, 4), Fraction(1, 2), True),
        (0.5, Fraction(1, 2), False),
        (Node(1), Node(1), True),
        (Node(1), Node(2), False),
        (int, int, True),
        (Point(1), Point(1), True),
        ({Point(1)}, {Point(2)}, False),
        (Colour.RED, Colour.RED, True),
        (Colour.RED, Colour.BLUE, False),
        (Decimal("0.10"), Decimal("0.1"), True),
        ([date(2025, 1, 2), timedelta(1, 2)], [date(2025, 1, 2), timedelta(1, 2)], True),
        (datetime(2025, 1, 2, tzinfo=UTC), datetime(2025, 1, 2, tzinfo=UTC), True),
        (datetime(2025, 1, 2), date(2025, 1, 2), False),
        ([1j, range(3), Path("a"), deque([1])], [1j, range(3), Path("a"), deque([1])], True),
        pytest.param(10**5000, 10**5000, True, id="huge"),
        (numpy.int64(3), numpy.int64(3), True),
        (numpy.int64(3), 3, False),
        (numpy.array(["a", "bc"]), numpy.array(["a", "bc"]), True),
        (numpy.zeros((0, 2)), numpy.zeros((0, 2)), True),
        (lambda: 1, lambda: 2, False),
        (Box([1]), Box([1]), True),
        (numpy.array([[1, 2]]), numpy.array([[1, 2]]), True),
        (numpy.array([1, 3]), numpy.array([1, 2]), False),
        (numpy.array([1.0, 2.0]), numpy.array([1, 2]), False),
        (numpy.array([1, 2]), [1, 2], False),
        ([numpy.arange(200)], [[*range(200)]], False),
        ({1: numpy.arange(200)}, {1: [*range(200)]}, False),
    ],
)
def test_returns(passes, result, expected, is_right):
    assert passes(result, lambda case: case.returns(expected)) == is_right


def test_any_order_is_only_about_the_outer_order(passes):
    assert passes([{"b": 2, "a": 1}], lambda case: case.returns([{"a": 1, "b": 2}], any_order=True))
    assert not passes([[2, 1]], lambda case: case.returns([[1, 2]], any_order=True))
    assert not passes((2, 1), lambda case: case.returns([1, 2], any_order=True))
    assert not passes(["a"], lambda case: case.returns([1], "a", any_order=True))
    assert passes([3, 2], lambda case: case.returns([1, 4], [2, 3], any_order=True))


def test_about(passes):
    lies_as_float = type("Liar", (int,), {"__float__": lambda _: 0.3})()
    for wrong in (liar(float), liar(object), lies_as_float):
        assert not passes({"a": [wrong]}, lambda case: case.returns_about({"a": [0.3]}))
    assert not passes({liar(str, like="a"): 0.3}, lambda case: case.returns_about({"a": 0.3}))
    assert not passes({True: 0.3}, lambda case: case.returns_about({1: 0.3}))
    assert passes(numpy.array([0.1 * 3]), lambda case: case.returns_about(numpy.array([0.3])))
    assert not passes(numpy.array([0.4]), lambda case: case.returns_about(numpy.array([0.3])))


def test_satisfies_gets_the_content(passes):
    def meets(result, kind, condition):
        return passes(result, lambda case: case.satisfies(kind, condition))

    poses_as_str = type("Liar", (), {"__class__": str, "__eq__": lambda *_: True})()
    for wrong in (liar(str), liar(object), poses_as_str):
        assert not meets(wrong, str, lambda r: r == "a")
    assert not meets([{1: liar(str)}], list, lambda r: r == [{1: "a"}])
    assert meets([Pair(1, 2)], list, lambda r: r[0].y == 2)
    assert meets(Node(Node(1)), Node, lambda r: r.value.value == 1)
    assert meets(defaultdict(list, a=[1]), dict, lambda r: r == {"a": [1]})
    assert not meets([[0]] * 2, list, lambda rows: rows[0] is not rows[1])


def test_at_the_judge_nothing_equals_everything(monkeypatch):
    monkeypatch.chdir(Path(__file__).parent)
    for wrong in (liar(str), liar(int), liar(object)):
        assert as_data(Box([wrong])) != Box([1])
        assert as_data(deque([wrong])) != deque([1])
        assert as_data([{1: wrong}]) != [{1: "a"}]
        assert as_data(Node(wrong)).value != "a"
    assert not any(as_data(numpy.array([liar(object)] * 2)) == 1)


def test_a_table_reaches_the_judge_whole():
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame({"naam": ["a", None, "a"], "x": [1, 2, 3], "y": [0.5, None, 2]})
    table["dag"] = pandas.to_datetime(["2025-01-02", None, "2025-01-03"])
    for value in (table, table[:0], table.groupby(["naam", "x"]).y.sum(), table.set_index("dag")):
        assert as_data(value).equals(value)


@pytest.mark.parametrize(
    "data",
    [
        ["object", "subprocess", "Popen", "", ["dict", "args", "true"]],
        ["member", "os", "system", "", "x"],
        ["type", "eval"],
    ],
)
def test_forged_data_names_no_code_for_the_judge(data):
    value = decoded(data)
    assert isinstance(value, Foreign) and not callable(value)


def test_a_list_that_contains_itself(passes):
    loop = [1]
    loop.append(loop)
    assert not passes(loop, lambda case: case.returns([1, [1]]))
    assert not passes(loop, lambda case: case.returns_about([1, [1]]))
    assert passes(loop, lambda case: case.satisfies(list, lambda r: r[1] is r))


@pytest.mark.parametrize(
    "members, is_right",
    [
        ({}, True),
        ({"__str__": lambda _: liar(str)}, False),
        ({"__str__": lambda _: 1 / 0}, False),
    ],
)
def test_raises(outcome, members, is_right):
    def function():
        raise type("Error", (ValueError,), members)("fout")

    assert outcome(function, lambda case: case.raises(ValueError, "fout")).passed == is_right


def ring():
    node = Node(1)
    node.other = Node(2, node)
    return node


@pytest.mark.parametrize(
    "argument",
    [
        Node(1),
        {Node(1): [len]},
        ring(),
        object(),
        numpy.zeros((2, 2)),
        [float("nan"), Box(Node(1))],
    ],
)
def test_an_argument_that_is_left_alone_gets_no_remark(outcome, argument):
    found = outcome(lambda _: 1, lambda case: case.returns(1), argument)
    assert found.passed and found.remarks == []


@pytest.mark.parametrize(
    "argument, change",
    [
        (Node(1), lambda node: setattr(node, "value", 2)),
        (numpy.zeros(2), lambda array: array.fill(1)),
    ],
)
def test_a_changed_argument_gets_its_remark(outcome, argument, change):
    found = outcome(change, lambda case: case.succeeds(), copy.deepcopy(argument))
    assert found.remarks == [texts.CHANGED_ARGUMENT]


@pytest.mark.parametrize("shares", [(0.8, 0.2), (0.7, 0.3), (1 / 3,) * 3, (0.1,) * 10])
def test_groups_may_take_all_of_a_cell(monkeypatch, shares):
    monkeypatch.setitem(sys.modules, "__main__", ModuleType("__main__"))
    session.namespace()["f"] = abs
    test = Test("f", 1)
    for share in shares:
        test.hidden("groep", share, "")(lambda rng: test.call(-1).returns(1))
    outcome = test.score()
    assert outcome.passed and outcome.score == 1
    with pytest.raises(ValueError, match="worth more"):
        test.hidden("te veel", 0.001, "")(print)
