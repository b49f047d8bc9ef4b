"""A score or a comment by hand belongs to the code that it was given for."""

import shutil

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

import tiny
from coursepack.grading import grade
from coursepack.release import release
from coursepack.results import results
from coursepack.results.report import graded_cells
from support import blank, solved, submit, told

ME = "student-01"


@pytest.fixture
def marked(small):
    tiny.hand_in(small, ME, dubbel=tiny.HALF)
    assert grade(small, "som")[0].points == 16
    tiny.mark(small, ME, score=8, comment="Bijna")
    return small


def regraded(course, **options):
    (result,) = grade(course, "som", **options)
    return result.points, "Bijna" in (tiny.page(course, ME) or ""), told(result)


def test_marks_survive_while_their_exercise_is_unchanged(marked):
    assert regraded(marked, force=True) == (18, True, [])
    shutil.rmtree(marked.root / "autograded")
    assert regraded(marked) == (18, True, [])
    tiny.hand_in(marked, ME, dubbel=tiny.HALF, kwadraat="def kwadraat(x):\n    return 0")
    assert regraded(marked) == (8, True, [])


def test_marks_for_other_code_are_set_aside_and_return_with_that_code(marked):
    tiny.hand_in(marked, ME)
    both = [
        "your manual score was for other code (dubbel-test: score 8)",
        "your comment was for other code (dubbel: comment 'Bijna')",
    ]
    assert regraded(marked) == (20, False, both) and results(marked, "som")[0].held == both[0]
    tiny.mark(marked, ME, score=9)
    assert regraded(marked) == (19, False, both[1:])
    tiny.hand_in(marked, ME, dubbel=tiny.HALF)
    assert regraded(marked) == (18, True, [])


def test_a_helper_in_another_cell_is_part_of_the_exercise(small):
    def hand_in(scratch):
        notebook = solved(small, "som", dubbel="def dubbel(x):\n    return hulp(x)")
        notebook.cells.insert(1, new_code_cell(scratch))
        submit(small, ME, notebook, "som")
        return grade(small, "som")[0].points

    assert hand_in("def hulp(x):\n    return x % 100 * 2") == 16
    tiny.mark(small, ME, score=8)
    assert hand_in("def hulp(x):\n    return x % 100 * 2\nprint(hulp(1))") == 18
    assert hand_in("def hulp(x):\n    return 2 * x") == 20


def test_a_damaged_file_leaves_no_score_and_loses_no_mark(marked):
    submit(marked, ME, b"{", "som")
    assert grade(marked, "som")[0].points is None
    with marked.gradebook() as book:
        assert book.find_submission("som", ME).score == 0
    tiny.hand_in(marked, ME, dubbel=tiny.HALF)
    assert regraded(marked) == (18, True, [])


def test_a_score_above_a_lowered_weight_waits_for_the_teacher(marked):
    tiny.edit(marked, tiny.reweigh("dubbel-test", 5))
    assert "more than the cell is worth" in grade(marked, "som")[0].held
    assert tiny.page(marked, ME) is None
    tiny.mark(marked, ME, score=4)
    assert regraded(marked) == (14, True, [])


def test_an_edit_that_was_released_and_undone_leaves_no_wrong_grade(small):
    tiny.hand_in(small, ME)
    grade(small, "som")
    before = small.master("som").read_bytes()
    tiny.edit(small, lambda master: master.cells.pop())
    release(small, "som")
    small.master("som").write_bytes(before)
    assert results(small, "som")[0].held
    release(small, "som")
    assert results(small, "som")[0].held
    assert grade(small, "som")[0].points == 20


def test_a_written_answer_has_no_score_until_it_is_marked(small):
    tiny.edit(small, lambda master: master.cells.append(tiny.essay()))
    release(small, "som")
    tiny.hand_in(small, ME, uitleg="Omdat <het> zo is.")
    tiny.hand_in(small, "student-02", uitleg="Schrijf hier je antwoord.")
    written, skipped = grade(small, "som")
    assert "needs a manual score" in written.held and (skipped.points, skipped.held) == (20, "")
    assert tiny.page(small, ME) is None
    tiny.mark(small, ME, "uitleg", score=4)
    assert not grade(small, "som")[0].held
    assert "Omdat &lt;het&gt; zo is." in tiny.page(small, ME)
    assert "24 van de 25" in tiny.page(small, ME) and "met de hand" not in tiny.page(small, ME)


def test_only_an_answer_that_is_surely_not_there_gets_a_zero_by_itself(small):
    plot = tiny.labelled("plot", "x = 1", "grade solution", 3)
    tiny.edit(
        small, lambda master: master.cells.extend([tiny.essay(), new_markdown_cell("?"), plot])
    )
    release(small, "som")
    changes = {
        "a-untouched": lambda cells: None,
        "b-retyped": lambda cells: cells.__setitem__(-3, new_markdown_cell("Daarom.")),
        "c-as-comment": lambda cells: cells.insert(-2, new_code_cell("# Daarom.")),
        "d-code-below": lambda cells: cells.append(new_code_cell("x = 1")),
        "e-older-handout": lambda cells: cells.pop(),
        "e-typed-in-the-question": lambda cells: cells[-2].update(source="? x = 1"),
    }
    for student, change in changes.items():
        notebook = blank(small, "som")
        change(notebook.cells)
        submit(small, student, notebook, "som")
    submit(small, "f-script", tiny.HALF.encode(), "som", "som.py")
    found = grade(small, "som")
    waiting = [" ".join(sorted(result.marks.to_review)) for result in found]
    assert waiting == ["", "uitleg", "uitleg", "plot", "plot", "plot", "plot uitleg"]
    assert "plot needs a manual score" in found[4].held
    assert "Daarom." in str(graded_cells(small, "som", "b-retyped"))


def test_a_module_that_the_notebook_writes_is_part_of_the_exercise(small):
    def hand_in(body):
        answer = "from hulp import maal\ndef dubbel(x):\n    return maal(x)"
        notebook = solved(small, "som", dubbel=answer)
        notebook.cells.insert(1, new_code_cell(f"%%writefile hulp.py\nmaal = lambda x: {body}"))
        submit(small, ME, notebook, "som")
        return grade(small, "som")[0].points

    assert hand_in("x % 100 * 2") == 16
    tiny.mark(small, ME, score=8)
    assert hand_in("x * 2") == 20


def test_an_answer_under_another_id_is_followed_through_its_test(small):
    cells = [
        tiny.labelled("cell-1", tiny.ANSWER.format(name="half", value="x / 2"), "solution"),
        tiny.labelled("cell-2", "assert half(4) == 2", "grade locked", 2),
    ]
    tiny.edit(small, lambda master: master.cells.extend(cells))
    release(small, "som")
    for value, points in [("x", 20), ("x / 2", 22)]:
        notebook = solved(small, "som", **{"cell-1": ""})
        notebook.cells.insert(-1, new_code_cell(f"def half(x):\n    return {value}"))
        submit(small, ME, notebook, "som")
        assert grade(small, "som")[0].points == points
        tiny.mark(small, ME, "cell-2", score=0.5)


def test_an_answer_that_was_typed_into_the_question_shows_under_its_own_exercise(small):
    second = tiny.labelled("reden", "Daarom.", "grade solution", 2, new_markdown_cell)
    question = new_markdown_cell("Waarom?", id="vraag")
    tiny.edit(small, lambda master: master.cells.extend([tiny.essay(), question, second]))
    release(small, "som", checked=False)
    notebook = blank(small, "som")
    notebook.cells[-2].source += " Verdwaald antwoord."
    submit(small, ME, notebook, "som")
    grade(small, "som")
    tiny.mark(small, ME, "reden", score=2)
    grade(small, "som")
    assert "Verdwaald" in tiny.page(small, ME).partition("<span>reden</span>")[2]
