"""The cell that shows how the present code does on all checks."""

from collections.abc import Collection

from . import recheck, render, session, texts
from .causes import Kind
from .language import tr
from .notebook import brief_stop
from .render import Html


def progress(*names: str, rules: Collection[str] = ()) -> Html:
    """How the present code does on the checks of these exercises, given by name or by title.

    Those in `rules` also have a rules cell. Without names: every check that has run.
    """
    note = tr(texts.PROGRESS_NOTE)
    if not names:
        note = tr("Hier staan alleen de controles die zijn uitgevoerd.") + f" {note}"
        tests = [check.outcome for check in session.checks.values() if not check.is_rules]
        names = tuple(test.title for test in tests if any(group.points for group in test.groups))
    with brief_stop():
        rows = [_row(name, has_rules=name in rules) for name in names]
    text = tr(
        "Geslaagd: {count} van {total}", count=sum(passed for passed, _ in rows), total=len(names)
    )
    return Html(f"<p><b>{text}</b></p>{''.join(html for _, html in rows)}<p>{note}</p>", text)


def _row(name: str, has_rules: bool) -> tuple[bool, str]:
    """Whether one exercise has passed, and its line in the overview."""
    outcomes = recheck.now(name)
    if not outcomes:
        return False, render.box(
            render.WAITING, name, " — " + tr("nog niet gecontroleerd: voer die controle uit")
        )
    rules = [] if recheck.first_failure(outcomes) else recheck.now(name, rules=True)
    telling = next((outcome for outcome in outcomes + rules if not outcome.passed), outcomes[0])
    look, body = render.status(telling)
    failure = recheck.first_failure([telling])
    if failure and failure.kind != Kind.NOT_STARTED:
        body += render.failure_html(failure)
    elif has_rules and not failure and not rules:
        look, body = (
            render.WAITING,
            tr("spelregels nog niet gecontroleerd: voer ook die controle uit"),
        )
    for remark in recheck.passed_over(telling):
        body += f"<div><i>{render.prose(remark)}</i></div>"
    return look == render.GOOD, render.box(look, name, f" — {body}")
