"""One Dutch page per student, made from outcomes and marks: a test's source never reaches it."""

import functools
from dataclasses import dataclass, field

import jinja2
from markupsafe import Markup
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution, is_task
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from puzzlekit.render import outcome_html

from .course import Course, write_whole
from .master import grade_id, is_illustration
from .repair import handin
from .results import Result, graded_cells, outcome_of, results

_FORMATTER = HtmlFormatter(cssclass="code")


@dataclass
class Exercise:
    name: str
    score: float = 0
    worth: float = 0
    by_hand: bool = False
    comment: str = ""
    parts: list[tuple[str, float, float]] = field(default_factory=list)  # title, score, worth
    checks: list[Markup] = field(default_factory=list)
    code: list[tuple[Markup, str]] = field(default_factory=list)  # with the error that it gave


def write_pages(course: Course, assignment: str, students: list[str] | None = None) -> list[Result]:
    """Write the pages anew, so that they hold the teacher's latest scores and comments."""
    found = results(course, assignment, students)
    for result in found:
        graded = result.points is not None
        cells = graded_cells(course, assignment, result.student) if graded else []
        exercises = _exercises(cells, result)
        page = _template().render(assignment=assignment, result=result, exercises=exercises)
        path = course.feedback(result.student, assignment)
        write_whole(path, page.encode(errors="replace"))
        for name, content in handin.receipts(course.submitted(result.student, assignment)).items():
            write_whole(path.with_name(name), content)
    return found


def _exercises(cells: list[NotebookNode], result: Result) -> list[Exercise]:
    exercises: list[Exercise] = []
    ahead: list[tuple[Markup, str]] = []  # own code that comes before its exercise
    for cell in cells:
        name = grade_id(cell)
        if is_solution(cell) or is_task(cell) or (is_grade(cell) and not exercises):
            exercises.append(
                Exercise(name, comment=result.marks.comments.get(name, ""), code=ahead)
            )
            ahead = []
        if is_grade(cell) or is_task(cell):
            exercise = exercises[-1]
            score, worth = result.marks.scores.get(name, 0), cell.metadata.nbgrader.points
            exercise.score += score
            exercise.worth += worth
            exercise.by_hand |= name in result.marks.by_hand
            if outcome := outcome_of(cell):
                for failure in filter(None, (group.failure for group in outcome.groups)):
                    failure.printed = ""  # a student's own log may hold earlier hidden cases
                exercise.parts.append((outcome.title, score, worth))
                exercise.checks.append(Markup(outcome_html(outcome)))
        if _is_own_code(cell):
            errors = [line for output in cell.outputs for line in output.get("traceback", [])]
            shown = _highlighted(cell.source), "\n".join(errors)
            (exercises[-1].code if exercises and not exercises[-1].checks else ahead).append(shown)
    if exercises:
        exercises[-1].code += ahead
    return exercises


def _is_own_code(cell: NotebookNode) -> bool:
    if cell.cell_type != "code" or is_locked(cell) or is_illustration(cell):
        return False
    return any(line.strip()[:1] not in ("", "#") for line in cell.source.split("\n"))


def _highlighted(source: str) -> Markup:
    return Markup(highlight(source, PythonLexer(), _FORMATTER))


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(loader=jinja2.PackageLoader("coursepack", ""), autoescape=True)
    environment.filters["points"] = lambda number: f"{number:g}".replace(".", ",")
    styles = "\n".join(_FORMATTER.get_token_style_defs(".code"))
    return environment.get_template("feedback.html", globals={"code_styles": Markup(styles)})
