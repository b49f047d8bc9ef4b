"""Cells that show a student's work without grading it: figures and the progress overview."""

import importlib
import sys
from collections.abc import Collection, Iterator
from concurrent import futures
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass

from . import recheck, render, session, texts
from .capture import Capture
from .diagnosis import from_error, unavailable
from .figures.style import CannotDraw
from .limits import TimeLimit, TimeUp, guards
from .names import explained
from .notebook import brief_stop
from .outcome import Failure, Kind

FIGURE_SECONDS = 5
CHECK_INPUT = "Heb je de invoer veranderd? Kijk die dan eerst na."
_UNWRITTEN = (Kind.NOT_STARTED, Kind.MISSING, Kind.MISSPELT)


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
    """A block for a figure's code, which says which of `needs` it waits for or can't rely on."""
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
            with redirect_stdout(output), redirect_stderr(output), guards(), limit:
                yield
        except (Exception, TimeUp, SystemExit) as error:
            cause = from_error(error, supplied_file=cell.co_filename)
            if isinstance(error, CannotDraw):
                cause = Failure(Kind.WRONG_VALUE, str(error))
            elif cause.kind == Kind.EXCEPTION and not cause.line and not explained(error):
                cause.message = "De invoer van de figuur en de functie passen niet bij elkaar."
            if waits:
                names = ", ".join(f"`{name}`" for name in waits)
                _say(f"Deze figuur wacht op {names}. Voer deze cel opnieuw uit als je zover bent.")
            elif not doubt or (doubt.call and doubt.kind != Kind.BLOCKED):  # or that was the cause
                advice = "" if doubt or cause.kind == Kind.BLOCKED else CHECK_INPUT
                _say(f"Deze figuur is nog niet te tekenen. {advice}".strip(), cause)
    if printed := output.excerpt():
        print(printed)


def _warn(needs: Collection[str], is_tree: bool) -> Failure | None:
    """Show the first failure of the code that the figure needs, and give it."""
    for name in needs:
        if failure := unavailable(name) or recheck.first_failure(recheck.now(name)):
            text = f"De controle van `{name.rpartition('.')[2]}` slaagt nog niet."
            advice = ""
            if not failure.call:  # no case has run
                text = f"Kijk eerst naar `{name.rpartition('.')[2]}`."
            elif not is_tree:  # a tree shows wrong code truly
                text += " Deze figuur kan daardoor fout zijn."
            elif failure.kind != Kind.BLOCKED:
                advice = "Teken de boom eens met deze invoer, en zoek waar het misgaat."
            _say(text, failure, advice)
            return failure
    return None


def _say(text: str, failure: Failure | None = None, advice: str = "") -> None:
    look = render.BAD if failure and failure.kind != Kind.BLOCKED else render.WAITING
    details = render.failure_html(failure) if failure else ""
    html = render.box(look, text, details + advice)
    # Jupyter provides IPython; puzzlekit itself does not depend on it.
    importlib.import_module("IPython.display").display(Html(html, text))


def progress(*names: str, rules: Collection[str] = ()) -> Html:
    """How the present code does on the checks of these exercises, given by name or by title.

    Those in `rules` also have a rules cell. Without names: every check that has run.
    """
    note = texts.PROGRESS_NOTE
    if not names:
        note = f"Hier staan alleen de controles die zijn uitgevoerd. {note}"
        tests = [check.outcome for check in session.checks.values() if not check.is_rules]
        names = tuple(test.title for test in tests if any(group.points for group in test.groups))
    with brief_stop():
        rows = [_row(name, has_rules=name in rules) for name in names]
    text = f"Geslaagd: {sum((passed for passed, _ in rows))} van {len(names)}"
    return Html(f"<p><b>{text}</b></p>{''.join(html for _, html in rows)}<p>{note}</p>", text)


def _row(name: str, has_rules: bool) -> tuple[bool, str]:
    """Whether one exercise has passed, and its line in the overview."""
    outcomes = recheck.now(name)
    if not outcomes:
        return False, render.box(
            render.WAITING, name, " — nog niet gecontroleerd: voer die controle uit"
        )
    rules = [] if recheck.first_failure(outcomes) else recheck.now(name, rules=True)
    telling = next((outcome for outcome in outcomes + rules if not outcome.passed), outcomes[0])
    look, body = render.status(telling)
    failure = recheck.first_failure([telling])
    if failure and failure.kind != Kind.NOT_STARTED:
        body += render.failure_html(failure)
    elif has_rules and not failure and not rules:
        look, body = render.WAITING, "spelregels nog niet gecontroleerd: voer ook die controle uit"
    for remark in recheck.passed_over(telling):
        body += f"<div><i>{render.prose(remark)}</i></div>"
    return look == render.GOOD, render.box(look, name, f" — {body}")
