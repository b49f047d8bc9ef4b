"""What a student made for a manually graded cell, in the graded notebook and on their page."""

import base64
import io
import re
from unittest.mock import patch

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output
from PIL import Image, PngImagePlugin

import tiny
from browser import launch_chromium, start_lab
from coursepack.grading import grade, jupyter, sandbox
from coursepack.release import release
from coursepack.submission import inert
from support import cell, solved, submit, told

ME = "student-01"
MODEL = "### BEGIN SOLUTION\npass\n### END SOLUTION"
RUNS = "window.ran = 1"
ACTIVE = (
    f'<b onclick="{RUNS}">vet</b><script>{RUNS}</script><img src=x onerror="{RUNS}">'
    f'<a href="javascript:{RUNS}">link</a><style>body {{display: none}}</style>'
)
TABLE = '<table><tr><th colspan="2">kop</th></tr><tr><td>1</td><td>2</td></tr></table>'
SVG = f'<svg xmlns="http://www.w3.org/2000/svg" height="9" onload="{RUNS}"/>'
# The answers of one student, each in its own manually graded cell, and a part of what it shows.
ANSWERS = {
    "last-line": ("import numpy\nnumpy.array([1, 2]).mean()", "1.5"),
    "plot": ("import matplotlib.pyplot as plt\nplt.plot([1, 2], color='red');", "data:image/png"),
    "markdown": (
        "from IPython.display import *\ndisplay(Markdown('**dik** en $x$'))",
        "<strong>dik</strong>",
    ),
    "table": (f"HTML({TABLE!r})", TABLE),
    "html": (f"HTML({ACTIVE!r})", "<b>vet</b>[Hier staat iets wat niet getoond kan worden: script"),
    "printed": (f"print({ACTIVE!r})", "onerror"),
    "script": (f"Javascript({RUNS!r})", "niet getoond kan worden: application/javascript"),
    "svg": (f"SVG({SVG!r})", "data:image/svg+xml;base64"),
    "updated": (f"display('', display_id=True).update(HTML({ACTIVE!r}))", "<b>vet</b>"),
    "data": ("print(open('data.txt').read())", "gegevens"),
    "error": ("print('eerst')\n1 / 0", "ZeroDivisionError: division by zero"),
    "input": ("input()", "StdinNotImplementedError"),
    "exit": ("exit()", "SystemExit"),
    "endless": ("ervoor = 41\nwhile True: print('x' * 999)", "te lang bezig"),
    "after-endless": ("ervoor + 1", "42"),
    "memory": ("bytearray(2 * 10**9)", "MemoryError"),
    "crash": ("import os\nos._exit(1)", "stopt heel Python"),
    "after-crash": ("dubbel(50)", "100"),
    "log": ("print('gezien', gezien)\nprint(_ih)", "gezien [3, 50]"),
}
LOGS = "gezien = []\ndef dubbel(x):\n    gezien.append(x)\n    return 2 * x"
DRAWS = "def teken():\n    plt.figure(figsize=(2, 1))\n    plt.bar([0], [1])"
HIDDEN = "### BEGIN HIDDEN TESTS\nassert dubbel(8642)\n### END HIDDEN TESTS"


def encoded(image, after=b"", **options):
    file = io.BytesIO()
    image.save(file, **{"format": "PNG"} | options)
    return base64.b64encode(file.getvalue() + after).decode()


def pictures_in(text):
    found = re.findall(r"data:image/(?:png|jpeg);base64,([\w+/=]+)", str(text))
    return [base64.b64decode(picture) for picture in found]


def colours_in(text):
    return [Image.open(io.BytesIO(picture)).getpixel((0, 0)) for picture in pictures_in(text)]


def with_picture(own, colour):
    own.source += f"\n\n![foto](attachment:{colour}%20vlak.png)"
    picture = encoded(Image.new("RGB", (60, 20), colour))
    own.attachments = {f"{colour} vlak.png": {"image/png": picture}}
    return own


def below(notebook, name, *cells):
    place = notebook.cells.index(cell(notebook, name)) + 1
    notebook.cells[place:place] = cells


def stored(course):
    notebook = nbformat.read(course.autograded(ME, "som") / "som.ipynb", 4)
    nbformat.validate(notebook)
    return notebook


def task():
    scheme = "Leg uit.\n=== BEGIN MARK SCHEME ===\nschema\n=== END MARK SCHEME ==="
    return tiny.labelled("taak", scheme, "task locked", 2, new_markdown_cell)


@pytest.fixture(scope="module")
def graded(copy_small):
    course = copy_small()
    (course.source("som") / "data.txt").write_text("gegevens")
    added = [tiny.labelled(name, MODEL, "grade solution", 1) for name in ANSWERS]
    added += [
        tiny.labelled("teken", MODEL, "grade solution", 1),
        tiny.labelled("toon", "teken()", "locked"),
        tiny.labelled("teken-test", f"teken()\n{HIDDEN}", "grade locked", 1),
        task(),
        new_markdown_cell("Antwoord: ja/nee", id="keuze"),
        with_picture(tiny.essay(), "black"),
    ]
    tiny.edit(course, lambda master: master.cells.extend(added))
    release(course, "som", checked=False)
    answers = {name: source for name, (source, _) in ANSWERS.items()}
    notebook = solved(course, "som", **answers, dubbel=LOGS, teken=DRAWS, uitleg=ACTIVE)
    with_picture(cell(notebook, "uitleg"), "blue")
    cell(notebook, "keuze").source = "Antwoord: ja"
    cell(notebook, "last-line").outputs = [new_output("stream", text="bewaard")]
    in_colab = f"![](data:image/png;base64,{encoded(Image.new('RGB', (60, 20), 'lime'))})"
    below(
        notebook,
        "taak",
        new_markdown_cell(f"Onder de taak. {in_colab} ![](eigen.png)"),
        new_code_cell("6 * 111"),
    )
    below(notebook, "plot", new_markdown_cell("De lijn stijgt."))
    submit(course, ME, notebook, "som")
    assert grade(course, "som")[0].points == 21
    assert tiny.page(course, ME) is None
    assert scored(course).points == 21
    return course


def scored(course):
    """The result once the teacher has scored what waits for that, so that it has a page."""
    for name in grade(course, "som")[0].marks.scores:
        if name not in ("dubbel-test", "kwadraat-test", "teken-test"):
            tiny.mark(course, ME, name, score=0)
    return grade(course, "som")[0]


def section(course, name):
    page = course.feedback(ME, "som").read_text("utf-8")
    return page.split(f"<span>{name}</span>")[1].split("<h2 id")[0]


@pytest.mark.parametrize("name", ANSWERS)
def test_an_answer_shows_what_jupyter_shows(graded, name):
    assert ANSWERS[name][1] in str(cell(stored(graded), name).outputs)
    assert ANSWERS[name][1] in section(graded, name)


def test_our_cells_show_the_students_plot_but_not_their_source(graded):
    notebook = stored(graded)
    assert [len(pictures_in(cell(notebook, name))) for name in ("toon", "teken-test")] == [1, 1]
    assert len(pictures_in(section(graded, "teken"))) == 2


def test_text_and_pictures_stay_with_their_task_or_answer(graded):
    for shown in (section(graded, "taak"), str(stored(graded).cells[-5:-1])):
        assert all(part in shown for part in ("Onder de taak.", "666"))
        assert colours_in(shown) == [(0, 255, 0)] and "niet getoond kan worden: afbeelding" in shown
    for shown in (section(graded, "uitleg"), cell(stored(graded), "uitleg").source):
        assert colours_in(shown) == [(0, 0, 255)] and "&lt;script&gt;" in shown
    assert "Antwoord: ja<" in section(graded, "uitleg")  # it was typed in that one's question
    assert "De lijn stijgt." in section(graded, "plot")


def test_the_page_has_no_secret_and_no_saved_output(graded):
    page = tiny.page(graded, ME)
    assert not [
        word for word in ("8642", "731)", "731,", "HIDDEN", "schema", "bewaard") if word in page
    ]
    assert len(page) < 300_000 and "De rest van de uitvoer is weggelaten" in page


def test_a_picture_in_the_model_answer_is_not_handed_out(graded):
    for handout in (graded.release("som") / "som.ipynb", graded.root / "release" / "som.ipynb"):
        assert "vlak.png" not in handout.read_text("utf-8")


def test_no_script_runs_in_the_formgrader_or_on_the_page(graded, tmp_path):
    with graded.gradebook() as book:
        submission = book.find_submission_notebook("som", "som", ME).id
    with launch_chromium() as chromium, start_lab(chromium, graded.root, tmp_path) as lab:
        page = lab.visit(f"formgrader/submissions/{submission}/")
        for name in ("formgrader", "feedback"):
            for text in ("vet", "link"):
                page.locator("div.tex2jax_ignore").get_by_text(text).first.click()
            assert page.evaluate("window.ran") is None
            assert page.get_by_text("Onder de taak.").is_visible()
            assert page.evaluate("[...document.images].filter(i => i.naturalWidth).length") == 6
            page.screenshot(path=tmp_path / f"{name}.png", full_page=True)
            page.goto(graded.feedback(ME, "som").as_uri())


def test_a_score_for_a_task_is_set_aside_when_its_text_changes(small):
    tiny.edit(small, lambda master: master.cells.append(task()))
    release(small, "som", checked=False)
    for text in ("Eerst.", "Later."):
        notebook = solved(small, "som")
        below(notebook, "taak", new_markdown_cell(text))
        submit(small, ME, notebook, "som")
        assert "taak needs a manual score" in grade(small, "som")[0].held
        tiny.mark(small, ME, "taak", score=2)


def test_without_bubblewrap_the_kernel_has_the_guard(small, tmp_path):
    (tmp_path / "cijfers.csv").write_text("student-02;4,5")
    tiny.edit(small, lambda master: master.cells.append(task()))
    release(small, "som", checked=False)
    notebook = solved(small, "som")
    reads = f"print(open({str(tmp_path / 'cijfers.csv')!r}).read())"
    below(notebook, "taak", *map(new_code_cell, [reads, ANSWERS["plot"][0]]))
    submit(small, ME, notebook, "som")
    with patch.object(sandbox.rooms, "try_bubblewrap", return_value=([], "this test says so")):
        result = scored(small)
    page = tiny.page(small, ME)
    assert "4,5" not in page and "mag je code dit niet" in page and len(pictures_in(page)) == 1
    (concern,) = told(result)[-1:]
    assert concern.endswith("cijfers.csv")


def test_an_assignment_without_a_manually_graded_cell_starts_no_kernel(small):
    tiny.hand_in(small, ME)
    with patch.object(jupyter, "SandboxedKernel") as kernel:
        assert grade(small, "som")[0].points == 20
    kernel.assert_not_called()


def test_only_the_pixels_of_a_picture_are_stored():
    image = Image.new("RGBA", (4, 3), "red")
    image.putpixel((0, 0), (0, 0, 0, 0))
    remark = PngImagePlugin.PngInfo()
    remark.add_text("Comment", "<script>")
    sent = encoded(image, after=b"<script>", pnginfo=remark, icc_profile=b"profiel")
    (kept,) = pictures_in(inert.written("", [sent]))
    assert b"script" not in kept and b"iCCP" not in kept
    pixels = Image.open(io.BytesIO(kept))
    assert [pixels.getpixel((x, 0)) for x in (0, 1)] == [(255, 255, 255), (255, 0, 0)]


def test_a_large_photo_is_scaled_down():
    photo = Image.effect_noise((3000, 1500), 60)
    (kept,) = pictures_in(inert.written("", [encoded(photo, format="JPEG")]))
    assert Image.open(io.BytesIO(kept)).size == (1200, 600) and len(kept) < 500_000


@pytest.mark.parametrize("sent", ["", '"><script>é', encoded(Image.new("RGB", (99, 99)))[:68]])
def test_what_is_no_picture_is_named(sent):
    assert inert.written("", [sent]).endswith("niet getoond kan worden: afbeelding.]</p>")
