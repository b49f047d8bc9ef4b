"""When two ways to write an id or a name mean the same person."""

import re
import unicodedata


def without_accents(text: str) -> str:
    """Apostrophes go too, as each platform writes them in its own way."""
    return re.sub("[\u0300-\u036f'’`]", "", unicodedata.normalize("NFKD", text))


def plain_id(text: str) -> str:
    """Brightspace adds a #, and a spreadsheet may turn 007 into 7, 7.0 or '007."""
    return re.sub(r"^0*(\d+)([.,]0+)?$", r"\1", text.strip().lstrip("#'")).casefold()


def words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", without_accents(name).casefold())


def letters(name: str) -> str:
    """Equal for names that are the same, so that a class can be indexed on it."""
    return "".join(sorted("".join(words(name))))


def same_name(one: str, other: str) -> bool:
    """True for "Nul, Studént de", "student de nul" and Canvas's "denulstudent"."""
    fewer, more = sorted([words(one), words(other)], key=len)
    if len(fewer) == 1:
        return letters(one) == letters(other) and _spells(fewer[0], more)
    return bool(fewer) and sorted(fewer) == sorted(more)


def _spells(text: str, parts: list[str]) -> bool:
    """Whether the parts, in some order, make up the text."""
    if not parts:
        return not text
    for part in set(parts):
        rest = parts.copy()
        rest.remove(part)
        if text.startswith(part) and _spells(text.removeprefix(part), rest):
            return True
    return False


def names_agree(one: str, other: str) -> bool:
    """Enough to confirm an id: one name may be unknown, or lack a middle name."""
    # A spreadsheet writes "?" for a letter that its encoding lacks.
    legible = [re.sub(r"\S*[?\ufffd]\S*", "", name) for name in (one, other)]
    fewer, more = sorted((set(words(name)) for name in legible), key=len)
    return fewer <= more or same_name(one, other)
