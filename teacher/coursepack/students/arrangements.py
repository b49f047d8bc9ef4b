"""To whom the pairs, extensions and decisions in course.toml apply."""

import re
from collections import Counter
from datetime import datetime
from typing import NamedTuple

from ..course.errors import CourseError, NotGraded
from ..course.messages import listed
from ..course.settings import CLASS_LIST, FILE, Decision
from .lookup import People
from .name_matching import plain_id
from .person import Person


class Stray(NamedTuple):
    """A word in course.toml that surely denotes nobody, or not surely one student."""

    word: str
    table: str
    may_mean: list[str] | None  # these folders; None is anyone


class Arrangements:
    """An assignment's tables in course.toml, by folder in place of the teacher's word."""

    def __init__(self, people: People) -> None:
        self._people = people
        self._assignment = people.collected.assignment
        self.unused: list[str] = []  # a line for each setting that reaches nobody
        self.strays: list[Stray] = []
        self.cautions: list[str] = []
        self.shares: dict[str, str] = {}  # for each partner, whose submission counts
        self.extensions: dict[str, datetime] = {}  # these two are by the one who submitted
        self.days_late: dict[str, float] = {}
        self.decisions: dict[str, Decision] = {}
        settings = self._assignment.settings
        self._share_grades(settings.together)
        for word, until in settings.extension.items():
            if student := self._student(word, "extension"):
                # A group's submission may come as late as any of its members may.
                submitter = self.submitter(student)
                self.extensions[submitter] = max(until, self.extensions.get(submitter, until))
        for word, decision in settings.decided.items():
            self._decide(word, decision)

    def named(self, word: str) -> str:
        """The student whom a word on the command line denotes."""
        try:
            person = self._people.find(word)
        except NotGraded as several:
            raise CourseError(f"{word!r} {several}. Give an id or a folder's name.") from None
        if not person:
            raise CourseError(
                f"{word!r} matches no student. Give a folder's name, an id or a name."
            )
        is_known = person.folder in self._people.submitters or person.folder in self.shares
        group = "" if is_known else self._people.moodle_group_of(person)
        return group or self._people.folder_of(person, otherwise=_as_id(word, person))

    def submitter(self, student: str) -> str:
        return self.shares.get(student, student)

    def group(self, student: str) -> list[str]:
        """The one whose submission counts for this student, and then all their partners."""
        submitter = self.submitter(student)
        return [submitter, *(other for other, one in self.shares.items() if one == submitter)]

    def decision(self, student: str) -> Decision:
        """Their own decision with their submitter's, whose sanction it lifts only by its points."""
        submitter = self.submitter(student)
        own = self.decisions.get(student, Decision())
        shared = self.decisions.get(submitter, Decision())
        return Decision(
            points=shared.points if own.points is None else own.points,
            withhold=own.withhold or shared.withhold,
            days_late=self.days_late.get(submitter),
            reason="; ".join(dict.fromkeys(filter(None, [own.reason, shared.reason]))),
        )

    def _share_grades(self, together: dict[str, list[str]]) -> None:
        pairs = []
        for word, partners in together.items():
            submitter = self._student(word, "together")
            if submitter in self._people.submitters:
                pairs += [(self._partner(partner), submitter) for partner in partners]
            elif submitter:
                self._note_unused(word, "together", "matches nobody who has submitted")
        mentions = Counter(partner for partner, _ in pairs)
        mentions.update({submitter for _, submitter in pairs})
        for partner, submitter in pairs:
            if partner and mentions[partner] > 1:
                self._note_unused(partner, "together", "is named more than once")
            elif partner:
                self.shares[partner] = submitter

    def _partner(self, word: str) -> str:
        try:
            person = self._people.find(word)
        except NotGraded as several:
            return self._note_unused(word, "together", str(several))
        if person:
            return self._people.folder_of(person, otherwise=word)
        if self._people.class_list.rows:
            return self._student(word, "together")  # which says that it is nobody
        self.cautions.append(
            f"{FILE}: {self._assignment.name}.together names {word}, but the course knows no such "
            "name. `export --into` will look for it in the grade file."
        )
        return self._people.add_stranger(word)

    def _student(self, word: str, table: str) -> str:
        """The folder of the one student whom a word denotes. If that is not sure, it is empty."""
        people = self._people
        try:
            person = people.find(word)
        except NotGraded as several:
            folders = [other.folder for other in people.matches(word)]
            return self._note_unused(word, table, str(several), folders + people.unlisted)
        if not person:
            where = f"in {CLASS_LIST}" if people.has_list else "who has submitted"
            return self._note_unused(word, table, f"matches nobody {where}")
        if person.folder in people.submitters or person.folder in self.shares:
            return person.folder
        if group := people.moodle_group_of(person):
            member = people.folder_of(person, otherwise=_as_id(word, person))
            self.shares[member] = group
            return member
        if unknown := people.may_have_submitted(person):
            titles = listed(map(people.title, unknown))
            doubt = f"has no submission, unless under one of these folders: {titles}"
            return self._note_unused(word, table, doubt, unknown)
        return people.folder_of(person, otherwise=_as_id(word, person))

    def _decide(self, word: str, decision: Decision) -> None:
        student = self._student(word, "decided")
        if student in self.decisions:
            self.decisions[student] = Decision(withhold=True, reason=f"{FILE} has two decisions")
        elif student:
            self.decisions[student] = decision
            if decision.days_late is not None:
                submitter = self.submitter(student)
                self.days_late[submitter] = max(
                    decision.days_late, self.days_late.get(submitter, 0)
                )

    def _note_unused(
        self, word: str, table: str, reason: str, may_mean: list[str] | None = None
    ) -> str:
        place = f"{self._assignment.name}.{table}"
        self.unused.append(f"{FILE}: {word!r} in {place} {reason}, so it is not used.")
        self.strays.append(Stray(word, table, may_mean))
        return ""


def _as_id(word: str, person: Person) -> str:
    """What to call a student without a folder: the teacher's word if that is an id, else an id."""
    if not person.ids or plain_id(word) in map(plain_id, person.ids):
        return word
    return re.sub(r"[^\w@.]+", "-", person.ids[0]).strip("-.") or word
