"""The 26 × 26 circle grid in three views."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from string import ascii_uppercase
from typing import TYPE_CHECKING, Any

from . import style
from .style import BLUE, GREEN, GREY, INK, RED, require, short, write

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Circles = dict[tuple[int, int], int]
CELLS = frozenset(product(range(26), repeat=2))


def circles_puzzle(circles: Circles) -> Figure:
    """Only the circles and their digits."""
    figure, ax = _grid("Wie zit er in de cirkels verborgen?", [""] * 26, circles)
    _draw(ax, circles, INK, fc="#e3f1fa", ec=BLUE)
    return figure


def circles_numbered(circles: Circles) -> Figure:
    """As in the file: a zero where there is no circle, rows and columns numbered from 0."""
    from matplotlib.textpath import TextPath
    from matplotlib.transforms import Affine2D

    figure, ax = _grid("De puzzel in cijfers", range(26), circles)
    # Hundreds of texts are slow to draw; one marker in the shape of a zero is not.
    glyph = TextPath((0, 0), "0")
    zero = glyph.transformed(Affine2D().translate(*-glyph.get_extents().get_points().mean(axis=0)))
    empty = sorted(CELLS.difference(circles))
    ax.scatter([x for _, x in empty], [y for y, _ in empty], 42, "#98a2ad", marker=zero, lw=0)
    _draw(ax, circles, INK, fc="#e3f1fa", ec=BLUE)
    return figure


def circles_solved(circles: Circles, valid: Circles, title: str = "De oplossing") -> Figure:
    """Lettered axes; decoys are open red rings, the `valid` circles are filled green."""
    headroom = 0.35 if len(title) > 15 else 0  # only a short title fits beside the legend
    figure, ax = _grid(short(title, 50), ascii_uppercase, circles, valid, headroom=headroom)
    for y, x in CELLS.intersection(valid):
        ax.plot([-0.5, x, x], [y, y, -0.5], color=GREEN, alpha=0.3, lw=1.5, zorder=1)
    decoys = {cell: digit for cell, digit in circles.items() if cell not in valid}
    _draw(ax, decoys, "#a34700", fc="white", ec=RED, label="element: telt niet mee")
    _draw(ax, valid, "white", "bold", fc=GREEN, ec=GREEN, lw=3, label="deel van de naam")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1.045), ncols=2, frameon=False, borderpad=0)
    return figure


def _grid(
    title: str, labels: Sequence[object], *groups: Circles, headroom: float = 0
) -> tuple[Figure, Axes]:
    no_circles = "De cirkels moeten een dictionary zijn van (rij, kolom) naar een cijfer."
    require(all(isinstance(group, dict) for group in groups), no_circles)
    cells = {cell for group in groups for cell in group}
    require(cells & CELLS or not cells, no_circles)
    figure = style.new_figure(title, 6.8, 7.15 + headroom)
    left, top = (0.4, 0.75) if any(labels) else (0.27, 0.6)
    ax = style.panel(figure, left, top + headroom, 6.25, 6.25)
    style.board(ax, labels, labels)
    if stray := len(cells - CELLS):
        write(ax, 12.5, 25.8, f"Buiten het rooster, dus niet getekend: {stray}", color=GREY, size=9)
    return figure, ax


def _draw(ax: Axes, circles: Circles, ink: str, weight: str = "normal", **look: Any) -> None:
    cells = sorted(CELLS.intersection(circles))
    ax.scatter([x for _, x in cells], [y for y, _ in cells], s=205, zorder=2, **look)
    for y, x in cells:
        write(ax, x, y, short(circles[y, x], 2), color=ink, weight=weight, size=9.5)
