"""Cells that show a student's work without grading it: figures and the progress overview."""

import importlib
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass

from . import recheck, session, texts
from .capture import Capture
from .diagnosis import from_error, unavailable
from .figures.style import CannotDraw
from .limits import TimeLimit, guards
from .notebook import brief_stop, postponed_stop
from .outcome import Failure, Kind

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
    """A block for a figure's code, which says which of `needs` it waits for or can't rely on."""
    cell = sys._getframe(2).f_code  # past contextlib, to the `with`
    output = Capture()
    with brief_stop():
        with postponed_stop():  # half an import would break every figure until a restart
            importlib.import_module("matplotlib.figure")  # slow, so outside the time limit
        obstacles = {name: failure for name in needs if (failure := unavailable(name))}
        waits = [name for name, failure in obstacles.items() if failure.kind != Kind.OLD_CODE]
        doubt = None if waits else _warn(needs, is_tree="call_tree" in cell.co_names)
        try:
            with (
                redirect_stdout(output),
                redirect_stderr(output),
                guards(),
                TimeLimit(FIGURE_SECONDS),
            ):
                yield
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            cause = _cause(error, cell.co_filename)
            if waits:
                _say(texts.FIGURE_WAITS.format(names=_listed(waits)))
            elif not doubt or doubt.kind not in (Kind.BLOCKED, Kind.OLD_CODE):  # the real cause
                advice = "" if doubt or cause.kind == Kind.BLOCKED else texts.CHECK_INPUT
                _say(f"{texts.FIGURE_FAILS} {advice}".strip(), cause)
    if printed := output.excerpt():
        print(printed)


def _warn(needs: Collection[str], is_tree: bool) -> Failure | None:
    """Show the first failure of the code that the figure needs, and give it."""
    for name in needs:
        if failure := unavailable(name) or recheck.first_failure(recheck.now(name)):
            can_be_drawn = is_tree and failure.call and failure.kind != Kind.BLOCKED
            advice = texts.DRAW_THIS_CASE if can_be_drawn else ""
            _say(texts.FIGURE_DOUBT.format(name=name.rpartition(".")[2]), failure, advice)
            return failure
    return None


def _cause(error: BaseException, cell: str) -> Failure:
    if isinstance(error, CannotDraw):
        return Failure(Kind.WRONG_VALUE, str(error))
    failure = from_error(error, supplied_file=cell)
    if failure.kind == Kind.EXCEPTION and not failure.line:  # not in the student's own code
        failure.message = texts.FIGURE_CALL_FAILS
    return failure


def _listed(names: list[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    if not others:
        return last
    return ", ".join(others) + texts.AND + last


def _say(text: str, failure: Failure | None = None, advice: str = "") -> None:
    from . import render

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
        note = f"{texts.PROGRESS_OF_RUN} {note}"
        tests = [check.outcome for check in session.checks.values() if not check.is_rules]
        names = tuple(test.title for test in tests if any(group.points for group in test.groups))
    with brief_stop():
        rows = [_row(name, has_rules=name in rules) for name in names]
    text = texts.PROGRESS.format(passed=sum(passed for passed, _ in rows), total=len(names))
    return Html(f"<p><b>{text}</b></p>{''.join(html for _, html in rows)}<p>{note}</p>", text)


def _row(name: str, has_rules: bool) -> tuple[bool, str]:
    """Whether one exercise has passed, and its line in the overview."""
    from . import render

    outcomes = recheck.now(name)
    if not outcomes:
        return False, render.box(render.WAITING, name, f" — {texts.NOT_RUN}")
    rules = [] if recheck.first_failure(outcomes) else recheck.now(name, rules=True)
    telling = next((outcome for outcome in outcomes + rules if not outcome.passed), outcomes[0])
    look, body = render.status(telling)
    failure = recheck.first_failure([telling])
    if failure and failure.kind != Kind.NOT_STARTED:
        body += render.failure_html(failure)
    elif has_rules and not failure and not rules:
        look, body = render.WAITING, texts.RULES_NOT_RUN
    for remark in recheck.passed_over(telling):
        body += f"<div><i>{render.prose(remark)}</i></div>"
    return look == render.GOOD, render.box(look, name, f" — {body}")
