"""course.toml: the deadline, penalty, pass mark, pairs and decisions of each assignment."""

import difflib
import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from .errors import CourseError
from .files import text_of
from .folder import Course
from .messages import counted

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
# pass_mark = 50       # the percentage of the points that earns the lowest pass
# reveal = true        # after the last deadline, feedback shows a hidden group's failing call

# An extension gives one student a later deadline. Name the student by id, username or name.
# A name with a space, a dot or an @ goes in "quotes".
# [caesar.extension]
# student-03 = 2026-10-12T23:59:00

# For group work, put the student who submitted on the left. The partners on the right get
# the same grade and feedback.
# [caesar.together]
# student-01 = ["student-02"]

# Your decision about one student. The history keeps the reason, and the student doesn't see it.
# [caesar.decided]
# student-04 = { points = 0, reason = "copied; see the exam board's letter" }
# student-05 = { withhold = true, reason = "with the exam board" }
# student-06 = { days_late = 2 }
"""
CLASS_LIST = "students.csv"
USUAL_PASS_MARK = 50
_KEYS = ("due", "late_penalty", "pass_mark", "reveal", "extension", "together", "decided")
_FOLDER_NAME = re.compile(r"\w[^/\\:*?\"<>|]*")  # a student's name may become a feedback folder
_A_TIME = "a date and a time, without quotes, such as 2026-10-09T23:59:00"
# What an editor, a spreadsheet or a browser makes of the two files' names.
_MISNAMED = {
    FILE: r"courses?(\.toml)?( ?\(\d+\))?(\.(txt|rtf|to?ml))+",
    CLASS_LIST: r"student(s|en)?(\.(csv|txt|xlsx?|ods))+",
}


@dataclass(frozen=True)
class Decision:
    points: float | None = None  # in place of the total
    withhold: bool = False
    days_late: float | None = None
    reason: str = ""

    def __str__(self) -> str:
        parts = [
            "withheld" if self.withhold else "",
            "" if self.points is None else counted(self.points, "point"),
            "" if self.days_late is None else f"{counted(self.days_late, 'day')} late",
        ]
        return ", ".join(filter(None, parts)) + (f" ({self.reason})" if self.reason else "")


@dataclass(frozen=True)
class Settings:
    """The settings of one assignment. Times are UTC without a zone, as in nbgrader."""

    timezone: tzinfo | None = None  # None is the computer's
    due: datetime | None = None
    late_penalty: float | None = None
    pass_mark: float = USUAL_PASS_MARK
    reveal: bool = False
    extension: dict[str, datetime] = field(default_factory=dict)
    together: dict[str, list[str]] = field(default_factory=dict)
    decided: dict[str, Decision] = field(default_factory=dict)


def read(course: Course, assignment: str) -> Settings:
    """One assignment's settings. A slip anywhere is refused, since it may be meant for this one."""
    path = course.root / FILE
    data = _parse(text_of(path.read_bytes())) if path.is_file() else {}
    for key in data.keys() - {"timezone", *course.assignments()}:
        _demand(key not in _KEYS, key, f"below a line such as [{assignment}]")
        if key in course.left_to_nbgrader():
            advice = f"Remove [{key}], and set its due date in the Formgrader."
            raise CourseError(f"{FILE} does not apply to {key}: it is left to nbgrader. {advice}")
    _refuse_unknown(data, ["timezone", *course.assignments()], "")
    zone = _zone(data.pop("timezone")) if "timezone" in data else None
    by_assignment = {name: _settings(name, table, zone) for name, table in data.items()}
    return by_assignment.get(assignment, Settings(zone))


def misnamed(course: Course) -> dict[str, str]:
    """The right name of each file that was probably meant to be the settings or the class list."""
    meant = {}
    for name, pattern in _MISNAMED.items():
        real = course.root / name
        for path in sorted(course.root.iterdir()):
            if not re.fullmatch(pattern, path.name, re.IGNORECASE):
                continue
            # `init` writes course.toml, but a workbook beside the class list is only its source.
            if not real.exists() or (name == FILE and not path.samefile(real)):
                meant[path.name] = name
    return meant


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
    return Settings(
        timezone=zone,
        due=due,
        late_penalty=_number(table, name, "late_penalty", highest=100),
        pass_mark=_number(table, name, "pass_mark", lowest=1, highest=99) or USUAL_PASS_MARK,
        reveal=_switch(table, name, "reveal"),
        extension=_extensions(table, name, due, zone),
        together=_together(table, name),
        decided=_decided(table, name),
    )


def _number(
    table: dict[str, Any], place: str, key: str, lowest: int = 0, highest: int = 9999
) -> float | None:
    value: float | None = table.get(key)
    is_fine = value is None or (type(value) in (int, float) and lowest <= value <= highest)
    _demand(is_fine, f"{place}.{key}", f"a number from {lowest} to {highest}, without % or quotes")
    return value


def _switch(table: dict[str, Any], place: str, key: str) -> bool:
    value: bool = table.get(key, False)
    _demand(isinstance(value, bool), f"{place}.{key}", "true or false, without quotes")
    return value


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
        values = value.values() if key == "decided" and isinstance(value, dict) else [value]
        has_dot = any(isinstance(one, dict) for one in values)
        _demand(not has_dot, place, 'in "quotes", since it has a dot')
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


def _decided(table: dict[str, Any], name: str) -> dict[str, Decision]:
    decided = {}
    for student, entry in _by_student(table, name, "decided").items():
        place = f"{name}.decided.{student}"
        _demand(bool(_FOLDER_NAME.fullmatch(student)), place, "an id, a username or a name")
        _demand(isinstance(entry, dict), place, 'such as { points = 0, reason = "copied" }')
        _refuse_unknown(entry, list(vars(Decision())), f"{place}.")
        _demand(bool(entry.keys() - {"reason"}), place, "given points, withhold or days_late")
        decided[student] = Decision(
            points=_number(entry, place, "points"),
            withhold=_switch(entry, place, "withhold"),
            days_late=_number(entry, place, "days_late"),
            reason=str(entry.get("reason", "")),
        )
    return decided
