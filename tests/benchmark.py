"""Times `coursepack grade` against plain nbgrader on the same submissions: `make benchmark`."""

import argparse
import ast
import csv
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import nbformat
import psutil
from nbformat.v4 import new_code_cell
from nbgrader.utils import is_solution

from coursepack.course import Course
from coursepack.demo import sample_class
from coursepack.grading.sandbox import Sandbox
from coursepack.init import init
from coursepack.master.cells import is_illustration, is_test
from coursepack.master.versions import read
from coursepack.results import results
from platforms import Student, download, grade_file, zipped
from programs import command, run
from support import cell, run_in_kernel, solved

ENDLESS = 'def lingo(s, t):\n    """Eindigt nooit."""\n    any(x for x in iter(int, 1))'
CELL_TIMER = """
import time as _time
_times = []
get_ipython().events.register("pre_run_cell", lambda _: _times.append(-_time.perf_counter()))
get_ipython().events.register(
    "post_run_cell", lambda _: _times and _times.append(_times.pop() + _time.perf_counter())
)
import matplotlib.backends.backend_agg, matplotlib.figure
"""


def make_class(template, folder, size, loops=False):
    shutil.rmtree(folder, ignore_errors=True)
    course = Course.open(shutil.copytree(template.root, folder))
    students = []
    for number, content in enumerate(islice(cycle(sample_class(course, "caesar")), size)):
        notebook = nbformat.reads(content.decode(), 4)
        for answer in filter(is_solution, notebook.cells):
            answer.source += f"\n# {number}"  # no two submissions share a cell, so no cache helps
        if loops and number % 20 == 0:
            cell(notebook, "lingo").source = ENDLESS
        students.append(Student(number, [{"caesar.ipynb": json.dumps(notebook).encode()}]))
    (folder / "download.zip").write_bytes(zipped(download("Blackboard", students)))
    (folder / "students.csv").write_text(grade_file("Blackboard", students), "utf-8")
    extensions = [f'"{one.first} {one.last}" = 2025-10-20T12:00:00' for one in students[::20]]
    settings = ["[caesar]", "due = 2025-10-10T12:00:00", "[caesar.extension]", *extensions]
    (folder / "course.toml").write_text("\n".join(settings), "utf-8")
    return course, measure(course, "coursepack collect caesar download.zip")


def measure(course, *commands):
    """Clock seconds, and the peak memory in MB of all processes together."""
    start, peak = time.perf_counter(), 0
    for words in commands:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = psutil.Popen(command(*words.split()), cwd=course.root, **quiet)
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                # A child that has yet to start its program shares all its parent's memory.
                children = process.children(recursive=True)
                family = [process, *(one for one in children if one.cmdline() != process.cmdline())]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                process.wait(0.25)
        assert not process.returncode, words
    return time.perf_counter() - start, peak / 1e6


def ours(course):
    seconds, memory = measure(course, "coursepack grade caesar")
    return seconds, memory, {r.student: r.points for r in results(course, "caesar")}


def plain(course):
    (course.root / "nbgrader_config.py").write_text("")
    seconds, _ = measure(course, "nbgrader autograde caesar", "nbgrader generate_feedback caesar")
    run(course.root, "nbgrader", "export", "--assignment=['caesar']")
    with (course.root / "grades.csv").open() as file:
        return seconds, {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


def administration(course, collecting):
    """The seconds and the memory of each step around grading."""
    return {
        "collect": collecting,
        "status": measure(course, "coursepack status caesar"),
        "export": measure(course, "coursepack export caesar --into students.csv"),
    }


def show_growth(steps_by_size):
    """Each step's cost, and for a larger class how many times that of the first one it is."""
    first_size = next(iter(steps_by_size), 0)
    for size, steps in steps_by_size.items():
        for step, (seconds, memory) in steps.items():
            line = f"{size} submissions: {step} {seconds:.1f} s, {memory:.0f} MB"
            if size != first_size:
                first_seconds, first_memory = steps_by_size[first_size][step]
                line += f"; {seconds / first_seconds:.1f}x the time and"
                line += f" {memory / first_memory:.1f}x the memory"
                line += f" for {size / first_size:g}x the class"
            print(line)


def student_side(course):
    for assignment in course.assignments():
        for label, notebook in [
            ("released", solved(course, assignment)),
            ("master", read(course.master(assignment))),
        ]:
            cells = [own for own in notebook.cells if own.cell_type == "code"]
            notebook.cells = [new_code_cell(CELL_TIMER), *cells, new_code_cell("_times[:-1]")]
            run_in_kernel(notebook, course.release(assignment))
            seconds = ast.literal_eval(notebook.cells[-1].outputs[0].data["text/plain"])
            timed = list(zip(cells, seconds, strict=True))
            checks = [(own.source, took) for own, took in timed if is_test(own)]
            if label == "released":
                figure = max(took for own, took in timed if is_illustration(own))
                slowest = max(took for _, took in checks)
                print(f"{assignment}: slowest check {slowest:.3f} s, figure {figure:.2f} s", end="")
            else:
                limits = [(re.search(r"\bseconds=(\d+)|$", source)[1], t) for source, t in checks]
                print(f", time limits {min(int(s or 3) / t for s, t in limits):.0f}x the model")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[200], help="against nbgrader")
    parser.add_argument("--large", type=int, nargs="*", default=[2000], help="coursepack alone")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # Both sides get a bytecode cache, filled by a first run that is not counted.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        template, folder = init(Path(scratch, "template")), Path(scratch, "course")
        plain(make_class(template, folder, 2)[0])
        ours(make_class(template, folder, 2)[0])
        probe = Sandbox(template, {}, Path(scratch, "probe"))
        isolation = "OFF" if probe.is_guarded else "on"
        print(f"{os.cpu_count()} cores, isolation {isolation}")
        student_side(template)
        steps_by_size = {}
        classes = [(size, loops) for size in options.sizes for loops in (False, True)]
        for size, loops in classes + [(size, False) for size in options.large]:
            course, collecting = make_class(template, folder, size, loops)
            seconds, memory, scores = ours(course)
            line = (
                f"{size} submissions{', 5% endless' if loops else ''}: coursepack {seconds:.1f} s"
            )
            line += f", {memory:.0f} MB, second run {ours(course)[0]:.1f} s"
            if not loops:
                steps_by_size[size] = administration(course, collecting)
            # Plain nbgrader waits half a minute for each endless loop.
            if size in options.sizes and (not loops or size <= 60):
                baseline, same = plain(make_class(template, folder, size, loops)[0])
                assert same == scores, "the scores differ"
                line += f"; nbgrader {baseline:.1f} s, same scores; ratio {baseline / seconds:.1f}"
            print(line, flush=True)
        show_growth(steps_by_size)


if __name__ == "__main__":
    main()
