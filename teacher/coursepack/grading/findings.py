"""What went wrong in an execution, in words for the teacher."""

import ast
import difflib
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator

from puzzlekit.causes import Cause, Kind
from puzzlekit.outcome import Failure, Line, Outcome

from ..course.messages import listed
from ..master.cells import Exercise, grade_id, is_test
from ..submission.parsing import Submission
from .execution import Execution

_RAN_AWAY = {Kind.TIMEOUT: "a time-out", Kind.MEMORY: "too much memory", Kind.EXIT: "exit"}
# Where a teacher may see more than the tests did.
_DOUBTFUL = {Kind.MISSING: "a missing definition", Kind.MISSPELT: "a misspelt name", **_RAN_AWAY}
_LACKS = {
    "module": "imports {name}, which is not installed here and not in the notebook",
    "feature": "asks for something in {name} that Python {version} lacks here",
    "file": "reads {name}, which is not among the assignment's files",
}
_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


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


def notes(execution: Execution) -> Iterator[str]:
    """Where grading was more lenient than Jupyter's Run All."""
    cells_by_cause = defaultdict(list)
    for index, failures in cell_errors(execution).items():
        kind = failures[0].kind
        if kind != Kind.NOT_STARTED:
            cause = _RAN_AWAY.get(kind, "an error")
            name = grade_id(execution.notebook.cells[index]) or "a cell of their own"
            cells_by_cause[cause].append(name)
    for cause, names in cells_by_cause.items():
        yield f"grading continued after {cause} in {listed(names)}"
    if execution.taken:
        yield f"a try-out took the name of {listed(sorted(execution.taken))}, which was put back"
    if execution.code_first:
        yield f"{listed(execution.code_first)}: earned more when all code ran before the tests"


def concerns(
    execution: Execution, submission: Submission, exercises: list[Exercise]
) -> Iterator[str]:
    """Why points were lost, where that may not be the student's mistake."""
    yield from _older_handout(execution, submission, exercises)
    yield from _doubtful_losses(execution, exercises)
    for exercise in exercises:
        steps = _outcomes_of(execution, [exercise])
        yield from _misspelt_special_methods(execution, steps)
        yield from _further_losses(steps)
    yield from _refusals(execution)
    failures = _failures_in(_outcomes_of(execution, exercises))
    if any(failure.kind != Kind.NOT_STARTED for failure in failures):
        yield from _lacking(failures + _failures_outside_tests(execution))
        yield from _newer_syntax(execution)


def _further_losses(steps: list[Outcome]) -> Iterator[str]:
    """Names each step that lost points where the mistake may lie in another step."""
    failed = {step.title for step in steps if not step.passed}
    titles_by_cause = defaultdict(list)
    for step in steps:
        lost = [group for group in step.groups if group.failure and group.points]
        if earlier := [title for group in lost for title in group.because]:
            cause = next((repr(title) for title in earlier if title in failed), "an earlier step")
            titles_by_cause[cause].append(repr(step.title))
    for cause, titles in titles_by_cause.items():
        yield f"a mistake in {cause} may also have cost points in {', '.join(titles)}"


def _misspelt_special_methods(execution: Execution, steps: list[Outcome]) -> Iterator[str]:
    """Names a slip such as `_init_`. No check misses `__init__`, since every class inherits one."""
    failed = [step.name.split(".") for step in steps if "." in step.name and not step.passed]
    if not failed:
        return
    written = _methods_of(execution, class_name=failed[0][0])
    by_letters = {name.lower().strip("_"): name for name in written}
    special = {"__init__", *(names[-1] for names in failed if names[-1].startswith("__"))}
    for method in sorted(special - set(written)):
        for match in difflib.get_close_matches(method.strip("_"), by_letters, n=1, cutoff=0.65):
            yield f"points lost to a misspelt name: `{by_letters[match]}` for `{method}`"


def _methods_of(execution: Execution, class_name: str) -> list[str]:
    """The names of the methods that the notebook writes in this class."""
    names = []
    for code in execution.codes.values():
        for node in code.statements:
            if isinstance(node, ast.ClassDef) and node.name == class_name:
                names += [item.name for item in node.body if isinstance(item, ast.FunctionDef)]
    return names


def _older_handout(
    execution: Execution, submission: Submission, exercises: list[Exercise]
) -> Iterator[str]:
    """Names the exercises that may cost points, and of which the submission has no cell."""
    labels = {cell.grade_id for cell in submission.cells if cell.grade_id}
    if not labels:  # all metadata is gone, so its absence says nothing
        return
    passed = {name for name, outcome in execution.outcomes.items() if outcome.passed}
    absent = []
    for exercise in exercises:
        has_a_cell = exercise.name in labels or not labels.isdisjoint(exercise.points)
        if not has_a_cell and not passed.issuperset(exercise.points):
            absent.append(exercise.name)
    if absent:
        yield f"perhaps an older handout, since it has no cell for {listed(absent)}"


def _doubtful_losses(execution: Execution, exercises: list[Exercise]) -> Iterator[str]:
    broken_cells = [code for code in execution.codes.values() if code.error]
    unparsable = {name for code in broken_cells for name in code.started}
    exercises_by_cause = defaultdict(list)
    for exercise in exercises:
        for failure in _failures_in(_outcomes_of(execution, [exercise])):
            if failure.kind == Kind.MISSING and exercise.name in unparsable:
                exercises_by_cause["a syntax error"].append(exercise.name)
            elif failure.cause == Cause.LEFTOVER_RAISE:
                exercises_by_cause["a leftover `raise NotImplementedError`"].append(exercise.name)
            elif failure.kind in _DOUBTFUL:
                exercises_by_cause[_DOUBTFUL[failure.kind]].append(exercise.name)
    for cause, names in sorted(exercises_by_cause.items()):
        yield f"points lost to {cause} in {listed(names)}"


def _refusals(execution: Execution) -> Iterator[str]:
    replies = [step.reply for step in execution.as_written.steps if step.reply]
    refused = [action for reply in replies for action in reply.refused]
    if refused:
        yield f"the guard did not let it {listed(refused)}"


def _lacking(failures: list[Failure]) -> list[str]:
    """What the student's computer may have and this one has not, each thing once."""
    sentences = [
        _LACKS[failure.lacks].format(name=failure.lacks_name[:80], version=_VERSION)
        for failure in failures
        if failure.lacks in _LACKS
    ]
    return list(dict.fromkeys(sentences))


def _newer_syntax(execution: Execution) -> Iterator[str]:
    errors = [str(code.error) for code in execution.codes.values() if code.error]
    if sys.version_info < (3, 12) and any("f-string" in error for error in errors):
        yield f"has an f-string that Python {_VERSION} refuses here, and 3.12 may accept"


def lacks_package(execution: Execution) -> bool:
    """Whether points were lost in a notebook that imports what is not installed."""
    failures = _failures_in(execution.outcomes.values())
    if not failures:
        return False
    failures += _failures_outside_tests(execution)
    return any(failure.lacks == "module" for failure in failures)


def _outcomes_of(execution: Execution, exercises: list[Exercise]) -> list[Outcome]:
    """The outcomes of these exercises' test cells. A cell with a manual score has none."""
    names = [name for exercise in exercises for name in exercise.points]
    return [execution.outcomes[name] for name in names if name in execution.outcomes]


def _failures_in(outcomes: Iterable[Outcome]) -> list[Failure]:
    groups = [group for outcome in outcomes for group in outcome.groups]
    return [group.failure for group in groups if group.failure]


def _failures_outside_tests(execution: Execution) -> list[Failure]:
    return [failure for failures in cell_errors(execution).values() for failure in failures]


def cause_of(outcome: Outcome) -> str:
    """A failed test's first failure in one line, hidden call and all: for the teacher only."""
    failures = _failures_in([outcome])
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
    return f"({kind}) {failure.message} {failure.line or ''}".strip()


def _one_line(text: str) -> str:
    line = "; ".join(text.splitlines())
    return line if len(line) <= 160 else f"{line[:75]} ... {line[-80:]}"
