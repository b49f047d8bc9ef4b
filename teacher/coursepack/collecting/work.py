"""Whether an attempt contains work: a notebook or a Python file, and not the untouched handout."""

from functools import cached_property
from pathlib import Path

from ..assignment import Assignment
from ..course import CourseError
from ..files import Files, is_notebook
from ..submissions import folder as submission_folder
from ..submissions.further import without_further
from ..submissions.mishaps import Mishaps
from ..submissions.parsing import NotGraded, is_script, parse
from ..submissions.untouched import is_untouched
from .store import content_in


class WorkFinder:
    def __init__(self, assignment: Assignment) -> None:
        self._assignment = assignment

    def has_work(self, files: Files) -> bool:
        return any(self._is_work(name, content) for name, content in files.items())

    def can_be_graded(self, folder: Path) -> bool:
        """Whether a stored attempt has work that `grade` can read, as far as we can tell."""
        assignment = self._assignment
        if self._knows_handout:
            try:
                submission_folder.read(
                    folder, assignment.name, assignment.skeletons, assignment.data
                )
            except NotGraded:
                return False
        return self.has_work(content_in(folder))

    def _is_work(self, name: str, content: bytes) -> bool:
        is_own_script = is_script(name) and "puzzlekit" not in name.split("/")
        if not is_notebook(name) and not is_own_script:
            return False
        if not self._knows_handout:
            return True
        assignment = self._assignment
        if assignment.data.get(name.rpartition("/")[2]) == content:  # a module that we supply
            return False
        with Mishaps().of(name):
            submission = parse(name, content, assignment.skeletons)
            submission = without_further(submission, assignment.handout)
            return not is_untouched(submission, assignment.master, assignment.skeletons)
        return True  # `grade` says what is wrong with it

    @cached_property
    def _knows_handout(self) -> bool:
        """Collecting goes on while the master is broken. `grade` then lists an untouched one."""
        try:
            return bool(self._assignment.skeletons and self._assignment.companions)
        except CourseError:
            return False
