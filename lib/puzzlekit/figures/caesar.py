"""Letter frequencies, and the score of each rotation."""

from __future__ import annotations

import math
from string import ascii_lowercase

from ..language import tr
from . import style
from .style import BLUE, FAINT, GLOW, GREY, RED, all_of, number, require, short, write


def letter_bars(texts: dict[str, str], dutch: dict[str, float]) -> style.Figure:
    """A panel per titled text: the share of each letter, beside its share in Dutch."""
    require(isinstance(texts, dict) and texts, tr("Er is geen tekst om te tekenen."))
    require(all_of(str, list(texts.values())), tr("Elke tekst moet een string zijn."))
    usual = [100 * dutch.get(letter, 0) for letter in ascii_lowercase]

    figure = style.new_figure(tr("Hoe vaak komt elke letter voor?"), 8, 0.5 + 2.15 * len(texts))
    for index, (title, text) in enumerate(texts.items()):
        counts = [text.lower().count(letter) for letter in ascii_lowercase]
        total = sum(counts)
        shares = [100 * count / max(total, 1) for count in counts]
        ax = style.panel(figure, left=0.65, top=0.85 + 2.15 * index, width=7.2, height=1.45)
        series = {tr("Nederlands"): usual, tr("deze tekst"): shares}
        style.paired_bars(ax, ascii_lowercase, series)
        ax.yaxis.set_major_formatter("{x:.0f}%")
        heading = f"{short(title, 36)} ({total} {'letter' if total == 1 else 'letters'})"
        write(ax, 0, 1.13, heading, ha="left", size=11, transform=ax.transAxes)
        style.legend(ax)
        if index > 0:
            ax.sharey(figure.axes[0])
    return figure


def rotation_scores(texts: list[str], scores: list[float], winner: str) -> style.Figure:
    """A row per rotation with its score; the first text that equals `winner` is marked."""
    require(all_of(str, texts) and texts, tr("De rotaties moeten een lijst van strings zijn."))
    require(all_of(object, scores) and len(scores) == len(texts), tr("Geef één score per rotatie."))
    values = [number(score, tr("Elke score moet één getal zijn.")) for score in scores]
    chosen = texts.index(winner) if winner in texts else None

    figure = style.new_figure(tr("De score van elke rotatie"), 8, 1.2 + 0.2 * len(texts))
    ax = style.panel(figure, left=3.5, top=0.55, width=3.3, height=0.2 * len(texts))
    ax.set(ylim=(len(texts) - 0.5, -0.5), yticks=[])
    places = _score_axis(ax, values)
    ax.scatter(list(places.values()), list(places), s=30, color=BLUE, zorder=2)
    left, _ = ax.set_xlim(ax.get_xlim())  # or the lines below would widen the axis
    ax.hlines(list(places), left, list(places.values()), FAINT, lw=2, zorder=1)
    look = {"family": "monospace", "size": 9.5, "transform": ax.get_yaxis_transform()}
    for row, text in enumerate(texts):
        weight = "bold" if row == chosen else "normal"
        write(ax, -1, row, f"{row:2}  {short(text, 35)}", ha="left", weight=weight, **look)
        write(ax, 1.31, row, f"{values[row]:.4g}", ha="right", weight=weight, **look)
    if chosen is None:
        note = tr("De gekozen tekst is geen van deze rotaties.")
    else:
        note = tr("★ gekozen: rotatie {number}", number=chosen)
        ax.axhspan(chosen - 0.5, chosen + 0.5, -1.02, 1.33, color=GLOW, clip_on=False, zorder=0)
        if chosen in places:
            ax.scatter(places[chosen], chosen, s=220, marker="*", c=RED, zorder=3, clip_on=False)
    figure.text(0.98, 1 - 0.32 / figure.get_figheight(), note, ha="right", size=11, color=GREY)
    return figure


def _score_axis(ax: style.Axes, scores: list[float]) -> dict[int, float]:
    """Set up a linear or a logarithmic x axis. Gives each row's place on it, if it has one."""
    ax.locator_params(axis="x", nbins=4)
    ax.grid(axis="x")
    finite = {row: score for row, score in enumerate(scores) if math.isfinite(score)}
    powers = {row: math.log10(score) for row, score in finite.items() if score > 0}
    if not powers or min(finite.values()) < 0 or max(powers.values()) - min(powers.values()) <= 3:
        ax.set_xlabel("score")
        ax.xaxis.set_major_formatter("{x:g}")
        # Beyond this size the axis itself would overflow; the score is still written out.
        return {row: score for row, score in finite.items() if abs(score) < 1e300}
    # Plotting the exponents ourselves also serves scores near underflow.
    ax.set_xlabel(tr("score (logaritmische as)"))
    ax.locator_params(axis="x", integer=True)
    ax.xaxis.set_major_formatter(lambda x, _: f"$10^{{{round(x)}}}$")
    return powers
