"""Keeps the start of what a student's code prints."""

import io
from typing import Any, NoReturn

from .language import tr

SHOWN_LINES = 5
SHOWN_WIDTH = 100


class _Sink(io.BytesIO):
    """Keeps the first bytes that are written to it."""

    size = 0

    def write(self, chunk: Any) -> int:
        super().write(chunk[: self.size - self.tell()])
        return len(chunk)

    def readable(self) -> bool:
        return False  # or the text stream resets a decoder at every write

    def close(self) -> None:
        """Keep the text, whatever the student's code does with its output stream."""


class Capture(io.TextIOWrapper):
    """A stream that keeps only the start of what is written to it.

    It has no `write` of its own: that would let a few debug prints use up a time limit.
    """

    LIMIT = 2000

    def __init__(self, limit: int = LIMIT) -> None:
        self._sink = _Sink()
        super().__init__(self._sink, encoding="utf-8", errors="backslashreplace", newline="\n")
        self.start_over(limit)

    def start_over(self, limit: int) -> None:
        """Forget the text so far. Making a new stream takes longer than most calls do."""
        self.flush()
        self._sink.seek(0)
        self._sink.truncate()
        self._sink.size = 4 * limit  # a character takes up to four bytes
        self._limit = limit

    def detach(self) -> NoReturn:
        raise io.UnsupportedOperation("detach")  # as in Jupyter; it would take the text with it

    def getvalue(self) -> str:
        """What was written, up to the limit."""
        self.flush()
        text = self._sink.getvalue().decode(errors="replace")
        return text[: self._limit]

    def excerpt(self) -> str:
        return excerpt(self.getvalue())


def excerpt(printed: str) -> str:
    """The first few lines, and whether there were more."""
    lines = printed.removesuffix("\n").split("\n")
    lines = [line if len(line) <= SHOWN_WIDTH else f"{line[:SHOWN_WIDTH]} …" for line in lines]
    if len(lines) > SHOWN_LINES:
        lines[SHOWN_LINES:] = [tr("… en nog meer regels")]
    return "\n".join(lines)
