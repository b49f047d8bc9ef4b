"""Checks run again on the present code, for the rules, figures, remarks and the overview."""

import re

from . import notebook, session, texts
from .diagnosis import misplaced
from .outcome import Failure, Kind, Outcome
from .syntax import attributes_of, reachable, used_names


def of(check: session.Check) -> Outcome:
    """The outcome of a check on the present code.

    A student may have changed anything since its cell ran, so the visible part runs again.
    A grader goes through the notebook once, and keeps to what the cell found.
    """
    return check.repeat() if notebook.is_live() else check.outcome


def now(name: str, rules: bool = False) -> list[Outcome]:
    """The present outcomes of the test cells, or else the rules cells, with this name or title."""
    checks = [check for key, check in session.checks.items() if name in key]
    return [of(check) for check in checks if check.is_rules == rules]


def first_failure(outcomes: list[Outcome]) -> Failure | None:
    """The first failure that a student may see whole, so never that of a hidden group."""
    groups = [group for outcome in outcomes for group in outcome.groups if not group.hidden]
    return next((group.failure for group in groups if group.failure), None)


def passed_over(outcome: Outcome) -> list[str]:
    """Remarks on definitions that are in the notebook, but are not the ones that were tested."""
    if not notebook.is_live():
        return []
    failure = first_failure([outcome])
    message = failure.message if failure else ""
    used = used_names(outcome.name.partition(".")[0])
    helpers = [name for name in used if name in session.namespace() or f"`{name}`" in message]
    remarks = map(misplaced, dict.fromkeys([outcome.name, *helpers]))
    return [remark for remark in remarks if remark not in ("", message)]


def earlier_mistake(outcome: Outcome) -> list[str]:
    """A remark that names the exercise to fix first, if a failed one builds on another."""
    failure = next((group.failure for group in outcome.groups if group.failure), None)
    if not failure or not failure.call or failure.kind == Kind.BLOCKED:
        return []
    for name in _foundations(outcome.name, failure.call):
        if name == outcome.name or name in session.stand_ins:
            continue
        failed = [bool({*other.kinds} - {Kind.BLOCKED}) for other in now(name)]
        # For the later steps of its class, a method works well enough once one of its steps passes.
        if any(failed) and (all(failed) or "." not in outcome.name):
            return [texts.BUILDS_ON.format(name=name.rpartition(".")[2])]
    return []


def _foundations(name: str, case: str) -> list[str]:
    """The functions or methods that a case of this exercise relies on, the most basic first."""
    owner, _, method = name.partition(".")
    if method:
        called = re.findall(r"(\w+)\(", case.replace("str(", "__str__("))
        used = attributes_of(getattr(session.namespace()[owner], method))
        return [f"{owner}.{other}" for other in ["__init__", *called, *sorted(used)]]
    reached = reachable(session.namespace().get(name))
    named = {word for caller in reached if not caller.is_method for word in caller.code.co_names}
    used = [other for other in reached if other.is_method and other.name in {"__init__", *named}]
    helpers = [other for other in reversed(used_names(name)) if "." not in other]
    return [method.code.co_qualname for method in used] + helpers
