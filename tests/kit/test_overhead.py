"""The time limit is the student's: what we wrap around their calls and prints does little work."""

import cProfile
import inspect
import io
import pstats

import pytest

from puzzlekit.capture import Capture
from puzzlekit.replacing import adapted

pytestmark = pytest.mark.quick
REPEATS = 10_000


def calls_per_repeat(action):
    with cProfile.Profile() as profile:
        for _ in range(REPEATS):
            action()
    return pstats.Stats(profile).total_calls / REPEATS


@pytest.fixture
def stand_in():
    def students_rot(teken, stappen, luid=False):
        raise NotImplementedError

    return adapted(lambda c, n: (c, n), students_rot)


def test_a_stand_in_takes_the_students_keywords_in_any_order(stand_in):
    assert stand_in("a", stappen=1) == ("a", 1)
    assert stand_in("b", stappen=2) == ("b", 2)
    assert stand_in(luid=True, stappen=3, teken="c") == ("c", 3)
    with pytest.raises(TypeError):
        stand_in("a", 1, stil=True)


def test_a_stand_in_reads_the_signature_once(stand_in, monkeypatch):
    stand_in("a", stappen=1)
    monkeypatch.delattr(inspect, "signature")
    assert stand_in("b", stappen=2) == ("b", 2)


def test_a_stand_in_for_any_number_of_arguments_gets_them_all():
    assert adapted(lambda *xs: sum(xs), lambda *getallen: 0)(1, 2, 3) == 6


def test_a_print_runs_hardly_any_code_of_ours():
    output = Capture()
    calls = calls_per_repeat(lambda: print("teken:", "a", "stappen:", 3, file=output))
    assert calls < 2.1  # the lambda and `print` itself


@pytest.mark.parametrize("letter", ["a", "é", "€", "😀"])
def test_output_is_cut_off_by_characters(letter):
    output = Capture(10)
    print("x" + letter * 20_000, file=output)
    print("meer", file=output)
    assert output.getvalue() == "x" + letter * 9


def test_output_stays_readable_and_says_that_it_drops_lines():
    output = Capture()
    print("\ud800\r", file=output)
    output.close()
    print("regel\n" * 9_999, end="los", file=output)
    assert output.getvalue().startswith("\\ud800\r\nregel\n")
    assert "nog meer regels" in output.excerpt().splitlines()[-1]


def test_output_cannot_be_detached_just_as_in_jupyter():
    output = Capture()
    print("regel", file=output)
    with pytest.raises(io.UnsupportedOperation):
        output.detach()
    assert output.getvalue() == "regel\n"


def test_output_that_starts_over_has_nothing_of_the_call_before():
    output = Capture(5)
    print("een lange regel" * 999, end="los", file=output)
    output.start_over(30)
    assert output.getvalue() == ""
    print("a" * 99, file=output)
    assert output.getvalue() == "a" * 30
