"""The messages between the grader and a student's process.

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

from puzzlekit.outcome import Failure

TEST_FILE = "<test>"  # the file name in a plain test's code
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


def checked_failure(data: dict[str, Any]) -> Failure:
    """A failure that the student's process reports. Raises unless all of it can be shown."""
    failure = Failure.from_data(data)
    texts = [item for key, item in data.items() if key not in ("about", "line", "is_excerpt")]
    texts += [failure.message, str(failure.line), *failure.about.values()]
    if not all(type(text) is str for text in texts):
        raise TypeError("a failure consists of text")
    return failure


def pickled(message: object) -> bytes:
    # In the sandbox, this package has another name. Protocol 0 has each name on a line.
    module = type(message).__module__
    inside = module.replace(__package__, "_inside")
    return pickle.dumps(message, 0).replace(f"c{module}\n".encode(), f"c{inside}\n".encode())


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
