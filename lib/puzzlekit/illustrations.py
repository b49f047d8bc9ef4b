"""Cells that show a student's work without grading it: figures and the progress overview."""

import importlib
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass

from . import session, texts
from .diagnosis import from_error, unavailable
from .figures.style import CannotDraw
from .limits import Capture, TimeLimit, guards
from .notebook import brief_stop
from .outcome import RUNAWAY, Failure, Kind, Outcome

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
    """Around a figure's code: say which of `needs` it waits for, or can't yet rely on."""
    cell = sys._getframe(2).f_code.co_filename  # past contextlib, to the `with`
    output = Capture()
    with brief_stop():
        importlib.import_module("matplotlib.figure")  # slow the first time, so outside the limit
        obstacles = {name: failure for name in needs if (failure := unavailable(name))}
        waits = [name for name, failure in obstacles.items() if failure.kind != Kind.OLD_CODE]
        if not waits:
            _warn(needs, list(obstacles.values()))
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
            if waits:
                _say(texts.FIGURE_WAITS.format(names=_listed(waits)))
            else:
                _say(texts.FIGURE_FAILS, _cause(error, cell))
    if printed := output.excerpt():
        print(printed)


def _warn(needs: Collection[str], old_code: list[Failure]) -> None:
    if old_code:
        _say(old_code[0].message)
        return
    outcomes = _present(needs, with_rules=False)
    if failing := [outcome.title for outcome in outcomes if not outcome.passed]:
        _say(texts.FIGURE_DOUBT.format(name=failing[0]))


def _cause(error: BaseException, cell: str) -> Failure:
    if isinstance(error, CannotDraw):
        return Failure(Kind.WRONG_VALUE, str(error))
    failure = from_error(error, ours=cell)
    if failure.kind == Kind.EXCEPTION and not failure.line:  # not in the student's own code
        if isinstance(error, NameError):
            return Failure(Kind.MISSING, texts.FIGURE_LACKS.format(name=error.name))
        failure.message = texts.FIGURE_CALL_FAILS
    return failure


def _listed(names: list[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    return ", ".join(others) + texts.AND + last if others else last


def _say(text: str, failure: Failure | None = None) -> None:
    from . import render

    if failure:
        html = render.box(render.BAD, text, render.failure_html(failure))
    else:
        html = render.box(render.WAITING, text)
    # Jupyter provides IPython; puzzlekit itself does not depend on it.
    importlib.import_module("IPython.display").display(Html(html, text))


def progress(*names: str, rules: Collection[str] = ()) -> Html:
    """How the present code does on the checks of these exercises, given by name or by title.

    Those in `rules` also have a rules cell. Without names: every check that has run.
    """
    from . import render

    note = texts.PROGRESS_NOTE
    if not names:
        note = f"{texts.PROGRESS_OF_RUN} {note}"
        names = tuple(
            outcome.title
            for outcome in session.outcomes.values()
            if any(group.points for group in outcome.groups) and not _is_rules(outcome)
        )
    with brief_stop():
        present = _present(names, with_rules=True)
    rows, passed = "", 0
    for name in names:
        outcomes = [outcome for outcome in present if name in (outcome.name, outcome.title)]
        failed = [outcome for outcome in outcomes if not outcome.passed]
        if all(map(_is_rules, outcomes)):
            look, summary = render.WAITING, texts.NOT_RUN
        elif failed:
            look, summary = render.status(failed[0])
            if _ran_away(failed[0]):
                summary = texts.AT_LAST_CHECK.format(summary=summary)
        elif name in rules and not any(map(_is_rules, outcomes)):
            look, summary = render.WAITING, texts.RULES_NOT_RUN
        else:
            look, summary = render.GOOD, texts.ALL_PASSED
            passed += 1
        rows += render.box(look, name, f" — {summary}")
    text = texts.PROGRESS.format(passed=passed, total=len(names))
    return Html(f"<p><b>{text}</b></p>{rows}<p>{note}</p>", text)


def _present(names: Collection[str], with_rules: bool) -> list[Outcome]:
    """Repeat the visible checks that have run, since the code may have changed after them."""
    latest = [o for o in session.outcomes.values() if o.name in names or o.title in names]
    tests = [outcome for outcome in latest if not _is_rules(outcome)]
    rules = [outcome for outcome in latest if with_rules and _is_rules(outcome)]
    outcomes = [last if _ran_away(last) else session.checks[last.title]() for last in tests]
    failed = {outcome.name for outcome in outcomes if not outcome.passed}
    return outcomes + [session.checks[last.title]() for last in rules if last.name not in failed]


def _is_rules(outcome: Outcome) -> bool:
    return outcome.title == texts.RULES_TITLE.format(name=outcome.name)


def _ran_away(outcome: Outcome) -> bool:
    return not RUNAWAY.isdisjoint(outcome.kinds)
