"""The record of every grade that has left the course.

A spreadsheet may lock export/history.csv, change its numbers, or save an older state over it. So
we compare with our own copy of the entries, and only ever add to that file the rows that it lacks.
"""

import json
from dataclasses import replace
from pathlib import Path

from ..course import Course, CourseError, log
from ..files import write_together
from ..words import counted
from .entries import Entry
from .history_file import HistoryFile
from .paths import entries_path, history_path


class History:
    """Opening it changes nothing. Who calls `send` has the course's lock."""

    def __init__(self, course: Course) -> None:
        self._path = entries_path(course)
        self.file = HistoryFile(history_path(course))
        # An export that failed before it had written a row has let no grade go.
        self._entries = [entry for entry in self._load() if entry.is_sent or self.file.has(entry)]
        self._last = {_key(entry): entry for entry in self._entries}
        self._last_sent = {_key(entry): entry for entry in self._entries if entry.is_sent}

    def _load(self) -> list[Entry]:
        if not self._path.exists():
            if self.file.ids:
                log.warning(
                    "%s is missing, so the grades can't be compared with earlier exports.",
                    self._path,
                )
            return []
        try:
            lines = self._path.read_bytes().splitlines()
            return [Entry(**json.loads(line)) for line in lines if line.strip()]
        except (ValueError, TypeError) as error:
            raise CourseError(
                f"{self._path} is damaged. Restore it from a backup, or delete it. "
                "If you delete it, history.csv keeps its rows, but every grade counts as new."
            ) from error

    def last_sent(self, entry: Entry) -> Entry | None:
        """This student's entry in the last export of this assignment that got to its end."""
        return self._last_sent.get(_key(entry))

    def is_up_to_date(self, entry: Entry) -> bool:
        """Whether these points are the last that went out."""
        last = self._last.get(_key(entry))
        return last is not None and last.is_sent and last.score == entry.score

    def lacking_rows(self) -> int:
        """How many rows history.csv has lost. The next export puts them back."""
        return sum(not self.file.has(entry) for entry in self._entries)

    def went_down(self, entries: list[Entry]) -> list[str]:
        """A line for each of these grades that is lower than the last that went out."""
        lines = []
        for entry in entries:
            earlier = self.last_sent(entry)
            if earlier and entry.share < earlier.share:
                lines.append(f"{entry.student}: {entry.compared_with(earlier)}")
        return lines

    def send(self, entries: list[Entry], files: dict[Path, bytes]) -> int:
        """Write the files that carry these grades, but their rows first. Give how many are new."""
        lacking = self.lacking_rows()
        added = [row for entry in entries if (row := self._row_for(entry))]
        self._entries += added
        _write(self._own_copy() | self.file.with_rows(self._entries) | files)
        students = {_key(entry) for entry in entries}
        for entry in self._entries:
            if _key(entry) in students:
                entry.is_sent = True
        _write(self._own_copy())
        if lacking:
            log.warning(
                "Put back %s that had gone missing from history.csv.", counted(lacking, "row")
            )
        return len(added)

    def _row_for(self, entry: Entry) -> Entry | None:
        last = self._last.get(_key(entry))
        if not last:
            return entry
        if not entry.differs_from(last):
            return None
        return replace(entry, old_points=last.points, changed=entry.what_changed_since(last))

    def _own_copy(self) -> dict[Path, bytes]:
        lines = [f"{json.dumps(vars(entry))}\n" for entry in self._entries]
        return {self._path: "".join(lines).encode()} if lines else {}


def _key(entry: Entry) -> tuple[str, str]:
    return entry.assignment, entry.student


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
