"""A made-up class in each platform's format: its zip of hand-ins and its grade file.

Model-written. Moodle's follow real downloads of version 4.5.6, and the others follow descriptions.
"""

import csv
import io
import re
import shutil
import zipfile
from dataclasses import dataclass
from datetime import datetime, timedelta

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from coursepack.course import Course
from coursepack.release import release
from moodle import worksheet
from support import ROOT

PLATFORMS = ["Canvas", "Brightspace", "Blackboard", "Moodle"]
FIRST_TIME = datetime(2025, 10, 9, 21, 22)


@dataclass
class Student:
    number: int
    # Oldest first; each attempt is its files by name.
    attempts: list[dict[str, bytes]]
    first: str = "Studént"
    last: str = ""
    late: bool = False  # only Canvas says so
    # These are for Moodle's worksheet.
    submitted: datetime = FIRST_TIME
    state: str = "submitted"
    due: datetime | None = None  # only if somebody has an override
    extension: datetime | None = None
    group: str = ""

    def __post_init__(self):
        self.last = self.last or f"O'Nul {self.number:02}"
        self.id = 1000 + self.number
        self.username = f"student_{self.number:02}@example.org"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def download(platform, students, title="Week_1 opdracht"):
    """The files in the platform's zip, by path."""
    files = {"index.html": b"<html></html>"} if platform == "Brightspace" else {}
    for student in students:
        name = f"{student.first} {student.last}"
        for turn, attempt in enumerate(student.attempts):
            # The attempts cross midnight, so they sort wrongly as text.
            time = FIRST_TIME + timedelta(hours=5 * turn)
            for index, (file, content) in enumerate(attempt.items()):
                if platform in ("Canvas", "Moodle") and turn < len(student.attempts) - 1:
                    continue  # their zips hold only the current attempt
                if platform == "Canvas":
                    start = re.sub(r"\W", "", student.last + student.first).lower()
                    start += "_LATE" if student.late else ""
                    file = file.replace(".", f"-{turn}.", 1) if turn else file
                    files[f"{start}_{student.id}_{995 + 10 * turn + index}_{file}"] = content
                elif platform == "Brightspace":
                    when = f"{time:%b} {time.day}, {time.year} {time.hour % 12 or 12}{time:%M %p}"
                    files[f"{student.id}-77 - {name} - {when}/{file}"] = content
                elif platform == "Blackboard":
                    start = f"{title}_{student.username}_attempt_{time:%Y-%m-%d-%H-%M-%S}"
                    files[f"{start}_{file}"] = content
                    files[f"{start}.txt"] = f"Name: {name} ({student.username})\r\n".encode()
                else:
                    name = (student.group or name).replace("'", "").replace("_", " ")
                    number = sum(map(ord, student.group)) or student.id
                    files[f"{name}_{number}_assignsubmission_file/{file}"] = content
    return files


def grade_file(platform, students, title="caesar", maximum=10, delimiter=","):
    """The grade file's text. Where a platform allows it, another column already holds grades."""
    mark = "," if delimiter == ";" else "."
    most, other = f"{maximum}{mark}00", f"7{mark}50"
    if platform == "Canvas":
        rows = [
            [
                "Student",
                "ID",
                "SIS Login ID",
                "Section",
                "Toets (8)",
                f"{title} (9)",
                "Final Score",
            ],
            ["    Points Possible", "", "", "", f"40{mark}00", most, "(read only)"],
        ]
        rows += [[f"{s.last}, {s.first}", s.id, s.username, "A", other, "", ""] for s in students]
    elif platform == "Brightspace":
        items = [f"{t} Points Grade <Numeric MaxPoints:{maximum}>" for t in ("Toets", title)]
        rows = [["OrgDefinedId", "Last Name", "First Name", *items, "End-of-Line Indicator"]]
        rows += [[f"#{s.number + 500000}", s.last, s.first, other, "", "#"] for s in students]
    elif platform == "Blackboard":
        items = ["Toets [Total Pts: 40 Score] |8", f"{title} [Total Pts: {maximum} Score] |9"]
        rows = [["Last Name", "First Name", "Username", *items]]
        rows += [[s.last, s.first, s.username, other, ""] for s in students]
    else:
        rows = worksheet(students, most)
    return as_csv(rows, delimiter, csv.QUOTE_ALL if platform == "Blackboard" else csv.QUOTE_MINIMAL)


def as_csv(rows, delimiter=",", quoting=csv.QUOTE_MINIMAL):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, quoting=quoting).writerows(rows)
    return text.getvalue()


def saved(folder, text, encoding="utf-8"):
    (folder / "grades.csv").write_bytes(text.encode(encoding))
    return folder / "grades.csv"


def bare_course(folder):
    """Enough of a course to collect into."""
    for name in ("caesar", "mendeleev"):
        (folder / "source" / name).mkdir(parents=True)
        (folder / "source" / name / f"{name}.ipynb").touch()
    (folder / "nbgrader_config.py").touch()
    return Course.open(folder)


def _cell(name, source, **flags):
    meta = dict.fromkeys(("grade", "locked", "solution"), False) | flags
    return new_code_cell(
        source, metadata={"nbgrader": meta | {"grade_id": name, "schema_version": 3}}
    )


def small_course(folder):
    """Released, with one exercise of 10 points, which is graded in a moment."""
    answer = "def dubbel(x):\n    ### BEGIN SOLUTION\n    return 2 * x\n    ### END SOLUTION"
    cells = [
        _cell("dubbel", answer, solution=True),
        _cell("dubbel-test", "assert dubbel(2) == 4", grade=True, locked=True, points=10),
    ]
    (folder / "source/caesar").mkdir(parents=True)
    nbformat.write(new_notebook(cells=cells), folder / "source/caesar/caesar.ipynb")
    shutil.copy(ROOT / "nbgrader_config.py", folder)
    course = Course.open(folder)
    release(course, "caesar")
    return course


def work(body):
    """An attempt at that exercise."""
    notebook = new_notebook(cells=[_cell("dubbel", f"def dubbel(x):\n    {body}", solution=True)])
    return {"caesar.ipynb": nbformat.writes(notebook).encode()}
