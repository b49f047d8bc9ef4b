"""The handout that is one notebook: alone in a kernel, and back as a hand-in."""

import base64
import io
import json
import random
import re
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.utils import compute_checksum, is_locked, is_solution

from coursepack.course.files import TOUR
from coursepack.demo import model_answers
from coursepack.grading import grade
from coursepack.master.cells import grade_id, is_test
from coursepack.master.one_file import one_file, without_payload
from coursepack.master.versions import companions
from coursepack.release import release
from coursepack.results.report import graded_cells, outcome_of
from programs import run
from support import POINTS, blank, cell, run_in_kernel, solved, submit, told

ZIP_IN_BASE64 = "UEsDB"


def alone(course, assignment):
    return nbformat.read(course.root / "release" / f"{assignment}.ipynb", 4)


def solved_alone(course, assignment):
    notebook, answers = alone(course, assignment), model_answers(course, assignment)
    for answer in filter(is_solution, notebook.cells):
        answer.source = answers[grade_id(answer)]
    return notebook


def packed(notebook):
    code = next(one for one in notebook.cells if one.cell_type == "code").source
    payload = re.search(f'"({ZIP_IN_BASE64}.*)"', code)[1]
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(payload))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def stripped(notebook):
    cells = [{"cell_type": one.cell_type, "source": one.source} for one in notebook.cells]
    return {"cells": cells}


@pytest.mark.quick
@pytest.mark.parametrize("assignment", POINTS)
def test_it_holds_only_what_the_zip_holds_and_points_to_nothing_else(pristine, assignment):
    notebook, usual = alone(pristine, assignment), blank(pristine, assignment)
    nbformat.validate(notebook)
    files = packed(notebook)
    assert files.items() <= companions(pristine, assignment).items()
    introduction, *others, _ = notebook.cells
    assert "data:image/png;base64" in introduction.source
    for own, other in zip(others, usual.cells[1:], strict=True):
        if own.cell_type == "code":
            assert without_payload(own.source) == other.source
        if is_locked(own):
            assert own.metadata.nbgrader.checksum == compute_checksum(own)
    assert cell(notebook, "setup").metadata.jupyter.source_hidden
    text = "\n".join(one.source for one in notebook.cells if one.cell_type == "markdown")
    assert set(re.findall(r"[\w-]+\.(?:ipynb|png)", text)) <= {f"{assignment}.ipynb", TOUR}
    assert "](data:image/png;base64,iVBOR" in text
    assert not any(name.endswith(".png") for name in files)


def test_it_runs_alone_and_keeps_a_students_files(pristine, tmp_path):
    (tmp_path / "puzzlekit.py").write_text("raise ImportError('van de student')")
    own = (pristine.release("mendeleev") / "symbolen.csv").read_bytes().rstrip()
    (tmp_path / "symbolen.csv").write_bytes(own)
    notebook = solved_alone(pristine, "mendeleev")
    notebook.cells.append(new_code_cell("import puzzlekit; print(puzzlekit.__file__)"))
    run_in_kernel(notebook, tmp_path)
    assert sum(outcome_of(one).score for one in notebook.cells if is_test(one)) == 60
    shown = [out.get("data", {}) for one in notebook.cells for out in one.get("outputs", [])]
    assert any("image/png" in data for data in shown)
    assert "lib" not in notebook.cells[-1].outputs[0].text
    assert "al een andere symbolen.csv" in cell(notebook, "setup").outputs[0].text
    assert (tmp_path / "symbolen.csv").read_bytes() == own
    left = {path.name for path in tmp_path.iterdir()}
    data = {name for name in packed(notebook) if name.endswith((".txt", ".csv"))}
    assert len(data) == 8 and left == {"puzzlekit.py", *data}


def test_it_is_graded_as_the_usual_handout_is(course):
    def edited(change):
        notebook = solved_alone(course, "mendeleev")
        cell(notebook, "setup").source = change(cell(notebook, "setup").source)
        return notebook

    notebook = solved_alone(course, "mendeleev")
    code = [one.source for one in notebook.cells if one.cell_type == "code"]
    hand_ins = {
        "usual": solved(course, "mendeleev"),
        "alone": notebook,
        "bare": stripped(notebook),
        "formatted": edited(lambda s: re.sub(f'"({ZIP_IN_BASE64}.*)"', r"\n    '\1'\n", s)),
        "damaged": edited(lambda s: s.replace(ZIP_IN_BASE64, f'{ZIP_IN_BASE64}")x')),
    }
    for student, content in hand_ins.items():
        submit(course, student, content, "mendeleev")
    submit(course, "script", "\n\n".join(code).encode(), "mendeleev", "mendeleev.py")
    results = {result.student: result for result in grade(course, "mendeleev")}
    for student, result in results.items():
        assert (result.points, result.doubts) == (60, []), student
        stored = json.dumps(graded_cells(course, "mendeleev", student))
        stored += course.feedback(student, "mendeleev").read_text("utf-8")
        assert not re.search(f"{ZIP_IN_BASE64}|_pak_|iVBOR|Downloaden", stored), student
    for student in ("alone", "formatted", "damaged"):
        assert told(results[student]) == []
    assert told(results["bare"]) == ["all cell metadata was missing"]


def test_its_text_is_never_taken_for_a_written_answer(course):
    notebook = nbformat.read(course.master("mendeleev"), 4)
    text_below = {"een": ["Zie ![](cirkels.png). Lees rondleiding.ipynb."], "twee": []}
    for name, below in text_below.items():
        meta = {"grade": True, "solution": True, "locked": False, "points": 1, "schema_version": 3}
        answer = new_markdown_cell("Model", metadata={"nbgrader": meta | {"grade_id": name}})
        notebook.cells += [answer, *map(new_markdown_cell, below)]
    nbformat.write(notebook, course.master("mendeleev"))
    release(course, "mendeleev", checked=False)
    hand_in = alone(course, "mendeleev")
    for one in hand_in.cells:
        del one["id"]
    submit(course, "student-01", hand_in, "mendeleev")
    grade(course, "mendeleev")
    cells = graded_cells(course, "mendeleev", "student-01")
    written = [one.source for one in cells if grade_id(one) in ("een", "twee")]
    assert written == ["Schrijf hier je antwoord."] * 2


@pytest.mark.quick
def test_a_teachers_own_master():
    text = new_markdown_cell(
        '![a](./beeld/a%20b.png "titel") <img width=9 src="c.jpg"> ![](attachment:d.png) '
        "![](https://example.org/e.png) Begin hier. Succes!",
        attachments={"d.png": {"image/png": "RA=="}},
    )
    handout = new_notebook(cells=[text, new_code_cell("%%time\nopen('c.jpg')")])
    files = {"beeld/a b.png": b"A", "c.jpg": b"C", "data/f.txt": b"F"}
    notebook = nbformat.reads(one_file(handout, files).decode(), 4)
    nbformat.validate(notebook)
    assert notebook.cells[0].source == (
        '![a](data:image/png;base64,QQ== "titel") <img width=9 src="data:image/jpeg;base64,Qw=="> '
        "![](data:image/png;base64,RA==) ![](https://example.org/e.png) Begin hier. Succes!"
    )
    assert "attachments" not in notebook.cells[0]
    assert packed(notebook) == {"c.jpg": b"C", "data/f.txt": b"F"}
    assert without_payload(notebook.cells[1].source) == ""
    assert notebook.cells[2] == handout.cells[1]


def test_data_that_could_not_be_handed_in_again_stays_in_the_zip(course):
    (course.source("caesar") / "groot.bin").write_bytes(random.Random(0).randbytes(10**7))
    done = run(course.root, "coursepack", "release", "caesar", "--unchecked")
    assert "too much data for a one-file handout" in done.stderr and "Colab" not in done.stdout
    assert not (course.root / "release" / "caesar.ipynb").exists()


def test_a_check_asks_for_the_top_cell_where_puzzlekit_is_not_installed(pristine, tmp_path):
    notebook = solved_alone(pristine, "caesar")
    absent = new_code_cell("import sys\nsys.modules['puzzlekit'] = None")
    check = cell(notebook, "rot-test")
    check.metadata.tags = ["raises-exception"]
    notebook.cells = [absent, check]
    run_in_kernel(notebook, tmp_path)
    assert check.outputs[0].traceback == [
        "Voer eerst de bovenste cel met code uit, en daarna deze."
    ]
