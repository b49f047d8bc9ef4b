"""Hides a name in a fresh Mendeleev puzzle.

The puzzle is a grid of 26 by 26. A position is written as the letters of its row and its column,
or as one letter if those are the same. The circles that are on no element spell the name.
"""

import hashlib
import math
import random
import re
import unicodedata
from collections.abc import Iterator, Set
from io import BytesIO
from pathlib import Path
from string import ascii_uppercase

from puzzlekit.figures import circles_puzzle

from .course import Course
from .course.errors import CourseError
from .course.files import write_together
from .course.messages import Summary
from .master.versions import solutions

GRID_SIZE = len(ascii_uppercase)
MAX_CIRCLES = 9
# Letters that Unicode does not take apart into a plain letter and an accent.
PLAIN = str.maketrans({"Æ": "AE", "Œ": "OE", "Ø": "O", "Ł": "L", "Đ": "D", "Ð": "D", "Þ": "TH"})
# Accents, white space, hyphens and dashes, apostrophes, full stops and commas.
_NOT_SPELLED = re.compile(r"[\u0300-\u036f\s\-\u2010-\u2015'‘’ʼ.,]")
REASONS = {
    "empty": "it has no letters",
    "foreign": "{0!r} is not a letter from A to Z",
    "long": "it needs at least {0} circles, and the digits end at 9",
    "stuck": "every way to split it gets stuck on an element at letter {0}, {1}",
    "repeat": "every way to split it uses a position twice, as {0} does",
}
DUTCH_REASONS = {
    "empty": "er staan geen letters in",
    "foreign": "{0!r} is geen letter van A tot Z",
    "long": "er zijn minstens {0} cirkels nodig, en de cijfers houden op bij 9",
    "stuck": "elke splitsing loopt vast op een element bij letter {0}, de {1}",
    "repeat": "elke splitsing gebruikt een positie dubbel, zoals {0}",
}


class CannotHide(CourseError):
    """Why a name can't be hidden. The message is English; `dutch` is for the debriefing."""

    def __init__(self, name: str, kind: str, *details: object) -> None:
        english = REASONS[kind].format(*details)
        self.dutch = DUTCH_REASONS[kind].format(*details)
        self.kind = kind
        super().__init__(f"{name!r} can't be hidden: {english}. Try another name or spelling.")


def plain_letters(name: str) -> str:
    """The name as the puzzle spells it: capitals, without accents, spaces or punctuation."""
    accents_apart = unicodedata.normalize("NFKD", name)
    capitals = accents_apart.upper().translate(PLAIN)
    return _NOT_SPELLED.sub("", capitals)


# notebooks/nabespreking-mendeleev.ipynb shows this source, so run it again after a change.
def splits(letters: str, elements: Set[str]) -> Iterator[list[str]]:
    """Every way to cut `letters` into positions that are no element, repeats included."""
    if not letters:
        yield []
        return
    # The diagonal is written with one letter, so BB is no position.
    for head in sorted({letters[0], letters[:2]} - {letters[0] * 2} - set(elements)):
        for rest in splits(letters[len(head) :], elements):
            yield [head, *rest]


def split_name(name: str, elements: Set[str]) -> list[str]:
    """The fewest distinct positions that spell `name`."""
    letters = plain_letters(name)
    if not letters:
        raise CannotHide(name, "empty")
    if foreign := re.search("[^A-Z]", letters):
        raise CannotHide(name, "foreign", foreign.group())
    if len(letters) > 2 * MAX_CIRCLES:
        raise CannotHide(name, "long", math.ceil(len(letters) / 2))
    options = sorted(splits(letters, elements), key=len)
    if not options:
        end = max(end for end in range(len(letters)) if list(splits(letters[:end], elements)))
        raise CannotHide(name, "stuck", end + 1, letters[end])
    without_repeats = [parts for parts in options if len(set(parts)) == len(parts)]
    if not without_repeats:
        raise CannotHide(name, "repeat", "-".join(options[0]))
    shortest = without_repeats[0]
    if len(shortest) > MAX_CIRCLES:
        raise CannotHide(name, "long", len(shortest))
    return shortest


def hide(name: str, elements: Set[str], seed: int | None = None) -> dict[tuple[int, int], int]:
    """A puzzle's circles: a random digit on each element, and 1, 2, … on the name."""
    parts = split_name(name, elements)
    rng = random.Random(seed)
    digits = {symbol: rng.randint(1, MAX_CIRCLES) for symbol in sorted(elements)}
    digits |= {symbol: digit for digit, symbol in enumerate(parts, start=1)}
    return {_row_and_column(symbol): digit for symbol, digit in digits.items()}


def _row_and_column(position: str) -> tuple[int, int]:
    return ascii_uppercase.index(position[0]), ascii_uppercase.index(position[-1])


def puzzle_text(circles: dict[tuple[int, int], int]) -> str:
    """The puzzle file: a line of digits for each row, with 0 where there is no circle."""
    lines = []
    for row in range(GRID_SIZE):
        digits = [str(circles.get((row, column), 0)) for column in range(GRID_SIZE)]
        lines.append("".join(digits))
    return "\n".join(lines) + "\n"


def write_puzzle(
    course: Course, name: str, output: Path | None = None, seed: int | None = None
) -> Summary:
    """Writes the puzzle file and, beside it, its picture. `output` is a file or a folder."""
    elements = _read_elements(course)
    circles = hide(name, elements, seed)
    text = puzzle_text(circles).encode()
    picture = _png(circles)

    path = output or Path()
    if path.is_dir():
        path /= f"puzzel-{hashlib.sha256(text).hexdigest()[:6]}.txt"
    if path.suffix.lower() == ".png":
        raise CourseError(f"The picture would overwrite {path}. Give --output a .txt file.")
    picture_path = path.with_suffix(".png")
    files = {path: text, picture_path: picture}
    for file, content in files.items():
        if file.exists() and file.read_bytes() != content:
            raise CourseError(f"{file} already exists, with other content. Use another --output.")
    write_together(files)
    parts = split_name(name, elements)
    hidden = f"Hid {''.join(parts)} as {'-'.join(parts)}."
    return Summary(hidden, f"Puzzle:  {path}", f"Picture: {picture_path}")


def _read_elements(course: Course) -> Set[str]:
    """The elements' symbols, as the model solution reads them from the assignment's table."""
    course.require("mendeleev")
    model = solutions(course.master("mendeleev"))
    try:
        elements: Set[str] = model.symbolen(course.source("mendeleev") / "symbolen.csv", 2)
    except (OSError, ValueError) as error:
        raise CourseError(f"Can't read the elements ({error}). Restore that file.") from error
    return elements


def _png(circles: dict[tuple[int, int], int]) -> bytes:
    buffer = BytesIO()
    circles_puzzle(circles).savefig(buffer, dpi=135, metadata={"Software": None})
    return buffer.getvalue()
