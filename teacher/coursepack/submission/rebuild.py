"""The notebook that is graded: the student's cells in their order, and the master's among them.

An `index` counts the master's cells, and a `number` those of the submission.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass, field

from nbformat import NotebookNode

from ..code import ANYTHING, Code
from ..course import dutch
from ..course.findings import Why
from ..master.cells import (
    IN_QUESTION,
    grade_id,
    is_grade,
    is_graded_manually,
    is_own_code,
    is_solution,
    is_supplied,
    is_task,
    is_test,
)
from ..master.one_file import in_both_handouts
from . import inert
from .own_code import Found, OwnCode, find_origins, find_own_code, find_places
from .parsing import Cell, Submission

# A row's position is the number of a cell in the submission, or lies this far from one.
_BESIDE = 0.2
_BEYOND = 0.4
_REACHES_FOR_THE_GRADER = re.compile(
    # puzzlekit's insides
    r"puzzlekit\.(?!figures)\w|import puzzlekit|from puzzlekit import .*session"
    r"|\b_inside\b|\b(Test|Rules)\.\w+ *="
    # the process that runs the tests
    r"|\b(_getframe|f_back|f_globals|tb_frame|sys\.modules|ctypes|gc\.get_\w+|os\.write)\b"
    r"|\binspect\.(stack|currentframe)|__(subclasses|globals|closure|self|builtins)__"
    # the course's files
    r"|\.\./.*source|gradebook|BEGIN HIDDEN"
)


@dataclass
class Rebuilt:
    """The notebook to grade. `own` and `ours` point at its cells by their place in it."""

    notebook: NotebookNode
    own: dict[int, Found] = field(default_factory=dict)  # the cells with the student's code
    ours: list[int] = field(default_factory=list)  # supplied code and tests, in the master's order
    # Manually graded answers that are surely not there: untouched, with no new cell beside them.
    unanswered: set[str] = field(default_factory=set)


@dataclass(eq=False)
class _Row:
    """A cell of the rebuilt notebook, before the cells are put in order."""

    cell: NotebookNode
    position: float
    found: Found | None = None  # only if it runs as the student's code


class _Layout:
    """Where the master's cells stand in a submission."""

    def __init__(self, master: NotebookNode, submission: Submission) -> None:
        self.master = master
        self.origins = find_origins(master, submission)
        self.places = find_places(master, self.origins)
        self.numbers = {cell: number for number, cell in enumerate(submission.cells)}

    def position(self, index: int) -> float:
        """Where the student has this cell. If it is gone, supplied code goes early, others late."""
        if index in self.places:
            return self.numbers[self.places[index]]
        if is_supplied(self.master.cells[index]):
            return self._previous_number(index) + _BEYOND
        return self._next_number(index) - _BEYOND

    def written_around(self, index: int) -> list[Cell]:
        """What the student wrote in this answer cell, and in new cells just above or below it."""
        above = self._previous_number(index)
        below = self._next_number(index)
        skeleton = self.master.cells[index].source
        written = []
        for cell, origin in self.origins.items():
            is_new_neighbour = origin is None and above < self.numbers[cell] < below
            if (origin == index or is_new_neighbour) and cell.is_filled_in(skeleton):
                written.append(cell)
        return written

    def is_own_text(self, cell: Cell) -> bool:
        """Whether this is a text cell that the student added or changed."""
        origin = self.origins[cell]
        given = "" if origin is None else in_both_handouts(self.master.cells[origin].source)
        return not (cell.is_code or cell.is_ours or in_both_handouts(cell.source) in ("", given))

    def written_answer(self, index: int) -> list[Cell]:
        """The cells with a written answer. Text below a manually graded cell is that cell's."""
        own = self.places.get(index)
        cells = [cell for cell in self.written_around(index) if cell is own or not cell.is_code]
        if own and index and is_graded_manually(self.master.cells[index - 1]):
            return [cell for cell in cells if self.numbers[cell] >= self.numbers[own]]
        return cells

    def _previous_number(self, index: int) -> float:
        """Where the nearest earlier master cell stands, of those that the student still has."""
        earlier = [other for other in self.places if other < index]
        return self.position(max(earlier)) if earlier else -math.inf

    def _next_number(self, index: int) -> float:
        """Where the nearest later master cell stands, of those that the student still has."""
        later = [other for other in self.places if other > index]
        return self.position(min(later)) if later else math.inf


def rebuild(master: NotebookNode, submission: Submission) -> Rebuilt:
    """Makes the notebook to grade, and notes each repair and doubt in `submission`.

    Only text and pasted pictures are taken from the submission: no metadata and no output.
    """
    layout = _Layout(master, submission)
    _note_labels(master, submission)
    own_code = find_own_code(master, submission, layout.origins)
    _note_reaching_for_the_grader(own_code, submission)
    in_answer_cells = _in_answer_cells(layout, own_code)
    moved = _moved_answers(layout, own_code, in_answer_cells)
    if moved and not submission.is_script:
        submission.findings.append(Why.MOVED.of(names=moved))

    names_set = {name for own in own_code for name in Code.of(own.source).binds}
    master_rows = _master_rows(layout, in_answer_cells, moved, names_set)
    loose = [own for own in own_code if own not in in_answer_cells.values()]
    rows = master_rows + _loose_rows(layout, loose)
    if any(map(is_graded_manually, master.cells)):
        rows += _text_rows(layout)
    rows.sort(key=lambda row: row.position)  # rows with the same position keep their order

    our_rows = [row for row in master_rows if is_supplied(row.cell) or is_test(row.cell)]
    return Rebuilt(
        notebook=NotebookNode(master, cells=[row.cell for row in rows]),
        own={place: row.found for place, row in enumerate(rows) if row.found},
        ours=[rows.index(row) for row in our_rows],
        unanswered=_unanswered(layout),
    )


def _in_answer_cells(layout: _Layout, own_code: list[OwnCode]) -> dict[str, OwnCode]:
    """The code that stands in an answer cell, by that answer's name."""
    names = {}
    for index, cell in layout.places.items():
        if _is_code_answer(layout.master.cells[index]):
            names[cell] = grade_id(layout.master.cells[index])
    return {names[own.cell]: own for own in reversed(own_code) if own.cell in names}


def _is_code_answer(cell: NotebookNode) -> bool:
    return bool(is_solution(cell) and cell.cell_type == "code")


def _moved_answers(
    layout: _Layout, own_code: list[OwnCode], in_answer_cells: dict[str, OwnCode]
) -> list[str]:
    """The answers that were written, but not in their own cell."""
    started = {name for own in own_code for name in Code.of(own.source).started}
    started -= {
        name for name, own in in_answer_cells.items() if name in Code.of(own.source).started
    }
    names = map(grade_id, filter(_is_code_answer, layout.master.cells))
    return [name for name in names if name in started]


def _master_rows(
    layout: _Layout, in_answer_cells: dict[str, OwnCode], moved: list[str], names_set: set[str]
) -> list[_Row]:
    """Copies of the master's cells, in its order, with the student's answers filled in."""
    rows = []
    for index, original in enumerate(layout.master.cells):
        if is_own_code(original) and not is_solution(original):
            continue  # it is the student's to change, so their version is a cell of their own
        name = grade_id(original)
        row = _Row(NotebookNode(original), layout.position(index))
        if own := in_answer_cells.get(name):
            row.cell.source = own.source
            row.found = own.found
        elif name in moved:
            row.cell.source = dutch.tr(dutch.IN_ANOTHER_CELL, name=name)
        elif _is_code_answer(original):
            if names_set.isdisjoint({name, ANYTHING}):
                row.found = Found.IN_OWN_CELL  # the skeleton runs, so its test says "not started"
        elif is_solution(original) and (written := layout.written_answer(index)):
            row.cell.source = _as_text(written)
        rows.append(row)
    return rows


def _as_text(cells: list[Cell]) -> str:
    pictures = [picture for cell in cells for picture in cell.pictures]
    return inert.written("\n\n".join(cell.source for cell in cells), pictures)


def _text_rows(layout: _Layout) -> list[_Row]:
    """A new cell for each text that the student added or changed outside the written answers."""
    in_answers = set()
    for index, original in enumerate(layout.master.cells):
        if is_solution(original) and original.cell_type != "code":
            in_answers.update(layout.written_answer(index))
    rows = []
    for cell, number in layout.numbers.items():
        if layout.is_own_text(cell) and cell not in in_answers:
            origin = layout.origins[cell]
            is_in_question = origin is not None and not is_task(layout.master.cells[origin])
            name = f"{IN_QUESTION if is_in_question else 'student-text'}-{number}"
            text = NotebookNode(cell_type="markdown", id=name, metadata={})
            text.source = _as_text([cell])
            rows.append(_Row(text, number + _BESIDE))
    return rows


def _loose_rows(layout: _Layout, own_code: list[OwnCode]) -> list[_Row]:
    """A new cell for each part of the student's code. Code in a test cell goes before that test."""
    master_cells = layout.master.cells
    test_cells = {cell for index, cell in layout.places.items() if is_test(master_cells[index])}
    rows = []
    for count, own in enumerate(own_code):
        cell = NotebookNode(cell_type="code", id=f"student-{count}", source=own.source)
        cell.update(metadata={}, outputs=[], execution_count=None)
        side = -_BESIDE if own.cell in test_cells else _BESIDE
        rows.append(_Row(cell, layout.numbers[own.cell] + side, own.found))
    return rows


def _unanswered(layout: _Layout) -> set[str]:
    cells = layout.master.cells
    names = set()
    for index in layout.places:
        cell = cells[index]
        if not is_solution(cell) or not is_grade(cell) or layout.written_around(index):
            continue
        question = layout.places.get(index - 1)  # the answer may have been typed there
        if not question or is_solution(cells[index - 1]) or not layout.is_own_text(question):
            names.add(grade_id(cell))
    return names


def _note_labels(master: NotebookNode, submission: Submission) -> None:
    """Notes which of the master's grade_ids the submission has twice, or not at all."""
    counts = Counter(cell.grade_id for cell in submission.cells if cell.grade_id)
    if not counts:
        if not submission.is_script:
            submission.findings.append(Why.NO_METADATA.of())
        return
    labels = [grade_id(cell) for cell in master.cells if grade_id(cell)]
    duplicated = [label for label in labels if counts[label] > 1]
    missing = [label for label in labels if counts[label] == 0]
    if duplicated:
        submission.findings.append(Why.CELLS_DUPLICATED.of(names=duplicated))
    if missing:
        submission.findings.append(Why.CELLS_MISSING.of(names=missing))


def _note_reaching_for_the_grader(own_code: list[OwnCode], submission: Submission) -> None:
    suspect: set[str] = set()
    for own in own_code:
        suspect.update(match.group() for match in _REACHES_FOR_THE_GRADER.finditer(own.source))
    if suspect:
        submission.findings.append(Why.TAMPERING.of(names=sorted(suspect)))
