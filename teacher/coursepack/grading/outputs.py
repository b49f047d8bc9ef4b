"""The graded notebook as it is stored, with what each cell showed."""

import json
from collections import Counter, defaultdict
from typing import Any

from puzzlekit.outcome import MIME_TYPE, Failure, Outcome
from puzzlekit.render import outcome_html

from ..course import dutch
from ..master.cells import grade_id, is_test
from .execution import Execution
from .figures import redrawn
from .findings import cell_errors
from .limits import OUTPUT_CHARACTERS
from .sandbox.inside.gallery import MOST_FIGURES
from .sandbox.inside.protocol import Role

Output = dict[str, Any]  # in nbformat's layout


def as_json(execution: Execution) -> bytes:
    """The notebook with its outputs."""
    _write_outputs(execution)
    return json.dumps(execution.notebook, default=vars).encode()


def _write_outputs(execution: Execution) -> None:
    """Fills the notebook's code cells. The student's own cells show how they ran as written."""
    printed = _printed(execution)
    figures = _figures(execution)
    errors = cell_errors(execution)
    for index, cell in enumerate(execution.notebook.cells):
        if cell.cell_type != "code":
            continue
        outputs = []
        if is_test(cell):
            outputs.append(_result(execution.outcomes[grade_id(cell)]))
        elif printed[index]:
            outputs.append(_stream(printed[index]))
        outputs += figures[index]
        if index in errors:
            outputs.append(_error(errors[index][0]))
        cell["outputs"] = outputs


def _printed(execution: Execution) -> defaultdict[int, str]:
    """What each cell printed, by its index."""
    printed: defaultdict[int, str] = defaultdict(str)
    for step in execution.as_written.steps:
        if step.reply:
            printed[step.request.cell] += step.reply.output
    return printed


def _figures(execution: Execution) -> defaultdict[int, list[Output]]:
    """The figures of each cell, by its index, and a line for a cell that lacks some."""
    outputs = defaultdict(list)
    counts: Counter[int] = Counter()  # by manually graded cell
    for step in execution.as_written.steps:
        if step.request.role != Role.FIGURES or not step.reply:
            continue
        index = step.request.cell
        owner = execution.drawing_cells[index]
        within_limit = step.reply.figures[: MOST_FIGURES - counts[owner]]
        counts[owner] += len(within_limit)
        pictures = list(filter(None, map(redrawn, within_limit)))
        outputs[index] = [_display({"image/png": picture}) for picture in pictures]
        if len(pictures) < len(step.reply.figures):
            left_out = dutch.FIGURES_LEFT_OUT.format(most=MOST_FIGURES)
            outputs[index].append(_display({"text/plain": left_out}))
    return outputs


def _display(data: dict[str, str]) -> Output:
    return {"output_type": "display_data", "data": data, "metadata": {}}


def _result(outcome: Outcome) -> Output:
    data = {
        "text/plain": f"{outcome.score:g}",
        "text/html": outcome_html(outcome, reveal=True),
        MIME_TYPE: outcome,
    }
    return {"output_type": "execute_result", "data": data, "metadata": {}, "execution_count": None}


def _stream(text: str) -> Output:
    return {"output_type": "stream", "name": "stdout", "text": _storable(text)}


def _error(failure: Failure) -> Output:
    """The traceback is for the teacher. An error's text may repeat a hidden test's input."""
    for_student = _storable(f"{failure.message}\n{failure.line}".strip())
    traceback = [
        _storable(line) for line in (failure.result or failure.message, failure.line) if line
    ]
    return {
        "output_type": "error",
        "ename": failure.kind,
        "evalue": for_student,
        "traceback": traceback,
    }


def _storable(text: str) -> str:
    """The start of a text, with a question mark for what UTF-8 can't encode."""
    return text[:OUTPUT_CHARACTERS].encode(errors="replace").decode()
