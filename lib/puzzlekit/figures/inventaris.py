"""A grid of phrases, and its listed and observed counts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import style
from .style import GLOW, INK, RED, all_of, number, require, short, write

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def phrase_grid(steps: list[str]) -> Figure:
    """The last of the printed grids in `steps`, with an outline round what each step filled."""
    require(all_of(str, steps) and steps, "Geef het rooster na elke stap, als lijst van strings.")
    lines = steps[-1].splitlines()
    require(any(lines), "Het rooster heeft geen vakjes.")
    rows, columns = len(lines), max(map(len, lines))
    require(rows * columns <= 900, "Dit rooster is te groot om te tekenen.")
    cell = min(0.5, 7.3 / columns, 6 / rows)
    width, height = cell * (columns + 0.2), cell * (rows + 0.2)
    figure = style.new_figure(f"Rooster van {rows} × {columns}", max(width + 0.6, 3), height + 0.9)
    ax = style.panel(figure, 0.45, 0.75, width, height)
    style.board(ax, range(1, rows + 1), range(1, columns + 1), size=min(10, 36 * cell))
    draw_phrases(ax, steps, size=32 * cell)
    return figure


def draw_phrases(ax: Axes, steps: list[str], size: float) -> None:
    from matplotlib import colormaps
    from matplotlib.patches import FancyBboxPatch

    grids = [
        {(y, x): c for y, line in enumerate(s.splitlines()) for x, c in enumerate(line) if c != "#"}
        for s in steps
    ]
    left = dict(grids[-1])
    for index, grid in enumerate(grids):
        cells = {cell: left.pop(cell) for cell in grid if cell in left}
        if not cells:
            continue
        (top, first), (bottom, last) = min(cells), max(cells)
        block = {(y, x) for y in range(top, bottom + 1) for x in range(first, last + 1)}
        # A step that scattered its characters gets a box round each of them.
        whole = [(top, first, bottom - top, last - first)]
        boxes = whole if block == set(cells) else [(y, x, 0, 0) for y, x in cells]
        colour = colormaps["tab20"](2 * index % 20 + index // 10 % 2, 0.42)
        for y, x, down, across in boxes:
            shape = "round,pad=0.44,rounding_size=0.2"
            ax.add_artist(FancyBboxPatch((x, y), across, down, shape, fc=colour, ec=INK, lw=0.9))
        for (y, x), c in cells.items():
            write(ax, x, y, short(c, 1), size=size, weight="normal" if c == "-" else "bold")


def count_bars(listed: dict[str, int], observed: dict[str, int]) -> Figure:
    """Per letter the listed count beside the observed one, with ≠ where they differ."""
    no_counts = "De voorkomens moeten dictionaries zijn met een aantal per letter."
    require(isinstance(listed, dict) and isinstance(observed, dict), no_counts)
    letters = sorted({*listed, *observed}, key=str)
    require(letters, "Er zijn nog geen letters om te tellen.")
    require(len(letters) <= 40, "Dit zijn te veel verschillende letters om te tekenen.")
    said, seen = ([number(d.get(c, 0), no_counts) for c in letters] for d in (listed, observed))
    require(all(abs(count) < 1e6 for count in said + seen), no_counts)
    wrong = [x for x in range(len(letters)) if said[x] != seen[x]]
    verdict = {0: "alles klopt", 1: "1 verschil"}.get(len(wrong), f"{len(wrong)} verschillen")

    figure = style.new_figure(f"Opgelijst en waargenomen: {verdict}", 8, 3.3)
    ax = style.panel(figure, 0.55, 0.8, 7.3, 2.1)
    style.paired_bars(ax, [short(c, 3) for c in letters], {"opgelijst": said, "waargenomen": seen})
    top = 1.3 * max(1, *said, *seen)
    ax.set_ylim(min(0, *said, *seen), top)
    for x, counts in enumerate(zip(said, seen, strict=True)):
        labels = [(-0.2, counts[0]), (0.2, counts[1])] if x in wrong else [(0, counts[0])]
        for side, count in labels:
            write(ax, x + side, count + top / 100, f"{count:g}", va="bottom", size=9)
    for x in wrong:
        ax.axvspan(x - 0.46, x + 0.46, color=GLOW, lw=0, zorder=0)
        write(ax, x, 0.94 * top, "≠", color=RED, size=14, weight="bold")
    style.legend(ax)
    return figure
