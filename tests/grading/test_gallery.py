"""The figures of a manually graded answer, in the graded notebook and on the student's page."""

import base64
import io
import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell
from PIL import Image, PngImagePlugin

import tiny
from coursepack.grading import grade
from coursepack.grading.figures import redrawn
from coursepack.grading.sandbox.inside.gallery import FIGURE_BYTES, FIGURE_PIXELS, MOST_FIGURES
from coursepack.release import release
from support import cell, solved, submit

MODEL = "### BEGIN SOLUTION\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\n### END SOLUTION"
# The answers of one student, each in its own manually graded cell, and the figures that it shows.
ANSWERS = {
    "open": ("%matplotlib inline\nplt.plot([1, 2], color='red')", 1),
    "shown": ("for n in (1, 2):\n    plt.bar([0], [n])\n    plt.show()\nplt.clf()", 2),
    "displayed": ("fig, ax = plt.subplots()\ndisplay(fig)\nfig", 1),
    "by-ipython": (
        "import IPython.display as ip\nplt.axes()\nip.display(plt.gcf())\nplt.close()",
        1,
    ),
    "last-line": ("from puzzlekit import figures\nfigures.phrase_grid(['AB'])", 1),
    "closed": ("plt.plot([1])\nplt.close()", 0),
    "after-error": ("plt.plot([1])\n1 / 0", 1),
    "large": (
        "import numpy\nplt.figure(figsize=(40, 30))\n"
        "plt.figimage(numpy.random.default_rng(1).random((500, 500, 3)))",
        1,
    ),
    "many": ("for n in range(9):\n    plt.figure(figsize=(1, 1)).text(0, 0, n)", MOST_FIGURES),
}


def png_of(image, **options):
    file = io.BytesIO()
    image.save(file, **{"format": "PNG"} | options)
    return file.getvalue()


def encoded(content):
    return base64.b64encode(content).decode()


def pictures_in(own):
    shown = [output.get("data", {}) for output in own.outputs]
    return [base64.b64decode(data["image/png"]) for data in shown if "image/png" in data]


@pytest.fixture(scope="module")
def graded(copy_small):
    course = copy_small()
    manual = [tiny.labelled(name, MODEL, "grade solution", 1) for name in ANSWERS]
    tiny.edit(course, lambda master: master.cells.extend(manual))
    release(course, "som", checked=False)
    draws_too = "import matplotlib.pyplot as plt\nplt.plot([5, 0], color='lime')\n"
    answers = {name: source for name, (source, _) in ANSWERS.items()}
    notebook = solved(course, "som", **answers, kwadraat=draws_too + "kwadraat = lambda x: x * x")
    pasted = {"image/png": encoded(png_of(Image.new("RGB", (9, 9))))}
    cell(notebook, "closed").outputs = [nbformat.v4.new_output("display_data", pasted)]
    place = notebook.cells.index(cell(notebook, "open"))
    notebook.cells.insert(place + 1, new_code_cell("plt.plot([3, 1])  # eronder"))
    notebook.cells.append(new_code_cell("plt.plot([3, 1])  # de zevende"))
    submit(course, "student-01", notebook, "som")
    assert grade(course, "som")[0].points == 20
    stored = nbformat.read(course.autograded("student-01", "som") / "som.ipynb", 4)
    nbformat.validate(stored)
    return stored, tiny.page(course, "student-01")


@pytest.mark.parametrize("name", ANSWERS)
def test_an_answer_shows_the_figures_that_its_code_draws(graded, name):
    own = cell(graded[0], name)
    pictures = pictures_in(own)
    assert len(pictures) == ANSWERS[name][1]
    assert any(output.output_type == "error" for output in own.outputs) == (name == "after-error")
    for picture in pictures:
        assert len(picture) <= FIGURE_BYTES
        assert max(Image.open(io.BytesIO(picture)).size) <= FIGURE_PIXELS
        assert f'src="data:image/png;base64,{encoded(picture)}"' in graded[1]


def test_an_autograded_cell_shows_no_figure_and_leaves_none_behind(graded):
    assert pictures_in(cell(graded[0], "kwadraat")) == []
    (picture,) = pictures_in(cell(graded[0], "open"))
    colours = {colour for _, colour in Image.open(io.BytesIO(picture)).getcolors(10**6)}
    assert (255, 0, 0) in colours and (0, 255, 0) not in colours


def test_a_cell_below_an_answer_shares_its_limit(graded):
    stored, page = graded
    below = next(own for own in stored.cells if "eronder" in own.source)
    assert len(pictures_in(below)) == 1 and pictures_in(stored.cells[-1]) == []
    assert page.count("Hier ontbreekt een figuur") == 2


def test_the_page_allows_only_images_that_are_in_it(graded):
    assert re.findall(r"img-src ([^;\"]*)", graded[1]) == ["data:"]


def test_only_the_pixels_of_a_picture_are_stored():
    image = Image.new("RGBA", (4, 3), "red")
    image.putpixel((0, 0), (0, 0, 0, 0))
    remark = PngImagePlugin.PngInfo()
    remark.add_text("Comment", "<script>")
    sent = png_of(image, pnginfo=remark, icc_profile=b"profiel") + b"<script>"
    stored = base64.b64decode(redrawn(encoded(sent)))
    assert b"script" not in stored and b"iCCP" not in stored
    pixels = Image.open(io.BytesIO(stored))
    assert [pixels.getpixel((x, 0)) for x in (0, 1)] == [(255, 255, 255), (255, 0, 0)]


@pytest.mark.parametrize(
    "sent",
    [
        "",
        '"><script>é',
        encoded(b"<svg/>"),
        encoded(png_of(Image.new("RGB", (4, 3)), format="GIF")),
        encoded(png_of(Image.new("RGB", (99, 99)))[:50]),
        encoded(png_of(Image.new("1", (FIGURE_PIXELS + 1, 1)))),
    ],
    ids=["empty", "markup", "svg", "gif", "cut short", "too wide"],
)
def test_what_is_no_fit_png_is_left_out(sent):
    assert redrawn(sent) == ""
