"""Values as a student should see them: in order, and cut to a few lines."""

from typing import Any

from . import texts
from .values import same

LONGEST = 300  # characters
MOST_LINES = 12  # a whole grid
MOST_ITEMS = 5


def shown(value: Any) -> str:
    """The value as a short text: a grid as a grid, and sets and dicts in order."""
    return cut(_written(value))


def cut(text: str) -> str:
    start = "\n".join(text[:LONGEST].split("\n")[:MOST_LINES])
    if start == text:
        return text
    return texts.MORE_CHARACTERS.format(start=start, count=len(text) - len(start))


def first_differences(expected: Any, result: Any) -> tuple[str, str] | None:
    """An excerpt of each value from where they differ, if they are too long to show whole."""
    if _fits(expected) and _fits(result):
        return None
    for kind, excerpt in [(dict, _pairs), (set, _members), (list, _items), (str, _characters)]:
        if isinstance(expected, kind) and isinstance(result, kind):
            # Two strings are cut alike, to keep them in line.
            if kind is not str and _fits(expected):
                return shown(expected), cut(excerpt(result, expected))
            if kind is not str and _fits(result):
                return cut(excerpt(expected, result)), shown(result)
            return cut(excerpt(expected, result)), cut(excerpt(result, expected))
    return None


def _fits(value: Any) -> bool:
    return shown(value) == _written(value)


def _pairs(value: Any, other: Any) -> str:
    keys = [key for key in _ordered(value) if key not in other or not same(value[key], other[key])]
    pairs = [f"{key!r}: {value[key]!r}" for key in keys[:MOST_ITEMS]]
    return _listing("{}", pairs, len(value))


def _members(value: Any, other: Any) -> str:
    members = _ordered(value - other)[:MOST_ITEMS]
    return _listing("{}", [repr(member) for member in members], len(value))


def _items(value: Any, other: Any) -> str:
    start = _first_difference(value, other)
    return _listing("[]", [repr(item) for item in value[start : start + MOST_ITEMS]], len(value))


def _characters(value: Any, other: Any) -> str:
    """The text from the line with the first difference, or from a few words before it."""
    difference = _first_difference(value, other)
    line_start = value.rfind("\n", 0, difference) + 1
    start = max(line_start, difference - 40)
    return _written(f"…{value[start:]}" if start else value)


def _first_difference(value: Any, other: Any) -> int:
    for index, (item, other_item) in enumerate(zip(value, other, strict=False)):
        if not same(item, other_item):
            return index
    return min(len(value), len(other))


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
