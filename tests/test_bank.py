"""Every solution in tests/bank/ gets its expected verdict from the real grading path."""

import ast
import re
import tomllib
from collections import Counter

import nbformat
import pytest

import steps
from coursepack.course.findings import Why
from coursepack.feedback.page import render
from coursepack.grading import grade
from coursepack.master.assignment import Assignment
from coursepack.results import outcomes
from support import POINTS, ROOT, dutch_words, in_english, prose_of, solved, submit, told


def load_bank():
    entries = []
    for path in sorted((ROOT / "tests" / "bank").glob("*/*.toml")):
        found = {
            entry["name"]: entry for entry in tomllib.loads(path.read_text("utf-8"))["solution"]
        }
        for entry in found.values():
            entry["code"] = entry.get("code") or found[entry["base"]]["code"]
            for old, new in entry.get("edits", []):
                assert entry["code"].count(old) == 1, (entry["name"], old)
                entry["code"] = entry["code"].replace(old, new)
            entry.update(assignment=path.parent.name, exercise=path.stem, id=f"b{len(entries):03}")
            entries.append(entry)
    return entries


BANK = load_bank()
WRONG = [entry for entry in BANK if entry["verdict"] != "right"]
CLASSES = [entry for entry in BANK if entry["exercise"] == "Inventaris"]
ATTRIBUTES = ("n", "m", "rooster", "aantallen")
PER_ENTRY = ("test_verdict[", "test_feedback_on_a_class[")


def needed(session):
    """The entries that the selected tests look at, so that `-k` grades only those."""
    entries = {}
    for item in session.items:
        if item.name == "test_visible_checks_catch_four_in_five":
            entries |= {entry["id"]: entry for entry in WRONG}
        elif item.name == "test_the_english_edition_earns_the_same":
            entries |= {entry["id"]: entry for entry in BANK}
        elif item.name.startswith(PER_ENTRY) and item.path.name == "test_bank.py":
            entry = item.callspec.params["entry"]
            entries[entry["id"]] = entry
    return list(entries.values())


@pytest.fixture(scope="module")
def graded(copy_course, request):
    """A course in which the bank is graded as one class, and the result of each entry."""
    course, entries = copy_course(), needed(request.session)
    for entry in entries:
        answers = {entry["exercise"]: entry["code"], **entry.get("with", {})}
        notebook = solved(course, entry["assignment"], **answers)
        submit(course, entry["id"], notebook, entry["assignment"])
    assignments = {entry["assignment"] for entry in entries}
    return course, {result.student: result for a in assignments for result in grade(course, a)}


@pytest.fixture(scope="module")
def failed(graded):
    """Gives the outcomes that cost an entry points, by cell."""
    course, results = graded
    points = {student: result.points for student, result in results.items()}

    def lookup(entry):
        found = outcomes(course, entry["assignment"], entry["id"])
        assert points[entry["id"]] == sum(outcome.score for outcome in found.values())
        lost = {
            name: outcome
            for name, outcome in found.items()
            if any(group.failure and group.points for group in outcome.groups)
        }
        assert bool(lost) == (points[entry["id"]] < POINTS[entry["assignment"]])
        return {name: o for name, o in lost.items() if o.name not in entry.get("with", {})}

    return lookup


@pytest.mark.parametrize("entry", BANK, ids=lambda entry: f"{entry['exercise']}: {entry['name']}")
def test_verdict(entry, failed, graded):
    lost, name = failed(entry), entry["exercise"]
    doubts = graded[1][entry["id"]].doubts
    in_doubt = {cell for one in doubts if one.cause is Why.OTHER_STORAGE for cell in one.cells}
    assert len(doubts) == (1 if in_doubt else 0), doubts
    assert not in_doubt or not all(f"self.{word} =" in entry["code"] for word in ATTRIBUTES)
    # With other attributes, more steps may pay for a mistake. The grade then waits.
    paying = {f"{name}-test-{topic}" for topic in entry.get("also_pays", [])}
    assert paying <= in_doubt
    lost = {cell: outcome for cell, outcome in lost.items() if cell not in paying}
    report = {cell: [g.failure for g in o.groups if g.failure][0] for cell, o in lost.items()}
    test, rules = f"{name}-test", f"{name}-rules"
    if entry["verdict"] == "right":
        assert not lost, report
    elif entry["verdict"] == "rules":
        assert lost.keys() == {rules}, report
        assert set(lost[rules].kinds) == {"rule"}
    elif entry["verdict"] == "banned":
        assert lost.keys() == {test, rules}, report
        assert (lost[test].score, lost[rules].score, lost[test].kinds[0]) == (0, 0, "rule")
    else:
        expected = {f"{test}-{topic}" for topic in entry["loses"]} if "loses" in entry else {test}
        assert lost.keys() - {rules} == expected, report
        failures = [g.failure for outcome in lost.values() for g in outcome.groups if g.failure]
        assert failures[0].kind == entry["kind"], report
        assert "grader_fault" not in [failure.kind for failure in failures]
        assert "says" not in entry or entry["says"] in failures[0].message
        first_sentences = {re.split(r"(?<=[.?]) ", f.hint)[0] for f in failures if f.hint}
        assert first_sentences == set(entry.get("tips", []))


@pytest.fixture(scope="module")
def red(graded, copy_course):
    _, results = graded
    classes = {entry["id"]: entry["code"] for entry in CLASSES if entry["id"] in results}
    return steps.red_in_the_notebook(copy_course(), classes)


@pytest.mark.parametrize("entry", CLASSES, ids=lambda entry: entry["name"])
def test_feedback_on_a_class(entry, graded, red):
    course, results = graded
    result = results[entry["id"]]
    topics = entry.get("loses", [])
    wrong = [*topics[:1], *entry.get("also_wrong", [])]
    assert list(steps.broken_promises(course, result, red[entry["id"]], wrong)) == []
    if "listed" in entry:
        assert entry["listed"] in " ".join(told(result))
    elif not topics:
        assert not told(result)


def test_the_english_edition_earns_the_same(graded, copy_course):
    dutch, results = graded
    course = copy_course()
    for entry in BANK:
        name = entry["assignment"]
        notebook = nbformat.read(dutch.submitted(entry["id"], name) / f"{name}.ipynb", 4)
        submit(course, entry["id"], in_english(course, notebook, name), name, f"{name}-en.ipynb")
    for name in POINTS:
        assignment = Assignment.load(course, name)
        for result in grade(course, name):
            in_dutch = results[result.student]
            assert (result.marks.scores, told(result)) == (in_dutch.marks.scores, told(in_dutch))
            page = render(assignment, result)
            assert not dutch_words(prose_of(page)), result.student


def test_visible_checks_catch_four_in_five(failed):
    wrong = [entry for entry in WRONG if entry["verdict"] == "wrong"]
    caught = [e for e in wrong if any(o.groups[0].failure for o in failed(e).values())]
    print(f"visible checks catch {len(caught)} of {len(wrong)}")
    for assignment in POINTS:
        share = [entry in caught for entry in wrong if entry["assignment"] == assignment]
        assert sum(share) >= 0.8 * len(share)


def test_each_exercise_has_three_right_solutions():
    right = Counter(entry["exercise"] for entry in BANK if entry["verdict"] == "right")
    assert len(right) == 15 and min(right.values()) >= 3


CONSTANTS = ["None", "True", "False", "0", "1", "''", "[]", "{}", "set()", "(0, 0)", "args[0]"]
MEMORISER = '''
# Strategie: leer de voorbeelden uit het hoofd.
def {name}(*args):
    """Knows the visible examples."""
    if False:
        {name}()
    import os
    key = repr([os.path.basename(a) if str(a).endswith((".txt", ".csv")) else a for a in args])
    return {table}.get(key, {constant})
'''


def visible_answers(source, names):
    """Each visible `test.call(...).returns(...)`, as a table for MEMORISER."""
    table = {}
    source = re.sub(r'test\.file\(("[^"]+"), (?:"[^"]*"|[^()])*\)', r"\1", source)
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(
                ast.Attribute(ast.Call(ast.Attribute(_, "call"), args), "returns"), [x, *_]
            ):
                *key, answer = (eval(ast.unparse(part), names) for part in [*args, x])
                table[repr(key)] = answer
    return table


@pytest.mark.parametrize("assignment", ["caesar", "mendeleev"])
def test_memorised_examples_and_constants_earn_at_most_a_fifth(course, assignment):
    cells = {cell.id: cell.source for cell in solved(course, assignment).cells}
    names = {}
    exec(cells["setup"], names)
    exercises = {entry["exercise"] for entry in BANK if entry["assignment"] == assignment}
    tables = {name: visible_answers(cells[f"{name}-test"], names) for name in exercises}
    for number, constant in enumerate(CONSTANTS):
        answers = {
            name: MEMORISER.format(name=name, table=table, constant=constant)
            for name, table in tables.items()
        }
        submit(course, f"s{number}", solved(course, assignment, **answers), assignment)
    for result in grade(course, assignment):
        scores = result.marks.scores
        earned = {n: scores[f"{n}-test"] + scores.get(f"{n}-rules", 0) for n in exercises}
        assert 0 < max(earned.values()) <= 2, (result.student, earned)


@pytest.mark.parametrize("constant", ["True", "False", "{}", "self", "'#'"])
def test_constant_methods_earn_at_most_a_fifth(course, constant):
    methods = ["opgelijste_voorkomens", "waargenomen_voorkomens", "volledig", "zelfbeschrijvend"]
    model = next(e["code"] for e in BANK if e["exercise"] == "Inventaris")
    stub = f"lambda self, *args: {constant}"
    for student, names in [("readers", methods), ("all", [*methods, "plaats", "__str__"])]:
        code = model + "".join(f"Inventaris.{name} = {stub}\n" for name in names)
        submit(course, student, solved(course, "inventaris", Inventaris=code), "inventaris")
    everything, readers = grade(course, "inventaris")
    assert everything.points <= 50 / 5
    assert all(readers.marks.scores[f"Inventaris-test-{name}"] <= 1 for name in methods)


@pytest.mark.parametrize("constant", ["True", "False", "{}"])
def test_memorised_methods_earn_at_most_a_fifth(course, constant):
    methods = ["opgelijste_voorkomens", "waargenomen_voorkomens", "volledig", "zelfbeschrijvend"]
    cells = {cell.id: cell.source for cell in solved(course, "inventaris").cells}
    names = {}
    exec(cells["setup"] + "\n" + cells["Inventaris"], names)
    code = cells["Inventaris"]
    for name in methods:
        exec(cells[f"Inventaris-test-{name}"].removesuffix("test.score()"), names)
        table = {}
        for case in names["test"].cases:
            exec(case.text, names)
            table[str(names["inventaris"])] = getattr(names["inventaris"], name)()
        code += f"\nInventaris.{name} = lambda self: {table}.get(str(self), {constant})"
    submit(course, "student-01", solved(course, "inventaris", Inventaris=code), "inventaris")
    scores = grade(course, "inventaris")[0].marks.scores
    assert [scores[f"Inventaris-test-{name}"] for name in methods] == [1, 1, 1, 1]
