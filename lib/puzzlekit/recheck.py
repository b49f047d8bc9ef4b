"""Checks run again on the present code, for the rules, figures, remarks and the overview."""

import re

from . import notebook, session, student, texts
from .causes import Kind
from .diagnosis import misplaced
from .language import tr
from .outcome import Failure, Outcome
from .syntax import reachable, used_names


def now(name: str, rules: bool = False) -> list[Outcome]:
    """The present outcomes of the test cells, or else the rules cells, with this name or title.

    A student may have changed anything since a cell ran, so its visible part runs again.
    A grader goes through the notebook once, and keeps to what the cell found.
    """
    checks = [check for key, check in session.checks.items() if name in key]
    checks = [check for check in checks if check.is_rules == rules]
    return [check.repeat() if notebook.is_live() else check.outcome for check in checks]


def first_failure(outcomes: list[Outcome]) -> Failure | None:
    """The first failure that a student may see whole, so never that of a hidden group."""
    groups = [group for outcome in outcomes for group in outcome.groups if not group.hidden]
    return next((group.failure for group in groups if group.failure), None)


def passed_over(outcome: Outcome) -> list[str]:
    """Remarks on definitions that are in the notebook, but are not the ones that were tested."""
    if not notebook.is_live():
        return []
    failure = first_failure([outcome])
    unknown = failure.about.get("name") if failure else None
    used = used_names(outcome.name.partition(".")[0])
    helpers = [name for name in used if name in session.namespace() or name == unknown]
    found = map(misplaced, dict.fromkeys([outcome.name, *helpers]))
    return [other.message for other in found if other and other != failure]


def earlier_mistake(outcome: Outcome) -> list[str]:
    """A remark that names the exercise to fix first, if a failed one builds on another."""
    failure = next((group.failure for group in outcome.groups if group.failure), None)
    if not failure or not failure.call or failure.kind == Kind.BLOCKED:
        return []
    stood_in = {} if any(group.lacks_attributes for group in outcome.groups) else session.stand_ins
    used = student.current.ask(_relied_on, outcome.name, failure.call)
    for name in session.tests():  # in the order in which they ran
        if name in used and name != outcome.name and name not in stood_in:
            failed = [bool({*other.kinds} - {Kind.BLOCKED}) for other in now(name)]
            # For the later steps of its class, a method will do once one of its steps passes.
            if all(failed) if "." in outcome.name else any(failed):
                return [tr(texts.BUILDS_ON, name=name.split(".")[-1])]
    return []


def _relied_on(name: str, call: str) -> list[str]:
    """A step relies on the methods that its case calls, and a function on those that it calls."""
    owner, _, method = name.partition(".")
    subject = session.namespace().get(owner)
    words = {"__init__", *re.findall(r"(\w+)\(", call.replace("str(", "__str__("))}
    for function in reachable(getattr(subject, method) if method else subject):
        if method or "." not in function.code.co_qualname:
            words.update(function.code.co_names)
    return [used for used in used_names(owner) if "." not in used or used.split(".")[-1] in words]
