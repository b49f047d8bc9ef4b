"""A grid of phrases, and its listed and observed counts."""

from __future__ import annotations

from itertools import product

from ..language import tr
from ..texts import BAD_COUNTS
from . import style
from .style import GLOW, INK, RED, all_of, number, require, short, write


def phrase_grid(steps: list[str]) -> style.Figure:
    """The last of the printed grids in `steps`, with an outline round what each step filled."""
    require(
        all_of(str, steps) and steps, tr("Geef het rooster na elke stap, als lijst van strings.")
    )
    lines = steps[-1].splitlines()
    require(any(lines), tr("Het rooster heeft geen vakjes."))
    rows = len(lines)
    columns = max(map(len, lines))
    require(rows * columns <= 900, tr("Dit rooster is te groot om te tekenen."))

    cell_inches = min(0.5, 7.3 / columns, 6 / rows)
    width = cell_inches * (columns + 0.2)
    height = cell_inches * (rows + 0.2)
    title = tr("Rooster van {rows} × {columns}", rows=rows, columns=columns)
    figure = style.new_figure(title, max(width + 0.6, 3), height + 0.9)
    ax = style.panel(figure, left=0.45, top=0.75, width=width, height=height)
    style.board(ax, range(1, rows + 1), range(1, columns + 1), size=min(10, 36 * cell_inches))
    draw_phrases(ax, steps, size=32 * cell_inches)
    return figure


def draw_phrases(ax: style.Axes, steps: list[str], size: float) -> None:
    """Write the last grid of `steps` on a `style.board`, in a font of this size."""
    from matplotlib import colormaps

    undrawn = _filled_cells(steps[-1])
    for index, step in enumerate(steps):
        cells = {cell: undrawn.pop(cell) for cell in _filled_cells(step) if cell in undrawn}
        if not cells:
            continue
        shade = 2 * index % 20 + index // 10 % 2  # ten dark colours, and then ten light ones
        _outline(ax, list(cells), colour=colormaps["tab20"](shade, alpha=0.42))
        for (y, x), character in cells.items():
            weight = "normal" if character == "-" else "bold"
            write(ax, x, y, short(character, 1), size=size, weight=weight)


def _filled_cells(grid: str) -> dict[tuple[int, int], str]:
    lines = enumerate(grid.splitlines())
    return {(y, x): sign for y, line in lines for x, sign in enumerate(line) if sign != "#"}


def _outline(ax: style.Axes, cells: list[tuple[int, int]], colour: object) -> None:
    """Draw one box round cells that form a block, and else a box round each of them."""
    from matplotlib.patches import FancyBboxPatch

    top, left = min(cells)
    bottom, right = max(cells)
    if set(cells) != set(product(range(top, bottom + 1), range(left, right + 1))):
        for cell in cells:
            _outline(ax, [cell], colour)
        return
    shape = "round,pad=0.44,rounding_size=0.2"
    box = FancyBboxPatch((left, top), right - left, bottom - top, shape, fc=colour, ec=INK, lw=0.9)
    ax.add_artist(box)


def count_bars(listed: dict[str, int], observed: dict[str, int]) -> style.Figure:
    """Per letter the listed count beside the observed one, with ≠ where they differ."""
    require(isinstance(listed, dict) and isinstance(observed, dict), tr(BAD_COUNTS))
    letters = sorted({*listed, *observed}, key=str)
    require(letters, tr("Er zijn nog geen letters om te tellen."))
    require(len(letters) <= 40, tr("Dit zijn te veel verschillende letters om te tekenen."))
    said = [number(listed.get(letter, 0), tr(BAD_COUNTS)) for letter in letters]
    seen = [number(observed.get(letter, 0), tr(BAD_COUNTS)) for letter in letters]
    require(all(abs(count) < 1e6 for count in said + seen), tr(BAD_COUNTS))
    wrong = [x for x in range(len(letters)) if said[x] != seen[x]]
    verdicts = {0: tr("alles klopt"), 1: tr("1 verschil")}
    verdict = verdicts.get(len(wrong), tr("{count} verschillen", count=len(wrong)))

    figure = style.new_figure(tr("Opgelijst en waargenomen: {verdict}", verdict=verdict), 8, 3.3)
    ax = style.panel(figure, left=0.55, top=0.8, width=7.3, height=2.1)
    labels = [short(letter, 3) for letter in letters]
    style.paired_bars(ax, labels, {tr("opgelijst"): said, tr("waargenomen"): seen})
    top = 1.3 * max(1, *said, *seen)
    ax.set_ylim(min(0, *said, *seen), top)
    for x in range(len(letters)):
        counts = {x - 0.2: said[x], x + 0.2: seen[x]} if x in wrong else {x: said[x]}
        for place, count in counts.items():
            write(ax, place, count + top / 100, f"{count:g}", va="bottom", size=9)
    for x in wrong:
        ax.axvspan(x - 0.46, x + 0.46, color=GLOW, lw=0, zorder=0)
        write(ax, x, 0.94 * top, "≠", color=RED, size=14, weight="bold")
    style.legend(ax)
    return figure
