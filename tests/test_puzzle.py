"""Fresh puzzles solve back to their name, and a refusal is true and says why."""

import random
import shutil
from collections import Counter
from itertools import combinations, pairwise
from pathlib import Path
from string import ascii_uppercase

import pytest

from coursepack.course import Course
from coursepack.course.errors import CourseError, explained
from coursepack.master import solutions
from coursepack.master.assignment import Assignment
from coursepack.puzzle import CannotHide, hide, puzzle_text, split_name, write_puzzle

SOURCE = Path(__file__).parent.parent / "source" / "mendeleev"
MODEL = solutions(SOURCE / "mendeleev.ipynb")
ELEMENTS = MODEL.symbolen(SOURCE / "symbolen.csv", 2)
FREE = {MODEL.coordinaat2symbool((y, x)) for y in range(26) for x in range(26)} - ELEMENTS


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A course, with an empty current folder beside it."""
    shutil.copytree(SOURCE, tmp_path / "course/source/mendeleev")
    (tmp_path / "course/nbgrader_config.py").touch()
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    return Course.open(tmp_path / "course")


def written():
    return {path.name: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def can_be_hidden(name):
    """By brute force over every choice of at most eight cuts."""
    for count in range(9):
        for cuts in combinations(range(1, len(name)), count):
            parts = [name[a:b] for a, b in pairwise([0, *cuts, len(name)])]
            if len(FREE.intersection(parts)) == len(parts):
                return True
    return False


def test_every_generated_puzzle_solves_back_to_its_name(tmp_path):
    rng, file = random.Random(1), tmp_path / "puzzel.txt"
    for seed in range(300):
        name = "".join(rng.sample(sorted(FREE), rng.randint(1, 9)))
        file.write_text(puzzle_text(hide(name, ELEMENTS, seed)))
        assert MODEL.verborgen_naam(file, ELEMENTS) == name
        digits = sorted(MODEL.geldige_coordinaten(file, ELEMENTS).values())
        assert digits == list(range(1, len(digits) + 1))
        assert len(MODEL.alle_coordinaten(file)) == len(ELEMENTS) + len(digits)


def test_a_name_is_refused_exactly_when_no_split_exists():
    rng, outcomes = random.Random(2), Counter()
    for _ in range(600):
        name = "".join(rng.choices(rng.choice([ascii_uppercase, "ABELNS"]), k=rng.randint(1, 10)))
        try:
            assert "".join(split_name(name, ELEMENTS)) == name and can_be_hidden(name)
            outcomes["hidden"] += 1
        except CannotHide as refusal:
            assert not can_be_hidden(name)
            outcomes[refusal.kind] += 1
    assert set(outcomes) == {"hidden", "stuck", "repeat"}


@pytest.mark.parametrize(
    ("name", "letters"),
    [
        ("Gödel", "GODEL"),
        ("Go\u0308del", "GODEL"),
        (" Lise\u00a0Meitner\n", "LISEMEITNER"),
        ("Jean-Luc", "JEANLUC"),
        ("d’Alembert", "DALEMBERT"),
        ("E. Dĳkstra", "EDIJKSTRA"),
        ("Møller", "MOLLER"),
    ],
)
def test_accents_spaces_and_punctuation_are_dropped(name, letters):
    assert "".join(split_name(name, ELEMENTS)) == letters


@pytest.mark.parametrize(
    ("name", "english", "dutch"),
    [
        (" - ", "no letters", "geen letters"),
        ("R2D2", "'2' is not a letter", "'2' is geen letter"),
        ("Менделеев", "'М' is not a letter", "'М' is geen letter"),
        ("Newton", "at letter 1, N", "bij letter 1, de N"),
        ("Bba", "at letter 1, B", "bij letter 1, de B"),
        ("Jos", "at letter 3, S", "bij letter 3, de S"),
        ("AAA", "twice, as A-A-A", "dubbel, zoals A-A-A"),
        ("A" * 5000, "at least 2500 circles", "minstens 2500 cirkels"),
        ("AADDEEGGJJLLMMQQRR", "at least 10 circles", "minstens 10 cirkels"),
    ],
    ids=lambda text: text[:20],
)
def test_a_refusal_says_why_in_both_languages(name, english, dutch):
    with pytest.raises(CannotHide) as refusal:
        split_name(name, ELEMENTS)
    assert english in str(refusal.value) and dutch in refusal.value.dutch


def test_the_command_writes_a_puzzle_and_a_picture_that_keep_the_secret(course, capsys):
    assert write_puzzle(course, "Lise Meitner").show() == 0
    picture, puzzle = sorted(written())
    assert MODEL.verborgen_naam(puzzle, ELEMENTS) == "LISEMEITNER"
    assert written()[picture].startswith(b"\x89PNG")
    assert b"meitner" not in (puzzle.encode() + written()[picture]).lower()
    said = capsys.readouterr().out
    assert puzzle in said and picture in said and "LISEMEITNER" in said


def test_a_seed_repeats_a_puzzle_and_no_seed_gives_a_new_one(course):
    for seed in 0, 0:
        write_puzzle(course, "Turing", seed=seed)
    assert len(written()) == 2
    for _ in range(2):
        write_puzzle(course, "Turing")
    assert len(written()) == 6


def test_output_is_a_file_in_a_new_folder_or_an_existing_folder(course):
    write_puzzle(course, "Turing", Path("groep 1/a.txt"))
    write_puzzle(course, "Turing", Path("groep 1"))
    assert {"a.txt", "a.png"} < set(written()) and len(list(Path("groep 1").iterdir())) == 4


@pytest.mark.parametrize(
    ("existing", "output", "message"),
    [
        ("a.txt", "a.txt", "a.txt already exists, with other content"),
        ("a.png", "a.txt", "a.png already exists, with other content"),
        ("a.txt", "b.PNG", "picture would overwrite"),
        ("a.txt", "a.txt/b.txt", "Check the path"),
    ],
)
def test_a_bad_output_changes_nothing(course, existing, output, message):
    Path(existing).write_bytes(b"mine")
    with pytest.raises(CourseError, match=message), explained():
        write_puzzle(course, "Turing", Path(output))
    assert written() == {existing: b"mine"}


def test_a_refused_name_or_a_missing_table_writes_nothing(course):
    with pytest.raises(CourseError, match="'Newton' can't be hidden"):
        write_puzzle(course, "Newton")
    (course.source("mendeleev") / "symbolen.csv").unlink()
    with pytest.raises(CourseError, match="symbolen.csv"):
        write_puzzle(course, "Turing")
    assert not written()


def test_a_puzzle_beside_the_master_makes_no_grade_stale(course):
    before = Assignment.load(course, "mendeleev")
    digest = before.digest
    write_puzzle(course, "Turing", course.source("mendeleev"))
    after = Assignment.load(course, "mendeleev")
    assert len(after.data) == len(before.data) + 2 and after.digest == digest
