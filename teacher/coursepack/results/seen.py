"""Which work the teacher saw when they decided or accepted. Neither holds for other work."""

import hashlib
from dataclasses import asdict, replace

from ..course.errors import StudentErrors
from ..course.findings import Finding
from ..students.arrangements import Arrangements
from ..students.lookup import People
from ..submission.folder import folder_digest
from .gradebook import AssignmentGradebook
from .gradebook.schema import Memos
from .report import other_attempts


class Seen:
    """The caller commits."""

    def __init__(self, people: People, gradebook: AssignmentGradebook, arranged: Arrangements):
        self._assignment = people.collected.assignment
        self._people = people
        self._arranged = arranged
        self._decided = Memos(gradebook.db, self._assignment.name, "decided")
        self._accepted = Memos(gradebook.db, self._assignment.name, "accepted")

    def _work(self, student: str) -> str:
        """A digest of all attempts by this student and their partners."""
        parts = []
        for member in sorted(self._arranged.group(student)):
            if member in self._people.submitters:
                with StudentErrors().catch(member):  # its result names the error
                    attempts = [folder.name for folder in other_attempts(self._assignment, member)]
                    is_late = self._people.collected.record_of(member).late
                    files = folder_digest(self._assignment.submitted(member))
                    parts.append((files, attempts, is_late))
        return hashlib.sha256(ascii(parts).encode()).hexdigest()

    def note_decisions(self) -> None:
        """Take each new or changed decision to be about the work that is there now."""
        for student in self._arranged.decisions:
            if not self._noted_work(student):
                memo = {"decision": self._terms(student), "work": self._work(student)}
                self._decided.put(student, memo)
        if not self._arranged.strays:  # or a slip in a name would make its decision new
            for student in self._decided.all.keys() - self._arranged.decisions.keys():
                self._decided.put(student, None)

    def _terms(self, student: str) -> dict[str, object]:
        return asdict(replace(self._arranged.decisions[student], reason="", withhold=False))

    def _noted_work(self, student: str) -> str:
        memo = self._decided.all.get(student)
        return str(memo["work"]) if memo and memo["decision"] == self._terms(student) else ""

    def is_decided_for_other_work(self, student: str) -> bool:
        """Whether points or days were decided that count for this student, before a new attempt."""
        for member in self._arranged.group(student):
            decision = self._arranged.decisions.get(member)
            if not decision:
                continue
            is_for_them = member in (student, self._arranged.submitter(student))
            counts = decision.days_late is not None or (is_for_them and decision.points is not None)
            if counts and self._noted_work(member) not in ("", self._work(member)):
                return True
        return False

    def accept(self, student: str, doubts: list[Finding]) -> None:
        accepted = sorted({*self._accepted_by(student), *map(_key, doubts)})
        self._accepted.put(student, {"work": self._work(student), "doubts": accepted})

    def is_accepted(self, student: str, doubt: Finding) -> bool:
        """A partner's acceptance counts too, since the work is the same."""
        group = self._arranged.group(student) if self._accepted.all else []
        return any(_key(doubt) in self._accepted_by(member) for member in group)

    def _accepted_by(self, student: str) -> list[str]:
        memo = self._accepted.all.get(student)
        return list(memo["doubts"]) if memo and memo["work"] == self._work(student) else []


def _key(doubt: Finding) -> str:
    return ascii((doubt.cause.name, sorted(doubt.about.items())))
