"""The remarks on an execution: where grading was lenient, and slips that a teacher may forgive."""

import ast
import difflib
from collections import defaultdict
from collections.abc import Iterator

from puzzlekit.causes import Cause, Kind
from puzzlekit.outcome import Outcome

from ..course.findings import Finding, Why
from ..master.cells import Exercise, grade_id
from .execution import Execution
from .failures import cell_errors, failures_in, outcomes_of

_RAN_AWAY = {Kind.TIMEOUT: "a time-out", Kind.MEMORY: "too much memory", Kind.EXIT: "exit"}
_SLIPS = {Kind.MISSING: "a missing definition", Kind.MISSPELT: "a misspelt name", **_RAN_AWAY}


def remarks(execution: Execution, exercises: list[Exercise]) -> Iterator[Finding]:
    yield from _leniency(execution)
    yield from _slips(execution, exercises)
    for exercise in exercises:
        yield from _misspelt_special_methods(execution, outcomes_of(execution, [exercise]))


def _leniency(execution: Execution) -> Iterator[Finding]:
    """Where grading did more than Jupyter's Run All."""
    cells_by_slip = defaultdict(list)
    for index, failures in cell_errors(execution).items():
        kind = failures[0].kind
        if kind != Kind.NOT_STARTED:
            name = grade_id(execution.notebook.cells[index]) or "a cell of their own"
            cells_by_slip[_RAN_AWAY.get(kind, "an error")].append(name)
    for slip, names in cells_by_slip.items():
        yield Why.CONTINUED.of(slip=slip, names=names)
    if execution.taken:
        yield Why.NAME_PUT_BACK.of(names=sorted(execution.taken))
    if execution.code_first:
        yield Why.CODE_FIRST.of(names=execution.code_first)


def _slips(execution: Execution, exercises: list[Exercise]) -> Iterator[Finding]:
    broken_cells = [code for code in execution.codes.values() if code.error]
    unparsable = {name for code in broken_cells for name in code.started}
    exercises_by_slip = defaultdict(list)
    for exercise in exercises:
        for failure in failures_in(outcomes_of(execution, [exercise])):
            if failure.kind == Kind.MISSING and exercise.name in unparsable:
                exercises_by_slip["a syntax error"].append(exercise.name)
            elif failure.cause == Cause.LEFTOVER_RAISE:
                exercises_by_slip["a leftover `raise NotImplementedError`"].append(exercise.name)
            elif failure.kind in _SLIPS:
                exercises_by_slip[_SLIPS[failure.kind]].append(exercise.name)
    for slip, names in sorted(exercises_by_slip.items()):
        yield Why.LOST_TO.of(slip=slip, names=list(dict.fromkeys(names)))


def _misspelt_special_methods(execution: Execution, steps: list[Outcome]) -> Iterator[Finding]:
    """Names a slip such as `_init_`. No check misses `__init__`, since every class inherits one."""
    failed = [step.name.split(".") for step in steps if "." in step.name and not step.passed]
    if not failed:
        return
    written = _methods_of(execution, class_name=failed[0][0])
    by_letters = {name.lower().strip("_"): name for name in written}
    special = {"__init__", *(names[-1] for names in failed if names[-1].startswith("__"))}
    for method in sorted(special - set(written)):
        for match in difflib.get_close_matches(method.strip("_"), by_letters, n=1, cutoff=0.65):
            yield Why.MISSPELT_METHOD.of(written=by_letters[match], method=method)


def _methods_of(execution: Execution, class_name: str) -> list[str]:
    """The names of the methods that the notebook writes in this class."""
    names = []
    for code in execution.codes.values():
        for node in code.statements:
            if isinstance(node, ast.ClassDef) and node.name == class_name:
                names += [item.name for item in node.body if isinstance(item, ast.FunctionDef)]
    return names
