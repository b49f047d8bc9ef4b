"""Whatever a teacher did on the way, an exported grade is that of a fresh course."""

import csv
import json
import os
import random
from contextlib import suppress

import nbformat
import pytest
from nbgrader.api import MissingEntry

import tiny
from coursepack.course import CourseError
from coursepack.grading import grade
from coursepack.lms.collect import collect
from coursepack.lms.export import export
from coursepack.release import release
from coursepack.results import graded_cells
from support import cell, solved

SEQUENCES = int(os.environ.get("RANDOM_SEQUENCES", 3))
STUDENTS = ["s1", "s2", "s3"]
DUBBEL = ["def dubbel(x):\n    return x + x", tiny.HALF, "def dubbel(x):\n    return 6"]
KWADRAAT = ["def kwadraat(x):\n    return x**2", "def kwadraat(x):\n    return 9"]
MASTERS = [
    lambda master: None,
    tiny.reweigh("kwadraat-test", 4),
    tiny.reweigh("dubbel-test", 6),
    tiny.replace("dubbel-test", "(731, 905)", "(73, 95)"),
    tiny.replace("kwadraat-test", "range(5)", "range(0, 5, 0)"),
    lambda master: master.cells.pop(),
]
DUE = "[som]\ndue = 2025-10-{:02}T12:00:00\nlate_penalty = {}\n"
SETTINGS = [
    "",
    DUE.format(2, 10),
    DUE.format(5, 25),
    DUE.format(2, 10) + "[som.extension]\ns1 = 2025-10-06T12:00:00",
    DUE.format(3, 10) + '[som.together]\ns2 = ["s3"]',
]


class Teacher:
    def __init__(self, course, folder, rng):
        self.course, self.folder, self.rng = course, folder, rng
        self.template = solved(course, "som")
        self.work, self.marks, self.day = {}, {}, 0

    def collect(self):
        self.day += 1
        for student in self.rng.sample(STUDENTS, self.rng.randint(1, 3)):
            code = self.rng.choice(DUBBEL), self.rng.choice(KWADRAAT)
            self.work[student] = self.day, code if self.rng.random() < 0.85 else None
            self.put_in(self.course, student)

    def put_in(self, course, student):
        day, code = self.work[student]
        for name, source in zip(("dubbel", "kwadraat"), code or ("", ""), strict=True):
            cell(self.template, name).source = source
        download = self.folder / f"{student}-{day}"
        download.mkdir(exist_ok=True)
        name = f"som_{student}_attempt_2025-10-{1 + day // 2:02}-10-{day:02}-00_som.ipynb"
        (download / name).write_text(json.dumps(self.template) if code else "{")
        collect(course, "som", download)

    def score_by_hand(self):
        student = self.rng.choice(STUDENTS)
        seen = [c.source for c in graded_cells(self.course, "som", student) if c.id == "dubbel"]
        if seen:
            self.marks[student, seen[0]] = score = self.rng.choice([1, 5, 9])
            tiny.mark(self.course, student, score=score)

    def edit_master(self):
        master = tiny.master()
        self.rng.choice(MASTERS)(master)
        nbformat.write(master, self.course.master("som"))
        if self.rng.random() < 0.5:
            release(self.course, "som", checked=False)

    def change_setting(self):
        (self.course.root / "course.toml").write_text(self.rng.choice(SETTINGS))

    def grade(self):
        grade(self.course, "som")

    def start_afresh(self, fresh):
        for name in ("course.toml", "source/som/som.ipynb"):
            (fresh.root / name).write_bytes((self.course.root / name).read_bytes())
        for student in self.work:
            self.put_in(fresh, student)
        grade(fresh, "som")
        for student, (_, code) in self.work.items():
            with suppress(MissingEntry):
                tiny.mark(fresh, student, score=self.marks.get((student, code and code[0])))
        return fresh


def exported(course):
    """The exit code, and the grades in whatever list lies in export/ afterwards."""
    try:
        code = export(course, "som")
    except CourseError:
        code = 1
    if not (path := course.root / "export" / "som.csv").exists():
        return code, {}
    with path.open(encoding="utf-8-sig") as file:
        return code, {row["student"]: row["grade"] for row in csv.DictReader(file) if row["grade"]}


@pytest.mark.parametrize("seed", range(SEQUENCES))
def test_each_exported_grade_equals_that_of_a_fresh_course(copy_small, tmp_path, seed):
    rng = random.Random(seed)
    teacher = Teacher(copy_small(), tmp_path, rng)
    steps = ["collect", "score_by_hand", "score_by_hand", "edit_master", "change_setting", "grade"]
    for step in ("change_setting", "collect", "collect", "grade", "score_by_hand"):
        getattr(teacher, step)()
    compared = 0
    for _ in range(4):
        for step in rng.choices(steps, k=rng.randint(1, 4)):
            getattr(teacher, step)()
        right = exported(teacher.start_afresh(copy_small()))
        code, grades = exported(teacher.course)
        assert grades.items() <= right[1].items()
        assert code == 1 or grades == right[1]
        teacher.grade()
        assert exported(teacher.course) == right
        compared += len(right[1])
    assert compared
