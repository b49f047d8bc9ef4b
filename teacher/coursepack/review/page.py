"""The review in Dutch: a sheet for each student, and the answers apart from it."""

from dataclasses import dataclass
from typing import NamedTuple

import jinja2
from markupsafe import Markup, escape

from puzzlekit.render import prose

from .. import dutch
from .choice import QUESTIONS
from .inside.questions import Ask, Question
from .own_code import Printed
from .talk import Talk


class Line(NamedTuple):
    number: int | None  # supplied code and the gap between two statements have none
    text: str


@dataclass
class Worded:
    """A question as the page shows it."""

    case: str
    files: dict[str, str]
    text: Markup
    answer: str


class Sheet:
    """What the page shows of one talk. `submitter` is the title of the one whose code it is."""

    def __init__(self, talk: Talk, title: str, submitter: str) -> None:
        self.title = title
        self.partner = "" if submitter == title else submitter
        self.is_readable = talk.own_code is not None
        self.faults = [Markup(prose(f"`{name}` {fault}")) for name, fault in talk.faults.items()]
        # The student's code and the supplied code, as far as the questions need them.
        self.code = _lines([statement for statement in talk.code if statement.is_own])
        self.supplied = _lines([statement for statement in talk.code if not statement.is_own])
        self.questions = [_worded(question, self.code) for question in talk.questions]
        all_lines = talk.own_code.lines if talk.own_code else []
        self.everything = [Line(number, text) for number, text in enumerate(all_lines, start=1)]


def _lines(statements: list[Printed]) -> list[Line]:
    """The lines of these statements, with an empty one wherever some are left out."""
    lines: list[Line] = []
    previous = 0
    for statement in statements:
        if lines and statement.line != previous + 1:
            lines.append(Line(None, ""))
        for number, text in enumerate(statement.text.split("\n"), start=statement.line):
            lines.append(Line(number if statement.is_own else None, text))
        previous = number
    return lines


def _worded(question: Question, code: list[Line]) -> Worded:
    text = _sentence(question)
    if "\n" in question.case:
        text = f"{dutch.ONLY_THE_LAST} {text}"
    answer = question.answer
    if question.kind == Ask.EXIT:
        texts = {line.number: line.text for line in code}
        answer = dutch.EXIT_ANSWER.format(number=answer, code=texts[int(answer)].strip())
    return Worded(question.case, question.files, Markup(text), answer)


def _sentence(question: Question) -> str:
    """The question in Dutch, as HTML."""
    call = _which_call(question)
    line = _which_line(question)
    match question.kind:
        case Ask.VARIABLE:
            return dutch.ASK_VARIABLE.format(call=call, about=_code(question.about), line=line)
        case Ask.EXPRESSION:
            return dutch.ASK_EXPRESSION.format(call=call, about=_code(question.about), line=line)
        case Ask.EXIT:
            return dutch.ASK_EXIT.format(call=call)
        case Ask.ARGUMENTS:
            *others, last = map(_code, question.about.split(", "))
            template = dutch.ASK_ARGUMENTS if others else dutch.ASK_ARGUMENT
            return template.format(others=", ".join(others), last=last, call=call)
        case _:
            return dutch.ASK_COUNT.format(function=_code(question.function))


def _which_call(question: Question) -> str:
    function = _code(question.function)
    if question.call:
        return dutch.NTH_CALL.format(nth=dutch.ORDINALS[question.call], function=function)
    return dutch.THE_CALL.format(function=function)


def _which_line(question: Question) -> str:
    if question.turn:
        return dutch.NTH_PASS.format(number=question.line, nth=dutch.ORDINALS[question.turn])
    return dutch.THE_LINE.format(number=question.line)


def _code(text: str) -> str:
    return f"<code>{escape(text)}</code>"


def render(assignment: str, sheets: list[Sheet]) -> str:
    loader = jinja2.PackageLoader("coursepack", "review")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["repr"] = repr
    template = environment.get_template("page.html")
    return template.render(assignment=assignment, sheets=sheets, dutch=dutch, QUESTIONS=QUESTIONS)
