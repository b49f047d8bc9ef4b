"""Finds the students that course.toml names."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from ..assignment import Assignment
from ..settings import FILE
from ..words import listed
from .roster import Roster, denotes

_NOBODY = "matches nobody who handed in"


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
        self.warnings: list[str] = []
        self.shares: dict[str, str] = {}  # for each partner, whose submission counts
        self.extensions: dict[str, datetime] = {}
        settings = assignment.settings
        if not settings.together and not settings.extension:
            return
        self._assignment_name = assignment.name
        self._in_gradebook = in_gradebook
        self._handed_in = set(handed_in)
        self._roster = Roster(assignment.course, assignment.name)
        self._share_grades(settings.together)
        self._grant_extensions(settings.extension)

    def _matches(self, key: str) -> list[str]:
        """The students whom a key denotes. Those who handed in go before all others."""
        if key in self._handed_in:
            return [key]
        students = set(self._roster.find(key))
        for student, known_as in self._in_gradebook.items():
            if denotes(key, *known_as):
                students.add(student)
        # Moodle gives one person a folder for each assignment.
        with_submission = students & self._handed_in
        return sorted(with_submission or students)

    def _share_grades(self, together: dict[str, list[str]]) -> None:
        pairs, unknown_keys = self._find_pairs(together)
        mentions = Counter(pair.partner for pair in pairs)
        mentions.update({pair.giver for pair in pairs})  # once, however many partners they have
        table = f"{self._assignment_name}.together"
        for giver, partner in pairs:
            if mentions[partner] == 1:
                self.shares[partner] = giver
            else:
                self._warn(f"{partner} stands twice in {table}, so shares no grade.")
        if unknown_keys:
            self._warn(
                f"nobody is known here as {', '.join(unknown_keys)} ({table}). "
                "`export --into` looks for them in the grade file."
            )

    def _find_pairs(self, together: dict[str, list[str]]) -> tuple[list[_Pair], list[str]]:
        """The pairs, and the partners among them whom we know only by their key."""
        pairs = []
        unknown_keys = []
        for giver_key, partner_keys in together.items():
            giver = self._find_giver(giver_key)
            if not giver:
                continue
            for key in partner_keys:
                matches = self._matches(key)
                if not matches:  # as is usual for one who submitted nothing on a platform
                    unknown_keys.append(key)
                    pairs.append(_Pair(giver, key))
                elif len(matches) == 1:
                    pairs.append(_Pair(giver, matches[0]))
                else:
                    self._warn_unused(key, "together", f"fits {listed(matches)}")
        return pairs, unknown_keys

    def _find_giver(self, key: str) -> str:
        """The one student with a submission whom the key denotes; else empty, with a warning."""
        matches = self._matches(key)
        if len(matches) > 1:
            self._warn_unused(key, "together", f"fits {listed(matches)}")
        elif matches and matches[0] in self._handed_in:
            return matches[0]
        else:
            self._warn_unused(key, "together", _NOBODY)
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
        """The one partner or other student whom the key denotes; else empty, with a warning."""
        without_submission = [partner for partner in self.shares if partner not in self._handed_in]
        partners = [partner for partner in without_submission if denotes(key, partner)]
        if len(partners) == 1:
            return partners[0]
        matches = self._matches(key)
        if len(matches) == 1:
            return matches[0]
        if matches:
            reason = f"fits {listed(matches)}"
        elif self.shares:
            reason = f"{_NOBODY}, nor a partner as `together` spells them"
        else:
            reason = _NOBODY
        self._warn_unused(key, "extension", reason)
        return ""

    def _warn_unused(self, key: str, table: str, reason: str) -> None:
        self._warn(f"{key!r} in {self._assignment_name}.{table} {reason}, so it is not used.")

    def _warn(self, text: str) -> None:
        self.warnings.append(f"{FILE}: {text}")
