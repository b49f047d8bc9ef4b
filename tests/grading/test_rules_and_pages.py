"""What caesar's rules cost, and what the feedback page says of steps, help and unread work."""

import re

import pytest

import steps
import tiny
from coursepack.demo import model_answers
from coursepack.grading import grade
from support import solved, submit

LOOP = "for _ in []: pass\n    return"


def page(course, student, assignment):
    return course.feedback(student, assignment).read_text("utf-8")


def test_a_loop_costs_its_own_exercise_and_no_other(course):
    model = model_answers(course, "caesar")
    five = ["rot", "blsort", "gensort", "lingo", "lcs"]
    loops = {name: LOOP.join(model[name].rsplit("return", 1)) for name in five}
    submit(course, "five", solved(course, **loops))
    through_lcs = (
        'def lingo(s, t):\n    "Telt."\n    return len(lcs(*map("".join, map(sorted, (s, t)))))'
    )
    quick_lcs = "import functools\n@functools.cache\n" + loops["lcs"]
    submit(course, "later", solved(course, lingo=through_lcs, lcs=quick_lcs))
    assert [result.points for result in grade(course, "caesar")] == [30, 70]
    assert "for _ in []: pass" in page(course, "five", "caesar")


def test_the_page_of_a_class_links_each_step_and_explains_the_help(course):
    code = model_answers(course, "inventaris")["Inventaris"].replace("0 <= r <", "0 < r <")
    submit(course, "student-01", solved(course, "inventaris", Inventaris=code), "inventaris")
    (result,) = grade(course, "inventaris")
    assert result.doubts == []
    html = page(course, "student-01", "inventaris")
    targets = set(re.findall(r'href="#(.+?)"', html))
    assert len(targets) == 7 and targets <= set(re.findall(r'id="(.+?)"', html))
    boxes = steps.boxes(course, "student-01")
    assert boxes["een leeg rooster"].startswith("✓ een leeg rooster: alle controles geslaagd")
    assert "getest met een goede versie van plaats" in boxes["volledig"]


def test_the_page_quotes_no_right_line_and_no_untouched_example(course):
    code = model_answers(course, "inventaris")["Inventaris"]
    code = code.replace("0 <= r < self.n and 0 <= k", "r < self.n and k")
    submit(course, "student-01", solved(course, "inventaris", Inventaris=code), "inventaris")
    assert grade(course, "inventaris")[0].points == 44
    assert "regel " not in steps.boxes(course, "student-01")["nee zeggen"]
    assert page(course, "student-01", "inventaris").count('<ol class="code">') == 1


def test_a_steps_title_decides_nothing(course):
    junk = "class Inventaris:\n    def __init__(self, n, m): self.n = n\n"
    junk += "    def plaats(self, *zinnetje): assert False\n"
    submit(course, "student-01", solved(course, "inventaris", Inventaris=junk), "inventaris")
    retitle = tiny.replace("Inventaris-test-plaats", '="een zinnetje neerzetten"', '="neerzetten"')
    tiny.edit(course, retitle, "inventaris")
    assert grade(course, "inventaris")[0].points == 0


def test_one_method_can_be_a_stand_in(small):
    def add_class(master):
        answer = "class Teller:\n    def een(self):\n        ### BEGIN SOLUTION\n        return 1\n"
        answer += "        ### END SOLUTION\n\n    def twee(self):\n        ### BEGIN SOLUTION\n"
        answer += "        return 2 * self.een()\n        ### END SOLUTION"
        master.cells.append(tiny.labelled("Teller", answer, "solution"))
        for value, method in enumerate(["een", "twee"], 1):
            test = f'test = Test("Teller.{method}", 1)\n'
            test += f'test.run("Teller().{method}()").returns({value})\n### BEGIN HIDDEN TESTS\n'
            test += f"test.stand_in(lambda self: {value})\n### END HIDDEN TESTS\ntest.score()"
            master.cells.append(tiny.labelled(f"Teller-test-{method}", test, "grade locked", 1))

    tiny.edit(small, add_class)
    tiny.release(small, "som")
    wrong = model_answers(small, "som")["Teller"].replace("return 1", "return 5")
    tiny.hand_in(small, "student-01", Teller=wrong)
    assert grade(small, "som")[0].points == 21


@pytest.mark.parametrize(
    "name, content, says",
    [
        ("som.pdf", b"%PDF-1.7", "een pdf ingeleverd"),
        ("som.ipynb", b"%PDF-1.7", "een pdf ingeleverd"),
        ("som.docx", b"PK", "geen notebook bij"),
        ("som.ipynb", b'{"cells": [', "is beschadigd"),
        (
            "som.ipynb",
            b'{"cells": [{"cell_type": "code", "source": "x = 1"}]}',
            "geen enkele opgave",
        ),
    ],
)
def test_the_page_says_why_there_is_no_grade(small, name, content, says):
    submit(small, "student-01", content, "som", name)
    grade(small, "som")
    assert says in tiny.page(small, "student-01")


def test_part_of_a_visible_tests_points_is_no_hidden_failure(small):
    partial = tiny.labelled("kwadraat-test-deel", "3 - (dubbel(731) < 99)", "grade locked", 3)
    tiny.edit(small, lambda master: master.cells.append(partial))
    tiny.hand_in(small, "student-01", dubbel=tiny.HALF)
    assert grade(small, "som")[0].points == 18
    _, _, shown = tiny.page(small, "student-01").partition("kwadraat-test-deel")
    assert "niet alle punten" in shown and "verborgen" not in shown
