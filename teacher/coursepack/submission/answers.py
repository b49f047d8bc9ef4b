"""Which answers a submission has, in a form that is the same for every file with that work."""

import ast

from puzzlekit.syntax import is_blank

from ..code import Code
from ..code.dependencies import needed
from .parsing import Submission

# By the name of each answer that was started: its statements and helpers, or its text.
Answers = dict[str, frozenset[str]]


def started(submission: Submission, skeletons: dict[str, str]) -> set[str]:
    """The answers that are more than their skeleton."""
    names: set[str] = set()
    for cell in submission.cells:
        if cell.is_ours:
            continue
        code = Code.of(cell.source)
        assigned = code.binds - code.defines
        names |= (code.started | assigned) & skeletons.keys()
        # A written answer, or one that is no function, shows only in its cell.
        is_other_answer = cell.grade_id in skeletons and cell.grade_id not in code.defines
        if is_other_answer and cell.is_filled_in(skeletons[cell.grade_id]):
            names.add(cell.grade_id)
    return names


def answers_of(submission: Submission, skeletons: dict[str, str]) -> Answers:
    """Without the comments and the layout of code."""
    sources = [cell.source for cell in submission.cells if cell.is_code]
    answers = {}
    for name in started(submission, skeletons):
        parts = [_outline(statement.text) for statement in needed([name], sources)]
        written = [cell.source.strip() for cell in submission.cells if cell.grade_id == name]
        is_definition = name in Code.of(skeletons[name]).defines
        answers[name] = frozenset(parts if is_definition else parts + written)
    return answers


def _outline(source: str) -> str:
    code = Code.of(source)
    return source if code.error else "".join(map(ast.dump, code.statements))


def count_answers(submission: Submission, skeletons: dict[str, str]) -> int:
    """How many answers were started. Each method in the skeleton of a class counts too."""
    asked = {name for source in skeletons.values() for name, _ in _methods(source)}
    sources = [cell.source for cell in submission.cells if cell.is_code] if asked else []
    written = {name for source in sources for name, node in _methods(source) if not is_blank(node)}
    return len(started(submission, skeletons)) + len(asked & written)


def _methods(source: str) -> list[tuple[str, ast.FunctionDef]]:
    classes = [node for node in Code.of(source).statements if isinstance(node, ast.ClassDef)]
    return [
        (f"{owner.name}.{node.name}", node)
        for owner in classes
        for node in owner.body
        if isinstance(node, ast.FunctionDef)
    ]
