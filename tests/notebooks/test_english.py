"""The English edition: what is released, and how a mixed class is graded."""

import doctest
import json
import re
import zipfile

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell

import tiny
from coursepack.course.errors import CourseError
from coursepack.grading import grade
from coursepack.master import solutions
from coursepack.release import release
from coursepack.review.command import review
from programs import run
from student import WARM_UP
from support import (
    POINTS,
    blank,
    cell,
    dutch_words,
    in_english,
    prose_of,
    run_in_kernel,
    solved,
    submit,
    told,
)

WRONG_ROT = 'def rot(c, n):\n    """Shifts."""\n    return chr(ord(c) + n)'


def english_files(course, name="caesar"):
    return sorted(path.name for path in course.release(name).parent.rglob(f"{name}-en.*"))


def page(course, student, name="caesar"):
    return course.feedback(student, name).read_text("utf-8")


def shown(notebook):
    outputs = [output for one in notebook.cells for output in one.get("outputs", [])]
    texts = [one.get("text") or one.get("data", {}).get("text/html", "") for one in outputs]
    return prose_of(" ".join(texts))


@pytest.mark.parametrize("name", POINTS)
def test_the_zip_has_the_same_cells_and_no_catalog(pristine, name):
    with zipfile.ZipFile(pristine.release(name).with_name(f"{name}-en.zip")) as archive:
        names = [path.removeprefix(f"{name}-en/") for path in archive.namelist()]
        english = nbformat.reads(archive.read(f"{name}-en/{name}-en.ipynb").decode(), 4)
        tour = nbformat.reads(archive.read(f"{name}-en/tour.ipynb").decode(), 4)
    assert [path for path in names if path.endswith((".ipynb", ".po", ".mo"))] == sorted(
        [f"{name}-en.ipynb", "puzzlekit/en.mo", "tour.ipynb"]
    )
    assert not list(pristine.release(name).rglob("*.po"))

    def labels(notebook):
        return [
            (one.id, {**one.metadata.get("nbgrader", {}), "checksum": ""}) for one in notebook.cells
        ]

    assert labels(english) == labels(blank(pristine, name))
    texts = [one.source for one in english.cells + tour.cells if one.cell_type == "markdown"]
    prose = [part for text in texts for part in text.split("```")[::2]]
    assert not dutch_words("\n".join(prose))


@pytest.mark.parametrize("name", POINTS)
def test_the_one_file_runs_alone_and_speaks_english(pristine, name, tmp_path):
    handout = pristine.release(name).with_name(f"{name}-en.ipynb")
    notebook = run_in_kernel(in_english(pristine, solved(pristine, name), name, handout), tmp_path)
    assert "all checks passed" in shown(notebook) and "✗" not in shown(notebook)
    assert not dutch_words(shown(notebook))
    assert notebook.cells[-1].source.startswith("## Downloading and handing in")


@pytest.mark.parametrize("name", POINTS)
def test_the_examples_in_the_text_are_true(pristine, name, monkeypatch):
    monkeypatch.chdir(pristine.release(name))
    names = dict(vars(solutions(pristine.master(name))))
    exec(WARM_UP, names)
    text = "\n".join(one.source for one in nbformat.read(f"{name}-en.ipynb", 4).cells)
    examples = "\n".join(re.findall(r"```\w+\n(>>> .*?)```", text, re.S))
    exec("\n".join(re.findall(r"^DNA_\d = \(.*?\)", text, re.S | re.M)), names)
    test = doctest.DocTestParser().get_doctest(examples, names, name, None, 0)
    failed, tried = doctest.DocTestRunner().run(test)
    assert tried > 20 and not failed


def test_a_mixed_class(course):
    wrong = solved(course, rot=WRONG_ROT, lcs=cell(blank(course), "lcs").source)
    english = in_english(course, wrong)
    one_file = in_english(
        course, wrong, handout=course.release("caesar").parent / "caesar-en.ipynb"
    )
    bare = json.loads(json.dumps(english))
    for one in bare["cells"]:
        one.update(metadata={}, id="")
    submit(course, "dutch", wrong)
    submit(course, "english", english, name="caesar-en.ipynb")
    submit(course, "one-file", one_file, name="caesar-en.ipynb")
    submit(course, "renamed", bare, name="caesar.ipynb")
    # The exchange gives everyone both notebooks.
    submit(course, "exchange-en", english, name="caesar-en.ipynb")
    submit(course, "exchange-en", blank(course))
    submit(course, "exchange-nl", wrong)
    submit(course, "exchange-nl", in_english(course, blank(course)), name="caesar-en.ipynb")

    results = {result.student: result for result in grade(course, "caesar")}
    assert len({result.points for result in results.values()}) == 1
    assert [student for student, result in results.items() if told(result)] == ["renamed"]
    assert not results["renamed"].doubts
    for student in ("dutch", "exchange-nl"):
        assert "Je schuift voorbij de z." in page(course, student)
    for student in ("english", "one-file", "renamed", "exchange-en"):
        text = page(course, student)
        assert '<html lang="en">' in text and "Your code goes past z." in text
        assert "ground rules for rot" in text and "hidden test: capitals" in text
        assert "Write your code here" in text and "stutter" not in text
        assert not dutch_words(prose_of(text))

    review(course, "caesar")
    sheets = BeautifulSoup((course.root / "export/caesar-review.html").read_bytes(), "html.parser")
    asked = {one.h2.span.text: one.select_one(".questions").text for one in sheets.select(".sheet")}
    assert "regel" in asked["dutch"] and "line" in asked["english"]
    assert "regel" not in asked["english"] and "stutter" not in sheets.text


def test_an_answer_may_use_an_english_example(course):
    answer = 'def lingo(s, t):\n    """Counts."""\n    stutter("")\n    return _lingo(s, t)\n'
    model = cell(solved(course), "lingo").source.replace("lingo", "_lingo")
    submit(course, "student-01", in_english(course, solved(course, lingo=answer + model)))
    assert grade(course, "caesar")[0].points == 80


def test_the_stub_is_no_strategy(course):
    model = cell(solved(course), "decipher").source
    code = "\n".join(line for line in model.split("\n") if not line.lstrip().startswith("#"))
    notebook = solved(course, decipher=f"# Write your code here.\n{code}")
    submit(course, "student-01", in_english(course, notebook))
    assert grade(course, "caesar")[0].points == 79


def test_an_untouched_handout_is_no_work_and_a_damaged_one_gets_both_languages(course):
    submit(course, "student-01", in_english(course, blank(course)), name="caesar-en.ipynb")
    submit(course, "student-02", blank(course))
    submit(course, "student-03", b'{"cells": [', name="caesar-en.ipynb")
    english, dutch, _ = grade(course, "caesar")
    assert (english.points, told(english)) == (dutch.points, told(dutch))
    assert "Your notebook is damaged." in page(course, "student-03")
    assert "Je notebook is beschadigd." in page(course, "student-03")


def test_an_error_and_a_marked_value_are_told_in_english(course):
    notebook = in_english(course, solved(course, blsort="def blsort(L):\n    return input()"))
    notebook.cells.insert(5, new_code_cell("1 / 0"))
    submit(course, "student-01", notebook)
    grade(course, "caesar")
    assert "use your function&#x27;s parameters" in page(course, "student-01")
    assert "Your code stops with <code>ZeroDivisionError</code>" in page(course, "student-01")


def test_an_edited_master_keeps_its_dutch_release_and_loses_the_english_one(course, caplog):
    catalog = course.master("caesar").with_suffix(".en.po")
    submit(course, "student-01", in_english(course, solved(course)), name="caesar-en.ipynb")
    assert len(english_files(course)) == 3

    def change(notebook):
        notebook.cells[0].source = notebook.cells[0].source.replace("Jij kraakt", "Jullie kraken")

    tiny.edit(course, change, "caesar")
    release(course, "caesar", checked=False)
    assert "Jullie kraken" in blank(course).cells[0].source
    assert english_files(course) == []
    assert str(catalog) in caplog.text and "  Jullie kraken die code." in caplog.text
    [result] = grade(course, "caesar")
    assert (result.points, told(result)) == (80, [])

    text = catalog.read_text("utf-8")
    assert text.count("#, fuzzy") == 1
    translated = text.replace("#, fuzzy\n", "").replace("You are going to", "Together you will")
    catalog.write_bytes(translated.replace("\n", "\r\n").encode("utf-8-sig"))
    release(course, "caesar", checked=False)
    assert len(english_files(course)) == 3
    assert "Together you will" in (course.release("caesar") / "caesar-en.ipynb").read_text("utf-8")


@pytest.mark.parametrize(
    "old, new", [('msgid "# Caesar', 'msgid # "Caesar'), ("def stutter(s):", "def stutter(s)")]
)
def test_a_broken_catalog_is_kept_and_gives_no_handout(course, caplog, old, new):
    catalog = course.master("caesar").with_suffix(".en.po")
    catalog.write_text(catalog.read_text("utf-8").replace(old, new), "utf-8")
    release(course, "caesar", checked=False)
    assert english_files(course) == [] and "no English edition" in caplog.text
    assert "You are going to crack it" in catalog.read_text("utf-8")


def test_an_empty_catalog_is_filled_with_the_passages(small, caplog):
    catalog = small.master("som").with_suffix(".en.po")
    catalog.touch()
    release(small, "som", checked=False)
    assert 'msgid "Grote getallen."' in catalog.read_text("utf-8")
    assert english_files(small, "som") == [] and "Grote getallen." in caplog.text


def test_an_edition_never_replaces_an_assignments_handout(course):
    course.source("caesar-en").mkdir()
    nbformat.write(tiny.master(), course.master("caesar-en"))
    with pytest.raises(CourseError, match="Rename that assignment"):
        release(course, "caesar", checked=False)


def test_a_master_that_is_english_from_the_start(course, tmp_path):
    run(course.root, "coursepack", "new", "words", "--language", "en")
    run(course.root, "coursepack", "release", "words")
    assert english_files(course, "words") == []
    with zipfile.ZipFile(course.release("words").with_name("words.zip")) as archive:
        assert "words/tour.ipynb" in archive.namelist()
    one_file = nbformat.read(course.release("words").with_name("words.ipynb"), 4)
    assert not dutch_words("\n".join(one.source.split('_puzzlekit("')[0] for one in one_file.cells))
    assert "vowels: not started yet" in shown(run_in_kernel(one_file, tmp_path))

    wrong = "def vowels(word):\n    return len(set(word) & set('aeiou'))"
    submit(course, "student-01", solved(course, "words", vowels=wrong), "words")
    assert grade(course, "words")[0].points == 2
    assert "You have <b>2 out of 10 points</b>" in page(course, "student-01", "words")
    assert not dutch_words(prose_of(page(course, "student-01", "words")))
