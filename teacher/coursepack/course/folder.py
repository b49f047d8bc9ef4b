"""A course folder: where its parts are, and which assignments and students it has."""

import glob
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbgrader import api
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from .. import patches
from ..code.kit_use import uses_kit
from .config import read_config
from .errors import CourseError
from .files import is_notebook, text_of
from .gitignore import complete_gitignore
from .lock import locked
from .messages import log
from .sharing import share_with_group

_USUAL_STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"


@dataclass(frozen=True)
class Course:
    directory: CourseDirectory
    config: Config  # under nbgrader's own commands, the directory has only a part of it
    _warned: set[str] = field(default_factory=set, compare=False)

    @classmethod
    def open(cls, folder: Path | str = ".") -> "Course":
        root = Path(folder).resolve()
        if not (root / "nbgrader_config.py").is_file():
            raise CourseError(
                f"{root} is not a course: it has no nbgrader_config.py. "
                "Go to your course folder, or make one with `coursepack init DIR`."
            )
        config = read_config(root)
        return cls(CourseDirectory(config=config), config)

    @property
    def root(self) -> Path:
        return Path(self.directory.root)

    def source(self, assignment: str) -> Path:
        return self._path(self.directory.source_directory, ".", assignment)

    def master(self, assignment: str) -> Path:
        return self.source(assignment) / f"{assignment}.ipynb"

    def release(self, assignment: str) -> Path:
        return self._path(self.directory.release_directory, ".", assignment)

    def submitted(self, student: str, assignment: str) -> Path:
        return self._path(self.directory.submitted_directory, student, assignment)

    def autograded(self, student: str, assignment: str) -> Path:
        return self._path(self.directory.autograded_directory, student, assignment)

    def feedback(self, student: str, assignment: str) -> Path:
        folder = self._path(self.directory.feedback_directory, student, assignment)
        return folder / f"{assignment}.html"

    def _path(self, step: str, student: str, assignment: str) -> Path:
        return Path(self.directory.format_path(step, student, assignment))

    def assignments(self) -> list[str]:
        """The assignments that coursepack handles: those with a master, NAME/NAME.ipynb."""
        return [name for name in self._source_folders() if self.master(name).is_file()]

    def left_to_nbgrader(self) -> list[str]:
        """The assignments that nbgrader handles: they have no master, and don't use puzzlekit."""
        return [name for name, ours in self._without_master().items() if not ours]

    def misnamed(self) -> dict[str, str]:
        """For each folder in source/ that uses puzzlekit but has no master, what to do about it."""
        return {
            name: f"A master must have the name of its folder: rename {min(ours)} to {name}.ipynb."
            for name, ours in self._without_master().items()
            if ours
        }

    def not_handled(self) -> dict[str, str]:
        """For each folder in source/ that has notebooks but no master, what to do about it."""
        advice = self.misnamed()
        for name in self.left_to_nbgrader():
            advice[name] = (
                f"{name} is left to nbgrader, since it has no {name}.ipynb and doesn't use "
                f"puzzlekit. Use the Formgrader, or `nbgrader generate_assignment {name}`, "
                f"`nbgrader collect {name}`, `nbgrader autograde {name}`, "
                f"`nbgrader generate_feedback {name}` and `nbgrader export`."
            )
        return advice

    def _source_folders(self) -> list[str]:
        """The name of each assignment's folder, wherever `directory_structure` puts it."""
        before, _, after = str(self.source("<name>")).partition("<name>")
        paths = glob.glob(f"{glob.escape(before)}*{glob.escape(after)}")
        folders = filter(os.path.isdir, paths)
        return sorted(folder.removeprefix(before).removesuffix(after) for folder in folders)

    def _without_master(self) -> dict[str, list[Path]]:
        """For each folder in source/ with notebooks but no master, those that use puzzlekit."""
        found = {}
        for name in self._source_folders():
            paths = self.source(name).iterdir()
            notebooks = [path for path in paths if is_notebook(path.name) and path.is_file()]
            if notebooks and not self.master(name).is_file():
                found[name] = list(filter(_uses_puzzlekit, notebooks))
        return found

    def require(self, assignment: str) -> None:
        """Refuse a name that is no assignment which coursepack can handle."""
        known = self.assignments()
        if assignment in known:
            self._require_usual_structure()
            return
        if advice := self.not_handled().get(assignment):
            raise CourseError(advice)
        choices = sorted([*known, *self.left_to_nbgrader()])
        if not choices:
            raise CourseError("This course has no assignments. Add one with `coursepack new NAME`.")
        raise CourseError(
            f"There is no assignment {assignment!r}. Choose from: {', '.join(choices)}."
        )

    def chosen(self, assignments: list[str]) -> list[str]:
        """The assignments that a command names, or else all of them."""
        for assignment in assignments:
            self.require(assignment)
        if not assignments:
            for advice in self.not_handled().values():
                self.warn_once(advice)
        return assignments or self.assignments()

    def _require_usual_structure(self) -> None:
        if Path(self.directory.directory_structure) != Path(_USUAL_STRUCTURE):
            raise CourseError(
                "coursepack can't work with nbgrader's setting "
                "CourseDirectory.directory_structure. Remove it from nbgrader_config.py, and "
                f"arrange the folders as {_USUAL_STRUCTURE}."
            )

    def students(self, assignment: str) -> list[str]:
        """Everyone who has a submission of this assignment."""
        folders = (self.root / self.directory.submitted_directory).glob("*")
        everyone = sorted(folder.name for folder in folders)
        names = [name for name in everyone if _may_be_folder(self.submitted(name, assignment))]
        excluded = self.directory.student_id_exclude.split(",")
        return [name for name in names if name not in excluded]

    def submitters(self, assignment: str) -> list[str]:
        """As `students`, for a command that has nothing to do without any."""
        if students := self.students(assignment):
            return students
        raise CourseError(
            f"Nobody has submitted {assignment}. Run `coursepack collect {assignment} PATH` first."
        )

    def warn_once(self, warning: str) -> None:
        """Warn of something that a command may find again with each assignment."""
        if warning not in self._warned:
            self._warned.add(warning)
            log.warning(warning)

    def gradebook(self) -> api.Gradebook:
        with patches.opening_gradebook():
            return api.Gradebook(
                self.directory.db_url, self.directory.course_id or "default_course"
            )

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Wait until no other run changes the course. Not re-entrant."""
        with locked(self.root):
            try:
                complete_gitignore(self.root)
                yield
            finally:
                if self.directory.groupshared:
                    share_with_group(self.directory)


def _may_be_folder(path: Path) -> bool:
    try:
        return stat.S_ISDIR(path.stat().st_mode)
    except OSError as error:  # a student whose folder is closed to us is named with that cause
        return isinstance(error, PermissionError)


def _uses_puzzlekit(path: Path) -> bool:
    """Whether a notebook uses puzzlekit. One that can't be read may, so it is never nbgrader's."""
    try:
        cells = nbformat.reads(text_of(path.read_bytes()), as_version=4).cells
    except Exception:  # nbformat fails in many ways
        return True
    return any(uses_kit(cell.source) for cell in cells if cell.cell_type == "code")
