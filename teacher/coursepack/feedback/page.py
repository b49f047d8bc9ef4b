"""One Dutch page per student, made from outcomes and scores: a test's source never reaches it."""

import functools
import html
import re
from dataclasses import dataclass, field
from typing import NamedTuple

import jinja2
from markupsafe import Markup
from nbformat import NotebookNode
from nbgrader.utils import is_solution
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from puzzlekit.outcome import Outcome
from puzzlekit.render import outcome_html

from ..code import Code
from ..course import dutch
from ..master.assignment import Assignment
from ..master.cells import Exercise, grade_id, is_own_code
from ..master.kit import has_kit_call
from ..results import Result
from ..results.notebook import graded_cells, outcome_of

_FORMATTER = HtmlFormatter(nowrap=True)
_LEXER = PythonLexer(stripnl=False)  # blank lines at the top count in a failure's line number


class Part(NamedTuple):
    """One test cell of an exercise."""

    title: str
    score: float
    worth: float


class Line(NamedTuple):
    """One line of the student's code."""

    html: Markup
    indent: int  # in characters; where the line wraps, it goes on to the right of this


class Listing(NamedTuple):
    """One cell of the student's code."""

    lines: list[Line]
    error: str
    figures: list[dict[str, str]]  # each a picture, or a line that one is left out


@dataclass
class Section:
    """One exercise on the page."""

    name: str
    score: float | None  # None until the teacher has given a manual score
    worth: float
    is_manual: bool
    comment: str
    written: str = ""  # an answer in words
    parts: list[Part] = field(default_factory=list)
    checks: list[Markup] = field(default_factory=list)
    code: list[Listing] = field(default_factory=list)


def render(assignment: Assignment, result: Result) -> str:
    is_shown = result.points is not None and result.hand_in and not result.decision.withhold
    sections = _sections(assignment, result) if is_shown else []
    why = [text for key, text in dutch.NOT_GRADED_BECAUSE.items() if re.search(key, result.reason)]
    late = _how_late(result)
    return _template().render(
        assignment=assignment.name, result=result, sections=sections, late=late, why=why[:1]
    )


def _how_late(result: Result) -> str:
    words = []
    for number, (singular, plural) in zip(result.lateness.parts(), dutch.TIME_UNITS, strict=True):
        if number:
            words.append(f"{number} {singular if number == 1 else plural}")
    return " ".join(words)


def _sections(assignment: Assignment, result: Result) -> list[Section]:
    cells = graded_cells(assignment.course, assignment.name, result.shares or result.student)
    by_grade_id = {grade_id(cell): cell for cell in cells}
    sections = {
        exercise.name: _section(exercise, by_grade_id, result) for exercise in assignment.exercises
    }
    examples = {cell.source for cell in assignment.handout.cells if not is_solution(cell)}
    own_cells = [cell for cell in cells if grade_id(cell) or cell.source not in examples]
    _add_code(sections, own_cells, assignment.exercises)
    return [section for section in sections.values() if section.worth or section.comment]


def _section(exercise: Exercise, cells: dict[str, NotebookNode], result: Result) -> Section:
    marks = result.marks
    scores = {name: marks.scores.get(name, 0) for name in exercise.points}
    outcomes = {name: outcome_of(cells[name]) for name in exercise.points}
    is_waiting = bool(marks.to_review & scores.keys())
    section = Section(
        exercise.name,
        score=None if is_waiting else sum(scores.values()),
        worth=sum(exercise.points.values()),
        is_manual=any(outcomes.get(name) for name in marks.by_hand),
        comment=marks.comments.get(exercise.name, ""),
        written=_written_answer(cells.get(exercise.name)),
    )
    for name, worth in exercise.points.items():
        outcome = outcomes[name]
        if outcome and worth:
            _remove_secrets(outcome, cells[name])
            section.parts.append(Part(outcome.title, scores[name], worth))
            section.checks.append(Markup(outcome_html(outcome, result.reveal)))
    return section


def _written_answer(cell: NotebookNode | None) -> str:
    """The student's text, which a graded notebook keeps escaped inside <pre>."""
    if not cell or not is_solution(cell) or cell.cell_type == "code":
        return ""
    kept = re.fullmatch(r"<pre[^>]*>(.*)</pre>", cell.source, re.S)
    return html.unescape(kept[1]) if kept else ""


def _remove_secrets(outcome: Outcome, cell: NotebookNode) -> None:
    """Take out what a student does not see even with `reveal`."""
    for group in outcome.groups:
        if group.failure:
            group.failure.printed = ""  # a student's own log may have earlier hidden cases in it
            if group.hidden and not has_kit_call(cell):
                group.failure.call = ""  # of a plain test, this is a line of its source


def _add_code(
    sections: dict[str, Section], cells: list[NotebookNode], exercises: list[Exercise]
) -> None:
    """Put each cell with the answer that it contains, or else with the first test below it."""
    if not exercises:
        return
    exercise_of_test = {
        test: exercise.name
        for exercise in exercises
        for test, worth in exercise.points.items()
        if worth
    }
    tested_below = exercises[-1].name
    for cell in reversed(cells):
        tested_below = exercise_of_test.get(grade_id(cell), tested_below)
        if is_own_code(cell) and _has_code(cell):
            answers = [name for name in _names_defined(cell) if name in sections]
            section = sections[answers[0] if answers else tested_below]
            section.code.insert(0, _listing(cell))


def _names_defined(cell: NotebookNode) -> list[str]:
    if is_solution(cell):
        return [grade_id(cell)]
    return sorted(Code.of(cell.source).started)


def _listing(cell: NotebookNode) -> Listing:
    errors = [output.evalue for output in cell.outputs if output.output_type == "error"]
    figures = [output.data for output in cell.outputs if output.output_type == "display_data"]
    return Listing(_highlighted(cell.source), "\n".join(errors), figures)


@functools.lru_cache(maxsize=256)  # a class shares its untouched cells
def _highlighted(source: str) -> list[Line]:
    plain = re.split(r"\r\n?|\n", source.rstrip().expandtabs(4))
    coloured = highlight("\n".join(plain), _LEXER, _FORMATTER).split("\n")
    indents = [len(line) - len(line.lstrip(" ")) for line in plain]
    return [Line(Markup(line), indent) for line, indent in zip(coloured, indents, strict=False)]


def _has_code(cell: NotebookNode) -> bool:
    lines = [line.strip() for line in cell.source.split("\n")]
    return any(line and not line.startswith("#") for line in lines)


@functools.cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("coursepack", "feedback")
    environment = jinja2.Environment(loader=loader, autoescape=True)
    environment.filters["points"] = lambda number: f"{round(number, 2):g}".replace(".", ",")
    styles = "\n".join(_FORMATTER.get_token_style_defs(".code"))
    return environment.get_template(
        "page.html", globals={"code_styles": Markup(styles), "dutch": dutch}
    )
