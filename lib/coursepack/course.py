"""A course folder: where its parts are, and how to change them safely."""

import logging
import os
import sqlite3
import sysconfig
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from nbgrader.api import Gradebook
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config, PyFileConfigLoader

from .files import write_whole as write_whole  # released under this name

log = logging.getLogger("coursepack")

# nbgrader runs the `alembic` command to make a gradebook, also where no environment is activated.
os.environ["PATH"] = os.pathsep.join([os.getenv("PATH", os.defpath), sysconfig.get_path("scripts")])


class CourseError(Exception):
    """A mistake that the user can mend. Its one line names the cause and the way out."""


@dataclass(frozen=True)
class Course:
    directory: CourseDirectory
    config: Config  # under nbgrader's own commands, the directory holds only a part of it

    @classmethod
    def open(cls, folder: Path | str = ".") -> "Course":
        root = Path(folder).resolve()
        if not (root / "nbgrader_config.py").is_file():
            raise CourseError(
                f"{root} is not a course: it has no nbgrader_config.py. "
                "Go to your course folder, or make one with `coursepack init DIR`."
            )
        config = Config({"CourseDirectory": {"root": str(root)}})
        try:
            config.merge(PyFileConfigLoader("nbgrader_config.py", str(root)).load_config())
        except Exception as error:
            raise CourseError(f"nbgrader_config.py fails ({error}). Mend that file.") from error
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

    def require(self, assignment: str) -> None:
        if assignment not in (known := self.assignments()):
            raise CourseError(
                f"There is no assignment {assignment!r}. Choose from: {', '.join(known)}."
                if known
                else "This course has no assignments. Add one as source/NAME/NAME.ipynb."
            )

    def students(self, assignment: str) -> list[str]:
        """Everyone who handed something in."""
        folders = (self.root / self.directory.submitted_directory).glob("*")
        names = sorted(f.name for f in folders if self.submitted(f.name, assignment).is_dir())
        for name in names:
            if name.encode(errors="replace").decode() != name:
                raise CourseError(f"The name of student folder {name!a} is not UTF-8. Rename it.")
        return names

    def gradebook(self) -> Gradebook:
        return Gradebook(self.directory.db_url, self.directory.course_id or "default_course")

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Wait until no other run changes the course. Not re-entrant.

        SQLite's file lock works on every platform and ends with its process, however that dies.
        """
        path = self.root / ".coursepack.lock"
        if not os.access(path if path.exists() else self.root, os.W_OK):
            raise CourseError(f"You may not write {path}. Ask its owner for write access.")
        with closing(sqlite3.connect(path, timeout=0)) as holder:
            try:
                holder.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError:
                log.warning("Another run is busy in this course; waiting for it to end.")
                holder.execute("PRAGMA busy_timeout = 500")
                while not holder.in_transaction:
                    try:
                        holder.execute("BEGIN IMMEDIATE")
                    except sqlite3.OperationalError as error:
                        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                            raise
            yield
