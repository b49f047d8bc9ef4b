"""One page per student, made from outcomes and scores: a test's source never reaches it."""

import functools
from dataclasses import dataclass, field
from datetime import UTC
from itertools import chain
from typing import NamedTuple

import jinja2
from markupsafe import Markup
from nbformat import NotebookNode

from puzzlekit.language import ENGLISH, current, decimal, speaking
from puzzlekit.outcome import Outcome
from puzzlekit.render import outcome_html, prose

from ..code import Code
from ..code.kit_use import has_kit_call
from ..course import dutch
from ..course.dutch import tr
from ..course.findings import Why
from ..master.assignment import Assignment
from ..master.cells import (
    IN_QUESTION,
    Exercise,
    grade_id,
    is_added,
    is_graded_manually,
    is_own_code,
    is_solution,
)
from ..results import Result
from ..results.report import graded_cells, outcome_of
from ..submission.inert import PLAIN_TEXT
from .highlighting import highlighted, styles
from .retelling import retold
from .unreadable import syntax_error_behind


class Part(NamedTuple):
    """One test cell of an exercise."""

    title: str
    score: float
    worth: float


class Work(NamedTuple):
    """One cell on the page. Of ours, only the outputs are there."""

    text: Markup
    lines: list[tuple[Markup, int]]  # with each one's indent, beyond which a long line goes on
    outputs: list[NotebookNode]
    is_harmless: bool = False  # an error in it cost its exercise nothing


@dataclass
class Section:
    """One exercise on the page."""

    name: str
    score: float
    worth: float
    is_manual: bool
    comment: str
    parts: list[Part] = field(default_factory=list)
    checks: list[Markup] = field(default_factory=list)
    work: list[Work] = field(default_factory=list)


def render(assignment: Assignment, result: Result) -> str:
    """If we can't tell which of two editions the student reads, the page is in both."""
    languages = [result.language or assignment.language]
    if not result.language and not result.hand_in and assignment.edition.is_wanted:
        languages.append(ENGLISH)
    bodies = []
    for language in languages:
        with speaking(language):
            bodies.append(Markup(_body(assignment, result)))
    with speaking(languages[0]):
        frame = _templates().get_template("page.html")
        return frame.render(assignment=assignment.name, language=languages[0], bodies=bodies)


def _body(assignment: Assignment, result: Result) -> str:
    template = _templates().get_template("result.html")
    return template.render(
        assignment=assignment.name,
        language=current(),
        result=result,
        sections=_sections(assignment, result) if result.hand_in else [],
        late=_how_late(result),
        in_time=_when_in_time(assignment, result),
        why=_why_not_graded(result),
    )


def _why_not_graded(result: Result) -> str:
    for doubt in result.doubts:
        files = doubt.about["files"] if doubt.cause is Why.NO_NOTEBOOK else []
        cause = Why.PDF if any(file.lower().endswith(".pdf") for file in files) else doubt.cause
        if cause in dutch.NOT_GRADED_BECAUSE:
            return tr(dutch.NOT_GRADED_BECAUSE[cause])
    return ""


def _when_in_time(assignment: Assignment, result: Result) -> str:
    lateness = result.lateness
    if not lateness.time or not lateness.deadline or lateness.time > lateness.deadline:
        return ""
    time = lateness.time.replace(tzinfo=UTC).astimezone(assignment.settings.timezone)
    date, clock = time.strftime(tr(dutch.DATE)), f"{time:%H:%M}"
    return tr(dutch.IN_TIME, date=date, clock=clock)


def _how_late(result: Result) -> str:
    words = []
    for number, (singular, plural) in zip(result.lateness.parts(), dutch.TIME_UNITS, strict=True):
        if number:
            words.append(tr(singular if number == 1 else plural, number=number))
    return " ".join(words)


def _sections(assignment: Assignment, result: Result) -> list[Section]:
    cells = graded_cells(assignment.course, assignment.name, result.shares or result.student)
    sections = {
        exercise.name: _section(assignment, exercise, cells, result)
        for exercise in assignment.exercises
    }
    has_kernel_outputs = any(map(is_graded_manually, cells))
    examples = {cell.source for cell in assignment.handout.cells if not grade_id(cell)}
    examples = {assignment.as_read(source, current()) for source in examples}
    for cell, name in zip(cells, _owners(cells, assignment.exercises), strict=False):
        cell.source = assignment.as_read(cell.source, current())
        work = _work(cell, has_kernel_outputs, is_example=cell.source in examples)
        if any(work):
            is_full = sections[name].score >= sections[name].worth
            has_error = any(output.output_type == "error" for output in work.outputs)
            is_harmless = has_error and (is_full or _is_try_out(cell, cells))
            sections[name].work.append(work._replace(is_harmless=is_harmless))
    return [section for section in sections.values() if section.worth or section.comment]


def _section(
    assignment: Assignment, exercise: Exercise, notebook: list[NotebookNode], result: Result
) -> Section:
    cells = {grade_id(cell): cell for cell in notebook}
    marks = result.marks
    scores = {name: marks.scores.get(name, 0) for name in exercise.points}
    outcomes = {name: outcome_of(cells[name]) for name in exercise.points}
    section = Section(
        exercise.name,
        score=sum(scores.values()),
        worth=sum(exercise.points.values()),
        is_manual=any(outcomes.get(name) for name in marks.by_hand),
        comment=marks.comments.get(exercise.name, ""),
    )
    kinds = {kind: tr(words) for kind, words in dutch.KINDS_AFTER_HANDING_IN.items()}
    for name, worth in exercise.points.items():
        outcome = outcomes[name]
        if outcome and worth:
            _remove_secrets(outcome, cells[name])
            _reword(outcome, notebook)
            outcome = retold(outcome, assignment.edition)
            section.parts.append(Part(outcome.title, scores[name], worth))
            html = outcome_html(outcome, result.reveal, kinds)
            section.checks.append(Markup(html))
    return section


def _reword(outcome: Outcome, cells: list[NotebookNode]) -> None:
    for group in outcome.groups:
        if failure := group.failure:
            unreadable = syntax_error_behind(failure, outcome.name, cells)
            group.failure = unreadable or dutch.after_handing_in(failure)


def _is_try_out(cell: NotebookNode, cells: list[NotebookNode]) -> bool:
    """Whether a cell sets no name that another cell of the student's may need."""
    code = Code.of(cell.source)
    others = [Code.of(other.source) for other in cells if is_own_code(other) and other is not cell]
    needed = {name for other in others for name in other.uses - other.binds}
    return not (is_solution(cell) or code.started or code.binds & needed)


def _remove_secrets(outcome: Outcome, cell: NotebookNode) -> None:
    """Take out what a student does not see even with `reveal`."""
    for group in outcome.groups:
        if group.failure:
            group.failure.printed = ""  # a student's own log may have earlier hidden cases in it
            if group.hidden and not has_kit_call(cell):
                group.failure.call = ""  # of a plain test, this is a line of its source


def _owners(cells: list[NotebookNode], exercises: list[Exercise]) -> list[str]:
    """Each cell's exercise: its answer, a manually graded one above, or the first test below."""
    names = {exercise.name for exercise in exercises}
    tested = {test: one.name for one in exercises for test, worth in one.points.items() if worth}
    owners = []
    manual = ""
    for number, cell in enumerate(cells if exercises else []):
        if grade_id(cell) in names:
            manual = grade_id(cell) if is_graded_manually(cell) else ""
        elif str(cell.get("id")).startswith(IN_QUESTION):  # so it is for the next exercise
            manual = next(
                (grade_id(one) for one in cells[number:] if grade_id(one) in names), manual
            )
        may_define = grade_id(cell) not in names and is_own_code(cell)
        defined = sorted(Code.of(cell.source).started) if may_define else []
        below = (tested.get(grade_id(later)) for later in cells[number:])
        choices = chain([grade_id(cell), *defined, manual], below, [exercises[-1].name])
        owners.append(next(name for name in choices if name in names))
    return owners


def _work(cell: NotebookNode, has_kernel_outputs: bool, is_example: bool) -> Work:
    """Grading has made the text and a kernel's outputs inert. Other outputs may have secrets."""
    is_text = cell.cell_type != "code" and (is_solution(cell) or is_added(cell))
    text = cell.source if is_text and cell.source.startswith(PLAIN_TEXT) else ""
    is_listed = is_own_code(cell) and not is_example and (_has_code(cell) or has_kernel_outputs)
    outputs = [output for output in cell.get("outputs", []) if "execution_count" not in output]
    if not has_kernel_outputs:
        outputs = [output for output in outputs if is_listed and output.output_type == "error"]
    return Work(Markup(text), highlighted(cell.source) if is_listed else [], outputs)


def _has_code(cell: NotebookNode) -> bool:
    lines = [line.strip() for line in cell.source.split("\n")]
    return any(line and not line.startswith("#") for line in lines)


@functools.cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("coursepack", "feedback")
    environment = jinja2.Environment(loader=loader, autoescape=True)
    environment.filters["points"] = decimal
    environment.filters["prose"] = lambda text: Markup(prose(text))
    environment.globals.update(code_styles=styles(), dutch=dutch, tr=tr)
    return environment
