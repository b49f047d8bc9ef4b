"""`coursepack review`, on the bank's right solutions and on code that is hard to ask about."""

import re
import zipfile
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup

import tiny
from coursepack.cli import main
from coursepack.demo import model_answers
from coursepack.master.assignment import Assignment
from coursepack.review import review
from support import POINTS, blank, cell, solved, submit, under
from test_bank import BANK


def page(course, assignment):
    return (course.root / "export" / f"{assignment}-review.html").read_text("utf-8")


def sheets(course, assignment):
    found = BeautifulSoup(page(course, assignment), "html.parser").select(".sheet")
    return {sheet.h2.span.text: sheet for sheet in found}


def reviewed(course, assignment):
    summary = review(course, assignment)
    return SimpleNamespace(course=course, summary=summary, sheets=sheets(course, assignment))


def asked_lines(sheet):
    """The line that each question quotes, which must be the marked line of that number."""
    marked = {row.b.text: row.span.text.strip() for row in sheet.select(".own .marked")}
    quoted = []
    for question in sheet.select(".questions > li"):
        number = re.search(r"[Rr]egel (\d+)", question.contents[-1].text)[1]
        assert marked[number] == question.pre.text.split("\n")[0].strip()
        quoted.append(question.pre.text)
    assert len(sheet.select(".answers li")) == len(quoted)
    return quoted


def only(course, assignment="caesar", **answers):
    notebook = blank(course, assignment)
    for name, source in answers.items():
        cell(notebook, name).source = source
    return notebook


@pytest.fixture(scope="module", params=POINTS)
def bank_class(request, copy_course):
    """Student n has the nth right solution of each exercise, so each is somebody's."""
    course = copy_course()
    assignment = request.param
    right = {}
    apart = []
    for entry in BANK:
        if entry["assignment"] == assignment and entry["verdict"] == "right":
            # These would break another exercise's solution, so they get a student of their own.
            if "with" in entry or re.search(r"^def (count|rem_one|sorted)\(", entry["code"], re.M):
                apart.append(entry)
            else:
                right.setdefault(entry["exercise"], []).append(entry["code"])

    def nth(number):
        return {name: codes[number % len(codes)] for name, codes in right.items()}

    for number in range(max(map(len, right.values()))):
        notebook = solved(course, assignment, **nth(number))
        submit(course, f"student-{number:02}", notebook, assignment)
    for entry in apart:
        answers = {entry["exercise"]: entry["code"]} | entry.get("with", {})
        answers = {name: code for name, code in nth(0).items() if name in str(answers)} | answers
        submit(course, entry["id"], only(course, assignment, **answers), assignment)
    return reviewed(course, assignment)


def test_each_sheet_has_three_questions_on_lines_of_its_own_code(bank_class):
    for student, sheet in bank_class.sheets.items():
        assert len(asked_lines(sheet)) == 3, student


def test_independent_solutions_are_no_copies(bank_class):
    assert under(bank_class.summary, "copies") == []


CODE = {
    "recursive": """def gensort(L):
    if not L:
        return []
    k = min(L)
    return [k] + gensort(rem_one(k, L))""",
    "one-line": "gensort = lambda L: sorted(L)",
    "numpy": "import numpy as np\ndef gensort(L):\n    return list(np.sort(L))",
    "plot": "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.title('x')",
    "endless": "def gensort(L):\n    while True:\n        open('ran', 'w')\ngensort([])",
    "markup": """\n\n%time 1
def gensort(L):
    "</span></div><script>alert(1)</script>"
    return ["<img src=x>"] + L[2:]""",
}


@pytest.fixture(scope="module")
def odd_class(copy_course):
    course = copy_course()
    for student, source in CODE.items():
        submit(course, student, only(course, gensort=source))
    submit(course, "blank", blank(course))
    submit(course, "damaged", b"{")
    return reviewed(course, "caesar")


@pytest.mark.parametrize("student", CODE)
def test_any_code_gets_three_questions(odd_class, student):
    lines = asked_lines(odd_class.sheets[student])
    assert len(lines) == 3 and all(line in CODE[student] for line in lines)


def test_a_recursion_is_asked_about_its_base_case_and_its_call(odd_class):
    first, _, last = asked_lines(odd_class.sheets["recursive"])
    assert first == "if not L:" and "gensort(" in last


@pytest.mark.parametrize("student, said", [("blank", "geen eigen code"), ("damaged", "te lezen")])
def test_a_sheet_without_code_says_why(odd_class, student, said):
    sheet = odd_class.sheets[student]
    assert said in sheet.text and not sheet.select(".questions")


UNTAUGHT = {
    "lingo": """from collections import Counter
def lingo(s, t):
    if not s:
        return 0
    return sum(
        (Counter(s) & Counter(t)).values()
    )""",
    "lcs": """from functools import lru_cache
@lru_cache
def lcs(s, t):
    if not s:
        return ""
    return lcs(s[1:], t)""",
    "make_change": """import itertools
def make_change(amount, coins):
    if amount < 0:
        return False
    keuzes = itertools.combinations(coins, 2)
    return (keuze := next(keuzes))""",
}


def test_what_was_not_taught_comes_first_as_a_whole_statement(course):
    submit(course, "imports", solved(course, **UNTAUGHT))
    submit(course, "construct", solved(course, make_change=UNTAUGHT["make_change"]))
    found = reviewed(course, "caesar").sheets
    assert asked_lines(found["imports"]) == [
        "return sum(\n    (Counter(s) & Counter(t)).values()\n)",
        "@lru_cache",
        "keuzes = itertools.combinations(coins, 2)",
    ]
    assert "gebruik je itertools.combinations." in found["imports"].text
    assert "schrijf je :=." in found["construct"].text


def test_the_page_is_inert_and_holds_no_secret(odd_class):
    text = page(odd_class.course, "caesar")
    assert "<script" not in text and "<img" not in text and "&lt;script&gt;" in text
    assert "HIDDEN" not in text and "zonder_eerste" not in text
    for sheet in odd_class.sheets.values():
        assert all(found.find_parent("details", open=False) for found in sheet.select(".answers"))


def test_the_zip_has_each_students_own_code(odd_class):
    with zipfile.ZipFile(odd_class.course.root / "export/caesar-code.zip") as archive:
        assert {*archive.namelist()} == {f"{student}.py" for student in CODE}
        assert archive.read("recursive.py").decode() == CODE["recursive"] + "\n"


def test_it_grades_nothing_and_asks_the_same_again(odd_class):
    first = page(odd_class.course, "caesar")
    review(odd_class.course, "caesar")
    assert page(odd_class.course, "caesar") == first
    with odd_class.course.gradebook() as book:
        assert book.assignment_submissions("caesar") == []


def test_copies_and_the_command(course, monkeypatch, capsys):
    def nth(number):
        names = Assignment.load(course, "caesar").skeletons
        right = [entry for entry in BANK if entry["verdict"] == "right"]
        return {n: [e["code"] for e in right if e["exercise"] == n][number] for n in names}

    def renamed(answers, pattern):
        return {name: re.sub(pattern, "rij", code) for name, code in answers.items()}

    own = nth(0)
    model = model_answers(course, "caesar")
    classes = {
        "model": model,
        "model-renamed": renamed(model, r"\bkleinste\b"),
        "original": own,
        "renamed": renamed(own, r"\bL\b"),
        "reworded": {name: code.replace('"""G', '"""Deze g') for name, code in own.items()},
        "pair-1": nth(1),
        "pair-2": nth(1),
    }
    for student, answers in classes.items():
        submit(course, student, only(course, **answers))
    for number in (1, 2):
        submit(course, f"blank-{number}", blank(course))
        submit(course, f"short-{number}", only(course, rot=own["rot"], blsort=own["blsort"]))
    submit(course, "master", course.master("caesar").read_bytes())
    (course.root / "course.toml").write_text('[caesar.together]\npair-1 = ["pair-2", "pair-3"]')
    monkeypatch.chdir(course.root)
    assert main(["review", "caesar"]) == 0
    said = capsys.readouterr().out
    assert said.partition("a reason to talk but no proof (4):\n")[2].splitlines() == [
        "  master: contains hidden tests of the master",
        "  model: is the model solution, with its docstrings and comments",
        "  model-renamed: is the model solution, with its docstrings and comments",
        "  original, renamed: the same code, docstrings and comments throughout, apart from names",
    ]
    found = sheets(course, "caesar")
    assert "test.hidden" not in found["master"].text and "stand_in" not in found["master"].text
    asked = {found[f"pair-{number}"].select_one(".questions").text for number in (1, 2, 3)}
    assert len(asked) > 1  # what was not taught comes first for each of them


LOOP = "def dubbel(x):\n    t = 0\n    for i in range(x):\n        t += i - i + 2\n    return t"


def test_a_blank_partner_is_asked_about_the_shared_code_before_any_release(small):
    tiny.hand_in(small, "student-01", dubbel=LOOP)
    submit(small, "student-02", blank(small, "som"), "som")
    (small.root / "course.toml").write_text('[som.together]\nstudent-01 = ["student-02"]')
    (small.root / "gradebook.db").unlink()
    own, shared = reviewed(small, "som").sheets.values()
    assert len(asked_lines(own)) == len(asked_lines(shared)) == 3
    assert not own.select(".partner") and "student-01" in shared.select_one(".partner").text


def test_a_name_from_manage_students_is_on_the_sheets(small):
    tiny.hand_in(small, "student-01", dubbel=LOOP)
    (small.root / "course.toml").write_text('[som.together]\nstudent-01 = ["student-02"]')
    with small.gradebook() as book:
        book.update_or_create_student("student-01", first_name="Student", last_name="<Een>")
    found = reviewed(small, "som").sheets
    assert list(found) == ["student-01 (Student <Een>)", "student-02"]
    assert "Student <Een>" in found["student-02"].select_one(".partner").text
