"""From what a test cell did to its outcome, in the points that the cell is worth."""

import ast
from dataclasses import replace

from nbformat import NotebookNode

from puzzlekit import texts
from puzzlekit.outcome import RUNAWAY, Failure, Group, Kind, Outcome

from .. import dutch
from ..code.cell import Code
from ..masters.cells import grade_id
from ..masters.check_cells import is_check
from .inside.protocol import Reply


def scored(cell: NotebookNode, reply: Reply) -> Outcome:
    """Points come only from a test that ran to its end and reported them."""
    if reply.outcome:
        return _scaled(cell, reply.outcome)
    if not is_check(cell):
        return _plain(cell, reply)
    if reply.failure and reply.failure.kind in RUNAWAY:
        return _failed(cell, reply.failure)
    if reply.failure:
        return _broken(cell, reply.failure.result, call=_statement(cell, reply.line))
    return _broken(cell, "it does not end with .score()")


def _scaled(cell: NotebookNode, outcome: Outcome) -> Outcome:
    """The points in the code are only weights: those in nbgrader's panel count."""
    worth, weights = cell.metadata.nbgrader.points, [group.points for group in outcome.groups]
    if not all(0 <= weight < 1e9 for weight in weights) or (worth and not sum(weights)):
        return _broken(cell, f"its groups are worth {weights}")
    if round(sum(weights), 6) == worth:
        return outcome
    factor = worth / sum(weights)
    return replace(outcome, groups=[replace(g, points=g.points * factor) for g in outcome.groups])


def _plain(cell: NotebookNode, reply: Reply) -> Outcome:
    """A plain nbgrader cell: it raises, passes, or ends with its partial credit."""
    name, worth = grade_id(cell), cell.metadata.nbgrader.points
    if failure := reply.failure:
        above = "\n".join(cell.source.split("\n")[: reply.line])
        is_hidden = above.count("BEGIN HIDDEN TESTS") > above.count("END HIDDEN TESTS")
        failure = replace(failure, call=_statement(cell, reply.line))
        if failure.call.startswith("assert") and failure.result.startswith("AssertionError"):
            hint = "" if is_hidden else failure.result.partition(": ")[2]
            failure = Failure(
                Kind.WRONG_VALUE, dutch.ASSERT_FAILS, failure.line, hint, failure.call
            )
        return _failed(cell, failure, hidden=is_hidden)
    points = worth if reply.points is None else reply.points
    if not 0 <= points <= worth:
        return _broken(cell, f"it gives {points:g} points, but is worth {worth:g}")
    outcome = Outcome(name, name, [Group(name, points)])
    if points < worth:
        missed = Failure(Kind.WRONG_VALUE, texts.WRONG_VALUE)
        outcome.groups.append(Group(name, worth - points, True, failure=missed))
    return outcome


def _statement(cell: NotebookNode, line: int) -> str:
    """The source of the innermost simple statement on this line."""
    code = Code.of(cell.source)
    nodes = [
        node for top in code.statements for node in ast.walk(top) if isinstance(node, ast.stmt)
    ]
    around = [node for node in nodes if node.lineno <= line <= (node.end_lineno or 0)]
    if not around or hasattr(around[-1], "body"):
        return ""
    return ast.get_source_segment(code.python, around[-1]) or ""


def _broken(cell: NotebookNode, cause: str, call: str = "") -> Outcome:
    return _failed(cell, Failure(Kind.GRADER_FAULT, texts.GRADER_FAULT, call=call, result=cause))


def _failed(cell: NotebookNode, failure: Failure, hidden: bool = True) -> Outcome:
    name, worth = grade_id(cell), cell.metadata.nbgrader.points
    return Outcome(name, name, [Group(name, worth, hidden, failure=failure)])
