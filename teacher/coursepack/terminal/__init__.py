"""All that the commands print. The rest of the package returns data."""

import logging
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO


def harmless(text: object) -> str:
    """The text without terminal escapes, which students' names and files may contain."""
    return "".join(char if char.isprintable() else "?" for char in str(text))


def say(*lines: object, file: TextIO | None = None) -> None:
    for line in lines:
        print(harmless(line), file=file)


def show(heading: str, lines: Iterable[str]) -> None:
    """Print a counted list, if there is anything in it."""
    indented = [f"  {line}" for line in lines]
    if indented:
        say(f"{heading} ({len(indented)}):", *indented)


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage(), file=sys.stderr)


@contextmanager
def warnings_shown() -> Iterator[None]:
    """Print the package's warnings. It logs them, so that the Formgrader can show them too."""
    log = logging.getLogger("coursepack")
    handler = _Warnings(logging.WARNING)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
