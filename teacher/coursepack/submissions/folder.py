"""A hand-in's folder: which file holds the work, when it came, and whether it has changed."""

import hashlib
import os
import re
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from ..code.cell import Code
from ..files import TOUR, files_in, is_notebook, text_of
from ..words import listed
from .parsing import MAX_BYTES, NotGraded, Submission, content_of, is_script, parse

MAX_NOTEBOOKS = 20
# nbgrader's exchange needs these two to send feedback back.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")
_NOT_WORK = {*RECEIPTS, TOUR, "blackboard-receipt.txt"}


def files(folder: Path) -> dict[str, Path]:
    """The student's real files. A link could point at the solutions or at another's work."""
    return {name: path for name, path in files_in(folder).items() if _is_real(path)}


def _is_real(path: Path) -> bool:
    return os.path.isfile(path) and not path.is_symlink()


def digest(folder: Path) -> str:
    total = hashlib.sha256()
    for name, path in files(folder).items():
        size = path.stat().st_size
        total.update(repr((name, size)).encode())
        if size <= MAX_BYTES and os.access(path, os.R_OK):
            total.update(path.read_bytes())
    return total.hexdigest()


def receipts(folder: Path) -> dict[str, bytes]:
    paths = [folder / name for name in RECEIPTS]
    return {
        path.name: path.read_bytes()
        for path in paths
        if _is_real(path) and os.access(path, os.R_OK) and path.stat().st_size < 1000
    }


def timestamp(folder: Path) -> datetime | None:
    """The time of hand-in, in UTC as nbgrader has it."""
    try:
        when: datetime = parse_utc(receipts(folder)["timestamp.txt"].decode("utf-8-sig").strip())
    except (KeyError, ValueError, OverflowError):
        return None
    return when


def read(
    folder: Path, assignment: str, skeletons: dict[str, str], given: Collection[str]
) -> Submission:
    """The notebook or .py file with the most answers filled in, whatever its name or subfolder.

    `skeletons` has each answer cell as it was handed out, and `given` the handout's data files.
    """
    ours = {*_NOT_WORK, *(Path(name).name for name in given)}
    paths = {
        name.encode(errors="replace").decode(): path
        for name, path in files(folder).items()
        if path.name not in ours and "puzzlekit/" not in name
    }
    readable, unreadable = _candidates(paths, assignment, skeletons)
    started = {name: _started(found, skeletons) for name, found in readable.items()}
    expected = f"{assignment}.ipynb"
    best = max(readable, key=lambda n: (len(started[n]), n == expected, not is_script(n), n))
    submission, others = readable[best], [name for name in paths if name not in readable]
    if not started[best] and others:
        causes = "; ".join(unreadable) or f"the work may be in {listed(others)}"
        raise NotGraded(f"{best} is blank, and {causes}. Put the work in it, or remove the rest")
    submission.concerns += unreadable
    if best != expected:
        submission.notes.append(
            f"graded {best} as one cell" if is_script(best) else f"graded {best}"
        )
    sources = {name: [cell.source for cell in found.cells] for name, found in readable.items()}
    rivals = [name for name in readable if started[name] and sources[name] != sources[best]]
    rivals += [name for name in others if _mentions(paths[name], skeletons.keys() - started[best])]
    if rivals:
        submission.concerns.append(f"graded {best}, but {listed(rivals)} has answers too")
    if modules := [name for name in others if is_script(name)]:
        submission.notes.append(f"ignored {listed(modules)}: only one file is graded")
    return submission


def _candidates(
    paths: dict[str, Path], assignment: str, skeletons: dict[str, str]
) -> tuple[dict[str, Submission], list[str]]:
    """The files that hold these exercises, and what is wrong with each damaged notebook."""
    notebooks = list(filter(is_notebook, paths)) or [n for n in paths if n.endswith(".json")]
    if len(notebooks) > MAX_NOTEBOOKS:
        raise NotGraded(f"{len(notebooks)} notebooks were handed in; the limit is {MAX_NOTEBOOKS}")
    scripts = [name for name in paths if is_script(name) and _mentions(paths[name], skeletons)]
    readable, unreadable, foreign = {}, [], []
    for name in notebooks + scripts[:MAX_NOTEBOOKS]:
        try:
            found = parse(name, content_of(paths[name]))
        except NotGraded as problem:
            unreadable.append(f"{name} {problem}")
            continue
        if any(cell.grade_id in skeletons for cell in found.cells) or any(
            (Code.of(cell.source).defines | Code.of(cell.source).started) & skeletons.keys()
            for cell in found.cells
        ):
            readable[name] = found
        else:
            foreign.append(f"{name} holds none of the exercises of {assignment}")
    if not readable:
        nothing = f"no notebook; found {listed(paths) or 'nothing'}"
        raise NotGraded("; ".join(unreadable + foreign) or nothing)
    return readable, unreadable


def _started(submission: Submission, skeletons: dict[str, str]) -> set[str]:
    found: set[str] = set()
    for cell in submission.cells:
        if cell.is_ours:
            continue
        code = Code.of(cell.source)
        found |= code.started & skeletons.keys()
        # A written answer, or one that is no function, shows only in its cell.
        skeleton = skeletons.get(cell.grade_id, cell.source)
        if cell.source.strip() not in ("", skeleton.strip()) and cell.grade_id not in code.defines:
            found.add(cell.grade_id)
    return found


def _mentions(path: Path, answers: Collection[str]) -> bool:
    """Whether a file of any kind holds the definition of one of these answers."""
    with suppress(NotGraded):
        defined = re.findall(r"\b(?:def|class) +(\w+)", text_of(content_of(path)))
        return any(name in answers for name in defined)
    return False
