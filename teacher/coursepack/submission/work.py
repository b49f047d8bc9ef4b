"""Whether an attempt has work in it, and which of its files has the most."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..code import Code
from ..course.errors import CourseError, NotGraded
from ..course.files import TOUR, is_notebook, text_of
from ..course.messages import listed
from ..master.assignment import Assignment
from ..master.cells import is_graded_manually
from .folder import EXCHANGE_FILES, real_files
from .optional_work import without_optional_work
from .own_code import find_origins
from .parsing import Submission, content_of, is_script, parse

MAX_NOTEBOOKS = 20
UNTOUCHED = "no answer is filled in: it looks like the untouched handout"
_NOT_WORK = {*EXCHANGE_FILES, TOUR, "blackboard-receipt.txt"}
_DEFINED_NAME = re.compile(r"\b(?:def|class) +(\w+)")
_NOTEBOOK = re.compile(r'\s*\{.*?"cell_type"', re.S)

_Files = dict[str, Path | bytes]  # on the disk or in a download, by name


@dataclass
class _Candidate:
    """A notebook or script that has the assignment's exercises, so it could be the one to grade."""

    name: str
    submission: Submission
    started: set[str]  # the answers that the student has worked on

    @property
    def sources(self) -> list[str]:
        return [cell.source for cell in self.submission.cells]


def has_work(assignment: Assignment, files: Mapping[str, Path | bytes]) -> bool:
    """Whether there is a notebook or a script other than the untouched handout.

    A damaged one counts, so that `grade` reports it and no earlier attempt passes for it.
    """
    try:
        candidates, damage, mismatches = _read_all(assignment, _own_files(assignment, files))
    except (CourseError, NotGraded):  # collecting goes on while the master is broken
        return any(is_notebook(name) or is_script(name) for name in files)
    is_started = any(not is_untouched(assignment, one.submission) for one in candidates)
    return is_started or bool(damage or mismatches)


def is_untouched(assignment: Assignment, submission: Submission) -> bool:
    """Whether nothing in a submission can earn a point."""
    if _started(submission, assignment.skeletons):
        return False
    if not any(map(is_graded_manually, assignment.master.cells)):
        return True
    origins = find_origins(assignment.master, submission)
    new_cells = [cell for cell, origin in origins.items() if origin is None and not cell.is_ours]
    return not any(cell.source.strip() for cell in new_cells)


def read_submission(assignment: Assignment, folder: Path) -> Submission:
    """The notebook or .py file with the most answers filled in, whatever its name or subfolder."""
    expected_name = f"{assignment.name}.ipynb"
    skeletons = assignment.skeletons
    paths = _own_files(assignment, real_files(folder))
    candidates, damage, mismatches = _read_all(assignment, paths)
    if not candidates:
        no_notebook = f"no notebook; found {listed(paths) or 'nothing'}"
        raise NotGraded("; ".join(damage + mismatches) or no_notebook)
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


def _own_files(assignment: Assignment, files: Mapping[str, Path | bytes]) -> _Files:
    """The files that did not come from the handout or a platform, by a name that can be printed."""
    not_work = _NOT_WORK | {Path(name).name for name in assignment.data}
    own = {}
    for name, file in files.items():
        if Path(name).name not in not_work and "puzzlekit/" not in name:
            printable_name = name.encode(errors="replace").decode()
            own[printable_name] = file
    return own


def _read_all(
    assignment: Assignment, files: _Files
) -> tuple[list[_Candidate], list[str], list[str]]:
    """The files that have the exercises, a line for each damaged one, and one for each other."""
    skeletons = assignment.skeletons
    candidates = []
    damage = []
    mismatches = []
    for name in _worth_reading(files, skeletons):
        try:
            submission = parse(name, content_of(files[name]), skeletons)
        except NotGraded as problem:
            damage.append(f"{name} {problem}")
            continue
        submission = without_optional_work(submission, assignment.handout)
        if _has_exercises(submission, skeletons):
            candidates.append(_Candidate(name, submission, _started(submission, skeletons)))
        else:
            mismatches.append(f"{name} contains none of the exercises of {assignment.name}")
    return candidates, damage, mismatches


def _worth_reading(files: _Files, answers: Collection[str]) -> list[str]:
    """The names of the notebooks, however they were renamed, and of the scripts with an answer."""
    notebooks = [name for name in files if is_notebook(name) or _NOTEBOOK.match(_text(files[name]))]
    if len(notebooks) > MAX_NOTEBOOKS:
        raise NotGraded(f"{len(notebooks)} notebooks were submitted; the limit is {MAX_NOTEBOOKS}")
    scripts = [name for name in files if is_script(name) and _defines_any(files[name], answers)]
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
    other_files: _Files,
    skeletons: dict[str, str],
) -> list[str]:
    """The files with another version of the work, or with an answer that the best one lacks."""
    rivals = [other.name for other in candidates if other.started and other.sources != best.sources]
    lacking = skeletons.keys() - best.started
    rivals += [name for name, path in other_files.items() if _defines_any(path, lacking)]
    return rivals


def _defines_any(file: Path | bytes, answers: Collection[str]) -> bool:
    """Whether a file of any kind contains the definition of one of these answers."""
    return any(name in answers for name in _DEFINED_NAME.findall(_text(file)))


def _text(file: Path | bytes) -> str:
    try:
        return text_of(content_of(file))
    except NotGraded:
        return ""
