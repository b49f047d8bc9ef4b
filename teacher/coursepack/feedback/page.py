"""One Dutch page per student, made from outcomes and marks: a test's source never reaches it."""

import functools
import html
import re
from dataclasses import dataclass, field

import jinja2
from markupsafe import Markup
from nbformat import NotebookNode
from nbgrader.utils import is_solution
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from puzzlekit.outcome import Outcome
from puzzlekit.render import outcome_html

from .. import dutch
from ..assignment import Assignment
from ..code.cell import Code
from ..masters.cells import Exercise, grade_id, is_own_code
from ..masters.check_cells import is_check
from ..results import Result, graded_cells, outcome_of

_FORMATTER = HtmlFormatter(cssclass="code")
_LEXER = PythonLexer()


@dataclass
class Section:
    """One exercise on the page."""

    name: str
    score: float | None  # None until the teacher has marked it
    worth: float
    by_hand: bool
    comment: str
    written: str = ""
    parts: list[tuple[str, float, float]] = field(default_factory=list)  # title, score, worth
    checks: list[Markup] = field(default_factory=list)
    code: list[tuple[Markup, str]] = field(default_factory=list)  # with the error that it gave


def render(assignment: Assignment, result: Result) -> str:
    sections = []
    if result.points is not None:
        cells = graded_cells(assignment.course, assignment.name, result.shares or result.student)
        labelled = {grade_id(cell): cell for cell in cells}
        by_name = {one.name: _section(one, labelled, result) for one in assignment.exercises}
        _add_code(by_name, cells, assignment.exercises)
        sections = [section for section in by_name.values() if section.worth or section.comment]
    parts = zip(result.lateness.parts(), dutch.TIME_UNITS, strict=True)
    late = " ".join(f"{n} {one if n == 1 else more}" for n, (one, more) in parts if n)
    return _template().render(
        assignment=assignment.name, result=result, sections=sections, late=late
    )


def _section(exercise: Exercise, cells: dict[str, NotebookNode], result: Result) -> Section:
    marks = result.marks
    scores = {name: marks.scores.get(name, 0) for name in exercise.points}
    section = Section(
        exercise.name,
        None if marks.to_review & scores.keys() else sum(scores.values()),
        sum(exercise.points.values()),
        by_hand=any(name in marks.by_hand and outcome_of(cells[name]) for name in scores),
        comment=marks.comments.get(exercise.name, ""),
    )
    answer = cells.get(exercise.name)
    if answer and is_solution(answer) and answer.cell_type != "code":
        kept = re.fullmatch(r"<pre[^>]*>(.*)</pre>", answer.source, re.S)
        section.written = html.unescape(kept[1]) if kept else ""
    for name, worth in exercise.points.items():
        outcome = outcome_of(cells[name])
        if outcome and worth:
            _withhold(outcome, cells[name])
            section.parts.append((outcome.title, scores[name], worth))
            section.checks.append(Markup(outcome_html(outcome, result.reveal)))
    return section


def _withhold(outcome: Outcome, cell: NotebookNode) -> None:
    """What even `reveal` does not show."""
    for group in outcome.groups:
        if group.failure:
            group.failure.printed = ""  # a student's own log may hold earlier hidden cases
            if group.hidden and not is_check(cell):
                group.failure.call = ""  # of a plain test, this is a line of its source


def _add_code(
    sections: dict[str, Section], cells: list[NotebookNode], exercises: list[Exercise]
) -> None:
    """A cell goes with the answer that it holds, or else with the first test below it."""
    owners = {name: one.name for one in exercises for name in one.points if one.points[name]}
    owner = exercises[-1].name if exercises else ""
    for cell in reversed(cells):
        owner = owners.get(grade_id(cell), owner)
        if owner and is_own_code(cell) and _has_code(cell):
            names = [grade_id(cell)] if is_solution(cell) else sorted(Code.of(cell.source).started)
            section = sections[next((name for name in names if name in sections), owner)]
            errors = [line for output in cell.outputs for line in output.get("traceback", [])]
            section.code.insert(0, (_highlighted(cell.source), "\n".join(errors)))


@functools.lru_cache(maxsize=256)  # a class shares its untouched cells
def _highlighted(source: str) -> Markup:
    return Markup(highlight(source, _LEXER, _FORMATTER))


def _has_code(cell: NotebookNode) -> bool:
    return any(line.strip()[:1] not in ("", "#") for line in cell.source.split("\n"))


@functools.cache
def _template() -> jinja2.Template:
    loader = jinja2.PackageLoader("coursepack", "feedback")
    environment = jinja2.Environment(loader=loader, autoescape=True)
    environment.filters["points"] = lambda number: f"{round(number, 2):g}".replace(".", ",")
    styles = "\n".join(_FORMATTER.get_token_style_defs(".code"))
    return environment.get_template(
        "page.html", globals={"code_styles": Markup(styles), "dutch": dutch}
    )
