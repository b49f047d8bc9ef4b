"""The students' figures show their data, survive odd data, and appear once in a notebook."""

import math
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from string import ascii_lowercase

import nbformat
import pytest
from nbclient import NotebookClient

from puzzlekit import figures

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

DUTCH = dict.fromkeys(ascii_lowercase, 1 / 26)
TEXTS = [f"tekst {c}" for c in ascii_lowercase]


def words(figure):
    """Render the figure, and return all that is written on it."""
    assert figure._repr_png_()[0].startswith(b"\x89PNG")
    return [text.get_text() for part in [figure, *figure.axes] for text in part.texts]


def test_letter_bars_show_each_letters_share_of_the_letters():
    figure = figures.letter_bars({"Eerst": "Aa, b a!", "$^$": "123"}, DUTCH)
    assert {"Eerst (4 letters)", "$^$ (0 letters)"} <= set(words(figure))
    dutch, text = (bars.get_data().values[::2] for bars in figure.axes[0].patches)
    assert list(text) == [75, 25] + [0] * 24
    assert sum(dutch) == pytest.approx(100)


def test_a_shared_axis_fits_the_tallest_panel():
    figure = figures.letter_bars({"vlak": ascii_lowercase, "piek": "e"}, DUTCH)
    assert all(ax.get_ylim()[1] >= 100 for ax in figure.axes)


@pytest.mark.parametrize(
    ("scores", "logarithmic"),
    [
        (list(range(26)), False),
        ([0] * 26, False),
        ([n - 13.5 for n in range(26)], False),
        ([math.nan, -math.inf, 10**400, 1.7e308, Fraction(1, 3), Decimal(2)] + [-1] * 20, False),
        ([-math.inf] * 26, False),
        ([10.0 ** (-80 - n) for n in range(26)], True),
        ([5e-324, 1e308] + [0] * 24, True),
        ([-(2.0**n) for n in range(26)], False),
    ],
)
def test_rotation_scores_pick_an_axis_and_mark_the_winner(scores, logarithmic):
    figure = figures.rotation_scores(TEXTS, scores, "tekst d")
    assert "★ gekozen: rotatie 3" in words(figure)
    assert ("logaritmisch" in figure.axes[0].get_xlabel()) == logarithmic


def test_odd_text_is_drawn_as_text_and_a_stray_winner_is_reported():
    written = words(figures.rotation_scores(["$\\x$\n漢\0", "a" * 500], [1, 2], None))
    assert {" 0  $\\x$ □□", "De gekozen tekst is geen van deze rotaties."} <= set(written)
    assert max(map(len, written)) < 50


def test_phrase_grid_outlines_what_each_step_filled():
    figure = figures.phrase_grid(["###\n###", "AB#\n###", "AB#\n###", "ABC\n##-\n"])
    assert words(figure)[1:] == [*"12", *"123", *"ABC-"]
    boxes = figure.axes[0].patches
    assert [(b.get_x(), b.get_width(), b.get_height()) for b in boxes] == [(0, 1, 0), (2, 0, 1)]
    assert boxes[0].get_facecolor() != boxes[1].get_facecolor()


def test_scattered_cells_in_a_ragged_grid_get_a_box_each():
    assert len(figures.phrase_grid(["#A#$\nB"]).axes[0].patches) == 3


def test_count_bars_mark_only_the_differences():
    written = words(figures.count_bars({"A": 2, "B": 1, "C": 3}, {"A": 2, "B": 4, "$": 1}))
    assert written.count("≠") == 3 and written[0].endswith("3 verschillen")
    assert words(figures.count_bars({"A": 2}, {"A": 2}))[0].endswith("alles klopt")


def test_the_three_views_put_rows_down_and_columns_across():
    circles = {(0, 2): 3, (25, 1): 7}
    puzzle, numbered = figures.circles_puzzle(circles), figures.circles_numbered(circles)
    solved = figures.circles_solved(circles, {(25, 1): 7})
    for figure in puzzle, numbered, solved:
        digits = {t.get_position(): t.get_text() for t in figure.axes[0].texts[-2:]}
        assert digits == {(2, 0): "3", (1, 25): "7"} and figure.axes[0].yaxis_inverted()
    assert "25" in words(numbered) and "Z" in words(solved) and "Z" not in words(puzzle)
    assert len(numbered.axes[0].collections[-2].get_offsets()) == 26 * 26 - 2
    assert solved.axes[0].collections[-1].get_offsets().tolist() == [[1, 25]]


def test_circles_outside_the_grid_are_counted_and_an_empty_grid_is_drawn():
    odd = {(0, 0): "$", (26, 1): 2, "AC": 3}
    assert "Buiten het rooster, dus niet getekend: 2" in words(figures.circles_puzzle(odd))
    assert "De oplossing" in words(figures.circles_solved({}, {}))


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("letter_bars", ({}, DUTCH), "geen tekst"),
        ("letter_bars", ({"a": None}, DUTCH), "string"),
        ("rotation_scores", ([], [], ""), "lijst van strings"),
        ("rotation_scores", (TEXTS, [1] * 25, ""), "één score"),
        ("rotation_scores", (["a"], [(1, "a")], "a"), "één getal"),
        ("rotation_scores", (["a"], [None], "a"), "één getal"),
        ("phrase_grid", ("ONE-A",), "lijst van strings"),
        ("phrase_grid", ([""],), "geen vakjes"),
        ("phrase_grid", (["#" * 5000],), "te groot"),
        ("count_bars", ({}, {}), "nog geen letters"),
        ("count_bars", (None, {}), "dictionaries"),
        ("count_bars", ({"A": "TWO"}, {}), "aantal"),
        ("count_bars", ({"A": math.nan}, {}), "aantal"),
        ("circles_puzzle", ([(0, 2)],), "dictionary"),
        ("circles_numbered", ({"AC": 3},), "rij, kolom"),
        ("circles_solved", ({}, None), "dictionary"),
    ],
)
def test_what_cannot_be_drawn_gets_a_dutch_message(name, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(figures, name)(*arguments)


def test_matplotlib_loads_only_to_draw_and_pyplot_never():
    code = """import sys
from puzzlekit import figures
print("matplotlib" in sys.modules)
figures.circles_numbered({})._repr_png_()
print("matplotlib.pyplot" in sys.modules)"""
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"False", b"False"]


def test_a_figure_shows_once_with_or_without_pyplot(tmp_path):
    draw = "figures.phrase_grid(['ONE-A'])"
    sources = [f"from puzzlekit import figures\n{draw}", f"display({draw})"]
    sources += [f"import matplotlib.pyplot as plt\nplt.close(plt.figure())\n{draw}"]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(s) for s in sources])
    NotebookClient(notebook, resources={"metadata": {"path": str(tmp_path)}}).execute()
    for cell in notebook.cells:
        assert [sorted(output.data) for output in cell.outputs] == [["image/png", "text/plain"]]
