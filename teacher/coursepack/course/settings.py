"""course.toml: the deadline, late penalty, extensions, pairs and disputes of each assignment."""

import difflib
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from . import Course
from .errors import CourseError
from .files import text_of

FILE = "course.toml"
TEMPLATE = """\
# Every setting is optional: remove the # before those that you want.

# The time zone of the times in this file and in a platform's download.
# The default is this computer's time zone.
# timezone = "Europe/Amsterdam"

# Each assignment has its own table, which starts with its name in brackets.
# [caesar]
# due = 2026-10-09T23:59:00
# late_penalty = 10    # percent of the maximum points, for every 24 hours late or part of that
# reveal = true        # after the last deadline, feedback shows a hidden group's failing call

# An extension gives one student a later deadline. Name the student by id, username or name.
# A name with a space, a dot or an @ goes in "quotes".
# [caesar.extension]
# student-03 = 2026-10-12T23:59:00

# For group work, put the student who submitted on the left. The partners on the right get
# the same grade and feedback.
# [caesar.together]
# student-01 = ["student-02"]
"""
_KEYS = ("due", "late_penalty", "reveal", "extension", "together")
_FOLDER_NAME = re.compile(r"\w[^/\\:*?\"<>|]*")  # a partner's name may become a feedback folder
_A_TIME = "a date and a time, without quotes, such as 2026-10-09T23:59:00"
_A_PERCENTAGE = "a number from 0 to 100, such as 10 or 7.5, without % or quotes"
_A_SWITCH = "true or false, in lower case and without quotes"
# What an editor or a browser makes of the file's name.
_MISNAMED = re.compile(r"courses?(\.toml)?( ?\(\d+\))?(\.(txt|rtf|to?ml))+", re.IGNORECASE)


@dataclass(frozen=True)
class Settings:
    """The settings of one assignment. Times are UTC without a zone, as in nbgrader."""

    timezone: tzinfo | None = None  # None is the computer's
    due: datetime | None = None
    late_penalty: float | None = None
    reveal: bool = False
    extension: dict[str, datetime] = field(default_factory=dict)
    together: dict[str, list[str]] = field(default_factory=dict)


def read(course: Course, assignment: str) -> Settings:
    """One assignment's settings. A slip anywhere is refused, since it may be meant for this one."""
    path = course.root / FILE
    data = _parse(text_of(path.read_bytes())) if path.is_file() else {}
    _refuse_left_to_nbgrader(data, course)
    _refuse_unknown(data, ["timezone", *course.assignments()], "")
    zone = _zone(data.pop("timezone")) if "timezone" in data else None
    by_assignment = {name: _settings(name, table, zone) for name, table in data.items()}
    return by_assignment.get(assignment, Settings(zone))


def misnamed(course: Course) -> list[str]:
    """A warning for each file that was probably meant to be the settings."""
    real = course.root / FILE
    return [
        f"{path.name} is not read: the settings must be in {FILE}. Rename it, or remove it."
        for path in sorted(course.root.iterdir())
        if _MISNAMED.fullmatch(path.name) and not (real.exists() and path.samefile(real))
    ]


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise CourseError(
            f"{FILE} can't be read: {error}. Write a setting as in `late_penalty = 7.5` or "
            '`due = 2026-10-09T23:59:00`, and put text in straight "quotes".'
        ) from None


def _refuse_unknown(table: dict[str, Any], known: Collection[str], place: str) -> None:
    for key in table:
        if key not in known:
            close = difflib.get_close_matches(key.lower(), known, n=1)
            advice = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."
            raise CourseError(f"{FILE} has an unknown key, {place}{key}. {advice}")


def _refuse_left_to_nbgrader(data: dict[str, Any], course: Course) -> None:
    for name in data.keys() - {"timezone", *course.assignments()}:
        if name in course.left_to_nbgrader():
            advice = f"Remove [{name}], and set its due date in the Formgrader."
            raise CourseError(f"{FILE} does not apply to {name}: it is left to nbgrader. {advice}")


def _demand(is_met: bool, key: str, wanted: str) -> None:
    if not is_met:
        raise CourseError(f"In {FILE}, {key} must be {wanted}.")


def _zone(name: object) -> tzinfo:
    try:
        return ZoneInfo(str(name))
    except (KeyError, ValueError, OSError):
        raise CourseError(
            f'In {FILE}, timezone {name!r} is unknown. Use a name such as "Europe/Amsterdam".'
        ) from None


def _settings(name: str, table: Any, zone: tzinfo | None) -> Settings:
    _demand(isinstance(table, dict), name, f"a table, under the line [{name}]")
    _refuse_unknown(table, _KEYS, f"{name}.")
    due = _utc(table["due"], f"{name}.due", zone) if "due" in table else None
    penalty = table.get("late_penalty")
    is_percent = type(penalty) in (int, float) and 0 <= penalty <= 100
    _demand(penalty is None or is_percent, f"{name}.late_penalty", _A_PERCENTAGE)
    reveal = table.get("reveal", False)
    _demand(isinstance(reveal, bool), f"{name}.reveal", _A_SWITCH)
    return Settings(
        timezone=zone,
        due=due,
        late_penalty=penalty,
        reveal=reveal,
        extension=_extensions(table, name, due, zone),
        together=_together(table, name),
    )


def _extensions(
    table: dict[str, Any], name: str, due: datetime | None, zone: tzinfo | None
) -> dict[str, datetime]:
    extension = {}
    for student, value in _by_student(table, name, "extension").items():
        key = f"{name}.extension.{student}"
        extension[student] = _utc(value, key, zone)
        _demand(not due or extension[student] >= due, key, f"later than {name}.due")
    return extension


def _by_student(table: dict[str, Any], name: str, key: str) -> dict[str, Any]:
    """The entries of a table that has a line per student."""
    entries: dict[str, Any] = table.get(key, {})
    _demand(isinstance(entries, dict), f"{name}.{key}", f"a table, under the line [{name}.{key}]")
    for student, value in entries.items():
        place = f"{name}.{key}.{student}"
        _demand(student not in _KEYS, place, f"moved up, to directly below the line [{name}]")
        _demand(not isinstance(value, dict), place, 'in "quotes", since it has a dot')
    return entries


def _utc(value: Any, key: str, zone: tzinfo | None) -> datetime:
    _demand(isinstance(value, datetime) and 1971 < value.year < 3000, key, _A_TIME)
    return in_utc(value, zone)


def in_utc(time: datetime, zone: tzinfo | None) -> datetime:
    """A time as nbgrader keeps it. One without a zone is in `zone`, or else in the computer's."""
    local = time if time.tzinfo else time.replace(tzinfo=zone)
    return local.astimezone(UTC).replace(tzinfo=None)


def _together(table: dict[str, Any], name: str) -> dict[str, list[str]]:
    together = _by_student(table, name, "together")
    seen = set(together)
    for student, others in together.items():
        key = f"{name}.together.{student}"
        _demand(isinstance(others, list), key, 'a list, such as ["student-02"]')
        for other in others:
            is_name = isinstance(other, str) and _FOLDER_NAME.fullmatch(other)
            _demand(bool(is_name), key, 'a list of ids, usernames or names in "quotes"')
            _demand(other not in seen, f"{other} in {name}.together", "in one group only")
            seen.add(other)
    return together
