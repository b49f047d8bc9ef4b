"""A sample class: the model solutions with common mistakes put in. All of it is model-written."""

import re

import nbformat
from nbgrader.utils import is_solution

from .course import Course
from .files import write_whole
from .masters import versions
from .masters.cells import grade_id

# Per assignment: an answer, and the text that a mistake replaces in its model solution.
MISTAKES = {
    "caesar": [
        ("rot", '"a" <= c <= "z"', "c.islower()"),
        ("make_change", "use_it is False", "not use_it"),
        ("lingo", "zonder_eerste(s[0], t))", "t)"),
        ("lcs", ", key=len", ""),
        ("decipher", "range(26)", "range(1, 26)"),
        ("gensort", "[kleinste] + gensort(rem_one(kleinste, L))", "sorted(L)"),
        ("encipher", "return list_to_str(", "print("),
    ],
    "inventaris": [
        ("Inventaris", "self.volledig() and ", ""),
        ("Inventaris", "if teken.isupper()", 'if teken != "#"'),
        ("Inventaris", 're.fullmatch("([HV])', 're.match("([HV])'),
        ("Inventaris", "TWELVE", "TWELF"),
        ("Inventaris", 'return "#" not in self.vakjes.values()', "raise NotImplementedError"),
    ],
    "mendeleev": [
        ("coordinaat2symbool", "rij == kolom", "False"),
        ("alle_coordinaten", "int(cijfer)", "cijfer"),
        ("verborgen_naam", ", key=cirkels.get", ""),
        ("symbolen", "cel.upper()", "cel"),
        ("symbool2coordinaat", "letters[-1]", "letters[1]"),
    ],
}
# Which of those mistakes each half-right student makes.
HALF_RIGHT = [(0,), (1, 2), (1, 3, 4), (0, 1, 2, 5), (1, 2, 3, 4, 5, 6), (1, 4)]


def model_answers(course: Course, assignment: str) -> dict[str, str]:
    cells = filter(is_solution, versions.whole(course, assignment).cells)
    marker = re.compile(r"^ *#+ (BEGIN|END) SOLUTION\n?", re.M)
    return {grade_id(cell): marker.sub("", cell.source).rstrip() for cell in cells}


def hand_in(course: Course, assignment: str, answers: dict[str, str] | None = None) -> bytes:
    """The released notebook, solved as the model does, but for the cells in `answers`."""
    answers = model_answers(course, assignment) | (answers or {})
    notebook = versions.read(course.release(assignment) / f"{assignment}.ipynb")
    for cell in filter(is_solution, notebook.cells):
        cell.source = answers[grade_id(cell)]
    return str(nbformat.writes(notebook)).encode()


def sample_class(course: Course, assignment: str) -> list[bytes]:
    """A perfect hand-in, a blank one, and several that are half right."""
    blank = (course.release(assignment) / f"{assignment}.ipynb").read_bytes()
    notebooks = [hand_in(course, assignment), blank]
    for chosen in HALF_RIGHT:
        answers = model_answers(course, assignment)
        for number, (name, right, wrong) in enumerate(MISTAKES.get(assignment, [])):
            if number in chosen:
                answers[name] = answers[name].replace(right, wrong)
        notebooks.append(hand_in(course, assignment, answers))
    return notebooks


def submit_class(course: Course) -> None:
    for assignment in course.assignments():
        for number, notebook in enumerate(sample_class(course, assignment), start=1):
            folder = course.submitted(f"student-{number:02}", assignment)
            write_whole(folder / f"{assignment}.ipynb", notebook)
