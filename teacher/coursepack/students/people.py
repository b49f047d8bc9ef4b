"""Finds the students that course.toml names."""

from collections import Counter
from datetime import datetime

from ..assignment import Assignment
from ..settings import FILE
from ..words import listed
from .roster import Roster, denotes


class People:
    def __init__(
        self, assignment: Assignment, in_gradebook: dict[str, list[str]], handed_in: list[str]
    ) -> None:
        """`in_gradebook` has the ids and names by which nbgrader knows each student."""
        self.warnings: list[str] = []
        self.shares: dict[str, str] = {}  # for each partner, whose hand-in counts
        self.extensions: dict[str, datetime] = {}
        settings = assignment.settings
        if not settings.together and not settings.extension:
            return
        self._name, self._handed_in = assignment.name, set(handed_in)
        self._roster = Roster(assignment.course, assignment.name)
        self._in_gradebook = in_gradebook
        self._pair(settings.together)
        for key, until in settings.extension.items():
            strangers = [s for s in self.shares if s not in self._handed_in and denotes(key, s)]
            student = strangers[0] if len(strangers) == 1 else self._find(key, "extension")
            if student:
                # A group's hand-in may come as late as any of its members may.
                student = self.shares.get(student, student)
                self.extensions[student] = max(until, self.extensions.get(student, until))

    def _matches(self, key: str) -> list[str]:
        if key in self._handed_in:
            return [key]
        found = {*self._roster.find(key)}
        found |= {id for id, known in self._in_gradebook.items() if denotes(key, *known)}
        # Moodle gives one person a folder for each assignment.
        return sorted(found & self._handed_in or found)

    def _find(self, key: str, table: str) -> str:
        found = self._matches(key)
        if len(found) == 1 and (table != "together" or found[0] in self._handed_in):
            return found[0]
        self._warn(key, table, found)
        return ""

    def _warn(self, key: str, table: str, found: list[str]) -> None:
        fits = f"fits {listed(found)}" if len(found) > 1 else "matches nobody who handed in"
        if table == "extension" and self.shares and not found:
            fits += ", nor a partner as `together` spells them"
        self.warnings.append(f"{FILE}: {key!r} in {self._name}.{table} {fits}, so it is not used.")

    def _pair(self, together: dict[str, list[str]]) -> None:
        pairs, unknown = [], []
        for key, others in together.items():
            if not (giver := self._find(key, "together")):
                continue
            for other in others:
                found = self._matches(other)
                if not found:  # as is usual for one who handed nothing in on a platform
                    unknown.append(other)
                    pairs.append((other, giver))
                elif len(found) == 1:
                    pairs.append((found[0], giver))
                else:
                    self._warn(other, "together", found)
        roles = Counter([*(partner for partner, _ in pairs), *{giver for _, giver in pairs}])
        for partner, giver in pairs:
            if roles[partner] == 1:
                self.shares[partner] = giver
            else:
                self.warnings.append(
                    f"{FILE}: {partner} stands twice in {self._name}.together, so shares no grade."
                )
        if unknown:
            self.warnings.append(
                f"{FILE}: nobody is known here as {', '.join(unknown)} ({self._name}.together). "
                "`export --into` looks for them in the grade file."
            )
