"""What an execution showed: outputs for the stored notebook, and words for the teacher."""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from puzzlekit import texts
from puzzlekit.outcome import MIME_TYPE, Failure, Kind, Outcome
from puzzlekit.render import outcome_html

from ..masters.cells import Exercise, grade_id, is_test
from ..submissions.parsing import Submission
from ..words import listed
from .execute import Execution

OUTPUT_CHARACTERS = 2000
_RAN_AWAY = {Kind.TIMEOUT: "a time-out", Kind.MEMORY: "too much memory", Kind.EXIT: "exit"}
# Where a teacher may see more than the tests did.
_DOUBTFUL = {Kind.MISSING: "a missing definition", Kind.MISSPELT: "a misspelt name", **_RAN_AWAY}
_LACKS = {
    "module": "imports {name}, which is not installed here and not in the notebook",
    "feature": "asks for something in {name} that Python {version} lacks here",
    "file": "reads {name}, which is not among the assignment's files",
}
_VERSION = "{}.{}".format(*sys.version_info)


def _write_outputs(execution: Execution) -> None:
    """Into the notebook's cells. The student's own cells show how they ran as written."""
    printed: dict[int, str] = defaultdict(str)
    for step in execution.as_written.steps:
        printed[step.request.cell] += step.reply.output if step.reply else ""
    errors = cell_errors(execution)
    for index, cell in enumerate(execution.notebook.cells):
        outputs: list[dict[str, Any]] = []
        if is_test(cell):
            outcome = execution.outcomes[grade_id(cell)]
            data = {
                "text/plain": f"{outcome.score:g}",
                "text/html": outcome_html(outcome, reveal=True),
                MIME_TYPE: outcome,
            }
            result = {"data": data, "metadata": {}, "execution_count": None}
            outputs.append({"output_type": "execute_result", **result})
        elif printed[index]:
            text = _clean(printed[index])
            outputs.append({"output_type": "stream", "name": "stdout", "text": text})
        if index in errors:
            failure = errors[index][0]
            lines = [_clean(text) for text in (failure.result or failure.message, failure.line)]
            error = {"ename": failure.kind, "evalue": "", "traceback": list(filter(None, lines))}
            outputs.append({"output_type": "error", **error})
        if cell.cell_type == "code":
            cell["outputs"] = outputs


def as_json(execution: Execution) -> bytes:
    """The notebook with its outputs."""
    _write_outputs(execution)
    return json.dumps(execution.notebook, default=vars).encode()


def _clean(text: str) -> str:
    return text[:OUTPUT_CHARACTERS].encode(errors="replace").decode()


def cell_errors(execution: Execution) -> dict[int, list[Failure]]:
    """What went wrong outside the tests, by the cell's place in the notebook."""
    errors = defaultdict(list)
    for index, code in execution.codes.items():
        if error := code.error:
            message = texts.EXCEPTION.format(error=type(error).__name__)
            line = texts.LINE.format(number=error.lineno, code=(error.text or "").strip())
            errors[index].append(
                Failure(Kind.EXCEPTION, message, line, result=f"SyntaxError: {error.msg}")
            )
    for step in execution.as_written.steps:
        index = step.request.cell
        if step.reply and step.reply.failure and not is_test(execution.notebook.cells[index]):
            errors[index].append(step.reply.failure)
    return dict(errors)


def notes(execution: Execution) -> Iterator[str]:
    cells = execution.notebook.cells
    stumbled = defaultdict(list)
    for index, (failure, *_) in cell_errors(execution).items():
        if failure.kind != Kind.NOT_STARTED:
            cause = _RAN_AWAY.get(failure.kind, "an error")
            stumbled[cause].append(grade_id(cells[index]) or "a cell of their own")
    yield from (f"went on after {cause} in {listed(names)}" for cause, names in stumbled.items())
    if execution.code_first:
        yield f"{listed(execution.code_first)}: counted with all code first and the tests last"


def concerns(
    execution: Execution, submission: Submission, exercises: list[Exercise]
) -> Iterator[str]:
    """Why points were lost, where that may not be the student's mistake."""
    causes = defaultdict(list)
    labels = {cell.grade_id for cell in submission.cells} - {""}
    unparsable = {name for code in execution.codes.values() if code.error for name in code.started}
    failures = []
    for exercise in exercises:
        outcomes = [execution.outcomes[n] for n in exercise.points if n in execution.outcomes]
        lost = [group.failure for one in outcomes for group in one.groups if group.failure]
        failures += lost
        is_open = bool(lost) or len(outcomes) < len(exercise.points)
        if is_open and labels and not labels & {exercise.name, *exercise.points}:
            causes["perhaps an older handout, since it has no cell for"].append(exercise.name)
        for kind in _DOUBTFUL.keys() & {failure.kind for failure in lost}:
            is_syntax = kind == Kind.MISSING and exercise.name in unparsable
            causes[
                f"points lost to {'a syntax error' if is_syntax else _DOUBTFUL[kind]} in"
            ].append(exercise.name)
        for outcome in filter(_was_beyond_judging, outcomes):
            causes["an earlier mistake left nothing to judge in"].append(outcome.title)
    yield from (f"{cause} {listed(names)}" for cause, names in sorted(causes.items()))
    replies = [step.reply for step in execution.as_written.steps if step.reply]
    if refused := [action for reply in replies for action in reply.refused]:
        yield f"the guard did not let it {listed(refused)}"
    if any(failure.kind != Kind.NOT_STARTED for failure in failures):
        failures += [failure for own in cell_errors(execution).values() for failure in own]
        yield from dict.fromkeys(_lacks(execution, submission, failures))


def lacks_package(execution: Execution) -> bool:
    """Whether points were lost in a notebook that imports what is not installed."""
    outcomes = execution.outcomes.values()
    lost = [group.failure for outcome in outcomes for group in outcome.groups if group.failure]
    elsewhere = [failure for own in cell_errors(execution).values() for failure in own]
    return bool(lost) and any(failure.lacks == "module" for failure in lost + elsewhere)


def _was_beyond_judging(outcome: Outcome) -> bool:
    return Kind.BLOCKED in outcome.kinds and any(group.excused for group in outcome.groups)


def _lacks(execution: Execution, submission: Submission, failures: list[Failure]) -> Iterator[str]:
    """What the student's computer may have, and this one has not."""
    for failure in failures:
        if failure.lacks in _LACKS:
            yield _LACKS[failure.lacks].format(name=failure.lacks_name[:80], version=_VERSION)
    errors = [code.error for code in execution.codes.values() if code.error]
    if errors and submission.python > sys.version_info[:2]:
        theirs = ".".join(map(str, submission.python))
        yield f"has a syntax error in Python {_VERSION} here, but was written in {theirs}"
    elif sys.version_info < (3, 12) and any("f-string" in str(error.msg) for error in errors):
        yield f"has an f-string that Python {_VERSION} refuses here, and 3.12 may accept"


def cause_of(outcome: Outcome) -> str:
    """A failed test's first failure in one line, hidden call and all: for the teacher only."""
    failures = [group.failure for group in outcome.groups if group.failure]
    failure = next((one for one in failures if one.kind == Kind.GRADER_FAULT), failures[0])
    group = next(group for group in outcome.groups if group.failure is failure)
    parts = [f"in group {group.name!r}"] if len(outcome.groups) > 1 else []
    if failure.call:
        parts.append(f"`{_short(failure.call)}`")
    if failure.expected and failure.result:
        parts.append(f"gives {_short(failure.result)}, not {_short(failure.expected)}")
    elif failure.result:
        parts.append(f"stops with {_short(failure.result)}")
    else:
        parts.append(f"({failure.kind.replace('_', ' ')}) {failure.message} {failure.line}".strip())
    return " ".join(parts)


def _short(text: str) -> str:
    line = "; ".join(text.splitlines())
    return line if len(line) <= 160 else f"{line[:75]} ... {line[-80:]}"
