"""`coursepack review`, on the bank's right solutions and on code that is hard to ask about."""

import re
import zipfile
from collections import Counter
from types import SimpleNamespace

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_notebook
from second_opinion import Asked, agrees

import tiny
from coursepack.assignment import Assignment
from coursepack.cli import main
from coursepack.demo import model_answers
from coursepack.release import release
from coursepack.review import review
from coursepack.review.talk import Talk
from coursepack.review.visible import visible_tests
from support import POINTS, blank, cell, solved, submit
from test_bank import BANK

ORDINALS = {"eerste": 1, "tweede": 2, "derde": 3}
KINDS = {
    "direct nadat": "variable",
    "vlak voordat": "expression",
    "Op welke regel": "exit",
    "Hoe vaak": "count",
    "Welke waarde": "arguments",
}


def sheets(path):
    page = BeautifulSoup(path.read_text("utf-8"), "html.parser")
    return {sheet.h2.span.text: sheet for sheet in page.select(".sheet")}


def as_read(sheet):
    """Each question with its code, from nothing but what the page says."""
    lines = {int(row.b.text): row.span.text for row in sheet.select(".own div") if row.b.text}
    supplied = "\n".join(row.text for row in sheet.select(".supplied span"))
    items = zip(sheet.select(".questions > li"), sheet.select(".answers li"), strict=True)
    for item, answer in items:
        text = item.select_one(".question").text
        codes = [code.text for code in item.select(".question code")]
        kind = next(kind for words, kind in KINDS.items() if words in text)
        function = codes.pop(-1 if kind == "arguments" else 0)
        files = [[code.text for code in file.select("code")] for file in item.select(".file")]
        question = SimpleNamespace(
            kind=kind,
            function=function,
            about=", ".join(codes),
            call=ORDINALS.get(re.search(r"de (\w+) aanroep van|$", text)[1], 0),
            turn=ORDINALS.get(re.search(r"voor de (\w+) keer|$", text)[1], 0),
            line=int(re.search(r"regel (\d+)|$", text)[1] or 0),
            case=item.pre.text,
            files={name: eval(content) for name, content in files},
            answer=re.match(r"regel (\d+)", answer.text)[1] if kind == "exit" else answer.text,
        )
        yield Asked(supplied, lines, question)


def reviewed(course, assignment):
    """The review, its sheets, and by student every question that could have been chosen."""
    offers = {}
    choose = Talk._choose

    def note(talk, candidates):
        offers[talk.student] = [as_offered(candidate) for candidate in candidates]
        choose(talk, candidates)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Talk, "_choose", note)
        found = review(course, assignment)
    return SimpleNamespace(course=course, found=found, offers=offers, sheets=sheets(found.page))


def as_offered(candidate):
    supplied = []
    lines = {}
    for statement in candidate.listing:
        if statement.is_own:
            lines.update(enumerate(statement.text.split("\n"), statement.line))
        else:
            supplied.append(statement.text)
    return Asked("\n".join(supplied), lines, candidate.question)


def wrong_among(asked):
    """The questions to which the second opinion gives another answer."""
    return [entry.question for entry in asked if not agrees(entry)]


def only(course, assignment="caesar", **answers):
    notebook = blank(course, assignment)
    for name, source in answers.items():
        cell(notebook, name).source = source
    return notebook


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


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


def test_every_answer_that_could_be_given_is_right(bank_class):
    offered = [offer for offers in bank_class.offers.values() for offer in offers]
    assert len(offered) > 50
    assert wrong_among(offered) == []


def test_each_sheet_has_three_questions_that_it_alone_can_answer(bank_class):
    kinds = Counter()
    for student, sheet in bank_class.sheets.items():
        asked = list(as_read(sheet))
        assert wrong_among(asked) == [], student
        if student.startswith("student"):  # the others made only an exercise or two
            assert len(asked) == 3 and not sheet.select(".faults"), student
        kinds.update(entry.question.kind for entry in asked)
    assert len(kinds) >= 3


def test_independent_solutions_are_no_copies(bank_class):
    assert bank_class.found.copies == []


RUNNING = {
    "chance": """import random as r
def gensort(L):
    if len(L) < 2:
        return L
    spil = r.choice(L)
    klein = [x for x in L if x < spil]
    return gensort(klein) + [x for x in L if x == spil] + gensort([x for x in L if x > spil])""",
    "set-order": """def gensort(L):
    uniek = set(L)
    uit = []
    for x in uniek:
        uit = uit + [x] * L.count(x)
    return uit""",
    "leaking": """def gensort(L, uit=[]):
    if not L:
        return uit
    uit.append(min(L))
    return gensort(rem_one(min(L), L))
x = gensort([5, 4])""",
    "one-line": """def gensort(L):
    if not L: return []
    k = min(L); rest = rem_one(k, L)
    if len(L) > 2: return [k, gensort(rest)]""",
    "caught": """def gensort(L):
    try:
        k = 5 * len(L)
        k = min(L)
        return (
            [k]
            + gensort(rem_one(k, L))
        )
    except ValueError:
        return L[1:]""",
    "popping": """def gensort(L):
    uit = []
    while L:
        uit.append(L.pop(L.index(min(L))))
    return uit""",
    "markup": """\n\n%time 1
def gensort(L):
    "</span></div><script>alert(1)</script>"
    rest = ["<img src=x>"] + L[2:]
    return [rest[0]] + gensort(L[1:]) if L else []""",
}
NOT_RUNNING = {
    "endless": "def gensort(L):\n    return gensort(L)",
    "looping": "def gensort(L):\n    while True:\n        pass",
    "crashing": "def gensort(L):\n    return L.sorteer()",
    "exiting": "import os\ndef gensort(L):\n    os._exit(1)",
    "misspelt": "def gensort(L)\n    return L",
}
HARD = RUNNING | NOT_RUNNING
OWN_REM_ONE = """def rem_one(s, c):
    return s.replace(c, "", 1)
def lingo(s, t):
    if s == "":
        return 0
    return (s[0] in t) + lingo(s[1:], rem_one(t, s[0]))"""


@pytest.fixture(scope="module")
def hard_class(copy_course):
    course = copy_course()
    for student, source in HARD.items():
        submit(course, student, only(course, gensort=source))
    gensort = model_answers(course, "caesar")["gensort"]
    submit(course, "shadowing", only(course, gensort=gensort, lingo=OWN_REM_ONE))
    submit(course, "blank", blank(course))
    submit(course, "damaged", b"{")
    return reviewed(course, "caesar")


@pytest.mark.parametrize("student", [*RUNNING, "shadowing"])
def test_code_that_runs_is_asked_about_as_it_is(hard_class, student):
    asked = list(as_read(hard_class.sheets[student]))
    assert asked
    for _ in range(3):  # chance must make no difference
        assert wrong_among(hard_class.offers[student] + asked) == []
    assert "gaat mis" not in hard_class.sheets[student].text


def test_nothing_is_asked_past_chance_or_the_order_of_a_set(hard_class):
    for student, line in {"chance": 5, "set-order": 4}.items():
        questions = [offer.question for offer in hard_class.offers[student]]
        assert all(q.line < line and q.kind not in ("count", "arguments") for q in questions)


@pytest.mark.parametrize(
    ("student", "said"),
    [
        ("endless", "gensort gaat mis: gensort([42, 1, 3.14]) geeft een RecursionError."),
        ("looping", "gensort gaat mis: gensort([42, 1, 3.14]) is niet op tijd klaar."),
        ("crashing", "geeft een AttributeError."),
        ("exiting", "gensort kon hier niet worden uitgevoerd."),
        ("misspelt", "gensort draait niet: er staat een syntaxfout in."),
        ("blank", "geen eigen code"),
        ("damaged", "niet te lezen"),
    ],
)
def test_code_that_does_not_run_gets_a_sentence(hard_class, student, said):
    sheet = hard_class.sheets[student]
    assert said in sheet.text and not sheet.select(".questions")


def test_the_page_is_inert_and_holds_no_secret(hard_class):
    text = hard_class.found.page.read_text("utf-8")
    assert "<script" not in text and "<img" not in text and "&lt;script&gt;" in text
    assert "HIDDEN" not in text and "zonder_eerste" not in text
    for sheet in hard_class.sheets.values():
        assert all(found.find_parent("details", open=False) for found in sheet.select(".answers"))


def test_the_zip_has_each_students_own_code_under_the_pages_numbers(hard_class):
    with zipfile.ZipFile(hard_class.found.code) as archive:
        assert {*archive.namelist()} == {f"{student}.py" for student in [*HARD, "shadowing"]}
        assert archive.read("popping.py").decode() == HARD["popping"] + "\n"
        script = archive.read("shadowing.py").decode().split("\n")
    lines = next(as_read(hard_class.sheets["shadowing"])).lines
    assert all(script[number - 1] == line for number, line in lines.items())


def test_it_grades_nothing(hard_class):
    assert not hard_class.course.autograded("leaking", "caesar").exists()
    with hard_class.course.gradebook() as book:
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
    # The questions are tested above; one exercise's will do here.
    monkeypatch.setattr("coursepack.review.visible_tests", lambda loaded: visible_tests(loaded)[:1])
    monkeypatch.chdir(course.root)
    assert main(["review", "caesar"]) == 0
    said = capsys.readouterr().out
    assert said.partition("a reason to talk but no proof (4):\n")[2].splitlines() == [
        "  master: contains hidden tests of the master",
        "  model: is the model solution, with its docstrings and comments",
        "  model-renamed: is the model solution, with its docstrings and comments",
        "  original, renamed: the same code, docstrings and comments throughout, apart from names",
    ]
    found = sheets(course.root / "export" / "caesar-review.html")
    assert "test.hidden" not in found["master"].text and "stand_in" not in found["master"].text
    asked = {found[f"pair-{number}"].select_one(".questions").text for number in (1, 2, 3)}
    assert len(asked) == 3


def test_a_teachers_own_assignment_with_plain_asserts(course):
    def graded(name, source, **flags):
        meta = dict.fromkeys(["grade", "locked", "solution", "task"], False) | flags
        meta |= {"grade_id": name, "schema_version": 3}
        return new_code_cell(source, id=name, metadata={"nbgrader": meta})

    model = "def som(n):\n    ### BEGIN SOLUTION\n    return n * (n + 1) // 2\n    ### END SOLUTION"
    test = "assert som(3) == 6\n### BEGIN HIDDEN TESTS\nassert som(4) == 10\n### END HIDDEN TESTS"
    cells = [graded("som", model, solution=True), graded("som-test", test, grade=True, points=1)]
    course.source("sommen").mkdir()
    nbformat.write(new_notebook(cells=cells), course.master("sommen"))
    release(course, "sommen")
    own = "def som(n):\n    t = 0\n    for i in range(n):\n        t += n - i\n    return t"
    submit(course, "student-01", only(course, "sommen", som=own), "sommen")
    found = review(course, "sommen")
    asked = list(as_read(sheets(found.page)["student-01"]))
    assert len(asked) == 3 and wrong_among(asked) == []
    assert {entry.question.case for entry in asked} == {"som(3)"}
    first = found.page.read_bytes()
    assert review(course, "sommen").page.read_bytes() == first


LOOP = "def dubbel(x):\n    t = 0\n    for i in range(x):\n        t += i - i + 2\n    return t"


def test_a_blank_partner_is_asked_about_the_shared_code_before_any_release(small):
    tiny.hand_in(small, "student-01", dubbel=LOOP)
    submit(small, "student-02", blank(small, "som"), "som")
    (small.root / "course.toml").write_text('[som.together]\nstudent-01 = ["student-02"]')
    (small.root / "gradebook.db").unlink()
    found = review(small, "som")
    assert found.questions == {"student-01": 3, "student-02": 3}
    own, shared = sheets(found.page).values()
    assert not own.select(".partner") and "student-01" in shared.select_one(".partner").text


def test_a_name_from_manage_students_is_on_the_sheets(small):
    tiny.hand_in(small, "student-01", dubbel=LOOP)
    (small.root / "course.toml").write_text('[som.together]\nstudent-01 = ["student-02"]')
    with small.gradebook() as book:
        book.update_or_create_student("student-01", first_name="Student", last_name="<Een>")
    found = sheets(review(small, "som").page)
    assert list(found) == ["Student <Een> (student-01)", "student-02"]
    assert "Student <Een>" in found["student-02"].select_one(".partner").text


def test_an_id_from_the_panel_and_a_built_in_that_is_hidden_later_are_no_faults(small):
    answer = LOOP.replace("return t", "return max(t, 0)")
    notebook = solved(small, "som", dubbel=answer)
    notebook.cells.insert(3, new_code_cell("max = 5"))
    submit(small, "student-01", notebook, "som")
    tiny.edit(small, lambda master: master.cells[1].metadata.nbgrader.update(grade_id="cell-57c4"))
    (sheet,) = sheets(review(small, "som").page).values()
    assert not sheet.select(".faults") and len(list(as_read(sheet))) == 3


CLASS = """ONNODIG = 5
class dubbel:
    def __init__(self, x):
        self.t = 0
        for deel in self:
            self.t += self.plus(deel, x)

    def __iter__(self):
        yield from (1, 2)

    def __str__(self):
        return str(ONNODIG)

    # Niemand roept dit aan.
    def onnodig(self):
        return ONNODIG

    def plus(self, a, b):
        return a + b"""


def test_a_sheet_has_only_the_methods_that_its_questions_need(small):
    tiny.hand_in(small, "student-01", dubbel=CLASS, kwadraat="")
    (sheet,) = sheets(review(small, "som").page).values()
    code = sheet.select_one(".own").text
    assert re.findall(r"def (\w+)", code) == ["__init__", "__iter__", "plus"]
    assert "ONNODIG" not in code and "Niemand" not in code
    asked = list(as_read(sheet))
    assert len(asked) == 3 and wrong_among(asked) == []
