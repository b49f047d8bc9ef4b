"""From a hand-in's files to the notebook to run, without running anything."""

import copy
import json

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

import tiny
from coursepack.submissions import folder
from coursepack.submissions.parsing import NotGraded, parse
from coursepack.submissions.rebuild import rebuild

pytestmark = pytest.mark.quick

DUBBEL, KWADRAAT = "def dubbel(x):\n    return x + x", "def kwadraat(x):\n    return x**2"
SKELETONS = {n: f"def {n}(x):\n    raise NotImplementedError" for n in ("dubbel", "kwadraat")}
IN_ORDER = ["setup", "dubbel", "dubbel-test", "kwadraat", "kwadraat-test"]


def notebook(dubbel=SKELETONS["dubbel"], kwadraat=SKELETONS["kwadraat"]):
    made = tiny.master()
    made.cells[1].source, made.cells[3].source = dubbel, kwadraat
    return made


def rebuilt(change, master=None):
    """The cells by id, or by source for the student's extra ones; and the notes."""
    own = notebook(DUBBEL, KWADRAAT)
    change(own.cells)
    hand_in = parse("som.ipynb", json.dumps(own).encode())
    cells = rebuild(master or notebook(), hand_in).notebook.cells
    return [c.source if c.id.startswith("student-") else c.id for c in cells], hand_in.notes, cells


def test_own_cells_stay_where_they_were_written():
    order, notes, cells = rebuilt(lambda cells: cells.insert(3, new_code_cell("x = 1")))
    assert (order, notes) == ([*IN_ORDER[:3], "x = 1", *IN_ORDER[3:]], [])
    assert cells[1].source == DUBBEL


def test_a_moved_test_stays_moved_and_a_lost_cell_comes_back():
    assert rebuilt(lambda cells: cells.append(cells.pop(2)))[0][-1] == "dubbel-test"
    for number, name in enumerate(IN_ORDER):
        order, notes, _ = rebuilt(lambda cells, number=number: cells.pop(number))
        assert (order, notes) == (IN_ORDER, [f"cell {name} was missing"])


def test_of_two_copies_of_a_test_the_original_counts():
    order, notes, _ = rebuilt(lambda cells: cells.append(copy.deepcopy(cells[2]) | {"id": "x"}))
    assert (order, notes) == (IN_ORDER, ["cell dubbel-test was duplicated"])


def test_cells_are_known_without_labels_or_ids():
    def strip(cells):
        for cell in cells:
            cell.update(metadata={}, id="")

    assert rebuilt(strip)[:2] == (IN_ORDER, ["all cell metadata was missing"])


def test_one_cell_with_everything_gets_one_note():
    def merge(cells):
        cells[:] = [new_code_cell(f"{DUBBEL}\n{KWADRAAT}")]

    order, notes, _ = rebuilt(merge)
    assert order == ["setup", f"{DUBBEL}\n{KWADRAAT}", *IN_ORDER[1:]]
    assert notes[1:] == ["took dubbel, kwadraat from cell 1"]


def test_a_written_answer_stays_text_and_may_run_on_in_a_new_cell():
    master = notebook()
    master.cells.append(tiny.essay())
    _, _, cells = rebuilt(lambda c: c.extend([tiny.essay(), new_markdown_cell("<b>zo")]), master)
    assert cells[-1].source.endswith(">&lt;b&gt;zo</pre>")
    assert rebuilt(lambda c: c.append(tiny.essay()), master)[2][-1].source == "Omdat."


@pytest.fixture
def read(tmp_path):
    def read_files(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content)
            (tmp_path / name).write_text(text, "utf-8")
        return folder.read(tmp_path, "som", SKELETONS, ["data.txt"])

    return read_files


def test_a_script_counts_alone_and_beside_a_blank_notebook(read):
    for files in ({"werk.py": DUBBEL}, {"som.ipynb": notebook()}):
        hand_in = read(files)
        assert [cell.source for cell in hand_in.cells] == [DUBBEL]
        assert (hand_in.notes, hand_in.concerns) == (["graded werk.py as one cell"], [])


@pytest.mark.parametrize("name", ["rest.py", "rest.txt", "rest.html"])
def test_an_answer_in_another_file_is_pointed_out(read, name):
    hand_in = read({"som.ipynb": notebook(DUBBEL), name: KWADRAAT})
    assert hand_in.concerns == [f"graded som.ipynb, but {name} has answers too"]


@pytest.mark.parametrize("name", ["werk.pdf", "werk.txt", "foto.jpg"])
def test_a_blank_notebook_beside_other_work_is_no_zero(read, name):
    with pytest.raises(NotGraded, match=f"som.ipynb is blank, and the work may be in {name}"):
        read({"som.ipynb": notebook(), name: "iets"})


def test_the_handouts_own_files_and_junk_are_no_work(read):
    ours = ["data.txt", "puzzlekit/checks.py", "rondleiding.ipynb", ".DS_Store", "timestamp.txt"]
    hand_in = read({"som.ipynb": notebook(), **dict.fromkeys(ours, DUBBEL)})
    assert hand_in.notes == hand_in.concerns == []
