"""The failures in an execution, and a failed test's cause in words for the teacher."""

from collections import defaultdict
from collections.abc import Iterable

from puzzlekit.causes import Cause, Kind
from puzzlekit.language import ENGLISH, speaking
from puzzlekit.outcome import Failure, Line, Outcome

from ..master.cells import Exercise, is_test
from .execution import Execution


def cell_errors(execution: Execution) -> dict[int, list[Failure]]:
    """What went wrong outside the tests, by the cell's place in the notebook."""
    errors = defaultdict(list)
    for index, code in execution.codes.items():
        if code.error:
            errors[index].append(_syntax_failure(code.error))
    for step in execution.as_written.steps:
        index = step.request.cell
        if step.failure and not is_test(execution.notebook.cells[index]):
            errors[index].append(step.failure)
    return dict(errors)


def _syntax_failure(error: SyntaxError) -> Failure:
    about = {"error": type(error).__name__}
    line = Line(error.lineno or 0, (error.text or "").strip())
    return Failure(Kind.EXCEPTION, Cause.EXCEPTION, about, line, result=f"SyntaxError: {error.msg}")


def outcomes_of(execution: Execution, exercises: list[Exercise]) -> list[Outcome]:
    """The outcomes of these exercises' test cells. A cell with a manual score has none."""
    names = [name for exercise in exercises for name in exercise.points]
    return [execution.outcomes[name] for name in names if name in execution.outcomes]


def failures_in(outcomes: Iterable[Outcome]) -> list[Failure]:
    groups = [group for outcome in outcomes for group in outcome.groups]
    return [group.failure for group in groups if group.failure]


def cause_of(outcome: Outcome) -> str:
    """A failed test's first failure in one line, hidden call and all: for the teacher only."""
    failures = failures_in([outcome])
    grader_faults = [failure for failure in failures if failure.kind == Kind.GRADER_FAULT]
    failure = grader_faults[0] if grader_faults else failures[0]
    parts = []
    if len(outcome.groups) > 1:
        group = next(group for group in outcome.groups if group.failure is failure)
        parts.append(f"in group {group.name!r}")
    if failure.call:
        parts.append(f"`{_one_line(failure.call)}`")
    parts.append(_what_happened(failure))
    return " ".join(parts)


def _what_happened(failure: Failure) -> str:
    if failure.expected and failure.result:
        return f"gives {_one_line(failure.result)}, not {_one_line(failure.expected)}"
    if failure.result:
        return f"stops with {_one_line(failure.result)}"
    kind = failure.kind.replace("_", " ")
    with speaking(ENGLISH):  # as all that our commands say
        return f"({kind}) {failure.message} {failure.line or ''}".strip()


def _one_line(text: str) -> str:
    line = "; ".join(text.splitlines())
    return line if len(line) <= 160 else f"{line[:75]} ... {line[-80:]}"
