"""Values as a student should see them: in order, and cut to a few lines."""

from typing import Any

from . import texts

LONGEST = 300  # characters
MOST_LINES = 12  # a whole grid
MOST_ITEMS = 5


def shown(value: Any) -> str:
    """A grid as a grid, sets and dicts in order."""
    return cut(_written(value))


def cut(text: str) -> str:
    start = "\n".join(text[:LONGEST].split("\n")[:MOST_LINES])
    if start == text:
        return text
    return texts.MORE_CHARACTERS.format(start=start, count=len(text) - len(start))


def first_differences(expected: Any, result: Any) -> tuple[str, str] | None:
    """For two values that are too long to show whole: where they first differ."""
    if all(cut(text) == text for text in map(_written, (expected, result))):
        return None
    for kind, excerpt in [(dict, _pairs), (set, _members), (list, _items), (str, _characters)]:
        if isinstance(expected, kind) and isinstance(result, kind):
            return cut(excerpt(expected, result)), cut(excerpt(result, expected))
    return None


def _pairs(own: Any, other: Any) -> str:
    keys = [key for key in _ordered(own) if key not in other or own[key] != other[key]]
    return _listing("{}", [f"{key!r}: {own[key]!r}" for key in keys[:MOST_ITEMS]], len(own))


def _members(own: Any, other: Any) -> str:
    return _listing("{}", [repr(item) for item in _ordered(own - other)[:MOST_ITEMS]], len(own))


def _items(own: Any, other: Any) -> str:
    start = _shared_start(own, other)
    return _listing("[]", [repr(item) for item in own[start : start + MOST_ITEMS]], len(own))


def _characters(own: Any, other: Any) -> str:
    """From the line with the first difference, or from a few words before it."""
    difference = _shared_start(own, other)
    start = max(own.rfind("\n", 0, difference) + 1, difference - 40)
    return _written(f"…{own[start:]}" if start else own)


def _shared_start(own: Any, other: Any) -> int:
    differing = (i for i, (a, b) in enumerate(zip(own, other, strict=False)) if a != b)
    return next(differing, min(len(own), len(other)))


def _listing(brackets: str, items: list[str], total: int) -> str:
    inside = ", ".join(["…", *items, "…"]) if items else "…"
    return texts.IN_TOTAL.format(value=brackets[0] + inside + brackets[1], count=total)


def _written(value: Any) -> str:
    try:
        if isinstance(value, str) and "\n" in value:
            return value[:-1] + "↵" if value.endswith("\n") else value
        if isinstance(value, dict) and value:
            return "{" + ", ".join(f"{key!r}: {value[key]!r}" for key in _ordered(value)) + "}"
        if isinstance(value, set | frozenset) and value:
            return "{" + ", ".join(map(repr, _ordered(value))) + "}"
        return repr(value)
    except Exception:
        return object.__repr__(value)


def _ordered(items: Any) -> list[Any]:
    try:
        return sorted(items)
    except TypeError:
        return sorted(items, key=repr)
