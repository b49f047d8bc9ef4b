"""A sample class: the model solutions with common mistakes put in. All of it is model-written."""

import re
from pathlib import Path
from typing import NamedTuple

import nbformat

from .course import Course
from .course.files import write_whole
from .course.messages import Summary, say
from .grading import grade
from .grading.summary import summary_of
from .init import init
from .master import versions
from .master.cells import grade_id, is_solution

_SOLUTION_MARKER = re.compile(r"^ *#+ (BEGIN|END) SOLUTION\n?", re.M)


class Mistake(NamedTuple):
    """In the model solution of `answer`, the text `wrong` takes the place of `right`."""

    answer: str
    right: str
    wrong: str


MISTAKES = {
    "caesar": [
        Mistake("rot", '"a" <= c <= "z"', "c.islower()"),
        Mistake("make_change", "use_it is False", "not use_it"),
        Mistake("lingo", "zonder_eerste(s[0], t))", "t)"),
        Mistake("lcs", ", key=len", ""),
        Mistake("decipher", "range(26)", "range(1, 26)"),
        Mistake("gensort", "[kleinste] + gensort(rem_one(kleinste, L))", "sorted(L)"),
        Mistake("encipher", "return list_to_str(", "print("),
    ],
    "inventaris": [
        Mistake("Inventaris", "self.volledig() and ", ""),
        Mistake("Inventaris", "if teken.isupper()", 'if teken != "#"'),
        Mistake("Inventaris", 're.fullmatch("([HV])', 're.match("([HV])'),
        Mistake("Inventaris", "TWELVE", "TWELF"),
        Mistake("Inventaris", 'all("#" not in rij for', 'any("#" not in rij for'),
    ],
    "mendeleev": [
        Mistake("coordinaat2symbool", "rij == kolom", "False"),
        Mistake("alle_coordinaten", "int(cijfer)", "cijfer"),
        Mistake("verborgen_naam", ", key=cirkels.get", ""),
        Mistake("symbolen", "cel.upper()", "cel"),
        Mistake("symbool2coordinaat", "letters[-1]", "letters[1]"),
    ],
}
# For each half-right student, the mistakes that they make, by their place in those lists.
HALF_RIGHT = [(0,), (1, 2), (1, 3, 4), (0, 1, 2, 5), (1, 2, 3, 4, 5, 6), (1, 4)]


def model_answers(course: Course, assignment: str) -> dict[str, str]:
    """The model solution of each answer cell, without its markers, by grade_id."""
    cells = filter(is_solution, versions.whole(course, assignment).cells)
    return {grade_id(cell): _SOLUTION_MARKER.sub("", cell.source).rstrip() for cell in cells}


def hand_in(course: Course, assignment: str, answers: dict[str, str] | None = None) -> bytes:
    """The released notebook, solved as the model does, but for the cells in `answers`."""
    answers = model_answers(course, assignment) | (answers or {})
    notebook = versions.read(course.release(assignment) / f"{assignment}.ipynb")
    for cell in notebook.cells:
        name = grade_id(cell) or cell.get("id")  # the task under `## Verder` has no label
        cell.source = answers.get(name, cell.source)
    return str(nbformat.writes(notebook)).encode()


def sample_class(course: Course, assignment: str) -> list[bytes]:
    """A perfect submission, a blank one, and several that are half right."""
    blank = (course.release(assignment) / f"{assignment}.ipynb").read_bytes()
    notebooks = [hand_in(course, assignment), blank]
    for chosen in HALF_RIGHT:
        answers = with_mistakes(course, assignment, chosen)
        notebooks.append(hand_in(course, assignment, answers))
    return notebooks


def with_mistakes(course: Course, assignment: str, chosen: tuple[int, ...]) -> dict[str, str]:
    """The model's answers, with those of the chosen mistakes that this assignment has."""
    answers = model_answers(course, assignment)
    for number, mistake in enumerate(MISTAKES.get(assignment, [])):
        if number in chosen:
            answers[mistake.answer] = answers[mistake.answer].replace(mistake.right, mistake.wrong)
    return answers


def submit_class(course: Course) -> None:
    for assignment in course.assignments():
        for number, notebook in enumerate(sample_class(course, assignment), start=1):
            folder = course.submitted(f"student-{number:02}", assignment)
            write_whole(folder / f"{assignment}.ipynb", notebook)


def demo(folder: Path) -> Summary:
    course = init(folder)
    submit_class(course)
    for assignment in course.assignments():
        summary_of(course, assignment, grade(course, assignment)).show()
        say("")
    page = course.feedback("student-05", "caesar")
    return Summary(f"The course is in {course.root}.", f"To see a feedback page, open {page}")
