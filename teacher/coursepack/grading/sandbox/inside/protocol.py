"""The messages between the grader and a student's process.

The grader sends one Plan. The process answers with an empty Reply when it is ready, and with one
after each Request. After runaway code, the grader sends a new process a plan without that code.
A Reply is a line of JSON, since nothing from that process can be trusted.
"""

import json
import pickle
from dataclasses import dataclass, field
from enum import StrEnum

from puzzlekit.causes import Kind
from puzzlekit.outcome import Failure, Outcome

TEST_FILE = "<test>"  # the file name in a test's code
# Made once, since a student's code may replace what is in `json`.
_encode = json.JSONEncoder(default=vars).encode


class Role(StrEnum):
    STUDENT = "student"  # one top-level statement of the student's
    SUPPLIED = "supplied"
    CHECK = "check"  # a test cell that uses puzzlekit, also if only through a helper
    PLAIN_TEST = "plain_test"


@dataclass
class Request:
    """One step for the runner to take."""

    role: Role
    cell: int
    statement: int = 0  # which of that cell's, from 0
    seconds: float = 0  # the limit for the student's or the supplied code
    # After a restart, a check that ran away runs only for its definitions and its stand-in. It is
    # told the outcome that it reported, or else what ended the process.
    reported: Outcome | None = None
    ended_by: Kind | None = None


@dataclass
class Plan:
    """All that one process is to do."""

    sources: dict[int, str]  # all but the tests, by the cell's place in the notebook
    tests: dict[int, bytes]  # compiled, by the cell's place
    kit_names: frozenset[str]  # what the master imports from puzzlekit, or makes with it
    requests: list[Request]
    error_ends_cell: bool = False
    own_names: set[str] | None = None  # see `Run`
    answers: list[str] = field(default_factory=list)  # the names of all exercises
    tries_stand_ins: bool = False  # see `Run`
    scratch_bytes: int = 0  # the room for files, which only bubblewrap bounds by itself

    def encode(self) -> bytes:
        # In the sandbox, this module has another name. Protocol 0 has each name on a line.
        return pickle.dumps(self, 0).replace(f"c{__name__}\n".encode(), b"c_inside.protocol\n")


@dataclass
class Reply:
    """What one step did."""

    output: str = ""
    failure: Failure | None = None
    outcome: Outcome | None = None  # of a check
    points: float | None = None  # the partial credit with which a plain test ended
    line: int = 0  # where a test cell raised
    refused: list[str] = field(default_factory=list)  # by the guard, in words for the teacher
    taken: list[str] = field(default_factory=list)  # the names that were put back

    @classmethod
    def decode(cls, line: bytes) -> "Reply":
        """Reads a reply. Raises if it is garbled, which only the student's code can have done."""
        data = json.loads(line)
        reply = cls(
            output=str(data["output"]),
            line=int(data["line"]),
            refused=[str(action)[:200] for action in data["refused"]],
            taken=[str(name) for name in data["taken"]],
        )
        if data["failure"]:
            reply.failure = Failure.from_data(data["failure"])
        if data["outcome"]:
            reply.outcome = Outcome.from_data(data["outcome"])
        if data["points"] is not None:
            reply.points = float(data["points"])
        return reply

    def encode(self) -> str:
        return _encode(self) + "\n"
