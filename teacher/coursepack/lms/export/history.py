"""The record of every grade that has left the course. export/history.csv is written from it."""

import getpass
import json
import os
import secrets
from collections import defaultdict
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import count
from pathlib import Path

from ...course import Course
from ...course.errors import CourseError
from ...course.files import write_together
from ...course.messages import Summary, log
from ...course.settings import USUAL_PASS_MARK
from ...master.assignment import Assignment
from ...results import Result
from ...results.scale import rounded
from .spreadsheet import as_csv, as_text, local_decimal_mark

# Each is a field of Entry.
COLUMNS = (
    "time account assignment student old_points points max_points grade uploaded changed tests id"
).split()
_NUMBERS = ("old_points", "points", "max_points", "grade", "uploaded")
LOWER = "Lower than in the last export"
DECISION = "a decision"
PASS_MARK = "the pass mark"


def _now() -> str:
    return datetime.now().astimezone().isoformat(sep=" ", timespec="seconds")


def _account() -> str:
    try:
        return os.environ.get("JUPYTERHUB_USER") or getpass.getuser()
    except (ImportError, KeyError, OSError):  # a container's account may have no name
        return "unknown"


@dataclass
class Entry:
    """Its numbers are text, exactly as they went out."""

    assignment: str
    student: str
    points: str
    max_points: str
    title: str = ""  # the student as a listing names them
    grade: str = ""  # `nbgrader export` gives none
    uploaded: str = ""  # in the platform's grade file
    tests: str = ""  # their version
    # A value for each thing that can change a grade, under the words that name that thing.
    basis: dict[str, str] = field(default_factory=dict)
    old_points: str = ""
    changed: str = ""
    is_acceptance: bool = False  # and so no export
    time: str = field(default_factory=_now)
    account: str = field(default_factory=_account)
    # The letter keeps a spreadsheet from taking it for a number.
    id: str = field(default_factory=lambda: f"r{secrets.token_hex(6)}")

    @classmethod
    def of(cls, assignment: Assignment, result: Result) -> "Entry | None":
        """The entry for a grade that may go out, or for the teacher's decision to withhold it."""
        if result.doubts and not result.decision.withhold:
            return None
        marks = result.marks
        manual_scores = sorted((cell, float(marks.scores[cell])) for cell in marks.by_hand)
        lateness = float(result.lateness.seconds), float(assignment.settings.late_penalty or 0)
        return cls(
            assignment.name,
            result.student,
            points="" if result.doubts else rounded(result.points or 0, 2),
            max_points=rounded(result.max_points, 2),
            title=result.title,
            tests=f"v{assignment.digest[:8]}",
            basis={
                "the submission": result.hand_in,
                "the tests": assignment.digest,
                "a manual score": repr(manual_scores),
                "lateness": repr(lateness) if marks.penalty else "",
                DECISION: str(result.decision),
                PASS_MARK: "" if result.pass_mark == USUAL_PASS_MARK else f"{result.pass_mark:g}",
            },
        )

    @property
    def score(self) -> str:
        return f"{self.points}/{self.max_points}" if self.points else "withheld"

    @property
    def state(self) -> tuple[str, ...]:
        """All that an export must pass on when it changes."""
        return self.score, self.basis.get(DECISION, ""), self.basis.get(PASS_MARK, "")

    @property
    def share(self) -> float:
        """The part of the maximum that was earned, which is what a grade is made from."""
        maximum = float(self.max_points)
        return min(float(self.points or 0) / maximum, 1) if maximum else 0

    def differs_from(self, earlier: "Entry") -> bool:
        """Whether it has another state, or lets a number go out that the earlier one lacks."""
        is_same = self.grade in ("", earlier.grade) and self.uploaded in ("", earlier.uploaded)
        return self.state != earlier.state or not is_same

    def what_changed_since(self, earlier: "Entry | None") -> str:
        if not earlier:
            causes = ["first export"]
        elif self.state == earlier.state:
            causes = ["the upload" if self.uploaded and not earlier.uploaded else "the scale"]
        else:
            causes = [
                name for name in self.basis if earlier.basis.get(name, "") != self.basis[name]
            ]
        # Such as another version of coursepack, or a package that has been installed.
        changed = ", ".join(causes) or "the grading software"
        decision = self.basis.get(DECISION)
        return f"{changed}; decided: {decision}" if decision else changed

    def compared_with(self, earlier: "Entry") -> str:
        """Such as "16/20 is now 14/20 (lateness)"."""
        return f"{earlier.score} is now {self.score} ({self.what_changed_since(earlier)})"


class History:
    """Opening it changes nothing. Who calls `send` or `add` has the course's lock."""

    def __init__(self, course: Course) -> None:
        # It lies with the submissions, which nobody clears away.
        self._record = Path(course.root, course.directory.submitted_directory, ".history.jsonl")
        self.csv_path = course.root / "export" / "history.csv"
        self._entries = self._load()
        self._by_student = defaultdict(list)
        for entry in self._entries:
            self._by_student[entry.assignment, entry.student].append(entry)

    def _load(self) -> list[Entry]:
        lines = self._record.read_bytes().splitlines() if self._record.exists() else []
        try:
            stored = [dict(json.loads(line)) for line in lines if line.strip()]
            for fields in stored:
                fields.pop("is_sent", None)  # of release 1.2.0
            return [Entry(**fields) for fields in stored]
        except (ValueError, TypeError) as error:
            raise CourseError(
                f"{self._record} is damaged. Restore it from a backup, or delete it. "
                "If you delete it, the old history.csv is kept, but every grade counts as new."
            ) from error

    def of(self, assignment: str, student: str) -> list[Entry]:
        """This student's exports, oldest first."""
        return [entry for entry in self._by_student[assignment, student] if not entry.is_acceptance]

    def acceptances(self, assignment: str, student: str) -> list[Entry]:
        return [entry for entry in self._by_student[assignment, student] if entry.is_acceptance]

    def refuse_as_output(self, path: Path, *others: Path) -> None:
        """Refuse to write to the history, or to any of these other files."""
        if path.is_dir():
            raise CourseError(f"{path} is a folder. Give a file name.")
        for taken in (self._record, self.csv_path, *others):
            if str(path.resolve()).casefold() == str(taken.resolve()).casefold():
                raise CourseError(f"The export would overwrite {taken}. Use another file name.")

    def send(self, entries: list[Entry], files: dict[Path, bytes], summary: Summary) -> int:
        """Write the files that carry these grades, and the history. Give how many rows are new."""
        added = []
        for entry in entries:
            earlier = self.of(entry.assignment, entry.student)
            if not earlier:
                added.append(replace(entry, changed=entry.what_changed_since(None)))
            elif entry.differs_from(last := earlier[-1]):
                changed = entry.what_changed_since(last)
                added.append(replace(entry, old_points=last.points, changed=changed))
                if entry.points and entry.share < last.share:
                    summary.note(
                        LOWER, f"{entry.title or entry.student}: {entry.compared_with(last)}"
                    )
        self.add(added, files)
        return len(added)

    def add(self, added: list[Entry], files: dict[Path, bytes]) -> None:
        whole = self._entries + added
        record = "".join(f"{json.dumps(vars(entry))}\n" for entry in whole).encode()
        # No grade leaves without its row, and the record calls none exported that did not leave.
        history = self._copy_if_edited() | {self.csv_path.resolve(): _as_csv(whole)}
        write_together(history | files | {self._record: record})

    def _copy_if_edited(self) -> dict[Path, bytes]:
        """A copy of history.csv if that is not as we left it, since it may have notes in it."""
        content = self.csv_path.read_bytes() if self.csv_path.exists() else b""
        if content in (b"", _as_csv(self._entries)):
            return {}
        names = (self.csv_path.with_stem(f"history-saved-{number}") for number in count(1))
        copy = next(path for path in names if not path.exists())
        log.warning("history.csv was changed, and is written anew. Yours is kept as %s.", copy)
        return {copy: content}


def _as_csv(entries: list[Entry]) -> bytes:
    mark = local_decimal_mark()
    rows = [COLUMNS]
    for entry in entries:
        cells = {name: as_text(getattr(entry, name)) for name in COLUMNS}
        cells |= {name: cells[name].replace(".", mark) for name in _NUMBERS}
        rows.append(list(cells.values()))
    return as_csv(rows, mark)
