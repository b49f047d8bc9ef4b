"""A student's ids and name."""

from dataclasses import dataclass, field


@dataclass(eq=False)
class Person:
    ids: list[str] = field(default_factory=list)  # student numbers, usernames, e-mail addresses
    first_name: str = ""
    last_name: str = ""
    folder: str = ""  # by which the course knows them, if it does
    number: str = ""  # the student number, if a table has a column for that

    @classmethod
    def named(cls, name: str, ids: list[str]) -> "Person":
        """From "Student de Nul" or "de Nul, Student". One word is a last name."""
        last, comma, first = name.partition(",")
        if not comma and " " in name:
            first, last = name.split(" ", 1)
        return cls(ids, first.strip(), last.strip())

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    def title(self, student: str) -> str:
        """How a listing names them."""
        return f"{student} ({self.name})" if self.name else student
