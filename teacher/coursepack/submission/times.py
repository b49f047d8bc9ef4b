"""When work was submitted. Times are UTC without a zone, as in nbgrader."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any

from dateutil import parser, tz

from ..course.files import text_of
from ..course.settings import in_utc
from ..master.assignment import Assignment
from .folder import exchange_files

_BLACKBOARD = re.compile(r"(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)")  # 2025-10-10-10-22-00
_BARE_CLOCK = re.compile(r"(\d{4},? \d\d?)(\d\d)\b")  # Brightspace's "2025 310" is at 3:10


class _EnglishAndDutch(parser.parserinfo):
    WEEKDAYS: list[Any] = [
        (*english, dutch)
        for english, dutch in zip(
            parser.parserinfo.WEEKDAYS,
            "maandag dinsdag woensdag donderdag vrijdag zaterdag zondag".split(),
            strict=True,
        )
    ]
    MONTHS: list[Any] = [
        (*english, *dutch.split())
        for english, dutch in zip(
            parser.parserinfo.MONTHS,
            "januari,februari,mrt maart,,mei,juni,juli,augustus,,okt oktober,,".split(","),
            strict=True,
        )
    ]


_PARSER = parser.parser(_EnglishAndDutch())


def read_time(text: str, zones: Iterable[tzinfo] = ()) -> datetime | None:
    """The time in a text, if it is sure. A name such as CEST must be that of one of the `zones`."""
    text = _BLACKBOARD.sub(r"\1 \2:\3:\4", " ".join(text.split()))
    text = _BARE_CLOCK.sub(r"\1:\2", text)
    offsets = _offsets_by_name(zones)

    def zone_for(name: str | None, offset: int | None) -> int | None:
        return offsets[name] if name and offset is None else offset

    try:
        # A date that lacks a part would take it from the default, so two defaults must agree.
        # So must both readings of a date such as 09-10-2025.
        time = _PARSER.parse(text, datetime(2001, 1, 1), tzinfos=zone_for)
        day_first = not re.match(r"\d{4}", text)
        again = _PARSER.parse(text, datetime(2002, 2, 2), tzinfos=zone_for, dayfirst=day_first)
    except (ValueError, OverflowError, KeyError):
        return None
    return time if time == again and 1971 < time.year < 3000 else None  # what any system converts


def _offsets_by_name(zones: Iterable[tzinfo]) -> dict[str, int]:
    """The seconds ahead of UTC of each zone's winter and summer time."""
    moments = [datetime(2025, month, 1, tzinfo=zone) for zone in zones for month in (1, 7)]
    return {
        str(moment.tzname()): int((moment.utcoffset() or timedelta()).total_seconds())
        for moment in moments
    }


def stamped_time(assignment: Assignment, folder: Path) -> datetime | None:
    """The time in a submission's timestamp.txt. nbgrader's own reader takes CEST for UTC."""
    exchange_zone = assignment.course.config.get("Exchange", {}).get("timezone", "UTC")
    zones = [tz.gettz("CET"), tz.tzlocal(), assignment.settings.timezone, tz.gettz(exchange_zone)]
    text = text_of(exchange_files(folder).get("timestamp.txt", b""))
    time = read_time(text, filter(None, zones))
    return in_utc(time, UTC) if time else None
