"""`coursepack check` as one more test beside nbval's, for each master. See source/conftest.py."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from ..course import Course
from ..master.assignment import Assignment
from . import check_master


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    is_master = file_path.name == f"{file_path.parent.name}.ipynb"
    return MasterFile.from_parent(parent, path=file_path) if is_master else None


class MasterFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield MasterCheck.from_parent(self, name="the model solution earns every point")


class MasterCheck(pytest.Item):
    def runtest(self) -> None:
        course = Course.open(self.path.parents[2])  # a master is <course>/source/<name>/<file>
        assignment = Assignment.load(course, self.path.stem)
        verdict = check_master(assignment, look_for_weakness=False)
        if verdict.problems:
            pytest.fail("\n".join(verdict.problems), pytrace=False)

    def reportinfo(self) -> tuple[Path, None, str]:
        return self.path, None, f"{self.path.stem}: {self.name}"
