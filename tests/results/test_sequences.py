"""Whatever a teacher did on the way, an exported grade is that of a fresh course.

The fresh course gets only what counts, in its plainest form. Each export must also agree with
`status`, and leave a row in the history for every grade that is new or changed.
"""

import csv
import json
import os
import random
import shutil
from contextlib import suppress
from datetime import UTC
from typing import NamedTuple
from zoneinfo import ZoneInfo

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from nbgrader.api import MissingEntry

import tiny
from coursepack.course.errors import CourseError
from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.lms.export.history import History
from coursepack.master.assignment import Assignment
from coursepack.release import release
from coursepack.results import cell_points
from coursepack.results.report import graded_cells
from coursepack.status.progress import status_of
from graded_class import table
from support import blank, cell, solved

SEQUENCES = int(os.environ.get("RANDOM_SEQUENCES", 3))
STUDENTS = ["s1", "s2", "s3"]
GRADE_FILE = "Name,Username,Grade\nEen,s1,\nTwee,s2,\nDrie,s3,\nStudent Vier,s4,\n"
DUBBEL = ["def dubbel(x):\n    return x + x", tiny.HALF, "def dubbel(x):\n    return 6"]
KWADRAAT = ["def kwadraat(x):\n    return x**2", "def kwadraat(x):\n    return 9"]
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
            self.work[student] = work
            self.put_in(self.course, student, self.rng.choice(["plain", "odd", "script"]))

    def put_in(self, course, student, form="plain"):
        day, code, is_mailed = self.work[student]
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
        self.upload(self.course, self.someone(), self.day, json.dumps(self.handout))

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
        (self.course.root / self.setting.file).write_text(self.setting.text)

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
        """What a fresh course exports, without the manual scores that wait for a confirmation."""
        shutil.copy(self.course.master("som"), fresh.master("som"))
        text, plainest, _, reaches_nobody = self.setting
        (fresh.root / "course.toml").write_text(text if plainest is None else plainest)
        for student, work in self.work.items():
            if work.is_mailed:  # which makes it a file that replaces an attempt
                self.upload(fresh, student, 0, "{")
            self.put_in(fresh, student)
        grade(fresh, "som")
        for student, (_, code, _) in self.work.items():
            score, worth = self.marks.get((student, code and code[0]), (None, None))
            if score and worth != cell_points(fresh, "som")["dubbel-test"]:
                score = 99  # which is withheld too
            with suppress(MissingEntry):
                tiny.mark(fresh, student, score=score)
        code, rows = exported(fresh, self.folder / "cijfers.csv")
        return max(code, reaches_nobody), {row["student"]: row["grade"] for row in rows}

    def export(self):
        """The exit code and the grades, after checking all else that the export left."""
        before = status_of(Assignment.load(self.course, "som"), History(self.course))
        code, rows = exported(self.course, self.folder / "cijfers.csv")
        after = status_of(Assignment.load(self.course, "som"), History(self.course))
        students = [row["student"] for row in rows]
        assert [result.student for result in before.graded] == students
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
        added = [row for row in rows if row["id"] not in self.rows]
        scores = {row["student"]: score_in(row) for row in listed}
        changed = dict(scores.items() - self.last_exported.items())
        assert sorted((row["student"], score_in(row)) for row in added) == sorted(changed.items())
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
""".split()


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_each_exported_grade_equals_that_of_a_fresh_course(copy_small, tmp_path, seed):
    rng = random.Random(seed)
    teacher = Teacher(copy_small(), tmp_path, rng)
    for step in ("change_setting", "collect", "collect", "grade", "score_by_hand"):
        getattr(teacher, step)()
    compared = 0
    for _ in range(4):
        for step in rng.choices(STEPS, k=rng.randint(2, 6)):
            getattr(teacher, step)()
        right = teacher.right_export(copy_small())
        code, grades = teacher.export()
        assert grades.items() <= right[1].items()
        assert code == 1 or (code, grades) == right
        teacher.grade()
        assert teacher.export() == right
        compared += len(right[1])
    assert compared
