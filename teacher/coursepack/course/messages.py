"""How we tell the teacher: a command gives a `Summary`, and warns through `log`."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

log = logging.getLogger("coursepack")  # a logger, so that the Formgrader can show warnings too
quiet = logging.Logger("quiet", logging.CRITICAL)  # for a library whose errors we report ourselves
MOST_NAMED = 5


class Summary:
    """What a command did: some sentences, and then lists that have a line for each student."""

    def __init__(self, *lines: str) -> None:
        self.lines = list(lines)
        self.lists: dict[str, dict[str, None]] = {}  # by heading, each line once
        self.closing = ""
        self._failures: set[str] = set()

    def say(self, *lines: str) -> None:
        self.lines += lines

    def note(self, heading: str, *lines: str) -> None:
        for line in lines:
            self.lists.setdefault(heading, {})[line] = None

    def fail(self, heading: str, *lines: str) -> None:
        """Note what the teacher must act on. It is shown last, and the command exits with 1."""
        self._failures.add(heading)
        self.note(heading, *lines)

    @property
    def status(self) -> int:
        return 1 if self._failures & self.lists.keys() else 0

    def show(self) -> int:
        """Print it all, and give the exit status."""
        lines = list(self.lines)
        for heading in sorted(self.lists, key=lambda heading: heading in self._failures):
            lines.append(f"{heading} ({len(self.lists[heading])}):")
            lines += [f"  {line}" for line in self.lists[heading]]
        if self.closing:
            lines.append(self.closing)
        say(*lines)
        return self.status


def say(*lines: object, file: TextIO | None = None) -> None:
    for line in lines:
        print(harmless(line), file=file)


def harmless(text: object) -> str:
    """The text without terminal escapes, which students' names and files may contain."""
    return "".join(char if char.isprintable() else "?" for char in str(text))


def _made_harmless(record: logging.LogRecord) -> bool:
    record.msg = harmless(record.getMessage())
    record.args = ()
    return True


log.addFilter(_made_harmless)


@contextmanager
def warnings_shown() -> Iterator[None]:
    handler = logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)


def listed(names: Iterable[str]) -> str:
    """Each name once, and no more than fit in a line."""
    unique = list(dict.fromkeys(names))
    text = ", ".join(unique[:MOST_NAMED])
    return f"{text} and {len(unique) - MOST_NAMED} more" if len(unique) > MOST_NAMED else text


def counted(number: float, unit: str) -> str:
    return f"{number:g} {unit}" if number == 1 else f"{number:g} {unit}s"
