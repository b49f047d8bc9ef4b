"""The tree of calls that a student's function makes. A row for each call fits any width."""

from __future__ import annotations

import copy
import traceback
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from .. import session, texts
from ..limits import TimeUp
from ..syntax import quoted_line
from . import style
from .style import BLUE, FAINT, GLOW, GREY, INK, RED, short, write

if TYPE_CHECKING:
    from ..illustrations import Html
    from ..tracer import Call, Trace

MOST_STEPS = 100_000
MOST_ROWS = 30
MOST_LEVELS = 10
LONGEST_VALUE = 200
# The figure is a grid of characters.
COLUMNS = 95
MARGIN = 1
INDENT = 3
FONT: dict[str, Any] = {"ha": "left", "family": "monospace", "size": 9.6}
ROW_INCHES = 0.27


def call_tree(function: Callable[..., object], *arguments: object) -> style.Figure | Html:
    """The tree for a call on a copy of the arguments; without recursion, a sentence instead."""
    from .. import render
    from ..illustrations import Html
    from ..tracer import Trace

    for item in list(session.namespace().values()):
        if hasattr(type(item), "cache_clear"):  # or a second run would make no calls at all
            item.cache_clear()
    copies = copy.deepcopy(arguments)
    trace = Trace(MOST_STEPS, _shown).run(lambda: function(*copies))
    error = trace.error
    if error and (not trace.calls or isinstance(error, NotImplementedError)):
        raise error  # `drawing` explains these
    name = getattr(function, "__name__", texts.NAMELESS_FUNCTION)
    call = short(f"{name}({', '.join(map(_shown, arguments))})", 48)
    if trace.calls and (trace.is_recursive or error):
        return _draw(texts.TREE_TITLE.format(call=call), trace)
    text = texts.NO_TREE.format(call=call)
    return Html(render.box(render.WAITING, text, texts.NO_TREE_NOTE), text)


def _shown(value: Any) -> str:
    if callable(value):
        return str(getattr(value, "__name__", texts.NAMELESS_FUNCTION))
    try:
        text = repr(value)
    except Exception:
        text = type(value).__name__
    return text if len(text) <= LONGEST_VALUE else text[:LONGEST_VALUE] + "…"


def _draw(title: str, trace: Trace) -> style.Figure:
    origin = _origin(trace)
    rows = _rows(trace.calls)
    repeats = _repeats(trace.calls)
    shortened = {call.parent for call in trace.calls if call not in rows}
    notes = [(note, INK) for note in _count_notes(trace, len(rows), len(repeats))]
    notes += [(note, RED) for note in _error_notes(trace.error, origin)]

    height = len(rows) + len(notes) + 0.5
    figure = style.new_figure(title, 8, 0.65 + ROW_INCHES * height)
    ax = style.panel(figure, left=0.12, top=0.55, width=7.78, height=ROW_INCHES * height)
    ax.set(xlim=(0, COLUMNS), ylim=(height - 0.5, -0.5))
    ax.set_axis_off()
    for call, row in rows.items():
        if call.parent:
            left = MARGIN + INDENT * call.depth
            elbow = left - INDENT + 1
            top = rows[call.parent] + 0.4
            ax.plot([elbow, elbow, left - 0.4], [top, row, row], color=GREY, lw=0.9, zorder=0)
        remarks = [texts.REPEATED] if call in repeats else []
        if call in shortened:
            remarks.append("…")
        _draw_call(ax, row, call, remarks, is_origin=call is origin)
    for row, (note, colour) in enumerate(notes, start=len(rows)):
        write(ax, 0.5, row + 0.4, short(note, 108), ha="left", color=colour)
    return figure


def _draw_call(ax: style.Axes, row: int, call: Call, remarks: list[str], is_origin: bool) -> None:
    left = MARGIN + INDENT * call.depth
    ending, colour = _ending(call, is_origin)
    remark = "  ".join(remarks)
    label = _label(call, COLUMNS - left - len(ending) - len(remark) - 5)
    fill = GLOW if texts.REPEATED in remarks else FAINT
    box = {"boxstyle": "round,pad=0.25", "fc": fill, "ec": RED if is_origin else "none"}
    write(ax, left, row, label, bbox=box, **FONT)
    write(ax, left + len(label) + 1.5, row, ending, color=colour, weight="bold", **FONT)
    write(ax, left + len(label) + len(ending) + 3.5, row, remark, color=GREY, **FONT)


def _ending(call: Call, is_origin: bool) -> tuple[str, str]:
    """How the call ended, and the colour to say it in."""
    if call.result is not None:
        return f"→ {short(call.result, 26)}", BLUE
    if not call.error or isinstance(call.error, RecursionError | TimeUp):
        return texts.NOT_RETURNED, GREY
    error = short(type(call.error).__name__, 20)
    if is_origin:
        return texts.ERROR_HERE.format(error=error), RED
    return texts.ENDED_BY.format(error=error), GREY


def _label(call: Call, width: int) -> str:
    return short(f"{call.name}({', '.join(call.arguments.values())})", width)


def _origin(trace: Trace) -> Call | None:
    """The call in which the error arose. Endless code has no such place."""
    if not trace.error or isinstance(trace.error, RecursionError | TimeUp):
        return None
    return next((call for call in reversed(trace.calls) if call.error is trace.error), None)


def _rows(calls: list[Call]) -> dict[Call, int]:
    """The row of each call that fits: the way to an error, and then the tree level by level."""
    shallow = [call for call in calls if call.depth < MOST_LEVELS]
    by_priority = sorted(shallow, key=lambda call: (call.result is not None, call.depth))
    kept = set(by_priority[:MOST_ROWS])
    rows: dict[Call, int] = {}
    for call in shallow:
        if call in kept and (not call.parent or call.parent in rows):
            rows[call] = len(rows)
    return rows


def _repeats(calls: list[Call]) -> set[Call]:
    """The calls that were made before. Arguments that were cut may differ, so they never count."""
    seen = set()
    repeats = set()
    for call in calls:
        key = (call.code, *call.arguments.values())
        if key in seen:
            repeats.add(call)
        if all(len(text) <= LONGEST_VALUE for text in call.arguments.values()):
            seen.add(key)
    return repeats


def _count_notes(trace: Trace, shown: int, repeats: int) -> Iterator[str]:
    total = len(trace.calls)
    calls = texts.ONE_CALL if total == 1 else texts.CALLS.format(count=total)
    if repeats:
        calls = texts.WITH_REPEATS.format(calls=calls, count=repeats)
    if trace.error:
        calls = texts.UNTIL_STOPPED.format(calls=calls)
    yield f"{calls}."
    if shown < total:
        yield texts.TREE_SHORTENED.format(count=shown)


def _error_notes(error: BaseException | None, origin: Call | None) -> Iterator[str]:
    if isinstance(error, RecursionError):
        yield texts.TOO_DEEP
    elif isinstance(error, TimeUp):
        yield texts.ENDLESS
    elif error:
        frames = traceback.walk_tb(error.__traceback__)
        lines = [line for frame, line in frames if origin and frame.f_code is origin.code]
        if origin and lines:
            yield texts.ERROR_ORIGIN.format(call=_label(origin, 70))
            yield quoted_line(origin.code, lines[-1])
        yield traceback.format_exception_only(error)[-1].strip()
