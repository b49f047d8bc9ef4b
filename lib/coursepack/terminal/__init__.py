"""All that the commands print. The rest of the package returns data."""

from collections.abc import Iterable
from typing import TextIO


def say(*lines: object, file: TextIO | None = None) -> None:
    """Names and files are the students' own, and may hold terminal escapes."""
    for line in lines:
        print("".join(c if c.isprintable() else "?" for c in str(line)), file=file)


def show(heading: str, lines: Iterable[str]) -> None:
    """A counted list, if there is anything in it."""
    if listed := [f"  {line}" for line in lines]:
        say(f"{heading} ({len(listed)}):", *listed)
