"""A course folder: where its parts are, and how to change them safely."""

import logging
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader import api
from nbgrader.coursedir import CourseDirectory
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.utils import temp_attrs
from sqlalchemy.exc import DatabaseError
from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

from .files import is_notebook
from .files import write_whole as write_whole  # released under this name

log = logging.getLogger("coursepack")
LOCK = ".coursepack.lock"


class CourseError(Exception):
    """A mistake that the user can fix. Its one line names the cause and the way out."""


@contextmanager
def explained() -> Iterator[None]:
    """Turns what the disk or the database refuses into a CourseError."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        advice = "Check the path, its permissions and the free disk space."
        raise CourseError(f"{error}. {advice}") from error
    except DatabaseError as error:
        advice = "Close what uses it, or restore it."
        raise CourseError(f"gradebook.db can't be used ({error.orig}). {advice}") from error


def template_folder() -> Path:
    """The course that `init` copies: inside the package in a wheel, and around it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / "template" if (package / "template").is_dir() else package.parents[1]


@dataclass(frozen=True)
class Course:
    directory: CourseDirectory
    config: Config  # under nbgrader's own commands, the directory holds only a part of it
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
        folders = (self.root / self.directory.source_directory).glob("*")
        return sorted(folder.name for folder in folders if self.master(folder.name).is_file())

    def misnamed(self) -> dict[str, str]:
        """For each folder in source/ that has notebooks but no master, what to do about it."""
        advice = {}
        for folder in (self.root / self.directory.source_directory).glob("[!.]*/"):
            notebooks = [path.name for path in folder.iterdir() if is_notebook(path.name)]
            if notebooks and not self.master(folder.name).is_file():
                advice[folder.name] = (
                    f"A master is named after its folder: rename {folder / min(notebooks)} "
                    f"to {folder.name}.ipynb."
                )
        return advice

    def require(self, assignment: str) -> None:
        """Refuse a name that is no assignment of this course."""
        known = self.assignments()
        if assignment in known:
            return
        if advice := self.misnamed().get(assignment):
            raise CourseError(advice)
        if not known:
            raise CourseError("This course has no assignments. Add one as source/NAME/NAME.ipynb.")
        raise CourseError(
            f"There is no assignment {assignment!r}. Choose from: {', '.join(known)}."
        )

    def students(self, assignment: str) -> list[str]:
        """Everyone who has a submission of this assignment."""
        folders = (self.root / self.directory.submitted_directory).glob("*")
        everyone = sorted(folder.name for folder in folders)
        names = [name for name in everyone if _may_be_folder(self.submitted(name, assignment))]
        excluded = self.directory.student_id_exclude.split(",")
        return [name for name in names if name not in excluded]

    def warn_once(self, warning: str) -> None:
        """Warn of something that a command may find again with each assignment."""
        if warning not in self._warned:
            self._warned.add(warning)
            log.warning(warning)

    def gradebook(self) -> api.Gradebook:
        # To stamp a new gradebook, nbgrader runs `alembic`, which is slow and may not be on PATH.
        with temp_attrs(api, get_alembic_version=_schema_version):
            return api.Gradebook(
                self.directory.db_url, self.directory.course_id or "default_course"
            )

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Wait until no other run changes the course. Not re-entrant."""
        path = self.root / LOCK
        if not os.access(path if path.exists() else self.root, os.W_OK):
            raise CourseError(f"You may not write {path}. Ask its owner for write access.")
        lock = FileLock(path)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            log.warning("Another run is busy in this course; waiting for it to end.")
            lock.acquire()
        try:
            yield
        finally:
            if self.directory.groupshared:
                self._share()
            lock.release()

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


def _open_to_group(path: Path) -> None:
    mode = path.lstat().st_mode
    wanted = mode | stat.S_IRGRP | stat.S_IWGRP
    if stat.S_ISDIR(mode):
        wanted |= stat.S_IXGRP | stat.S_ISGID  # so that new files get the folder's group
    if wanted != mode and not stat.S_ISLNK(mode):
        path.chmod(stat.S_IMODE(wanted))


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
                raise CourseError(f"{path} fails ({error}). Mend that file.") from error
