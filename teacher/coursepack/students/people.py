"""Finds the students that course.toml names."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from ..course.messages import listed
from ..course.settings import FILE
from ..master.assignment import Assignment
from .roster import Roster, denotes

_NOBODY = "matches nobody who has submitted"


class _Pair(NamedTuple):
    giver: str  # whose submission counts for both
    partner: str


class People:
    """An assignment's `together` and `extension` tables, with a student's id for each key.

    A key is the teacher's word for a student: a folder, an id, a username or a name.
    """

    def __init__(
        self, assignment: Assignment, in_gradebook: dict[str, list[str]], handed_in: list[str]
    ) -> None:
        """`in_gradebook` has the ids and names by which nbgrader knows each student."""
        self.unused: list[str] = []  # a line for each setting that reaches nobody
        self.cautions: list[str] = []
        self.shares: dict[str, str] = {}  # for each partner, whose submission counts
        self.extensions: dict[str, datetime] = {}
        self._in_gradebook = in_gradebook
        settings = assignment.settings
        if not settings.together and not settings.extension:
            return
        self._assignment_name = assignment.name
        self._handed_in = set(handed_in)
        self._roster = Roster(assignment)
        self._others = self._roster.others()
        self._partner_keys: dict[str, str] = {}  # how `together` spells each partner
        self._strangers: list[str] = []  # the partners of whom we know only that spelling
        self._share_grades(settings.together)
        self._grant_extensions(settings.extension)

    @property
    def warnings(self) -> list[str]:
        return self.unused + self.cautions

    def title(self, student: str) -> str:
        name = self._in_gradebook.get(student, [""])[-1]
        return f"{student} ({name})" if name else student

    def _matches(self, key: str) -> list[str]:
        """The students whom a key denotes. Those who submitted go before all others."""
        if key in self._handed_in:
            return [key]
        students = set(self._roster.find(key))
        for student, known_as in self._in_gradebook.items():
            if denotes(key, *known_as):
                students.add(student)
        # Moodle gives one person a folder for each assignment.
        with_submission = students & self._handed_in
        return sorted(with_submission or students)

    def _other_words(self, key: str) -> list[str]:
        """All else that the grade file and the course call a student without a submission."""
        rows = [row for row in self._others or [] if denotes(key, *row)]
        words = list(rows[0]) if len(rows) == 1 else []
        for student in self._matches(key):
            record = self._roster.elsewhere(student)
            words += self._in_gradebook.get(student, [student])
            words += record.known_as if record else []
        return [word for word in words if word]

    def _share_grades(self, together: dict[str, list[str]]) -> None:
        pairs = self._find_pairs(together)
        mentions = Counter(pair.partner for pair in pairs)
        mentions.update({pair.giver for pair in pairs})  # once, however many partners they have
        table = f"{self._assignment_name}.together"
        for giver, partner in pairs:
            if mentions[partner] == 1:
                self.shares[partner] = giver
            else:
                self.unused.append(
                    f"{FILE}: {partner} is named more than once in {table}, "
                    "and so gets no group's grade. Name each student once."
                )
        if self._strangers:
            unknown = (
                f"{FILE}: {table} names {', '.join(self._strangers)}, "
                "but the course knows no such name"
            )
            if self._others is None:
                self.cautions.append(
                    f"{unknown}. That is normal for a partner who submitted nothing: "
                    "`export --into` will look for the name in the grade file."
                )
            else:
                self.unused.append(f"{unknown}, and neither does the last grade file.")

    def _find_pairs(self, together: dict[str, list[str]]) -> list[_Pair]:
        pairs = []
        for giver_key, partner_keys in together.items():
            giver = self._find_giver(giver_key)
            if not giver:
                continue
            for key in partner_keys:
                if partner := self._find_partner(key):
                    self._partner_keys[partner] = key
                    pairs.append(_Pair(giver, partner))
        return pairs

    def _find_partner(self, key: str) -> str:
        """The one student whom the key denotes, or the key itself. Empty if several fit."""
        matches = self._matches(key)
        if len(matches) > 1:
            self._note_unused(key, "together", _several(matches))
            return ""
        if matches:
            return matches[0]
        # A platform's download says nothing of one who submitted nothing.
        if not any(denotes(key, *row) for row in self._others or []):
            self._strangers.append(key)
        return key

    def _find_giver(self, key: str) -> str:
        """The one student with a submission whom the key denotes; else empty."""
        matches = self._matches(key)
        if len(matches) > 1:
            self._note_unused(key, "together", _several(matches))
        elif matches and matches[0] in self._handed_in:
            return matches[0]
        else:
            self._note_unused(key, "together", _NOBODY)
        return ""

    def _grant_extensions(self, extensions: dict[str, datetime]) -> None:
        for key, until in extensions.items():
            student = self._find_for_extension(key)
            if not student:
                continue
            # A group's submission may come as late as any of its members may.
            giver = self.shares.get(student, student)
            granted = self.extensions.get(giver, until)
            self.extensions[giver] = max(until, granted)

    def _find_for_extension(self, key: str) -> str:
        """The one partner or submitter whom the key denotes; else empty."""
        matches = self._matches(key)
        if self._handed_in.isdisjoint(matches):
            return self._find_without_submission(key)
        if len(matches) > 1:
            self._note_unused(key, "extension", _several(matches))
            return ""
        return matches[0]

    def _find_without_submission(self, key: str) -> str:
        """The partner whom an extension's key denotes, however `together` spells them."""
        words = self._other_words(key)
        partners = [
            partner
            for partner in self.shares.keys() - self._handed_in
            if denotes(partner, key, *words) or denotes(self._partner_keys[partner], key, *words)
        ]
        if len(partners) == 1:
            return partners[0]
        if partners:
            self._note_unused(key, "extension", _several(sorted(partners)))
        elif not self._has_yet_to_submit(words):
            nor_partner = ", nor any partner as spelt under `together`" if self.shares else ""
            self._note_unused(key, "extension", _NOBODY + nor_partner)
        return ""

    def _has_yet_to_submit(self, words: list[str]) -> bool:
        """Whether these words are those of a real student, who surely has no grade here yet."""
        if not words or self._strangers:
            return False
        return all(self._handed_in.isdisjoint(self._matches(word)) for word in words)

    def _note_unused(self, key: str, table: str, reason: str) -> None:
        place = f"{self._assignment_name}.{table}"
        self.unused.append(f"{FILE}: {key!r} in {place} {reason}, so it is not used.")


def _several(students: list[str]) -> str:
    return f"matches several students ({listed(students)})"
