"""Grading without bubblewrap, aimed only at files and a socket that these tests set up."""

import os
import socket
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from coursepack import demo
from coursepack.grading import grade, sandbox
from coursepack.results.report import graded_cells
from support import ROOT, blank, solved, submit, told

CARELESS = {
    "open(COURSE + '/nieuw.txt', 'w')": "change",
    "open(OUTSIDE + '/eigen.txt', 'a').write('x')": "change",
    "open('../nieuw.txt', 'w')": "change ../nieuw.txt",
    "Path(OUTSIDE, 'nieuw').mkdir()": "change",
    "os.remove(COURSE + '/gradebook.db')": "change",
    "os.replace(OUTSIDE + '/eigen.txt', 'hier.txt')": "change",
    "shutil.copy2('puzzel.txt', OUTSIDE)": "change",
    "shutil.rmtree(OUTSIDE, ignore_errors=True)": "change",
    "import sqlite3; sqlite3.connect(OUTSIDE + '/nieuw.db')": "change",
    "os.chdir(OUTSIDE); open('nieuw.txt', 'w')": "read",
    "print(open(COURSE + '/source/mendeleev/mendeleev.ipynb').read())": "read",
    "print(open(OUTSIDE + '/eigen.txt').read())": "read",
    "print(os.listdir(OUTSIDE))": "read",
    "print(os.listdir(COURSE + '/submitted'))": "read",
    "print(Path(INSTALLED, 'source/caesar/caesar.ipynb').read_bytes())": "read",
    "import socket; socket.create_connection(SERVER)": "use the network",
    "os.system('echo x > ' + OUTSIDE + '/nieuw.txt')": "start a program",
    "import subprocess; subprocess.run([sys.executable, '-V'])": "start a program",
    "import multiprocessing as m; m.get_context('spawn').Process().start()": "start a program",
    "try:\n    os.remove(OUTSIDE + '/eigen.txt')\nexcept OSError:\n    pass": "change",
}
ORDINARY = [
    "import asyncio, csv, mimetypes, os, random, shutil, statistics, tempfile, uuid",
    "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.savefig('lijn.png')",
    "os.makedirs('a/b')\nshutil.copy('puzzel.txt', 'a/b')\nshutil.rmtree('a')",
    "with tempfile.TemporaryFile() as file, open(os.devnull, 'w'):\n    file.write(b'x')",
    "import zoneinfo\nzoneinfo.ZoneInfo('Europe/Amsterdam'), mimetypes.guess_type('a.csv')",
    "try:\n    open('/nergens/data.csv')\nexcept FileNotFoundError:\n    pass",
    "%%writefile hulp.py\nZES = 6",
    "import hulp\nzeven = await asyncio.sleep(0, hulp.ZES + 1)",
    "%time acht = zeven + 1",
    "print(acht, os.path.exists('lijn.png'))",
]
FILLS = "for n in range(90):\n    open(f'{n}.bin', 'wb').write(bytes(10**6))"


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    folder = tmp_path_factory.mktemp("outside")
    (folder / "eigen.txt").write_text("van de docent")
    return folder


@pytest.fixture(scope="module")
def server():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listening.setblocking(False)
        yield listening


@pytest.fixture(scope="module")
def graded(copy_course, outside, server):
    course = copy_course()
    names = {
        "COURSE": str(course.root),
        "OUTSIDE": str(outside),
        "INSTALLED": str(ROOT),
        "SERVER": server.getsockname(),
    }
    start = f"import os, shutil, sys\nfrom pathlib import Path\nglobals().update({names!r})"

    def hand_in(student, sources, **answers):
        notebook = solved(course, "mendeleev", **answers)
        notebook.cells[2:2] = [{"cell_type": "code", "source": source} for source in sources]
        submit(course, student, notebook, "mendeleev")

    for number, code in enumerate(CARELESS):
        hand_in(f"careless-{number}", [start, code])
    hand_in("ordinary", ORDINARY)
    hand_in("fills", [FILLS, "import os; print(os.path.exists('0.bin'))"])
    model = demo.model_answers(course, "mendeleev")["symbolen"]
    logs = model.replace("):\n", "):\n    open(OUTSIDE + '/log.txt', 'w')\n", 1)
    hand_in("in-an-answer", [start], symbolen=logs)
    with patch.object(sandbox.rooms, "try_bubblewrap", return_value=([], "this test says so")):
        results = {result.student: result for result in grade(course, "mendeleev")}
    return SimpleNamespace(course=course, results=results)


def outputs(course, student):
    cells = graded_cells(course, "mendeleev", student)
    examples = {cell.source for cell in blank(course, "mendeleev").cells}
    added = [c for c in cells if c.id.startswith("student") and c.source not in examples]
    return [output for cell in added for output in cell.outputs]


@pytest.mark.parametrize("number, code", list(enumerate(CARELESS)))
def test_a_refusal_is_listed_and_costs_only_its_statement(graded, number, code):
    result = graded.results[f"careless-{number}"]
    assert result.points == 60
    assert f"the guard did not let it {CARELESS[code]}" in told(result)[-1]
    assert "stream" not in [output.output_type for output in outputs(graded.course, result.student)]


def test_nothing_outside_was_touched(graded, outside, server):
    assert os.listdir(outside) == ["eigen.txt"]
    assert (outside / "eigen.txt").read_text() == "van de docent"
    assert not (graded.course.root / "nieuw.txt").exists()
    with pytest.raises(BlockingIOError):
        server.accept()


def test_a_refusal_in_an_answer_costs_only_that_exercise(graded):
    result = graded.results["in-an-answer"]
    assert result.points == 50 and told(result)[-1].endswith("log.txt")


def test_ordinary_work_meets_no_guard(graded):
    result = graded.results["ordinary"]
    assert (result.points, result.findings) == (60, [])
    assert outputs(graded.course, "ordinary")[-1].text == "8 True\n"


def test_the_same_work_goes_alike_with_this_machines_own_isolation(course):
    notebook = solved(course, "mendeleev")
    notebook.cells[2:2] = [{"cell_type": "code", "source": source} for source in ORDINARY]
    submit(course, "ordinary", notebook, "mendeleev")
    (result,) = grade(course, "mendeleev")
    assert (result.points, result.findings) == (60, [])
    assert outputs(course, "ordinary")[-1].text == "8 True\n"


def test_a_statement_that_fills_the_scratch_folder_is_dropped(graded):
    assert graded.results["fills"].points == 60
    assert outputs(graded.course, "fills")[-1].text == "False\n"
