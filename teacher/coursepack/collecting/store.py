"""One student's attempts in submitted/: the one that counts, and the others on a shelf."""

import itertools
import shutil
from collections.abc import Iterator
from datetime import tzinfo
from pathlib import Path

from ..files import Files, files_in, write_whole
from ..platforms import ANONYMOUS
from ..students.roster import Roster, in_utc
from ..submissions.folder import timestamp
from .attempts import TIMESTAMP, Attempt, gradable

NO_NOTEBOOK = "the last attempt holds no notebook, so an earlier one counts"


class Store:
    """The record is saved last, so that an interrupted run does this student again."""

    def __init__(self, roster: Roster, student: str, timezone: tzinfo | None) -> None:
        self._roster, self._student, self._timezone = roster, student, timezone
        self.record = roster.records[student]
        self.folder = roster.course.submitted(student, roster.assignment)
        self.shelf = self.folder.with_name(f"{self.folder.name}.earlier")

    def work(self) -> list[str]:
        return gradable(files_in(self.folder))

    def place(self, attempts: list[Attempt]) -> str:
        """Store attempts, given newest first. The newest with work in it counts: say its fate."""
        record, newest = self.record, attempts[0]
        best = next((attempt for attempt in attempts if gradable(attempt.files)), newest)
        if not self.folder.is_dir():
            record.order, record.seen = 0, []
        unseen = [attempt for attempt in attempts if attempt.fingerprint not in record.seen]
        news = [attempt for attempt in unseen if not 0 < attempt.order < record.order]
        has_work = bool(gradable(best.files))
        takes_over = best in news if has_work == bool(self.work()) else has_work
        passed_over = not has_work and record.note == NO_NOTEBOOK

        if takes_over:
            outcome = "replaced" if self.folder.is_dir() else "new"
            self._count(best.files, _clock(best), best.late)
            record.seen.append(best.fingerprint)
            record.order, record.note = best.order or record.order, ""
        elif record.seen[-1:] == [best.fingerprint] or best in news or passed_over:
            outcome = "unchanged"
        else:
            outcome = "outdated"
        if not record.clock and best.time and self._is_stamped_locally(best):
            record.clock = _clock(best)  # release 1.0 kept none
        if (takes_over or newest in news) and self.work() and not gradable(newest.files):
            record.note = NO_NOTEBOOK
        for attempt in unseen:
            if attempt.files and not (takes_over and attempt is best):
                clock = _clock(attempt)
                self._write(self.shelf / attempt.fingerprint, attempt.files | self._stamp(clock))
                record.earlier[attempt.fingerprint] = {"clock": clock, "late": attempt.late}
                record.seen.insert(0, attempt.fingerprint)
        self._roster.save(self._student, record)
        return outcome

    def rename(self, attempt: Attempt) -> None:
        """Take over what the platform calls the student now, as its grade file will."""
        record = self.record
        if not attempt.id.startswith(ANONYMOUS):
            record.id, record.name = attempt.id, attempt.name or record.name
        record.username, record.label = attempt.username, attempt.label
        self._roster.save(self._student, record)

    def choose(self, name: str) -> str:
        """Let an attempt on the shelf count, until the student hands in something new."""
        known = self.record.earlier.get(name, {})
        files = _content(self.shelf / name)
        changed = self._count(files, known.get("clock", ""), known.get("late", False))
        self.record.note = f"you chose the attempt in {self.shelf.name}/{name}"
        self._roster.save(self._student, self.record)
        return "replaced" if changed else "unchanged"

    def follow_timezone(self) -> None:
        """Read the platform's clock anew if the course's time zone is another than it was."""
        zone = str(self._timezone or "")
        if self.record.clock and self.record.timezone != zone and self.folder.is_dir():
            write_whole(self.folder / TIMESTAMP, self._stamp(self.record.clock)[TIMESTAMP])
            self.record.timezone = zone
            self._roster.save(self._student, self.record)

    def _count(self, files: Files, clock: str, late: bool) -> bool:
        """Make these files the hand-in. False if they were already."""
        record, files = self.record, files | self._stamp(clock)
        changed = _content(self.folder) != files
        if shelved := self._write(self.folder, files):
            record.earlier[shelved] = {"clock": record.clock, "late": record.late}
        record.clock, record.late, record.timezone = clock, late, str(self._timezone or "")
        return changed

    def _is_stamped_locally(self, attempt: Attempt) -> bool:
        return timestamp(self.folder) == in_utc(_clock(attempt), None)

    def _stamp(self, clock: str) -> Files:
        """The file from which nbgrader reads the time of a hand-in."""
        if not clock:
            return {}
        return {TIMESTAMP: f"{in_utc(clock, self._timezone):%Y-%m-%d %H:%M:%S.%f} UTC".encode()}

    def _write(self, folder: Path, files: Files) -> str:
        """Fill the folder in one step. Returns the name on the shelf of whatever else it held."""
        if _content(folder) == files:
            return ""
        draft, shelved = self.folder.with_name(f".{self.folder.name}.part"), ""
        shutil.rmtree(draft, ignore_errors=True)
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        if folder.exists():
            self.shelf.mkdir(exist_ok=True)
            shelved = next(name for name in _shelf_names() if not (self.shelf / name).exists())
            folder.rename(self.shelf / shelved)
        folder.parent.mkdir(exist_ok=True)
        draft.rename(folder)
        return shelved


def _shelf_names() -> Iterator[str]:
    yield "replaced"
    yield from (f"replaced-{number}" for number in itertools.count(2))


def _clock(attempt: Attempt) -> str:
    return attempt.time.isoformat() if attempt.time else ""


def _content(folder: Path) -> Files:
    """Without links: one could point at the solutions or at another's work."""
    paths = files_in(folder).items()
    return {name: path.read_bytes() for name, path in paths if not path.is_symlink()}
