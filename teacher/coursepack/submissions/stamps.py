"""When a submission came, by its timestamp.txt, whatever zone the exchange wrote it in."""

import functools
import re
from collections.abc import Iterable
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo, available_timezones

from nbgrader.utils import parse_utc

from .folder import receipts

_OFFSET = re.compile(r"[+-]\d\d(:?\d\d)?")  # nbgrader takes +02 for two seconds
_ABBREVIATION = re.compile(r"(?!UTC|GMT)[A-Z]{3,5}")  # nbgrader takes CEST for UTC


def stamped_time(folder: Path, likely_zones: Iterable[tzinfo | None]) -> datetime | None:
    """The time in UTC, if it is sure. The zones tell which CST is meant; None is the computer's."""
    try:
        text = receipts(folder)["timestamp.txt"].decode("utf-8-sig").strip()
        clock, _, zone = text.rpartition(" ")
        if _ABBREVIATION.fullmatch(zone):
            return _in_utc(parse_utc(clock), zone, likely_zones)
        when: datetime = parse_utc(clock + zone if _OFFSET.fullmatch(zone) else text)
    except (KeyError, ValueError, OverflowError):
        return None
    return when


def _in_utc(
    clock: datetime, abbreviation: str, likely_zones: Iterable[tzinfo | None]
) -> datetime | None:
    offsets = _offsets(clock, abbreviation, likely_zones)
    if not offsets:
        offsets = _offsets(clock, abbreviation, _all_zones())
    return clock - offsets.pop() if len(offsets) == 1 else None


def _offsets(clock: datetime, abbreviation: str, zones: Iterable[tzinfo | None]) -> set[timedelta]:
    """The distance from UTC of each zone that goes by this abbreviation at this time."""
    offsets = set()
    for zone in zones:
        for fold in (0, 1):  # when summer time ends, one hour comes twice
            moment = clock.replace(tzinfo=zone, fold=fold).astimezone(zone)
            if moment.tzname() == abbreviation:
                offsets.add(moment.utcoffset() or timedelta())
    return offsets


@functools.cache
def _all_zones() -> list[ZoneInfo]:
    return [ZoneInfo(name) for name in available_timezones()]
