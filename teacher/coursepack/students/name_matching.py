"""When two ways to write an id or a name mean the same person."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

_CONTROL_CHARACTER = r"[\x00-\x1f\x7f-\x9f]"
_ACCENT_OR_APOSTROPHE = "[\u0300-\u036f'’`]"
_WHOLE_NUMBER = r"^0*(\d+)([.,]0+)?$"  # 7, 007 or 7.0
_IN_THOUSANDS = r"[1-9]\d{0,2}([., ]\d{3})+"  # 500.001
# A spreadsheet writes "?" for a letter that its encoding lacks.
_WORD_WITH_LOST_LETTER = r"\S*[?\ufffd]\S*"

Item = TypeVar("Item")


class Index(Generic[Item]):
    """Finds an item by one of its ids or names, however that is written."""

    def __init__(self) -> None:
        self._by_id: dict[str, list[Item]] = defaultdict(list)
        self._by_letters: dict[str, list[tuple[str, Item]]] = defaultdict(list)

    def add(self, item: Item, ids: Iterable[str], names: Iterable[str] = ()) -> None:
        for id in filter(None, map(plain_id, ids)):
            self._by_id[id].append(item)
        for name in names:
            self._by_letters[letters(name)].append((name, item))

    def with_id(self, *ids: str) -> list[Item]:
        found = [item for id in ids for item in self._by_id.get(plain_id(id), [])]
        return list(dict.fromkeys(found))

    def with_name(self, name: str) -> list[Item]:
        alike = self._by_letters.get(letters(name), [])
        return list(dict.fromkeys(item for known, item in alike if same_name(name, known)))

    def find(self, word: str) -> list[Item]:
        return self.with_id(word) or self.with_name(word)


def legible(text: str) -> str:
    """The text without control characters, and with macOS's loose accents on their letters."""
    return re.sub(_CONTROL_CHARACTER, " ", unicodedata.normalize("NFC", text))


def without_accents(text: str) -> str:
    """The text without accents, and without apostrophes, which each platform writes its own way."""
    return re.sub(_ACCENT_OR_APOSTROPHE, "", unicodedata.normalize("NFKD", text))


def plain_id(text: str) -> str:
    """An id in the form in which we compare it.

    Brightspace adds a #, and a spreadsheet may turn 007 into 7, 7.0 or '007.
    """
    bare = text.strip().lstrip("#'")
    if re.fullmatch(_IN_THOUSANDS, bare):
        bare = re.sub(r"\D", "", bare)
    return re.sub(_WHOLE_NUMBER, r"\1", bare).casefold()


def words(name: str) -> list[str]:
    """The words of a name, in lower case and without accents or punctuation."""
    return re.findall(r"[^\W_]+", without_accents(name).casefold())


def letters(name: str) -> str:
    """The sorted letters of a name: a key to index a class on, as the same names share it."""
    return "".join(sorted("".join(words(name))))


def same_name(first: str, second: str) -> bool:
    """Whether two names have the same words, in any order.

    "Nul, Studént de", "student de nul" and Canvas's "denulstudent" are all the same name.
    """
    fewer, more = sorted([words(first), words(second)], key=len)
    if len(fewer) == 1:
        return letters(first) == letters(second) and _spells(fewer[0], more)
    return bool(fewer) and sorted(fewer) == sorted(more)


def _spells(text: str, parts: list[str]) -> bool:
    """Whether the parts, in some order, make up the text."""
    if not parts:
        return not text
    for part in set(parts):
        other_parts = parts.copy()
        other_parts.remove(part)
        if text.startswith(part) and _spells(text.removeprefix(part), other_parts):
            return True
    return False


def names_agree(first: str, second: str) -> bool:
    """Whether two names are close enough to confirm an id: one may be empty, or lack a word."""
    fewer, more = sorted([_intact_words(first), _intact_words(second)], key=len)
    return fewer <= more or same_name(first, second)


def _intact_words(name: str) -> set[str]:
    return set(words(re.sub(_WORD_WITH_LOST_LETTER, "", name)))
