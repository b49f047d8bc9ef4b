"""The tree of calls that a student's function makes. A row for each call fits any width."""

from __future__ import annotations

import copy
import textwrap
import traceback
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from .. import session
from ..language import tr
from ..limits import TimeUp
from ..syntax import places_of, quoted_line
from ..tracer import Call, Trace
from . import style
from .style import BLUE, FAINT, GLOW, GREY, INK, RED, require, short, write

MOST_ROWS = 30
MOST_LEVELS = 12
# The figure is a grid of characters, as narrow as they allow: a small window shrinks a wide one.
MOST_COLUMNS = 62
INDENT = 2
FONT: dict[str, Any] = {"ha": "left", "family": "monospace", "size": 10.5}
COLUMN_INCHES = 0.089
ROW_INCHES = 0.27


def call_tree(function: Callable[..., object], *arguments: object) -> style.Figure:
    """The tree for a call on a copy of the arguments."""
    for item in list(session.namespace().values()):
        if hasattr(type(item), "cache_clear"):  # or a second run would make no calls at all
            item.cache_clear()
    copies = copy.deepcopy(arguments)
    trace = Trace(lambda: function(*copies))
    error = trace.error
    if error and (not trace.calls or type(error) in (NotImplementedError, NameError)):
        raise error  # `drawing` explains these
    require(trace.calls, tr("Er wordt geen functie uit dit notebook aangeroepen."))
    name = getattr(function, "__name__", tr("je functie"))
    return _draw(tr("De aanroepen van {name}", name=short(name, 22)), trace)


class _Piece(NamedTuple):
    """A text at its place on the grid."""

    row: float
    column: int
    text: str
    look: dict[str, Any]

    @property
    def end(self) -> int:
        return self.column + len(self.text)


def _draw(title: str, trace: Trace) -> style.Figure:
    unfinished = [call for call in trace.calls if call.result is None]
    is_endless = isinstance(trace.error, RecursionError | TimeUp)
    origin = unfinished[-1] if trace.error and unfinished and not is_endless else None
    first_calls = {call.text: call for call in reversed(trace.calls)}
    repeats = set(trace.calls) - set(first_calls.values())
    calls = _that_fit(trace.calls, repeats)
    shortened = {call.parent for call in set(trace.calls) - set(calls)}
    pieces: list[_Piece] = []
    labels: dict[Call, _Piece] = {}
    for call in calls:
        row = pieces[-1].row + 1 if pieces else 0
        labels[call] = _label(call, row, call in repeats, call is origin)
        pieces.append(labels[call])
        remarks = [tr("al eerder")] if call in repeats else []
        if call in shortened:
            remarks.append("…")
        error = trace.error if call is origin else None
        pieces += _ending(call, labels[call], "  ".join(remarks), error)
    columns = max(46, *(piece.end + 1 for piece in pieces))
    notes = [(note, INK) for note in _count_notes(trace, len(calls), len(repeats))]
    notes += [(note, RED) for note in _error_notes(trace.error, origin)]
    row = pieces[-1].row + 0.4
    for note, colour in notes:
        for line in textwrap.wrap(short(note, 200), columns):
            row += 1
            pieces.append(_Piece(row, 0, line, {"color": colour, "family": "sans-serif"}))

    width = COLUMN_INCHES * (columns + 1)
    height = ROW_INCHES * (row + 1)
    figure = style.new_figure(title, width + 0.2, height + 0.65)
    ax = style.panel(figure, left=0.1, top=0.55, width=width, height=height)
    ax.set(xlim=(-1, columns), ylim=(row + 0.5, -0.5))
    ax.set_axis_off()
    for piece in pieces:
        write(ax, piece.column, piece.row, piece.text, **(FONT | piece.look))
    for call, label in labels.items():
        if call.parent:
            xs = [label.column - 1.6, label.column - 1.6, label.column]
            ys = [labels[call.parent].row, label.row, label.row]
            ax.plot(xs, ys, color=GREY, lw=0.9, zorder=0)
    return figure


def _label(call: Call, row: float, is_repeat: bool, is_origin: bool) -> _Piece:
    column = INDENT * call.depth
    fill = GLOW if is_repeat else FAINT
    box = {"boxstyle": "round,pad=0.25", "fc": fill, "ec": RED if is_origin else "none"}
    return _Piece(row, column, short(call.text, MOST_COLUMNS - column), {"bbox": box})


def _ending(call: Call, label: _Piece, remark: str, error: BaseException | None) -> list[_Piece]:
    """How the call ended and the remark on it: beside its label if there is room, or else below."""
    text, colour = tr("niet klaar"), GREY
    if call.result is not None:
        text, colour = f"→ {call.result}", BLUE
    elif error:
        text, colour = tr("← hier: {error}", error=type(error).__name__), RED
    room = MOST_COLUMNS - len(remark) - 2
    row, column = label.row, label.end + 1
    if column + len(text) > room:
        row, column = label.row + 1, label.column + INDENT
    ending = _Piece(row, column, short(text, room - column), {"color": colour, "weight": "bold"})
    return [ending, _Piece(row, ending.end + 1, remark, {"color": GREY})]


def _that_fit(calls: list[Call], repeats: set[Call]) -> list[Call]:
    """The calls to draw: the way to an error, then level by level. Work done before comes last."""
    shallow = [call for call in calls if call.depth < MOST_LEVELS]
    by_priority = sorted(
        shallow, key=lambda call: (call.result is not None, call.parent in repeats, call.depth)
    )
    kept = set(by_priority[:MOST_ROWS])
    fitting: list[Call] = []
    for call in shallow:
        if call in kept and (not call.parent or call.parent in fitting):
            fitting.append(call)
    return fitting


def _count_notes(trace: Trace, shown: int, repeats: int) -> Iterator[str]:
    total = len(trace.calls)
    calls = tr("1 aanroep") if total == 1 else tr("{count} aanroepen", count=total)
    if repeats:
        calls = tr(
            "{calls}, waarvan {count} al eerder gedaan, met dezelfde argumenten",
            calls=calls,
            count=repeats,
        )
    if trace.error:
        calls = tr("Tot het stoppen: {calls}", calls=calls)
    yield f"{calls}."
    if shown < total:
        yield tr("De boom is ingekort: je ziet er {count}. Bij … gaat hij verder.", count=shown)
        yield tr("Klopt zo'n aanroep niet? Teken de boom dan opnieuw, met die invoer.")


def _error_notes(error: BaseException | None, origin: Call | None) -> Iterator[str]:
    if isinstance(error, RecursionError):
        yield tr("De recursie gaat te diep (RecursionError). Nadert elke aanroep een basisgeval?")
    elif isinstance(error, TimeUp):
        yield tr("Gestopt: je code eindigt niet, of deze invoer is te groot.")
    elif error and origin:
        yield tr("De fout ontstaat in {call}, op", call=short(origin.text, 70))
        frame, number = places_of(error)[-1]
        yield str(quoted_line(frame.f_code, number))
        yield traceback.format_exception_only(error)[-1].strip()
