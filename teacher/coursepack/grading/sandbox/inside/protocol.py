"""The messages between the grader, a student's process and the judge.

The grader sends a student's process one Plan. The process answers with an empty Reply when it is
ready, and with one after each Request. During a check it first answers the judge's questions, which
the grader passes on. After runaway code, a new process gets a plan without that code.

What goes into the sandbox is pickled. What comes out is a line of JSON, as it can't be trusted.
"""

import json
import os
import pickle
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, BinaryIO

from puzzlekit.causes import Kind
from puzzlekit.outcome import Failure, Outcome

TEST_FILE = "<test>"  # the file name in a plain test's code
QUESTION = b"?"  # how the judge's line starts that gives the size of a question
# Made once, since a student's code may replace what is in `json`.
to_json = json.JSONEncoder(default=vars, check_circular=False, separators=(",", ":")).encode


class Role(StrEnum):
    STUDENT = auto()  # one top-level statement of the student's
    SUPPLIED = auto()
    CHECK = auto()  # a test cell that makes a `Test` or `Rules`, also if only through a helper
    PLAIN_TEST = auto()


@dataclass
class Request:
    """One step for the runner to take."""

    role: Role
    cell: int
    statement: int = 0  # which of that cell's, from 0
    seconds: float = 0  # the limit for the student's or the supplied code


@dataclass
class Plan:
    """All that one student's process is to do. It has nothing of a check but its place."""

    sources: dict[int, str]  # all but the tests, by the cell's place in the notebook
    plain_tests: dict[int, bytes]  # compiled, by the cell's place
    requests: list[Request]
    error_ends_cell: bool = False
    own_names: set[str] | None = None  # see `Run`
    answers: list[str] = field(default_factory=list)  # the names of all exercises
    scratch_bytes: int = 0  # the room for files, which only bubblewrap bounds by itself


@dataclass
class Reply:
    """What one step did in the student's process."""

    output: str = ""
    failure: Failure | None = None
    points: float | None = None  # the partial credit with which a plain test ended
    line: int = 0  # where a plain test raised
    refused: list[str] = field(default_factory=list)  # by the guard, in words for the teacher
    taken: list[str] = field(default_factory=list)  # the names that were put back

    @classmethod
    def decode(cls, line: bytes) -> "Reply":
        """Reads a reply. Raises if it is garbled, which only the student's code can have done."""
        data = json.loads(line)
        return cls(
            output=str(data["output"]),
            failure=checked_failure(data["failure"]) if data["failure"] else None,
            points=None if data["points"] is None else float(data["points"]),
            line=int(data["line"]),
            refused=[str(action)[:200] for action in data["refused"]],
            taken=[str(name) for name in data["taken"]],
        )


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


def checked_failure(data: dict[str, Any]) -> Failure:
    """A failure that the student's process reports. Raises unless all of it can be shown."""
    failure = Failure.from_data(data)
    texts = [item for key, item in data.items() if key not in ("about", "line", "is_excerpt")]
    texts += [failure.message, str(failure.line), *failure.about.values()]
    if not all(type(text) is str for text in texts):
        raise TypeError("a failure consists of text")
    return failure


def pickled(message: Plan | Part | Order) -> bytes:
    # In the sandbox, this module has another name. Protocol 0 has each name on a line.
    return pickle.dumps(message, 0).replace(f"c{__name__}\n".encode(), b"c_inside.protocol\n")


class Pipes:
    """A sandboxed process's ends of its pipes. Making it leads the standard streams nowhere."""

    def __init__(self) -> None:
        self._in: BinaryIO = os.fdopen(os.dup(0), "rb")
        self._out: BinaryIO = os.fdopen(os.dup(1), "wb")
        nowhere = os.open(os.devnull, os.O_RDWR)
        for stream in (0, 1, 2):
            os.dup2(nowhere, stream)
        self._pid = os.getpid()

    def read(self) -> Any:
        return pickle.load(self._in)

    def write(self, line: str, rest: bytes = b"") -> None:
        if os.getpid() != self._pid:  # the student's code forked
            os._exit(0)
        self._out.write(line.encode() + b"\n" + rest)
        self._out.flush()
