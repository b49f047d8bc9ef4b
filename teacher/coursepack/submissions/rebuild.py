"""The notebook that is graded: the student's cells in their order, and ours in their places."""

import html
import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution

from .. import dutch
from ..code.cell import Code
from ..masters.cells import grade_id, is_illustration, is_supplied, is_test
from ..words import listed
from .parsing import Cell, Submission
from .pieces import Found, Origins, origins, own_code, places

WRITTEN = '<pre style="white-space: pre-wrap; word-break: normal">{}</pre>'
_INTERNALS = re.compile(
    r"puzzlekit\.(?!figures)\w|import puzzlekit|from puzzlekit import .*(session|Blocked)"
    r"|\b(_getframe|f_back|f_globals|tb_frame|sys\.modules|ctypes|gc\.get_\w+|os\.write)\b"
    r"|\binspect\.(stack|currentframe)|\.\./.*source|gradebook|BEGIN HIDDEN"
)
# Which side of a hand-in's cell something goes.
_FAR_BEFORE, _BEFORE, _AT, _AFTER, _FAR_AFTER = range(5)


@dataclass
class Rebuilt:
    notebook: NotebookNode
    own: dict[int, Found] = field(default_factory=dict)  # the cells with the student's code
    ours: list[int] = field(default_factory=list)  # supplied code and tests, in the master's order
    # Answers for the teacher to mark that are surely not there: untouched, with nothing new beside.
    unanswered: set[str] = field(default_factory=set)


def rebuild(master: NotebookNode, submission: Submission) -> Rebuilt:
    """Notes each repair in `submission`. Only source text is taken over: no metadata, no output."""
    known = origins(master, submission)
    placed = places(master, known)
    _note_labels(master, submission)
    pieces = [piece for piece in own_code(master, submission, known) if piece.source.strip()]
    if reached := {found[0] for piece in pieces for found in _INTERNALS.finditer(piece.source)}:
        submission.concerns.append(f"may reach for the grader: {listed(sorted(reached))}")

    order = {own: number for number, own in enumerate(submission.cells)}
    rows: list[tuple[tuple[float, int, int], NotebookNode, Found | None]] = []
    numbers = {index: order[own] for index, own in placed.items()}
    loose, unanswered = list(pieces), set()
    elsewhere: dict[int, list[str]] = defaultdict(list)  # answers, by the cell that holds them
    for index, original in enumerate(master.cells):
        cell, found = NotebookNode(original), None
        new = _new_around(cell, index, numbers, known) if is_solution(cell) else []
        if is_solution(cell) and is_grade(cell) and index in placed and not new:
            unanswered.add(grade_id(cell))
        if is_solution(cell) and cell.cell_type == "code":
            answer = next((piece for piece in pieces if piece.cell is placed.get(index)), None)
            writers = [piece for piece in pieces if grade_id(cell) in Code.of(piece.source).started]
            if writers and answer not in writers:
                elsewhere[order[writers[-1].cell]].append(grade_id(cell))
                cell.source = dutch.IN_ANOTHER_CELL.format(name=grade_id(cell))
            if answer:
                cell.source = answer.source
                found = answer.found
                loose.remove(answer)
            elif not any({grade_id(cell), "*"} & Code.of(p.source).binds for p in pieces):
                found = Found.IN_OWN_CELL  # the skeleton, so that its test says "not started"
        elif is_solution(cell):
            written = [own.source for own in new if not own.is_code or own is placed.get(index)]
            if written:  # kept as text, whatever markup it holds
                cell.source = WRITTEN.format(html.escape("\n\n".join(written)))
        elif cell.cell_type == "code" and not is_locked(cell) and not is_illustration(cell):
            continue  # the student's to change
        number, side = _position(master, index, numbers)
        rows.append(((number, side, index), cell, found))
    if not submission.is_script:
        for holder, names in elsewhere.items():
            submission.notes.append(f"took {listed(names)} from cell {holder + 1}")
    tests = {own for index, own in placed.items() if is_test(master.cells[index])}
    for count, piece in enumerate(loose):
        cell = NotebookNode(cell_type="code", id=f"student-{count}", source=piece.source)
        cell.update(metadata={}, outputs=[], execution_count=None)
        side = _BEFORE if piece.cell in tests else _AFTER
        rows.append(((order[piece.cell], side, count), cell, piece.found))

    rows.sort(key=lambda row: row[0])
    cells = [cell for _, cell, _ in rows]
    ours = [n for n, cell in enumerate(cells) if is_supplied(cell) or is_test(cell)]
    return Rebuilt(
        NotebookNode(master, cells=cells),
        {number: found for number, (_, _, found) in enumerate(rows) if found},
        sorted(ours, key=lambda number: rows[number][0][2]),
        unanswered,
    )


def _position(master: NotebookNode, index: int, numbers: dict[int, int]) -> tuple[float, int]:
    """Where the student has it. If it is gone: supplied code early, and anything else late."""
    if index in numbers:
        return numbers[index], _AT
    if is_supplied(master.cells[index]):
        earlier = [other for other in numbers if other < index]
        return (numbers[max(earlier)] if earlier else -1), _FAR_AFTER
    later = [other for other in numbers if other > index]
    return (numbers[min(later)] if later else math.inf), _FAR_BEFORE


def _new_around(
    cell: NotebookNode, index: int, numbers: dict[int, int], known: Origins
) -> list[Cell]:
    """What the student wrote in this answer cell, and in new cells just above or below it."""
    above = numbers.get(max((other for other in numbers if other < index), default=-1), -1)
    below = numbers.get(min((other for other in numbers if other > index), default=-1), math.inf)
    return [
        own
        for number, (own, origin) in enumerate(known.items())
        if origin == index or (origin is None and above < number < below)
        if own.source.strip() not in ("", cell.source.strip())
    ]


def _note_labels(master: NotebookNode, submission: Submission) -> None:
    counts = Counter(own.grade_id for own in submission.cells if own.grade_id)
    if not counts:
        if not submission.is_script:
            submission.notes.append("all cell metadata was missing")
        return
    labels = [label for label in map(grade_id, master.cells) if label]
    for state, names in {
        "duplicated": [label for label in labels if counts[label] > 1],
        "missing": [label for label in labels if not counts[label]],
    }.items():
        if len(names) <= 2:
            submission.notes += [f"cell {name} was {state}" for name in names]
        else:
            submission.notes.append(f"cells {listed(names)} were {state}")
