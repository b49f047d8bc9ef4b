"""Values as a student should see them: in order, and cut to a few lines."""

from typing import Any

from .language import tr
from .values import same

LONGEST = 300  # characters
MOST_LINES = 12  # a whole grid
MOST_ITEMS = 5


def shown(value: Any) -> str:
    """The value as a short text: a grid as a grid, and sets and dicts in order."""
    return cut(_as_text(value))


def cut(text: str) -> str:
    start = "\n".join(text[:LONGEST].split("\n")[:MOST_LINES])
    if start == text:
        return text
    return tr("{start} …  (nog {count} tekens)", start=start, count=len(text) - len(start))


def first_differences(expected: Any, result: Any) -> tuple[str, str] | None:
    """An excerpt of each value from where they differ, if they are too long to show whole."""
    if _fits(expected) and _fits(result):
        return None
    if isinstance(expected, str) and isinstance(result, str):  # cut alike, to keep them in line
        return cut(_characters(expected, result)), cut(_characters(result, expected))
    if isinstance(expected, dict | set | list) and isinstance(result, type(expected)):
        return _items(expected, result), _items(result, expected)
    return None


def _fits(value: Any) -> bool:
    return shown(value) == _as_text(value)


def _items(value: Any, other: Any) -> str:
    """A short collection whole, and of a long one the first items that the other lacks."""
    if _fits(value):
        return shown(value)
    if isinstance(value, list):
        items = [repr(item) for item in value[_first_difference(value, other) :]]
    elif isinstance(value, set):
        items = [repr(item) for item in _ordered(value - other)]
    else:
        keys = [key for key in value if key not in other or not same(value[key], other[key])]
        items = [f"{key!r}: {value[key]!r}" for key in _ordered(keys)]
    inside = ", ".join(["…", *items[:MOST_ITEMS], "…"]) if items else "…"
    listing = f"[{inside}]" if isinstance(value, list) else f"{{{inside}}}"
    return cut(tr("{listing}  ({count} in totaal)", listing=listing, count=len(value)))


def _characters(value: Any, other: Any) -> str:
    """The text from the line with the first difference, or from a few words before it."""
    difference = _first_difference(value, other)
    line_start = value.rfind("\n", 0, difference) + 1
    start = max(line_start, difference - 40)
    return _as_text(f"…{value[start:]}" if start else value)


def _first_difference(value: Any, other: Any) -> int:
    for index, (item, other_item) in enumerate(zip(value, other, strict=False)):
        if not same(item, other_item):
            return index
    return min(len(value), len(other))


def _as_text(value: Any) -> str:
    if type(value) is str and "\n" in value:
        return value[:-1] + "↵" if value.endswith("\n") else value
    return written(value)


def written(value: Any) -> str:
    """The whole value on one line. A function goes by its name."""
    try:
        if callable(value):
            return str(value.__name__)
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
