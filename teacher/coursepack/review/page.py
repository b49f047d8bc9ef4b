"""The review in Dutch: a sheet for each student, and the answers apart from it."""

from dataclasses import dataclass, field

import jinja2
from markupsafe import Markup, escape

from .. import dutch
from .inside.questions import Ask, Question
from .talk import Talk

# A line's number, which supplied code and the gap between two statements lack, and its text.
Lines = list[tuple[int | None, str]]


@dataclass
class Worded:
    case: str
    files: dict[str, str]
    text: Markup
    answer: str


@dataclass
class Sheet:
    title: str
    is_readable: bool
    faults: list[Markup]
    questions: list[Worded] = field(default_factory=list)
    code: Lines = field(default_factory=list)
    supplied: Lines = field(default_factory=list)
    everything: Lines = field(default_factory=list)


def sheet(talk: Talk, name: str) -> Sheet:
    title = f"{name} ({talk.student})" if name and name != talk.student else talk.student
    faults = [_marked(f"`{exercise}` {fault}") for exercise, fault in talk.faults.items()]
    found = Sheet(title, talk.work is not None, faults)
    if talk.work:
        found.everything = list(enumerate(talk.work.lines, start=1))
    for statement in talk.code:
        lines = statement.text.split("\n")
        if statement.is_own:
            found.code += [*enumerate(lines, start=statement.line), (None, "")]
        else:
            found.supplied += [(None, line) for line in [*lines, ""]]
    for question in talk.questions:
        answer = question.answer
        if question.kind == Ask.EXIT:
            answer = dutch.EXIT_ANSWER.format(
                number=answer, code=dict(found.code)[int(answer)].strip()
            )
        found.questions.append(Worded(question.case, question.files, _wording(question), answer))
    return found


def _wording(question: Question) -> Markup:
    function = _code(question.function)
    call = dutch.THE_CALL.format(function=function)
    if question.call:
        call = dutch.NTH_CALL.format(nth=dutch.ORDINALS[question.call], function=function)
    line = dutch.THE_LINE.format(number=question.line)
    if question.turn:
        line = dutch.NTH_PASS.format(number=question.line, nth=dutch.ORDINALS[question.turn])
    match question.kind:
        case Ask.VARIABLE:
            text = dutch.ASK_VARIABLE.format(call=call, about=_code(question.about), line=line)
        case Ask.EXPRESSION:
            text = dutch.ASK_EXPRESSION.format(call=call, about=_code(question.about), line=line)
        case Ask.EXIT:
            text = dutch.ASK_EXIT.format(call=call)
        case Ask.ARGUMENTS:
            *others, last = map(_code, question.about.split(", "))
            template = dutch.ASK_ARGUMENTS if others else dutch.ASK_ARGUMENT
            text = template.format(others=", ".join(others), last=last, call=call)
        case _:
            text = dutch.ASK_COUNT.format(function=function)
    if "\n" in question.case:
        text = f"{dutch.ONLY_THE_LAST} {text}"
    return Markup(text)


def _code(text: str) -> str:
    return f"<code>{escape(text)}</code>"


def _marked(text: str) -> Markup:
    """What stands between backticks becomes code."""
    parts = enumerate(text.split("`"))
    return Markup("".join(_code(part) if number % 2 else escape(part) for number, part in parts))


def render(assignment: str, sheets: list[Sheet]) -> str:
    loader = jinja2.PackageLoader("coursepack", "review")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["repr"] = repr
    return environment.get_template("page.html").render(
        assignment=assignment, sheets=sheets, dutch=dutch
    )
