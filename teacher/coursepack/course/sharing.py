"""Opens a course's files to its Unix group, as nbgrader's `groupshared` does."""

import stat
from contextlib import suppress
from pathlib import Path

from nbgrader.coursedir import CourseDirectory

from .lock import LOCK


def share_with_group(directory: CourseDirectory) -> None:
    """Open all that a run writes."""
    root = Path(directory.root)
    folders = [
        directory.release_directory,
        directory.submitted_directory,
        directory.autograded_directory,
        directory.feedback_directory,
        "export",
    ]
    paths = [root, root / "gradebook.db", root / LOCK]
    for folder in folders:
        paths += [root / folder, *(root / folder).rglob("*")]
    for path in paths:
        with suppress(OSError):  # it is not there, or another teacher's and shared already
            _open_to_group(path)


def _open_to_group(path: Path) -> None:
    mode = path.lstat().st_mode
    wanted = mode | stat.S_IRGRP | stat.S_IWGRP
    if stat.S_ISDIR(mode):
        wanted |= stat.S_IXGRP | stat.S_ISGID  # so that new files get the folder's group
    if wanted != mode and not stat.S_ISLNK(mode):
        path.chmod(stat.S_IMODE(wanted))
