"""The result of a test cell, as data. Decisions read this, and never the words made from it."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from . import texts
from .causes import Cause, Kind
from .language import tr

MIME_TYPE = "application/vnd.puzzlekit.outcome.v1+json"


class Line(NamedTuple):
    """A line of the student's code, with its number in their cell."""

    number: int
    code: str

    def __str__(self) -> str:
        return tr(texts.LINE, number=self.number, code=self.code) if self.number else self.code


@dataclass
class Failure:
    kind: Kind
    cause: Cause
    about: dict[str, str] = field(default_factory=dict)  # the names that go with its cause
    line: Line | None = None
    hint: str = ""
    # These would give a hidden test away, so a student sees them for visible checks only.
    call: str = ""
    expected: str = ""
    result: str = ""
    printed: str = ""
    note: str = ""  # what the case is about
    typed: str = ""  # its answers to `input()`
    is_excerpt: bool = False  # `expected` and `result` have only their first differences
    # What the code asked for and this computer lacks: a "module", a "feature" or a "file".
    lacks: str = ""
    lacks_name: str = ""

    @property
    def message(self) -> str:
        return texts.message(self.cause, self.about, self.result)

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Failure":
        data = data | {"kind": Kind(data["kind"])}
        if "message" in data:  # as the releases up to 1.3.0 stored it
            data |= {"cause": Cause.STORED, "about": {"message": data.pop("message")}}
            data["line"] = data["line"] and (0, data["line"])
        data["cause"] = Cause(data["cause"])
        data["line"] = Line(*data["line"]) if data["line"] else None
        return cls(**data)


@dataclass
class Group:
    name: str
    points: float
    hidden: bool = False
    reason: str = ""  # what a hidden group is about, shown in place of its cases
    failure: Failure | None = None
    lacks_attributes: bool = False  # it failed on a class that the stand-ins do not suit

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Group":
        """Earlier releases stored fields that are gone."""
        kept = {known.name: data[known.name] for known in fields(cls) if known.name in data}
        kept["failure"] = data["failure"] and Failure.from_data(data["failure"])
        return cls(**kept)


@dataclass
class Outcome:
    name: str
    title: str
    groups: list[Group]
    remarks: list[str] = field(default_factory=list)

    @property
    def score(self) -> float:
        return round(sum(group.points for group in self.groups if not group.failure), 6)

    @property
    def kinds(self) -> list[Kind]:
        return [group.failure.kind for group in self.groups if group.failure]

    @property
    def passed(self) -> bool:
        return not self.kinds

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> "Outcome":
        groups = list(map(Group.from_data, data["groups"]))
        return cls(data["name"], data["title"], groups, data["remarks"])
