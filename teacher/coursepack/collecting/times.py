"""Read the time of an attempt as a platform writes it, in English or Dutch."""

import re
from datetime import datetime

# A pattern for each month. "maa(?!n)" is in "maart", but not in "maandag".
_MONTHS = "jan feb mar|mrt|maa(?!n) apr may|mei jun jul aug sep oct|okt nov dec".split()
_DAY_YEAR_AND_CLOCK = re.compile(
    r"""
    (?P<day>\d\d?) \D+
    (?P<year>\d{4}) \D+
    (?P<hour>\d\d?) \D? (?P<minute>\d\d) (:(?P<second>\d\d))?
    ([ ]o'clock)? \s*
    (?P<half>[ap](?=\.?[ ]?m))?  # the first letter of "am" or "p.m."
    """,
    re.VERBOSE,
)


def read_time(text: str) -> datetime | None:
    """Read 2025-10-10-10-22-00, Oct 10, 2025 1022 AM or 10 okt. 2025 10:22:05; else give None."""
    text = text.lower()
    month = _month_in(text)
    numbers = _DAY_YEAR_AND_CLOCK.search(text)
    try:
        if month and numbers:
            time = _time_from(month, numbers)
        else:
            time = datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
    return time if 1971 < time.year < 3000 else None  # what every system can convert


def _month_in(text: str) -> int | None:
    for number, pattern in enumerate(_MONTHS, start=1):
        if re.search(pattern, text):
            return number
    return None


def _time_from(month: int, numbers: re.Match[str]) -> datetime:
    hour = int(numbers["hour"])
    if numbers["half"] == "a":
        hour = hour % 12
    elif numbers["half"] == "p":
        hour = hour % 12 + 12
    return datetime(
        year=int(numbers["year"]),
        month=month,
        day=int(numbers["day"]),
        hour=hour,
        minute=int(numbers["minute"]),
        second=int(numbers["second"] or 0),
    )
