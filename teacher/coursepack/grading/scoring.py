"""From what a test cell did to its outcome, in the points that the cell is worth."""

import ast
import math
from dataclasses import replace

from nbformat import NotebookNode

from puzzlekit.causes import Cause, Kind
from puzzlekit.diagnosis import runaway
from puzzlekit.outcome import Failure, Group, Outcome

from ..code import Code
from ..master.cells import grade_id
from .sandbox.inside.orders import Verdict
from .sandbox.inside.protocol import Reply


def of_check(cell: NotebookNode, verdict: Verdict) -> Outcome:
    """A check's outcome, which only the judge gives."""
    if verdict.outcome:
        return _scaled(cell, verdict.outcome)
    if verdict.ended_by and not verdict.error:
        return _failed(cell, runaway(verdict.ended_by))
    return _broken(cell, verdict.error, call=_statement_at(cell, verdict.line))


def _scaled(cell: NotebookNode, outcome: Outcome) -> Outcome:
    """The outcome in the points of nbgrader's panel. Those in the code are only weights."""
    worth = cell.metadata.nbgrader.points
    weights = [group.points for group in outcome.groups]
    total = sum(weights)
    are_in_range = all(0 <= weight < 1e9 for weight in weights)
    if not are_in_range or (worth and not total):
        return _broken(cell, f"its groups are worth {weights}")
    if round(total, 6) == worth:
        return outcome
    factor = worth / total
    groups = [replace(group, points=group.points * factor) for group in outcome.groups]
    return replace(outcome, groups=groups)


def of_plain_test(cell: NotebookNode, reply: Reply) -> Outcome:
    """The outcome of a plain nbgrader cell, which raises, passes, or ends with partial credit."""
    if reply.failure:
        return _raised(cell, reply.failure, reply.line)
    name = grade_id(cell)
    worth = cell.metadata.nbgrader.points
    points = reply.points
    if points is None or math.isclose(points, worth):  # 0.1 + 0.2 is not quite 0.3
        points = worth
    if not 0 <= points <= worth:
        return _broken(cell, f"it gives {points:g} points, but is worth {worth:g}")
    groups = [Group(name, points)]
    if points < worth:
        missed = Failure(Kind.WRONG_VALUE, Cause.PARTLY_RIGHT)
        groups.append(Group(name, worth - points, "HIDDEN TESTS" in cell.source, failure=missed))
    return Outcome(name, title=name, groups=groups)


def _raised(cell: NotebookNode, failure: Failure, line: int) -> Outcome:
    """The outcome of a plain cell that raised on this line."""
    above = "\n".join(cell.source.split("\n")[:line])
    is_hidden = above.count("BEGIN HIDDEN TESTS") > above.count("END HIDDEN TESTS")
    call = _statement_at(cell, line)
    _, _, message = failure.result.partition(": ")
    is_the_tests_own = call.startswith("assert") or (is_hidden and not failure.line)
    if failure.about.get("error") == AssertionError.__name__ and is_the_tests_own:
        if is_hidden:
            failure = Failure(Kind.WRONG_VALUE, Cause.HIDDEN_ASSERT_FAILS, line=failure.line)
        else:
            failure = Failure(Kind.WRONG_VALUE, Cause.ASSERT_FAILS, line=failure.line, hint=message)
    return _failed(cell, replace(failure, call=call), hidden=is_hidden)


def _statement_at(cell: NotebookNode, line: int) -> str:
    """The source of the innermost simple statement on this line."""
    code = Code.of(cell.source)
    innermost = None
    for top_level in code.statements:
        for node in ast.walk(top_level):  # outer ones first
            if isinstance(node, ast.stmt) and node.lineno <= line <= (node.end_lineno or 0):
                innermost = node
    if not innermost or hasattr(innermost, "body"):
        return ""
    return ast.get_source_segment(code.python, innermost) or ""


def _broken(cell: NotebookNode, cause: str, call: str = "") -> Outcome:
    """The outcome of a test that is itself at fault."""
    return _failed(cell, Failure(Kind.GRADER_FAULT, Cause.GRADER_FAULT, call=call, result=cause))


def _failed(cell: NotebookNode, failure: Failure, hidden: bool = True) -> Outcome:
    """The outcome of a test that loses all its points to one failure."""
    name = grade_id(cell)
    group = Group(name, cell.metadata.nbgrader.points, hidden=hidden, failure=failure)
    return Outcome(name, title=name, groups=[group])
