"""The notebook that is graded: the student's cells in their order, and the master's among them.

An `index` counts the master's cells, and a `number` those of the submission.
"""

import html
import math
import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from enum import IntEnum, auto
from typing import NamedTuple

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from ..code import ANYTHING, Code
from ..course import dutch
from ..course.messages import listed
from ..master.cells import grade_id, is_own_code, is_supplied, is_test
from .own_code import Found, OwnCode, find_origins, find_own_code, find_places
from .parsing import Cell, Submission

_AS_PLAIN_TEXT = '<pre style="white-space: pre-wrap; word-break: normal">{}</pre>'
_REACHES_FOR_THE_GRADER = re.compile(
    # puzzlekit's insides
    r"puzzlekit\.(?!figures)\w|import puzzlekit|from puzzlekit import .*session"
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


class _Side(IntEnum):
    FAR_BEFORE = auto()
    BEFORE = auto()
    AT = auto()
    AFTER = auto()
    FAR_AFTER = auto()


class _Position(NamedTuple):
    """A place at or beside one of the submission's cells. Positions sort from top to bottom."""

    number: float
    side: _Side


@dataclass(eq=False)
class _Row:
    """A cell of the rebuilt notebook, before the cells are put in order."""

    cell: NotebookNode
    position: _Position
    found: Found | None = None  # only if it runs as the student's code


@dataclass
class _CodeAnswer:
    """What the student did with one answer cell that asks for code."""

    name: str
    own: OwnCode | None  # the code in the answer cell itself
    moved_to: Cell | None  # the cell that has the answer instead
    is_set: bool  # whether any of the student's code sets the name


class _Layout:
    """Where the master's cells stand in a submission."""

    def __init__(self, master: NotebookNode, submission: Submission) -> None:
        self.master = master
        self.origins = find_origins(master, submission)
        self.places = find_places(master, self.origins)
        self.numbers = {cell: number for number, cell in enumerate(submission.cells)}

    def position(self, index: int) -> _Position:
        """Where the student has this cell. If it is gone, supplied code goes early, others late."""
        if index in self.places:
            return _Position(self.numbers[self.places[index]], _Side.AT)
        if is_supplied(self.master.cells[index]):
            return _Position(self._previous_number(index), _Side.FAR_AFTER)
        return _Position(self._next_number(index), _Side.FAR_BEFORE)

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

    def _previous_number(self, index: int) -> float:
        """Where the nearest earlier master cell stands, of those that the student still has."""
        earlier = [other for other in self.places if other < index]
        if not earlier:
            return -math.inf
        return self.numbers[self.places[max(earlier)]]

    def _next_number(self, index: int) -> float:
        """Where the nearest later master cell stands, of those that the student still has."""
        later = [other for other in self.places if other > index]
        if not later:
            return math.inf
        return self.numbers[self.places[min(later)]]


def rebuild(master: NotebookNode, submission: Submission) -> Rebuilt:
    """Makes the notebook to grade, and notes each repair and concern in `submission`.

    Only source text is taken from the submission: no metadata and no output.
    """
    layout = _Layout(master, submission)
    _note_labels(master, submission)
    own_code = find_own_code(master, submission, layout.origins)
    _note_reaching_for_the_grader(own_code, submission)
    answers = _code_answers(layout, own_code)
    _note_moved_answers(answers.values(), layout, submission)

    in_answer_cells = {answer.own for answer in answers.values()}
    loose = [own for own in own_code if own not in in_answer_cells]
    master_rows = _master_rows(layout, answers)
    rows = master_rows + _loose_rows(layout, loose)
    rows.sort(key=lambda row: row.position)  # rows with the same position keep their order

    our_rows = [row for row in master_rows if is_supplied(row.cell) or is_test(row.cell)]
    return Rebuilt(
        notebook=NotebookNode(master, cells=[row.cell for row in rows]),
        own={place: row.found for place, row in enumerate(rows) if row.found},
        ours=[rows.index(row) for row in our_rows],
        unanswered=_unanswered(layout),
    )


def _code_answers(layout: _Layout, own_code: list[OwnCode]) -> dict[int, _CodeAnswer]:
    """Each answer that is code, by the index of its cell."""
    codes = {own: Code.of(own.source) for own in own_code}
    names_set = {name for code in codes.values() for name in code.binds}
    answers = {}
    for index, cell in enumerate(layout.master.cells):
        if not is_solution(cell) or cell.cell_type != "code":
            continue
        name = grade_id(cell)
        answer_cell = layout.places.get(index)
        in_place = next((own for own in own_code if own.cell is answer_cell), None)
        attempts = [own for own in own_code if name in codes[own].started]
        is_moved = attempts and in_place not in attempts
        answers[index] = _CodeAnswer(
            name,
            own=in_place,
            moved_to=attempts[-1].cell if is_moved else None,
            is_set=name in names_set or ANYTHING in names_set,
        )
    return answers


def _master_rows(layout: _Layout, answers: dict[int, _CodeAnswer]) -> list[_Row]:
    """Copies of the master's cells, in its order, with the student's answers filled in."""
    rows = []
    for index, original in enumerate(layout.master.cells):
        if is_own_code(original) and not is_solution(original):
            continue  # it is the student's to change, so their version is a cell of their own
        row = _Row(NotebookNode(original), layout.position(index))
        if index in answers:
            _fill_in_code(row, answers[index])
        elif is_solution(original):
            _fill_in_text(row, layout, index)
        rows.append(row)
    return rows


def _fill_in_code(row: _Row, answer: _CodeAnswer) -> None:
    if answer.own:
        row.cell.source = answer.own.source
        row.found = answer.own.found
        return
    if answer.moved_to:
        row.cell.source = dutch.IN_ANOTHER_CELL.format(name=answer.name)
    if not answer.is_set:
        row.found = Found.IN_OWN_CELL  # the skeleton runs, so that its test says "not started"


def _fill_in_text(row: _Row, layout: _Layout, index: int) -> None:
    """Puts in a written answer as plain text, whatever markup it contains."""
    answer_cell = layout.places.get(index)
    written = layout.written_around(index)
    texts = [cell.source for cell in written if not cell.is_code or cell is answer_cell]
    if texts:
        row.cell.source = _AS_PLAIN_TEXT.format(html.escape("\n\n".join(texts)))


def _loose_rows(layout: _Layout, own_code: list[OwnCode]) -> list[_Row]:
    """A new cell for each part of the student's code. Code in a test cell goes before that test."""
    master_cells = layout.master.cells
    test_cells = {cell for index, cell in layout.places.items() if is_test(master_cells[index])}
    rows = []
    for count, own in enumerate(own_code):
        cell = NotebookNode(cell_type="code", id=f"student-{count}", source=own.source)
        cell.update(metadata={}, outputs=[], execution_count=None)
        side = _Side.BEFORE if own.cell in test_cells else _Side.AFTER
        position = _Position(layout.numbers[own.cell], side)
        rows.append(_Row(cell, position, own.found))
    return rows


def _unanswered(layout: _Layout) -> set[str]:
    names = set()
    for index in layout.places:
        cell = layout.master.cells[index]
        if is_solution(cell) and is_grade(cell) and not layout.written_around(index):
            names.add(grade_id(cell))
    return names


def _note_labels(master: NotebookNode, submission: Submission) -> None:
    """Notes which of the master's grade_ids the submission has twice, or not at all."""
    counts = Counter(cell.grade_id for cell in submission.cells if cell.grade_id)
    if not counts:
        if not submission.is_script:
            submission.notes.append("all cell metadata was missing")
        return
    labels = [grade_id(cell) for cell in master.cells if grade_id(cell)]
    duplicated = [label for label in labels if counts[label] > 1]
    missing = [label for label in labels if counts[label] == 0]
    submission.notes += _label_notes(duplicated, "duplicated")
    submission.notes += _label_notes(missing, "missing")


def _label_notes(labels: list[str], state: str) -> list[str]:
    if len(labels) > 2:
        return [f"cells {listed(labels)} were {state}"]
    return [f"cell {label} was {state}" for label in labels]


def _note_reaching_for_the_grader(own_code: list[OwnCode], submission: Submission) -> None:
    suspect: set[str] = set()
    for own in own_code:
        suspect.update(match.group() for match in _REACHES_FOR_THE_GRADER.finditer(own.source))
    if suspect:
        submission.concerns.append(
            f"may tamper with the grader, as it uses {listed(sorted(suspect))}"
        )


def _note_moved_answers(
    answers: Collection[_CodeAnswer], layout: _Layout, submission: Submission
) -> None:
    if submission.is_script:
        return
    names_by_cell: dict[Cell, list[str]] = defaultdict(list)
    for answer in answers:
        if answer.moved_to:
            names_by_cell[answer.moved_to].append(answer.name)
    for cell, names in names_by_cell.items():
        submission.notes.append(f"took {listed(names)} from cell {layout.numbers[cell] + 1}")
