"""Draw each assignment's opening picture and the README's: `python docs/pictures.py`."""

import math
from io import BytesIO
from pathlib import Path
from string import ascii_uppercase

from matplotlib.figure import Figure
from matplotlib.patches import Wedge
from PIL import Image

from coursepack.master import solutions
from puzzlekit import figures
from puzzlekit.figures import style

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "source"
CIPHERTEXT = "Aadxas ue exqotfe pq haadflqffuzs hmz baxufuqw yqf mzpqdq yuppqxqz."
SALLOWS = """E 12 H1:2, I 7 V1:1, O 5 V2:2, X 4 V2:3, S 5 V2:4, V 6 H2:5, N 2 H3:5,
             F 6 H4:5, T 6 H5:5, R 5 H6:5, W 4 H7:5, L 2 V1:10, U 3 V1:11, H 3 V1:12"""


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
    style.write(ax, 0, -0.15, f"{shift} plaatsen verder", size=12, color=style.GREY)
    return figure


def render(figure: Figure, dpi: float) -> Image.Image:
    png = BytesIO()
    figure.savefig(png, dpi=dpi)
    return Image.open(png).convert("RGB")


def side_by_side(row: list[Figure], height: int, gap: int) -> Image.Image:
    images = [render(figure, height / figure.get_figheight()) for figure in row]
    sheet = Image.new("RGB", (sum(image.width + gap for image in images) - gap, height), "white")
    left = 0
    for image in images:
        sheet.paste(image, (left, 0))
        left += image.width + gap
    return sheet


def save(image: Image.Image, path: Path) -> None:
    image.quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)
    print(f"{path.relative_to(ROOT)}: {path.stat().st_size // 1000} kB")


def main() -> None:
    caesar, inventaris, mendeleev = (
        solutions(SOURCE / name / f"{name}.ipynb") for name in ("caesar", "inventaris", "mendeleev")
    )
    rotations = [caesar.encipher(CIPHERTEXT, n) for n in range(26)]
    scores = [caesar.score(text) for text in rotations]
    grid = inventaris.Inventaris(7, 12)
    phrases = map(str.split, SALLOWS.split(","))
    steps = [str(grid.plaats(letter, int(count), place)) for letter, count, place in phrases]
    puzzle = SOURCE / "mendeleev/puzzel.txt"
    circles = mendeleev.alle_coordinaten(puzzle)
    elements = mendeleev.symbolen(SOURCE / "mendeleev/symbolen.csv", 2)

    save(render(wheel(3), 100), SOURCE / "caesar/schijf.png")
    save(render(figures.phrase_grid(steps), 95), SOURCE / "inventaris/rooster.png")
    save(render(figures.circles_puzzle(circles), 90), SOURCE / "mendeleev/cirkels.png")
    row = [
        figures.rotation_scores(rotations, scores, caesar.decipher(CIPHERTEXT)),
        figures.phrase_grid(steps),
        figures.circles_solved(circles, mendeleev.geldige_coordinaten(puzzle, elements)),
    ]
    save(side_by_side(row, height=600, gap=30), ROOT / "docs/figures.png")


if __name__ == "__main__":
    main()
