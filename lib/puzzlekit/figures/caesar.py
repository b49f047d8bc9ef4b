"""Letter frequencies, and the score of each rotation."""

from __future__ import annotations

import math
from string import ascii_lowercase
from typing import TYPE_CHECKING

from . import style
from .style import BLUE, FAINT, GLOW, GREY, RED, all_of, number, require, short, write

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUPERSCRIPT = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def letter_bars(texts: dict[str, str], dutch: dict[str, float]) -> Figure:
    """A panel per titled text: the share of each letter, beside its share in Dutch."""
    require(isinstance(texts, dict) and texts, "Er is geen tekst om te tekenen.")
    require(all_of(str, list(texts.values())), "Elke tekst moet een string zijn.")
    no_shares = "De letterfrequenties moeten een dictionary met getallen zijn."
    require(isinstance(dutch, dict), no_shares)
    usual = [100 * number(dutch.get(c, 0), no_shares) for c in ascii_lowercase]
    require(all(map(math.isfinite, usual)), no_shares)
    figure = style.new_figure("Hoe vaak komt elke letter voor?", 8, 0.5 + 2.15 * len(texts))
    for index, (title, text) in enumerate(texts.items()):
        counts = [text.lower().count(c) for c in ascii_lowercase]
        shares = [100 * count / (sum(counts) or 1) for count in counts]
        ax = style.panel(figure, 0.65, 0.85 + 2.15 * index, 7.2, 1.45)
        style.paired_bars(ax, ascii_lowercase, {"Nederlands": usual, "deze tekst": shares})
        ax.yaxis.set_major_formatter("{x:.0f}%")
        unit = "letter" if sum(counts) == 1 else "letters"
        heading = f"{short(title, 36)} ({sum(counts)} {unit})"
        write(ax, 0, 1.13, heading, ha="left", size=11, transform=ax.transAxes)
        style.legend(ax)
        if index:
            ax.sharey(figure.axes[0])
    return figure


def rotation_scores(texts: list[str], scores: list[float], winner: str) -> Figure:
    """A row per rotation with its score; the first text that equals `winner` is marked."""
    require(all_of(str, texts) and texts, "De rotaties moeten een lijst van strings zijn.")
    require(all_of(object, scores) and len(scores) == len(texts), "Geef één score per rotatie.")
    values = [number(score, "Elke score moet één getal zijn.") for score in scores]
    shown = {row: value for row, value in enumerate(values) if math.isfinite(value)}
    nonzero = {row: value for row, value in shown.items() if value}
    powers = {row: math.log10(abs(value)) for row, value in nonzero.items()}
    signs = {1 if value > 0 else -1 for value in nonzero.values()}

    figure = style.new_figure("De score van elke rotatie", 8, 1.2 + 0.2 * len(texts))
    ax = style.panel(figure, 3.5, 0.55, 3.3, 0.2 * len(texts))
    ax.set(ylim=(len(texts) - 0.5, -0.5), yticks=[], xlabel="score")
    ax.locator_params(axis="x", nbins=4)
    ax.grid(axis="x")
    ax.xaxis.set_major_formatter("{x:g}")
    if len(signs) == 1 and max(powers.values()) - min(powers.values()) > 3:
        # Plotting the exponents ourselves also serves negative scores and those near underflow.
        sign = signs.pop()
        shown = {row: sign * power for row, power in powers.items()}
        base = "10" if sign > 0 else "-10"
        ax.locator_params(axis="x", integer=True)
        ax.xaxis.set_major_formatter(
            lambda x, _: base + f"{round(sign * x)}".translate(SUPERSCRIPT)
        )
        ax.set_xlabel("score (logaritmische as)")
    # Beyond this size the axis itself would overflow; the score is still written out.
    shown = {row: x for row, x in shown.items() if abs(x) < 1e300}

    chosen = texts.index(winner) if winner in texts else None
    ax.scatter(list(shown.values()), list(shown), s=30, color=BLUE, zorder=2)
    ax.set_xlim(ax.get_xlim())
    ax.hlines(list(shown), ax.get_xlim()[0], list(shown.values()), FAINT, lw=2, zorder=1)
    for row, (text, value) in enumerate(zip(texts, values, strict=True)):
        font = {"weight": "bold" if row == chosen else "normal", "family": "monospace", "size": 9.5}
        place = {"transform": ax.get_yaxis_transform()}
        write(ax, -1, row, f"{row:2}  {short(text, 35)}", ha="left", **font, **place)
        write(ax, 1.31, row, f"{value:.4g}", ha="right", **font, **place)
    if chosen is None:
        note = "De gekozen tekst is geen van deze rotaties."
    else:
        note = f"★ gekozen: rotatie {chosen}"
        ax.axhspan(chosen - 0.5, chosen + 0.5, -1.02, 1.33, color=GLOW, clip_on=False, zorder=0)
        if chosen in shown:
            ax.scatter(shown[chosen], chosen, s=220, marker="*", c=RED, zorder=3, clip_on=False)
    figure.text(0.98, 1 - 0.32 / figure.get_figheight(), note, ha="right", size=11, color=GREY)
    return figure
