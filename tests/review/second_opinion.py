"""Answers a review's question without the tracer: it puts probes in the syntax tree and runs it."""

import ast
import copy
import functools
import io
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass

PROBED = """
_call = _opinion.enter({name!r}, locals())
try:
    pass
finally:
    _opinion.leave(_call)
"""


@dataclass
class Asked:
    """A question with the code that it is about."""

    supplied: str
    lines: dict[int, str]  # the student's code, by line number
    question: object


class Answered(BaseException):
    pass


class _Probes(ast.NodeTransformer):
    def __init__(self):
        self.depth = 0

    def visit(self, node):
        is_inside = self.depth > 0
        if isinstance(node, ast.FunctionDef):
            self.depth += 1
        self.generic_visit(node)
        if isinstance(node, ast.FunctionDef):
            self.depth -= 1
            enter, guard = ast.parse(PROBED.format(name=node.name)).body
            guard.body = node.body
            node.body = [enter, guard]
        if not is_inside or not isinstance(node, ast.stmt):
            return node
        probe = "_opinion.at(_call, {}, {!r}, globals() | locals())"
        before = ast.parse(probe.format(node.lineno, "before")).body
        after = ast.parse(probe.format(node.lineno, "after")).body
        return [*before, node, *after]


@functools.cache
def _compiled(source):
    return compile(ast.fix_missing_locations(_Probes().visit(ast.parse(source))), "<page>", "exec")


class _Opinion:
    def __init__(self, question):
        self.question = question
        self.is_on = False
        self.calls = 0
        self.turns = 0
        self.last_line = 0
        self.found = []

    def answer(self, value):
        self.found.append(copy.deepcopy(value))
        if self.question.call:  # "the call" must also prove to be the only one
            self.is_on = False
            raise Answered

    def enter(self, name, variables):
        question = self.question
        if not self.is_on or name != question.function:
            return False
        self.calls += 1
        is_meant = self.calls == (question.call or 1)
        if is_meant and question.kind == "arguments":
            self.answer({name: variables[name] for name in question.about.split(", ")})
        return is_meant

    def at(self, is_meant, line, moment, variables):
        question = self.question
        if not is_meant or not self.is_on:
            return
        if moment == "before":
            self.last_line = line
        wanted = {"variable": "after", "expression": "before"}.get(question.kind)
        if line == question.line and moment == wanted:
            self.turns += 1
            if self.turns == question.turn or not question.turn:
                self.answer(eval(question.about, variables))

    def leave(self, is_meant):
        if is_meant and self.is_on and self.question.kind == "exit":
            self.answer(self.last_line)


def second_opinion(asked):
    """The answer that running the code gives. The current folder gets the case's files."""
    question = asked.question
    for name, content in question.files.items():
        with open(name, "w", newline="") as file:
            file.write(content)
    opinion = _Opinion(question)
    names = {"_opinion": opinion, "__name__": "__main__"}
    own = "\n".join(asked.lines.get(number, "") for number in range(1, max(asked.lines) + 1))
    *set_up, last = question.case.split("\n")
    with redirect_stdout(io.StringIO()):
        exec(_compiled("\n" * 5000 + asked.supplied), names)
        exec(_compiled(own), names)
        exec("\n".join(set_up), names)
        opinion.is_on = True
        with suppress(Answered, AssertionError, ValueError):  # the last two are refusals
            exec(last, names)
    if question.kind == "count":
        return opinion.calls
    assert question.call or opinion.calls == 1
    (answer,) = opinion.found
    return answer


def agrees(asked):
    question = asked.question
    text = f"dict({question.answer})" if question.kind == "arguments" else question.answer
    claimed = eval(text)
    found = second_opinion(asked)
    return claimed == found and type(claimed) is type(found)
