"""Makes a new course from the one that comes with the package."""

import shutil
from pathlib import Path

from .course import Course, settings
from .course.errors import CourseError
from .course.files import files_in, write_whole
from .course.gitignore import write_gitignore
from .course.template import template_folder
from .release import release

_PYTEST_SETTINGS = """[pytest]
# pytest would run students' code without isolation.
testpaths = source
norecursedirs = .* venv env submitted autograded feedback exchange fetched export release
"""


def init(folder: Path) -> Course:
    """Make a released course in a new or empty folder."""
    if _is_in_use(folder):
        raise CourseError(
            f"{folder} already exists and is not an empty folder. Name a new or empty folder."
        )
    template = template_folder()
    for part in ("source", "notebooks"):
        for name, path in files_in(template / part).items():
            write_whole(folder / part / name, path.read_bytes())
    shutil.copy(template / "nbgrader_config.py", folder)
    write_whole(folder / settings.FILE, settings.TEMPLATE.encode())
    write_whole(folder / "pytest.ini", _PYTEST_SETTINGS.encode())
    write_gitignore(folder)
    course = Course.open(folder)
    for assignment in course.assignments():
        release(course, assignment, checked=False)  # the package's own tests prove these
    return course


def _is_in_use(folder: Path) -> bool:
    if folder.is_dir():
        return not all(_may_stay(entry) for entry in folder.iterdir())
    return folder.exists()


def _may_stay(entry: Path) -> bool:
    is_virtual_environment = (entry / "pyvenv.cfg").is_file()
    return entry.name.startswith(".") or is_virtual_environment
