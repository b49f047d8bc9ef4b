"""Puts the kernel in the sandbox when nbgrader itself autogrades an assignment."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client import KernelManager
from nbformat import NotebookNode
from nbgrader.preprocessors import Execute, OverwriteCells
from nbgrader.utils import determine_grade

from .. import patches
from ..course import Course
from ..course.errors import CourseError
from ..course.messages import listed, log, quiet
from ..grading.sandbox import Sandbox, open_sandbox
from ..grading.sandbox.kernel import SandboxedKernel
from ..master.cells import grade_id, is_test

_STOPPED = (
    "{assignment} is not autograded, because the model solution in {notebook} can't earn its "
    "points in the sandbox: {cause}. There, code has only Python and the assignment's own folder, "
    "and no network. Put what it needs in that folder. To run students' code with your own "
    'permissions instead, add `c.Coursepack.unisolated = ["{assignment}"]` to nbgrader_config.py.'
)


@dataclass
class _Trial:
    """What one of the teacher's notebooks earns as a submission."""

    scores: dict[str, float] = field(default_factory=dict)  # of its test cells
    error: str = ""  # the first
    is_short: bool = False  # of some points


@contextmanager
def isolated(course: Course, assignment: str) -> Iterator[None]:
    """Within this, nbgrader runs notebooks in the sandbox. The model must do no worse there."""
    if assignment in course.config.Coursepack.get("unisolated", []):
        log.warning("%s is graded WITHOUT isolation, as nbgrader_config.py asks.", assignment)
        yield
        return
    with open_sandbox(course, {}) as sandbox:

        def preprocess(execute: Any, notebook: NotebookNode, resources: Any) -> Any:
            return _execute(execute, sandbox, notebook, resources)

        for path in sorted(course.source(assignment).glob("*.ipynb")):
            with patches.EXECUTE.replaced_by(preprocess):
                inside = _try_model(course, assignment, path.name)
            if inside.is_short:  # which may be by design, so see what it earns outside
                _refuse_if_worse(
                    inside, _try_model(course, assignment, path.name), assignment, path
                )
        with patches.EXECUTE.replaced_by(preprocess):
            yield


def _execute(execute: Any, sandbox: Sandbox, notebook: NotebookNode, resources: Any) -> Any:
    home = Path(resources["metadata"]["path"]).resolve()
    name = execute.kernel_name or notebook.metadata.get("kernelspec", {}).get("name", "python3")
    spec: Any = KernelManager(kernel_name=name, config=execute.config).kernel_spec
    with sandbox.room(shutil.which(spec.argv[0]) or sys.executable, home) as room:
        kernel = SandboxedKernel(room, kernel_name=name, config=execute.config, log=quiet)
        execute.shutdown_kernel = "immediate"
        patches.use_kernel(execute, kernel)
        try:
            executed = patches.EXECUTE.original(execute, notebook, resources)
        finally:
            _remove_links(home)
        if refused := listed(room.refusals()):
            log.warning("In %s the guard refused to %s, which may have cost points.", home, refused)
    return executed


def _remove_links(folder: Path) -> None:
    """nbgrader goes on to write and copy these files, and would follow a link out of the folder."""
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files):
            if path.is_symlink() or not (path.is_file() or path.is_dir()):
                path.unlink()


def _try_model(course: Course, assignment: str, name: str) -> _Trial:
    """Runs it in a copy of its folder."""
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(course.source(assignment), copy, dirs_exist_ok=True)
        path = Path(copy, name)
        notebook = nbformat.read(path, as_version=4)
        names = {"assignment": assignment, "notebook": path.stem, "db_url": course.directory.db_url}
        resources = {"nbgrader": names, "metadata": {"path": copy}}
        try:
            for step in (OverwriteCells, Execute):  # the first puts in the tests as generated
                step(config=course.config, log=quiet).preprocess(notebook, resources)
        except (RuntimeError, KeyError, TimeoutError) as error:
            return _Trial(error=f"a failure of its kernel ({error})", is_short=True)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    errors = [f"{output.ename}: {output.evalue}" for output in outputs if "ename" in output]
    trial = _Trial(error=errors[0] if errors else "")
    for cell in filter(is_test, notebook.cells):
        with suppress(ValueError):  # it gives more than it is worth, which each student's run says
            trial.scores[grade_id(cell)], worth = determine_grade(cell)
            trial.is_short |= trial.scores[grade_id(cell)] < worth
    return trial


def _refuse_if_worse(inside: _Trial, outside: _Trial, assignment: str, notebook: Path) -> None:
    if missed := [
        cell for cell, score in outside.scores.items() if inside.scores.get(cell, 0) < score
    ]:
        cause = " after ".join(filter(None, [f"it fails {listed(missed)}", inside.error]))
        raise CourseError(
            _STOPPED.format(assignment=assignment, notebook=notebook.name, cause=cause)
        )
