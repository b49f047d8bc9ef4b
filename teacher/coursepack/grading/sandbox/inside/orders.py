"""The messages between the grader and the judge. They travel as those in `protocol` do."""

import json
from dataclasses import dataclass, field
from enum import StrEnum, auto

from puzzlekit.causes import Kind
from puzzlekit.outcome import Outcome

QUESTION = b"?"  # how the judge's line starts that gives the size of a question


@dataclass(frozen=True)
class Part:
    """A cell of the master, which the judge runs once."""

    name: str  # the grade_id of a check, and empty for a cell that the checks only use
    source: str
    is_shared: bool = False  # whether the student's process runs it too
    tries_stand_ins: bool = False  # whether they are tested, in the place of their answers


@dataclass
class Order:
    """Tells the judge to run one check on the student's process."""

    name: str
    earlier: dict[str, Outcome] | None  # of this student's checks; None if the judge knows them
    lent: list[str]  # the stand-ins that have entered that process
    is_batched: bool


class Again(StrEnum):
    """Why a check needs a new process."""

    HAS_STAND_IN = auto()  # this one may have kept the answer
    RAN_AHEAD = auto()  # it ran away on a case that was only sent along with others


@dataclass
class Verdict:
    """The judge's last word on a Part or an Order."""

    outcome: Outcome | None = None
    error: str = ""  # why the cell itself broke
    line: int = 0  # and where
    lent: list[str] = field(default_factory=list)
    again: Again | None = None
    ended_by: Kind | None = None  # if the student's process is of no further use

    @classmethod
    def decode(cls, line: bytes) -> "Verdict":
        data = json.loads(line)
        data["outcome"] = data["outcome"] and Outcome.from_data(data["outcome"])
        data["again"] = data["again"] and Again(data["again"])
        data["ended_by"] = data["ended_by"] and Kind(data["ended_by"])
        return cls(**data)
