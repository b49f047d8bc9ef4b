"""The exchange of docs/machines.md, with a student under an account that is not the teacher's."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from nbgrader.apps import NbGraderAPI

from coursepack.course import Course
from coursepack.demo import hand_in
from coursepack.grading import grade
from hub_python import copy_python

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or os.getuid() != 0, reason="only root can act as another user"
)

STUDENT = 61001  # a number needs no account
AS_STUDENT = {"user": STUDENT, "group": STUDENT, "extra_groups": []}
NBGRADER = """
import nbgrader.utils
from nbgrader.apps.nbgraderapp import main
nbgrader.utils.get_osusername = lambda: "student-01"  # the name that an account would give
main()
"""


@pytest.fixture
def students_python():
    """This Python and its packages may lie in a folder that only root can enter."""
    with tempfile.TemporaryDirectory() as name:
        yield copy_python(Path(name))


@pytest.fixture
def hub(monkeypatch):
    with tempfile.TemporaryDirectory() as name:  # others can't enter pytest's own folders
        root = Path(name)
        for folder, mode in {".": 0o755, "etc": 0o755, "exchange": 0o777}.items():
            (root / folder).mkdir(exist_ok=True)
            (root / folder).chmod(mode)
        for folder in ("teacher", "student"):
            (root / folder).mkdir(0o700)
        os.chown(root / "student", STUDENT, STUDENT)
        config = root / "etc" / "nbgrader_config.py"
        config.write_text(
            'c.CourseDirectory.course_id = "letterpuzzels"\n'
            f"c.Exchange.root = {str(root / 'exchange')!r}\n"
        )
        config.chmod(0o644)
        monkeypatch.setenv("JUPYTER_CONFIG_PATH", str(root / "etc"))
        yield root


def test_from_release_to_feedback_without_a_solution_in_reach(hub, students_python, pristine):
    folder, home = shutil.copytree(pristine.root, hub / "teacher" / "course"), hub / "student"
    config = folder / "nbgrader_config.py"
    config.write_text(re.sub(r"# An exchange inside.*?\n\n", "", config.read_text(), flags=re.S))
    course = Course.open(folder)
    teacher = NbGraderAPI(course.directory, config=course.config)

    def student(command):
        python, variables = students_python
        environment = variables | {"HOME": home, "JUPYTER_CONFIG_PATH": hub / "etc"}
        program = [python, "-c", NBGRADER, command, "caesar"]
        subprocess.run(program, cwd=home, env=environment, check=True, **AS_STUDENT)

    def readable_with(text):
        search = ["grep", "--recursive", "--files-with-matches", "--no-messages", text, hub]
        return subprocess.run(search, cwd=home, capture_output=True, text=True, **AS_STUDENT).stdout

    assert teacher.release_assignment("caesar")["success"]
    student("fetch_assignment")
    assert (home / "caesar" / "puzzlekit" / "checks.py").stat().st_uid == STUDENT
    (home / "caesar" / "caesar.ipynb").write_bytes(hand_in(course, "caesar"))
    student("submit")
    assert teacher.collect("caesar")["success"]
    grade(course, "caesar")
    assert teacher.release_feedback("caesar")["success"]
    student("fetch_feedback")

    (page,) = home.glob("caesar/feedback/*/caesar.html")
    assert "80 van de 80" in page.read_text("utf-8")
    assert "exchange/letterpuzzels/outbound" in readable_with("Schrijf hier je code")
    assert readable_with("BEGIN SOLUTION") == readable_with("BEGIN HIDDEN TESTS") == ""
    assert "exchange" not in readable_with("80 van de 80"), "pages can't be found without a secret"
