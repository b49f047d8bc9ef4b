"""Puts the kernel in the sandbox when nbgrader itself autogrades an assignment."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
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


@contextmanager
def isolated(course: Course, assignment: str) -> Iterator[None]:
    """Within this, nbgrader runs notebooks in the sandbox. The model solution must pass there."""
    if assignment in course.config.Coursepack.get("unisolated", []):
        log.warning("%s is graded WITHOUT isolation, as nbgrader_config.py asks.", assignment)
        yield
        return
    with open_sandbox(course, {}) as sandbox:

        def preprocess(execute: Any, notebook: NotebookNode, resources: Any) -> Any:
            return _execute(execute, sandbox, notebook, resources)

        with patches.EXECUTE.replaced_by(preprocess):
            _try_model(course, assignment)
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


def _try_model(course: Course, assignment: str) -> None:
    """Runs the teacher's notebooks as a submission, in a copy of their folder."""
    with tempfile.TemporaryDirectory() as copy:
        shutil.copytree(course.source(assignment), copy, dirs_exist_ok=True)
        for path in sorted(Path(copy).glob("*.ipynb")):
            try:
                cause = _missed(course, assignment, path)
            except (RuntimeError, KeyError, TimeoutError) as error:
                cause = f"its kernel fails ({error})"
            if cause:
                names = {"assignment": assignment, "notebook": path.name}
                raise CourseError(_STOPPED.format(**names, cause=cause))


def _missed(course: Course, assignment: str, path: Path) -> str:
    """The tests that this notebook fails, and its first error. Empty if it earns every point."""
    notebook = nbformat.read(path, as_version=4)
    names = {"assignment": assignment, "notebook": path.stem, "db_url": course.directory.db_url}
    resources = {"nbgrader": names, "metadata": {"path": str(path.parent)}}
    for step in (OverwriteCells, Execute):  # the first puts in the tests as they were generated
        step(config=course.config, log=quiet).preprocess(notebook, resources)
    missed = []
    for cell in filter(is_test, notebook.cells):
        score, worth = determine_grade(cell)
        if score < worth:
            missed.append(grade_id(cell))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    errors = [f"{output.ename}: {output.evalue}" for output in outputs if "ename" in output]
    return " after ".join([f"it fails {listed(missed)}", *errors[:1]]) if missed else ""
