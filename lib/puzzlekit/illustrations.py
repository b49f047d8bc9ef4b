"""Cells that show a student's work without grading it: figures and the progress overview."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from . import render, session, texts
from .diagnosis import from_error, unavailable
from .limits import TimeLimit
from .outcome import Kind

FIGURE_SECONDS = 5


@dataclass
class Html:
    html: str
    text: str

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return self.text


@contextmanager
def drawing(*needs: str) -> Iterator[None]:
    """Around a figure's code: instead of a traceback, say which of `needs` it waits for."""
    importlib.import_module("matplotlib.figure")  # slow the first time, so outside the limit
    try:
        with TimeLimit(FIGURE_SECONDS):
            yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        failure = from_error(error)
        waits = [name for name in needs if unavailable(name)]
        if waits or failure.kind == Kind.NOT_STARTED:
            *others, last = (f"`{name}`" for name in waits or needs)
            text = texts.FIGURE_WAITS.format(
                names=", ".join(others) + texts.AND * bool(others) + last
            )
            html = render.box(render.WAITING, text)
        else:
            text = texts.FIGURE_FAILS
            html = render.box(render.BAD, text, render.failure_html(failure))
        # Jupyter provides IPython; puzzlekit itself does not depend on it.
        importlib.import_module("IPython.display").display(Html(html, text))


def progress(*names: str) -> Html:
    """How the latest checks of these exercises, given by name or by title, went."""
    rows, passed = "", 0
    for name in names:
        outcomes = [
            outcome
            for outcome in session.outcomes.values()
            if name in (outcome.name, outcome.title)
        ]
        failed = [outcome for outcome in outcomes if not outcome.passed]
        look, summary = render.WAITING, texts.NOT_RUN
        if outcomes:
            look, summary = render.status((failed or outcomes)[0])
        passed += look == render.GOOD
        rows += render.box(look, name, f" — {summary}")
    text = texts.PROGRESS.format(passed=passed, total=len(names))
    return Html(f"<p><b>{text}</b></p>{rows}<p>{texts.PROGRESS_NOTE}</p>", text)
