"""The record of every grade that has left the course. export/history.csv is written from it."""

import json
from collections import defaultdict
from dataclasses import replace
from itertools import count
from pathlib import Path

from ...course import Course
from ...course.errors import CourseError
from ...course.files import write_together
from ...course.messages import Summary, log
from ...course.spreadsheet import as_csv, as_text, local_decimal_mark
from .entries import Entry

# Each is a field of Entry.
COLUMNS = (
    "time account assignment student old_points points max_points grade uploaded changed tests id"
).split()
_NUMBERS = ("old_points", "points", "max_points", "grade", "uploaded")
LOWER = "Lower than in the last export"


class History:
    """Opening it changes nothing. Who calls `send` has the course's lock."""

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
        """This student's entries, oldest first."""
        return self._by_student[assignment, student]

    def refuse_as_output(self, path: Path) -> None:
        if path.is_dir():
            raise CourseError(f"{path} is a folder. Give a file name.")
        ours = [str(own.resolve()).casefold() for own in (self._record, self.csv_path)]
        if str(path.resolve()).casefold() in ours:
            raise CourseError(f"The export would overwrite the history, {path}. Use another name.")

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
        whole = self._entries + added
        record = "".join(f"{json.dumps(vars(entry))}\n" for entry in whole).encode()
        # No grade leaves without its row, and the record calls none exported that did not leave.
        history = self._copy_if_edited() | {self.csv_path.resolve(): _as_csv(whole)}
        _write(history | files | {self._record: record})
        return len(added)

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


def _write(files: dict[Path, bytes]) -> None:
    """Put the files in place in their order, and stop at the first that can't be."""
    try:
        write_together(files)
    except OSError as error:
        path = error.filename2 or error.filename or "The export"
        raise CourseError(
            f"{path} can't be written ({error.strerror}). Close it if a spreadsheet has it open, "
            "or check its folder and the free disk space. Then export again."
        ) from error
