"""Three open questions that point at lines of a student's own code. Nothing is run for them."""

import ast
import random
from collections.abc import Iterator
from dataclasses import dataclass

from puzzlekit.syntax import is_blank

from . import texts
from .listing import Block, Listing
from .untaught import Taught, imports_in

QUESTIONS = 3
# The first of these are the best to talk about. The last three fit any line.
TOPICS = list(texts.QUESTIONS)
_FOR_ANY_LINE = TOPICS[-3:]
_LOOPS = (ast.For, ast.While, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_WORK = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Return, ast.Expr)


@dataclass(frozen=True)
class Question:
    topic: str
    line: int
    last_line: int  # of its statement
    block: Block
    untaught: str = ""  # the import or construct that it asks about


def questions_about(
    listing: Listing, given_lines: set[str], taught: Taught, seed: str
) -> list[Question]:
    """Questions that differ in line, topic and function, as far as the code allows.

    `given_lines` are those of the handout's skeletons. The same seed gives the same questions.
    """
    imported = dict(imports_in(listing.as_script()))
    candidates = [
        question
        for block in listing.blocks
        for question in _candidates(block, taught, imported)
        if listing.lines[question.line - 1].strip() not in given_lines
    ]
    random.Random(seed).shuffle(candidates)
    chosen: list[Question] = []
    while candidates and len(chosen) < QUESTIONS:
        best = min(candidates, key=lambda question: _drawbacks(question, chosen))
        chosen.append(best)
        candidates = [question for question in candidates if question != best]
    return sorted(chosen, key=lambda question: question.line)


def _drawbacks(question: Question, chosen: list[Question]) -> tuple[int, ...]:
    """What speaks against a question, the gravest first."""
    asked = {earlier.untaught for earlier in chosen}
    is_new = question.untaught not in {"", *asked}
    return (
        sum(earlier.line == question.line for earlier in chosen),
        not (is_new and question.topic == "import"),
        not is_new,
        sum(earlier.topic == question.topic for earlier in chosen),
        question.topic in _FOR_ANY_LINE,
        sum(earlier.block == question.block for earlier in chosen),
        TOPICS.index(question.topic),
    )


def _candidates(block: Block, taught: Taught, imported: dict[str, str]) -> Iterator[Question]:
    function = getattr(block.nodes[0], "name", "")
    nodes = [node for statement in block.nodes for node in ast.walk(statement)]
    located = [node for node in nodes if isinstance(node, ast.stmt | ast.expr)]
    recursive_calls = [node for node in located if _is_call_of(function, node)]
    simple = [node for node in nodes if isinstance(node, ast.stmt) and not hasattr(node, "body")]
    modules = [node.value for node in nodes if isinstance(node, ast.Attribute)]
    for node in located:
        lines = _lines_around(node, simple)
        if node not in modules and (name := taught.untaught_import(node, imported)):
            yield Question("import", *lines, block, name)
        if construct := taught.untaught_construct(node):
            yield Question("construct", *lines, block, construct)
        if node in recursive_calls:
            topics = ["recursion"]
        elif _is_base_case(node, recursive_calls):
            topics = ["base case"]
        else:
            topics = _topics(node)
        for topic in topics:
            yield Question(topic, *lines, block)


def _lines_around(node: ast.stmt | ast.expr, simple: list[ast.stmt]) -> tuple[int, int]:
    """The first and last line of its whole statement, or of the head of one that has a body."""
    for statement in simple:
        if statement.lineno <= node.lineno <= (statement.end_lineno or 0):
            return statement.lineno, statement.end_lineno or 0
    head = getattr(node, "test", None) or getattr(node, "iter", None)
    if isinstance(node, ast.stmt) and not head:
        return node.lineno, node.lineno
    return node.lineno, (head or node).end_lineno or 0


def _topics(node: ast.AST) -> list[str]:
    if isinstance(node, ast.If | ast.IfExp | ast.Assert):
        return ["condition"]
    if isinstance(node, _LOOPS):
        return ["loop"]
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
        return ["attribute"]
    if isinstance(node, _WORK) and not is_blank(node) and "get_ipython" not in ast.dump(node):
        return _FOR_ANY_LINE
    return []


def _is_call_of(function: str, node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name(name)) | ast.Call(ast.Attribute(ast.Name("self"), name)):
            return name == function
    return False


def _is_base_case(node: ast.AST, recursive_calls: list[ast.stmt | ast.expr]) -> bool:
    """Whether this is an `if` that returns before its function has made any recursive call."""
    match node:
        case ast.If(body=[ast.Return(end_lineno=int(last_line))]) if recursive_calls:
            return all(call.lineno > last_line for call in recursive_calls)
    return False
