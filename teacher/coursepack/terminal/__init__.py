"""All that the commands print. The rest of the package returns data."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO


def harmless(text: object) -> str:
    """Names and files are the students' own, and may hold terminal escapes."""
    return "".join(c if c.isprintable() else "?" for c in str(text))


def say(*lines: object, file: TextIO | None = None) -> None:
    for line in lines:
        print(harmless(line), file=file)


def show(heading: str, lines: Iterable[str]) -> None:
    """A counted list, if there is anything in it."""
    if listed := [f"  {line}" for line in lines]:
        say(f"{heading} ({len(listed)}):", *listed)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), file=sys.stderr)


@contextmanager
def warnings_shown() -> Iterator[None]:
    """The package logs its warnings, so that the Formgrader can show them too."""
    log, handler = logging.getLogger("coursepack"), _Warnings(logging.WARNING)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
