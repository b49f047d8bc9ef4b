"""Cells that show a student's work without grading it: figures and the progress overview."""

import importlib
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import session, texts
from .diagnosis import from_error, unavailable
from .figures.style import CannotDraw
from .limits import Capture, TimeLimit, guards
from .notebook import brief_stop
from .outcome import RUNAWAY, Failure, Kind, Outcome

if TYPE_CHECKING:
    from .render import Look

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
    cell = sys._getframe(2).f_code.co_filename  # past contextlib, to the `with`
    output = Capture()
    with brief_stop():
        importlib.import_module("matplotlib.figure")  # slow the first time, so outside the limit
        verdicts = {name: unavailable(name) for name in needs}
        obstacles = {name: failure for name, failure in verdicts.items() if failure}
        waits = [name for name, failure in obstacles.items() if failure.kind != Kind.OLD_CODE]
        if not waits:
            _warn(needs, old_code=list(obstacles.values()))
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
    outcomes = _recheck(needs, with_rules=False)
    if failing := [outcome.title for outcome in outcomes if not outcome.passed]:
        _say(texts.FIGURE_DOUBT.format(name=failing[0]))


def _cause(error: BaseException, cell: str) -> Failure:
    if isinstance(error, CannotDraw):
        return Failure(Kind.WRONG_VALUE, str(error))
    failure = from_error(error, supplied_file=cell)
    if failure.kind == Kind.EXCEPTION and not failure.line:  # not in the student's own code
        if isinstance(error, NameError):
            return Failure(Kind.MISSING, texts.FIGURE_LACKS.format(name=error.name))
        failure.message = texts.FIGURE_CALL_FAILS
    return failure


def _listed(names: list[str]) -> str:
    *others, last = (f"`{name}`" for name in names)
    if not others:
        return last
    return ", ".join(others) + texts.AND + last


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
        tests = [outcome for outcome in session.outcomes.values() if not _is_rules(outcome)]
        names = tuple(test.title for test in tests if any(group.points for group in test.groups))
    with brief_stop():
        present = _recheck(names, with_rules=True)
    rows = ""
    passed = 0
    for name in names:
        outcomes = [outcome for outcome in present if name in (outcome.name, outcome.title)]
        look, summary = _standing(outcomes, has_rules=name in rules)
        if look == render.GOOD:
            passed += 1
        rows += render.box(look, name, f" — {summary}")
    text = texts.PROGRESS.format(passed=passed, total=len(names))
    return Html(f"<p><b>{text}</b></p>{rows}<p>{note}</p>", text)


def _standing(outcomes: list[Outcome], has_rules: bool) -> tuple["Look", str]:
    """How one exercise stands in the overview, given the outcomes of its cells."""
    from . import render

    if all(map(_is_rules, outcomes)):
        return render.WAITING, texts.NOT_RUN
    if failed := [outcome for outcome in outcomes if not outcome.passed]:
        look, summary = render.status(failed[0])
        if _ran_away(failed[0]):
            summary = texts.AT_LAST_CHECK.format(summary=summary)
        return look, summary
    if has_rules and not any(map(_is_rules, outcomes)):
        return render.WAITING, texts.RULES_NOT_RUN
    return render.GOOD, texts.ALL_PASSED


def _recheck(names: Collection[str], with_rules: bool) -> list[Outcome]:
    """Repeat the visible checks that have run, since the code may have changed after them."""
    recorded = session.outcomes.values()
    latest = [last for last in recorded if last.name in names or last.title in names]
    tests = [last for last in latest if not _is_rules(last)]
    outcomes = [last if _ran_away(last) else session.checks[last.title]() for last in tests]
    if with_rules:
        failed = {outcome.name for outcome in outcomes if not outcome.passed}
        rules = [last for last in latest if _is_rules(last) and last.name not in failed]
        outcomes += [session.checks[last.title]() for last in rules]
    return outcomes


def _is_rules(outcome: Outcome) -> bool:
    return outcome.title == texts.RULES_TITLE.format(name=outcome.name)


def _ran_away(outcome: Outcome) -> bool:
    return not RUNAWAY.isdisjoint(outcome.kinds)
