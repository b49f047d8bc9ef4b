"""What can go wrong: for the whole course, which stops a command, or for one student."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DatabaseError

from .findings import Finding, Why, in_words

_DISK_IS_UNUSABLE = (errno.ENOSPC, errno.EDQUOT, errno.EROFS)


class CourseError(Exception):
    """A mistake that the user can fix. Its one line names the cause and the way out."""


class NotGraded(Exception):
    """Why a submission gets no grade, which is not the same as a 0."""

    def __init__(self, *findings: Finding) -> None:
        self.findings = list(findings)
        super().__init__(in_words(self.findings))


@contextmanager
def explained() -> Iterator[None]:
    """Turns what the disk or the database refuses into a CourseError."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        advice = (
            "Check the path, its permissions and the free disk space. "
            "Close the file if a spreadsheet has it open."
        )
        raise CourseError(f"{error}. {advice}") from error
    except DatabaseError as error:
        advice = "Close any program that is using it, or restore it from a backup."
        raise CourseError(f"gradebook.db can't be used ({error.orig}). {advice}") from error


class StudentErrors(dict[str, NotGraded]):
    """For each student with whom something went wrong, the first cause. The caller names them."""

    @contextmanager
    def catch(self, student: str) -> Iterator[None]:
        """Run a step for one student. Only an error that concerns the whole course gets out."""
        try:
            yield
        except Exception as error:
            if _concerns_everyone(error):
                raise
            self.setdefault(student, NotGraded(*_causes(error)))  # without its frames

    def lines(self) -> list[str]:
        return [f"{student}: {cause}" for student, cause in self.items()]


def _concerns_everyone(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in _DISK_IS_UNUSABLE
    return isinstance(error, CourseError | DatabaseError)


def _causes(error: Exception) -> list[Finding]:
    if isinstance(error, NotGraded):
        return error.findings
    if isinstance(error, OSError) and error.filename:
        file = str(error.filename2 or error.filename)
        return [Why.FILE_ERROR.of(file=file, error=str(error.strerror))]
    return [Why.OUR_FAULT.of(error=f"{error!r:.200}")]
