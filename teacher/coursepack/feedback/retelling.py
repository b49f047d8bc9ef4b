"""Grading knows only the master's words. This puts a stored outcome in the student's language."""

import functools
import re
from dataclasses import replace

from babel.messages.mofile import read_mo

from puzzlekit import language
from puzzlekit.outcome import Outcome

from ..course import dutch
from ..master.edition import Edition

_FIELD = re.compile(r"\\\{(\w+)\\\}")  # "{name}", after re.escape


def retold(outcome: Outcome, edition: Edition) -> Outcome:
    if language.current() != language.ENGLISH:
        return outcome

    def english(text: str) -> str:
        return _ours_in_english(edition.translate(text))

    groups = []
    for group in outcome.groups:
        if failure := group.failure:
            failure = replace(
                failure,
                hint=english(failure.hint),
                note=english(failure.note),
                expected=english(failure.expected),
                result=_ours_in_english(failure.result),
            )
        name, reason = english(group.name), english(group.reason)
        groups.append(replace(group, name=name, reason=reason, failure=failure))
    remarks = list(map(_ours_in_english, outcome.remarks))
    return replace(outcome, title=english(outcome.title), groups=groups, remarks=remarks)


def _ours_in_english(text: str) -> str:
    """A text of our own is known by its template. It may follow the name of an exception."""
    text = text.replace(dutch.GUARD_REFUSES, dutch.tr(dutch.GUARD_REFUSES))
    error, rest = re.findall(r"(?s)\A(\w+Error: )?(.*)", text)[0]
    for pattern, template in _templates():
        if found := pattern.fullmatch(rest):
            fields = {name: _ours_in_english(value) for name, value in found.groupdict().items()}
            return str(error + (template.format_map(fields) if fields else template))
    return text


@functools.cache
def _templates() -> list[tuple[re.Pattern[str], str]]:
    """A pattern for each Dutch text with its English, the longest first."""
    with open(language.tr.catalog, "rb") as file:
        english = {str(entry.id): str(entry.string) for entry in read_mo(file) if entry.id}
    english |= {text: dutch.tr.english(text) for text in (dutch.CODE_FIRST, dutch.NAME_TAKEN)}
    return [(_pattern(text), english[text]) for text in sorted(english, key=len, reverse=True)]


def _pattern(template: str) -> re.Pattern[str]:
    seen = set()

    def group(field: re.Match[str]) -> str:
        name = field[1]
        if name in seen:
            return f"(?P={name})"
        seen.add(name)
        return f"(?P<{name}>.+)"

    return re.compile(_FIELD.sub(group, re.escape(template)), re.S)
