"""Hide a name in a fresh Mendeleev puzzle."""

import hashlib
import random
import re
import unicodedata
from collections.abc import Iterator, Set
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from string import ascii_uppercase

from puzzlekit.figures import circles_puzzle

from . import dutch
from .course import Course, CourseError
from .files import write_whole
from .masters.versions import solutions

MAX_CIRCLES = 9
# Letters that Unicode does not take apart into a plain letter and an accent.
PLAIN = str.maketrans({"Æ": "AE", "Œ": "OE", "Ø": "O", "Ł": "L", "Đ": "D", "Ð": "D", "Þ": "TH"})
REASONS = {
    "empty": "it has no letters",
    "foreign": "{0!r} is not a letter from A to Z",
    "long": "it needs at least {0} circles, and the digits end at 9",
    "elements": "no split gets past {0}: {1} and {2} are both elements",
    "double": "no split gets past {0}: {1} is an element and {2} is no position",
    "last": "the last letter, {1}, is always left over and is an element",
    "repeat": "every split uses a position twice, as {0} does",
}


@dataclass(frozen=True)
class Puzzle:
    parts: list[str]  # the positions that spell the name
    path: Path
    picture: Path


class CannotHide(CourseError):
    """Says why in English; `dutch` holds the reason for the debriefing."""

    def __init__(self, name: str, kind: str, *details: object) -> None:
        english = REASONS[kind].format(*details)
        self.dutch = dutch.CANNOT_HIDE[kind].format(*details)
        self.kind = kind
        super().__init__(f"{name!r} can't be hidden: {english}. Try another name or spelling.")


def plain_letters(name: str) -> str:
    """The name as the puzzle spells it: capitals, without accents, spaces or punctuation."""
    apart = unicodedata.normalize("NFKD", name).upper().translate(PLAIN)
    return re.sub(r"[\u0300-\u036f\s\-\u2010-\u2015'‘’ʼ.,]", "", apart)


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
        raise CannotHide(name, "foreign", foreign[0])
    if len(letters) > 2 * MAX_CIRCLES:
        raise CannotHide(name, "long", (len(letters) + 1) // 2)
    options = sorted(splits(letters, elements), key=len)
    if not options:
        reach = max(i for i in range(len(letters)) if list(splits(letters[:i], elements)))
        one, two = letters[reach], letters[reach : reach + 2]
        kind = {one: "last", one * 2: "double"}.get(two, "elements")
        raise CannotHide(name, kind, f"letter {reach + 1}", one, two)
    distinct = [parts for parts in options if len(set(parts)) == len(parts)]
    if not distinct:
        raise CannotHide(name, "repeat", "-".join(options[0]))
    if len(distinct[0]) > MAX_CIRCLES:
        raise CannotHide(name, "long", len(distinct[0]))
    return distinct[0]


def hide(name: str, elements: Set[str], seed: int | None = None) -> dict[tuple[int, int], int]:
    """A puzzle's circles: a random digit on each element, and 1, 2, … on the name."""
    parts = split_name(name, elements)
    rng = random.Random(seed)
    digits = {symbol: rng.randint(1, MAX_CIRCLES) for symbol in sorted(elements)}
    digits |= {symbol: digit for digit, symbol in enumerate(parts, start=1)}
    index = ascii_uppercase.index
    return {(index(symbol[0]), index(symbol[-1])): digit for symbol, digit in digits.items()}


def puzzle_text(circles: dict[tuple[int, int], int]) -> str:
    rows = ("".join(str(circles.get((y, x), 0)) for x in range(26)) for y in range(26))
    return "\n".join(rows) + "\n"


def make_puzzle(
    course: Course, name: str, output: Path | None = None, seed: int | None = None
) -> Puzzle:
    """Write the puzzle file and, beside it, its picture. `output` is a file or a folder."""
    course.require("mendeleev")
    model = solutions(course.master("mendeleev"))
    try:
        elements = model.symbolen(course.source("mendeleev") / "symbolen.csv", 2)
    except (OSError, ValueError) as error:
        raise CourseError(f"Can't read the elements ({error}). Restore that file.") from error
    circles = hide(name, elements, seed)
    text, picture = puzzle_text(circles).encode(), BytesIO()
    circles_puzzle(circles).savefig(picture, dpi=135, metadata={"Software": None})

    path = output or Path()
    try:
        if path.is_dir():
            path /= f"puzzel-{hashlib.sha256(text).hexdigest()[:6]}.txt"
        if path.suffix.lower() == ".png":
            raise CourseError(f"{path} would be the picture. Give --output a .txt file.")
        files = {path: text, path.with_suffix(".png"): picture.getvalue()}
        for file, content in files.items():
            if file.exists() and file.read_bytes() != content:
                raise CourseError(f"{file} exists and differs. Remove it or use another --output.")
        for file, content in files.items():
            write_whole(file, content)
    except OSError as error:
        raise CourseError(
            f"Can't write {path} ({error.strerror}). Use another --output."
        ) from error
    return Puzzle(split_name(name, elements), path, path.with_suffix(".png"))
