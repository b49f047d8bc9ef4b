"""`coursepack new`: a small master that can be released as it comes."""

import re
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from puzzlekit.language import DUTCH, speaking

from .course import Course
from .course.dutch import tr
from .course.errors import CourseError
from .course.files import ENGLISH_TOUR, TOUR, write_whole
from .course.messages import Summary
from .master.edition import SUFFIX

# These are in the catalog, for an English master.
OPENING = """\
# {name}

Voer eerst de cel hieronder uit. Schrijf dan je code in de cel van elke opgave, en voer de \
controle eronder uit. Bij het nakijken komen er verborgen tests bij. Lever `{name}.ipynb` in."""
SET_UP = """\
# Voer deze cel als eerste uit: hij zet de controles klaar.
from puzzlekit import Rules, Test, progress"""
QUESTION = """\
## Klinkers tellen (10 punten)

Schrijf een functie `klinkers(woord)` die teruggeeft hoe vaak a, e, i, o en u samen in `woord` \
staan. Zo geeft `klinkers("puzzel")` het getal `2`."""
FUNCTION = "klinkers"
ANSWER = """\
def klinkers(woord):
    ### BEGIN SOLUTION
    return len([letter for letter in woord if letter in "aeiou"])
    ### END SOLUTION"""
TEST = """\
# Controle van klinkers
from puzzlekit import Test

test = Test("klinkers", points=10)
test.call("puzzel").returns(2)
test.call("").returns(0, note="Een leeg woord.")
### BEGIN HIDDEN TESTS
@test.hidden("andere woorden", 8, "Elke a, e, i, o en u telt mee, ook als die er vaker staat.")
def _(rng):
    test.call("banaan").returns(3)
    test.call("koeienuier").returns(7)
    test.call("psst").returns(0)
### END HIDDEN TESTS
test.score()"""
OVERVIEW = """\
# Overzicht: hoe sta je ervoor?
from puzzlekit import progress

progress()"""


def new(course: Course, name: str, language: str = DUTCH) -> Summary:
    if not re.fullmatch(r"[A-Za-z0-9][\w-]*", name, re.ASCII):
        raise CourseError(f"{name!r} can't be an assignment's name. Use letters, digits, - and _.")
    taken = [folder.name.casefold() for folder in course.source(name).parent.glob("*")]
    if name.endswith(SUFFIX) or f"{name}.ipynb" in (TOUR, ENGLISH_TOUR):
        raise CourseError(f"{name} is the name of a handout or of the tour. Choose another name.")
    if name.casefold() in taken:
        raise CourseError(f"{course.source(name)} already exists. Choose another name.")
    with speaking(language):
        master = _master(name)
    write_whole(course.master(name), f"{nbformat.writes(master)}\n".encode())
    return Summary(
        f"The master is {course.master(name)}.",
        f"Edit it in JupyterLab, and then run `coursepack release {name}`.",
    )


def _master(name: str) -> NotebookNode:
    """`release` folds the test cell and tags the answer, so that the teacher can work in them."""
    folded = {"jupyter": {"source_hidden": True}}
    answer = tr(FUNCTION)
    cells = [
        new_markdown_cell(tr(OPENING, name=name)),
        new_code_cell(tr(SET_UP), metadata=_labels("setup", locked=True) | folded),
        new_markdown_cell(tr(QUESTION)),
        new_code_cell(tr(ANSWER), metadata=_labels(answer, solution=True)),
        new_code_cell(
            tr(TEST), metadata=_labels(f"{answer}-test", locked=True, grade=True, points=10)
        ),
        new_code_cell(tr(OVERVIEW), metadata={"tags": ["illustration"]} | folded),
    ]
    kernel = {"name": "python3", "display_name": "Python 3 (ipykernel)", "language": "python"}
    notebook: NotebookNode = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    return notebook


def _labels(grade_id: str, **labels: object) -> dict[str, Any]:
    unset = dict.fromkeys(("grade", "locked", "solution", "task"), False)
    return {"nbgrader": {"grade_id": grade_id, "schema_version": 3, **unset, **labels}}
