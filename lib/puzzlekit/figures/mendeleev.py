"""The 26 × 26 circle grid in three views."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from string import ascii_uppercase
from typing import Any

from ..language import tr
from ..texts import BAD_CIRCLES
from . import style
from .style import BLUE, GREEN, GREY, INK, RED, require, short, write

Circles = dict[tuple[int, int], int]  # the digit at each (row, column)
CELLS = frozenset(product(range(26), repeat=2))
PALE_BLUE = "#e3f1fa"


def circles_puzzle(circles: Circles) -> style.Figure:
    """Only the circles and their digits."""
    figure, ax = _grid(tr("Wie zit er in de cirkels verborgen?"), [""] * 26, circles)
    _draw(ax, circles, INK, fc=PALE_BLUE, ec=BLUE)
    return figure


def circles_numbered(circles: Circles) -> style.Figure:
    """As in the file: a zero where there is no circle, rows and columns numbered from 0."""
    figure, ax = _grid(tr("De puzzel in cijfers"), range(26), circles)
    # Hundreds of texts are slow to draw; one marker in the shape of a zero is not.
    empty = sorted(CELLS.difference(circles))
    ax.scatter([x for _, x in empty], [y for y, _ in empty], s=42, c="#98a2ad", marker="$0$", lw=0)
    _draw(ax, circles, INK, fc=PALE_BLUE, ec=BLUE)
    return figure


def circles_solved(circles: Circles, valid: Circles, title: str = "") -> style.Figure:
    """Lettered axes; decoys are open red rings, the `valid` circles are filled green."""
    title = title or tr("De oplossing")
    headroom = 0.35 if len(title) > 15 else 0  # only a short title fits beside the legend
    figure, ax = _grid(short(title, 50), ascii_uppercase, circles, valid, headroom=headroom)
    for y, x in CELLS.intersection(valid):
        ax.plot([-0.5, x, x], [y, y, -0.5], color=GREEN, alpha=0.3, lw=1.5, zorder=1)
    decoys = {cell: digit for cell, digit in circles.items() if cell not in valid}
    _draw(ax, decoys, "#a34700", fc="white", ec=RED, label=tr("element: telt niet mee"))
    _draw(ax, valid, "white", "bold", fc=GREEN, ec=GREEN, lw=3, label=tr("deel van de naam"))
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1.045), ncols=2, frameon=False, borderpad=0)
    return figure


def _grid(
    title: str, labels: Sequence[object], *groups: Circles, headroom: float = 0
) -> tuple[style.Figure, style.Axes]:
    """An empty board, for groups of circles that have been checked."""
    require(all(isinstance(group, dict) for group in groups), tr(BAD_CIRCLES))
    cells = {cell for group in groups for cell in group}
    require(cells & CELLS or not cells, tr(BAD_CIRCLES))
    figure = style.new_figure(title, 6.8, 7.15 + headroom)
    left = 0.4 if any(labels) else 0.27
    top = 0.75 if any(labels) else 0.6
    ax = style.panel(figure, left, top + headroom, width=6.25, height=6.25)
    style.board(ax, labels, labels)
    if outside := cells - CELLS:
        note = tr("Buiten het rooster, dus niet getekend: {count}", count=len(outside))
        write(ax, 12.5, 25.8, note, color=GREY, size=9)
    return figure, ax


def _draw(ax: style.Axes, circles: Circles, ink: str, weight: str = "normal", **look: Any) -> None:
    cells = sorted(CELLS.intersection(circles))
    ax.scatter([x for _, x in cells], [y for y, _ in cells], s=205, zorder=2, **look)
    for y, x in cells:
        write(ax, x, y, short(circles[y, x], 2), color=ink, weight=weight, size=9.5)
