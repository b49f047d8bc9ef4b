"""A submission's folder: which file contains the work, when it came, and whether it has changed."""

import hashlib
import os
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from nbgrader.utils import parse_utc

from ..code.cell import Code
from ..files import TOUR, files_in, is_notebook, text_of
from ..words import listed
from .parsing import MAX_BYTES, NotGraded, Submission, content_of, is_script, parse

MAX_NOTEBOOKS = 20
MAX_RECEIPT_BYTES = 1000
# nbgrader's exchange needs these two to send feedback back.
RECEIPTS = ("timestamp.txt", "submission_secret.txt")
_NOT_WORK = {*RECEIPTS, TOUR, "blackboard-receipt.txt"}
_DEFINED_NAME = re.compile(r"\b(?:def|class) +(\w+)")


@dataclass
class _Candidate:
    """A notebook or script that has the assignment's exercises, so it could be the one to grade."""

    name: str
    submission: Submission
    started: set[str]  # the answers that the student has worked on

    @property
    def sources(self) -> list[str]:
        return [cell.source for cell in self.submission.cells]


def files(folder: Path) -> dict[str, Path]:
    """The student's real files. A link could point at the solutions or at another's work."""
    return {name: path for name, path in files_in(folder).items() if _is_real(path)}


def _is_real(path: Path) -> bool:
    return os.path.isfile(path) and not path.is_symlink()


def digest(folder: Path) -> str:
    """A digest of the files. One that is too large or unreadable counts by name and size only."""
    total = hashlib.sha256()
    for name, path in files(folder).items():
        size = path.stat().st_size
        total.update(repr((name, size)).encode())
        if size <= MAX_BYTES and os.access(path, os.R_OK):
            total.update(path.read_bytes())
    return total.hexdigest()


def receipts(folder: Path) -> dict[str, bytes]:
    """The content of each receipt that is there, by its name."""
    contents = {}
    for name in RECEIPTS:
        path = folder / name
        if _is_real(path) and os.access(path, os.R_OK) and path.stat().st_size < MAX_RECEIPT_BYTES:
            contents[name] = path.read_bytes()
    return contents


def timestamp(folder: Path) -> datetime | None:
    """The time as nbgrader reads it, which the gradebook must have. Lateness uses `stamps`."""
    try:
        text = receipts(folder)["timestamp.txt"].decode("utf-8-sig")
        when: datetime = parse_utc(text.strip())
    except (KeyError, ValueError, OverflowError):
        return None
    return when


def read(
    folder: Path, assignment: str, skeletons: dict[str, str], given: Collection[str]
) -> Submission:
    """The notebook or .py file with the most answers filled in, whatever its name or subfolder.

    `skeletons` has each answer cell as it was handed out, and `given` the handout's data files.
    """
    expected_name = f"{assignment}.ipynb"
    paths = _work_files(folder, given)
    candidates, damage = _read_candidates(paths, assignment, skeletons)
    best = _best(candidates, expected_name)
    candidate_names = {candidate.name for candidate in candidates}
    other_files = {name: path for name, path in paths.items() if name not in candidate_names}
    if not best.started and other_files:
        causes = "; ".join(damage) if damage else f"the work may be in {listed(other_files)}"
        raise NotGraded(
            f"{best.name} is blank, and {causes}. Put the work in it, or remove the rest"
        )

    submission = best.submission
    submission.notes += _notes_on_choice(best.name, expected_name, other_files)
    submission.concerns += damage
    if rivals := _rivals(best, candidates, other_files, skeletons):
        submission.concerns.append(f"graded {best.name}, but {listed(rivals)} has answers too")
    return submission


def has_no_answers(submission: Submission, skeletons: dict[str, str]) -> bool:
    """Whether it has this assignment's exercises, and none of them is more than its skeleton."""
    return _has_exercises(submission, skeletons) and not _started(submission, skeletons)


def _work_files(folder: Path, given: Collection[str]) -> dict[str, Path]:
    """The files that did not come from the handout or a platform, by a name that can be printed."""
    not_work = _NOT_WORK | {Path(name).name for name in given}
    paths = {}
    for name, path in files(folder).items():
        if path.name not in not_work and "puzzlekit/" not in name:
            printable_name = name.encode(errors="replace").decode()
            paths[printable_name] = path
    return paths


def _read_candidates(
    paths: dict[str, Path], assignment: str, skeletons: dict[str, str]
) -> tuple[list[_Candidate], list[str]]:
    """At least one file that has the exercises, and what is wrong with each damaged file."""
    candidates = []
    damage = []
    mismatches = []
    for name in _worth_reading(paths, skeletons):
        try:
            submission = parse(name, content_of(paths[name]), skeletons)
        except NotGraded as problem:
            damage.append(f"{name} {problem}")
            continue
        if _has_exercises(submission, skeletons):
            candidates.append(_Candidate(name, submission, _started(submission, skeletons)))
        else:
            mismatches.append(f"{name} contains none of the exercises of {assignment}")
    if candidates:
        return candidates, damage
    if damage or mismatches:
        raise NotGraded("; ".join(damage + mismatches))
    raise NotGraded(f"no notebook; found {listed(paths) or 'nothing'}")


def _worth_reading(paths: dict[str, Path], answers: Collection[str]) -> list[str]:
    """The names of the notebooks, and of the scripts that define an answer."""
    notebooks = [name for name in paths if is_notebook(name)]
    if not notebooks:
        notebooks = [name for name in paths if name.endswith(".json")]
    if len(notebooks) > MAX_NOTEBOOKS:
        raise NotGraded(f"{len(notebooks)} notebooks were submitted; the limit is {MAX_NOTEBOOKS}")
    scripts = [name for name in paths if is_script(name) and _defines_any(paths[name], answers)]
    return notebooks + scripts[:MAX_NOTEBOOKS]


def _has_exercises(submission: Submission, answers: Collection[str]) -> bool:
    """Whether any cell is labelled as one of these answers, or defines one."""
    if any(cell.grade_id in answers for cell in submission.cells):
        return True
    for cell in submission.cells:
        code = Code.of(cell.source)
        if any(name in answers for name in code.defines | code.started):
            return True
    return False


def _started(submission: Submission, skeletons: dict[str, str]) -> set[str]:
    """The answers that are more than their skeleton."""
    started: set[str] = set()
    for cell in submission.cells:
        if cell.is_ours:
            continue
        code = Code.of(cell.source)
        assigned = code.binds - code.defines
        started |= (code.started | assigned) & skeletons.keys()
        # A written answer, or one that is no function, shows only in its cell.
        is_other_answer = cell.grade_id in skeletons and cell.grade_id not in code.defines
        if is_other_answer and cell.is_filled_in(skeletons[cell.grade_id]):
            started.add(cell.grade_id)
    return started


def _best(candidates: list[_Candidate], expected_name: str) -> _Candidate:
    """The one with the most answers. A tie goes to the expected name, and then to a notebook."""

    def rank(candidate: _Candidate) -> tuple[int, bool, bool, str]:
        name = candidate.name
        return len(candidate.started), name == expected_name, not is_script(name), name

    return max(candidates, key=rank)


def _notes_on_choice(chosen: str, expected_name: str, other_files: Collection[str]) -> list[str]:
    notes = []
    if chosen != expected_name:
        notes.append(f"graded {chosen}")
    if modules := [name for name in other_files if is_script(name)]:
        notes.append(f"ignored {listed(modules)}: only one file is graded")
    return notes


def _rivals(
    best: _Candidate,
    candidates: list[_Candidate],
    other_files: dict[str, Path],
    skeletons: dict[str, str],
) -> list[str]:
    """The files with another version of the work, or with an answer that the best one lacks."""
    rivals = [other.name for other in candidates if other.started and other.sources != best.sources]
    lacking = skeletons.keys() - best.started
    rivals += [name for name, path in other_files.items() if _defines_any(path, lacking)]
    return rivals


def _defines_any(path: Path, answers: Collection[str]) -> bool:
    """Whether a file of any kind contains the definition of one of these answers."""
    try:
        text = text_of(content_of(path))
    except NotGraded:
        return False
    return any(name in answers for name in _DEFINED_NAME.findall(text))
