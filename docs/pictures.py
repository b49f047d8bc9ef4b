"""Draw each assignment's opening picture and the README's: `python docs/pictures.py`.

The README's picture has a screenshot of JupyterLab, so this needs Chromium, as the tests do.
"""

import math
import sys
from io import BytesIO
from pathlib import Path
from string import ascii_uppercase
from tempfile import TemporaryDirectory

import nbformat
from matplotlib.figure import Figure
from matplotlib.patches import Wedge
from PIL import Image

from coursepack.master import solutions
from puzzlekit import figures
from puzzlekit.figures import style

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "source"
CIPHERTEXT = "Aadxas ue exqotfe pq haadflqffuzs hmz baxufuqw yqf mzpqdq yuppqxqz."
WRONG_ROT = '''def rot(c, n):
    """Verschuif teken c."""
    return chr(ord(c) + n)'''
TITLE_INCHES = 0.45
GAP = 30  # pixels between the parts of the README's picture


def wheel(shift: int) -> Figure:
    figure = style.new_figure("", 4.4, 4.4)
    ax = style.panel(figure, 0, 0, 4.4, 4.4)
    ax.set(xlim=(-1.04, 1.04), ylim=(-1.04, 1.04), xticks=[], yticks=[])
    step = 360 / 26
    rings = [(1, 0, "#e3f1fa", style.INK), (0.79, shift, style.BLUE, "white")]
    for radius, turn, fill, ink in rings:
        for index in range(26):
            angle = 90 - index * step
            face, colour = (style.ORANGE, style.INK) if index == 0 else (fill, ink)
            span = angle - step / 2, angle + step / 2
            ax.add_patch(Wedge((0, 0), radius, *span, width=0.2, fc=face, ec="white", lw=1.5))
            x, y = ((radius - 0.1) * f(math.radians(angle)) for f in (math.cos, math.sin))
            letter = ascii_uppercase[(index + turn) % 26]
            style.write(ax, x, y, letter, color=colour, size=13, weight="bold")
    style.write(ax, 0, 0.12, f"A → {ascii_uppercase[shift]}", size=24, weight="bold")
    style.write(ax, 0, -0.15, f"+{shift}", size=18, color=style.GREY)
    return figure


def render(figure: Figure, dpi: float) -> Image.Image:
    png = BytesIO()
    figure.savefig(png, dpi=dpi)
    return Image.open(png).convert("RGB")


def wordless(figure: Figure, dpi: float) -> Image.Image:
    """Without its title, since both editions show it."""
    picture = render(figure, dpi)
    return picture.crop((0, round(TITLE_INCHES * dpi), *picture.size))


def failing_check() -> Image.Image:
    """A wrong answer and its check, as they look in JupyterLab."""
    sys.path[:0] = [str(ROOT / "tests"), str(ROOT / "tests/quick_start")]
    from browser import launch_chromium, start_lab

    notebook = nbformat.read(ROOT / "release/caesar/caesar.ipynb", 4)
    notebook.cells = [cell for cell in notebook.cells if cell.id in ("setup", "rot", "rot-test")]
    notebook.cells[1].source = WRONG_ROT
    # The last cell ends up selected, and its outline must stay out of the picture.
    notebook.cells += [nbformat.v4.new_code_cell("pass") for _ in range(2)]
    with TemporaryDirectory() as temporary, launch_chromium() as chromium:
        folder = Path(temporary)
        nbformat.write(notebook, folder / "caesar.ipynb")
        with start_lab(chromium, folder, folder / "jupyter") as lab:
            lab.page.set_viewport_size({"width": 1020, "height": 900})
            lab.visit("lab/tree/caesar.ipynb")
            cells = lab.run_all().locator(".jp-CodeCell")
            shots = [cells.nth(index).screenshot() for index in (1, 2)]
    return stacked([Image.open(BytesIO(shot)) for shot in shots], gap=0)


def stacked(images: list[Image.Image], gap: int) -> Image.Image:
    width = max(image.width for image in images)
    height = sum(image.height + gap for image in images) - gap
    sheet = Image.new("RGB", (width, height), "white")
    top = 0
    for image in images:
        sheet.paste(image, (0, top))
        top += image.height + gap
    return sheet


def showcase(check: Image.Image, bars: Figure, grid: Figure) -> Image.Image:
    """The check above the bars, with the grid beside them."""
    left = stacked([check, render(bars, check.width / bars.get_figwidth())], GAP)
    right = render(grid, left.height / grid.get_figheight())
    sheet = Image.new("RGB", (left.width + GAP + right.width, left.height), "white")
    sheet.paste(left, (0, 0))
    sheet.paste(right, (left.width + GAP, 0))
    return sheet


def save(image: Image.Image, path: Path) -> None:
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)
    print(f"{path.relative_to(ROOT)}: {path.stat().st_size // 1000} kB")


def main() -> None:
    caesar, inventaris, mendeleev = (
        solutions(SOURCE / name / f"{name}.ipynb") for name in ("caesar", "inventaris", "mendeleev")
    )
    grid = inventaris.Inventaris(7, 12)
    phrases = {phrase[0]: phrase for phrase in inventaris.SALLOWS}
    steps = [str(grid.plaats(*phrases[letter])) for letter in "EIOXSVNFTRWLUH"]  # for the colours
    puzzle = SOURCE / "mendeleev/puzzel.txt"
    circles = mendeleev.alle_coordinaten(puzzle)
    elements = mendeleev.symbolen(SOURCE / "mendeleev/symbolen.csv", 2)

    save(render(wheel(3), 100), SOURCE / "caesar/schijf.png")
    save(wordless(figures.phrase_grid(steps), 95), SOURCE / "inventaris/rooster.png")
    save(wordless(figures.circles_puzzle(circles), 90), SOURCE / "mendeleev/cirkels.png")
    bars = figures.letter_bars({"Versleuteld": CIPHERTEXT}, caesar.LETTER_FREQUENTIES)
    solved = figures.circles_solved(circles, mendeleev.geldige_coordinaten(puzzle, elements))
    save(showcase(failing_check(), bars, solved), ROOT / "docs/figures.png")


if __name__ == "__main__":
    main()
