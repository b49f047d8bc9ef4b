"""Whatever a teacher did on the way, an exported grade is the right one or was accepted.

The right one is that of a fresh course, which gets only what counts, in its plainest form. A grade
that needs a look goes out only if the teacher accepted that very work. Each export must also agree
with `status`, and leave a row in the history for every grade that is new or changed.
"""

import csv
import json
import os
import random
import shutil
from collections import Counter
from contextlib import suppress
from datetime import UTC
from typing import NamedTuple
from zoneinfo import ZoneInfo

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.api import MissingEntry

import tiny
from coursepack.accept import accept
from coursepack.course.errors import CourseError
from coursepack.course.findings import Why
from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.lms.export.history import History
from coursepack.master.assignment import Assignment
from coursepack.release import release
from coursepack.results import cell_points, results
from coursepack.results.report import graded_cells
from coursepack.status.progress import status_of
from coursepack.students.class_list import last_grade_file
from graded_class import table
from support import blank, cell, solved

SEQUENCES = int(os.environ.get("RANDOM_SEQUENCES", 3))
STUDENTS = ["s1", "s2", "s3"]
GRADE_FILE = "Name,Username,Grade\nEen,s1,\nTwee,s2,\nDrie,s3,\nStudent Vier,s4,\n"
UNANSWERED = "def kwadraat(x):\n    raise NotImplementedError"
DUBBEL = ["def dubbel(x):\n    return x + x", tiny.HALF, "def dubbel(x):\n    return 6"]
KWADRAAT = ["def kwadraat(x):\n    return x**2", "def kwadraat(x):\n    return 9", UNANSWERED]
ODD_LINE = "lang = " + " + ".join(["1"] * 400)
MASTERS = [
    lambda master: None,
    tiny.reweigh("kwadraat-test", 4),
    tiny.reweigh("dubbel-test", 6),
    tiny.reweigh("dubbel-test", 29),
    tiny.replace("dubbel-test", "(731, 905)", "(73, 95)"),
    tiny.replace("kwadraat-test", "range(5)", "range(0, 5, 0)"),
    lambda master: master.cells.pop(),
]
DUE = "[som]\ndue = 2025-10-{:02}T12:00:00Z\nlate_penalty = {}\n"
EXTENSION = "extension.{} = 2025-10-06T12:00:00Z\n"
PAIR = 'together.s2 = ["{}"]\n'
DECISIONS = ["points = 0", "points = 12", "days_late = 0", "days_late = 2", "withhold = true"]
# The doubts that only the way to the present work can raise, and so no fresh course.
FROM_THE_PAST = {
    Why.FEWER_ANSWERS,
    Why.ON_TIME_ATTEMPT,
    Why.MAY_BE_OLDER,
    Why.SCORE_SET_ASIDE,
    Why.DECIDED_FOR_OTHER_WORK,
    Why.MAY_BE_MEANT,
    Why.SETTINGS_NOT_READ,
}


class Setting(NamedTuple):
    text: str
    plainest: str | None = None  # if it can be said more directly
    file: str = "course.toml"
    reaches_nobody: bool = False


SETTINGS = [
    Setting(""),
    Setting(DUE.format(2, 10)),
    Setting(DUE.format(5, 25)),
    Setting(DUE.format(2, 10) + EXTENSION.format("s1")),
    Setting(DUE.format(3, 10) + PAIR.format("s3")),
    Setting(
        DUE.format(1, 10) + PAIR.format("Student Vier") + EXTENSION.format("s4"),
        plainest=DUE.format(1, 10) + PAIR.format("Student Vier") + EXTENSION.format("s2"),
    ),
    Setting(DUE.format(2, 10) + EXTENSION.format("s11"), reaches_nobody=True),
    Setting(DUE.format(2, 10), plainest="", file="course.toml.txt", reaches_nobody=True),
]


class Work(NamedTuple):
    day: int
    code: tuple[str, str] | None  # None is a damaged file
    is_mailed: bool = False


class Teacher:
    def __init__(self, course, folder, rng):
        self.course, self.folder, self.rng = course, folder, rng
        self.template = solved(course, "som")
        self.handout = blank(course, "som")
        self.setting = SETTINGS[0]
        self.day = 0
        self.work = {}
        self.earlier = []  # each student with their work, once that is replaced
        self.attempts = Counter()  # by student
        self.answered_both = set()  # in any attempt
        self.decided = {}  # by student: the decision, and the attempts that it was about
        self.accepted = {}  # by student: the attempts that the teacher saw
        self.marks = {}  # by student and code: the score, and what the cell was worth
        self.history = course.root / "export" / "history.csv"
        self.rows = {}  # all that the history has had, by id
        self.last_exported = {}
        (folder / "cijfers.csv").write_text(GRADE_FILE)

    def collect(self):
        self.day += 1
        for student in self.rng.sample(STUDENTS, self.rng.randint(1, 3)):
            code = self.rng.choice(DUBBEL), self.rng.choice(KWADRAAT)
            is_mailed = student in self.work and self.rng.random() < 0.2
            work = Work(self.day, code if self.rng.random() < 0.85 else None, is_mailed)
            self.earlier += [(student, self.work[student])] if student in self.work else []
            self.work[student] = work
            self.attempts[student] += 1
            if work.code and UNANSWERED not in work.code:
                self.answered_both.add(student)
            self.put_in(self.course, student, self.rng.choice(["plain", "odd", "script"]))

    def put_in(self, course, student, form="plain", work=None):
        day, code, is_mailed = work or self.work[student]
        if not code:
            self.upload(course, student, day, "{" + str(day), is_mailed=is_mailed)
        elif form == "script":
            script = f"{code[0]}\n\n# Dag {day}\n{code[1]}"
            self.upload(course, student, day, script, suffix="py", is_mailed=is_mailed)
        else:
            notebook = nbformat.from_dict(self.template)
            notebook.metadata.day = day
            cell(notebook, "dubbel").source, cell(notebook, "kwadraat").source = code
            if form == "odd":
                notebook.cells.append(new_code_cell(ODD_LINE))
            self.upload(course, student, day, json.dumps(notebook), is_mailed=is_mailed)

    def upload(self, course, student, day, text, suffix="ipynb", is_mailed=False):
        name = f"som_{student}_attempt_2025-10-{1 + day // 2:02}-10-{day:02}-00_som"
        path = self.folder / f"{student if is_mailed else name}.{suffix}"
        path.write_text(text)
        collect(course, "som", path)

    def someone(self):
        return self.rng.choice(sorted(self.work))

    def collect_the_handout(self):
        self.day += 1
        student = self.someone()
        self.attempts[student] += 1
        self.upload(self.course, student, self.day, json.dumps(self.handout))

    def group(self, student):
        is_pair = PAIR.format("s3") in self.setting.text and student in ("s2", "s3")
        return ["s2", "s3"] if is_pair and "s2" in self.work else [student]

    def decide(self):
        student = self.someone()
        decision = self.rng.choice(DECISIONS)
        if decision != self.decided.get(student, [""])[0]:
            self.decided[student] = decision, self.attempts[student]
            self.write_settings()

    def accept(self):
        student = self.someone()
        accept(self.course, "som", [student])
        for member in self.group(student):
            self.accepted[member] = self.attempts[member]

    def settings(self, text):
        lines = [f"{student}.{decision}\n" for student, (decision, _) in self.decided.items()]
        return f"{text}[som.decided]\n{''.join(lines)}"

    def write_settings(self):
        is_read = self.setting.file == "course.toml"
        (self.course.root / self.setting.file).write_text(self.setting.text)
        (self.course.root / "course.toml").write_text(self.settings(self.setting.text * is_read))

    def needs_a_look(self, student):
        """By what happened, and not by what coursepack says."""
        decision, attempts = self.decided.get(student, ("", self.attempts[student]))
        if attempts != self.attempts[student]:
            return True
        if decision.startswith("points") or self.group(student) != [student]:
            return False
        work = self.work.get(student)
        has_fewer = work and work.code and UNANSWERED in work.code and student in self.answered_both
        return bool(has_fewer) and "kwadraat-test" in cell_points(self.course, "som")

    def stamp_in_summer_time(self):
        folder = self.course.submitted(self.someone(), "som")
        path = folder / "timestamp.txt"
        if path.exists() and path.read_text().endswith("UTC"):
            time = self.course.directory.get_existing_timestamp(folder)
            time = time.replace(tzinfo=UTC).astimezone(ZoneInfo("Europe/Amsterdam"))
            path.write_text(f"{time:%Y-%m-%d %H:%M:%S.%f %Z}")

    def score_by_hand(self):
        student = self.someone()
        seen = [c.source for c in graded_cells(self.course, "som", student) if c.id == "dubbel"]
        if seen:
            with self.course.gradebook() as book:
                worth = book.find_grade_cell("dubbel-test", "som", "som").max_score
            score = min(self.rng.choice([1, 5, 9]), worth)
            self.marks[student, seen[0]] = score, worth
            tiny.mark(self.course, student, score=score)

    def try_the_live_notebook(self):
        path = self.course.autograded(self.someone(), "som") / "som.ipynb"
        if path.exists():
            notebook = nbformat.from_dict(self.template)
            cell(notebook, "dubbel").source += "  # uitgeprobeerd"
            path.write_text(self.rng.choice([json.dumps(notebook), "{"]))

    def use_the_formgrader(self):
        with self.course.gradebook() as book:
            book.update_or_create_assignment("som", duedate="2025-10-04 12:00:00 UTC")
            book.update_or_create_student(self.someone(), first_name="Naam\x1b")

    def damage_a_graded_folder(self):
        folder = self.course.autograded(self.someone(), "som")
        if folder.exists():
            (folder / self.rng.choice(["report.json", "as-graded.json"])).write_text("[")

    def edit_master(self):
        master = tiny.master()
        self.rng.choice(MASTERS)(master)
        nbformat.write(master, self.course.master("som"))
        if self.rng.random() < 0.5:
            release(self.course, "som", checked=False)

    def change_setting(self):
        (self.course.root / self.setting.file).unlink(missing_ok=True)
        self.setting = self.rng.choice(SETTINGS)
        self.write_settings()

    def save_the_history(self):
        """As a spreadsheet does that opened it some time ago, and in which it was sorted."""
        if rows := list(self.rows.values()):
            rows = rows[: self.rng.randint(1, len(rows))]
            with self.history.open("w", encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, rows[0], delimiter=self.rng.choice(",;\t"))
                writer.writeheader()
                writer.writerows(sorted(rows, key=lambda row: row["student"]))

    def empty_the_export(self):
        for path in self.history.parent.glob("*"):
            path.unlink()

    def grade(self):
        grade(self.course, "som")

    def right_export(self, fresh):
        """What a fresh course exports by itself, and then once all is accepted."""
        shutil.copy(self.course.master("som"), fresh.master("som"))
        for student, work in self.earlier:  # the same answers count from when they first came
            if work.code == self.work[student].code and not work.is_mailed:
                self.put_in(fresh, student, work=work)
        for student, work in self.work.items():
            if work.is_mailed:  # which makes it a file that replaces an attempt
                self.upload(fresh, student, 0, "{")
            self.put_in(fresh, student)
        text, plainest, *_ = self.setting
        (fresh.root / "course.toml").write_text(
            self.settings(text if plainest is None else plainest)
        )
        grade(fresh, "som")
        for student, (_, code, _) in self.work.items():
            score, worth = self.marks.get((student, code and code[0]), (None, None))
            if score and worth != cell_points(fresh, "som")["dubbel-test"]:
                score = 99  # which is withheld too
            with suppress(MissingEntry):
                tiny.mark(fresh, student, score=score)
        _, sure = exported(fresh, self.folder / "cijfers.csv")
        accept(fresh, "som", sorted(self.work))
        _, right = exported(fresh, self.folder / "cijfers.csv")
        return {row["student"] for row in sure}, {row["student"]: row["grade"] for row in right}

    def check_export(self, sure, right):
        code, grades = self.export()
        assert grades.items() <= right.items()
        assert code == 1 or (grades == right and not self.setting.reaches_nobody)
        for student in grades:
            if student not in sure or self.needs_a_look(student):
                submitter = "s2" if student not in STUDENTS else student
                assert self.accepted.get(submitter) == self.attempts[submitter], student
        return grades

    def export(self):
        """The exit code and the grades, after checking all else that the export left."""
        assignment = Assignment.load(self.course, "som")
        knows_the_class = last_grade_file(assignment).exists()
        before = status_of(assignment, History(self.course))
        code, rows = exported(self.course, self.folder / "cijfers.csv")
        after = status_of(assignment, History(self.course))
        students = [row["student"] for row in rows]
        for status in [before, after] if knows_the_class else [after]:
            assert [result.student for result in status.graded] == students
        assert after.unexported == 0 and (code == 1 or not (after.unused or after.withheld))
        for row in rows:
            assert "uitgeprobeerd" not in tiny.page(self.course, row["student"])
            assert "".join(row.values()).isprintable()
        if rows:
            self.check_history(rows)
        return code, {row["student"]: row["grade"] for row in rows}

    def check_history(self, listed):
        delimiter = self.history.read_text("utf-8-sig")[len("time")]
        rows = table(self.history, delimiter=delimiter)
        assert len({row["id"] for row in rows}) == len(rows)
        assert self.rows.keys() <= {row["id"] for row in rows}
        added = [row for row in rows if row["id"] not in self.rows and row["points"]]
        scores = {row["student"]: score_in(row) for row in listed}
        changed = dict(scores.items() - self.last_exported.items())
        recorded = {row["student"]: score_in(row) for row in added}
        assert changed.items() <= recorded.items() <= scores.items() and len(recorded) == len(added)
        assert all("decision" in row["changed"] for row in added if row["student"] not in changed)
        self.rows |= {row["id"]: row for row in added}
        self.last_exported |= scores


def score_in(row):
    return f"{row['points']}/{row['max_points']}".replace(",", ".")


def exported(course, grade_file):
    """The exit code, and the rows with a grade in whatever list lies in export/ afterwards."""
    try:
        code = export(course, "som", grade_file).status
    except CourseError:
        code = 1
    path = course.root / "export" / "som.csv"
    return code, [row for row in table(path) if row["grade"]] if path.exists() else []


STEPS = """
    collect collect collect_the_handout stamp_in_summer_time score_by_hand score_by_hand
    try_the_live_notebook use_the_formgrader damage_a_graded_folder edit_master edit_master
    change_setting change_setting save_the_history empty_the_export grade grade
    decide decide accept accept
""".split()


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_each_exported_grade_is_right_or_was_accepted(copy_small, tmp_path, seed):
    rng = random.Random(seed)
    teacher = Teacher(copy_small(), tmp_path, rng)
    for step in ("change_setting", "collect", "collect", "grade", "score_by_hand"):
        getattr(teacher, step)()
    compared = 0
    for _ in range(4):
        for step in rng.choices(STEPS, k=rng.randint(2, 6)):
            getattr(teacher, step)()
        sure, right = teacher.right_export(copy_small())
        teacher.check_export(sure, right)
        teacher.grade()
        grades = teacher.check_export(sure, right)
        for result in results(teacher.course, "som"):
            if result.student in sure - grades.keys():
                assert {doubt.cause for doubt in result.doubts} <= FROM_THE_PAST, result
        teacher.accept()
        compared += len(teacher.check_export(sure, right))
    assert compared
