import shutil

import pytest

from coursepack.course import Course
from coursepack.init import init


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    """A released course that no test may change."""
    return init(tmp_path_factory.mktemp("pristine"))


@pytest.fixture(scope="session")
def copy_course(pristine, tmp_path_factory):
    def copy():
        folder = tmp_path_factory.mktemp("course")
        shutil.copytree(pristine.root, folder, dirs_exist_ok=True)
        return Course.open(folder)

    return copy


@pytest.fixture
def course(copy_course):
    """A released course of the test's own."""
    return copy_course()
