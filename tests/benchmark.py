"""Times `coursepack grade` against plain nbgrader on the same submissions: `make benchmark`.

For a quick look, run `python tests/benchmark.py --size 8 --others 4 --large 0`.
"""

import argparse
import ast
import csv
import functools
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
from nbformat.v4 import new_code_cell
from nbgrader.utils import is_solution

from coursepack.course import Course
from coursepack.demo import MISTAKES, hand_in, with_mistakes
from coursepack.grading.sandbox import Sandbox
from coursepack.init import init
from coursepack.master.cells import is_illustration, is_test
from coursepack.master.versions import read
from coursepack.results import results
from platforms import Student, download, grade_file, zipped
from programs import command, run
from support import run_in_kernel, solved

CELL_TIMER = """
import time as _time
_times = []
get_ipython().events.register("pre_run_cell", lambda _: _times.append(-_time.perf_counter()))
get_ipython().events.register(
    "post_run_cell", lambda _: _times and _times.append(_times.pop() + _time.perf_counter())
)
import matplotlib.backends.backend_agg, matplotlib.figure
"""


def submission(handed_in, rng, number):
    """A notebook with the handout's asserts switched on, and a print of two of their calls."""
    notebook = nbformat.reads(handed_in.decode(), 4)
    own_asserts = [own for own in notebook.cells if own.id.endswith("-asserts")]
    for own in own_asserts:
        own.source = own.source.replace("#assert", "assert")
    for own in rng.sample(own_asserts, 2):
        claim = ast.parse(own.source).body[0].test
        own.source = f"uitkomst = {ast.unparse(getattr(claim, 'left', claim))}\n{own.source}"
        own.source += "\nprint(uitkomst)"
    for own in [*filter(is_solution, notebook.cells), *own_asserts]:
        own.source += f"\n# {number}"  # no two submissions share a cell, so no cache helps
    return json.dumps(notebook).encode()


def make_class(template, folder, assignment, size):
    """Everyone tries their code out, and three in four make one to three common mistakes."""
    shutil.rmtree(folder, ignore_errors=True)
    course = Course.open(shutil.copytree(template.root, folder))
    rng = random.Random(0)
    handed_in = functools.cache(
        lambda chosen: hand_in(course, assignment, with_mistakes(course, assignment, chosen))
    )
    students = []
    for number in range(size):
        chosen = tuple(sorted(rng.sample(range(len(MISTAKES[assignment])), number % 4)))
        content = submission(handed_in(chosen), rng, number)
        students.append(Student(number, [{f"{assignment}.ipynb": content}]))
    (folder / "download.zip").write_bytes(zipped(download("Blackboard", students)))
    (folder / "students.csv").write_text(grade_file("Blackboard", students, assignment), "utf-8")
    extensions = [f'"{one.first} {one.last}" = 2025-10-20T12:00:00' for one in students[::20]]
    settings = [f"[{assignment}]", "due = 2025-10-10T12:00:00", f"[{assignment}.extension]"]
    (folder / "course.toml").write_text("\n".join(settings + extensions), "utf-8")
    return course, measure(course, f"coursepack collect {assignment} download.zip")


def measure(course, *commands):
    """Clock seconds, and the peak memory in MB of all processes together."""
    start, own_start, peak = time.perf_counter(), time.process_time(), 0
    for words in commands:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = psutil.Popen(command(*words.split()), cwd=course.root, **quiet)
        while process.poll() is None:
            peak = max(peak, memory_of(process))
            with suppress(psutil.TimeoutExpired):
                process.wait(0.5)
        assert not process.returncode, words
    seconds = time.perf_counter() - start
    assert time.process_time() - own_start < 0.1 * seconds, "measuring took from the cores"
    return seconds, peak / 1e6


def memory_of(process):
    """The bytes that a process and its descendants hold. Any of them may end meanwhile."""
    total = 0
    with suppress(psutil.Error):
        total += process.memory_info().rss
        own_words = process.cmdline()
        for child in process.children(recursive=True):
            with suppress(psutil.Error):
                # A child that has yet to start its program shares all its parent's memory.
                total += child.memory_info().rss if child.cmdline() != own_words else 0
    return total


def ours(course, assignment):
    seconds, memory = measure(course, f"coursepack grade {assignment}")
    return seconds, memory, {r.student: r.points for r in results(course, assignment)}


def plain(course, assignment):
    (course.root / "nbgrader_config.py").write_text("")
    commands = [f"nbgrader {step} {assignment}" for step in ("autograde", "generate_feedback")]
    seconds, _ = measure(course, *commands)
    run(course.root, "nbgrader", "export", f"--assignment=[{assignment!r}]")
    with (course.root / "grades.csv").open() as file:
        return seconds, {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)}


def alone(course, assignment):
    seconds, memory, _ = ours(course, assignment)
    print(f"coursepack {seconds:.1f} s, {memory:.0f} MB", flush=True)
    return seconds, memory


def compared(course, assignment):
    """A busy moment weighs more on our short run, so it is timed three times, around theirs."""
    with tempfile.TemporaryDirectory() as scratch:
        copies = [shutil.copytree(course.root, Path(scratch, str(number))) for number in range(3)]
        theirs, *others = map(Course.open, copies)
        runs = [ours(course, assignment)]
        baseline, expected = plain(theirs, assignment)
        runs += [ours(other, assignment) for other in others]
    times, memories, scores = zip(*runs, strict=True)
    assert all(own == expected for own in scores), "the scores differ"
    seconds, memory = statistics.median(times), max(memories)
    print(
        f"coursepack {seconds:.1f} s ({min(times):.1f} to {max(times):.1f}), {memory:.0f} MB;",
        f"nbgrader {baseline:.1f} s, same scores; ratio {baseline / seconds:.1f}",
        flush=True,
    )
    return seconds, memory


def steps_of(course, collecting, grading):
    """The seconds and the memory of each step of the week, for caesar."""
    return {
        "collect": collecting,
        "grade": grading,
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
    parser.add_argument("--size", type=int, default=200, help="caesar, against nbgrader")
    parser.add_argument("--others", type=int, default=12, help="the other two, against nbgrader")
    parser.add_argument("--large", type=int, default=2000, help="caesar, coursepack alone")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        # Both sides get a bytecode cache, filled by a first run that is not counted.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        template, folder = init(Path(scratch, "template")), Path(scratch, "course")
        plain(make_class(template, folder, "caesar", 1)[0], "caesar")
        ours(make_class(template, folder, "caesar", 2)[0], "caesar")
        probe = Sandbox(template, {}, Path(scratch, "probe"))
        isolation = "OFF" if probe.is_guarded else "on"
        print(f"{os.cpu_count()} cores, isolation {isolation}")
        student_side(template)
        steps_by_size = {}
        classes = [(name, options.others, compared) for name in ("inventaris", "mendeleev")]
        classes += [("caesar", options.size, compared), ("caesar", options.large, alone)]
        for name, size, time_grading in [one for one in classes if one[1]]:
            course, collecting = make_class(template, folder, name, size)
            print(f"{name}, {size} submissions: ", end="", flush=True)
            grading = time_grading(course, name)
            if name == "caesar":
                steps_by_size[size] = steps_of(course, collecting, grading)
        show_growth(steps_by_size)


if __name__ == "__main__":
    main()
