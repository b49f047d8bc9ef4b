"""What Jupyter shows for a notebook, for a teacher who grades a part of it manually.

The student reads these outputs too. So they come from a kernel of their own, which gets the cells
of the handout and never a hidden test.
"""

import asyncio
import threading
import time
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from puzzlekit import language
from puzzlekit.diagnosis import runaway

from ..course import dutch
from ..course.errors import NotGraded
from ..course.findings import Why
from ..course.messages import quiet
from ..master.assignment import Assignment
from ..master.cells import grade_id, is_illustration, is_solution
from ..submission import inert
from .execution import Execution
from .limits import NOTEBOOK_SECONDS, REPLY_BYTES
from .sandbox import Sandbox
from .sandbox.kernel import SandboxedKernel
from .sandbox.watchdog import Watchdog

Shown = dict[int, list[NotebookNode]]  # each cell's outputs, by its place in the notebook
_SET_UP = "from sys import exit, exit as quit"  # Jupyter's own would end a later cell


class _Client(NotebookClient):
    """Drops what a cell shows beyond its limit, so that endless output can't fill our memory."""

    size = 0

    def output(self, outs: Any, msg: Any, display_id: Any, cell_index: int) -> Any:
        if msg["msg_type"] == "stream":
            msg["content"]["text"] = msg["content"]["text"][: inert.CHARACTERS + 1]
        self.size += len(str(msg["content"]))
        if self.size > REPLY_BYTES and msg["msg_type"] != "error":
            return None
        return super().output(outs, msg, display_id, cell_index)


def shown_by_jupyter(
    execution: Execution, assignment: Assignment, sandbox: Sandbox, cancel: threading.Event
) -> Shown:
    """Runs all cells. After one that ends the kernel, a new kernel runs them without that one."""
    handout = assignment.handout
    ours = {grade_id(cell): cell.source for cell in handout.cells if not is_solution(cell)}
    sources = {-1: _SET_UP}
    for index, cell in enumerate(execution.notebook.cells):
        if index in execution.codes or (is_illustration(cell) and cell.cell_type == "code"):
            is_ours = grade_id(cell) and not is_solution(cell)
            source = ours[grade_id(cell)] if is_ours else cell.source
            sources[index] = assignment.as_read(source, language.current())
    shown: Shown = {}
    deadline = time.monotonic() + NOTEBOOK_SECONDS
    while sources.keys() - shown.keys() and time.monotonic() < deadline and not cancel.is_set():
        try:
            shown = _run(sources, sandbox, cancel) | shown
        except RuntimeError as error:
            raise NotGraded(Why.NO_KERNEL.of(error=str(error))) from None
    return {index: [inert.remark(dutch.tr(dutch.NOT_RUN))] for index in sources} | shown


def _run(sources: dict[int, str], sandbox: Sandbox, cancel: threading.Event) -> Shown:
    """The outputs up to the cell that ends the kernel, if any does. That one leaves `sources`."""
    cells = {index: new_code_cell(source) for index, source in sources.items()}
    shown = {}
    with sandbox.room() as room:
        this_python = KernelSpecManager(kernel_dirs=[])
        kernel = SandboxedKernel(room, kernel_spec_manager=this_python, log=quiet)
        client = _Client(new_notebook(), kernel, allow_errors=True, log=quiet)
        client.nb.cells = list(cells.values())
        client.shutdown_kernel = "immediate"
        client.iopub_timeout = NOTEBOOK_SECONDS

        def interrupt() -> None:
            asyncio.run(kernel.interrupt_kernel())

        with (
            client.setup_kernel(cleanup_kc=True),
            Watchdog(kernel.process, room, cancel, interrupt) as watchdog,
        ):
            for number, (index, cell) in enumerate(cells.items()):
                watchdog.step += 1
                client.size = 0
                try:
                    client.execute_cell(cell, number)
                except DeadKernelError:
                    cell.outputs.append(inert.remark(runaway(watchdog.cause).message))
                    del sources[index]
                if client.size > REPLY_BYTES:
                    cell.outputs.append(inert.remark(dutch.tr(dutch.CUT_OFF)))
                shown[index] = cell
                if index not in sources:
                    break
    return {index: inert.outputs(cell.outputs) for index, cell in shown.items()}
