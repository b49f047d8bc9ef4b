import os
import shutil

import pytest

import shortcuts
import tiny
from coursepack.course import Course
from coursepack.init import init
from graded_class import graded_class, graded_once  # noqa: F401


def pytest_configure():
    """This early, it also reaches xdist's workers and nbval's kernels."""
    folders = [os.environ.get("PYTHONPATH"), str(shortcuts.FOLDER)]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))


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


@pytest.fixture(scope="session")
def copy_small(tmp_path_factory):
    original = tiny.make(tmp_path_factory.mktemp("small"))

    def copy():
        folder = tmp_path_factory.mktemp("small")
        return Course.open(shutil.copytree(original.root, folder, dirs_exist_ok=True))

    return copy


@pytest.fixture
def small(copy_small):
    """A released course of the test's own, with only tiny.py's assignment."""
    return copy_small()
