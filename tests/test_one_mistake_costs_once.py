"""What Inventaris promises, for single mistakes and a seeded sample of pairs of them."""

import itertools
import random

import pytest

from classes import CANCELLING, METHOD_OF, MISTAKES, OTHER_STORAGES, STORAGES, by_name, written
from coursepack.course.findings import Why
from coursepack.grading import grade
from coursepack.results import outcomes
from support import solved, submit, told

PREFIX = "Inventaris-test-"
GENERAL = by_name(MISTAKES)
THREE = ("exact fit refused", "no return True", "compares the methods")
KNOWN_SCORES = {
    ("advised", THREE): 31,
    ("advised", (*THREE, "final newline")): 26,
    ("advised", ("shared rows",)): 47,
    ("advised", ("attributes swapped", "directions swapped")): 29,
    ("spaces", ("misspelt number",)): 45,
    ("spaces", ("no self", "skips dashes")): 38,
    ("a list of counts", ("shared counts",)): 46,
    # The overlap check refuses every cell of a wrong filling, so without it more cases pass.
    ("other names", ("wrong filling",)): 10,
    ("other names", ("wrong filling", "no overlap check")): 25,
}
LACKING = ["other names", "other counts"]  # the storages without one of the advised attributes


def sample():
    """Mistakes alone, pairs of mistakes, and what those pairs are compared with."""
    rng = random.Random(0)
    chosen = [*KNOWN_SCORES]
    for storage in STORAGES:
        names = [name for name in METHOD_OF if written(storage, [name])]
        pairs = [pair for pair in itertools.combinations(names, 2) if written(storage, pair)]
        pairs = [pair for pair in pairs if set(pair) not in CANCELLING]
        is_advised = storage == "advised"
        chosen += [(storage, ())]
        chosen += [(storage, (name,)) for name in names if is_advised or name not in GENERAL]
        chosen += [(storage, pair) for pair in rng.sample(pairs, 40 if is_advised else 3)]
    alone = [(storage, (name,)) for storage, mistakes in chosen for name in mistakes]
    return list(dict.fromkeys(chosen + alone))


@pytest.fixture(scope="module")
def course(copy_course):
    return copy_course()


@pytest.fixture(scope="module")
def graded(course):
    classes = {f"s{number:03}": key for number, key in enumerate(sample())}
    for student, key in classes.items():
        notebook = solved(course, "inventaris", Inventaris=written(*key))
        submit(course, student, notebook, "inventaris")
    return {classes[result.student]: result for result in grade(course, "inventaris")}


def charged(course, result):
    """The method of each step that lost points, by the step's title."""
    steps = outcomes(course, "inventaris", result.student)
    return {
        step.title: cell.removeprefix(PREFIX).replace("fouten", "plaats")
        for cell, step in steps.items()
        if any(group.failure and group.points for group in step.groups)
    }


def test_a_right_class_earns_everything_with_any_storage(graded):
    for storage in STORAGES:
        assert (graded[storage, ()].points, told(graded[storage, ()])) == (50, []), storage


def test_the_advised_storage_pays_for_exactly_the_wrong_methods(course, graded):
    for (storage, mistakes), result in graded.items():
        if storage not in OTHER_STORAGES:
            wrong = {METHOD_OF[name] for name in mistakes}
            assert set(charged(course, result).values()) == wrong, mistakes


def test_a_mistake_costs_points_with_any_storage(course, graded):
    for (storage, mistakes), result in graded.items():
        # A method that is right for the advised storage is wrong only if the class shows its own.
        sure = [name for name in mistakes if name in GENERAL or len(mistakes) == 1]
        readers = {METHOD_OF[name] for name in sure} - {"str", "plaats"}
        assert readers <= set(charged(course, result).values()), (storage, mistakes)
        assert (result.points < 50) == bool(mistakes), (storage, mistakes)


def test_an_extra_mistake_never_raises_a_score_that_is_not_in_doubt(graded):
    for (storage, mistakes), result in graded.items():
        for name in mistakes:
            alone = graded[storage, (name,)]
            assert result.points <= alone.points or alone.doubts, (storage, mistakes)


def test_lost_points_are_a_doubt_only_if_an_attribute_is_lacking(graded):
    for (storage, mistakes), result in graded.items():
        is_lacking = storage in LACKING or "no self" in mistakes
        expected = [Why.OTHER_STORAGE] if is_lacking and mistakes else []
        assert [doubt.cause for doubt in result.doubts] == expected, (storage, mistakes)


def test_rows_that_plaats_cannot_write_in_cost_only_step_1(copy_course):
    course = copy_course()
    code = written("advised", []).replace('[["#"] * m for', '["#" * m for')
    submit(course, "student-01", solved(course, "inventaris", Inventaris=code), "inventaris")
    (result,) = grade(course, "inventaris")
    assert (result.points, charged(course, result)) == (48, {"een leeg rooster": "str"})


@pytest.mark.parametrize("key", KNOWN_SCORES, ids=str)
def test_known_scores(graded, key):
    assert graded[key].points == KNOWN_SCORES[key]
