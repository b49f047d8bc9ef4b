"""Finds a student by any of their ids and names, among everyone whom one assignment knows."""

from dataclasses import replace

from ..course.errors import NotGraded
from ..course.findings import Why
from ..course.settings import CLASS_LIST
from .class_list import ClassList, last_grade_file
from .collected import DEFAULT_GROUP, Collected, Record
from .csv_table import Row, Table
from .name_matching import Index
from .person import Person
from .worksheet import Worksheet


class People:
    def __init__(self, collected: Collected, entered: dict[str, Person]) -> None:
        """`entered` has the gradebook's students, with what the teacher entered about them."""
        self.collected = collected
        path = collected.course.root / CLASS_LIST
        self.has_list = path.exists()
        last = last_grade_file(collected.assignment)
        grade_file = Table(last) if last.exists() else None
        self.class_list = ClassList(Table(path) if self.has_list else grade_file)
        self.worksheet = Worksheet(grade_file) if grade_file else None
        self.submitters = dict.fromkeys(collected.course.students(collected.assignment.name))
        self.by_folder: dict[str, Person] = {}
        self.unlisted: list[str] = []  # those with a grade who are not in the class list
        self._entered = entered
        self._index: Index[Person] = Index()  # this assignment's folders, and the class list
        self._others: Index[Person] = Index()  # the rest of the gradebook
        for folder in self.submitters | collected.records:
            self._add(folder, collected.record_of(folder))
        for person in self.class_list.rows:
            if not person.folder:
                self._index.add(person, person.ids, [person.name])
        for folder, person in entered.items():
            if folder not in self.by_folder:
                self._others.add(person, person.ids, [folder, person.name])

    def _add(self, folder: str, record: Record) -> None:
        person, in_list = self._merged(folder, record)
        self.by_folder[folder] = person
        names = [folder, record.name, *record.aliases, person.name]
        if in_list:
            in_list.folder = folder
            names.append(in_list.name)
        elif self.class_list.rows and folder in self.submitters:
            self.unlisted.append(folder)
        self._index.add(person, person.ids, names)

    def _merged(self, folder: str, record: Record) -> tuple[Person, Person | None]:
        """All that we know of a folder's owner, and their entry in the class list."""
        entered = self._entered.get(folder, Person())
        downloaded = Person.named("" if record.is_one_word else record.name, record.ids)
        # Moodle's download has a number that only its worksheet ties to an e-mail address.
        in_worksheet = self.worksheet.owner(record) if self.worksheet else None
        aliases = record.aliases + entered.ids + (in_worksheet.ids if in_worksheet else [])
        in_list = self.class_list.person_of(replace(record, aliases=aliases))
        sources = [source for source in (entered, in_list, downloaded, in_worksheet) if source]
        named = next((source for source in sources if source.name), entered)
        ids = [folder, *(id for source in sources for id in source.ids)]
        number = next((source.number for source in sources if source.number), "")
        return replace(named, ids=ids, folder=folder, number=number), in_list

    def matches(self, word: str) -> list[Person]:
        """The students whom a folder, an id or a name may denote."""
        if word in self.by_folder:
            return [self.by_folder[word]]
        return self._index.find(word) or list(map(self._in_full, self._others.find(word)))

    def find(self, word: str) -> Person | None:
        """The student whom a word denotes. If several fit, it is refused."""
        found = self.matches(word)
        if len(found) > 1:
            titles = (person.title(person.folder or (person.ids or ["?"])[0]) for person in found)
            raise NotGraded(Why.SEVERAL_STUDENTS.of(students=list(titles)))
        return found[0] if found else None

    def _in_full(self, other: Person) -> Person:
        """A student who has a folder only for another assignment, as this one knows them."""
        record = self.collected.elsewhere(other.folder) or self.collected.record_of(other.folder)
        person, in_list = self._merged(other.folder, record)
        return self.by_folder.get(in_list.folder, in_list) if in_list else person

    def folder_of(self, person: Person, otherwise: str) -> str:
        """The name by which the course knows this student from now on."""
        person.folder = person.folder or self._folder_elsewhere(person) or otherwise
        self.by_folder.setdefault(person.folder, person)
        return person.folder

    def _folder_elsewhere(self, person: Person) -> str:
        """Their folder for another assignment, so that the gradebook never has them twice."""
        others = self._others.with_id(*person.ids) + self._others.with_name(person.name)
        return next((other.folder for other in others if self._in_full(other) is person), "")

    def rows_of(self, student: str) -> list[Row]:
        """The rows in Moodle's worksheet of this student, or of this group's members."""
        if not self.worksheet:
            return []
        record = self.collected.record_of(student)
        if record.platform == "Moodle":
            return self.worksheet.rows_of(record)
        row = self.worksheet.row_of(self.person(student))
        return [row] if row else []

    def moodle_group_of(self, person: Person) -> str:
        """The folder of the group that submitted for this student, if Moodle has one."""
        row = self.worksheet.row_of(person) if self.worksheet else None
        records = self.collected.records if row else {}
        groups = (folder for folder in records if records[folder].id != DEFAULT_GROUP)
        return next((folder for folder in groups if row in self.rows_of(folder)), "")

    def add_stranger(self, word: str) -> str:
        """Take in a partner of whom we know only this word. Any other may be a name of theirs."""
        self._index.add(Person([word], folder=word), [word], [word])
        self.unlisted.append(word)
        return word

    def may_have_submitted(self, person: Person) -> list[str]:
        """The submissions that may be of this student, though we know none of theirs."""
        if self.class_list.rows or self.unlisted:
            return [folder for folder in self.unlisted if not self._is_other_group(folder, person)]
        alike = self._index.with_id(*person.ids) + self._index.with_name(person.name)
        return [other.folder for other in alike if other.folder in self.submitters]

    def _is_other_group(self, folder: str, person: Person) -> bool:
        row = self.worksheet.row_of(person) if self.worksheet else None
        rows = self.rows_of(folder)
        return bool(row and rows and row not in rows)

    def person(self, student: str) -> Person:
        return self.by_folder.get(student, Person())

    def title(self, student: str) -> str:
        return self.person(student).title(student)
