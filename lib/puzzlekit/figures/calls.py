"""The tree of calls that a student's function makes. A row for each call fits any width."""

from __future__ import annotations

import copy
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from .. import session
from ..limits import TimeUp
from ..syntax import own_line
from . import style
from .style import BLUE, FAINT, GLOW, GREY, INK, RED, short, write

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from ..illustrations import Html
    from ..tracer import Call, Trace

MOST_STEPS = 100_000
MOST_ROWS, MOST_LEVELS = 30, 10
LONGEST_VALUE = 200
# The figure is a grid of characters: so many across, of this size in points.
COLUMNS, INDENT, FONT_SIZE = 95, 3, 9.6
ROW_INCHES = 0.27
NO_TREE = "Bij `{call}` roept geen van je functies zichzelf aan, dus er is geen boom om te tekenen."
NO_TREE_NOTE = " Is je oplossing wel recursief? Probeer dan een grotere of een nieuwe invoer."


def call_tree(function: Callable[..., object], *arguments: object) -> Figure | Html:
    """Calls the function on a copy of the arguments. Without recursion, gives a sentence."""
    from .. import render
    from ..illustrations import Html
    from ..tracer import Trace

    for item in list(session.namespace().values()):
        if hasattr(type(item), "cache_clear"):  # or a second run would make no calls at all
            item.cache_clear()
    own = copy.deepcopy(arguments)
    trace = Trace(MOST_STEPS, _shown).run(lambda: function(*own))
    error = trace.error
    if error and (not trace.calls or isinstance(error, NotImplementedError)):
        raise error  # `drawing` explains these
    name = getattr(function, "__name__", "functie")
    call = short(f"{name}({', '.join(map(_shown, arguments))})", 48)
    if not trace.calls or not (trace.is_recursive or error):
        text = NO_TREE.format(call=call)
        return Html(render.box(render.WAITING, text, NO_TREE_NOTE), text)
    return _draw(f"De aanroepen van {call}", trace)


def _shown(value: Any) -> str:
    if callable(value):
        return str(getattr(value, "__name__", "functie"))
    try:
        text = repr(value)
    except Exception:
        text = type(value).__name__
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + "…"


def _draw(title: str, trace: Trace) -> Figure:
    failing = [call for call in trace.calls if call.result is None]
    origin = _origin(trace)
    rows = _chosen(trace.calls, failing)
    repeats = _repeats(trace.calls)
    notes = _notes(trace, origin, len(rows), len(repeats))
    height = len(rows) + len(notes) + 0.5
    figure = style.new_figure(title, 8, 0.65 + ROW_INCHES * height)
    ax = style.panel(figure, 0.12, 0.55, 7.78, ROW_INCHES * height)
    ax.set(xlim=(0, COLUMNS), ylim=(height - 0.5, -0.5))
    ax.set_axis_off()
    cut = {call.parent for call in trace.calls if call not in rows}
    for call, row in rows.items():
        left = 1 + INDENT * call.depth
        if call.parent:
            elbow = left - INDENT + 1
            top = rows[call.parent] + 0.4
            ax.plot([elbow, elbow, left - 0.4], [top, row, row], color=GREY, lw=0.9, zorder=0)
        remarks = {"al eerder": call in repeats, "…": call in cut}
        remark = "  ".join(text for text, holds in remarks.items() if holds)
        _row(ax, left, row, call, remark, GLOW if call in repeats else FAINT, call is origin)
    for row, (note, colour) in enumerate(notes, start=len(rows)):
        write(ax, 0.5, row + 0.4, short(note, 108), ha="left", color=colour)
    return figure


def _row(
    ax: Axes, left: int, row: int, call: Call, remark: str, fill: str, is_origin: bool
) -> None:
    if call.result is not None:
        outcome, colour = f"→ {short(call.result, 26)}", BLUE
    elif call.error and (is_origin or not isinstance(call.error, RecursionError | TimeUp)):
        kind = short(type(call.error).__name__, 20)
        outcome, colour = (f"← hier: {kind}", RED) if is_origin else (f"stopt door {kind}", GREY)
    else:
        outcome, colour = "niet klaar", GREY
    label = _label(call, COLUMNS - left - len(outcome) - len(remark) - 5)
    font: dict[str, Any] = {"ha": "left", "family": "monospace", "size": FONT_SIZE}
    box = {"boxstyle": "round,pad=0.25", "fc": fill, "ec": RED if is_origin else "none"}
    write(ax, left, row, label, bbox=box, **font)
    write(ax, left + len(label) + 1.5, row, outcome, color=colour, weight="bold", **font)
    write(ax, left + len(label) + len(outcome) + 3.5, row, remark, color=GREY, **font)


def _label(call: Call, width: int) -> str:
    return short(f"{call.name}({', '.join(call.arguments.values())})", width)


def _origin(trace: Trace) -> Call | None:
    """The call in which the error arose. Endless code has no such place."""
    if not trace.error or isinstance(trace.error, RecursionError | TimeUp):
        return None
    return next((call for call in reversed(trace.calls) if call.error is trace.error), None)


def _chosen(calls: list[Call], failing: list[Call]) -> dict[Call, int]:
    """With their rows: the way to an error, and then the top of the tree, level by level."""
    first = set(failing)
    near = [call for call in calls if call.depth < MOST_LEVELS]
    kept = set(sorted(near, key=lambda call: (call not in first, call.depth))[:MOST_ROWS])
    rows: dict[Call, int] = {}
    for call in near:
        if call in kept and (not call.parent or call.parent in rows):
            rows[call] = len(rows)
    return rows


def _repeats(calls: list[Call]) -> set[Call]:
    seen, repeats = set(), set()
    for call in calls:
        key = (call.code, *call.arguments.values())
        if key in seen:
            repeats.add(call)
        if all(len(text) <= LONGEST_VALUE for text in call.arguments.values()):
            seen.add(key)
    return repeats


def _notes(trace: Trace, origin: Call | None, shown: int, repeats: int) -> list[tuple[str, str]]:
    total = len(trace.calls)
    count = "1 aanroep" if total == 1 else f"{total} aanroepen"
    if repeats:
        count += f", waarvan {repeats} al eerder gedaan, met dezelfde argumenten"
    notes = [(f"Tot het stoppen: {count}." if trace.error else f"{count}.", INK)]
    if shown < total:
        notes.append((f"De boom is ingekort: je ziet er {shown}. Bij … gaat hij verder.", INK))
    if isinstance(trace.error, RecursionError):
        advice = "Komt elke aanroep dichter bij een basisgeval?"
        notes.append((f"De recursie gaat te diep (RecursionError). {advice}", RED))
    elif isinstance(trace.error, TimeUp):
        notes.append(("Gestopt: je code eindigt niet, of deze invoer is te groot.", RED))
    elif trace.error:
        frames = traceback.walk_tb(trace.error.__traceback__)
        lines = [line for frame, line in frames if origin and frame.f_code is origin.code]
        if origin and lines:
            notes.append((f"De fout ontstaat in {_label(origin, 70)}, op", RED))
            notes.append((own_line(origin.code, lines[-1]), RED))
        notes.append((traceback.format_exception_only(trace.error)[-1].strip(), RED))
    return notes
