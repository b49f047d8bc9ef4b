"""The block around a figure's code, which says what that figure waits for or can't rely on."""

import importlib
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout

from . import recheck, render, texts
from .capture import Capture
from .causes import Cause, Kind
from .diagnosis import from_error, unavailable
from .figures import style
from .language import tr
from .limits import TimeLimit, TimeUp, guards
from .notebook import brief_stop
from .outcome import Failure
from .syntax import places_of

FIGURE_SECONDS = 5
_UNWRITTEN = (Kind.NOT_STARTED, Kind.MISSING, Kind.MISSPELT)


@contextmanager
def drawing(*needs: str) -> Iterator[None]:
    """A block for a figure's code, which says which of `needs` it waits for or can't rely on."""
    from concurrent import futures  # slow, and a grader draws nothing

    cell = sys._getframe(2).f_code  # past contextlib, to the `with`
    output = Capture()
    limit = TimeLimit(FIGURE_SECONDS)
    with brief_stop():
        # This import is slow, and the stop button must not leave half of it behind.
        with futures.ThreadPoolExecutor() as apart:
            apart.submit(importlib.import_module, "matplotlib.figure").result()
        waits = [name for name in needs if (why := unavailable(name)) and why.kind in _UNWRITTEN]
        doubt = None if waits else _warn(needs, is_tree="call_tree" in cell.co_names)
        try:
            with redirect_stdout(output), redirect_stderr(output), style.default(), guards(), limit:
                yield
        except (Exception, TimeUp, SystemExit) as error:
            failure = from_error(error)
            if isinstance(error, style.CannotDraw):
                failure = Failure(Kind.WRONG_VALUE, Cause.CANNOT_DRAW, {"message": str(error)})
            elif isinstance(error, NameError) and not places_of(error):  # the figure's input
                failure = Failure(Kind.BLOCKED, Cause.NAME_FROM_ABOVE, {"name": str(error.name)})
            elif failure.cause == Cause.EXCEPTION and not failure.line:
                failure = Failure(failure.kind, Cause.FIGURE_MISFIT, result=failure.result)
            if waits:
                names = ", ".join(f"`{name}`" for name in waits)
                _say(tr(texts.FIGURE_WAITS, names=names))
            elif not doubt or (doubt.call and doubt.kind != Kind.BLOCKED):  # or that was the cause
                advice = "" if doubt or failure.kind == Kind.BLOCKED else tr(texts.CHECK_INPUT)
                _say(f"{tr(texts.NO_FIGURE_YET)} {advice}".strip(), failure)
    if printed := output.excerpt():
        print(printed)


def _warn(needs: Collection[str], is_tree: bool) -> Failure | None:
    """Show the first failure of the code that the figure needs, and give it."""
    for name in needs:
        if failure := unavailable(name) or recheck.first_failure(recheck.now(name)):
            short_name = name.rpartition(".")[2]
            text = tr("De controle van `{name}` slaagt nog niet.", name=short_name)
            advice = ""
            if not failure.call:  # no case has run
                text = tr("Kijk eerst naar `{name}`.", name=short_name)
            elif not is_tree:  # a tree shows wrong code truly
                text += " " + tr("Deze figuur kan daardoor fout zijn.")
            elif failure.kind != Kind.BLOCKED:
                advice = tr("Teken de boom eens met deze invoer, en zoek waar het misgaat.")
            _say(text, failure, advice)
            return failure
    return None


def _say(text: str, failure: Failure | None = None, advice: str = "") -> None:
    look = render.BAD if failure and failure.kind != Kind.BLOCKED else render.WAITING
    details = render.failure_html(failure) if failure else ""
    html = render.box(look, text, details + advice)
    # Jupyter provides IPython; puzzlekit itself does not depend on it.
    importlib.import_module("IPython.display").display(render.Html(html, text))
