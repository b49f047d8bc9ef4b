"""The result of a test cell, as data. Reports read this, never the Dutch text."""

import os
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

MIME_TYPE = "application/vnd.puzzlekit.outcome.v1+json"


class Kind(StrEnum):
    NOT_STARTED = "not_started"
    MISSING = "missing"
    MISSPELT = "misspelt"
    OLD_CODE = "old_code"
    PRINTED = "printed"
    WRONG_TYPE = "wrong_type"
    WRONG_VALUE = "wrong_value"
    EXCEPTION = "exception"
    RECURSION = "recursion"
    TIMEOUT = "timeout"
    MEMORY = "memory"
    EXIT = "exit"
    RULE = "rule"
    BLOCKED = "blocked"
    GRADER_FAULT = "grader_fault"


# Code that failed in one of these ways is not run again.
RUNAWAY = {Kind.TIMEOUT, Kind.MEMORY, Kind.EXIT}


@dataclass
class Failure:
    kind: Kind
    message: str
    line: str = ""
    hint: str = ""
    # These would give a hidden test away, so a student sees them for visible checks only.
    call: str = ""
    expected: str = ""
    result: str = ""
    printed: str = ""
    # What the code asked for and this computer lacks: a "module", a "feature" or a "file".
    lacks: str = ""
    lacks_name: str = ""
    # For visible checks only, too: what the case is about, and its answers to `input()`.
    note: str = ""
    typed: str = ""


@dataclass
class Group:
    name: str
    points: float
    hidden: bool = False
    reason: str = ""  # what a hidden group is about, shown in place of its cases
    failure: Failure | None = None
    excused: int = 0  # this and `helped` are set only in outcomes that 1.2.0 or earlier stored
    helped: bool = False
    because: list[str] = field(default_factory=list)  # earlier steps that it may have paid for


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
        groups = []
        for group in data["groups"]:
            if failure := group["failure"]:
                failure = Failure(**{**failure, "kind": Kind(failure["kind"])})
            groups.append(Group(**{**group, "failure": failure}))
        return cls(**{**data, "groups": groups})

    def _repr_mimebundle_(self, **_: object) -> dict[str, Any]:
        from .render import outcome_html  # which imports this module

        # nbgrader reads the plain text as the cell's score.
        plain = f"{self.score:g}"
        if os.environ.get("NBGRADER_EXECUTION") == "validate":
            # Validate wants the cell's full points, whatever they are now: a word earns those.
            plain = "geslaagd" if self.passed else "0"
        return {"text/plain": plain, "text/html": outcome_html(self), MIME_TYPE: asdict(self)}
