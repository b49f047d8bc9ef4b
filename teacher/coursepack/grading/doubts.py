"""Why lost points may not be the student's mistake. Ordinary wrong work raises none of these."""

import re
import sys
from collections.abc import Iterator
from pathlib import PureWindowsPath

from puzzlekit.causes import Kind
from puzzlekit.outcome import Failure

from ..code.dependencies import needed
from ..course.findings import Finding, Why
from ..master.cells import Exercise, is_own_code
from ..submission.parsing import Submission
from .execution import Execution
from .failures import cell_errors, failures_in, outcomes_of

_OURS = sys.version_info[:2]
_VERSION = ".".join(map(str, _OURS))
# What Python 3.12 to 3.14 added: freer f-strings, t-strings, type parameters, and `except A, B`.
_MAY_BE_NEWER = re.compile(r"""\br?[ft]r?["']|^\s*(type \w|(def|class) \w+\[|except .*,)""", re.I)
# How an exercise fails when a statement that it needs was stopped.
_CUT_SHORT = (Kind.MISSING, Kind.EXCEPTION, Kind.BLOCKED)


def doubts(
    execution: Execution, submission: Submission, exercises: list[Exercise]
) -> Iterator[Finding]:
    failed = [one for one in exercises if failures_in(outcomes_of(execution, [one]))]
    yield from _refusals(execution, failed)
    if not failed:
        return
    yield from _older_handout(submission, failed)
    yield from _lacking(execution, submission, failed)
    yield from _newer_syntax(execution, submission, failed)
    yield from _hidden_in_script(execution, submission, failed)
    if unsuited := [
        cell
        for cell, outcome in execution.outcomes.items()
        if any(group.lacks_attributes and group.points for group in outcome.groups)
    ]:
        yield Why.OTHER_STORAGE.of(unsuited)


def _cells(exercises: list[Exercise]) -> list[str]:
    return [cell for exercise in exercises for cell in exercise.points]


def _failing_as(execution: Execution, failed: list[Exercise], *kinds: Kind) -> list[Exercise]:
    return [
        exercise
        for exercise in failed
        if any(one.kind in kinds for one in failures_in(outcomes_of(execution, [exercise])))
    ]


def _code_of(execution: Execution, exercise: Exercise) -> str:
    """All of the student's statements that this answer needs, broken ones too."""
    sources = [cell.source for cell in execution.notebook.cells if is_own_code(cell)]
    return "\n".join(statement.text for statement in needed([exercise.name], sources))


def _may_be_newer(submission: Submission) -> bool:
    return not submission.python or submission.python > _OURS


def _refusals(execution: Execution, failed: list[Exercise]) -> Iterator[Finding]:
    replies = [step.reply for step in execution.as_written.steps if step.reply]
    if refused := [action for reply in replies for action in reply.refused]:
        cells = _cells(_failing_as(execution, failed, *_CUT_SHORT))
        yield (Why.REFUSED if cells else Why.HARMLESS_REFUSAL).of(cells, actions=refused)


def _older_handout(submission: Submission, failed: list[Exercise]) -> Iterator[Finding]:
    labels = {cell.grade_id for cell in submission.cells if cell.grade_id}
    absent = [one for one in failed if labels.isdisjoint({one.name, *one.points})]
    if labels and absent:  # if all metadata is gone, its absence says nothing
        yield Why.OLDER_HANDOUT.of(_cells(absent), names=[one.name for one in absent])


def _lacking(
    execution: Execution, submission: Submission, failed: list[Exercise]
) -> Iterator[Finding]:
    """What a failed answer needs, the student's computer may have, and this one has not."""
    elsewhere = [failure for failures in cell_errors(execution).values() for failure in failures]
    affected: dict[tuple[Why, str], list[Exercise]] = {}
    for exercise in failed:
        own = failures_in(outcomes_of(execution, [exercise]))
        for failure in own + elsewhere:
            cause = _cause_of_lack(failure, submission)
            if cause and (failure in own or _short_name(failure) in _code_of(execution, exercise)):
                affected.setdefault((cause, failure.lacks_name[:80]), []).append(exercise)
    for (cause, name), exercises in affected.items():
        yield cause.of(list(dict.fromkeys(_cells(exercises))), name=name, ours=_VERSION)


def _short_name(failure: Failure) -> str:
    if failure.lacks == "file":
        return PureWindowsPath(failure.lacks_name).name  # which knows both kinds of slash
    return failure.lacks_name.partition(".")[0]


def _cause_of_lack(failure: Failure, submission: Submission) -> Why | None:
    name = _short_name(failure)
    if failure.lacks == "file":
        is_submitted = any(file.rpartition("/")[2] == name for file in submission.other_files)
        return Why.LACKS_FILE if is_submitted else Why.UNKNOWN_FILE
    if failure.lacks == "module":
        return Why.LACKS_MODULE
    is_the_same_here = name in sys.stdlib_module_names and submission.python == _OURS
    return Why.LACKS_FEATURE if failure.lacks and not is_the_same_here else None


def _newer_syntax(
    execution: Execution, submission: Submission, failed: list[Exercise]
) -> Iterator[Finding]:
    errors = [code.error for code in execution.codes.values() if code.error]
    lines = [str(error.text).strip() for error in errors if _MAY_BE_NEWER.search(error.text or "")]
    if lines and _may_be_newer(submission):
        affected = [one for one in failed if any(x in _code_of(execution, one) for x in lines)]
        if affected:
            yield Why.NEWER_SYNTAX.of(_cells(affected), ours=_VERSION)


def _hidden_in_script(
    execution: Execution, submission: Submission, failed: list[Exercise]
) -> Iterator[Finding]:
    """A tool such as marimo puts each cell in a function, where running the file skips it."""
    script = "\n".join(cell.source for cell in submission.cells) if submission.is_script else ""
    absent = _failing_as(execution, failed, Kind.MISSING, Kind.NOT_STARTED)
    nested = r"^[ \t]+(def|class) {}\b"
    if hidden := [
        one for one in absent if re.search(nested.format(re.escape(one.name)), script, re.M)
    ]:
        yield Why.HIDDEN_IN_SCRIPT.of(_cells(hidden), names=[one.name for one in hidden])
