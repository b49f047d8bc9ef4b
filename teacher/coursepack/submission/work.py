"""Whether an attempt has work in it, and which of its files has the most."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from ..code import Code
from ..course.errors import CourseError, NotGraded
from ..course.files import ENGLISH_TOUR, TOUR, is_notebook, text_of
from ..course.findings import Finding, Why
from ..master.assignment import Assignment
from ..master.cells import is_graded_manually
from ..master.edition import SUFFIX
from .answers import Answers, answers_of, count_answers, started
from .folder import EXCHANGE_FILES, real_files
from .language import as_in_the_master
from .optional_work import without_optional_work
from .own_code import find_origins
from .parsing import Submission, content_of, is_script, parse

MAX_NOTEBOOKS = 20
_NOT_WORK = {*EXCHANGE_FILES, TOUR, ENGLISH_TOUR, "blackboard-receipt.txt"}
_DEFINED_NAME = re.compile(r"\b(?:def|class) +(\w+)")
_NOTEBOOK = re.compile(r'\s*\{.*?"cell_type"', re.S)

_Files = dict[str, Path | bytes]  # on the disk or in a download, by name


@dataclass
class _Candidate:
    """A notebook or script that has the assignment's exercises, so it could be the one to grade."""

    name: str
    submission: Submission
    started: set[str]  # the answers that the student has worked on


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
    if started(submission, assignment.skeletons):
        return False
    if not any(map(is_graded_manually, assignment.master.cells)):
        return True
    origins = find_origins(assignment.master, submission)
    new_cells = [cell for cell, origin in origins.items() if origin is None and not cell.is_ours]
    return not any(cell.source.strip() for cell in new_cells)


def read_submission(assignment: Assignment, folder: Path) -> Submission:
    return submission_in(assignment, real_files(folder))


def submission_in(assignment: Assignment, files: Mapping[str, Path | bytes]) -> Submission:
    """The notebook or .py file with the most answers filled in, whatever its name or subfolder."""
    expected_name = f"{assignment.name}.ipynb"
    paths = _own_files(assignment, files)
    candidates, damage, mismatches = _read_all(assignment, paths)
    if not candidates:
        no_notebook = Why.NO_NOTEBOOK.of(files=list(paths) or "nothing")
        raise NotGraded(*damage + mismatches or [no_notebook])
    best = _best(candidates, expected_name)
    candidate_names = {candidate.name for candidate in candidates}
    other_files = {name: path for name, path in paths.items() if name not in candidate_names}
    if not best.started and other_files:
        raise NotGraded(Why.BLANK.of(file=best.name, files=list(other_files)), *damage)

    best.submission.other_files = list(other_files)
    findings = best.submission.findings
    if best.name not in (expected_name, f"{assignment.name}{SUFFIX}.ipynb"):
        findings.append(Why.OTHER_NAME.of(file=best.name))
    if modules := list(filter(is_script, other_files)):
        findings.append(Why.IGNORED_MODULES.of(files=modules))
    if unreadable := [str(finding.about["file"]) for finding in damage]:
        findings.append(Why.UNREADABLE_FILE.of(file=best.name, others=unreadable))
    if rivals := _rivals(best, candidates, other_files, assignment.skeletons):
        findings.append(Why.RIVAL_FILE.of(file=best.name, others=rivals))
    return best.submission


def work_in(assignment: Assignment, files: Mapping[str, Path | bytes]) -> tuple[int, Answers]:
    """How many answers an attempt has, and those answers. One that can't be read has none."""
    try:
        submission = submission_in(assignment, files)
    except (CourseError, NotGraded):  # collecting goes on while the master is broken
        return 0, {}
    skeletons = assignment.skeletons
    return count_answers(submission, skeletons), answers_of(submission, skeletons)


def _own_files(assignment: Assignment, files: Mapping[str, Path | bytes]) -> _Files:
    """The files that did not come from the handout or a platform, by a name that can be printed."""
    not_work = _NOT_WORK | {Path(name).name for name in assignment.data}
    not_work.discard(f"{assignment.name}.ipynb")  # an assignment may be called tour
    own = {}
    for name, file in files.items():
        if Path(name).name not in not_work and "puzzlekit/" not in name:
            printable_name = name.encode(errors="replace").decode()
            own[printable_name] = file
    return own


def _read_all(
    assignment: Assignment, files: _Files
) -> tuple[list[_Candidate], list[Finding], list[Finding]]:
    """The files that have the exercises, the damaged ones, and the other notebooks."""
    skeletons = assignment.skeletons
    candidates = []
    damage = []
    mismatches = []
    for name in _worth_reading(files, skeletons):
        try:
            submission = parse(name, content_of(name, files[name]), skeletons)
        except NotGraded as problem:
            damage += problem.findings
            continue
        submission = as_in_the_master(submission, assignment)
        submission = without_optional_work(submission, assignment.handout)
        if _has_exercises(submission, skeletons):
            candidates.append(_Candidate(name, submission, started(submission, skeletons)))
        else:
            mismatches.append(Why.OTHER_ASSIGNMENT.of(file=name, assignment=assignment.name))
    return candidates, damage, mismatches


def _worth_reading(files: _Files, answers: Collection[str]) -> list[str]:
    """The names of the notebooks, however they were renamed, and of the scripts with an answer."""
    notebooks = [name for name in files if is_notebook(name) or _NOTEBOOK.match(_text(files[name]))]
    if len(notebooks) > MAX_NOTEBOOKS:
        raise NotGraded(Why.TOO_MANY_FILES.of(count=str(len(notebooks)), limit=str(MAX_NOTEBOOKS)))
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


def _best(candidates: list[_Candidate], expected_name: str) -> _Candidate:
    """The one with the most answers. A tie goes to the expected name, and then to a notebook."""

    def rank(candidate: _Candidate) -> tuple[int, bool, bool, str]:
        name = candidate.name
        return len(candidate.started), name == expected_name, not is_script(name), name

    return max(candidates, key=rank)


def _rivals(
    best: _Candidate, candidates: list[_Candidate], other_files: _Files, skeletons: dict[str, str]
) -> list[str]:
    """The files with an answer that the best one lacks, or has in another version."""
    others = [other for other in candidates if other is not best]
    own = answers_of(best.submission, skeletons).items() if others else {}.items()
    rivals = [one.name for one in others if answers_of(one.submission, skeletons).items() - own]
    lacking = skeletons.keys() - best.started
    return rivals + [name for name, path in other_files.items() if _defines_any(path, lacking)]


def _defines_any(file: Path | bytes, answers: Collection[str]) -> bool:
    """Whether a file of any kind contains the definition of one of these answers."""
    return any(name in answers for name in _DEFINED_NAME.findall(_text(file)))


def _text(file: Path | bytes) -> str:
    try:
        return text_of(content_of("", file))
    except NotGraded:
        return ""
