"""What only a live notebook needs: following its cells as they run, and its stop button."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from . import session
from .causes import Cause
from .language import tr
from .syntax import bound_names, parse, places_of


class _Run(NamedTuple):
    cell: str  # the editor's id for it, or else its source
    source: str = ""
    made: dict[str, str] = {}  # by name, the statement that gave it its value
    failed: bool = False
    is_restored: bool = False  # the student has deleted the cell, and undone that


_runs: list[_Run] = []


def follow(shell: Any) -> None:
    """Hear of each cell that runs."""
    # What ran before this import. At least one run is noted, for `is_live`.
    for source in shell.history_manager.input_hist_parsed[:-1] or [""]:
        _adopt_earlier_runs(source, source)
        _runs.append(_Run(source, source, _made(source), failed=not parse(source).body))
    shell.events.register("pre_run_cell", partial(_before_cell, shell))
    shell.events.register("post_run_cell", partial(_after_cell, shell))


def is_live() -> bool:
    """Whether a student is working in this notebook, and may change its code at any time."""
    return bool(_runs)


def sources() -> list[str]:
    """The code of each cell that the editor has named, as it last ran."""
    return [run.source for run in _present().values() if run.cell != run.source]


def outdated(name: str) -> Cause | None:
    """Why the kernel's `name` is not the one that the notebook now defines, if it is not."""
    present = _present()
    for run in reversed(_runs):
        now = present[run.cell]
        if name in run.made and name in session.namespace():
            if run is now or any(run.made[name] == one.made.get(name) for one in present.values()):
                return None
            cause = Cause.NO_LONGER_WRITTEN if now.source else Cause.CELL_REMOVED
            return Cause.CELL_FAILED if now.failed else cause
        # A pattern and not a parser, since the cell may have a syntax error.
        if run is now and run.failed and re.search(rf"^(def|class) +{name}\b", run.source, re.M):
            return Cause.CELL_FAILED
    return None


def _present() -> dict[str, _Run]:
    return {run.cell: run for run in _runs}


def _request(shell: Any) -> tuple[str, list[str]]:
    """The id of the cell that is running, and of those just deleted. Only an editor sends these."""
    metadata = getattr(shell, "parent_header", {}).get("metadata") or {}
    cell = metadata.get("cellId") or metadata.get("colab", {}).get("cell_id", "")
    return cell, metadata.get("deletedCells", [])


def _before_cell(shell: Any, info: object) -> None:
    _, deleted = _request(shell)
    gone = [run for run in _present().values() if run.cell in deleted and not run.is_restored]
    _runs.extend(_Run(run.cell) for run in gone)


def _after_cell(shell: Any, result: Any) -> None:
    if result is None or result.info is None:  # IPython could not start the cell
        return
    cell, deleted = _request(shell)
    error = result.error_before_exec or result.error_in_exec
    source = re.sub(r"\A%%", "#", result.info.raw_cell)  # the code under `%%time` is still code
    if not result.error_before_exec:
        source = shell.transform_cell(source)
    if cell and cell not in _present():
        _adopt_earlier_runs(cell, source)
    made = _made(source, error) if shell.user_ns is session.namespace() else {}  # see `apart`
    _runs.append(_Run(cell or source, source, made, bool(error), is_restored=cell in deleted))
    blank_top = re.findall(r"\A\s*\n", result.info.raw_cell)
    session.blank_lines[source.strip()] = "".join(blank_top).count("\n")


def _made(source: str, error: BaseException | None = None) -> dict[str, str]:
    """The statement behind each name that a cell set before it came to this error."""
    lines = source.split("\n")
    end = next((number for _, number in places_of(error)), 0) if error else len(lines) + 1
    made: dict[str, str] = {}
    for node in parse(source).body:
        last = node.end_lineno or node.lineno
        if last < end:
            made |= dict.fromkeys(bound_names(node), "\n".join(lines[node.lineno - 1 : last]))
    return made


def _adopt_earlier_runs(cell: str, source: str) -> None:
    """Know a cell by its text, since its runs before the set-up cell have left no id."""
    import difflib  # slow to import

    for old in _present().values():
        needed = 0.95 if "NotImplementedError" in old.source else 0.8  # skeletons look alike
        likeness = difflib.SequenceMatcher(None, old.source.split(), source.split())
        if old.cell == old.source and likeness.ratio() >= needed:
            _runs[:] = [run._replace(cell=cell) if run.cell == old.cell else run for run in _runs]


class Stopped(KeyboardInterrupt):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the traceback."""
        return [tr("Je hebt deze cel gestopt voordat hij klaar was.")]


@contextmanager
def brief_stop() -> Iterator[None]:
    """The stop button still ends the cell and Run All, but with one line."""
    try:
        yield
    except KeyboardInterrupt:
        raise Stopped from None
