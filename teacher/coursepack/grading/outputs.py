"""The graded notebook as it is stored, with what each cell showed."""

import json
from typing import Any

from puzzlekit.language import speaking
from puzzlekit.outcome import MIME_TYPE, Failure, Outcome
from puzzlekit.render import outcome_html

from ..course.dutch import after_handing_in
from ..master.cells import grade_id, is_test
from ..submission.inert import storable
from .execution import Execution
from .failures import cell_errors
from .jupyter import Shown

PRINTED_CHARACTERS = 2000
Output = dict[str, Any]  # in nbformat's layout


def as_json(execution: Execution, shown: Shown | None, masters_language: str) -> bytes:
    """The notebook with what a kernel has `shown`, or else with how it ran as written."""
    errors = cell_errors(execution)
    for index, cell in enumerate(execution.notebook.cells):
        if is_test(cell):
            # The outcome says the rest.
            pictures = [output for output in (shown or {}).get(index, []) if _is_picture(output)]
            with speaking(masters_language):  # as the outcome is, and only the teacher sees it so
                cell["outputs"] = [*pictures, _result(execution.outcomes[grade_id(cell)])]
        elif shown and index in shown:
            cell["outputs"] = shown[index]
        elif cell.cell_type == "code":
            cell["outputs"] = _printed(execution, index) + _first_error(errors.get(index, []))
    return json.dumps(execution.notebook, default=vars).encode()


def _is_picture(output: Output) -> bool:
    return str(output.get("data", {}).get("text/html")).startswith("<img")


def _result(outcome: Outcome) -> Output:
    data = {
        "text/plain": f"{outcome.score:g}",
        "text/html": outcome_html(outcome, reveal=True),
        MIME_TYPE: outcome,
    }
    return {"output_type": "execute_result", "data": data, "metadata": {}, "execution_count": None}


def _printed(execution: Execution, index: int) -> list[Output]:
    replies = [step.reply for step in execution.as_written.steps if step.request.cell == index]
    text = "".join(reply.output for reply in replies if reply)[:PRINTED_CHARACTERS]
    return [{"output_type": "stream", "name": "stdout", "text": storable(text)}] if text else []


def _first_error(failures: list[Failure]) -> list[Output]:
    """The traceback is for the teacher. An error's text may repeat a hidden test's input."""
    return [
        {
            "output_type": "error",
            "ename": failure.kind,
            "evalue": storable(f"{after_handing_in(failure).message}\n{failure.line or ''}"),
            "traceback": [storable(f"{failure.result or failure.message}\n{failure.line or ''}")],
        }
        for failure in failures[:1]
    ]
