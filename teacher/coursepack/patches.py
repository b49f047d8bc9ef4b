"""Every place where we change nbgrader or nbconvert, or use one of their private names.

Each is here because they offer no setting or plug-in for it. tests/test_patches.py says what each
one relies on, and fails when a new version changes that.
"""

import glob
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbconvert.preprocessors import ExecutePreprocessor
from nbgrader import api, converters
from nbgrader.apps import api as formgrader
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.exchange import default as exchange
from sqlalchemy import URL, Engine, create_engine

Function = Callable[..., Any]


@contextmanager
def attributes_set(owner: object, **values: object) -> Iterator[None]:
    """As nbgrader's `temp_attrs`, which fails to put the old values back after an error."""
    before = {name: getattr(owner, name) for name in values}
    try:
        for name, value in values.items():
            setattr(owner, name, value)
        yield
    finally:
        for name, value in before.items():
            setattr(owner, name, value)


class Patch:
    """One of their functions or methods. Our replacement can still call the `original`."""

    def __init__(self, owner: object, name: str) -> None:
        self.owner = owner
        self.name = name
        self.original: Function = getattr(owner, name)

    def install(self, replacement: Function) -> None:
        setattr(self.owner, self.name, replacement)

    @contextmanager
    def replaced_by(self, replacement: Function) -> Iterator[None]:
        with attributes_set(self.owner, **{self.name: replacement}):
            yield


# Their preprocessors run too late to find a renamed submission, to choose the order in which
# results are stored, or to keep the last release when a new one fails.
GENERATE_ASSIGNMENT = Patch(converters.GenerateAssignment, "start")
AUTOGRADE = Patch(converters.Autograde, "start")
GENERATE_FEEDBACK = Patch(converters.GenerateFeedback, "start")
# It would show a traceback for one student's dead kernel, and forget that cause.
AUTOGRADE_NOTEBOOK = Patch(converters.Autograde, "convert_single_notebook")
# It would release a page that is no longer true.
RELEASE_FEEDBACK = Patch(exchange.ExchangeReleaseFeedback, "copy_files")
# It takes each student's last attempt, also if that is the untouched handout.
CHOOSE_ATTEMPTS = Patch(exchange.ExchangeCollect, "init_src")
# The Formgrader would show a refusal of ours as a traceback.
CAPTURE_LOG = Patch(formgrader, "capture_log")
# The Formgrader would show a score that is no longer current.
AUTOGRADED_STUDENTS = Patch(formgrader.NbGraderAPI, "get_autograded_students")
# The Formgrader would lack the names of a new class list.
STUDENTS = Patch(formgrader.NbGraderAPI, "get_students")
# It would start the kernel for a student's code with the teacher's permissions.
EXECUTE = Patch(ExecutePreprocessor, "preprocess")
# It puts a folder's path in a URL as it is, where `%20` and `?` mean something else.
CREATE_ENGINE = Patch(api, "create_engine")
# To stamp a new gradebook it runs the program `alembic`, which is slow and may not be on PATH.
SCHEMA_VERSION = Patch(api, "get_alembic_version")


def open_database(url: str, **options: Any) -> Engine:
    file = re.fullmatch(r"sqlite:///(.*gradebook\.db)", url)
    return create_engine(URL.create("sqlite", database=file[1]) if file else url, **options)


@contextmanager
def opening_gradebook() -> Iterator[None]:
    with CREATE_ENGINE.replaced_by(open_database), SCHEMA_VERSION.replaced_by(_schema_version):
        yield


def _schema_version() -> str | None:
    from alembic.script import ScriptDirectory  # slow to import, and only a new gradebook asks

    return ScriptDirectory(ALEMBIC_DIR).get_current_head()


def use_kernel(execute: Any, kernel: object) -> None:
    """nbgrader's Execute takes the class of a kernel manager, but not one that is ready."""
    execute.create_kernel_manager = lambda: kernel


def attempts_in_exchange(collect: Any, student: str, assignment: str) -> list[dict[str, Any]]:
    """All of a student's attempts, newest first. nbgrader's Collect gives only the last."""
    paths = Path(collect.inbound_path).glob(glob.escape(f"{student}+{assignment}+") + "*")
    return list(collect._sort_by_timestamp([collect._path_to_record(str(path)) for path in paths]))
