"""Random sequences of a student's steps in a real kernel, beside a fresh one with the same code.

Each statement must be the fresh kernel's, or else ask to run a cell that does lag behind.
RANDOM_STEPS sets the length of a sequence, and RANDOM_STUDENTS how many there are per case.
"""

import os
import random
import re
from collections import Counter

import pytest

from puzzlekit import texts
from puzzlekit.outcome import MIME_TYPE, Outcome
from student import EDITORS, Student, start_kernel, words

STEPS = int(os.environ.get("RANDOM_STEPS", "60"))
STUDENTS = int(os.environ.get("RANDOM_STUDENTS", "0"))
# Per answer cell: the function to edit, a mistake in it, and the other cells that its checks need.
ANSWERS = {
    "caesar": {
        "rot": ("rot", "% 26", "", []),
        "encipher": ("encipher", ", n)", ", 1)", ["supplied", "rot"]),
        "gensort": ("gensort", "min(L)", "max(L)", ["supplied"]),
    },
    "mendeleev": {
        "coordinaat2symbool": ("coordinaat2symbool", "==", "!=", []),
        "alle_coordinaten": ("alle_coordinaten", "int(cijfer)", "cijfer", []),
        "geldige_coordinaten": (
            "geldige_coordinaten",
            "not in",
            "in",
            ["coordinaat2symbool", "alle_coordinaten"],
        ),
    },
    "inventaris": {"Inventaris": ("volledig", '"#" not in', '"#" in', [])},
}
# Per figure: the cells that it needs.
FIGURES = {
    "caesar": {"figuur-boom-gensort": ["supplied", "gensort", "invoer-boom-gensort"]},
    "mendeleev": {"figuur-puzzel": ["alle_coordinaten"]},
    "inventaris": {"figuur-rooster": ["Inventaris", "mijn-zinnetjes"]},
}
# After these edits the kernel keeps what the notebook no longer has.
LEAVE_OLD_CODE = ("syntax error", "error above", "renamed", "emptied")
EDITS = ("right",) * 5 + ("wrong", "wrong", "endless", "error below", "skeleton", *LEAVE_OLD_CODE)
ASKS_TO_RUN = re.compile(r"[Vv]oer [^.]* uit\b|Deze figuur wacht op")
BOX = re.compile(r'<div class="puzzlekit.*?(?=<div class="puzzlekit|<p>|\Z)', re.S)


def version(student, cell, edit, function, right, wrong):
    model = student.model[cell]
    definition = re.search(rf"^( *)def {function}\(.*\n.*\n", model, re.M)
    start, body = model[: definition.end()], model[definition.end() :]
    assert right in body
    return {
        "right": model,
        "wrong": start + body.replace(right, wrong, 1),
        "endless": f"{start}{definition[1]}    while True:\n{definition[1]}        pass\n{body}",
        "error below": f"{model}\nassert False",
        "skeleton": student.cells[cell],
        "syntax error": f"{model}\n)",
        "error above": f"1 / 0\n{model}",
        "renamed": re.sub(rf"\b{cell}\(|\b{cell}:", lambda name: f"mijn_{name[0]}", model, count=1),
        "emptied": "",
    }[edit]


class Sequence:
    def __init__(self, student, fresh, assignment, seed):
        self.student, self.fresh = student, fresh
        self.rng = random.Random(seed)
        self.answers, self.figures = ANSWERS[assignment], FIGURES[assignment]
        self.needs = dict(self.figures)
        for cell in student.cells:
            answer = re.split("-test|-rules", cell)[0]
            if answer != cell and answer in self.answers:
                self.needs[cell] = [answer, *self.answers[answer][-1]]
        needed = {"setup", *self.needs, *(cell for cells in self.needs.values() for cell in cells)}
        self.order = [cell for cell in student.cells if cell in needed] + ["voortgang"]
        self.code = {
            cell: student.cells[cell].replace("test.score()", "test.seconds = 0.3\ntest.score()")
            for cell in self.order
        }
        self.code["setup"] += "\nimport puzzlekit\npuzzlekit.drawings.FIGURE_SECONDS = 2"
        self.edits = dict.fromkeys(self.answers, "skeleton")
        self.has_run = {"supplied"}
        self.known_by_text = {}  # the answers that last ran before the set-up cell, with their edit
        self.truths = {}
        self.fresh_edits = None
        self.fresh_to_run = []
        self.log = []
        self.counts = Counter()
        self.run("setup")

    def step(self):
        actions = [self.edit, self.run_any, self.run_down, self.interrupt, self.restart]
        [action] = self.rng.choices(actions, [28, 54, 10, 5, 3])
        action()

    def edit(self):
        cell = self.rng.choice(list(self.answers))
        edit = self.rng.choice(EDITS)
        if self.is_beyond_knowing(cell, edit):
            return
        self.edits[cell] = edit
        self.code[cell] = version(self.student, cell, edit, *self.answers[cell][:3])
        self.run(cell)

    def is_beyond_knowing(self, cell, edit):
        """The limit in docs/architecture.md: a run before the set-up cell leaves only its text."""
        is_known = "setup" in self.has_run
        if cell in self.known_by_text and edit in ("emptied", "renamed"):
            return edit == "emptied" or self.known_by_text[cell] == "skeleton"
        return edit == "error above" and not is_known

    def run_any(self):
        self.run(self.rng.choice(self.order))

    def run_down(self):
        start = self.rng.choice([0, self.rng.randrange(len(self.order))])
        for cell in self.order[start : start + self.rng.randint(2, len(self.order))]:
            self.run(cell)

    def interrupt(self):
        cell = self.rng.choice([*self.needs, "voortgang"])
        self.log.append(f"interrupt {cell}")
        self.student.interrupt(cell, self.code[cell], self.rng.uniform(0.01, 0.2))
        self.has_run.discard(cell)

    def restart(self):
        self.log.append("restart")
        self.student.restart()
        self.has_run.clear()
        self.known_by_text.clear()

    def run(self, cell):
        self.log.append(f"{cell} {self.edits.get(cell, '')}")
        shown = self.student.type(cell, self.code[cell])
        if "from puzzlekit" in self.code[cell]:
            self.has_run.add("setup")  # the import is all that the set-up cell does
        if cell in self.answers and "setup" not in self.has_run:
            self.known_by_text[cell] = self.edits[cell]
        else:
            self.known_by_text.pop(cell, None)
        if cell not in self.needs and cell != "voortgang":
            if cell in self.answers or "NameError" not in shown:
                self.has_run.add(cell)
        else:
            assert self.student.goes_on and "Traceback" not in shown
            self.has_run.add(cell)
            self.judge(cell, statements(self.student.outputs))

    def truth(self, cell):
        """What this cell says in a fresh kernel that runs the present code from top to bottom."""
        edits = tuple(self.edits.values())
        if edits != self.fresh_edits and (edits, cell) not in self.truths:
            self.fresh.forget()
            self.fresh_edits = edits
            self.fresh_to_run = list(self.order)
        while (edits, cell) not in self.truths:
            other = self.fresh_to_run.pop(0)
            self.fresh.type(other, self.code[other])
            self.truths[edits, other] = statements(self.fresh.outputs)
        return self.truths[edits, cell]

    def judge(self, cell, said):
        truth = self.truth(cell)
        needs = self.needs.get(cell, self.order[:-1])
        if cell in self.figures or cell.endswith("-rules"):
            needs = needs + [other for other in self.needs if other.split("-test")[0] in needs]
        lags = any(n not in self.has_run or self.edits.get(n) in LEAVE_OLD_CODE for n in needs)
        asks = any(ASKS_TO_RUN.search(text) for text in said.values())
        for topic, text in said.items():
            if text == truth.get(topic):
                self.counts["as the fresh kernel"] += 1
                continue
            self.counts["otherwise"] += 1
            if topic == "remark":  # it is left out until the other check has run
                assert not text or lags, (text, truth)
                self.judge_pointer(text)
            elif topic == "picture":
                assert lags and asks, (said.keys(), truth.keys())
            else:
                assert lags and is_excused(text), (text, truth.get(topic))
        if not lags:
            assert said.keys() == truth.keys()

    def judge_pointer(self, remark):
        if named := re.search(r"bouwt voort op `(\w+)`", remark):
            check = next(cell for cell in self.needs if named[1].strip("_") in cell)
            assert "geslaagd" not in self.truth(check)["check"]


def is_excused(text):
    """Whether a statement only says what to run, and gives no verdict on the code."""
    waits = "tellen pas mee" in text or "Hiervoor is" in text
    return "alle controles geslaagd" not in text and (waits or ASKS_TO_RUN.search(text))


def statements(outputs):
    """What a cell says, by topic: its verdict and remark, its picture, or each box."""
    said = {}
    for data in outputs:
        if MIME_TYPE in data:
            outcome = Outcome.from_data(data[MIME_TYPE])
            said["remark"] = " ".join(outcome.remarks)
            said["check"] = words(data["text/html"].partition("<div><i>")[0])
        elif "image/png" in data:
            said["picture"] = data["image/png"]
        else:
            for box in BOX.findall(data["text/html"].replace(f" {texts.CHECK_INPUT}", "")):
                said[words(box.partition("</b>")[0])[2:]] = words(box)
    return said


CASES = [("caesar", "jupyterlab", 0), ("mendeleev", "colab", 0)]
CASES += [(a, editor, 1 + n) for n in range(STUDENTS) for a in ANSWERS for editor in EDITORS]


@pytest.fixture(scope="module")
def kernels():
    with start_kernel() as first, start_kernel() as second:
        yield first, second


@pytest.mark.parametrize("assignment, editor, seed", CASES)
def test_no_statement_contradicts_a_fresh_kernel(kernels, pristine, assignment, editor, seed):
    student, fresh = (Student(kernel, pristine, assignment, editor) for kernel in kernels)
    sequence = Sequence(student, fresh, assignment, f"{assignment} {editor} {seed}")
    try:
        for _ in range(STEPS):
            sequence.step()
    except Exception as error:
        error.add_note("after: " + ", ".join(sequence.log))
        raise
    print(len(sequence.log), "cells run;", dict(sequence.counts))
    assert sequence.counts["as the fresh kernel"] > STEPS / 10
