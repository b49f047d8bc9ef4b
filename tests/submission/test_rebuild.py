"""From a submission's files to the notebook to run, without running anything."""

import copy
import json
from typing import NamedTuple

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

import tiny
from coursepack.course.errors import NotGraded
from coursepack.master.assignment import Assignment
from coursepack.submission.parsing import parse
from coursepack.submission.rebuild import rebuild
from coursepack.submission.work import read_submission
from support import told

pytestmark = pytest.mark.quick

DUBBEL = "def dubbel(x):\n    return x + x"
KWADRAAT = "def kwadraat(x):\n    return x**2"
SKELETONS = {
    name: f"def {name}(x):\n    raise NotImplementedError" for name in ("dubbel", "kwadraat")
}
IN_ORDER = ["setup", "dubbel", "dubbel-test", "kwadraat", "kwadraat-test"]


def notebook(dubbel=SKELETONS["dubbel"], kwadraat=SKELETONS["kwadraat"]):
    made = tiny.master()
    made.cells[1].source = dubbel
    made.cells[3].source = kwadraat
    return made


class Repair(NamedTuple):
    order: list[str]  # the cells by id, or by source for the student's extra ones
    notes: list[str]
    cells: list


def rebuilt(change, master=None):
    """What becomes of a solved notebook after `change` is made to its cells."""
    solved = notebook(DUBBEL, KWADRAAT)
    change(solved.cells)
    submission = parse("som.ipynb", json.dumps(solved).encode())
    cells = rebuild(master or notebook(), submission).notebook.cells
    order = [cell.source if cell.id.startswith("student-") else cell.id for cell in cells]
    return Repair(order, told(submission), cells)


def test_own_cells_stay_where_they_were_written():
    repair = rebuilt(lambda cells: cells.insert(3, new_code_cell("x = 1")))
    assert repair.order == [*IN_ORDER[:3], "x = 1", *IN_ORDER[3:]]
    assert repair.notes == []
    assert repair.cells[1].source == DUBBEL


def test_a_moved_test_stays_moved_and_a_lost_cell_comes_back():
    repair = rebuilt(lambda cells: cells.append(cells.pop(2)))
    assert repair.order[-1] == "dubbel-test"
    for number, name in enumerate(IN_ORDER):
        repair = rebuilt(lambda cells, number=number: cells.pop(number))
        assert repair.order == IN_ORDER
        assert repair.notes == [f"missing cells: {name}"]


def test_of_two_copies_of_a_test_the_original_counts():
    repair = rebuilt(lambda cells: cells.append(copy.deepcopy(cells[2]) | {"id": "x"}))
    assert repair.order == IN_ORDER
    assert repair.notes == ["duplicated cells: dubbel-test"]


def test_cells_are_known_without_labels_or_ids():
    def strip(cells):
        for cell in cells:
            cell.update(metadata={}, id="")

    repair = rebuilt(strip)
    assert repair.order == IN_ORDER
    assert repair.notes == ["all cell metadata was missing"]


def test_an_own_cell_with_a_check_pasted_in_is_kept_whole():
    check = notebook().cells[2].source.replace(" HIDDEN TESTS", "")
    source = f"T = []\nfor k in range(2):\n    T.append(k)\n{check}\nprint(T)"
    repair = rebuilt(lambda cells: cells.insert(2, new_code_cell(source)))
    assert repair.order == [*IN_ORDER[:2], source, *IN_ORDER[2:]]
    assert repair.notes == []


def test_one_cell_with_everything_gets_one_note():
    def merge(cells):
        cells[:] = [new_code_cell(f"{DUBBEL}\n{KWADRAAT}")]

    repair = rebuilt(merge)
    assert repair.order == ["setup", f"{DUBBEL}\n{KWADRAAT}", *IN_ORDER[1:]]
    assert repair.notes[1:] == ["took dubbel, kwadraat from another cell"]


def test_a_written_answer_stays_text_and_may_run_on_in_a_new_cell():
    master = notebook()
    master.cells.append(tiny.essay())
    run_on = rebuilt(lambda cells: cells.extend([tiny.essay(), new_markdown_cell("<b>zo")]), master)
    assert run_on.cells[-1].source.endswith(">&lt;b&gt;zo</pre>")
    untouched = rebuilt(lambda cells: cells.append(tiny.essay()), master)
    assert untouched.cells[-1].source == "Omdat."


@pytest.fixture
def read(small, tmp_path):
    (small.source("som") / "data.txt").touch()

    def read_files(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content)
            (tmp_path / name).write_text(text, "utf-8")
        return read_submission(Assignment.load(small, "som"), tmp_path)

    return read_files


def test_a_script_counts_alone_and_beside_a_blank_notebook(read):
    for files in ({"werk.py": DUBBEL}, {"som.ipynb": notebook()}):
        submission = read(files)
        assert [cell.source for cell in submission.cells] == [DUBBEL]
        assert told(submission) == ["graded werk.py"]


@pytest.mark.parametrize("name", ["rest.py", "rest.txt", "rest.html"])
def test_an_answer_in_another_file_is_pointed_out(read, name):
    submission = read({"som.ipynb": notebook(DUBBEL), name: KWADRAAT})
    assert told(submission) == [f"graded som.ipynb, but {name} has other answers"]


@pytest.mark.parametrize("name", ["werk.pdf", "werk.txt", "foto.jpg"])
def test_a_blank_notebook_beside_other_work_is_no_zero(read, name):
    with pytest.raises(NotGraded, match=f"som.ipynb is blank, and the work may be in {name}"):
        read({"som.ipynb": notebook(), name: "iets"})


def test_the_handouts_own_files_and_junk_are_no_work(read):
    ours = ["data.txt", "puzzlekit/checks.py", "rondleiding.ipynb", ".DS_Store", "timestamp.txt"]
    submission = read({"som.ipynb": notebook(), **dict.fromkeys(ours, DUBBEL)})
    assert submission.findings == []
