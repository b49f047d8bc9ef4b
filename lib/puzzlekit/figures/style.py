"""What the figures share. Margins are fixed, since a layout engine draws everything twice."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # matplotlib loads only to draw; the figures take these two types from here
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The four hues are from Okabe and Ito's palette for colour-blind readers; green is darkened.
BLUE = "#0072b2"
ORANGE = "#e69f00"
RED = "#d55e00"
GREEN = "#007a5a"
INK = "#1f2933"
GREY = "#66727f"
FAINT = "#e1e5ea"
GLOW = "#fdf0cf"


class CannotDraw(ValueError):
    """Says in Dutch what is wrong with the data."""


def default() -> AbstractContextManager[None]:
    """A block with matplotlib's own settings, whatever style the student has chosen."""
    import matplotlib

    # Asking for the backend would choose one.
    names = matplotlib.rcParamsDefault.keys() - {"backend", "interactive"}
    return matplotlib.rc_context({name: matplotlib.rcParamsDefault[name] for name in names})


def require(condition: object, message: str) -> None:
    if not condition:
        raise CannotDraw(message)


def all_of(kind: type, values: object) -> bool:
    """Whether `values` is a list or a tuple with only items of this type."""
    return isinstance(values, list | tuple) and all(isinstance(item, kind) for item in values)


def number(value: Any, message: str) -> float:
    """The value as a float. If it is no number, CannotDraw is raised with this message."""
    require(hasattr(type(value), "__float__"), message)
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


def short(value: object, width: int) -> str:
    """The value as one line that the font can draw: a missing glyph would print a warning."""
    text = str(value)
    if len(text) > width:
        text = text[: width - 1] + "…"
    return "".join(map(_drawable, text))


def _drawable(character: str) -> str:
    is_latin = character.isprintable() and character < "ƀ"
    if is_latin or character in "‘’“”–—…€←→":
        return character
    return " " if character.isspace() else "□"


def write(ax: Axes, x: float, y: float, text: object, **style: Any) -> None:
    plain: dict[str, Any] = {"ha": "center", "va": "center_baseline", "color": INK, "size": 10}
    ax.text(x, y, str(text), parse_math=False, **(plain | style))


def new_figure(title: str, width: float, height: float) -> Figure:
    from .picture import Picture

    figure = Picture(figsize=(width, height), facecolor="white")
    figure.set_label(title)
    place = (0.15 / width, 1 - 0.32 / height)
    figure.text(*place, title, size=13, weight="bold", color=INK, parse_math=False)
    return figure


def panel(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Quiet axes, placed in inches from the figure's top left corner."""
    across, down = figure.get_size_inches()
    bottom = 1 - (top + height) / down
    ax = figure.add_axes((left / across, bottom, width / across, height / down))
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0, labelcolor=INK, grid_color=FAINT)
    ax.set_axisbelow(True)
    return ax


def legend(ax: Axes) -> None:
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False, borderpad=0)


def paired_bars(ax: Axes, labels: Sequence[str], series: dict[str, list[float]]) -> None:
    """Two series side by side, one open and one filled."""
    for (name, heights), left, fill in zip(series.items(), (-0.38, 0), (FAINT, BLUE), strict=True):
        # One stepped outline per series draws much faster than a rectangle per bar.
        edges = [x + left + side for x in range(len(labels)) for side in (0, 0.38)]
        steps = [step for height in heights for step in (height, math.nan)][:-1]
        line = GREY if fill == FAINT else fill
        ax.stairs(steps, edges, fill=True, facecolor=fill, edgecolor=line, lw=0.7, label=name)
    for x, label in enumerate(labels):
        write(ax, x, -0.03, label, va="top", size=11, transform=ax.get_xaxis_transform())
    ax.set(xticks=[], xlim=(-0.7, len(labels) - 0.3))
    ax.locator_params(axis="y", nbins=4, integer=True, steps=[1, 2, 5, 10])
    ax.grid(axis="y")


def board(ax: Axes, rows: Sequence[object], columns: Sequence[object], size: float = 9) -> None:
    """Ruled cells with their labels; cell (row, column) has its centre at x=column, y=row."""
    bottom = len(rows) - 0.5
    right = len(columns) - 0.5
    ax.set(xlim=(-0.6, right + 0.1), ylim=(bottom + 0.1, -0.6), aspect="equal")
    ax.set_axis_off()
    ax.hlines([y - 0.5 for y in range(len(rows) + 1)], -0.5, right, FAINT, lw=0.8, zorder=0)
    ax.vlines([x - 0.5 for x in range(len(columns) + 1)], -0.5, bottom, FAINT, lw=0.8, zorder=0)
    for y, label in enumerate(rows):
        write(ax, -0.75, y, label, ha="right", color=GREY, size=size)
    for x, label in enumerate(columns):
        write(ax, x, -0.75, label, va="baseline", color=GREY, size=size)
