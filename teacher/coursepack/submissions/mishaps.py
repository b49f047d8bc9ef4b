"""Keeps what goes wrong with one submission from stopping the others."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DatabaseError

from ..course import CourseError
from .parsing import NotGraded

_DISK_IS_UNUSABLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class Mishaps(dict[str, str]):
    """For each student with whom something went wrong, the first cause. The caller names them."""

    @contextmanager
    def of(self, student: str) -> Iterator[None]:
        """Run a step for one student. Only an error that concerns the whole course gets out."""
        try:
            yield
        except Exception as error:
            if _concerns_everyone(error):
                raise
            self.setdefault(student, _cause(error))


def _concerns_everyone(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in _DISK_IS_UNUSABLE
    return isinstance(error, CourseError | DatabaseError)


def _cause(error: Exception) -> str:
    if isinstance(error, NotGraded):
        return str(error)
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename2 or error.filename} can't be used ({error.strerror})"
    return f"coursepack failed on it: {error!r:.200}"
