"""To whom the pairs, extensions and decisions in course.toml apply."""

from collections import Counter
from datetime import datetime

from ..course.errors import NotGraded
from ..course.messages import listed
from ..course.settings import CLASS_LIST, FILE, Decision
from .lookup import People


class Arrangements:
    """An assignment's tables in course.toml, by folder in place of the teacher's word."""

    def __init__(self, people: People) -> None:
        self._people = people
        self._assignment = people.collected.assignment
        self.unused: list[str] = []  # a line for each setting that reaches nobody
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
                submitter = self.shares.get(student, student)
                self.extensions[submitter] = max(until, self.extensions.get(submitter, until))
        for word, decision in settings.decided.items():
            self._decide(word, decision)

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
            return self._note_unused(word, table, str(several))
        if not person:
            where = f"in {CLASS_LIST}" if people.has_list else "who has submitted"
            return self._note_unused(word, table, f"matches nobody {where}")
        has_a_grade = person.folder in people.submitters or person.folder in self.shares
        if not has_a_grade and (unknown := people.may_have_submitted(person)):
            folders = listed(map(people.title, unknown))
            doubt = f"has no submission, unless under one of these folders: {folders}"
            return self._note_unused(word, table, doubt)
        return people.folder_of(person, otherwise=word)

    def _decide(self, word: str, decision: Decision) -> None:
        student = self._student(word, "decided")
        if student in self.decisions:
            self.decisions[student] = Decision(withhold=True, reason=f"{FILE} has two decisions")
        elif student:
            self.decisions[student] = decision
            if decision.days_late is not None:
                self.days_late[self.shares.get(student, student)] = decision.days_late

    def _note_unused(self, word: str, table: str, reason: str) -> str:
        place = f"{self._assignment.name}.{table}"
        self.unused.append(f"{FILE}: {word!r} in {place} {reason}, so it is not used.")
        return ""
