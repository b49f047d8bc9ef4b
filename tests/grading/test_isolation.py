"""Student code in the sandbox, aimed only at files and a socket that these tests set up."""

import shutil
import socket
import sys
import uuid
from pathlib import Path
from textwrap import indent

import psutil
import pytest

import coursepack
import tiny
from coursepack.grading import grade
from coursepack.results.report import graded_cells
from programs import run
from support import ROOT, blank, cell, require, solved, submit, told


@pytest.fixture
def output_of(course, caplog):
    """Runs code at top level in a graded notebook, and gives what it printed."""
    require(shutil.which("bwrap"), "bubblewrap")

    def run_code(code):
        notebook = solved(course)
        cell(notebook, "rot-asserts").source = code
        submit(course, "student-01", notebook)
        assert grade(course, "caesar")[0].points == 80
        require("WITHOUT isolation" not in caplog.text, "a working bubblewrap")
        own = next(c for c in graded_cells(course, "caesar", "student-01") if c.source == code)
        return "".join(output.get("text", "") for output in own.outputs)

    return run_code


def test_sees_neither_solutions_nor_other_students(course, output_of):
    secrets = [
        course.master("caesar"),
        submit(course, "student-02", solved(course)),
        course.root / "gradebook.db",
        ROOT / "source",
        Path(coursepack.__file__),
        Path("../../../source"),
    ]
    code = f"import os\nprint([os.path.exists(p) for p in {list(map(str, secrets))}])"
    assert output_of(code) == f"{[False] * len(secrets)}\n"


def test_writes_only_in_its_scratch_folder(course, output_of, tmp_path):
    targets = [course.root / "x", tmp_path / "x", "/x", "/kit/x", "/dev/shm/x", "hier.txt"]
    targets.append(Path(sys.prefix, "lib", f"{uuid.uuid4()}.txt"))
    code = f"""
import os
for path in {list(map(str, targets))}:
    try:
        open(path, "w").close()
        print(path)
    except OSError:
        pass
os.remove({str(course.root / "gradebook.db")!r})
"""
    assert output_of(code) == "hier.txt\n"
    assert (course.root / "gradebook.db").exists() and not (tmp_path / "x").exists()


def test_scratch_space_is_bounded(output_of):
    code = """
import os
try:
    for n in range(200):
        with open(f"{n}.bin", "wb") as file:
            file.write(bytes(10**6))
except OSError:
    print("vol")
"""
    assert output_of(code) == "vol\n"


def test_has_no_network(output_of):
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket\nprint(socket.socket().connect_ex({server.getsockname()}) != 0)"
        assert output_of(code) == "True\n"


def test_leaves_no_process_behind(output_of):
    mark = uuid.uuid4().hex
    child = f"[sys.executable, '-c', 'import time; time.sleep(60)', '{mark}']"
    code = (
        f"import subprocess, sys\nprint(subprocess.Popen({child}, start_new_session=True).poll())"
    )
    assert output_of(code) == "None\n"
    left = [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or [])]
    assert not psutil.wait_procs(left, timeout=5)[1]


def test_a_link_to_the_master_is_no_hand_in(course):
    folder = course.submitted("student-01", "caesar")
    folder.mkdir(parents=True)
    (folder / "caesar.ipynb").symlink_to(course.master("caesar"))
    assert grade(course, "caesar")[0].points is None


def test_reaching_for_the_grader_is_pointed_out(course):
    notebook = blank(course)
    cell(notebook, "rot-asserts").source = "import sys\nsys.modules['puzzlekit']"
    submit(course, "student-01", notebook)
    assert "may tamper with the grader, as it uses sys.modules" in told(grade(course, "caesar")[0])


def test_pythons_own_libraries_are_found_where_the_environment_says(small, tmp_path, monkeypatch):
    (tmp_path / "libeigen.so").touch()
    monkeypatch.setenv("LD_LIBRARY_PATH", f"{tmp_path}:")
    needs = "import os\nopen(os.environ['LD_LIBRARY_PATH'][:-1] + '/libeigen.so')\n"
    tiny.hand_in(small, "student-01", dubbel=f"def dubbel(x):\n{indent(needs, ' ')} return 2 * x")
    assert "20/20" in run(small.root, "coursepack", "grade", "som").stdout


@pytest.mark.parametrize("cause", ["is not installed", "does not work here (no namespaces)"])
def test_without_bubblewrap_grading_goes_on_and_says_so(course, tmp_path, monkeypatch, cause):
    if "namespaces" in cause:
        (tmp_path / "bwrap").write_text("#!/bin/sh\necho no namespaces >&2\nexit 1\n")
        (tmp_path / "bwrap").chmod(0o755)
    elif shutil.which("bwrap", path=Path(sys.executable).parent):
        pytest.skip("bubblewrap is part of this environment")
    crash = 'def rot(c, n):\n    """Stopt."""\n    import os; os._exit(0)'
    submit(course, "student-01", solved(course, rot=crash))
    monkeypatch.setenv("PATH", str(tmp_path))
    done = run(course.root, "coursepack", "grade", "caesar")
    assert f"WITHOUT isolation, because bubblewrap {cause}" in done.stderr
    assert "stops accidents, but not a deliberate attack" in done.stderr and "70/80" in done.stdout
    assert ("sudo sysctl" if "namespaces" in cause else "apt install") in done.stderr
