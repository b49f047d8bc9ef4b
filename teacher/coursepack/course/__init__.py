"""A course folder: where its parts are, and how to change them safely."""

import glob
import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader import api
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.utils import temp_attrs
from sqlalchemy import URL, Engine, create_engine
from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

from .errors import CourseError
from .files import is_notebook, text_of
from .messages import log

LOCK = ".coursepack.lock"
_USUAL_STRUCTURE = "{nbgrader_step}/{student_id}/{assignment_id}"
_USE_OF_PUZZLEKIT = re.compile(
    r"""
      (from|import)\ ([\w ]+,\ *)*puzzlekit\b
    # A master may lack the import, or have it in the course's header.
    | (Test|Rules)\([^()]*points\ *=
    | @\w+\.hidden\(
    """,
    re.VERBOSE,
)


def template_folder() -> Path:
    """The course that `init` copies: inside the package in a wheel, and around it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "template" if (package / "template").is_dir() else package.parents[1]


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
        if str(root) not in sys.path:
            sys.path.append(str(root))  # as nbgrader does, for a teacher's own plug-in
        config = Config()
        for shared in reversed(jupyter_config_path()):
            _load(config, Path(shared))
        config.CourseDirectory.root = str(root)
        _load(config, root)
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
            raise CourseError("This course has no assignments. Add one as source/NAME/NAME.ipynb.")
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
        # To stamp a new gradebook, nbgrader runs `alembic`, which is slow and may not be on PATH.
        with temp_attrs(api, get_alembic_version=_schema_version, create_engine=open_database):
            return api.Gradebook(
                self.directory.db_url, self.directory.course_id or "default_course"
            )

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Wait until no other run changes the course. Not re-entrant."""
        path = self.root / LOCK
        if not os.access(path if path.exists() else self.root, os.W_OK):
            raise CourseError(
                f"You have no permission to write to {path}. Ask its owner for write access."
            )
        lock = FileLock(path)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            log.warning("Another command is busy in this course; waiting for it to end.")
            lock.acquire()
        try:
            self._keep_names_out_of_git()
            yield
        finally:
            if self.directory.groupshared:
                self._share()
            lock.release()

    def _keep_names_out_of_git(self) -> None:
        """Complete the .gitignore that an earlier release's `init` wrote."""
        path = self.root / ".gitignore"
        lines = text_of(path.read_bytes()).splitlines() if os.access(path, os.W_OK) else []
        if f"/{LOCK}" in lines and "/students.csv" not in lines:
            with path.open("a") as ignored:
                ignored.write("\n# These name students\n/students.csv\n/course.toml\n")

    def _share(self) -> None:
        """Open all that a run writes to the course's group, as nbgrader's `groupshared` does."""
        folders = [
            self.directory.release_directory,
            self.directory.submitted_directory,
            self.directory.autograded_directory,
            self.directory.feedback_directory,
            "export",
        ]
        paths = [self.root, self.root / "gradebook.db", self.root / LOCK]
        for folder in folders:
            paths += [self.root / folder, *(self.root / folder).rglob("*")]
        for path in paths:
            with suppress(OSError):  # it is not there, or another teacher's and shared already
                _open_to_group(path)


def _may_be_folder(path: Path) -> bool:
    try:
        return stat.S_ISDIR(path.stat().st_mode)
    except OSError as error:  # a student whose folder is closed to us is named with that cause
        return isinstance(error, PermissionError)


def _uses_puzzlekit(notebook: Path) -> bool:
    """Whether a notebook uses puzzlekit. It goes by the text, so a damaged file counts too."""
    return bool(_USE_OF_PUZZLEKIT.search(text_of(notebook.read_bytes())))


def _open_to_group(path: Path) -> None:
    mode = path.lstat().st_mode
    wanted = mode | stat.S_IRGRP | stat.S_IWGRP
    if stat.S_ISDIR(mode):
        wanted |= stat.S_IXGRP | stat.S_ISGID  # so that new files get the folder's group
    if wanted != mode and not stat.S_ISLNK(mode):
        path.chmod(stat.S_IMODE(wanted))


def open_database(url: str, **options: Any) -> Engine:
    """nbgrader puts a folder's path in a URL as it is, where `%20` and `?` mean something else."""
    if url.startswith("sqlite:///") and url.endswith("gradebook.db"):
        return create_engine(
            URL.create("sqlite", database=url.removeprefix("sqlite:///")), **options
        )
    return create_engine(url, **options)


def _schema_version() -> str | None:
    from alembic.script import ScriptDirectory  # slow to import, and only a new gradebook asks

    return ScriptDirectory(ALEMBIC_DIR).get_current_head()


def _load(config: Config, folder: Path) -> None:
    """Add the settings of this folder's nbgrader_config, if it has one."""
    for suffix, loader in {"py": PyFileConfigLoader, "json": JSONFileConfigLoader}.items():
        path = folder / f"nbgrader_config.{suffix}"
        if path.is_file():
            try:
                config.merge(loader(path.name, str(folder)).load_config())
            except Exception as error:
                raise CourseError(f"{path} can't be loaded ({error}). Fix that file.") from error
