"""Small phrases that the teacher's messages share."""

from collections.abc import Iterable

MOST_NAMED = 5


def listed(names: Iterable[str]) -> str:
    """Each name once, and no more than fit in a line."""
    unique = list(dict.fromkeys(names))
    text = ", ".join(unique[:MOST_NAMED])
    return f"{text} and {len(unique) - MOST_NAMED} more" if len(unique) > MOST_NAMED else text


def counted(number: float, unit: str) -> str:
    return f"{number:g} {unit}" if number == 1 else f"{number:g} {unit}s"
