"""Lets one run at a time change a course."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from .errors import CourseError
from .messages import log

LOCK = ".coursepack.lock"


@contextmanager
def locked(root: Path) -> Iterator[None]:
    path = root / LOCK
    if not os.access(path if path.exists() else root, os.W_OK):
        raise CourseError(
            f"You have no permission to write to {path}. Ask its owner for write access."
        )
    lock = FileLock(path)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        log.warning("Another command is busy in this course; waiting for it to end.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
