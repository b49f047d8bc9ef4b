"""`coursepack check` as one more test beside nbval's, for each master. See source/conftest.py."""

from collections.abc import Iterator
from pathlib import Path

import pytest

from ..course import Course
from ..master.assignment import Assignment
from .verdict import check_master


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.File | None:
    is_master = file_path.name == f"{file_path.parent.name}.ipynb"
    return MasterFile.from_parent(parent, path=file_path) if is_master else None


class MasterFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        name = "the model solution earns every point"
        yield pytest.Function.from_parent(self, name=name, callobj=self._check)

    def _check(self) -> None:
        course = Course.open(self.path.parents[2])  # a master is <course>/source/<name>/<file>
        verdict = check_master(Assignment.load(course, self.path.stem))
        if verdict.problems:
            pytest.fail("\n".join(verdict.problems), pytrace=False)
